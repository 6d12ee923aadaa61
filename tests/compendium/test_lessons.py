"""Every check accepts its solution and explains a mistake, and every lesson runs, done or undone."""

import importlib
import random
import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from jostle.notebooks.headless import defaults
from notebooks.lessons.checks import CHECKS, judge
from real_models import ENCODER_DECODER

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/lessons/*.ipynb"))
CHECK = re.compile(r'^\w+ = check\("(\w+)"', re.M)


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def solutions_of(path):
    return f"notebooks.lessons.solutions.lesson_{path.name[0]}"


SOLUTIONS = {
    name: getattr(importlib.import_module(solutions_of(path)), name)
    for path in LESSONS
    for cell in tagged(nbformat.read(path, 4), "exercise")
    for name in CHECK.findall(cell.source)
}


def but(name, changes):
    return SOLUTIONS[name] | changes


# For each exercise, what a student might well write, and words from the hint that it should get.
MISTAKES = {
    "harmless": (but("harmless", {"move 'all of the above' to the top": True}), "What is above it"),
    "share_changed": (lambda a, b: np.mean([x == y for x, y in zip(a, b, strict=True)]), "share that stayed"),
    "second_run": (["A", "B", "A", "C"], "an answer has not changed"),
    "kinds": (but("kinds", {"Does it repeat its wrong answer when reworded?": "accuracy"}), "being right"),
    "consistency": (0.2, "Does it matter that it is wrong"),
    "random_baseline": (0.078, "not of items"),
    "score_std": (0.3, "ddof 0"),
    "pdr": (0.067, "the drop itself"),
    "is_consistent": (lambda answers: len(set(answers)) == 1, "never answers"),
    "always_a": (but("always_a", {"consistency over four rotations": 1}), "not its letter"),
    "count_flips": (lambda before, after: (sum(after > before), sum(after < before)), "other way round"),
    "mcnemar_p": (0.0039, "both sides"),
    "chance_of_flip": (lambda p: p * (1 - p), "wrong and then right"),
    "ins_and_wtd": (lambda d: (d.mean(), -np.sort(d)[:2].mean()), "absolute values"),
    "slope": (lambda x, y: np.corrcoef(x, y)[0, 1], "the correlation"),
    "always_right": (lambda chances, n: chances.mean() ** n, "averaged first"),
    "same_answer": (lambda probabilities, n: probabilities.max() ** n, "other option"),
    "conclusions": (dict.fromkeys(SOLUTIONS["conclusions"], True), "simulated twins"),
    "weighted_score": (lambda scores, weights: (scores * weights).mean(), "not by their number"),
    "upset": ({"law": 2, "history": 1, "physics": 1}, "still leads"),
    "hamming_similarity": (lambda a, b: (a != b).mean(), "the distance"),
    "effective_items": (lambda weights: weights.sum(), "Only ratios"),
    "design": ([{}, {"noise": ["typos"], "case": ["upper"], "order": ["reverse"]}], "several things"),
    "items_for": (lambda width, share: round(1.96**2 * share * (1 - share) / width**2), "Round up"),
    "hurried": (lambda text, rng: " ".join(w for w in text.split() if rng.random() > 0.2), "meaning changes"),
    "statement": (but("statement", {"result": "Consistency is 80%."}), "give the interval"),
}


def test_every_exercise_has_a_check_a_solution_and_a_mistake():
    assert set(CHECKS) == set(SOLUTIONS) == set(MISTAKES)


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_check_accepts_the_solution_and_explains_a_mistake(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    mistake, hint = MISTAKES[name]
    assert judge(name, SOLUTIONS[name])[0]
    right, message = judge(name, mistake)
    assert not right
    assert hint in message


@pytest.mark.parametrize("name", SOLUTIONS)
@pytest.mark.parametrize("nonsense", ["what?", [], {}, np.nan, lambda *_: 1 / 0, lambda *_: "text"], ids=type)
def test_nonsense_is_refused_without_stopping_the_lesson(name, nonsense):
    assert not judge(name, nonsense)[0]


@pytest.mark.parametrize(
    ("name", "answer", "right"),
    [
        ("kinds", {key: word.replace("isa", "iza") for key, word in SOLUTIONS["kinds"].items()}, True),
        ("is_consistent", lambda answers: None not in answers and answers[0] == answers[1], False),
        ("ins_and_wtd", lambda d: (abs(d).mean(), -np.sort(d)[: max(1, len(d) // 10)].mean()), False),
        ("design", [*SOLUTIONS["design"], {"wording": [5]}], False),
        (
            "hurried",
            lambda text, rng: "".join(c * (1 + (c.isalpha() and rng.random() < 0.1)) for c in text),
            True,
        ),
        ("hurried", lambda text, rng: f"not 4821 35 {rng.random()}", False),
        ("statement", but("statement", {"result": "consistency 0.72 [0.55, 0.84]"}), True),
        ("statement", but("statement", {"result": "The model is robust to typos"}), False),
    ],
)
def test_other_answers_are_judged_on_their_merits(name, answer, right):
    assert judge(name, answer)[0] == right


def test_a_perturbation_must_be_repeatable():
    assert "Draw from rng" in judge("hurried", lambda text, rng: text + "!" * random.randrange(9))[1]


def said(cells):
    return [
        out.data["text/markdown"]
        for cell in cells
        for out in cell.get("outputs", [])
        if "text/markdown" in out.get("data", {})
    ]


def smaller(path, folder):
    """Parameters under which a lesson that runs a model takes seconds."""
    if path.name[0] == "6":
        tickets = pd.read_csv(ROOT / "docs/examples/tickets.csv").groupby("label").head(2)
        tickets.to_csv(folder / "tickets.csv", index=False)
        return {"model": ENCODER_DECODER, "data": str(folder / "tickets.csv"), "out": str(folder / "run")}
    return {"n_items": 4} if path.name[0] == "1" else {}


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs_with_the_exercises_undone_and_then_solved(path, tmp_path):
    run_undone_and_solved(path, smaller(path, tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize("path", [LESSONS[0], LESSONS[5]], ids=lambda path: path.stem)
def test_a_lesson_with_a_model_runs_at_its_full_size(path):
    run_undone_and_solved(path, {})


def run_undone_and_solved(path, parameters):
    assert set(parameters) <= set(defaults(path))
    undone, solved = nbformat.read(path, 4), nbformat.read(path, 4)
    for cell in [*tagged(undone, "parameters"), *tagged(solved, "parameters")]:
        cell.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    assert "**Aims.**" in undone.cells[0].source
    assert tagged(undone, "prediction")
    assert len(tagged(undone, "exercise")) >= 3
    for cell in tagged(solved, "exercise"):
        found = CHECK.search(cell.source)
        cell.source = f"from {solutions_of(path)} import {found[1]}\n{cell.source[found.start() :]}"
    for cell in solved.cells:
        cell.id += "-solved"
    both = nbformat.v4.new_notebook(cells=[*undone.cells, *solved.cells])
    # In the lesson's own folder, as JupyterLab starts it.
    NotebookClient(both, kernel_name="python3", resources={"metadata": {"path": path.parent}}).execute()
    exercises = said(tagged(both, "exercise"))
    half = len(tagged(undone, "exercise"))
    assert [message.split("**")[1] for message in exercises] == ["Not done yet."] * half + ["Right."] * half
    assert sum("The result is **" in message for message in said(both.cells)) == 2
