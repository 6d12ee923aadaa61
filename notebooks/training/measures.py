"""From stored scores to measures of each item. Nothing here needs the model or the data sets."""

from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtr

from jostle.analysis.probabilities import margins
from jostle.core.errors import JostleError
from notebooks.training.design import (
    ARMS,
    FAMILIES,
    N_TYPOS,
    TEAMS,
    TRAINED_ON,
    UNTRAINED,
    Design,
    read_design,
    run_path,
)

CLEAN, AUGMENTED, SMOOTHED = range(len(ARMS))
TRAINED_FAMILIES, HELD_OUT_FAMILIES = slice(len(TRAINED_ON)), slice(len(TRAINED_ON), None)


def read_scores(folder: Path | str) -> pd.DataFrame:
    """Every run's rows, with the `answer` given and whether it is `right`."""
    paths = {run: run_path(Path(folder), *run) for run in read_design(Path(folder)).runs}
    if missing := [path for path in paths.values() if not path.exists()]:
        raise JostleError(
            f"{folder} lacks {len(missing)} of its {len(paths)} runs; finish them: make training"
        )
    runs = {run: pd.read_parquet(path) for run, path in paths.items()}
    scores = pd.concat(runs, names=["task", "arm", "seed"]).reset_index(["task", "arm", "seed"])
    scores["answer"] = np.array(TEAMS)[scores[list(TEAMS)].to_numpy().argmax(axis=1)]
    return scores.assign(right=scores["answer"] == scores["team"]).reset_index(drop=True)


@dataclass(frozen=True)
class Measures:
    """Each array's axes are task, arm, those noted beside it, seed and item. Shares are 0 or 1."""

    right: np.ndarray  # step
    margin: np.ndarray  # step
    answer: np.ndarray  # step
    flipped: np.ndarray  # step, family
    lead_change: np.ndarray  # step, family
    shifted_right: np.ndarray  # of the last step, as are those below
    chosen_flipped: np.ndarray  # k
    random_flipped: np.ndarray  # k

    @property
    def consistent(self) -> np.ndarray:
        """By step."""
        return 1 - self.flipped.max(axis=-3)

    def of_task(self, index: int) -> Self:
        return type(self)(*(getattr(self, field.name)[[index]] for field in fields(self)))


def measure(scores: pd.DataFrame, design: Design) -> Measures:
    """The untrained model stands as step 0 of every arm and seed."""
    rows = scores.groupby(["task", "arm", "step", "condition", "k", "seed"]).indices
    logprobs, is_right = scores[list(TEAMS)].to_numpy(float), scores["right"].to_numpy(float)

    def rows_of(steps: tuple[int, ...], conditions: list[tuple[str, int]]) -> np.ndarray:
        """Row numbers, by task, arm, step, condition, seed and item."""
        axes = design.tasks, ARMS, steps, conditions, range(design.n_seeds)
        found = [
            rows[task, arm if step else UNTRAINED, step, *condition, seed if step else 0]
            for task, arm, step, condition, seed in product(*axes)
        ]
        return np.reshape(found, (*map(len, axes), -1))

    asked = rows_of(design.steps, [(family, 0) for family in ("original", *FAMILIES)])
    original = logprobs[asked[:, :, :, :1]]
    top_two = np.argsort(-original, axis=-1, kind="stable")[..., :2]
    leads = np.take_along_axis(logprobs[asked], top_two, axis=-1) @ [1, -1]
    answers, last = logprobs.argmax(axis=1), design.steps[-1:]
    answer = answers[asked[:, :, :, :1]]

    def flipped_by(condition: str) -> np.ndarray:
        changed = answers[rows_of(last, [(condition, k) for k in N_TYPOS])] != answer[:, :, -1:]
        return changed[:, :, 0].astype(float)

    return Measures(
        right=is_right[asked[:, :, :, 0]],
        margin=margins(original[:, :, :, 0]),
        answer=answer[:, :, :, 0],
        flipped=(answers[asked[:, :, :, 1:]] != answer).astype(float),
        lead_change=leads[:, :, :, 1:] - leads[:, :, :, :1],
        shifted_right=is_right[rows_of(last, [("shifted", 0)])][:, :, 0, 0],
        chosen_flipped=flipped_by("chosen"),
        random_flipped=flipped_by("random"),
    )


def load(folder: Path | str) -> tuple[Design, Measures]:
    design = read_design(Path(folder))
    if design.n_seeds < 2:
        raise JostleError(f"an interval needs two or more seeds, and {folder} has {design.n_seeds}")
    return design, measure(read_scores(folder), design)


def spread(lead_change: np.ndarray) -> np.ndarray:
    """One number for each checkpoint, over its families and items. The items' axis stays, with length 1."""
    return lead_change.std(axis=(-3, -1))[..., None]


def by_law(margin: np.ndarray, lead_change: np.ndarray) -> np.ndarray:
    """Each item's chance of keeping its answer, by the margin law."""
    return 2 * ndtr(margin / spread(lead_change)) - 1


def r_squared(predictor: np.ndarray, consistent: np.ndarray) -> float:
    """Over checkpoints, each the mean of its items."""
    return np.corrcoef(predictor.mean(axis=-1).ravel(), consistent.mean(axis=-1).ravel())[0, 1] ** 2
