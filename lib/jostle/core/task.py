"""A data set as a whole: its items, the words around them, and the sample that a study draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jostle.core.types import Item


@dataclass(frozen=True)
class Frame:
    """The words around an item. The first instruction is the original; the rest are paraphrases."""

    instructions: tuple[str, ...]
    field: str = "Question"  # what the item's text is called in the prompt
    labels: str = "letters"  # the default label style; `text` answers with the class name itself
    brevity: str = "Give only the answer."  # follows the instruction, unless reasoning is asked for

    def instructed(self, own: Sequence[str] | None) -> "Frame":
        """With a user's own instructions, if any, to which nothing is added."""
        return replace(self, instructions=tuple(own), brevity="") if own else self


@dataclass(frozen=True)
class Roles:
    """What the columns of a row are to a user's template."""

    columns: dict[str, str]  # by placeholder
    text: str  # the item's own
    vary: tuple[str, ...]  # noise, context and rewordings touch only these
    options: tuple[str, ...] = ()  # the choices: one list, or a column each
    candidates: tuple[str, ...] = ()  # the two that a judge compares
    positions: tuple[int, ...] = ()  # the choices that name the first and the second of those
    passages: str | None = None
    all_passages: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Task:
    """A data set's items, before sampling. Without a `pool`, demonstrations are held out of `items`."""

    name: str
    frame: Frame
    items: tuple[Item, ...]
    pool: tuple[Item, ...] = ()
    secret: bool = False  # its authors ask that no item be shown in plain text
    templates: tuple[Any, ...] = ()  # the user's own prompt, then its other versions; they replace `frame`
    roles: Roles = field(default_factory=lambda: Roles({}, "", ()))


@dataclass(frozen=True)
class Sample:
    task: Task  # without its items, which may be many
    items: tuple[Item, ...]
    demos: tuple[Item, ...]
    facts: dict[str, Any]  # how it was drawn, for the manifest
