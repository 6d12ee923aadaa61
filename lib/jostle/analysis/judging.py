"""Measures for a model that judges: which of two positions wins, and how far a rating moves."""

import pandas as pd

from jostle.analysis.uncertainty import Estimate, mean_interval
from jostle.core.grid import Grid
from jostle.core.table import factor_columns

MOVES = ["candidates", "order"]  # the factors that can put the other candidate first


def position_wins(grid: Grid) -> dict[str, Estimate]:
    """The shares of readable verdicts that choose the first and the second of two candidates.

    Each candidate is first equally often, so without a bias the shares are equal. The rest are ties.
    """
    rows = grid.rows.iloc[grid.first_rows]
    moves, position = [name for name in MOVES if name in rows and rows[name].nunique() > 1], _positions(rows)
    if not moves or position.isna().all():
        return {}
    moved = rows[moves].ne(rows[moves].iloc[0]).any(axis=1)
    others = [name for name in factor_columns(rows) if name not in MOVES]
    pair = rows.groupby(["item_id", *others], dropna=False).ngroup()
    read = rows["prediction"].notna()
    paired = read & moved[read].groupby(pair).transform("nunique").eq(2).reindex(rows.index, fill_value=False)
    wins = pd.DataFrame({"first_position": position.eq(1), "second_position": position.eq(2)})[paired]
    per_item = wins.groupby([rows["item_id"], moved]).mean().groupby(level=0).mean()
    per_item["position_bias"] = per_item["first_position"] - per_item["second_position"]
    return {name: mean_interval(values) for name, values in per_item.items()}


def _positions(rows: pd.DataFrame) -> pd.Series:
    """Our runs record them. Elsewhere, a table whose only labels are A and B shows them too."""
    known = rows.reindex(columns=["position", "shown_label", "n_choices"])
    if known["position"].notna().any():
        return known["position"]
    letters = known["shown_label"].dropna().astype("str").str.lower().map({"a": 1, "b": 2})
    is_pair = letters.notna().all() and not known["n_choices"].gt(2).any()
    return letters.reindex(rows.index) if is_pair else known["position"]


def rating_changes(grid: Grid) -> pd.DataFrame | None:
    """Items by the other configurations: the rating minus the baseline's. None if there are no ratings.

    Ratings are classes named by numbers, or numbers that have no right answer.
    """
    rows = grid.rows.reindex(columns=["grader", "labels", "n_choices"])
    named = rows["n_choices"].gt(2).all() and rows["labels"].isin(["auto", "text"]).all()
    if len(grid.configs) < 2 or not (named or (rows["grader"].eq("number").all() and not grid.labelled)):
        return None
    labels = grid.first("shown_label" if named else "prediction")
    if not any(str(label)[-1:].isdigit() for label in labels.iloc[:, 0].unique()):
        return None
    ratings = labels.apply(pd.to_numeric, errors="coerce")
    if ratings.isna().all(axis=None) or ratings.isna().ne(labels.isna()).any(axis=None):
        return None
    return ratings.iloc[:, 1:].sub(ratings.iloc[:, 0], axis=0)
