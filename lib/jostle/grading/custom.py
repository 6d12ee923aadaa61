"""Graders that the user steers: a JSON field, a pattern, or a function."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import regex

from jostle.core.errors import one_line
from jostle.core.types import Item, Response, Verdict
from jostle.grading.cleaning import CUT, after_thinking, normalise, own_answer
from jostle.grading.structure import json_field
from jostle.grading.verdicts import Grader

PATTERN_SECONDS = 1.0  # for one reply; less after each stall, so that many cannot add up to a hang
STATUSES = ("ok", "unreadable", "truncated", "error")


def field_value(path: str, response: Response) -> str | None:
    text: str | None = own_answer((response.answer.reply or "") + CUT * response.answer.cut_off)
    for name in [path] if json_field(text or "", [path]) else path.split("."):
        field = json_field(text or "", [name])
        text = field and field[1]
    return None if text is None or CUT in text else text


def last_match(pattern: regex.Pattern, stalls: list[str], response: Response) -> str | None:
    """The group called `answer`, or else the first group that matched, or else the whole match."""
    reply = after_thinking(response.answer.reply or "") or ""
    try:
        matches = pattern.finditer(reply, timeout=PATTERN_SECONDS / min(1 + len(stalls), 100))
        match = next(reversed([each for each in matches if each[0]]), None)
    except TimeoutError:
        stalls.append(response.item.id)
        raise
    if not match or (response.answer.cut_off and match.end() == len(reply)):
        return None
    return match.groupdict().get("answer") or next(filter(None, match.groups()), match[0])


def call(function: Callable[[str, Item], Any], response: Response) -> Any:
    return function((after_thinking(response.answer.reply or "") or "").strip(), response.item)


@dataclass(frozen=True)
class CustomGrader(Grader):
    """`find` gives the answer to read, or None; or whether the reply is right; or the whole verdict."""

    rule: str
    find: Callable[[Response], Any]

    def read(self, response: Response, part: str | None = None, rule: str | None = None) -> Verdict:
        try:
            return self.understand(response, self.find(response))
        except Exception as error:
            problem = f"{type(error).__name__}: {one_line(error)}"
            return Verdict("error", rule=f"{self.rule} failed on item {response.item.id}: {problem}")

    def understand(self, response: Response, found: Any) -> Verdict:
        if found is None:
            return self.nothing(response)
        if isinstance(found, Verdict):
            if found.status not in STATUSES or (found.status == "ok") != isinstance(found.prediction, str):
                raise ValueError(
                    "a Verdict needs a known status, and text as its prediction only if that is ok"
                )
            right = found.status == "ok" and found.correct
            prediction = (right and self.gold(response.item)) or found.prediction
            return replace(found, prediction=prediction, rule=found.rule or self.rule)
        if isinstance(found, bool | np.bool_):
            gold, read = self.gold(response.item) or "right", super().read(response).prediction
            wrong = (
                read
                if read not in (None, gold)
                else f"wrong: {normalise(own_answer(response.answer.reply or ''))}"
            )
            return Verdict("ok", gold if found else wrong, bool(found), self.rule)
        if isinstance(found, list | tuple | set):
            found = ", ".join(sorted(map(str, found)))
        if not isinstance(found, str) and not hasattr(found, "__float__"):
            raise TypeError(
                f"it must return text, a number, a bool, a Verdict or None, not {type(found).__name__}"
            )
        return super().read(response, str(found), self.rule)
