"""A prompt in parts, which each factor may change before they are laid out."""

from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from jostle.core.seeding import rng_for
from jostle.core.task import Sample
from jostle.core.types import Item


class Draft:
    """It starts as the baseline."""

    def __init__(self, sample: Sample, item: Item, config: Any, seed: int, context_number: int) -> None:
        self.sample, self.item, self.config = sample, item, config
        self.seed, self.context_number = seed, context_number
        frame = sample.task.frame
        self.text = item.text
        self.instruction, self.brevity, self.cue = frame.instructions[0], frame.brevity, "Answer:"
        self.demos: tuple[Item, ...] = ()
        self.context: dict[str, str] = {}  # by its place
        self.order = list(range(len(item.choices)))  # for each shown position, the choice's index
        self.order_kept = False
        self.label_style, self.option_line = frame.labels, "{label}. {text}"
        self.cased: Callable[[str], str] = str  # for the words around the item

    def rng(self, *purpose: object) -> Generator:
        """Seeded by item and purpose alone, so configurations that share a level share its randomness."""
        return rng_for(self.seed, self.item.id, *purpose)

    def edit(self, change: Callable[[str], str]) -> None:
        """Change the item's text."""
        self.text = change(self.text)
