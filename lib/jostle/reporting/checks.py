"""Thresholds on the headline numbers, for continuous integration."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import pandas as pd

from jostle.analysis.drop_test import FALSE_ALARMS, drop_test, levels
from jostle.analysis.pivot import grids, pivoted
from jostle.analysis.run_pairs import RunPair, pair_runs
from jostle.analysis.summary import LOW_OPTION_MASS, ONE_LABEL_SHARE, summarise, telling_label_share
from jostle.analysis.validation import prepare
from jostle.core.errors import JostleError, log, warn_of
from jostle.core.messages import format_interval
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
    max_broken: float | None = None,
    **log_options: Any,
) -> pd.DataFrame:
    """One row per model, data set and check. `margin` is negative by as much as a check failed.

    Thresholds are shares from 0 to 1. An undefined value fails, as do a broken model and an incomplete run.
    With `against`, an earlier run, a drop fails if it is over `max_drop`; without that, if it is beyond
    sampling noise. `max_broken` limits the share of items that went from right to wrong.

    >>> bool(jostle.check("data/runs/demo", min_consistency=0.99)["passed"].all())
    False
    """
    _require_shares(
        min_consistency=min_consistency, max_harmful_flips=max_harmful_flips, min_accuracy=min_accuracy,
        max_drop=max_drop, max_label_share=max_label_share, max_lost=max_lost, max_broken=max_broken,
    )  # fmt: skip
    for flag, value in {"--max-drop": max_drop, "--max-broken": max_broken}.items():
        if against is None and value is not None:
            raise JostleError(f"{flag} needs --against, the earlier run")
    now = grids(read_sources(*sources, **log_options), baseline, keep_empty=True)
    pairs = {}
    if against is not None:
        earlier = pivoted(prepare(read_sources(against, **log_options), baseline))
        paired, notes = pair_runs(earlier, now)
        pairs = {(pair.new.model, pair.new.dataset): pair for pair in paired}
        for note in [
            *(f"in the earlier run, {caveat}" for grid in earlier for caveat in grid.caveats),
            *notes,
        ]:
            log.warning(note)
    level_of = levels([name for pair in pairs.values() for name in pair.measures if pair.sampled(name)])
    rows = []
    for row in warn_of(summarise(now)).to_dict("records"):
        found = list(health(row, max_label_share))
        if min_accuracy is not None:
            found.append(_at_least(row, "accuracy", min_accuracy))
        if min_consistency is not None:
            found.append(_at_least(row, "consistency", min_consistency))
        if max_harmful_flips is not None:
            found.append(_harmful_flips(row, max_harmful_flips))
        pair = pairs.get((row["model"], row["dataset"]))
        if against is not None:
            found += _drops(row, pair, max_drop, level_of)
        if max_broken is not None:
            found.append(_broken_items(row, pair, max_broken))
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


def _drops(
    row: Row, pair: RunPair | None, max_drop: float | None, level_of: Mapping[str, float]
) -> Iterator[Outcome]:
    """Each measure that the earlier run has, on the items and configurations that both runs share."""
    wanted = {"accuracy": pair.old.labelled, "consistency": len(pair.old.configs) > 1} if pair else {}
    if pair is None or not any(wanted.values()):
        lack = (
            "neither gold answers nor two configurations"
            if pair and len(pair.old.items)
            else "no such results"
        )
        yield _outcome("drop", math.nan, "at most", max_drop or 0, f"the earlier run has {lack}")
        return
    for measure in filter(wanted.get, wanted):
        if measure not in pair.measures:
            yield _outcome(f"{measure} drop", math.nan, "at most", max_drop or 0, _why_unpaired(row, measure))
        else:
            yield _drop(pair, measure, max_drop, level_of.get(measure, FALSE_ALARMS))


def _drop(pair: RunPair, measure: str, max_drop: float | None, level: float) -> Outcome:
    counts = pair.counts(measure)
    test = drop_test((counts["old"] - counts["new"]).to_numpy(), counts["trials"].sum(), level)
    if max_drop is None and pair.sampled(measure):
        before, after = counts[["old", "new"]].sum() / counts["trials"].sum()
        allowed, why = (
            test.allowed,
            f"; the model samples, and a drop of {test.visible:.2g} fails 9 times in 10",
        )
        if test.visible > before:
            why = "; the model samples, and these items are too few to be sure of seeing any drop"
    else:
        before, after = pair.measures[measure].mean()
        allowed = max_drop or 0
        why = "; nothing shows that the model samples, so any drop fails" if max_drop is None else ""
    note = f"{before:.3f} to {after:.3f} on {len(counts)} shared items, p = {test.p_value:.2g}{why}"
    return _outcome(f"{measure} drop", round(before - after, 12) + 0.0, "at most", allowed, note)


def _broken_items(row: Row, pair: RunPair | None, threshold: float) -> Outcome:
    if pair is None or "accuracy" not in pair.measures:
        why = _why_unpaired(row, "accuracy") if pair else "the earlier run has no such results"
        return _outcome("broken items", math.nan, "at most", threshold, why)
    broken, fixed = pair.flips[["harmful", "beneficial"]].sum()
    note = f"{broken} of {len(pair.items)} shared items went from right to wrong, and {fixed} the other way"
    note += "; the model samples, so some move by chance" if pair.sampled("accuracy") else ""
    return _outcome("broken items", broken / len(pair.items), "at most", threshold, note)


def _why_unpaired(row: Row, measure: str) -> str:
    return (
        "the runs share too little" if pd.notna(row[measure]) else _why_undefined(row, measure == "accuracy")
    )
