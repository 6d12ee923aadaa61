"""Every check accepts its solution and explains a mistake, and every lesson runs, done or undone."""

import ast
import importlib
import random
import re
from collections import Counter
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from jostle import readers
from jostle.notebooks.headless import execute
from notebook_cells import opened
from notebooks.lessons.checks import CHECKS, judge
from real_models import ENCODER_DECODER

ROOT = Path(__file__).parents[2]
LESSONS = sorted(ROOT.glob("notebooks/lessons/*.ipynb"))
PAGES = [*LESSONS, *sorted(ROOT.glob("notebooks/0[0-49]*.ipynb"))]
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
    "template": ("Which team gets this ticket? {{ text }}", "cannot know that account"),
    "limits": ({"max_broken": 5, "min_consistency": 80}, "write 0.05"),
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
        ("template", "{{text}} Is this Account, Billing, Repair or Shipping?", True),
        ("template", "{{ text }} {{ options }} {{ label }}", False),
        ("template", "{{ ticket }} {{ options }}", False),
        ("template", "{ text } { options }", False),
        ("template", "{{ text } {{ options }}", False),
        ("limits", {"max_broken": 0, "min_consistency": 1}, True),
        ("limits", {"max_broken": 1, "min_consistency": 0.5}, False),
    ],
)
def test_other_answers_are_judged_on_their_merits(name, answer, right):
    assert judge(name, answer)[0] == right


def test_a_perturbation_must_be_repeatable():
    assert "Draw from rng" in judge("hurried", lambda text, rng: text + "!" * random.randrange(9))[1]


def test_a_small_number_is_held_to_its_own_size():
    answers = {2 / 256: True, 0.0078: True, 0.008: True, 0.009: False, 0.0065: False}
    assert {answer: judge("mcnemar_p", answer)[0] for answer in answers} == answers
    assert judge("pdr", 0.112)[0]  # 1 - 0.533 / 0.6, rounded on the way


def test_a_hint_shows_numbers_as_a_student_writes_them():
    assert "returns (1, 3)." in judge("count_flips", MISTAKES["count_flips"][0])[1]
    assert "returns (0.0, 0.6)." in judge("ins_and_wtd", MISTAKES["ins_and_wtd"][0])[1]


@pytest.mark.parametrize(
    "path", [*LESSONS, *ROOT.glob("notebooks/0[0-49]*.ipynb")], ids=lambda path: path.stem
)
def test_a_page_reads_well_in_jupyterlab(path):
    assert not re.search(r"np\.(int|float|str_|True_|False_)\d*\(", path.read_text())
    # JupyterLab and GitHub make different anchors of one heading, so a link with one is dead in the other.
    assert not re.search(r"\]\((?!http)[^)]*#", path.read_text())


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_name_keeps_its_meaning_through_a_lesson(path):
    """Students run cells again and out of order, so no cell may take over a name that another one set."""
    cells = [ast.parse(cell.source) for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    set_in, read = Counter(), set()
    for cell in cells:
        assigned = (target for line in cell.body if isinstance(line, ast.Assign) for target in line.targets)
        names = {node.id for target in assigned for node in ast.walk(target) if isinstance(node, ast.Name)}
        set_in.update(names | {line.name for line in cell.body if isinstance(line, ast.FunctionDef)})
        read |= {n.id for n in ast.walk(cell) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    assert {name for name in read if set_in[name] > 1} <= {"ax"}


def test_lesson_3_describes_its_table():
    cells = nbformat.read(LESSONS[2], 4).cells
    (table,) = (cell.outputs[-1].data["text/plain"] for cell in cells if "by_trials =" in cell.source)
    ins, floor, _, wtd = np.loadtxt(table.splitlines()[2:], usecols=range(1, 5), unpack=True)
    assert "INS ends where it began, while its floor falls" in cells[-1].source
    assert ins[0] == floor[0] == pytest.approx(ins[-1], abs=0.005)
    assert (np.diff(floor) < 0).all()
    assert (np.diff(wtd) < 0).all()


def smaller(path, folder):
    """Parameters under which a lesson that runs a model takes seconds."""
    if path.name[0] == "6":
        tickets = pd.read_csv(ROOT / "docs/examples/tickets.csv").groupby("label").head(1)
        tickets.to_csv(data := folder / "tickets.csv", index=False)
        return {"model": ENCODER_DECODER, "data": str(data), "n_compared": 2, "out": str(folder / "run")}
    return {"n_items": 4} if path.name[0] == "1" else {}


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs_with_the_exercises_undone_and_then_solved(path, tmp_path):
    run_undone_and_solved(path, smaller(path, tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_runs_in_a_kernel_at_its_full_size(path, tmp_path):
    parameters = {"out": str(tmp_path)} if path.name[0] == "6" else {}
    assert "The result is **" in str(execute(path, parameters).cells)
    run_undone_and_solved(path, parameters)


def run_undone_and_solved(path, parameters):
    with opened(path, parameters) as page:
        assert "**Aims.**" in page.notebook.cells[0].source
        assert tagged(page.notebook, "guess")
        exercises = tagged(page.notebook, "exercise")
        assert len(exercises) >= 3
        undone = page.run_all()
        assert sum(text.startswith("**Not done yet.**") for text in undone) == len(exercises)
        assert sum("The result is **" in text for text in undone) == 1
        solved = []
        for cell in page.code:
            if cell in exercises:
                found = CHECK.search(cell.source)
                page.names[found[1]] = SOLUTIONS[found[1]]
                solved += page.run(cell.source[found.start() :])
            elif "_solved" in cell.source:  # the rest would only do the same again
                solved += page.run(cell.source)
        assert sum(text.startswith("**Right.**") for text in solved) == len(exercises)
        if path.name[0] == "6":
            assert solved[-1].startswith("The gate **")
            sent = readers.load_texts(page.names["new_run"]).query("config == 'original'")["prompt"]
            assert sent.str.contains("What is this support ticket about?\n- account", regex=False).all()
            assert page.names["gate"].set_index("check")["threshold"]["consistency"] == 0.75
