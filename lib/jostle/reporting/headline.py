"""The headline numbers, from whatever holds predictions."""

from typing import Any

import pandas as pd

from jostle.analysis.pivot import grids
from jostle.analysis.summary import summarise
from jostle.core.errors import warn_of
from jostle.core.messages import format_interval, printable
from jostle.readers.predictions import read_sources
from jostle.reporting.gaps import find_gaps, gaps_in, with_gaps

MEASURES = {
    "accuracy": "accuracy",
    "consistency": "consistency",
    "rerun_consistency": "consistency of reruns",
    "expected_rerun_consistency": "same prompt, expected",
    "random_baseline": "random baseline",
    "pdr": "performance drop (pdr)",
    "first_position": "first position wins",
    "second_position": "second position wins",
    "rating_distance": "ratings move by",
}
FLIPS = ("harmful", "beneficial", "stable_correct", "stable_wrong")
MOST_CONFIGS_SHOWN = 8


def summary(*sources: Any, baseline: str | None = None, **log_options: Any) -> pd.DataFrame:
    """One row per model and data set, from run folders, predictions tables, DataFrames or logs.

    >>> jostle.summary("data/runs/demo")["dataset"].tolist()
    ['facts', 'lookup', 'reviews', 'sums']
    """
    found = grids(read_sources(*sources, **log_options), baseline, keep_empty=True)
    return with_gaps(warn_of(summarise(found)), find_gaps(found, *sources))


def format_summary(summary: pd.DataFrame) -> str:
    """A summary for the terminal: each measure with its interval, then the most harmful configurations."""
    lines = [line for row in summary.to_dict("records") for line in (*_measures(row), *_flips(row), "")]
    return "\n".join(
        map(printable, [*map(str, gaps_in(summary)), *lines, "Brackets are 95% intervals over items."])
    )


def _measures(row: dict[Any, Any]) -> list[str]:
    left_out = f" ({row['n_left_out']} left out)" if row["n_left_out"] else ""
    lines = [
        f"{row['model']} on {row['dataset']}: {row['n_items']} item(s){left_out}, "
        f"{row['n_configs']} configuration(s), baseline {row['baseline']}"
    ]
    for name, title in MEASURES.items():
        if name == "expected_rerun_consistency" and row["n_reruns"]:  # real reruns say it better
            continue
        if pd.notna(row.get(name)):
            value = format_interval(
                row,
                name,
                ("{:.2f}" if name == "rating_distance" else "{:.1%}").format,
                "{:>7}  [{}, {}]",
                "{:>7}",
            )
            lines.append(f"  {title:<23}{value}")
        elif name in ("accuracy", "consistency"):
            lines.append(f"  {title:<21}undefined")
    return lines


def _flips(row: dict[Any, Any]) -> list[str]:
    flips = pd.DataFrame.from_dict(row["flips"], orient="index").dropna(axis="columns", how="all")
    flips = flips[[name for name in ("changed", *FLIPS, "rating_change") if name in flips]].round(2)
    if flips.empty:
        return []
    flips = flips.sort_values("harmful" if "harmful" in flips else "changed", ascending=False, kind="stable")
    shown = flips.head(MOST_CONFIGS_SHOWN).rename(columns=lambda name: name.replace("_", " "))
    lines = ["", *shown.rename_axis(columns="against the baseline").to_string().split("\n")]
    if len(flips) > len(shown):
        lines.append(f"and {len(flips) - len(shown)} more, which `jostle summary --json` lists")
    return [f"  {line}".rstrip() for line in lines]
