"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml

import jostle
from jostle.inference.spec import ModelSpec
from jostle.perturbation.design import SCHEMA
from jostle.running.study import DatasetSpec

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/[a-z]*/*.ipynb")])


def blocks(language, *pages):
    return [
        code
        for page in pages
        for code in re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)
    ]


@pytest.mark.parametrize(
    "study",
    blocks("yaml", "docs/study-file.md", "docs/backends.md"),
    ids=lambda study: f"{len(study)} characters",
)
def test_a_study_example_is_valid(study):
    assert len(jostle.load_study(yaml.safe_load(study)).configs) > 1


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    for folder in ("data/runs/demo", "docs/examples", "tests/readers/logs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["docs/inputs.md", "docs/reports.md"])
def test_the_commands_run_and_print_what_is_shown(page, in_a_clone):
    sessions = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks("console", page)), re.M)
    assert sessions
    for command, shown in sessions:
        done = subprocess.run([sys.executable, "-m", *shlex.split(command)], capture_output=True, text=True)
        assert done.returncode == ("FAIL" in done.stdout), done.stderr
        assert set(shown.splitlines()) <= {"...", *done.stdout.splitlines()}


@pytest.mark.parametrize("page", ["docs/metrics.md", "docs/reports.md"])
def test_a_python_example_runs(page, in_a_clone, capsys):
    (example,) = blocks("python", page)
    exec(example, {})
    assert "flan-t5-small" in capsys.readouterr().out


def test_the_example_of_a_users_perturbation_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = blocks("python", "docs/study-file.md")
    exec(example, names := {})
    assert set(names["predictions"].config) == {"original", "noise=politely"}


def test_every_key_factor_and_column_is_documented():
    text = (ROOT / "docs/study-file.md").read_text() + (ROOT / "docs/backends.md").read_text()
    keys = {*jostle.Study.model_fields, *ModelSpec.model_fields, *DatasetSpec.model_fields, *SCHEMA.names}
    assert {key for key in keys if f"`{key}`" not in text} == {"function", "data"}  # these are Python's alone


@pytest.mark.parametrize("page", [*PAGES, *NOTEBOOKS], ids=lambda page: page.stem)
def test_links_and_make_targets_exist(page):
    text = page.read_text()
    if page.suffix == ".ipynb":
        text = "\n".join(
            cell.source for cell in nbformat.reads(text, 4).cells if cell.cell_type == "markdown"
        )
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    makefiles = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("make/*.mk")])
    assert set(re.findall(r"(?:`|^ *)make ([a-z-]+)(?=`|  |$| [A-Z]+=)", text, re.M)) <= set(
        re.findall(r"^([a-z-]+):", makefiles, re.M)
    )
