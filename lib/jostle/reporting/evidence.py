"""Everything that the report's templates are given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from jostle.analysis.flips import flip_table
from jostle.analysis.pivot import grids, pivoted
from jostle.analysis.sampling_noise import count_changes, sampling_noise
from jostle.analysis.summary import summarise
from jostle.analysis.uncertainty import Estimate
from jostle.analysis.validation import prepare
from jostle.core.errors import log, warn_of
from jostle.core.grid import Grid
from jostle.notebooks.style import short_name
from jostle.readers.predictions import flattened, load_texts, manifests, read_sources
from jostle.reporting.changes import labels, single_changes
from jostle.reporting.checks import health
from jostle.reporting.earlier_run import Comparison, compare, compare_two_models, repeats_itself
from jostle.reporting.flip_list import flip_rows, grid_cells
from jostle.reporting.gaps import Gap, find_gaps, with_gaps

N_EXAMPLES = 5


@dataclass(frozen=True)
class Case:
    """One model on one data set."""

    number: int  # its place among the cases, by which links name it
    model: str  # its short name, if that is unambiguous
    grid: Grid
    measures: dict[Any, Any]  # its row of the summary, and how many answers changed, and why
    noise_source: str | None  # rerun, scores or greedy
    cells: pd.DataFrame  # `grid_cells`
    flips: pd.DataFrame  # `flip_rows`
    by_config: pd.DataFrame  # its rows of `flip_table`, the worst first, with `label` and `is_single`

    @property
    def title(self) -> str:
        return f"{self.model} on {self.grid.dataset}"

    @property
    def n_unstable(self) -> int:
        return round(self.measures["n_items"] * (1 - self.measures["consistency"]))

    @cached_property
    def is_broken(self) -> bool:
        return not all(check["passed"] for check in health(self.measures))

    @cached_property
    def examples(self) -> pd.DataFrame:
        """One flip of each of the least stable items, for copies of the released report notebook."""
        counted = self.flips.assign(n_flips=self.flips.groupby("item_id")["kind"].transform("size"))
        return counted.drop_duplicates("item_id").head(N_EXAMPLES)


@dataclass(frozen=True)
class Evidence:
    table: pd.DataFrame
    summary: pd.DataFrame
    cases: list[Case]
    manifests: list[dict[str, Any]]
    gaps: list[Gap]
    comparison: Comparison | None

    @property
    def names(self) -> dict[str, str]:
        return {case.grid.model: case.model for case in self.cases}

    @property
    def n_flips(self) -> int:
        return sum(len(case.flips) for case in self.cases)

    @property
    def perturbed(self) -> list[Case]:
        return [case for case in self.cases if case.grid.configs[1:]]

    @property
    def varied(self) -> list[Case]:
        """The cases in which an answer can be seen to change."""
        return [case for case in self.perturbed if case.grid.comparable]


def gather(
    *sources: Any, baseline: str | None = None, against: Any = None, **log_options: Any
) -> tuple[Evidence, pd.DataFrame]:
    """The evidence, and every flip."""
    table, listed = read_sources(*sources, **log_options), flattened(sources)
    if against is None and len(listed) == 2 and repeats_itself(table, listed, baseline):
        log.warning("these are two runs of one model: the report is of the second, compared with the first")
        return gather(listed[1], baseline=baseline, against=listed[0], **log_options)
    table = prepare(table, baseline)
    every = pivoted(table)
    summary, found, texts = warn_of(summarise(every)), grids(every), load_texts(*sources, **log_options)
    cases, gaps = _cases(found, summary, texts), find_gaps(every, *sources)
    if against is None:
        comparison = compare_two_models(listed, every, texts)
    else:
        comparison = compare(against, every, texts, baseline, log_options)
    records = list(manifests(*sources).values())
    evidence = Evidence(table, with_gaps(summary, gaps), cases, records, gaps, comparison)
    return evidence, pd.concat([case.flips for case in cases], ignore_index=True)


def _cases(found: list[Grid], summary: pd.DataFrame, texts: pd.DataFrame) -> list[Case]:
    varied = [grid for grid in found if grid.configs[1:] and grid.comparable]
    counts = dict(iter(flip_table(varied).groupby(["model", "dataset"]))) if varied else {}
    rows = summary.set_index(["model", "dataset"], drop=False).to_dict("index")
    distinct = summary["model"].map(short_name).nunique() == summary["model"].nunique()
    cases = []
    for number, grid in enumerate(found):
        source, noise = _noise(grid, grid.configs[1:])
        baseline_source, baseline_noise = _noise(grid, [grid.baseline])
        measures = rows[grid.model, grid.dataset] | count_changes(grid, noise.value) | noise.named("noise")
        measures |= baseline_noise.named("baseline_noise") | {"baseline_noise_source": baseline_source}
        model, cells = short_name(grid.model) if distinct else grid.model, grid_cells(grid, texts)
        flips, by_config = flip_rows(grid, cells), _by_config(grid, counts)
        cases.append(Case(number, model, grid, measures, source, cells, flips, by_config))
    return cases


def _noise(grid: Grid, configs: list[str]) -> tuple[str | None, Estimate]:
    """A rerun that takes the highest of the same scores cannot differ, so it is no measurement."""
    source, noise = sampling_noise(grid, configs)
    if noise.value == 0 and "logprobs" in grid.rows:
        asked = grid.rows[grid.rows["config"].isin([grid.baseline, *configs])]
        temperatures = pd.to_numeric(asked.reindex(columns=["temperature"])["temperature"], errors="coerce")
        if asked["logprobs"].notna().all() and not temperatures.gt(0).any():
            return "greedy", Estimate(0.0)
    return source, noise


def _by_config(grid: Grid, counts: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    if (rows := counts.get((grid.model, grid.dataset))) is None:
        return pd.DataFrame()
    label, is_single = rows["config"].map(labels(grid)), rows["config"].isin(single_changes(grid))
    return rows.assign(label=label, is_single=is_single).sort_values(["harmful", "changed"], ascending=False)
