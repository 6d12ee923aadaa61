"""Short words for the rows and numbers of a result."""

import pandas as pd

from jostle.notebooks.narration import with_interval
from jostle.notebooks.style import short_names


def row_names(result: pd.DataFrame) -> list[str]:
    names = short_names(result["model"])
    return [f"{names[row.model]} on {row.dataset} (n = {row.n_items})" for row in result.itertuples()]


def change_names(result: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    """Each row's configuration, without the levels that it shares with its baseline in `table`."""
    baselines = table[table["is_baseline"]].groupby(["model", "dataset"])["config"].first()
    names = []
    for row in result.itertuples():
        shared = baselines[row.model, row.dataset].split(",")
        own = [level.removeprefix("context_") for level in row.config.split(",") if level not in shared]
        names.append(", ".join(own) or row.config)
    return names


def sizes(result: pd.DataFrame) -> str:
    """`100`, or `40 to 100`: the rows' numbers of items."""
    return span(result["n_items"], ",")


def span(values: pd.Series, spec: str = ".0%") -> str:
    """`30% to 62%`, or one number if the ends read alike."""
    return " to ".join(dict.fromkeys(format(end, spec) for end in (values.min(), values.max())))


def slope(fit: pd.Series) -> str:
    """A row of `slope_checks`, which says so if its interval is rough."""
    return with_interval(fit, "slope", ".2f").replace(")", ", rough)" if fit["rough"] else ")")
