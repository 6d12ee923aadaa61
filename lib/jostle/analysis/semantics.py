"""Are questions that mean similar things passed by the same models?

`scores` is items by models, and `embeddings` has one row for each row of `scores`, in the same order.
Meaning is compared by cosine, and scores by `measure`: cosine or hamming.
"""

import numpy as np
import pandas as pd

from jostle.analysis.similarity import checked_scores, directions
from jostle.analysis.uncertainty import BATCH_SIZE, Estimate, check_count, permutation_p
from jostle.analysis.weighting import aligned_groups
from jostle.core.errors import JostleError, unknown
from jostle.core.seeding import rng_for

MEASURES = ["cosine", "hamming"]
Z = 1.959964


def semantic_regression(
    scores: pd.DataFrame,
    embeddings: np.ndarray,
    groups: pd.Series | None = None,
    n_permutations: int = 1000,
    seed: int = 0,
    measure: str = "cosine",
) -> pd.Series:
    """OLS of performance similarity on semantic similarity over all pairs, against shuffled items.

    With `groups`, items are shuffled within their subject, so the null keeps what the subject explains.
    The p-value is one-sided; the interval is a jackknife over items.

    >>> round(float(semantic_regression(scores, embeddings=scores - 0.5, measure="hamming")["slope"]), 2)
    0.5
    """
    check_count("n_permutations", n_permutations)
    scores, meaning, outcome = _aligned(scores, embeddings, measure)
    n, rng = len(scores), rng_for(seed, "semantics")
    # Each item's sums over its partners, without the n x n matrices; the 1 is the item's own similarity.
    x, y = meaning @ meaning.sum(axis=0) - 1, outcome @ outcome.sum(axis=0) - 1
    pairs = [(meaning, meaning), (meaning, outcome), (outcome, outcome)]
    xx, xy, yy = ((a @ (a.T @ b) * b).sum(axis=1) - 1 for a, b in pairs)
    per_item = np.array([x, y, xx, xy, yy])
    mean_x, mean_y, mean_xx, mean_xy, mean_yy = per_item.sum(axis=1) / (n * (n - 1))
    spread_x, spread_y = mean_xx - mean_x**2, mean_yy - mean_y**2
    if min(spread_x, spread_y) < 1e-12:
        raise JostleError("a regression needs pairs that differ in similarity, of meaning and of scores")
    slope = (mean_xy - mean_x * mean_y) / spread_x
    x, y, xx, xy, _ = (per_item.sum(axis=1, keepdims=True) - 2 * per_item) / ((n - 1) * (n - 2))
    margin = Z * np.sqrt((n - 1) * np.var((xy - x * y) / (xx - x**2)))
    block = np.zeros(n) if groups is None else pd.factorize(aligned_groups(groups, scores), sort=True)[0]
    in_blocks = meaning[np.argsort(block, kind="stable")].T
    shuffles = (np.lexsort((rng.random(n), block)) for _ in range(n_permutations))
    products = [((in_blocks @ outcome[order]) ** 2).sum() for order in shuffles]
    null = ((np.array(products) - n) / (n * (n - 1)) - mean_x * mean_y) / spread_x
    return pd.Series({
        "n_items": n,
        **Estimate(slope, slope - margin, slope + margin).named("slope"),
        "intercept": mean_y - slope * mean_x,
        "r2": slope**2 * spread_x / spread_y,
        **Estimate(null.mean(), *np.quantile(null, [0.025, 0.975])).named("null_slope"),
        "p_value": float(permutation_p(slope, null)),
    })  # fmt: skip


def semantic_bins(
    scores: pd.DataFrame, embeddings: np.ndarray, n_bins: int = 20, measure: str = "cosine"
) -> pd.DataFrame:
    """Mean performance similarity over all pairs, in equal bins of semantic similarity from -1 to 1.

    >>> semantic_bins(scores, embeddings=scores - 0.5, measure="hamming")["performance"].round(2).tolist()
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    check_count("n_bins", n_bins)
    _, meaning, outcome = _aligned(scores, embeddings, measure)
    n, step = len(meaning), max(1, BATCH_SIZE // len(meaning))
    counts, meanings, outcomes = sums = np.zeros((3, n, n_bins + 1))
    for start in range(0, n, step):
        rows = np.arange(start, min(start + step, n))
        x, y = meaning[rows] @ meaning.T, outcome[rows] @ outcome.T
        bins = ((x + 1) / 2 * n_bins).astype(int).clip(0, n_bins - 1)
        bins[rows - start, rows] = n_bins  # an item with itself is no pair
        places = (bins + (rows - start)[:, None] * (n_bins + 1)).ravel()
        for total, values in zip(sums, [None, x.ravel(), y.ravel()], strict=True):
            total[rows] = np.bincount(places, values, total[rows].size).reshape(len(rows), -1)
    used = np.flatnonzero(counts[:, :n_bins].sum(axis=0))
    pairs = counts[:, used].sum(axis=0)
    mean = outcomes[:, used].sum(axis=0) / pairs
    # Items are the unit, and each pair belongs to two of them.
    error = 2 * np.linalg.norm(outcomes[:, used] - mean * counts[:, used], axis=0) / pairs
    margin = np.where(pairs > 2, Z * error, np.nan)
    limits = Estimate(mean, (mean - margin).clip(0), (mean + margin).clip(max=1))
    where = {"semantic": meanings[:, used].sum(axis=0) / pairs, "n_pairs": (pairs / 2).round().astype(int)}
    return pd.DataFrame(where | limits.named("performance"))


def _aligned(
    scores: pd.DataFrame, embeddings: np.ndarray, measure: str
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The scores, and two arrays of unit rows whose dot products are the two similarities."""
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    ordered, vectors = checked_scores(scores, least_items=4), np.asarray(embeddings, float)
    if vectors.ndim != 2 or len(vectors) != len(scores):
        raise JostleError(f"expected one embedding for each of {len(scores)} items, not {vectors.shape}")
    vectors = vectors[scores.index.get_indexer(ordered.index)]
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise JostleError("an embedding is all zero or not finite")
    both_ways = np.c_[ordered, 1 - ordered] / ordered.shape[1] ** 0.5
    return ordered, vectors / lengths, directions(ordered) if measure == "cosine" else both_ways
