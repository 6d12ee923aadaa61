"""Remedies, tried on stored answers. Whatever a remedy must choose, it chooses without the item at hand."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from jostle.analysis.probabilities import margins, option_logprobs
from jostle.core.grid import Grid
from jostle.core.seeding import rng_for
from jostle.core.table import factor_columns

N_PARTS = 5
ABSTAINED = 0.3
NO_SCORES = "it needs the options' scores, which score mode stores"
NO_GOLD = "it needs gold answers"


class NotAllowed(Exception):
    """The stored answers lack what a remedy needs."""


class Effect(NamedTuple):
    """One value per item, whose mean is the measure."""

    before: np.ndarray
    after: np.ndarray
    calls: int = 1  # for each item


@dataclass(frozen=True)
class Tried:
    action: str  # what to do, as chosen on all the items
    answers: np.ndarray  # those that it gives; -1 for none
    effects: dict[str, Effect] = field(default_factory=dict)  # by measure: accuracy or flips


class Answers:
    """A grid's distinct prompts, with answers as numbers: -1 where none was read.

    Where the options have scores, the answer is the likeliest, or a remedy would be credited with
    what temperature 0 does.
    """

    def __init__(self, grid: Grid) -> None:
        self.grid, self.configs = grid, grid.configs
        if "prompt_hash" in grid.rows and grid.rows["prompt_hash"].notna().all():
            self.configs = list(grid.first("prompt_hash").T.drop_duplicates().index)
        given, gold = grid.answers[self.configs], grid.first("gold")[grid.baseline]
        gold = grid.answers.where(grid.scores.eq(1)).bfill(axis=1)[grid.baseline].fillna(gold)
        self.margins = self.probabilities = None
        if (logprobs := option_logprobs(grid)) is not None:
            logprobs = logprobs[:, [grid.configs.index(config) for config in self.configs]].clip(min=-1e9)
            self.margins, likeliest = margins(logprobs[:, 0]), logprobs.argmax(axis=-1)
            # A user's table may name its options, and then nothing says which score is whose.
            indexed = "n_choices" in grid.rows or given.eq(likeliest.astype(str)).all(axis=None)
            if indexed and (not grid.labelled or gold.astype(str).str.fullmatch(r"\d+").all()):
                self.probabilities = softmax(logprobs, axis=-1)
                given = pd.DataFrame(likeliest).where(given.notna().to_numpy())
        if self.probabilities is None:
            codes = pd.factorize(np.c_[gold, given].ravel())[0].reshape(len(gold), -1)
        else:
            codes = np.nan_to_num(np.c_[pd.to_numeric(gold), given], nan=-1).astype(int)
        self.gold, self.given = codes[:, 0], codes[:, 1:]

    def right(self, answers: np.ndarray) -> np.ndarray:
        return ((answers == self.gold) & (answers >= 0)).astype(float)

    def accuracy(self, answers: np.ndarray, calls: int = 1) -> dict[str, Effect]:
        """The effect of giving these answers in place of the baseline's, where there is gold."""
        effect = Effect(self.right(self.given[:, 0]), self.right(answers), calls)
        return {"accuracy": effect} if self.grid.labelled else {}

    def held_out(self, apply: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`apply` learns from the items of a mask, and gives every item a value. Each keeps an unseen one."""
        part = rng_for("remedies").permutation(len(self.gold)) % N_PARTS
        return np.choose(part, [apply(part != number) for number in range(N_PARTS)])

    def reordered(self) -> tuple[list[int], list[int]]:
        """Positions of the prompts that differ from the baseline in nothing but order; and not in order."""
        factors = [name for name in factor_columns(self.grid.rows) if name != "temperature"]
        levels = self.grid.rows.drop_duplicates("config").set_index("config").loc[self.configs, factors]
        differs = (levels := levels.astype(str).fillna("")).ne(levels.iloc[0])
        moved = differs.pop("order") if "order" in differs else pd.Series(False, self.configs)
        return [0, *np.flatnonzero(moved & ~differs.any(axis=1))], [*np.flatnonzero(~moved)]

    def vote(self, members: list[int]) -> np.ndarray:
        """The option of highest mean probability; without scores the commonest answer, the first on a tie."""
        if self.probabilities is not None:
            return self.probabilities[:, members].mean(axis=1).argmax(axis=-1)
        given = self.given[:, members]
        support = np.array([((given == own[:, None]) & (given >= 0)).sum(axis=1) for own in given.T])
        return given[np.arange(len(given)), support.argmax(axis=0)]


def abstain(stored: Answers) -> Tried:
    if (lead := stored.margins) is None:
        raise NotAllowed(NO_SCORES)

    def limit(items: np.ndarray | slice) -> float:
        return np.quantile(lead[items], ABSTAINED, method="lower")

    kept, baseline = stored.held_out(lambda seen: lead >= limit(seen)), stored.given[:, 0]
    values = {"accuracy": stored.right(baseline)} if stored.grid.labelled else {}
    if len(stored.configs) > 1:
        values["flips"] = _flips(baseline[:, None], stored.given[:, 1:])
    if not values:
        raise NotAllowed("it needs gold answers, or a second prompt")
    # A mean over the kept items is a ratio. Linearised, it has a value for every item, as an interval needs.
    effects = {
        measure: Effect(x, x[kept].mean() + kept * (x - x[kept].mean()) / kept.mean())
        for measure, x in values.items()
    }
    action = (
        f"Abstain on the {1 - kept.mean():.0%} of items whose lead is under {limit(slice(None)):.2g} nats"
    )
    return Tried(action, np.where(kept, baseline, -1), effects)


def vote_over_orders(stored: Answers) -> Tried:
    return _vote(stored, stored.reordered()[0], "orders of the options")


def vote_over_prompts(stored: Answers) -> Tried:
    return _vote(stored, stored.reordered()[1], "prompts")


def pick_prompt(stored: Answers) -> Tried:
    if not stored.grid.labelled or len(stored.configs) < 2:
        raise NotAllowed("it needs a second prompt" if stored.grid.labelled else NO_GOLD)
    right = stored.right(stored.given.T)
    answers = stored.held_out(lambda seen: stored.given[:, right[:, seen].sum(axis=1).argmax()])
    best = ["the baseline", *stored.configs[1:]][right.sum(axis=1).argmax()]
    return Tried(f"Use the best of {len(right)} prompts, here {best}", answers, stored.accuracy(answers))


def correct_label_bias(stored: Answers) -> Tried:
    if stored.probabilities is None or not stored.grid.labelled:
        raise NotAllowed(NO_SCORES if stored.grid.labelled else NO_GOLD)
    rows = stored.grid.rows[stored.grid.rows["is_baseline"]]
    if "shown_label" in rows and rows.groupby("prediction")["shown_label"].nunique().max() > 1:
        raise NotAllowed("the baseline's labels, or their order, differ from item to item")
    scores = stored.probabilities[:, 0]
    even = (scores > 0) / (scores > 0).sum(axis=1, keepdims=True)  # items may have fewer options

    def corrected(seen: np.ndarray) -> np.ndarray:
        bias = (scores[seen].sum(axis=0) + 1e-12) / (even[seen].sum(axis=0) + 1e-12)
        return (scores / bias).argmax(axis=-1)

    answers = stored.held_out(corrected)
    return Tried("Divide each label's probability by its mean over items", answers, stored.accuracy(answers))


REMEDIES = {
    "abstain on close calls": abstain,
    "vote over option orders": vote_over_orders,
    "vote over prompts": vote_over_prompts,
    "pick another prompt": pick_prompt,
    "correct label bias": correct_label_bias,
}


def _vote(stored: Answers, members: list[int], what: str) -> Tried:
    """Flips are counted between the votes of two halves: votes that shared a member would agree by that."""
    quorum = 3 if stored.probabilities is None else 2
    if len(members) < (needed := quorum if stored.grid.labelled else 2 * quorum):
        raise NotAllowed(f"it needs {needed} different {what}, and finds {len(members)}")
    answers = stored.vote(members)
    effects = stored.accuracy(answers, calls=len(members))
    if (half := len(members) // 2) >= quorum:
        one, other = members[: 2 * half : 2], members[1::2]
        alone = _flips(stored.given[:, one], stored.given[:, other])
        effects["flips"] = Effect(alone, _flips(stored.vote(one)[:, None], stored.vote(other)[:, None]), half)
    return Tried(f"Vote over {what}", answers, effects)


def _flips(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Per item, the share of pairs, one answer from each side, that differ or are unreadable."""
    return np.mean([((others != own[:, None]) | (others < 0)).mean(axis=1) for own in some.T], axis=0)
