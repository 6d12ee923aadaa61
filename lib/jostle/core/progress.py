"""Progress goes to standard error: a bar on a terminal, and plain lines in a log."""

import re
import sys
from typing import Any, TextIO

from tqdm import tqdm

from jostle.core.messages import printable


class PlainText:
    """A stream without escape codes, on which each drawing of a bar is a line of its own."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.after_bar = stream, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        text = re.sub(r"\x1b(\[[0-?]*[ -/]*[@-~])?", "", text)
        if "\r" in text or (self.after_bar and not text.strip()):
            self.after_bar = True
            return self.stream.write(
                "".join(f"{line.rstrip()}\n" for line in text.splitlines() if line.strip())
            )
        self.after_bar = False
        return self.stream.write(text)


def stderr() -> Any:
    """Standard error, as plain text unless a terminal or a notebook shows it."""
    return (
        sys.stderr
        if sys.stderr.isatty() or "ipykernel" in type(sys.stderr).__module__
        else PlainText(sys.stderr)
    )


def progress(title: str, total: int, unit: str = "prompt") -> tqdm:
    interval = 0.2 if sys.stderr.isatty() else 10
    settings = {"file": stderr(), "mininterval": interval, "smoothing": 0.05, "disable": not total}
    return tqdm(desc=printable(title), total=total, unit=unit, **settings)
