"""What the notebooks share: where paths start, computed sentences, and a word on what a table lacks."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from IPython.display import Markdown, display

from jostle.core.errors import JostleError
from jostle.core.messages import format_interval


def start_at_root() -> None:
    """JupyterLab starts a notebook in its own folder, and make at the project's root. Paths mean the root."""
    here = Path.cwd()
    for folder in (here, here.parent):
        if folder.name == "notebooks":
            os.chdir(folder.parent)


def say(text: str) -> None:
    """Show a sentence. Only **bold** is markup, so names from a user's table stay text."""
    display(Markdown(re.sub(r"([\\`$<>\[\]_])", lambda found: f"&#{ord(found[1])};", text)))


def with_interval(row: Mapping[str, float], name: str, spec: str = ".0%") -> str:
    """`92% (85% to 96%)`, from `name` and its `_low` and `_high`."""
    return format_interval(row, name, lambda value: format(value, spec.replace(".", "z.")))  # no "-0.00"


@contextmanager
def if_possible() -> Iterator[None]:
    """Run a section, or say what the table lacks for it."""
    try:
        yield
    except JostleError as error:
        say(f"**Not shown for this table:** {error}.")
