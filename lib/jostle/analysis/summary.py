"""The headline numbers: one row per model and data set."""

from typing import Any

import numpy as np
import pandas as pd

from jostle.analysis import agreement
from jostle.analysis.flips import flip_counts
from jostle.analysis.pivot import grids
from jostle.analysis.probabilities import closed_forms
from jostle.analysis.uncertainty import FEW_ITEMS, Estimate, bootstrap, mean_interval
from jostle.core.errors import log
from jostle.core.grid import Grid
from jostle.core.messages import listing

ESTIMATES = [
    "accuracy", "consistency", "consistent_correct", "consistent_wrong", "random_baseline", "score_std",
    "pdr", "pairwise_agreement", "kappa", "rerun_consistency", "rerun_agreement", "greedy_consistency",
    "expected_consistency", "expected_rerun_consistency",
]  # fmt: skip
COLUMNS = [
    "model", "dataset", "baseline", "n_items", "n_left_out", "n_configs", "n_varying", "n_reruns",
    *(name + end for name in ESTIMATES for end in ("", "_low", "_high")),
    "top_answer", "top_answer_share", "top_gold_share", "option_mass", "unreadable_share", "flips",
]  # fmt: skip

ONE_LABEL_SHARE = 0.95
LOW_OPTION_MASS = 0.05
HIGH_UNREADABLE_SHARE = 0.1


def summarise(table: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """Every headline measure with its 95% interval, as `NAME`, `NAME_low` and `NAME_high`; NaN if undefined.

    docs/metrics.md defines the columns. What `cautions` finds is logged as warnings.
    """
    summary = pd.DataFrame(map(_summary_row, grids(table, baseline, keep_empty=True)), columns=COLUMNS)
    for caution in cautions(summary):
        log.warning(caution)
    return summary


def cautions(summary: pd.DataFrame) -> list[str]:
    """Reasons not to take a summary at face value, one sentence each."""
    found = {
        "almost no probability falls on the options, so the model or the prompt may be broken":
            summary["option_mass"] < LOW_OPTION_MASS,
        "one label is given to nearly everything, which is consistent without being robust":
            (summary["top_answer_share"] >= ONE_LABEL_SHARE)
            & ~(summary["top_gold_share"] >= ONE_LABEL_SHARE) & (summary["n_items"] >= FEW_ITEMS),
        f"over {HIGH_UNREADABLE_SHARE:.0%} of the replies are unreadable; they count as wrong and as changed":
            summary["unreadable_share"] > HIGH_UNREADABLE_SHARE,
        "accuracy is 0; check that prediction and gold are written alike": summary["accuracy"] == 0,
        "there is one configuration, so consistency is undefined": summary["n_configs"] == 1,
        f"fewer than {FEW_ITEMS} items vary, so bootstrap intervals (score_std, pdr, kappa) are too narrow":
            (summary["n_varying"] < FEW_ITEMS) & (summary["n_configs"] > 1),
    }  # fmt: skip
    names = summary["model"] + " on " + summary["dataset"]
    return [f"{listing(list(names[hit]), 3)}: {caution}" for caution, hit in found.items() if hit.any()]


def rerun_answers(grid: Grid) -> pd.DataFrame:
    """Items by repeats of the baseline prompt: the reruns and, if they are few, the baseline's trials."""
    rows = grid.reruns
    if rows.empty and len(grid.rows) == grid.answers.size:
        return grid.answers.iloc[:, :1]
    if rows["config"].nunique() < max(2, len(grid.configs)):
        rows = pd.concat([grid.rows[grid.rows["is_baseline"]], rows])
    item, ids = pd.factorize(rows["item_id"], sort=True)
    repeat = rows.groupby(["config", "trial"]).ngroup().to_numpy()
    answers = np.full((len(ids), repeat.max() + 1), None)
    answers[item, repeat] = rows["prediction"].to_numpy()
    if not (complete := np.bincount(item) == answers.shape[1]).all():
        log.warning(f"{grid.model} on {grid.dataset}: the rerun control leaves out {sum(~complete)} items")
    return pd.DataFrame(answers, ids, dtype=object)[complete]


def _summary_row(grid: Grid) -> dict[str, Any]:
    row: dict[str, Any] = grid.names | {
        "baseline": grid.baseline,
        "n_items": len(grid.items),
        "n_left_out": sum(grid.left_out.values()),
        "n_configs": len(grid.configs),
    }
    if grid.rows.empty:
        return row | {"n_varying": 0, "n_reruns": 0, "flips": {}}
    consistent, right = agreement.consistency(grid.answers).to_numpy(), grid.scores.to_numpy()[:, 0]
    repeats, closed = rerun_answers(grid), closed_forms(grid)
    row["option_mass"] = closed.pop("option_mass", np.array(np.nan)).mean()
    per_item = closed | {
        "accuracy": grid.mean_scores[grid.baseline],
        "consistency": consistent,
        "consistent_correct": consistent * right,
        "consistent_wrong": consistent * (1 - right),
        "rerun_consistency": agreement.consistency(repeats),
        "rerun_agreement": agreement.pairwise_agreement(repeats),
    }
    estimates = {name: mean_interval(values) for name, values in per_item.items()}
    if len(grid.configs) > 1:
        spreads = agreement.spread_statistics(grid.answers, grid.scores, grid.mean_scores)
        estimates |= zip(agreement.SPREADS, bootstrap(spreads, len(grid.items), skewed=True), strict=True)
        estimates["random_baseline"] = Estimate(*(a ** len(grid.configs) for a in estimates["accuracy"]))
    for name, estimate in estimates.items():
        row |= estimate.named(name)
    varying = agreement.score_std(grid.scores) > 0 if grid.labelled else consistent == 0
    return row | _label_shares(grid) | {
        "n_varying": int(varying.sum()),
        "n_reruns": repeats.shape[1] if repeats.shape[1] > 1 else 0,
        "unreadable_share": grid.rows["prediction"].isna().mean(),
        "flips": flip_counts(grid),
    }  # fmt: skip


def _label_shares(grid: Grid) -> dict[str, Any]:
    """The most chosen label as shown. Label styles are counted apart, since A and 1 are the same habit."""
    rows = grid.rows
    shown = rows["prediction"]
    if "shown_label" in rows:
        shown = rows["shown_label"].astype("str").where(rows["shown_label"].notna() & shown.notna(), shown)
    label, labels = pd.factorize(shown, sort=True)
    style = pd.factorize(rows["labels"], use_na_sentinel=False)[0] if "labels" in rows else label * 0
    shares: dict[str, Any] = {"top_gold_share": rows["gold"].value_counts(normalize=True).max()}
    if len(labels):
        counts = np.zeros((style.max() + 1, len(labels)))
        np.add.at(counts, (style[label >= 0], label[label >= 0]), 1)
        shares["top_answer"] = labels[counts.sum(axis=0).argmax()]
        shares["top_answer_share"] = counts.max(axis=1).sum() / counts.sum()
    return shares
