"""The order in which a reply is read, whatever the kind of answer."""

import re
from typing import Protocol

from jostle.grading.cleaning import CUT, WINDOW, Doubt, own_answer
from jostle.grading.lexicon import any_of
from jostle.grading.structure import json_field, marked_answers

Reading = tuple[str | None, str | None]  # the answer, and the rule that found it
NEGATION = re.compile(any_of("negation") + "(?<!none other than)")
NEGATION_ENDS = re.compile(rf"[,;:!?()\n]|\.(?: |$)| -(?: |$)|—|{any_of('affirmation')}")
DENIAL = re.compile(rf"[)\]']? ?{any_of('denial')}")
REFUSAL, CONTRAST = re.compile("(?<![a-z])" + any_of("refusal")), re.compile(any_of("contrast"))


class Reader(Protocol):
    def stated(self, text: str, loosely: bool) -> str | None:
        """The answer that a marked text opens with or, `loosely`, holds in its first sentence."""

    def unmarked(self, text: str) -> str | None:
        """The answer that a reply's shape gives away."""


def is_denied(text: str, start: int, end: int) -> bool:
    """Whether the words around this stretch of the text negate it."""
    before = text[max(0, start - 50) : start].rstrip("([ ")
    negated = any(not NEGATION_ENDS.search(before, each.end()) for each in NEGATION.finditer(before))
    return negated or bool(DENIAL.match(text, end))


def read_text(text: str, reader: Reader, depth: int) -> Reading:
    """Above a `depth` of 0, the text is known to be the answer, as a field is."""
    field = json_field(text) if depth < 4 else None
    marks = marked_answers(text.rpartition("}")[2] if "}" in text else "") if field else marked_answers(text)
    for loosely in (False,) if field else (False, True):  # what is announced after JSON corrects it
        for _, rule, span, firm in marks:
            if (found := reader.stated(span, loosely or (firm and not field))) is not None:
                return found, rule
    if field:
        return read_text(field[1].strip(), reader, depth + 1)[0], f"JSON field {field[0]}"
    if depth and (found := reader.stated(text[:WINDOW], True)) is not None:
        return found, "stated"
    if re.match(r'(?:```\w*\s*)?\{\s*"', text) and "}" not in text[-20:]:
        return None, None  # JSON that broke off before its answer
    # What came before an answer that cannot be read was not the answer.
    start = next((mark.start for mark in marks if mark.rule != "corrected"), 0)
    return reader.unmarked(text[start:]), "unmarked"


def read_reply(reply: str, reader: Reader, cut_off: bool = False, stated: bool = False) -> Reading:
    try:
        return read_text(own_answer(reply + CUT * cut_off), reader, int(stated))
    except Doubt:
        return None, None


def declines(sentence: str) -> bool:
    """Whether it says that there is no answer, with no "but" to follow."""
    return bool(REFUSAL.search(sentence) and REFUSAL.search(CONTRAST.split(sentence)[-1]))


def is_refusal(text: str) -> bool:
    return not text or (len(text) < 80 and declines(text))
