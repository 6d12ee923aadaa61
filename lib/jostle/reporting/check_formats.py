"""The checks, for a terminal, a pull request's comment and a CI's view of tests."""

import re
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from jostle.core.messages import printable

PLAIN_WORDS = re.compile(r"(?:[a-zA-Z\d ,;%=()+'-]|[.:](?=[\d ]))*")  # nothing that Markdown would act on


def format_checks(checks: pd.DataFrame) -> str:
    """One line for each check, with the failures last, where a CI log ends."""
    lines = [
        f"{'ok  ' if row.passed else 'FAIL'}  {row.model} on {row.dataset}: {_sentence(row)}"
        for row in checks.sort_values("passed", ascending=False, kind="stable").itertuples()
    ]
    return "\n".join(map(printable, [*lines, _tally(checks)]))


def as_markdown(checks: pd.DataFrame) -> str:
    """A table with the failures first, where a comment begins."""
    lines = [
        f"### jostle: {_tally(checks)}",
        "",
        "| | model | data set | check | result | note |",
        "|---" * 6 + "|",
    ]
    for row in checks.sort_values("passed", kind="stable").itertuples():
        cells = map(_literal, (row.model, row.dataset, row.check, _result(row), row.note))
        lines.append(f"| {'ok' if row.passed else '**FAIL**'} | {' | '.join(cells)} |")
    return "\n".join(lines)


def as_junit(checks: pd.DataFrame) -> str:
    """One test case for each check. `printable` spells out every character that XML forbids."""
    counts = {"tests": str(len(checks)), "failures": str((~checks["passed"]).sum()), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="jostle check")
    for row in checks.itertuples():
        names = {"classname": printable(f"{row.model} on {row.dataset}"), "name": str(row.check)}
        case, said = ElementTree.SubElement(suite, "testcase", names), printable(_sentence(row))
        tag, attributes = ("system-out", {}) if row.passed else ("failure", {"message": said})
        ElementTree.SubElement(case, tag, attributes).text = said
    ElementTree.indent(root)
    return ElementTree.tostring(root, "us-ascii").decode()  # whatever the terminal's encoding


FORMATS = {"text": format_checks, "markdown": as_markdown, "junit": as_junit}


def _tally(checks: pd.DataFrame) -> str:
    return f"{(~checks['passed']).sum()} of {len(checks)} checks failed"


def _result(row: Any) -> str:
    value = "undefined" if pd.isna(row.value) else f"{row.value:.4g}"
    missed = f", off by {-row.margin:.4g}" if row.margin < 0 else ""
    return f"{value}, must be {row.rule} {row.threshold:.4g}{missed}"


def _sentence(row: Any) -> str:
    return f"{row.check} {_result(row)}" + (f" ({row.note})" if row.note else "")


def _literal(value: Any) -> str:
    """Anything but plain words goes in a code span, where it can neither link, mention nor format."""
    if PLAIN_WORDS.fullmatch(text := printable(str(value))):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}".replace("|", r"\|")
