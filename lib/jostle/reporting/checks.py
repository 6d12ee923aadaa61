"""Thresholds on the headline numbers, for continuous integration."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import pandas as pd

from jostle.analysis.comparison import MEASURES, compare_models
from jostle.analysis.pivot import grids
from jostle.analysis.summary import LOW_OPTION_MASS, ONE_LABEL_SHARE, summarise, telling_label_share
from jostle.core.errors import JostleError, log, warn_of
from jostle.core.messages import format_interval, printable
from jostle.readers import load_predictions
from jostle.readers.predictions import read_sources
from jostle.reporting.gaps import MAX_LOST, find_gaps

LEAST_READABLE = 0.5
Row = Mapping[Any, Any]  # of a summary
Outcome = dict[str, Any]


def check(
    *sources: Any,
    min_consistency: float | None = None,
    max_harmful_flips: float | None = None,
    min_accuracy: float | None = None,
    against: Any = None,
    max_drop: float | None = None,
    max_label_share: float = ONE_LABEL_SHARE,
    baseline: str | None = None,
    max_lost: float = MAX_LOST,
    **log_options: Any,
) -> pd.DataFrame:
    """One row per model, data set and check. `margin` is negative by as much as a check failed.

    Thresholds are shares from 0 to 1. An undefined value fails, as do a broken model and an incomplete run.

    >>> bool(jostle.check("data/runs/demo", min_consistency=0.99)["passed"].all())
    False
    """
    _require_shares(
        min_consistency=min_consistency, max_harmful_flips=max_harmful_flips, min_accuracy=min_accuracy,
        max_drop=max_drop, max_label_share=max_label_share, max_lost=max_lost,
    )  # fmt: skip
    if against is None and max_drop is not None:
        raise JostleError("--max-drop needs --against, the earlier run")
    now = grids(read_sources(*sources, **log_options), baseline, keep_empty=True)
    earlier = None if against is None else load_predictions(against, baseline=baseline, **log_options)
    if earlier is not None and (gone := set(earlier["dataset"]) - {grid.dataset for grid in now}):
        log.warning(f"the earlier run has data sets that this one lacks, such as {min(gone)}")
    rows = []
    for grid, row in zip(now, warn_of(summarise(now)).to_dict("records"), strict=True):
        found = list(health(row, max_label_share))
        if min_accuracy is not None:
            found.append(_at_least(row, "accuracy", min_accuracy))
        if min_consistency is not None:
            found.append(_at_least(row, "consistency", min_consistency))
        if max_harmful_flips is not None:
            found.append(_harmful_flips(row, max_harmful_flips))
        if earlier is not None:
            found += _drops(row, grid.rows, earlier, max_drop or 0.0)
        rows += [{"model": row["model"], "dataset": row["dataset"]} | outcome for outcome in found]
    for gap in find_gaps(now, *sources):
        outcome = _outcome(f"{gap.kind} items", gap.share, "at most", gap.tolerated(max_lost), gap.note)
        rows.append({"model": gap.model, "dataset": gap.dataset} | outcome)
    return pd.DataFrame(rows)


def health(row: Row, max_label_share: float = ONE_LABEL_SHARE) -> Iterator[Outcome]:
    """The checks that a broken model fails, however consistent it is. Each is made where it can be."""
    fault = "most replies hold no answer" if row["n_items"] else "every item was left out"
    yield _outcome("readable answers", 1 - row["unreadable_share"], "at least", LEAST_READABLE, fault=fault)
    if pd.notna(row["option_mass"]):
        fault = "almost no probability falls on the options"
        yield _outcome("probability on options", row["option_mass"], "at least", LOW_OPTION_MASS, fault=fault)
    if pd.notna(chosen := telling_label_share(row)):
        fault = "one label is given to nearly everything"
        yield _outcome("most chosen label", chosen, "at most", max_label_share, fault=fault)


def format_checks(checks: pd.DataFrame) -> str:
    """One line for each check, with the failures last, where a CI log ends."""
    lines = []
    for row in checks.sort_values("passed", ascending=False, kind="stable").itertuples():
        outcome = "undefined" if pd.isna(row.value) else f"{row.value:.4g}"
        outcome += f", must be {row.rule} {row.threshold:g}"
        outcome += f", off by {-row.margin:.4g}" if row.margin < 0 else ""
        outcome += f" ({row.note})" if row.note else ""
        lines.append(
            f"{'ok  ' if row.passed else 'FAIL'}  {row.model} on {row.dataset}: {row.check} {outcome}"
        )
    lines.append(f"{(~checks['passed']).sum()} of {len(checks)} checks failed")
    return "\n".join(map(printable, lines))


def _require_shares(**thresholds: Any) -> None:
    for name, value in thresholds.items():
        if value is not None and (
            isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1
        ):
            raise JostleError(
                f"--{name.replace('_', '-')} is a share from 0 to 1 (0.05 for 5%), not {value!r}"
            )


def _outcome(
    name: str, value: float, rule: str, threshold: float, note: str = "", fault: str = ""
) -> Outcome:
    # Rounded, so that a value on the threshold passes whatever its last bit.
    margin = round(value - threshold if rule == "at least" else threshold - value, 9) + 0.0
    found = {"check": name, "value": value, "rule": rule, "threshold": float(threshold), "margin": margin}
    return found | {"passed": bool(margin >= 0), "note": note if margin >= 0 else fault or note}


def _why_undefined(row: Row, needs_gold: bool) -> str:
    if not row["n_items"]:
        return "every item was left out"
    if needs_gold and pd.isna(row["accuracy"]):
        return "there are no gold answers"
    return "there is one configuration" if row["n_configs"] == 1 else "open replies need --grader"


def _at_least(row: Row, measure: str, threshold: float) -> Outcome:
    interval = format_interval(row, measure, "{:.3f}".format, ", 95% interval {1} to {2}", "")
    note = f"{row['n_items']} items{interval}" if pd.notna(row[measure]) else ""
    note = note or _why_undefined(row, measure == "accuracy")
    return _outcome(measure, row[measure], "at least", threshold, note)


def _harmful_flips(row: Row, threshold: float) -> Outcome:
    """The worst configuration decides: an average could be diluted by adding harmless ones."""
    counts = {name: flips["harmful"] for name, flips in row["flips"].items() if flips["harmful"] is not None}
    if not counts:
        return _outcome("harmful flips", math.nan, "at most", threshold, _why_undefined(row, True))
    worst = max(counts, key=counts.__getitem__)
    note = f"{counts[worst]} of {row['n_items']} items" + (f" under {worst}" if counts[worst] else "")
    return _outcome("harmful flips", counts[worst] / row["n_items"], "at most", threshold, note)


def _drops(row: Row, now: pd.DataFrame, earlier: pd.DataFrame, threshold: float) -> Iterator[Outcome]:
    """Each measure that the earlier run has, on the items and configurations that both runs share."""
    then = earlier[earlier["dataset"].eq(row["dataset"])]
    if then["model"].nunique() > 1:  # a lone earlier model is the predecessor, whatever its name
        then = then[then["model"].eq(row["model"])]
    defined = [then["score"].notna().any(), then["config"][~then["is_rerun"]].nunique() > 1]
    if not any(defined):
        lack = "has neither gold answers nor two configurations" if len(then) else "has no such results"
        yield _outcome("drop", math.nan, "at most", threshold, f"the earlier run {lack}")
    both = pd.concat([then.assign(model="earlier"), now.assign(model="later")], ignore_index=True)
    for measure in (measure for measure, wanted in zip(MEASURES, defined, strict=True) if wanted):
        try:
            pair = compare_models(both, measure).iloc[0]
        except JostleError:
            drop = math.nan
            note = (
                "the runs share too little"
                if pd.notna(row[measure])
                else _why_undefined(row, measure == "accuracy")
            )
        else:
            drop, before, after = pair["difference"], pair[f"{measure}_a"], pair[f"{measure}_b"]
            note = f"{before:.3f} to {after:.3f} on {pair['n_items']} shared items, p = {pair['p_value']:.2g}"
        yield _outcome(f"{measure} drop", drop, "at most", threshold, note)
