"""What the user is told: once, and with their own text as plain text."""

from collections.abc import Iterator
from contextlib import contextmanager

from jostle.core.errors import log

# Where a cell needs an apostrophe, or a spreadsheet would run it.
FORMULA = r"^(?![+-]?\d+(\.\d+)?$)(?=[\t\r\n]|\s*[=+\-@＝＋－＠])"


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


def listing(names: list[str], limit: int = 30) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
