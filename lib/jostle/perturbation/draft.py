"""A prompt in parts, which each factor may change before they are laid out."""

from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from jostle.core.seeding import rng_for
from jostle.core.task import Sample
from jostle.core.types import Item
from jostle.perturbation.languages import ENGLISH, UNKNOWN, Language, language_of
from jostle.perturbation.template import Template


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
        self.follow_up = ""
        # With a user's template, these take the place of the text and the words around it.
        self.template: Template | None = next(iter(sample.task.templates), None)
        self.roles, self.fields = sample.task.roles, dict(item.fields)
        self.swapped = False

    @property
    def language(self) -> Language:
        """Of the user's template or, if that does not tell, of the item. jostle's own prompt is English."""
        if not self.template:
            return ENGLISH
        own = language_of(self.template.wording)
        return language_of(self.item.text) if own is UNKNOWN else own

    @property
    def shows_options(self) -> bool:
        """Whether they come from the item. A template may have them in its own text, or not at all."""
        return not self.template or "options" in self.template.placeholders or bool(self.roles.options)

    @property
    def lists_options(self) -> bool:
        """Whether jostle writes the options' labels. A template may do that itself."""
        return not self.template or self.template.placeholders.get("options", ("", False))[1]

    def rng(self, *purpose: object) -> Generator:
        """Seeded by item and purpose alone, so configurations that share a level share its randomness."""
        return rng_for(self.seed, self.item.id, *purpose)

    def edit(self, change: Callable[[str], str]) -> None:
        """Change the item's text or, in a template, every text in the fields that may vary."""

        def within(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: within(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return list(map(within, value))
            return change(value) if isinstance(value, str) and value else value

        if self.template:
            self.fields |= {column: within(self.fields[column]) for column in self.roles.vary}
        else:
            self.text = change(self.text)
