"""Write `stored/` with release 0.1.0 (commit a93b18c). A failing pin is never a reason to run this.

PYTHONPATH=CHECKOUT_OF_THE_RELEASE/lib python tests/promises/record.py
"""

import inspect
import json
import os
import pkgutil
import shutil
from pathlib import Path

import released_studies as studies
from jostle.design import Config
from jostle.pipeline import parts
from released_studies import STORED

import jostle


def save(name, entries):
    lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    (STORED / f"{name}.json").write_text(f"{{\n{lines}\n}}\n", "utf-8")


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return {
        "positional": [p.name for p in found if p.kind is p.POSITIONAL_OR_KEYWORD],
        "required": [p.name for p in found if p.default is p.empty and "VAR" not in p.kind.name],
        "open": [p.kind.name for p in found if "VAR" in p.kind.name],
    }


def requests(study):
    (part,) = parts(jostle.load_study(study))
    keys = {cell.request.key for cells in part.chunks() for cell in cells}
    return {"identity": part.model.identity, "keys": sorted(keys)}


def main():
    surface = json.loads((STORED.parent / "released-surface.json").read_text("utf-8"))
    found = {name: pkgutil.resolve_name(name) for name in surface["names"] if name != "jostle.JostleError"}
    del found["jostle.errors.JostleError"]
    save("signatures", {name: parameters(thing) for name, thing in found.items() if callable(thing)})
    drawn = studies.samples()
    save("prompts", {name: studies.prompts_digest(drawn, own) for name, own in studies.LEVELS.items()})
    save("config_names", {name: [Config(**c).name for c in own] for name, own in studies.LEVELS.items()})
    save("requests", {name: requests(study) for name, study in studies.PLANNED.items()})
    shutil.copy(Path(jostle.__file__).parent / "reporting" / "report.ipynb", STORED)

    os.environ["JOSTLE_CACHE"] = str(STORED / "cache")
    for name in ("cache", "scored", "generated"):
        shutil.rmtree(STORED / name, ignore_errors=True)
    summaries = {}
    for name in ("scored", "generated"):
        jostle.run(getattr(studies, name)(), STORED / name)
        (STORED / name / ".lock").unlink(missing_ok=True)
        summaries[name] = json.loads(jostle.summary(STORED / name).to_json(orient="records"))
    save("summaries", summaries)


if __name__ == "__main__":
    main()
