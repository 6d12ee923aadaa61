"""The runs. Each trains on one task, in one arm, from one seed, and scores every checkpoint."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from jostle.core.seeding import rng_for, seed_for
from jostle.core.types import Item
from notebooks.training.design import (
    N_TYPOS,
    TEAMS,
    TRAINED_ON,
    UNTRAINED,
    Design,
    open_folder,
    run_path,
    save_run,
)
from notebooks.training.learner import Learner
from notebooks.training.routing import CONFIGS, Splits, fingerprint, possible_typos, prompt, prompt_with

RESOLUTION = 2**-10  # nats. Far finer than bfloat16's own error, and it halves the files


def examples(items: Sequence[Item], arm: str, seed: int) -> Iterator[tuple[str, int]]:
    """Prompts and their teams, without end. For one seed, every arm gets the same items in the same order."""
    for epoch in count():
        for index in rng_for(seed, epoch, "order").permutation(len(items)):
            item, families = items[index], ["original", *TRAINED_ON] if arm == "augmented" else ["original"]
            family = families[rng_for(seed, epoch, item.id, "family").integers(len(families))]
            yield prompt(item, family, seed_for(seed, epoch)), TEAMS.index(str(item.gold))


def scored(
    learner: Learner, items: Sequence[Item], prompts: Sequence[str], condition: str, k: int | list[int] = 0
) -> pd.DataFrame:
    scores = learner.score(prompts, "float32" if condition == "float32" else None)
    asked, original = learner.tokens(prompts), learner.tokens([prompt(item) for item in items])
    return pd.DataFrame(np.round(scores / RESOLUTION) * RESOLUTION, columns=list(TEAMS)).assign(
        condition=condition,
        k=k,
        item_id=[item.id for item in items],
        team=[item.gold for item in items],
        changed=[one != other for one, other in zip(asked, original, strict=True)],
    )


def lead(scores: np.ndarray, answer: int) -> np.ndarray:
    """How far `answer` is ahead of its best rival, in each row."""
    return scores[:, answer] - np.delete(scores, answer, axis=1).max(axis=1)


def typo_search(learner: Learner, items: Sequence[Item], answers: np.ndarray, seed: int) -> pd.DataFrame:
    """Try each possible typo alone. Then make the k that cut the answer's lead most, or k at random."""
    typos = {item: possible_typos(item, seed) for item in items}
    alone = [(item, prompt_with(item, [typo]), k) for item in items for k, typo in enumerate(typos[item], 1)]
    owners, prompts, numbers = map(list, zip(*alone, strict=True))
    singles = scored(learner, owners, prompts, "one typo", numbers)
    worst_first = {}
    for item, answer in zip(items, answers, strict=True):
        leads = lead(singles.loc[singles.item_id == item.id, list(TEAMS)].to_numpy(), answer)
        worst_first[item] = [typos[item][index] for index in leads.argsort(kind="stable")]
    together = [
        scored(learner, items, [prompt_with(item, order[item][:k]) for item in items], condition, k)
        for condition, order in {"chosen": worst_first, "random": typos}.items()
        for k in N_TYPOS
    ]
    return pd.concat([singles, *together])


def checkpoint(
    learner: Learner, splits: Splits, design: Design, arm: str, seed: int, step: int
) -> pd.DataFrame:
    test, shifted = splits.test[: design.n_items], splits.shifted[: design.n_items]
    parts = [scored(learner, test, [prompt(item, family) for item in test], family) for family in CONFIGS]
    if seed == 0 and arm in (UNTRAINED, "clean"):  # to measure what rounding does
        parts.append(scored(learner, test, [prompt(item) for item in test], "float32"))
    if step in (0, max(design.checkpoints)):
        parts.append(scored(learner, shifted, [prompt(item) for item in shifted], "shifted"))
    if step == max(design.checkpoints):
        parts.append(typo_search(learner, test, parts[0][list(TEAMS)].to_numpy().argmax(axis=1), seed))
    return pd.concat(parts).assign(step=step)


def train(splits: Splits, design: Design, arm: str, seed: int) -> pd.DataFrame:
    """The scores of every checkpoint, a row for each prompt."""
    learner = Learner(design.model, design.revision, design.precision, design.learning_rate)
    if arm == UNTRAINED:
        return checkpoint(learner, splits, design, arm, seed, step=0)
    stream, checkpoints = examples(splits.train, arm, seed), []
    for step in range(1, max(design.checkpoints) + 1):
        prompts, teams = zip(*islice(stream, design.batch_size), strict=True)
        learner.step(prompts, teams, design.smoothing if arm == "smoothed" else 0)
        if step in design.checkpoints:
            checkpoints.append(checkpoint(learner, splits, design, arm, seed, step))
    return pd.concat(checkpoints)


def run_missing(design: Design, splits: dict[str, Splits], folder: Path) -> None:
    open_folder(folder, design, {task: fingerprint(own) for task, own in splits.items()})
    missing = [run for run in design.runs if not run_path(folder, *run).exists()]
    for task, arm, seed in tqdm(missing, unit="run", disable=not missing):
        save_run(train(splits[task], design, arm, seed), run_path(folder, task, arm, seed))
