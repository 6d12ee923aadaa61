"""The predictions of docs/preregistration-training.md, each with its estimate and its rule."""

from collections.abc import Iterator
from math import inf

import numpy as np
import pandas as pd

from notebooks.training.design import Design
from notebooks.training.intervals import estimate, mean
from notebooks.training.measures import (
    AUGMENTED,
    CLEAN,
    HELD_OUT_FAMILIES,
    SMOOTHED,
    TRAINED_FAMILIES,
    Measures,
    by_law,
    r_squared,
)  # fmt: skip

Range = tuple[float, float]
BELOW_ZERO, ABOVE_ZERO, WITHIN_FIVE = (-inf, 0), (0, inf), (-5, 5)
LEARNED = 0.7


def law_over_rival(
    rival: np.ndarray, margin: np.ndarray, lead_change: np.ndarray, consistent: np.ndarray
) -> float:
    return r_squared(by_law(margin, lead_change), consistent) - r_squared(rival, consistent)


def law_error(margin: np.ndarray, lead_change: np.ndarray, consistent: np.ndarray) -> float:
    return 100 * abs((by_law(margin, lead_change) - consistent).mean(axis=-1)).mean()


def points(difference: np.ndarray) -> dict[str, float]:
    return mean(100 * difference)


def over_clean(arm: int, values: np.ndarray) -> dict[str, float]:
    return points(values[:, arm] - values[:, CLEAN])


def predictions(found: Measures) -> Iterator[tuple[str, str, Range, dict[str, float]]]:
    """The claim, what is estimated, the range that the whole interval must lie in, and the estimate."""
    by_step = found.consistent[:, CLEAN]
    trained = found.margin[:, :, 1:], found.lead_change[:, :, 1:], found.consistent[:, :, 1:]
    right, margin, flipped = found.right[:, :, -1], found.margin[:, :, -1], found.flipped[:, :, -1]
    gap = (found.chosen_flipped - found.random_flipped)[:, CLEAN]
    yield (
        "Training first lowers the untrained model's consistency",
        "consistency, step 5 minus step 0, in points",
        BELOW_ZERO,
        points(by_step[:, 1] - by_step[:, 0]),
    )
    yield (
        "Consistency then emerges",
        "consistency, step 80 minus step 5, in points",
        ABOVE_ZERO,
        points(by_step[:, -1] - by_step[:, 1]),
    )
    yield (
        "Consistency follows the margin law more closely than accuracy",
        "R² of the law minus R² of accuracy",
        ABOVE_ZERO,
        estimate(law_over_rival, found.right[:, :, 1:], *trained),
    )
    yield (
        "It follows the law more closely than the raw margin",
        "R² of the law minus R² of the mean margin",
        ABOVE_ZERO,
        estimate(law_over_rival, found.margin[:, :, 1:], *trained),
    )
    yield (
        "The law gets the level of consistency right",
        "mean absolute error, in points",
        (-inf, 10),
        estimate(law_error, *trained),
    )
    yield (
        "Label smoothing narrows margins",
        "mean margin, smoothed over clean",
        (-inf, 0.75),
        estimate(lambda m: m[:, SMOOTHED].mean() / m[:, CLEAN].mean(), margin),
    )
    yield (
        "Label smoothing leaves accuracy equal",
        "accuracy, smoothed minus clean, in points",
        WITHIN_FIVE,
        over_clean(SMOOTHED, right),
    )
    yield (
        "Label smoothing leaves consistency equal",
        "consistency, smoothed minus clean, in points",
        WITHIN_FIVE,
        over_clean(SMOOTHED, found.consistent[:, :, -1]),
    )
    yield (
        "Augmentation cuts flips in the trained families",
        "flip rate, augmented minus clean, in points",
        BELOW_ZERO,
        over_clean(AUGMENTED, flipped[:, :, TRAINED_FAMILIES]),
    )
    yield (
        "Augmentation cuts flips in the held-out families",
        "flip rate, augmented minus clean, in points",
        BELOW_ZERO,
        over_clean(AUGMENTED, flipped[:, :, HELD_OUT_FAMILIES]),
    )
    yield (
        "A shifted distribution costs accuracy",
        "accuracy, shifted minus test, in points",
        BELOW_ZERO,
        points((found.shifted_right - right)[:, CLEAN]),
    )
    yield (
        "Augmentation leaves shifted accuracy equal",
        "shifted accuracy, augmented minus clean, in points",
        WITHIN_FIVE,
        over_clean(AUGMENTED, found.shifted_right),
    )
    yield (
        "Chosen typos flip more answers than random ones",
        "flip rate at k = 3, chosen minus random, in points",
        ABOVE_ZERO,
        points(gap[:, -1]),
    )
    yield (
        "That gap grows with k",
        "the gap, k = 3 minus k = 1, in points",
        ABOVE_ZERO,
        points(gap[:, -1] - gap[:, 0]),
    )
    yield (
        "Augmentation cuts flips under chosen typos",
        "flip rate at k = 3, augmented minus clean, in points",
        BELOW_ZERO,
        over_clean(AUGMENTED, found.chosen_flipped[:, :, -1]),
    )


def rule(lowest: float, highest: float) -> str:
    if lowest == -inf:
        return f"below {highest:g}"
    return f"above {lowest:g}" if highest == inf else f"from {lowest:g} to {highest:g}"


def verdict(low: float, high: float, lowest: float, highest: float) -> str:
    if lowest < low and high < highest:
        return "held"
    return "contradicted" if high < lowest or highest < low else "undecided"


def judged(found: Measures) -> pd.DataFrame:
    learned = all(mean(right)["estimate_low"] > LEARNED for right in found.right[:, CLEAN, -1])
    rows = [
        {"number": number, "prediction": claim, "measure": what, "rule": rule(*allowed)}
        | own
        | {"verdict": verdict(own["estimate_low"], own["estimate_high"], *allowed), "tasks_learned": learned}
        for number, (claim, what, allowed, own) in enumerate(predictions(found), 1)
    ]
    return pd.DataFrame(rows).rename(columns={"estimate_detectable": "detectable"})


def judged_by_task(found: Measures, design: Design) -> pd.DataFrame:
    tables = {task: judged(found.of_task(index)) for index, task in enumerate(design.tasks)}
    return pd.concat(tables, names=["task"]).reset_index("task").reset_index(drop=True)
