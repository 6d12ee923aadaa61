"""From a study to a run folder. The command line and the stage notebooks both call these."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from tqdm import tqdm

from jostle.core import run_folder
from jostle.core.errors import JostleError, log, unknown
from jostle.inference.models import resolve
from jostle.inference.runner import Runner
from jostle.perturbation.design import SCHEMA
from jostle.running.parts import Part
from jostle.running.plan import Plan, distinct, make_plan
from jostle.running.study import Study
from jostle.running.study_file import load_study
from jostle.sampling.sample import item_table

StudySource = Study | Mapping[str, Any] | str | Path

TEXT, TEXTS = pa.string(), pa.list_(pa.string())
ITEMS = pa.schema(
    {"dataset": TEXT, "item_id": TEXT, "text": TEXT, "choices": TEXTS, "gold": TEXT, "group": TEXT}
)
PROMPTS = pa.schema(dict.fromkeys(["model", "dataset", "item_id", "config", "prompt"], TEXT))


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


def prompt_rows(part: Part) -> Iterator[list[dict[str, Any]]]:
    """One row for each item and configuration, and one more for each further context of later trials."""
    for cells in part.chunks():
        yield [
            {
                **part.key,
                "item_id": cell.item.id,
                "config": cell.name,
                "trial": cell.trial,
                "prompt": cell.request.text,
                "continuations": list(cell.request.continuations),
            }
            for cell in cells
            if cell.trial < (1 if cell.config.context == "none" else part.study.n_contexts)
        ]


def prompts(study: StudySource) -> pd.DataFrame:
    """The exact text that each model gets, and the exact strings scored after it."""
    return pd.DataFrame(
        [row for part in parts(load_study(study)) for rows in prompt_rows(part) for row in rows]
    )


def dry_run(study: StudySource, only: Sequence[str] = ()) -> pd.DataFrame:
    """What a run would compute, for each model and data set, without loading any weights.

    `tokens` is the cost of sending every row's prompt on its own; `share_saved` is the part of that
    which repeats, shared prefixes and the cache make unnecessary. Replies' tokens are not counted.
    """
    plans = map(make_plan, parts(load_study(study), only))
    costs = pd.DataFrame([{**plan.part.key, **plan.counts} for plan in plans])
    return costs.assign(share_saved=1 - costs.tokens_to_compute / costs.tokens)


def run(study: StudySource, out: str | Path, only: Sequence[str] = (), report: bool = True) -> pd.DataFrame:
    """Run a study into the folder `out`, and return its predictions. A second call resumes the first."""
    study, folder = load_study(study), Path(out)
    plans = [make_plan(part) for part in parts(study, only)]
    finished = start(study, folder, plans)
    spent = {"inference_seconds": 0.0, "tokens_computed": 0}
    for title in dict.fromkeys(plan.part.key["model"] for plan in plans):
        own = [plan for plan in plans if plan.part.key["model"] == title]
        with closing(Runner(own[0].part.model)) as runner:
            for plan in own:
                write_texts(plan.part, folder)
                if plan.fingerprint not in finished:
                    complete(plan, runner, folder, spent)
    predictions = pd.read_parquet(folder / "predictions")
    if predictions.status.eq("error").all():
        raise JostleError(f"every request failed ({predictions.reply.iloc[0]}); the same command asks again")
    if report:
        from jostle import reporting

        reporting.report(folder, out=folder)
    return predictions


def start(study: Study, folder: Path, plans: list[Plan]) -> set[str]:
    """Record the study in the folder, and return the fingerprints of the parts that are already complete."""
    keys = [(model.title, dataset.title) for model in study.models for dataset in study.datasets]
    current = {key: study.settings_hash(*key) for key in keys}
    planned = {tuple(plan.part.key.values()): plan.fingerprint for plan in plans}

    with run_folder.editing_manifest(folder) as manifest:
        models = manifest.get("models", {}) | {p.part.key["model"]: p.part.model.facts for p in plans}
        datasets = manifest.get("datasets", {}) | {p.part.key["dataset"]: p.part.sample.facts for p in plans}

        def still_holds(part: dict[str, Any]) -> bool:
            model, dataset = key = part["model"], part["dataset"]
            if key in planned:
                return part["fingerprint"] == planned[key]
            then = part["settings"], manifest["models"].get(model), manifest["datasets"].get(dataset)
            return then == (current.get(key), models.get(model), datasets.get(dataset))

        kept = {
            name: part | {"settings": current[part["model"], part["dataset"]]}
            for name, part in manifest["parts"].items()
            if still_holds(part) and (folder / "predictions" / name).exists()
        }
        stale = manifest["parts"].keys() - kept.keys()
        wanted = {run_folder.file_name(*key[start:]) for key in keys for start in (0, 1)}
        run_folder.set_aside(folder, keep=wanted - stale)
        manifest |= {
            "study": study.resolved(),
            "baseline": study.configs[0].name,
            "models": {spec.title: models[spec.title] for spec in study.models if spec.title in models},
            "datasets": {s.title: datasets[s.title] for s in study.datasets if s.title in datasets},
            **({} if kept else run_folder.environment()),  # else it describes the parts already there
            "inference_seconds": 0.0,
            "tokens_computed": 0,
            "parts": kept,
        }
    return {part["fingerprint"] for part in kept.values() if not part["errors"]}


def write_texts(part: Part, folder: Path) -> None:
    """The items and prompts that the report quotes."""
    if part.sample.task.secret:
        return
    dataset = part.key["dataset"]
    items = item_table(part.sample.items).rename(columns={"id": "item_id"}).assign(dataset=dataset)
    run_folder.write_rows(folder / "items" / run_folder.file_name(dataset), [items.to_dict("records")], ITEMS)
    first_trials = ([row for row in rows if row["trial"] == 0] for rows in prompt_rows(part))
    run_folder.write_rows(
        folder / "prompts" / run_folder.file_name(*part.key.values()), first_trials, PROMPTS
    )


def complete(plan: Plan, runner: Runner, folder: Path, spent: dict[str, float]) -> None:
    """Write one part's predictions, and enter it in the manifest."""
    part = plan.part
    failures: list[str] = []
    seconds, tokens = runner.seconds, runner.tokens_computed
    if part.model.spec.url and (reused := plan.counts["prompts"] - plan.counts["prompts_to_compute"]):
        log.warning(
            f"reusing {reused} stored answers of {part.key['model']}; if it has changed, set its revision"
        )

    def noting_failures(chunks: Iterable[list[dict[str, Any]]]) -> Iterator[list[dict[str, Any]]]:
        for rows in chunks:
            failures.extend(row["reply"] for row in rows if row["status"] == "error")
            yield rows

    name = run_folder.file_name(*part.key.values())
    run_folder.write_rows(
        folder / "predictions" / name, noting_failures(predictions_of(runner, plan)), SCHEMA
    )
    spent["inference_seconds"] += runner.seconds - seconds
    spent["tokens_computed"] += runner.tokens_computed - tokens
    with run_folder.editing_manifest(folder) as manifest:
        manifest |= spent | run_folder.environment()
        manifest["parts"][name] = {
            **part.key,
            "settings": part.study.settings_hash(*part.key.values()),
            "fingerprint": plan.fingerprint,
            "errors": len(failures),
        }
    if failures:
        log.warning(
            f"{len(failures)} answers of {' on '.join(part.key.values())} failed ({failures[0]}); "
            "their items are left out until the same command asks again"
        )


def predictions_of(runner: Runner, plan: Plan) -> Iterator[list[dict[str, Any]]]:
    """The part's rows of the predictions table, a chunk at a time."""
    part, total = plan.part, plan.counts["prompts_to_compute"]
    if total:
        runner.load()  # before the clock of the time estimate starts
    title = " on ".join(part.key.values())
    interval = 0.2 if sys.stderr.isatty() else 10
    with tqdm(
        desc=title, total=total, unit="prompt", mininterval=interval, smoothing=0.05, disable=not total
    ) as bar:
        for cells in part.chunks():
            answers = runner.answers(distinct(cells), bar)
            yield [part.row(cell, answers[cell.request.key]) for cell in cells]
