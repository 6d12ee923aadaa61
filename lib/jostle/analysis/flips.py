"""The changes of single answers that a change in accuracy hides."""

from typing import Any

import numpy as np
import pandas as pd

from jostle.analysis.pivot import Table, as_table, comparable_grids, verb
from jostle.analysis.uncertainty import holm, mcnemar, mean_intervals, wilson
from jostle.core.grid import Grid

KINDS = ["stable_correct", "stable_wrong", "harmful", "beneficial"]


def changed(answers: pd.DataFrame) -> np.ndarray:
    """Items by the other configurations: whether the answer differs from the baseline's or is unreadable."""
    codes = pd.factorize(answers.to_numpy().ravel())[0].reshape(answers.shape)
    return (codes[:, 1:] != codes[:, :1]) | (codes[:, 1:] < 0)


def flip_masks(grid: Grid) -> dict[str, np.ndarray]:
    """For each kind of flip, items by the other configurations. Without gold answers, only `changed`."""
    masks = {"changed": changed(grid.answers) & grid.comparable}
    if not grid.labelled:
        return masks
    right = grid.scores.to_numpy() == 1
    before, after = right[:, :1], right[:, 1:]
    four = dict(zip(KINDS, [before & after, ~before & ~after, before & ~after, ~before & after], strict=True))
    return four | masks | {"wrong_to_wrong": four["stable_wrong"] & masks["changed"]}


def flip_counts(grid: Grid) -> dict[str, dict[str, Any]]:
    """For each other configuration, the counts and McNemar's exact test. What needs gold is None without."""
    counts = {kind: mask.sum(axis=0) for kind, mask in flip_masks(grid).items()}
    if grid.labelled:
        counts["p_value"] = mcnemar(counts["harmful"], counts["beneficial"])
        counts["p_holm"] = holm(counts["p_value"])
    keys = [*KINDS, "changed", "wrong_to_wrong", "p_value", "p_holm"]
    return {
        config: {key: counts[key][i].item() if key in counts else None for key in keys}
        for i, config in enumerate(grid.configs[1:])
    }


@verb
def flip_table(table: Table, baseline: str | None = None) -> pd.DataFrame:
    """One row per model, data set and other configuration: the flips, beside the change in accuracy.

    Shares of items have Wilson intervals. `p_holm` corrects within one model and data set.

    >>> flip_table(table)[["harmful", "beneficial"]].max().to_dict()
    {'harmful': 10, 'beneficial': 3}
    """
    rows = []
    for grid in comparable_grids(table, baseline):
        n, scores = len(grid.items), grid.scores.to_numpy()
        changes = mean_intervals(scores[:, 1:] - scores[:, :1]) if len(grid.configs) > 1 else []
        for (config, counts), change in zip(flip_counts(grid).items(), changes, strict=True):
            counts = {key: np.nan if count is None else count for key, count in counts.items()}
            row = grid.names | {"config": config, "n_items": n} | counts | change.named("accuracy_change")
            for kind in ("changed", "harmful", "beneficial"):
                row |= wilson(counts[kind], n).named(f"{kind}_share")
            rows.append(row)
    return as_table(rows, "two or more configurations")
