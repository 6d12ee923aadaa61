"""Do models pass and fail the same items? `scores` is items by models, each 0 or 1.

Two items that every model fails have similarity 1. To any other item their cosine and Jaccard are 0.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from jostle.analysis.uncertainty import check_count, holm, permutation_p
from jostle.core.errors import JostleError
from jostle.core.seeding import rng_for

MEASURES = ["hamming", "cosine", "jaccard"]
STATISTICS = ["mean", "p75", "p95", "ks"]
MAX_PAIRS = 1_000_000
STEPS = 1000  # percentiles and KS distances resolve similarity to 1 / STEPS
TRADES_PER_MODEL = 5


class SimilarityTest(NamedTuple):
    tests: pd.DataFrame  # one row per null, measure and statistic
    distributions: pd.DataFrame  # the share of pairs at each similarity, observed and under each null


def checked_scores(scores: pd.DataFrame, least_items: int = 2) -> pd.DataFrame:
    """`scores` in a fixed order, so that the order it came in cannot matter."""
    if not isinstance(scores, pd.DataFrame) or scores.shape[1] < 2 or len(scores) < least_items:
        raise JostleError(f"this analysis needs scores of 2 or more models on {least_items} or more items")
    if not scores.isin([0, 1]).all(axis=None) or scores.index.has_duplicates:
        raise JostleError("scores must be 0 or 1, with one row per item and no gaps; score_matrix makes them")
    return pd.DataFrame(scores).sort_index().sort_index(axis=1).astype(int)  # without its caveats


def directions(scores: pd.DataFrame) -> np.ndarray:
    """Unit rows whose dot products are cosine similarities. All-zero rows get an axis of their own."""
    rows = np.c_[scores, ~scores.any(axis=1)].astype(float)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def similarity_test(scores: pd.DataFrame, n_permutations: int = 1000, seed: int = 0) -> SimilarityTest:
    """Pairwise similarity of items against two nulls, with two-sided p-values.

    `columns` keeps each model's accuracy. `rows and columns` keeps each item's difficulty as well.

    >>> similarity_test(scores, n_permutations=20).tests["observed"].round(2).tolist()[:3]
    [0.63, 0.28, 0.25]
    """
    check_count("n_permutations", n_permutations)
    rng = rng_for(seed, "similarity")
    matrix = rng.permutation(checked_scores(scores).to_numpy(bool)).T.copy()
    observed, tests = _pair_statistics(matrix), []
    distributions = {"observed": observed[1].ravel()}
    for null, shuffles in [("columns", shuffled_columns), ("rows and columns", shuffled_within_margins)]:
        draws = [observed, *map(_pair_statistics, shuffles(matrix, n_permutations, rng))]
        means, shares = (np.array(part) for part in zip(*draws, strict=True))
        cdf = shares.cumsum(axis=-1)
        percentiles = [(cdf >= level - 1e-12).argmax(axis=-1) / STEPS for level in (0.75, 0.95)]
        ks = np.abs(cdf - cdf.mean(axis=0)).max(axis=-1)
        for statistic, values in zip(STATISTICS, [means, *percentiles, ks], strict=True):
            distance = values if statistic == "ks" else np.abs(values - values.mean(axis=0))
            low, high = np.quantile(values[1:], [0.025, 0.975], axis=0)
            tests.append(pd.DataFrame({
                "kept": null, "measure": MEASURES, "statistic": statistic, "observed": values[0],
                "null_mean": values[1:].mean(axis=0), "null_low": low, "null_high": high,
                "p_value": permutation_p(distance[0], distance[1:]),
            }))  # fmt: skip
        distributions[null] = shares[1:].mean(axis=0).ravel()
    result = pd.concat(tests, ignore_index=True)
    steps = pd.MultiIndex.from_product([MEASURES, np.arange(STEPS + 1) / STEPS])
    pairs = pd.DataFrame(distributions, steps).rename_axis(["measure", "similarity"])
    result["p_holm"] = holm(result["p_value"])
    return SimilarityTest(result, pairs[pairs.any(axis=1)].reset_index())


def shuffled_columns(matrix: np.ndarray, n: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each model's scores, shuffled on their own. Here `matrix` is models by items."""
    return (rng.permuted(matrix, axis=1) for _ in range(n))


def shuffled_within_margins(matrix: np.ndarray, n: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Matrices with the same sums both ways, by curveball trades between two models at a time.

    Each starts from one hub that is as many trades from the data (Besag and Clifford's parallel method),
    so the p-value is valid however well the chain has mixed.
    """

    def traded(start: np.ndarray) -> np.ndarray:
        result, trades = start.copy(), TRADES_PER_MODEL * len(start)
        firsts = rng.integers(len(start), size=trades)
        for a, b in zip(firsts, (firsts + rng.integers(1, len(start), trades)) % len(start), strict=True):
            differing = np.flatnonzero(result[a] != result[b])
            dealt = rng.permutation(result[a][differing])
            result[a][differing], result[b][differing] = dealt, ~dealt
        return result

    hub = traded(matrix)
    return (traded(hub) for _ in range(n))


def _pair_statistics(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each measure, the mean similarity and the share of pairs at each step."""
    (m, n), (a, b, both, counts) = matrix.shape, _pair_counts(matrix)
    either = a + b - both
    values = np.array([
        1 - (either - both) / m,
        np.where(either == 0, 1, both / np.sqrt(np.maximum(a * b, 1))),
        np.where(either == 0, 1, both / np.maximum(either, 1)),
    ])  # fmt: skip
    shares, right = counts / counts.sum(), matrix.sum(axis=1)
    means = values @ shares
    means[0] = 1 - (right * (n - right)).mean() / (n * (n - 1) / 2)  # exact over all pairs
    steps = (values * STEPS).round().astype(int)
    return means, np.array([np.bincount(row, shares, STEPS + 1) for row in steps])


def _pair_counts(matrix: np.ndarray) -> tuple[np.ndarray, ...]:
    """Kinds of pair, by the models right on the first item, on the second and on both; and their counts.

    Each item meets the next few around a ring: all the others, or as many as MAX_PAIRS allows.
    """
    n, base = matrix.shape[1], len(matrix) + 1
    reach = min(n // 2, max(1, MAX_PAIRS // n))

    def partners(values: np.ndarray) -> np.ndarray:
        return sliding_window_view(np.r_[values, values[:reach]], n)[1:]

    right = matrix.sum(axis=0)
    keys = partners(right * base) + right * base**2
    for byte in np.packbits(matrix, axis=0):
        keys += np.bitwise_count(byte & partners(byte))
    keys = keys.ravel()[: n * (n - 1) // 2]  # half way round an even ring, each pair would be met twice
    if base**3 > len(keys):
        kinds, counts = np.unique(keys, return_counts=True)
    else:  # several times quicker than sorting
        counts = np.bincount(keys)
        kinds, counts = np.flatnonzero(counts), counts[counts > 0]
    return (*np.unravel_index(kinds, (base,) * 3), counts)
