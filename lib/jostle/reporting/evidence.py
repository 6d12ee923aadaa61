"""Everything that the report's template is given."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from jostle.analysis.flips import flip_table
from jostle.analysis.pivot import grids, pivoted
from jostle.analysis.sampling_noise import count_changes, sampling_noise
from jostle.analysis.summary import summarise
from jostle.analysis.validation import prepare
from jostle.core.errors import warn_of
from jostle.core.grid import Grid
from jostle.notebooks.style import short_name
from jostle.readers.predictions import load_texts, manifests, read_sources
from jostle.reporting.changes import labels, single_changes
from jostle.reporting.flip_list import flip_rows
from jostle.reporting.gaps import Gap, find_gaps, with_gaps

N_EXAMPLES = 5


@dataclass(frozen=True)
class Case:
    """One model on one data set."""

    model: str  # its short name, if that is unambiguous
    grid: Grid
    measures: dict[Any, Any]  # its row of the summary, and how many answers changed, and why
    noise_source: str | None  # rerun, scores or greedy
    examples: pd.DataFrame  # one flip of each of the least stable items
    by_config: pd.DataFrame  # its rows of `flip_table`, the worst first, with `label` and `is_single`

    @property
    def title(self) -> str:
        return f"{self.model} on {self.grid.dataset}"

    @property
    def has_prompts(self) -> bool:
        return self.examples["prompt"].notna().any()


@dataclass(frozen=True)
class Evidence:
    table: pd.DataFrame
    summary: pd.DataFrame
    cases: list[Case]
    manifests: list[dict[str, Any]]
    n_flips: int
    gaps: list[Gap]

    @property
    def names(self) -> dict[str, str]:
        return {case.grid.model: case.model for case in self.cases}


def gather(*sources: Any, baseline: str | None = None, **log_options: Any) -> tuple[Evidence, pd.DataFrame]:
    """The evidence, and every flip."""
    table = prepare(read_sources(*sources, **log_options), baseline)
    every = pivoted(table)
    summary, found, texts = warn_of(summarise(every)), grids(every), load_texts(*sources, **log_options)
    varied = [grid for grid in found if grid.configs[1:] and grid.comparable]
    counts = dict(iter(flip_table(varied).groupby(["model", "dataset"]))) if varied else {}
    rows = summary.set_index(["model", "dataset"], drop=False).to_dict("index")
    distinct = summary["model"].map(short_name).nunique() == summary["model"].nunique()
    cases, flips = [], []
    for grid in found:
        own = flip_rows(grid, texts[texts["model"].eq(grid.model) & texts["dataset"].eq(grid.dataset)])
        examples = own.assign(n_flips=own.groupby("item_id")["kind"].transform("size"))
        examples = examples.drop_duplicates("item_id").head(N_EXAMPLES)
        source, noise = sampling_noise(grid, grid.configs[1:])
        measures = rows[grid.model, grid.dataset] | count_changes(grid, noise.value)
        measures |= noise.named("noise") | sampling_noise(grid, [grid.baseline])[1].named("baseline_noise")
        model = short_name(grid.model) if distinct else grid.model
        cases.append(Case(model, grid, measures, source, examples, _by_config(grid, counts)))
        flips.append(own)
    gaps, records = find_gaps(every, *sources), list(manifests(*sources).values())
    evidence = Evidence(table, with_gaps(summary, gaps), cases, records, sum(map(len, flips)), gaps)
    return evidence, pd.concat(flips, ignore_index=True)


def _by_config(grid: Grid, counts: dict[tuple[str, str], pd.DataFrame]) -> pd.DataFrame:
    if (rows := counts.get((grid.model, grid.dataset))) is None:
        return pd.DataFrame()
    label, is_single = rows["config"].map(labels(grid)), rows["config"].isin(single_changes(grid))
    return rows.assign(label=label, is_single=is_single).sort_values(["harmful", "changed"], ascending=False)
