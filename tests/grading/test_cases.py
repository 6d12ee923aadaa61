"""Model-written replies, each with what should be read from it."""

import json
from itertools import groupby
from pathlib import Path

import pytest
import yaml

from benchmarks.grading import graded
from jostle.core.types import Item

HERE = Path(__file__).parent
REPORTED = [json.loads(line) for line in (HERE / "replies.jsonl").read_text(encoding="utf-8").splitlines()]
TASKS = {
    task: list(cases)
    for task, cases in groupby(sorted(REPORTED, key=lambda c: c["task"]), lambda c: c["task"])
}
READINGS = yaml.load((HERE / "readings.yml").read_bytes(), yaml.BaseLoader)


def item_of(case, text="Case number 0?"):
    options, gold = tuple(case.get("choices") or case.get("classes") or ()), case.get("gold")
    value = options.index if options else str
    return Item(text, options, tuple(map(value, gold)) if isinstance(gold, list) else gold and value(gold))


@pytest.mark.parametrize("task", TASKS)
def test_faults_that_users_of_other_tools_reported(task):
    cases = TASKS[task]
    verdicts = graded([(item_of(case), case["reply"]) for case in cases], classes="classes" in cases[0])
    missed = []
    for case, verdict in zip(cases, verdicts, strict=True):
        got = "unreadable" if verdict.status != "ok" else "right" if verdict.correct else "wrong"
        if got not in (("wrong", "unreadable") if case["want"] == "not right" else (case["want"],)):
            missed.append((case["reply"], verdict.prediction))
    assert missed == []


@pytest.mark.parametrize("name", READINGS)
def test_what_is_read(name):
    task = READINGS[name]
    item = item_of(task, task.get("question", "Which?"))
    wanted = {reply: meaning for meaning, replies in task["readings"].items() for reply in replies}
    read = {}
    for reply, verdict in zip(
        wanted, graded([(item, reply) for reply in wanted], classes="classes" in task), strict=True
    ):
        parts = verdict.prediction.split(",") if verdict.prediction and item.choices else ()
        read[reply] = " ".join(item.choices[int(part)] for part in parts) or verdict.prediction or "nothing"
        if wanted[reply] == "not right" and not verdict.correct:
            read[reply] = "not right"
    assert [(reply, read[reply]) for reply in wanted if read[reply] != wanted[reply]] == []
