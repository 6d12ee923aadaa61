"""The option behind each letter of an lm-eval prompt."""

import re
from contextlib import suppress
from typing import Any

from jostle.core.errors import JostleError
from jostle.readers.logs import Record, field_of
from jostle.sampling.layout import NAMES, option_columns
from jostle.tabular.values import as_list, as_text, labelled_options, name_key, text_key


def options_in_doc(doc: Record, fields: tuple[str, ...] | None, where: str) -> list[str]:
    """From the named fields, or the usual ones; empty if there are none."""

    def listed(values: list[Any]) -> list[str]:
        if len(values) == 1 and isinstance(whole := as_list(values[0]), list | dict):
            values = labelled_options(whole)[0]
        options = [text for text in map(as_text, values) if text]
        return options if len(options) > 1 else []

    if fields:
        if options := listed([field_of(doc, name, where) for name in fields]):
            return options
        raise JostleError(f"{where}: --choices-field {','.join(fields)} does not hold two or more options")
    with suppress(JostleError):
        names = [name for name in doc if name_key(name) in NAMES["choices"][0]][:1] or option_columns(doc)
        return listed([doc[name] for name in names])
    return []


def options_as_shown(prompt: str, labels: list[str], in_doc: list[str]) -> list[str]:
    """The prompt has the last word on the order, as a template may move options and leave the doc alone."""
    lines = _after_labels(prompt, labels, r"^[ \t]*")
    for tails in (lines, _after_labels(prompt, labels, r"(?<!\S)")):
        openings = ([o for o in in_doc if text_key(tail).startswith(text_key(o))] for tail in tails)
        found = [max(options, key=len, default="") for options in openings]
        if found and all(found) and len(set(found)) >= len(set(in_doc[: len(labels)])):
            return found
    if lines:
        return [tail.strip().partition("\n")[0].partition("<|")[0].strip() for tail in lines]
    return in_doc if len(in_doc) == len(labels) else []


def _after_labels(prompt: str, labels: list[str], start: str) -> list[str]:
    """What follows each label in the last list of options; demonstrations come before it."""

    def marks(label: str) -> list[re.Match[str]]:
        return list(re.finditer(rf"{start}[(\[]?{re.escape(label)}[.):\]]", prompt, re.MULTILINE))

    tails, end = [], len(prompt)
    for label in reversed(labels):
        before = [mark for mark in marks(label) if mark.end() <= end]
        # The second label marks the last list: the first may also open the answer, as in `A: Let's think`.
        if not before or (label == labels[1] and len(before) < len(marks(label))):
            return []
        tails.append(prompt[before[-1].end() : end])
        end = before[-1].start()
    return tails[::-1]
