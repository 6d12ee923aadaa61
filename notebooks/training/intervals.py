"""95% intervals for an experiment that samples both seeds and items."""

from collections.abc import Callable

import numpy as np
from scipy import stats

BLOCK = 4  # the classes take turns among the items, so leaving out four in a row keeps them balanced


def jackknife_variance(
    statistic: Callable[..., float], arrays: list[np.ndarray], groups: np.ndarray, axis: int
) -> float:
    left_out = [
        statistic(*(array.compress(groups != group, axis) for array in arrays)) for group in np.unique(groups)
    ]
    return float(np.var(left_out) * (len(left_out) - 1))


def estimate(
    statistic: Callable[..., float], *arrays: np.ndarray, name: str = "estimate"
) -> dict[str, float]:
    """The statistic, its interval, and the effect that it had 80% power to find.

    Each array's last two axes are seeds and items. A bootstrap over five seeds would be too narrow, so this
    is Student's interval, with Satterthwaite's degrees of freedom.
    """
    n_seeds, n_items = arrays[0].shape[-2:]
    blocks = np.arange(n_items) // BLOCK
    of_seeds = jackknife_variance(statistic, list(arrays), np.arange(n_seeds), axis=-2)
    of_items = jackknife_variance(statistic, list(arrays), blocks, axis=-1)
    value, variance = float(statistic(*arrays)), of_seeds + of_items
    freedom = variance**2 / (of_seeds**2 / (n_seeds - 1) + of_items**2 / blocks.max()) if variance else 1
    half_width, for_power = stats.t.ppf([0.975, 0.8], freedom) * variance**0.5
    return {
        name: value,
        f"{name}_low": value - half_width,
        f"{name}_high": value + half_width,
        f"{name}_detectable": half_width + for_power,
    }


def mean(values: np.ndarray, name: str = "estimate") -> dict[str, float]:
    return estimate(np.mean, values.reshape(-1, *values.shape[-2:]).mean(axis=0), name=name)


def level(values: np.ndarray, name: str, highest: float = 1) -> dict[str, float]:
    """A mean that cannot be negative, such as a share, and its interval."""
    found = mean(values, name)
    return {key: min(max(found[key], 0), highest) for key in (name, f"{name}_low", f"{name}_high")}
