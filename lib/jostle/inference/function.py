"""Any Python function from a list of prompts to a list of replies, such as a whole application."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from jostle.core.errors import JostleError, one_line
from jostle.core.types import Answer, as_dicts
from jostle.inference.backend import Answers, Request, written

BATCH = 16
FORMS: dict[str, Callable[[Request], Any]] = {
    "text": lambda request: request.text,
    "messages": lambda request: as_dicts(request.messages),
    "fields": lambda request: json.loads(request.text),
}


class FunctionBackend:
    tokens_computed = 0

    def __init__(self, function: Callable[[list[Any]], Any], takes: str = "text") -> None:
        self.function, self.form = function, FORMS[takes]

    def answer(self, requests: Sequence[Request]) -> Iterator[Answers]:
        for start in range(0, len(requests), BATCH):
            yield self.ask(requests[start : start + BATCH])

    def ask(self, batch: Sequence[Request]) -> Answers:
        try:
            replies = self.function(list(map(self.form, batch)))
            if isinstance(replies, Iterable) and not isinstance(replies, str | Mapping):
                replies = list(replies)
        except Exception as error:
            if len(batch) > 1:  # one bad prompt should not take its neighbours with it
                return {key: answer for request in batch for key, answer in self.ask([request]).items()}
            return {batch[0].key: Answer(error=f"{type(error).__name__}: {one_line(error)}")}
        if not isinstance(replies, list) or len(replies) != len(batch):
            raise JostleError(
                f"the model function got a list of {len(batch)} prompts, and must return as many replies, "
                f"not {replies!r:.60}"
            )
        texts = (
            json.dumps(r, default=str) if isinstance(r, dict) else "" if r is None else str(r)
            for r in replies
        )
        return {request.key: written(text) for request, text in zip(batch, texts, strict=True)}

    def close(self) -> None:
        """A function holds nothing of ours."""
