"""The tables that figures start from: those of run folders, and the stored summaries of large models."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from jostle import analysis, readers
from jostle.core.errors import JostleError, log, unknown, warn_of
from jostle.inference.embed import embed

RELEASED = Path("data/released")


def released(name: str) -> pd.DataFrame:
    """A stored summary of large models' outputs; data/README.md lists them."""
    return pd.read_csv(RELEASED / f"{name}.csv")


def comparable_points(summary: pd.DataFrame) -> pd.DataFrame:
    """The rows with the commonest number of configurations: consistency falls as they are added."""
    return summary[summary["n_configs"].eq(summary["n_configs"].mode().max()) & summary["n_items"].gt(0)]


def points(table: pd.DataFrame) -> pd.DataFrame:
    """The comparable rows of a table's summary, by data set and then by accuracy."""
    whole = analysis.summarise(table)  # its caveats are the report's to give, not each figure's
    summary = comparable_points(whole).dropna(subset=["accuracy", "consistency"])
    if summary.empty:
        raise JostleError("this figure needs gold answers and two or more configurations")
    for row in whole.drop(summary.index).itertuples():
        log.warning(f"{row.model} on {row.dataset} is not drawn: it lacks gold answers or the others' design")
    if left_out := summary["n_left_out"].sum():
        log.warning(f"{left_out} incomplete items are left out; `jostle summary` says why")
    if "n_choices" in table and table["n_choices"].ge(2).all():
        summary["n_options"] = summary["dataset"].map(table.groupby("dataset")["n_choices"].median())
        summary["above_chance"] = analysis.above_chance(summary)
    return summary.drop(columns="flips").sort_values(["dataset", "accuracy", "model"], ignore_index=True)


def item_texts(sources: str | Sequence[str], dataset: str, items: pd.Index) -> pd.Series:
    texts = readers.load_texts(sources).dropna(subset="text")
    found = texts[texts["dataset"] == dataset].groupby("item_id")["text"].first().reindex(items)
    if found.isna().any():
        raise JostleError("this analysis needs the items' text, which a run folder or a log holds")
    return found


def benchmark(runs: Sequence[str], dataset: str | None = None) -> tuple[str, Callable[[str], pd.DataFrame]]:
    """A data set's name, and its tables for the third paper by name. With no runs, MMLU-Pro's 16 models."""
    if not runs:
        return "MMLU-Pro", lambda name: released(f"mmlu_pro_{name}")
    from jostle.analysis.benchmark import lazy_tables  # scikit-learn is slow to load

    table = readers.load_predictions(runs)
    widest = ["model", "item_id", "group"]  # the most models, then items, then subjects
    sizes = table.reindex(columns=["dataset", *widest]).groupby("dataset").nunique()
    chosen = dataset or sizes.sort_values(widest, kind="stable").index[-1]
    if chosen not in sizes.index:
        raise unknown("data set", chosen, sizes.index)
    own = table[table["dataset"] == chosen]
    scores = warn_of(analysis.score_matrix(own))
    tables = lazy_tables(own, scores, lambda items: embed(item_texts(runs, chosen, items)))
    return chosen, lambda name: warn_of(tables[name]())
