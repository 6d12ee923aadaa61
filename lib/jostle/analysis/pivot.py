"""From the predictions table to a Grid for each model and data set."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from jostle.analysis.validation import prepare
from jostle.core.errors import JostleError, log
from jostle.core.grid import Grid
from jostle.core.table import PAIR


def grids(table: pd.DataFrame, baseline: str | None = None, keep_empty: bool = False) -> list[Grid]:
    """One Grid per model and data set. Items that cannot be compared are left out, with a warning."""
    table = prepare(table, baseline)
    starts = np.flatnonzero(table[PAIR].ne(table[PAIR].shift()).any(axis=1))
    found = [_grid(table.iloc[a:b]) for a, b in zip(starts, [*starts[1:], len(table)], strict=True)]
    if all(grid.rows.empty for grid in found):
        raise JostleError(f"no item is left to analyse ({_losses(found[0])})")
    for grid in found:
        if grid.left_out:
            log.warning(_losses(grid))
    return [grid for grid in found if keep_empty or not grid.rows.empty]


def labelled_grids(table: pd.DataFrame, baseline: str | None = None) -> list[Grid]:
    """The grids that have gold answers, for analyses of scores."""
    if found := [grid for grid in grids(table, baseline) if grid.labelled]:
        return found
    raise JostleError("this analysis needs gold answers, and the table has none")


def _losses(grid: Grid) -> str:
    reasons = ", ".join(f"{count} {reason}" for reason, count in grid.left_out.items())
    lost = sum(grid.left_out.values())
    return f"{grid.model} on {grid.dataset}: {lost} of {lost + len(grid.items)} items left out: {reasons}"


def _grid(rows: pd.DataFrame) -> Grid:
    item, ids = pd.factorize(rows["item_id"])
    config, names = pd.factorize(rows["config"])
    rerun = rows["is_rerun"].to_numpy()
    columns = np.unique(config[~rerun])
    baseline = config[rows["is_baseline"].argmax()]
    cells = np.unique(item[~rerun] * len(names) + config[~rerun])
    unscored = rows["score"].isna().to_numpy()
    faults = {
        "with an error": np.bincount(item, rows["status"].eq("error")) > 0,
        "missing under some configuration": np.bincount(cells // len(names), minlength=len(ids))
        < len(columns),
        "without a gold answer": np.bincount(item, unscored & ~unscored.all()) > 0,
    }
    kept, left_out = np.ones(len(ids), bool), {}
    for reason, faulty in faults.items():
        if count := int((faulty & kept).sum()):
            left_out[reason] = count
        kept &= ~faulty
    configs = [names[baseline], *sorted(names[columns[columns != baseline]])]
    used, control = kept[item] & ~rerun, kept[item] & rerun
    model, dataset = rows["model"].iloc[0], rows["dataset"].iloc[0]
    return Grid(model, dataset, configs, rows if used.all() else rows[used], rows[control], left_out)


def by_dataset(found: list[Grid]) -> dict[str, list[Grid]]:
    names = sorted({grid.dataset for grid in found})
    return {name: [grid for grid in found if grid.dataset == name] for name in names}


def shared(found: Sequence[Grid]) -> tuple[pd.Index, list[str]]:
    """The items and the configurations that all these grids have."""
    items = reduce(pd.Index.intersection, (grid.items for grid in found))
    return items, [config for config in found[0].configs if all(config in grid.configs for grid in found)]


def as_table(rows: list[dict[str, Any]], needs: str) -> pd.DataFrame:
    """The rows of a result, or a message that says what the predictions table lacks."""
    if not rows:
        raise JostleError(f"this analysis needs {needs}")
    return pd.DataFrame(rows)
