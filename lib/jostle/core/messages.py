"""What the user is told: once, and with their own text as plain text."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import takewhile

from jostle.core.errors import log

FORMULA_START = r"(?:[\t\r\n]|\s*[=+\-@＝＋－＠])"  # a spreadsheet would run a cell that starts like this
FORMULA = rf"^(?![+-]?\d+(\.\d+)?$)(?={FORMULA_START})"  # where an apostrophe goes; a number needs none


def printable(line: str) -> str:
    """Names come from users' files, and must not steer the terminal or forge a line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


@contextmanager
def quietly() -> Iterator[None]:
    """For a second pass over a table, whose warnings the first pass gave."""
    was, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was


def format_interval(
    row: Mapping[str, float], name: str, number: Callable[[float], str],
    whole: str = "{} ({} to {})", alone: str = "{}", undefined: str = "undefined",
) -> str:  # fmt: skip
    """`name` with its `_low` and `_high` in the template `whole`; in `alone` if it has no interval."""
    values = [row[name + end] for end in ("", "_low", "_high")]
    known = list(takewhile(lambda value: value is not None and not math.isnan(value), values))
    return (undefined, alone, alone, whole)[len(known)].format(*map(number, known))


def listing(names: list[str], limit: int = 30) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
