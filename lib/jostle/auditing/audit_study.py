"""Build the audit's study, and run it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from jostle.auditing import directions, rewordings, writer
from jostle.auditing.model_names import can_score, model_spec, model_specs
from jostle.core.errors import JostleError
from jostle.core.schema import as_list
from jostle.core.task import Sample, Task
from jostle.inference.models import resolve
from jostle.reporting.headline import summary
from jostle.running import pipeline
from jostle.running.parts import Part
from jostle.running.study import Study
from jostle.sampling.columns import Columns
from jostle.sampling.sample import load_task


def audit(
    model: Any,
    data: str | Path | pd.DataFrame | Task,
    out: str | Path = "runs/audit",
    n: int | None = None,
    *,
    instruction: str | Sequence[str] | None = None,
    system: str | None = None,
    reword_with: Any = None,
    rewordings_file: str | Path | None = None,
    mode: str | None = None,
    seed: int = 0,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    columns: Columns | dict[str, Any] | None = None,
    report: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """Ask `model` each item under small changes, fill the run folder `out`, and return the summary.

    `model` is a hub name, a folder, a server's URL, a function from a list of prompts to a list of
    replies, or a list of those. `settings` are a study's model keys, such as `backend` and `dtype`.
    The first `instruction` is the baseline, and any others are its rewordings.

    >>> always_a = lambda prompts: ["A"] * len(prompts)
    >>> jostle.audit(always_a, "facts", out, n=5, report=False)["consistency"].tolist()
    [0.0]
    """
    out = Path(out).expanduser()
    columns, own = Columns.of(columns), [] if instruction is None else list(as_list(instruction))
    task, specs = load_task(data, columns), model_specs(model, settings)
    has_options = all(item.choices for item in task.items)
    mode = mode or ("score" if has_options and all(map(can_score, specs)) and not max_tokens else "generate")
    source = {"name": str(data) if isinstance(data, str | Path) else task.name, "label": task.name}
    fixed = {"models": specs, "mode": mode, "system": system, "seed": seed, "reruns": 1}
    limits = {"max_chars": max_chars, "max_tokens": max_tokens}

    def study(task: Task, n: int | None, instructions: list[str], changes: list[directions.Change]) -> Study:
        dataset = {**source, "columns": columns, "data": task, "instructions": instructions or None}
        return Study.parse({**fixed, **limits, "datasets": dataset, "n_items": n, "design": [{}, *changes]})

    baseline = study(task, n, own, [])
    models = [resolve(spec, baseline) for spec in specs]  # bad input stops here, before any rewording
    items = directions.choose_items(task, baseline)
    n = n or len(items)

    saved = rewordings.load(rewordings_file) if rewordings_file else {}
    if reword_with is not None:
        if task.secret:
            raise JostleError(f"{task.name} cannot be reworded, as its items must not be saved as text")
        general = {key: value for key, value in settings.items() if key not in ("revision", "tokenizer")}
        wanted = rewordings.missing(own[:1], items, saved)
        author = model_spec(reword_with, general)
        saved = writer.rewordings_by(author, wanted, baseline, out / "rewordings.csv") | saved
    items = rewordings.attach(items, saved)
    own = directions.instruction_wordings(own, saved)

    reworded = {item.id: item for item in items}
    frame = task.frame.instructed(own)
    task = replace(task, frame=frame, items=tuple(reworded.get(item.id, item) for item in task.items))
    sample = Sample(task, tuple(items), (), {})
    candidates = directions.changes(sample, len(own), system)
    parts = [Part(study(task, n, own, candidates), each, sample) for each in models]
    changes = directions.effective(candidates, parts)
    reported = pipeline.fill(study(task, n, own, changes), out, (), report)
    return summary(out) if reported is None else reported
