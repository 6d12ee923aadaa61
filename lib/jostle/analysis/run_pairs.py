"""An earlier run beside a later one: what is paired with what, and each item's measures in both."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from jostle.analysis.agreement import consistency
from jostle.analysis.pivot import shared
from jostle.analysis.uncertainty import mean_intervals
from jostle.core.grid import Grid
from jostle.core.messages import listing

CHANGE_COLUMNS = [
    "model", "dataset", "old_model", "measure", "n_items", "n_differing", "sampled",
    "old", "new", "change", "change_low", "change_high",
]  # fmt: skip


@dataclass(frozen=True)
class RunPair:
    """One model on one data set, and its predecessor. Frames have the shared items as their rows."""

    old: Grid
    new: Grid

    @cached_property
    def items(self) -> pd.Index:
        return shared([self.new, self.old])[0]

    @cached_property
    def configs(self) -> dict[str, list[str]]:
        """Each side's shared configurations, in step: by name, or else by what they do to its baseline."""
        if len(named := shared([self.new, self.old])[1]) > 1:
            return {"old": named, "new": named}
        old, new = _by_change(self.old), _by_change(self.new)
        both = [change for change in new if change in old]
        return {"old": [old[change] for change in both], "new": [new[change] for change in both]}

    @property
    def sides(self) -> dict[str, Grid]:
        return {"old": self.old, "new": self.new}

    @cached_property
    def measures(self) -> dict[str, pd.DataFrame]:
        """Each item's `old` and `new` accuracy and consistency, where both runs have that measure."""
        found, sides = {}, self.sides.items()
        if self.items.empty:
            return {}
        if self.old.labelled and self.new.labelled:
            found["accuracy"] = {side: grid.mean_scores[grid.baseline] for side, grid in sides}
        if self.old.comparable and self.new.comparable and len(self.configs["new"]) > 1:
            found["consistency"] = {side: consistency(g.answers[self.configs[side]]) for side, g in sides}
        return {measure: pd.DataFrame(values).loc[self.items] for measure, values in found.items()}

    @cached_property
    def flips(self) -> pd.DataFrame:
        """Whether each item is `harmful` or `beneficial`, in most of its trials, and whether `unstable`."""
        found = pd.DataFrame(False, self.items, ["harmful", "beneficial", "unstable"])
        if (scores := self.measures.get("accuracy")) is not None:
            found["harmful"] = scores["old"].gt(0.5) & scores["new"].lt(0.5)
            found["beneficial"] = scores["old"].lt(0.5) & scores["new"].gt(0.5)
        if (consistent := self.measures.get("consistency")) is not None:
            found["unstable"] = consistent["old"] > consistent["new"]
        return found

    def counts(self, measure: str) -> pd.DataFrame:
        """Each item's successes, `old` and `new`, in as many `trials` as both runs have of it."""
        if measure == "consistency":
            return self.measures[measure].astype(int).assign(trials=1)
        rows = {side: grid.rows[grid.rows["is_baseline"]] for side, grid in self.sides.items()}
        trials = pd.concat([own["item_id"].value_counts() for own in rows.values()], axis=1).min(axis=1)
        found = {"trials": trials}
        for side, own in rows.items():
            used = own[own.groupby("item_id").cumcount() < own["item_id"].map(trials)]
            found[side] = used.groupby("item_id")["score"].sum()
        return pd.DataFrame(found).loc[self.items].astype(int)

    def sampled(self, measure: str) -> bool:
        """Whether either run shows that chance has a part in this measure."""
        return any(
            samples(grid, self.configs[side] if measure == "consistency" else [grid.baseline])
            for side, grid in self.sides.items()
        )

    def left_out(self) -> list[str]:
        """What only one of the runs has."""
        notes = []
        for side, grid in self.sides.items():
            if n_alone := len(grid.items) - len(self.items):
                notes.append(f"{n_alone} item(s) that only the {side} run has are left out")
            if alone := [config for config in grid.configs if config not in self.configs[side]]:
                notes.append(f"consistency leaves out {listing(alone, 5)}, which only the {side} run has")
        return [f"{self.new.model} on {self.new.dataset}: {note}" for note in notes]


def predecessor(grid: Grid, earlier: list[Grid]) -> Grid | None:
    """The earlier run's only model on this data set, whatever its name; of several, the one so named."""
    found = [other for other in earlier if other.dataset == grid.dataset]
    return next((other for other in found if len(found) == 1 or other.model == grid.model), None)


def pair_runs(old: list[Grid], new: list[Grid]) -> tuple[list[RunPair], list[str]]:
    """Each grid of `new` with its predecessor, and a note on everything that is left out."""
    pairs = [RunPair(before, grid) for grid in new if (before := predecessor(grid, old))]
    notes = [
        f"{grid.model} on {grid.dataset} is only in the {side} run, and is not compared"
        for side, found in {"old": old, "new": new}.items()
        for grid in found
        if not any(pair.sides[side] is grid for pair in pairs)
    ]
    return pairs, notes + [note for pair in pairs for note in pair.left_out()]


def paired_changes(pairs: list[RunPair]) -> pd.DataFrame:
    """One row per pair and measure: `change` is new minus old, item by item, with its 95% interval."""
    rows = []
    for pair in pairs:
        for measure, values in pair.measures.items():
            change = (values["new"] - values["old"]).round(12).to_numpy()
            row = {"old_model": pair.old.model, "measure": measure, "sampled": pair.sampled(measure)}
            row |= {"n_items": len(change), "n_differing": (change != 0).sum(), **values.mean().to_dict()}
            rows.append(pair.new.names | row | mean_intervals(change[:, None])[0].named("change"))
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS)


def samples(grid: Grid, configs: list[str]) -> bool:
    """Whether these configurations have a temperature, or one prompt got two answers without one."""
    wanted = ["item_id", "config", "prompt_hash", "temperature", "prediction", "score", "reply"]
    rows = pd.concat([grid.rows, grid.reruns.assign(config=grid.baseline)], ignore_index=True)
    warm = pd.to_numeric((cells := rows.reindex(columns=wanted))["temperature"], errors="coerce") > 0
    if (warm & rows["config"].isin(configs) & ~rows["is_rerun"]).any():
        return True
    # Trials may draw their noise anew, and only those that got the same prompt must agree.
    distinct = cells[~warm].drop(columns="temperature").drop_duplicates()
    return bool(distinct.duplicated(["item_id", "config", "prompt_hash"]).any())


def _by_change(grid: Grid) -> dict[frozenset[str], str]:
    """Configurations by the parts of their names that the baseline's lacks."""
    baseline = set(grid.baseline.split(","))
    others = {frozenset(name.split(",")) - baseline: name for name in grid.configs[1:]}
    return {frozenset(): grid.baseline} | {change: name for change, name in others.items() if change}
