"""Run the command line in this process, and replay the manual's console blocks on it."""

import io
import logging
import re
import shlex
import sys
from collections import namedtuple
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from jostle.cli import main

ASK_STATUS = "echo $?"
Done = namedtuple("Done", "returncode stdout stderr")


def command(*words):
    """The exit status, standard output and standard error of `jostle WORDS`."""
    log, out, err = logging.getLogger("jostle"), io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["jostle", *map(str, words)]),
        patch.multiple(log, handlers=[], propagate=True),  # the command takes the log over
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            return Done(stop.code or 0, out.getvalue(), err.getvalue())
    return Done(0, out.getvalue(), err.getvalue())


def steps(block):
    """Each command's words, the lines shown for it, and its status: 0 unless `echo $?` shows another."""
    found = []
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        typed, *shown = step.splitlines()
        if typed == ASK_STATUS:
            (status,) = shown
            found[-1] = (*found[-1][:2], int(status))
        else:
            found.append((shlex.split(typed), shown, 0))
    return found


def replay(block):
    assert steps(block)
    for (program, *words), shown, expected in steps(block):
        assert program == "jostle"
        status, out, err = command(*words)
        assert status == expected, f"`jostle {shlex.join(words)}` exits with {status}, not {expected}\n{err}"
        missing = [line for line in shown if line not in ("...", *err.splitlines(), *out.splitlines())]
        assert not missing, f"the page shows {missing}, but the command prints\n{err}{out}"
