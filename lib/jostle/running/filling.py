"""Write one part's tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from jostle.core.errors import log
from jostle.core.manifest import editing_manifest
from jostle.core.progress import progress
from jostle.core.run_folder import part_files, write_rows
from jostle.core.secrecy import without_text_in
from jostle.core.table import NAMES
from jostle.inference.runner import Runner
from jostle.perturbation.design import SCHEMA
from jostle.running.environment import environment
from jostle.running.plan import Plan, distinct
from jostle.sampling.sample import item_table

TEXT, TEXTS = pa.string(), pa.list_(pa.string())
ITEMS = pa.schema(
    {"dataset": TEXT, "item_id": TEXT, "text": TEXT, "choices": TEXTS, "gold": TEXT, "group": TEXT}
)
PROMPTS = pa.schema(dict.fromkeys([*NAMES, "prompt"], TEXT))


def write_texts(plan: Plan, folder: Path) -> None:
    """The items and prompts that the report quotes."""
    part, files = plan.part, part_files(folder, *plan.part.titles)
    if not part.sample.task.secret:
        items = item_table(part.sample.items).rename(columns={"id": "item_id"}).assign(**part.key)
        write_rows(files["items"], [items.to_dict("records")], ITEMS)
        first_trials = (part.prompt_rows([c for c in cells if c.trial == 0]) for cells in plan.chunks())
        write_rows(files["prompts"], first_trials, PROMPTS)


def write_predictions(plan: Plan, runner: Runner, folder: Path) -> None:
    """Ask, grade and write a chunk at a time, then enter the part in the manifest."""
    part, title = plan.part, " on ".join(plan.part.titles)
    failures: list[str] = []
    seconds, tokens = runner.seconds, runner.tokens_computed
    if plan.counts["prompts_to_compute"]:
        runner.load()  # before the clock of the time estimate starts

    def chunks() -> Iterator[list[dict[str, Any]]]:
        with progress(title, plan.counts["prompts_to_compute"]) as bar:
            for cells in plan.chunks():
                answers = runner.answers(distinct(cells), bar)
                rows = [part.row(cell, answers[cell.request.key]) for cell in cells]
                failures.extend(row["reply"] for row in rows if row["status"] == "error")
                yield without_text_in(rows) if part.sample.task.secret else rows

    path = part_files(folder, *part.titles)["predictions"]
    write_rows(path, chunks(), SCHEMA)
    with editing_manifest(folder) as manifest:
        manifest |= environment()
        manifest["inference_seconds"] += runner.seconds - seconds
        manifest["tokens_computed"] += runner.tokens_computed - tokens
        manifest["parts"][path.name] = part.key | {
            "settings": part.study.settings_hash(*part.titles),
            "fingerprint": plan.fingerprint,
            "errors": len(failures),
        }
    if failures:
        log.warning(
            f"{len(failures)} answers of {title} failed ({failures[0]}); "
            "their items are left out until the same command asks again"
        )
