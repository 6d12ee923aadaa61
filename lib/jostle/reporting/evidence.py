"""Everything that the report's notebook is given."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from jostle.analysis.flips import changed
from jostle.analysis.pivot import grids
from jostle.analysis.probabilities import expected_consistency, option_logprobs
from jostle.analysis.summary import summarise
from jostle.analysis.uncertainty import Estimate, mean_interval
from jostle.core.errors import warn_of
from jostle.core.grid import Grid
from jostle.core.run_folder import read_manifest
from jostle.notebooks.style import short_name
from jostle.readers.predictions import flattened, load_predictions, load_texts
from jostle.reporting.flip_list import flip_rows

N_EXAMPLES = 5


@dataclass(frozen=True)
class Case:
    """One model on one data set."""

    model: str  # its short name, if that is unambiguous
    grid: Grid
    measures: dict[Any, Any]  # its row of the summary, with `changed`, `noise` and `baseline_noise`
    noise_source: str | None  # rerun, scores or greedy
    examples: pd.DataFrame  # one flip of each of the least stable items

    @property
    def title(self) -> str:
        return f"{self.model} on {self.grid.dataset}"


@dataclass(frozen=True)
class Evidence:
    table: pd.DataFrame
    summary: pd.DataFrame
    cases: list[Case]
    manifests: list[dict[str, Any]]
    n_flips: int


def gather(*sources: Any, baseline: str | None = None, **log_options: Any) -> tuple[Evidence, pd.DataFrame]:
    """The evidence, and every flip."""
    table = load_predictions(*sources, baseline=baseline, **log_options)
    every = grids(table, keep_empty=True)
    summary, found, texts = warn_of(summarise(every)), grids(every), load_texts(*sources, **log_options)
    rows = summary.set_index(["model", "dataset"], drop=False).to_dict("index")
    distinct = summary["model"].map(short_name).nunique() == summary["model"].nunique()
    cases, flips = [], []
    for grid in found:
        own = flip_rows(grid, texts[texts["model"].eq(grid.model) & texts["dataset"].eq(grid.dataset)])
        examples = own.assign(n_flips=own.groupby("item_id")["kind"].transform("size"))
        source, rate = noise(grid, grid.configs[1:])
        measures = rows[grid.model, grid.dataset] | change_rate(grid.answers).named("changed")
        measures |= rate.named("noise") | noise(grid, [grid.baseline])[1].named("baseline_noise")
        model = short_name(grid.model) if distinct else grid.model
        cases.append(
            Case(model, grid, measures, source, examples.drop_duplicates("item_id").head(N_EXAMPLES))
        )
        flips.append(own)
    evidence = Evidence(table, summary, cases, manifests(sources), sum(map(len, flips)))
    return evidence, pd.concat(flips, ignore_index=True)


def change_rate(answers: pd.DataFrame) -> Estimate:
    """The share of answers that differ from the first column's, with items as the unit."""
    return mean_interval(changed(answers).mean(axis=1)) if answers.shape[1] > 1 else Estimate()


def noise(grid: Grid, configs: list[str]) -> tuple[str | None, Estimate]:
    """How it is known, and the share of answers that change when the baseline prompt is only asked again.

    It is asked at the temperatures of `configs`, or temperature would be blamed on their prompts.
    """
    heat = pd.DataFrame(np.nan, grid.items, grid.configs)
    repeats = grid.reruns
    if "temperature" in grid.rows:
        heat = grid.first("temperature").apply(pd.to_numeric, errors="coerce")
        alike = pd.to_numeric(repeats["temperature"], errors="coerce").isin(heat[configs].iloc[0])
        repeats = repeats[alike] if alike.any() else repeats
    logprobs = option_logprobs(grid)
    if (
        repeats.empty
        and configs
        and logprobs is not None
        and heat.notna().all(axis=None)
        and heat.any(axis=None)
    ):
        held = [expected_consistency(logprobs[:, :1], heat[[grid.baseline, c]].to_numpy()) for c in configs]
        return "scores", mean_interval(1 - np.mean(held, axis=0))
    if repeats.empty:
        own = grid.rows[grid.rows["is_baseline"]]
        repeats = own[own.duplicated("item_id")]
    if len(repeats):
        first = repeats["item_id"].map(grid.answers[grid.baseline])
        differs = changed(pd.DataFrame({"first": first, "again": grid.answers_in(repeats)}))[:, 0]
        return "rerun", mean_interval(pd.Series(differs).groupby(repeats["item_id"].to_numpy()).mean())
    if (
        configs
        and logprobs is not None
        and grid.answers.eq(logprobs.argmax(axis=-1).astype(str)).all(axis=None)
    ):
        return "greedy", Estimate(0.0)
    return None, Estimate()


def manifests(sources: tuple[Any, ...]) -> list[dict[str, Any]]:
    paths = (source for source in flattened(sources) if isinstance(source, str | os.PathLike))
    folders = {Path(path).expanduser().resolve() for path in paths}
    return [read_manifest(folder) for folder in sorted(folders) if (folder / "manifest.json").is_file()]
