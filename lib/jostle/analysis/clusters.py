"""Groups of items that the same models get right."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from jostle.analysis.similarity import checked_scores, directions
from jostle.analysis.uncertainty import check_count
from jostle.core.errors import JostleError
from jostle.core.seeding import rng_for, seed_for

SILHOUETTE_ITEMS = 4000


class Clusters(NamedTuple):
    items: pd.DataFrame  # by item: `cluster` (0 is the largest), cosine `distance` to its medoid, `is_medoid`
    silhouettes: pd.Series  # by k


def cluster_items(scores: pd.DataFrame, max_k: int = 20, seed: int = 0) -> Clusters:
    """Spherical k-means on the rows of `scores`, with the k that has the best cosine silhouette.

    Items that every model fails have no direction: they are one more cluster, not counted in k.

    >>> list(cluster_items(scores, max_k=3).items)
    ['cluster', 'distance', 'is_medoid']
    """
    check_count("max_k", max_k, 2)
    scores = checked_scores(scores)
    points, solved = directions(scores), scores.any(axis=1).to_numpy()
    patterns, pattern, counts = np.unique(points[solved], axis=0, return_inverse=True, return_counts=True)
    subset = rng_for(seed, "silhouette").permutation(pattern)[:SILHOUETTE_ITEMS]
    labels, silhouettes = {}, {}
    for k in range(2, min(max_k, len(patterns)) + 1):
        labels[k] = _spherical_k_means(patterns, counts, k, seed)
        if 1 < len(set(labels[k][subset])) < len(subset):
            silhouettes[k] = silhouette_score(patterns[subset], labels[k][subset], metric="cosine")
    if not silhouettes:
        raise JostleError("clustering needs 3 or more items that some model gets right, and not all alike")
    by_k = pd.Series(silhouettes, name="silhouette").rename_axis("k")
    found = np.full(len(scores), -1)
    found[solved] = labels[by_k.round(9).idxmax()][pattern]
    items = pd.DataFrame({"cluster": 0, "distance": 0.0, "is_medoid": False}, scores.index)
    for number, label in enumerate(pd.Series(found).value_counts().index):
        members = points[found == label]
        medoid = (members @ members.mean(axis=0)).round(12).argmax()
        items.loc[found == label, "cluster"] = number
        items.loc[found == label, "distance"] = (1 - members @ members[medoid]).round(12) + 0.0
        items.loc[scores.index[found == label][medoid], "is_medoid"] = True
    return Clusters(items, by_k)


def _spherical_k_means(points: np.ndarray, counts: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Plain k-means, then the same steps with the centres kept on the sphere."""
    labels = KMeans(k, n_init=4, random_state=seed_for(seed, k)).fit_predict(points, sample_weight=counts)
    for _ in range(100):
        centres = normalize((np.eye(k)[labels].T * counts) @ points)
        previous, labels = labels, (points @ centres.T).argmax(axis=1)
        if (previous == labels).all():
            break
    return labels
