"""Other tools' runs as one predictions table: named, paired, and with options in one order."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from jostle.core.seeding import digest
from jostle.readers.log_options import LogOptions
from jostle.readers.logs import Run, Sample
from jostle.readers.pairing import group_runs
from jostle.tabular.values import fold

# Settings that are private, or that say nothing about the answers.
NOT_FOR_NAMES = r"key|token$|secret|password|auth|header|url|connections|concurrent|retries|timeout"


def log_table(runs: list[Run], options: LogOptions) -> pd.DataFrame:
    """The predictions, with `text`, `choices` and `prompt` beside them."""
    rows = []
    groups = group_runs(runs, as_one=bool(options.dataset_name))
    datasets = [options.dataset_name or _shared_name([run.task for run in group]) for group in groups]
    if len(set(datasets)) < len(groups):
        datasets = [min(run.task for run in group) for group in groups]
    for dataset, group in zip(datasets, groups, strict=True):
        secret = any(run.secret for run in group)
        first_seen: dict[str, Sample] = {}
        for run, (model, config) in zip(group, _names(group, options.runs_as), strict=True):
            for sample in run.samples:
                row = _row(sample, first_seen.setdefault(sample.id, sample).choices)
                names = {"model": model, "dataset": dataset, "config": config}
                rows.append(names | (_without_text(row) if secret else row))
    return pd.DataFrame(rows)


def _shared_name(tasks: list[str]) -> str:
    """`quiz` for `quiz_base` and `quiz_rotated`; failing that, the first task's name."""
    words = zip(*(task.split("_") for task in tasks), strict=False)
    start = "_".join(same[0] for same in takewhile(lambda same: len(set(same)) == 1, words))
    return start if len(start) > 2 else min(tasks)


def _names(runs: list[Run], runs_as: str | None) -> list[tuple[str, str]]:
    """Each run's model and configuration."""
    models = [run.model for run in runs]
    if runs_as == "models":
        return [(name, "logged") for name in _tell_apart(runs, lambda run: run.model, lambda run: run.task)]
    if runs_as == "configs":
        model = " vs ".join(dict.fromkeys(models))
        return [(model, name) for name in _tell_apart(runs, lambda run: run.task, lambda run: run.model)]
    configs = {m: iter(_tell_apart([r for r in runs if r.model == m], lambda run: run.task)) for m in models}
    return [(model, next(configs[model])) for model in models]


def _tell_apart(runs: list[Run], *usual: Callable[[Run], str]) -> list[str]:
    """The plainest names that differ from run to run."""
    keys = sorted({key for run in runs for key in run.settings if not re.search(NOT_FOR_NAMES, key.lower())})
    varied = [key for key in keys if len({str(run.settings.get(key)) for run in runs}) > 1]
    namers: list[Callable[[Run], str]] = [
        *usual,
        lambda run: ",".join(f"{key}={run.settings.get(key)}" for key in varied),
        # lm-eval puts its files in a folder named after the model, inside the one asked for.
        lambda run: run.path.resolve().parent.name,
        lambda run: run.path.resolve().parent.parent.name,
        lambda run: run.path.stem,
        lambda run: run.path.name,
    ]
    for names in ([namer(run) for run in runs] for namer in namers):
        if len(set(names)) == len(runs) and all(0 < len(name) < 120 for name in names):
            return names
    return [str(run.path) for run in runs]


def _row(sample: Sample, order: tuple[str, ...]) -> dict[str, Any]:
    """Options are numbered as in `order`, wherever this run showed them. Equal texts are one answer."""

    def position(option: str, among: tuple[str, ...]) -> int:
        return among.index(option) if option in among else list(map(fold, among)).index(fold(option))

    def answer(value: int | str | None) -> str | None:
        return str(position(sample.choices[value], order)) if isinstance(value, int) else value

    logprobs = sample.logprobs and [sample.logprobs[position(option, sample.choices)] for option in order]
    if logprobs and len(set(order)) < len(order):  # the copies of an option share its probability
        scores = list(zip(sample.choices, sample.logprobs or (), strict=True))
        logprobs = [
            float(np.logaddexp.reduce([score for text, score in scores if fold(text) == fold(option)]))
            if order.index(option) == at
            else -np.inf
            for at, option in enumerate(order)
        ]
    return {
        "item_id": sample.id,
        "trial": sample.trial,
        "prediction": answer(sample.answer),
        "gold": answer(sample.gold),
        "correct": sample.correct,
        "status": sample.status,
        "shown_label": sample.shown_label,
        "logprobs": logprobs,
        "reply": sample.reply,
        "group": sample.group,
        "n_choices": len(order),
        "text": sample.text,
        "choices": list(order),
        "prompt": sample.prompt,
    }


def _without_text(row: dict[str, Any]) -> dict[str, Any]:
    """For GPQA. A reply quotes the item, and so may a free-form answer or an id."""
    quoting = [name for name in ("item_id", "prediction", "gold") if len(row[name] or "") > 2]
    hashed = {name: digest(row[name]) for name in quoting if name != "item_id" or " " in row[name]}
    return row | hashed | dict.fromkeys(("text", "choices", "prompt", "reply"))
