"""What a run set out to answer, and did not."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from jostle.core.errors import log
from jostle.core.grid import Grid
from jostle.core.table import PAIR
from jostle.readers.predictions import manifests
from jostle.readers.run_folders import read_run_folder

MAX_LOST = 0.05  # of a part's items; a server that refuses the odd prompt should not block a release


@dataclass(frozen=True)
class Gap:
    model: str
    dataset: str
    kind: str  # missing: planned, and never asked; or lost: asked, and failed
    share: float  # of the items
    note: str

    def tolerated(self, max_lost: float = MAX_LOST) -> float:
        return max_lost if self.kind == "lost" else 0.0

    def __str__(self) -> str:
        return f"Incomplete: {self.model} on {self.dataset}: {self.note}."


def find_gaps(found: list[Grid], *sources: Any) -> list[Gap]:
    """`found` are all the grids of `sources`. Only a run folder knows what was planned."""
    sizes = {(grid.model, grid.dataset): len(grid.items) + sum(grid.left_out.values()) for grid in found}
    gaps = []
    renamed = any("run_folder" in grid.rows for grid in found)  # by --runs-as
    for folder, manifest in manifests(*sources).items():
        stored = _stored_sizes(folder) if renamed else sizes
        for model, dataset in manifest["planned"]:
            asked = stored.get((model, dataset), 0)
            if asked < (planned := manifest["datasets"].get(dataset, {}).get("n_items", 1)):
                what = f"{planned - asked} of {planned} items are" if asked else "all results are"
                note = f"{what} missing{f' from {folder.name}' * renamed}; the same command resumes the run"
                gaps.append(Gap(model, dataset, "missing", 1 - asked / planned, note))
    for grid, size in zip(found, sizes.values(), strict=True):
        if lost := grid.left_out.get("with an error"):
            note = f"{lost} of {size} items were lost to errors"
            gaps.append(Gap(grid.model, grid.dataset, "lost", lost / size, note))
    return gaps


def _stored_sizes(folder: Path) -> dict[Any, int]:
    return read_run_folder(folder, [*PAIR, "item_id"]).groupby(PAIR)["item_id"].nunique().to_dict()


def with_gaps(summary: pd.DataFrame, gaps: list[Gap]) -> pd.DataFrame:
    """Say what is incomplete, and keep it in the summary's `attrs` for whoever shows that."""
    for gap in gaps:
        log.warning(gap)
    summary.attrs["gaps"] = [asdict(gap) for gap in gaps]
    return summary


def gaps_in(summary: pd.DataFrame) -> list[Gap]:
    return [Gap(**fields) for fields in summary.attrs.get("gaps", ())]
