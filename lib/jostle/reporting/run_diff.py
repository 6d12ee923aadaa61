"""Two runs, item by item."""

from typing import Any

import numpy as np
import pandas as pd

from jostle.analysis.pivot import grids, with_caveats
from jostle.analysis.run_pairs import RunPair, pair_runs, paired_changes
from jostle.analysis.uncertainty import FEW_ITEMS
from jostle.core.errors import JostleError, warn_of
from jostle.core.grid import Grid
from jostle.core.messages import format_interval, listing, printable
from jostle.core.table import NAMES
from jostle.readers.predictions import TEXTS, load_texts, read_sources
from jostle.reporting.flip_list import spelled_out
from jostle.reporting.gaps import find_gaps, with_gaps

KINDS = {
    "harmful": "right to wrong",
    "beneficial": "wrong to right",
    "changed": "another answer",
    "unstable": "no longer consistent",
}
COLUMNS = [
    "model", "dataset", "item_id", "kind", "unstable", "config", "text", "gold",
    "old_answer", "new_answer", "old_reply", "new_reply", "old_score", "new_score",
]  # fmt: skip
MOST_ITEMS_SHOWN = 20  # of each kind
MOST_CHARACTERS = 200


def diff(old: Any, new: Any, *, baseline: str | None = None, **log_options: Any) -> pd.DataFrame:
    """One row for each item that broke, was fixed, became unstable or, without gold, has another answer.

    `old` and `new` are each whatever `summary` takes, or a list of such. `attrs["changes"]` has the paired
    changes in accuracy and consistency with their intervals, and `attrs["caveats"]` what was left out.

    >>> found = jostle.diff("data/runs/context", "data/runs/context_size")
    >>> found["kind"].value_counts()[["harmful", "beneficial"]].tolist()
    [3, 18]
    """
    before, after = (grids(read_sources(run, **log_options), baseline, keep_empty=True) for run in (old, new))
    found = diff_table(before, after, load_texts(old, **log_options), load_texts(new, **log_options))
    return with_gaps(warn_of(found), find_gaps(before, old) + find_gaps(after, new))


