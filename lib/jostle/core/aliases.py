"""Every released import path keeps working. All paths here are below `jostle`."""

import importlib
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from typing import Any

# A released module, and the modules that hold its names now.
MOVED = {
    "analysis.grid": "analysis.pivot",
    "auditing.models": "inference.naming",
    "auditing.run": "auditing.audit_study",
    "auditing.writer": "",
    "checks": "reporting.checks reporting.check_formats",
    "cli.data": "cli.data_commands",
    "cli.results": "cli.result_commands cli.compare_commands",
    "cli.study": "cli.study_commands",
    "design": "perturbation.design core.factor perturbation.framing perturbation.noise perturbation.options",
    "errors": "core.errors",
    "figures": "",
    "figures.drawing": "figures.plots",
    "inference.cells": "running.parts grading.verdicts",
    "inference.extract": "grading.cleaning grading.option_readers grading.short_answers",
    "inference.plan": "running.plan running.rows",
    "messages": "core.messages",
    "narration": "notebooks.narration",
    "notebooks": "notebooks.headless",
    "perturbation.options": "core.cross_references",
    "perturbation.prompt": "perturbation.framing perturbation.decoding",
    "pipeline": "running.pipeline running.filling",
    "readers": "sampling.columns sampling.own_data",
    "readers.cells": "tabular.values",
    "readers.files": "tabular.files",
    "readers.gold": "sampling.gold",
    "readers.layout": "sampling.layout",
    "readers.logs": "",
    "readers.pairing": "",
    "readers.options": "tabular.file_options sampling.columns readers.log_options",
    "readers.records": "tabular.records",
    "readers.tasks": "sampling.own_data",
    "reporting": "reporting.report_files",
    "reporting.caveats": "",
    "reporting.evidence": "analysis.sampling_noise",
    "reporting.flips": "reporting.flip_list",
    "reporting.page": "reporting.notebook_pieces",
    "results": "reporting.headline",
    "run_folder": "core.run_folder core.manifest running.environment",
    "sampling.items": "core.types core.task sampling.frames",
    "sampling.sources": "tabular.hub core.locations",
    "schema": "core.schema",
    "seeding": "core.seeding",
    "study": "running.study running.datasets running.study_file inference.spec",
    "style": "notebooks.style",
    "table": "core.table perturbation.design",
}
# A released name, and what it is called now. Its module is a key of MOVED.
RENAMED = {
    "figures.draw_estimates": "plot_estimates",
    "figures.draw_points": "plot_points",
    "figures.drawing.draw_estimates": "plot_estimates",
    "figures.drawing.draw_points": "plot_points",
    "readers.cells.fold": "text_key",
    "auditing.writer.judged": "checked_rewording",
    "auditing.writer.written": "rewordings_by",
    "checks.Verdict": "Outcome",
    "inference.plan.make_plan": "Plan",
    "readers.logs.Run": "Log",
    "readers.logs.Sample": "Entry",
    "readers.pairing.group_runs": "group_logs",
    "readers.tasks.is_gpqa": "is_secret",
    "reporting.caveats.not_shaken": "unvaried_factors",
    "reporting.caveats.shaken": "varied_factors",
    "reporting.evidence.noise": "sampling_noise",
    "reporting.page.fold": "collapsible",
    "study.beside": "with_paths_from",
    "table.FACTORS": "FORMAT_1_FACTORS",
    "design.MAX_AFFIX": "MAX_STRENGTH",
}


def find(module: str, name: str) -> Any:
    """What `module.name` was when it was released."""
    old = module.partition(".")[2]
    if not name.startswith("__"):
        if hasattr(sys.modules[module], "__path__") and find_spec(f"{module}.{name}"):
            return importlib.import_module(f"{module}.{name}")
        for home in (old, *MOVED.get(old, "").split()) if old else ():
            names = vars(importlib.import_module(f"jostle.{home}"))
            if (current := RENAMED.get(f"{old}.{name}", name)) in names:
                return names[current]
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class ReleasedPaths(Loader):
    """Imports a module of MOVED as it is now, or else empty. `find` supplies the names that it lacks."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("jostle.") or name.partition(".")[2] not in MOVED:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader, spec.loader_state = self, spec.loader
        return spec

    def exec_module(self, module: Any) -> None:
        if loader := module.__spec__.loader_state:
            module.__loader__ = module.__spec__.loader = loader
            loader.exec_module(module)
        lazy, lazy_names = vars(module).get("__getattr__"), vars(module).get("__all__", ())
        module.__getattr__ = lambda name: (
            lazy(name) if lazy and name in lazy_names else find(module.__name__, name)
        )


def install() -> None:
    sys.meta_path.insert(0, ReleasedPaths())
