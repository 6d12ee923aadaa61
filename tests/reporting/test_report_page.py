import contextlib
import json
import os
import re
import shutil
import subprocess
import zlib

import matplotlib as mpl
import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from report_inputs import ANSWERS, GOLD, answers

import jostle
from jostle.reporting import changes, page
from jostle.reporting.evidence import gather
from jostle.reporting.export import HERE
from jostle.reporting.flip_list import write_csv

CELLS = [cell for cell in nbformat.read(HERE / "report.ipynb", 4).cells if cell.cell_type == "code"]
MARKUP = "<script>document.title='ran'</script><img src=x> **bold** [a](b) $\\frac{$ {0} {{x}} 日本"
ITEMS = pd.DataFrame(
    {
        "question": [f"Which number is {n}?" for n in range(11)] + ["Which is a number?"],
        "choices": [[f"the {n}", "none", "many"] for n in range(11)] + [["1", "2", "all of the above"]],
        "answer": ["A"] * 11 + ["C"],
    }
)


def words(html):
    return " ".join(BeautifulSoup(html, "html.parser").get_text().split())


@pytest.fixture
def read(monkeypatch):
    """The report's words, from its cells run in this process: a kernel takes seconds to start."""

    def run(*sources, baseline=None):
        shown, scope = [], {}
        monkeypatch.setattr(page, "display", lambda html: shown.append(html.data))
        with mpl.rc_context():
            for cell in CELLS:
                exec(cell.source, scope)
                if "parameters" in cell.metadata.get("tags", []):
                    scope |= {"sources": sources, "baseline": baseline}
        text = words(re.sub("</t[dh]>", " | ", " ".join(shown)))
        assert not re.search(r"\bnan\b|<NA>", text)
        return text

    return run


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A whole report on awkward text, for a user whose python3 kernel is some other program."""
    folder = tmp_path_factory.mktemp("written")
    (folder / "kernels/python3").mkdir(parents=True)
    other = {"argv": ["no-such-python"], "display_name": "other", "language": "python"}
    (folder / "kernels/python3/kernel.json").write_text(json.dumps(other))
    (folder / "seaborn.py").write_text("raise ImportError('a file of the user')")
    configs = {"base": ANSWERS["base"], MARKUP: ANSWERS["typos"]}
    tables = [
        answers(configs, model=model, dataset=MARKUP, text=MARKUP, reply=MARKUP, prompt=lambda t: t.config)
        for model in ("_first", "$\\second{$")
    ]
    with pytest.MonkeyPatch.context() as patch, contextlib.chdir(folder):
        patch.setenv("JUPYTER_PATH", str(folder))
        summary = jostle.report(*tables, out="out")
        assert os.environ["JUPYTER_PATH"] == str(folder)
    assert summary.consistency.tolist() == [0.6, 0.6]
    return folder / "out"


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory):
    def fickle(prompts):
        return ["ABC"[zlib.crc32(prompt.encode()) % 3] for prompt in prompts]

    design = [{"noise": ["none", "typos:0.5", "tabs:0"], "instruction": [0, 1]}, {"order": "rotate:1"}]
    items = pd.concat([ITEMS, ITEMS[:1].assign(question="Long? " * 50)], ignore_index=True)
    study = {"models": fickle, "datasets": items, "design": design, "mode": "generate", "reruns": 1}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JOSTLE_CACHE", str(tmp_path_factory.mktemp("cache")))
        jostle.run(study | {"max_chars": 200}, folder := tmp_path_factory.mktemp("run"), report=False)
    return folder


def test_the_page_stands_alone_and_shows_no_code(written):
    assert sorted(path.name for path in written.iterdir()) == ["flips.csv", "report.html"]
    html = (written / "report.html").read_text("utf-8")
    soup = BeautifulSoup(html, "html.parser")
    assert not soup.select("script, iframe, pre")
    targets = {tag.get("src") or tag["href"] for tag in soup.select("[src], [href]")}
    assert {target for target in targets if not target.startswith("data:")} == {"#Warnings", "flips.csv"}
    assert soup.select("#Warnings")
    assert "url(" not in html
    assert "pickle" not in html


def test_users_text_stays_text(written):
    soup = BeautifulSoup((written / "report.html").read_text("utf-8"), "html.parser")
    assert {MARKUP} == {heading.get_text() for heading in soup.select("h4")}
    assert [image["src"][:18] for image in soup.select("img")] == ["data:image/svg+xml"]


@pytest.mark.slow
def test_in_a_browser(written, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update dump-dom enable-logging=stderr"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}"]
    seen = subprocess.run(
        [*command, (written / "report.html").as_uri()], capture_output=True, encoding="utf-8", timeout=120
    )
    assert "<title>Robustness report</title>" in seen.stdout
    assert "accuracy is 80% (49% to 94%)" in words(seen.stdout)
    assert "CONSOLE" not in seen.stderr  # where a request that the page's policy blocked would show


def test_the_notebook_has_parameters_and_short_cells():
    assert CELLS[0].metadata.tags == ["parameters"]
    assert max(len(cell.source.splitlines()) for cell in CELLS) <= 30


def test_a_bare_table(read):
    text = read(answers())
    for sentence in [
        "On 10 items under the baseline, accuracy is 80% (49% to 94%)",
        "changed at least once on 4 of the 10 items, so consistency is 60% (31% to 83%)",
        "5 of 20 changed",
        "3 from right to wrong, 1 from wrong to right, 1 from wrong to wrong",
        "only noise is not known",
        "The most harm came from typos: 2 of 10 items turned wrong",
        "typos | 4 | 2 | 1 | 6 | 1 | -10",
        "too few items (10)",
    ]:
        assert sentence in text


def test_without_gold(read):
    text = read(answers(gold=None))
    assert "accuracy is not known" in text
    assert "The most changes came from typos: 4 of 10" in text
    assert "to wrong" not in text


def test_with_one_configuration(read):
    text = read(answers({"base": GOLD}))
    assert "consistency is undefined" in text
    assert "Nothing was varied" in text
    assert "hurts most" not in text


def test_noise_from_a_rerun_is_no_flip(read):
    table = answers(ANSWERS | {"again": "ABCABCABAC"}, is_rerun=lambda t: t.config.eq("again"))
    text = read(table)
    assert "About 2 of those 5 changes would come from noise alone" in text
    assert "lists 5 flips" in text


def test_noise_from_later_trials_and_from_scores():
    trials = gather(answers(trial=0), answers({"base": "ABCABCAB--"}, trial=1))[0].cases[0]
    assert (trials.noise_source, trials.measures["noise"]) == ("rerun", 0.2)
    even = gather(answers(logprobs=[[-1.1] * 3] * 30, temperature=1.0))[0].cases[0]
    assert (even.noise_source, even.measures["noise"]) == ("scores", pytest.approx(2 / 3))


def test_several_models_and_data_sets(read):
    steady = dict.fromkeys(ANSWERS, ANSWERS["base"]) | {"typos": "-" * 10}
    down = answers(model="down", status="error")
    text = read(answers(), answers(steady, model="n"), answers(dataset="blind", gold=None), down)
    assert "quiz | m | n | 0 of 10 | 0" in text
    assert "the ranking differs under 2 of 3 configurations" in text
    assert "down on quiz: all 10 items were left out" in text


def test_a_run_says_what_it_shook_and_what_it_missed(read, run_folder):
    text = read(run_folder)
    for sentence in [
        "No noise was seen",
        "tabs:0 in the text changed no token of any item",
        "1 of 12 items kept their options' order",
        "drawn from the 92.3% that have at most 200 characters",
        "typos, share 0.5. Swap two neighbouring inner letters",
        "model-written",
        "order of the options | original | rotated by 1",
        "Not varied by jostle: wording of the question; number of demonstrations; irrelevant context;",
    ]:
        assert sentence in text
    assert str(run_folder) not in text


def test_configurations_are_named_by_what_they_change(run_folder):
    evidence, flips = gather(run_folder)
    grid = evidence.cases[0].grid
    assert changes.labels(grid)["instruction=1,noise=typos:0.5"] == "instruction 1 + typos:0.5 in the text"
    assert not any("," in config for config in changes.single_changes(grid))
    assert set(flips.gold) <= {choice for choices in ITEMS.choices for choice in choices}


def test_unknown_tokens_and_items_left_out_are_warnings(read):
    table = answers(unknown_tokens=lambda t: t.item_id.eq("q3").astype(int)).iloc[:-1]
    text = read(table)
    assert "1 of 9 items have prompts with characters that the tokenizer reads as unknown" in text
    assert "1 item(s) missing under some configuration were left out" in text


def test_gpqa_is_never_quoted(read, tmp_path):
    table = answers(dataset="GPQA-diamond", text="secret", prompt="secret", reply="secret")
    for column in ("item_id", "prediction", "gold"):
        table[column] = "secret " + table[column]
    write_csv(gather(table)[1], tmp_path / "flips.csv")
    assert "secret" not in read(table) + (tmp_path / "flips.csv").read_text("utf-8")
    assert len(pd.read_csv(tmp_path / "flips.csv")) == 5


def test_the_spreadsheet_has_one_row_for_each_flip_and_no_formula(tmp_path):
    texts = {"q0": "=1+1", "q1": "@SUM(A1)", "q8": "-5", "q9": 'a, "b"\né'}
    table = answers(ANSWERS | {"+x": "ABCABCABA-"}, text=lambda t: t.item_id.map(texts))
    write_csv(gather(table)[1], tmp_path / "flips.csv")
    flips = pd.read_csv(tmp_path / "flips.csv", dtype=str)
    assert sorted(
        flips[["item_id", "config", "kind", "baseline_answer", "answer", "text"]].values.tolist()
    ) == [
        ["q0", "polite", "harmful", "A", "B", "'=1+1"],
        ["q0", "typos", "harmful", "A", "B", "'=1+1"],
        ["q1", "typos", "harmful", "B", "C", "'@SUM(A1)"],
        ["q8", "typos", "beneficial", "A", "C", "-5"],
        ["q9", "'+x", "wrong_to_wrong", "B", "(unreadable)", texts["q9"]],
        ["q9", "typos", "wrong_to_wrong", "B", "C", texts["q9"]],
    ]


def test_only_the_difference_is_marked_and_no_text_is_lost():
    shared = "word " * 400
    flip = {"change": "c", "answer": "A", "baseline_answer": "B", "reply": None, "baseline_reply": None}
    html = page.side_by_side(flip | {"baseline_prompt": shared + "a b", "prompt": shared + "a c"})
    soup = BeautifulSoup(html, "html.parser")
    assert [mark.get_text() for mark in soup.select("mark")] == ["b", "c"]
    assert (len(soup.select("details")), soup.get_text().count("word ")) == (2, 800)


def test_a_small_share_is_not_rounded_away():
    assert [page.percent(x) for x in (0, 0.0004, 0.004, 0.5, 0.996, 1)] == [
        "0%", "0.04%", "0.4%", "50%", "99.6%", "100%",
    ]  # fmt: skip


def test_an_unwritable_folder_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(jostle.JostleError, match="cannot write"):
        jostle.report(answers(), out=tmp_path / "file")


def test_real_logs(read, logs):
    arc = logs / "lm-eval/multiple_choice_arc"
    flips = gather(arc, baseline="v_base")[1]
    assert flips.config.value_counts().to_dict() == {"v_rot1": 13, "v_reword": 7, "v_ctx_boiler": 7}
    assert "Do not read this as robustness" not in read(arc, baseline="v_base")
    broken = read(logs / "lm-eval/multiple_choice_arc_broken_model", baseline="v_base")
    assert broken.index("almost no probability falls on the options") < broken.index("consistency is 100%")
