"""The verdicts' coverage, on simulated experiments of the real one's size. `-m slow -rP` prints it."""

import numpy as np
import pytest
from scipy.special import expit

from notebooks.training import intervals, verdicts

N_SEEDS, N_ITEMS = 5, 300


def coverage(simulate, statistic, repeats):
    """The truth is the statistic of a far larger experiment."""
    rng = np.random.default_rng(0)
    truth = np.mean([statistic(*simulate(rng, 40, 2_000)) for _ in range(60)])
    found = [intervals.estimate(statistic, *simulate(rng, N_SEEDS, N_ITEMS)) for _ in range(repeats)]
    print(share := np.mean([own["estimate_low"] <= truth <= own["estimate_high"] for own in found]))
    return share


def flips(rng, n_seeds, n_items, seed_sd, rate):
    """Two arms, which share their items. The second flips less, by an amount that differs between items."""
    items = rng.normal(rate, 1.5, n_items) + rng.normal([[[0]], [[-0.4]]], 0.5, (2, 1, n_items))
    chances = expit(items + rng.normal(0, seed_sd, (2, n_seeds, 1)))
    return (rng.random(chances.shape) < chances).astype(float)


def checkpoints(rng, n_seeds, n_items):
    """Twelve kinds of checkpoint, whose leads move with heavy tails."""
    skill = np.linspace(0.5, 3, 12)[:, None, None] * rng.lognormal(0, 0.2, (12, n_seeds, 1))
    scale = np.tile([0.3, 1, 2], 4)[:, None, None]
    lead = scale * (skill + rng.normal(0, 1, n_items) + rng.normal(0, 1, (12, n_seeds, n_items)))
    change = 0.5 * scale[:, None] * rng.standard_t(5, (12, 2, n_seeds, n_items))
    return (lead > 0).astype(float), abs(lead), change, (change.min(axis=1) > -abs(lead)).astype(float)


def test_seeds_alone_give_students_interval():
    found = intervals.mean(np.repeat([[1.0], [2], [3], [4], [5]], 8, axis=1))
    assert [found["estimate_low"], found["estimate_high"]] == pytest.approx([1.0368, 4.9632], abs=1e-4)


def test_items_alone_give_students_interval_over_blocks():
    found = intervals.mean(np.tile(np.repeat([1.0, 2, 3, 4, 5], 4), (3, 1)))
    assert [found["estimate_low"], found["estimate_high"]] == pytest.approx([1.0368, 4.9632], abs=1e-4)


def test_a_share_stays_between_0_and_1():
    nearly_all = np.ones((2, 8))
    assert set(intervals.level(nearly_all, "share").values()) == {1}
    nearly_all[0, 0] = 0
    assert intervals.level(nearly_all, "share")["share_high"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed_sd", [0, 0.3, 0.8])
@pytest.mark.parametrize("rate", [-4, -1])
def test_a_difference_of_shares_is_covered(rate, seed_sd):
    def difference(arms):
        return arms[1].mean() - arms[0].mean()

    assert coverage(lambda *size: [flips(*size, seed_sd, rate)], difference, 1000) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize(
    "statistic",
    [
        verdicts.law_over_rival,
        lambda right, margin, *rest: verdicts.law_over_rival(margin, margin, *rest),
        lambda right, *rest: verdicts.law_error(*rest),
        lambda right, margin, *rest: margin[0].mean() / margin[1].mean(),
    ],
    ids=["over accuracy", "over margin", "error", "ratio"],
)
def test_the_laws_statistics_are_covered(statistic):
    assert coverage(checkpoints, statistic, 300) >= 0.92
