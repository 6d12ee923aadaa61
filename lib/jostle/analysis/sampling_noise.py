"""How many answers change when nothing in the prompt does."""

import numpy as np
import pandas as pd

from jostle.analysis.flips import flip_masks
from jostle.analysis.probabilities import expected_consistency, option_logprobs
from jostle.analysis.uncertainty import Estimate, mean_interval
from jostle.core.grid import Grid


def sampling_noise(grid: Grid, configs: list[str]) -> tuple[str | None, Estimate]:
    """How it is known, and the share of answers that change when the baseline prompt is only asked again.

    It is asked at the temperatures of `configs`, or temperature would be blamed on their prompts.
    Only pairs of readable replies count: a failure to read says nothing about sampling.
    """
    if not grid.comparable:
        return None, Estimate()
    temperatures, repeats = pd.DataFrame(np.nan, grid.items, grid.configs), grid.reruns
    if "temperature" in grid.rows:
        temperatures = grid.first("temperature").apply(pd.to_numeric, errors="coerce")
        alike = pd.to_numeric(repeats["temperature"], errors="coerce").isin(temperatures[configs].iloc[0])
        repeats = repeats[alike] if alike.any() else repeats
    logprobs = option_logprobs(grid) if configs else None
    sampled = temperatures.notna().all(axis=None) and temperatures.any(axis=None)
    if repeats.empty and logprobs is not None and sampled:
        pairs = (temperatures[[grid.baseline, config]].to_numpy() for config in configs)
        held = [expected_consistency(logprobs[:, :1], pair) for pair in pairs]
        return "scores", mean_interval(1 - np.mean(held, axis=0))
    if repeats.empty:
        own = grid.rows[grid.rows["is_baseline"]]
        repeats = own[own.duplicated("item_id")]
    first = repeats["item_id"].map(grid.answers[grid.baseline])
    read = repeats.assign(first=first, again=grid.answers_in(repeats)).dropna(subset=["first", "again"])
    if len(read):
        return "rerun", mean_interval(read["first"].ne(read["again"]).groupby(read["item_id"]).mean())
    if logprobs is not None and grid.answers.eq(logprobs.argmax(axis=-1).astype(str)).all(axis=None):
        return "greedy", Estimate(0.0)
    return None, Estimate()


def count_changes(grid: Grid, noise: float) -> dict[str, float]:
    """The share and number of changed answers; how many involve an unreadable reply; how many are noise."""
    read, differs = grid.answers.notna().to_numpy(), flip_masks(grid)["changed"]
    both_read = read[:, :1] & read[:, 1:]
    share = mean_interval(differs.mean(axis=1)) if differs.size and grid.comparable else Estimate()
    n_noisy = min(round(np.nan_to_num(noise) * both_read.sum()), differs[both_read].sum())
    counts = {"n_changed": differs.sum(), "n_unreadable": differs[~both_read].sum(), "n_noisy": n_noisy}
    return share.named("changed") | {name: int(count) for name, count in counts.items()}
