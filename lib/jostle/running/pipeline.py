"""From a study to a run folder. The command line and the stage notebooks both call these."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from jostle.core.errors import JostleError, unknown
from jostle.core.run_folder import check_report_fits
from jostle.inference.models import resolve
from jostle.inference.runner import Runner
from jostle.readers.run_folders import read_run_folder
from jostle.running.filling import write_predictions, write_texts
from jostle.running.parts import Part
from jostle.running.plan import Plan
from jostle.running.resuming import resuming, warn_of_reuse
from jostle.running.study import Study
from jostle.running.study_file import load_study

StudySource = Study | Mapping[str, Any] | str | Path


def parts(study: Study, only: Sequence[str] = ()) -> list[Part]:
    """Each model on each data set. `only` names the models or data sets to keep, or some of both."""
    only = [only] if isinstance(only, str) else only
    titles = [spec.title for specs in (study.models, study.datasets) for spec in specs]
    for name in set(only) - set(titles):
        raise unknown("model or data set", name, titles)
    datasets = [spec for spec in study.datasets if spec.title in only] or study.datasets
    specs = [spec for spec in study.models if spec.title in only] or study.models
    samples = [study.sample(dataset) for dataset in datasets]
    models = [resolve(spec, study) for spec in specs]
    return [Part(study, model, sample) for model in models for sample in samples]


def prompts(study: StudySource) -> pd.DataFrame:
    """The exact text that each model gets, and the exact strings scored after it.

    >>> study = {"models": [lambda prompts: prompts], "datasets": ["sums"], "mode": "generate"}
    >>> jostle.prompts(study | {"n_items": 1, "design": {"case": "upper"}})["prompt"][0][:10]
    'ANSWER THE'
    """
    return pd.DataFrame(
        [
            row
            for part in parts(load_study(study))
            for cells in part.chunks()
            for row in part.prompt_rows(cells)
        ]
    )


def dry_run(study: StudySource, only: Sequence[str] = ()) -> pd.DataFrame:
    """What a run would compute, for each model and data set, without loading any weights.

    `tokens` is the cost of sending every row's prompt on its own; `share_saved` is the part of that
    which repeats, shared prefixes and the cache make unnecessary. Replies' tokens are not counted.

    >>> study = {"models": [lambda prompts: prompts], "datasets": ["sums"], "mode": "generate"}
    >>> jostle.dry_run(study | {"n_items": 2})["prompts"].tolist()
    [48]
    """
    plans = map(Plan, parts(load_study(study), only))
    costs = pd.DataFrame([{**plan.part.key, **plan.counts} for plan in plans])
    return costs.assign(share_saved=1 - costs.tokens_to_compute / costs.tokens)


def run(study: StudySource, out: str | Path, only: Sequence[str] = (), report: bool = True) -> pd.DataFrame:
    """Run a study into the folder `out`, and return its predictions. A second call resumes the first.

    >>> study = {"models": [lambda prompts: ["A"] * len(prompts)], "datasets": ["sums"], "mode": "generate"}
    >>> len(jostle.run(study | {"n_items": 2}, out, report=False))
    48
    """
    fill(study, out, only, report)
    return read_run_folder(Path(out))


def fill(study: StudySource, out: str | Path, only: Sequence[str], report: bool) -> pd.DataFrame | None:
    """Compute what the folder lacks. With `report`, write that too, and return its summary."""
    study, folder = load_study(study), Path(out)
    if report:
        check_report_fits(folder)
    plans = [Plan(part) for part in parts(study, only)]
    with resuming(study, folder, plans) as to_do:
        for _, own in groupby(plans, lambda plan: plan.part.titles[0]):
            own_plans = list(own)
            model = own_plans[0].part.model
            if any(p not in to_do or p.counts["prompts"] > p.counts["prompts_to_compute"] for p in own_plans):
                warn_of_reuse(model)
            with closing(Runner(model)) as runner:
                for plan in own_plans:
                    write_texts(plan, folder)
                    if plan in to_do:
                        write_predictions(plan, runner, folder)
        table = read_run_folder(folder, ["status", "reply"])
        if table["status"].eq("error").all():
            raise JostleError(f"every request failed ({table['reply'].iloc[0]}); the same command asks again")
        if report:
            from jostle.reporting import report_files  # its plotting is slow to load

            return report_files.report(folder, out=folder)
        return None
