"""What every backend is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Protocol

from jostle.core.seeding import digest
from jostle.core.types import Answer

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Sampling:
    temperature: float
    seed: int
    max_tokens: int
    reasoning_effort: str | None = None


@dataclass(frozen=True)
class Request:
    """Score `continuations` after the prompt or, given `sampling`, write a reply."""

    text: str
    ids: Ids = ()  # empty where the backend tokenises for itself
    messages: tuple[tuple[str, str], ...] = ()  # only where the backend applies the chat template itself
    continuations: tuple[str, ...] = ()
    continuation_ids: tuple[Ids, ...] = ()
    sampling: Sampling | None = None

    @cached_property
    def prompt_hash(self) -> str:
        return digest(self.ids or self.messages or self.text, length=32)

    @cached_property
    def key(self) -> str:
        """Equal for requests that the model cannot tell apart."""
        options = self.continuation_ids or self.continuations
        return digest(self.prompt_hash, options, self.sampling and astuple(self.sampling), length=32)


def written(reply: str | None, finish_reason: str | None = None) -> Answer:
    """A reply as an engine or a server ended it."""
    if finish_reason in ("abort", "error", "content_filter"):
        return Answer(error=f"the reply ended in {finish_reason}")
    whole = (reply or "").encode(errors="replace").decode()  # half an emoji cannot be stored
    return Answer(reply=whole, cut_off=finish_reason == "length")


Answers = dict[str, Answer]  # by request key


class Backend(Protocol):
    tokens_computed: int

    def answer(self, requests: Sequence[Request]) -> Iterator[Answers]:
        """Answer each request once, in any order, handing over each batch as soon as it is done.

        The requests are distinct, and either all score or all generate.
        """

    def close(self) -> None:
        """Give back the memory and processes that the model holds."""