def diff_table(
    old: list[Grid],
    new: list[Grid],
    old_texts: pd.DataFrame | None = None,
    new_texts: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """What `diff` returns, for these grids. The texts are `load_texts`' tables."""
    pairs, notes = pair_runs(old, new)
    if not pairs:
        had, has = (listing([f"{g.model} on {g.dataset}" for g in run], 3) for run in (old, new))
        raise JostleError(
            f"the old run has {had} and the new one {has}; they are paired by name "
            "(--dataset-name gives logs one, and `label` a study's models and data sets)"
        )
    if not (pairs := [pair for pair in pairs if len(pair.items)]):
        raise JostleError("the runs share no item; items are paired by their ids")
    texts = {"old": old_texts, "new": new_texts}
    parts = [_moved_items(pair, texts) for pair in pairs]
    found = pd.concat(parts, ignore_index=True).reindex(columns=COLUMNS)
    notes += [note for part in parts for note in part.attrs["caveats"]]
    found.attrs["changes"] = paired_changes(pairs).to_dict("records")
    found.attrs["compared"] = [
        pair.new.names
        | {"old_model": pair.old.model, "n_items": len(pair.items), "sampled": pair.sampled("consistency")}
        for pair in pairs
    ]
    return with_caveats(found, [*(caveat for grid in (*old, *new) for caveat in grid.caveats), *notes])


def _moved_items(pair: RunPair, texts: dict[str, pd.DataFrame | None]) -> pd.DataFrame:
    known = {side: _item_texts(grid, texts[side]) for side, grid in pair.sides.items()}
    known = {
        side: pd.concat([own, *known.values()]).groupby("item_id").first() for side, own in known.items()
    }
    old, new = (_cells(_typical_rows(pair, side), known[side]) for side in pair.sides)
    flips, scores = pair.flips, pair.measures.get("accuracy")
    by_answer = scores is None and pair.old.comparable and pair.new.comparable
    masks = flips.assign(changed=old["answer"].ne(new["answer"]) & by_answer)[list(KINDS)]
    kind = masks.idxmax(axis=1)[masks.any(axis=1)]
    if len(unstable := kind.index[kind.eq("unstable")]):
        # The baseline would show nothing: take the first configuration that left the old answer.
        was, now = (grid.answers.loc[unstable, pair.configs[side]] for side, grid in pair.sides.items())
        place = (was.to_numpy() != now.to_numpy()).argmax(axis=1)
        for (side, grid), cells in zip(pair.sides.items(), (old, new), strict=True):
            rows = grid.rows.iloc[grid.first_rows].set_index(["item_id", "config"], drop=False)
            rows = rows.loc[list(zip(unstable, np.take(pair.configs[side], place), strict=True))]
            cells.loc[unstable] = _cells(rows, known[side])
    found = new[["model", "dataset", "item_id", "config", "text"]].assign(
        kind=kind, unstable=flips["unstable"], gold=(new if pair.new.labelled else old)["gold"],
        old_answer=old["answer"], new_answer=new["answer"], old_reply=old["reply"], new_reply=new["reply"],
    )  # fmt: skip
    found = found if scores is None else found.join(scores.add_suffix("_score"))
    found = found.loc[kind.map(list(KINDS).index).sort_values(kind="stable").index]
    n_regraded = (old["gold"].ne(new["gold"]) & old["gold"].notna() & new["gold"].notna()).sum()
    note = f"{pair.new.model} on {pair.new.dataset}: the gold answer of {n_regraded} item(s) has changed"
    return with_caveats(found, [note] if n_regraded else [])


def _item_texts(grid: Grid, texts: pd.DataFrame | None) -> pd.DataFrame:
    texts = pd.DataFrame(columns=[*NAMES, *TEXTS]) if texts is None else texts
    own = texts[texts["model"].eq(grid.model) & texts["dataset"].eq(grid.dataset)]
    return own.sort_values("config", key=lambda c: c.ne(grid.baseline), kind="stable")[["item_id", *TEXTS]]


def _typical_rows(pair: RunPair, side: str) -> pd.DataFrame:
    """Each item's first trial of the baseline, among those that got its usual score and answer."""
    rows = pair.sides[side].rows.query("is_baseline")
    alike = {
        name: -rows.groupby(["item_id", name], dropna=False)["trial"].transform("size")
        for name in ("prediction", "score")
    }
    typical = rows.iloc[np.lexsort(list(alike.values()))].drop_duplicates("item_id")
    return typical.set_index("item_id", drop=False).loc[pair.items]


def _cells(rows: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    rows = rows.reset_index(drop=True)
    cells = spelled_out(rows, rows[["item_id", "config"]].join(known, on="item_id"))
    return cells.set_axis(rows["item_id"].to_numpy())


def format_diff(found: pd.DataFrame) -> str:
    """For the terminal: each model and data set's paired changes, then its items."""
    lines = []
    for pair in found.attrs["compared"]:
        model, dataset = pair["model"], pair["dataset"]
        was = f" (was {pair['old_model']})" if pair["old_model"] != model else ""
        lines.append(f"{model}{was} on {dataset}: {pair['n_items']} shared item(s)")
        lines += [
            _change(c) for c in found.attrs["changes"] if (c["model"], c["dataset"]) == (model, dataset)
        ]
        own = found[found["model"].eq(model) & found["dataset"].eq(dataset)]
        if own.empty:
            most = " in most of its trials" if pair["sampled"] else ""
            lines.append(f"  No item broke or was fixed{most}, and none became unstable.")
        elif pair["sampled"]:
            lines.append("  The model samples, so some items move by chance.")
        for kind, items in own.groupby("kind", sort=False):
            lines += ["", f"  {kind} ({KINDS[str(kind)]}): {len(items)}"]
            lines += [line for row in items.head(MOST_ITEMS_SHOWN).to_dict("records") for line in _item(row)]
            if len(items) > MOST_ITEMS_SHOWN:
                lines.append(f"    and {len(items) - MOST_ITEMS_SHOWN} more, which --json lists")
        lines.append("")
    return "\n".join(map(printable, [*lines, "Brackets are 95% intervals over items."]))


def _change(row: dict[str, Any]) -> str:
    change = format_interval(row, "change", lambda x: f"{100 * x:+.1f}", "{} points [{}, {}]", "{} points")
    few = f"; too narrow, as only {row['n_differing']} item(s) differ" * (0 < row["n_differing"] < FEW_ITEMS)
    return f"  {row['measure']:<12} {row['old']:>6.1%} to {row['new']:>6.1%}  {change}{few}"


def _item(row: dict[Any, Any]) -> list[str]:
    said = {name: _short(value) for name, value in row.items() if pd.notna(value)}
    lines = [f"    {said['item_id']}  {said.get('text', '')}".rstrip()]
    lines += [f"      under {said['config']}"] if row["kind"] == "unstable" else []
    lines += [f"      gold  {said['gold']}"] if "gold" in said else []
    for side in ("old", "new"):
        answer, reply, score = said[f"{side}_answer"], said.get(f"{side}_reply"), row[f"{side}_score"]
        trials = f"  (right in {score:.0%} of trials)" if 0 < score < 1 and row["kind"] != "unstable" else ""
        lines.append(
            f"      {side}   {answer}{trials}" + (f"  reply: {reply}" if reply not in (None, answer) else "")
        )
    return lines


def _short(value: Any) -> str:
    text, half = str(value), MOST_CHARACTERS // 2
    return text if len(text) <= MOST_CHARACTERS else f"{text[:half]} [...] {text[-half:]}"
