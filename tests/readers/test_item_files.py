import csv
import gzip
import io
import json
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.core.errors import JostleError
from jostle.core.types import Item
from jostle.sampling.columns import Columns
from jostle.sampling.frames import CLASSIFICATION, FREE_FORM, MULTIPLE_CHOICE
from jostle.sampling.own_data import read_task
from jostle.tabular import files

ROWS = [
    ["question", "A", "B", "C", "answer"],
    ["Café, or tea?", "None", "NA", "null", "B"],
    ['Say "when";\nnow', "007", "1.10", "N/A", "A"],
]
ITEMS = (
    Item("Café, or tea?", ("None", "NA", "null"), 1),
    Item('Say "when";\nnow', ("007", "1.10", "N/A"), 0),
)
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def as_csv(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="quiz.csv", **columns):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_task(tmp_path / name, Columns(**columns))

    return read


SAVED = {
    "clean": as_csv(),
    **{encoding: as_csv().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    **{f"separator {mark!r}": as_csv(delimiter=mark) for mark in ";\t|"},
    "declared separator": "sep=;\n" + as_csv(delimiter=";"),
    "windows": as_csv().replace("\n", "\r\n"),
    "old mac": as_csv().replace("\n", "\r"),
    "title": "Quiz, spring\n\nQuestion,by Ana\n" + as_csv(),
    "empty rows": as_csv([ROWS[0], [], ROWS[1], [""] * 5, ["  "], ROWS[2], []]),
    "stray spaces": as_csv([[f" {cell} " for cell in row] for row in ROWS]),
    "spaces outside quotes": as_csv(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "letter case": as_csv(
        [[cell.swapcase() for cell in ROWS[0]], *([*r[:4], r[4].lower()] for r in ROWS[1:])]
    ),
    "reversed columns": as_csv([row[::-1] for row in ROWS]),
    "empty last column": as_csv([[*row, ""] for row in ROWS]),
    "code fence": f"```csv\n{as_csv()}```\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_however_saved_the_items_are_the_same(read, how):
    assert read(SAVED[how]).items == ITEMS


WRITERS = {
    "a.parquet": FRAME.to_parquet,
    "a.XLSX": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1, engine="openpyxl"),
    "columns.json": FRAME.to_json,
    "records.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "wrapped.json": lambda path: path.write_text(json.dumps({"v": 1, "data": FRAME.to_dict("records")})),
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_items(tmp_path, name):
    WRITERS[name](tmp_path / name)
    task = read_task(tmp_path / name)
    assert (task.items, task.frame) == (ITEMS, MULTIPLE_CHOICE)


def test_a_dataframe_with_arrays_and_an_index():
    frame = pd.DataFrame({"question": ["p", "q"], "options": [np.array(["x", "y"])] * 2, "label": [0, None]})
    items = read_task(frame.set_axis(pd.Index([7, 8], name="id"))).items
    assert [(item.id, item.choices, item.gold) for item in items] == [
        ("7", ("x", "y"), 0),
        ("8", ("x", "y"), None),
    ]


cell_text = st.text(st.characters(exclude_categories=["Cs", "Cc"], include_characters='\n\t,;"'), min_size=1)
cells = cell_text.map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=4, unique=True), st.sampled_from(",;\t"))
def test_any_text_survives_a_csv(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("csv") / "any.csv"
    path.write_text(as_csv([("question", "a", "b"), *rows], delimiter=separator), "utf-8")
    assert [(item.text, *item.choices) for item in read_task(path).items] == rows


@given(st.binary(max_size=60) | st.text('qa,"\n[{:1').map(lambda text: b"q,choices,gold\n" + text.encode()))
def test_any_bytes_give_items_or_one_line(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("junk")
    for suffix in ("csv", "json", "xlsx", "parquet"):
        (path := folder / f"junk.{suffix}").write_bytes(data)
        try:
            assert read_task(path).items
        except JostleError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize(
    "cell",
    [
        '["None", 1.10, "it\'s"]',
        "['None', '1.10', \"it's\"]",
        "['None' '1.10'\n \"it's\"]",
        "None | 1.10 | it's",
        '{"A": "None", "B": "1.10", "C": "it\'s"}',
        "{'text': array(['None', '1.10', \"it's\"], dtype=object), 'label': ['1', '2', '3']}",
    ],
)
def test_options_in_one_cell(read, cell):
    (item,) = read(as_csv([["question", "choices", "answer"], ["q", cell, "c"]])).items
    assert (item.choices, item.gold) == (("None", "1.10", "it's"), 2)


@pytest.mark.parametrize(
    ("answers", "flags"),
    [
        (["A", "(c)"], {}),
        (["RED", "blue."], {}),
        (["a", "Blue"], {}),
        (["A. Red", "option_3"], {}),
        (["0", "2"], {}),
        (["1.0", "3.0"], {}),
        (["1", "3"], {"index_base": 1}),
    ],
)
def test_gold_as_a_letter_an_index_or_the_text(read, answers, flags):
    rows = [[f"q{answer}", "Red", "Green", "Blue", answer] for answer in answers]
    task = read(as_csv([["question", "option_1", "option_2", "option_3", "gold"], *rows]), **flags)
    assert [item.gold_text for item in task.items] == ["Red", "Blue"]


def test_flags_settle_what_is_ambiguous(read):
    text = "question,A,B,C,answer\n1+1?,2,3,4,2\n"
    with pytest.raises(JostleError, match=r"line 2.*--gold-as text or --index-base 0 or --index-base 1"):
        read(text)
    flags = [{"gold_as": "text"}, {"index_base": 1}, {"index_base": 0}]
    assert [read(text, **flag).items[0].gold_text for flag in flags] == ["2", "3", "4"]


BAD = {
    "question,A,B,C,answer\np,x,y,z,1\nq,x,y,z,2\n": "could start at 0 or 1; say --index-base",
    'question,A,B,answer\n"p\np",x,y,A\n\nq,x,y,E\n': "line 5: the answer 'E' is none of the 2 options",
    "question,A,B,answer\np,x,y,0\nq,x,y,2\n": "line 3: the answer '2'",
    "question,A,B,answer\np, too,x,y,A\n": "line 2: 5 cell",
    "question,A,B,C,answer\np,x,y,A\n": "line 2: 4 cell",
    "question,A,B,C,answer\np,x,,z,A\n": "line 2: option 2 of 3 is empty",
    "question,A,C,D,answer\np,x,y,z,A\n": "column is missing",
    'question,answer\np,x\n"q,y\nr,z\n': "line 3: a quotation mark",
    "question,answer\np,x\n,y\n": "line 3: the column 'question' is empty",
    "question,answer\np,x\nquestion,answer\n": "line 3: the column names appear again",
    "question,answer,answer\np,x,y\n": "two columns named 'answer'",
    "question,answer,label\np,x,y\n": "--gold-column",
    "question,one,two,answer\np,x,y,A\n": "no options were found",
    'question,choices\np,"x, y"\n': "--separator",
    "frage,antwort\np,x\n": "--text-column",
    "id,question\n1,p\n1,q\n": "line 3: the id '1' is also on line 2",
    "question,answer\np,xx\np,yy\n": "line 3: the same item is on line 2 with another right answer",
    "question,answer\n": "no rows",
    " \n": "is empty",
    '{"question": "p"}\n{"question": "q"\n{"question": "r"}\n': "line 2: not valid JSON",
    '{"question": "p", "question": "q"}': "appears twice",
    '{"question": "p"}\n{"question": "\\ud83d"}': "line 2.*surrogate",
    '{"question": "p", "x": ' + "[" * 200 + "]" * 200 + "}": "nested over 100",
    '{"question": ' + "[" * 100_000: "nested over 100",
    "question\n" + "x" * 1_000_001: "line 2, has 1,000,001 characters",
    b"question\n\x81\x8d\xff\n": "as text .*--encoding",
    gzip.compress(b"question\np\n", mtime=0): "as text .unpack it",
}


@pytest.mark.parametrize(("content", "message"), BAD.items(), ids=list(BAD.values()))
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(JostleError, match=message):
        read(content)


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(JostleError, match="bytes; the limit is 10"):
        read(as_csv())


def test_flags_name_the_columns(read):
    text = "Тест\nnr;вопрос;x;y;ok;alt\n1;p;да;нет;нет;p2\n".encode("cp1251")
    names = {"text": "вопрос", "choices": "y,x", "gold": "ok", "id": "nr", "rewordings": "alt"}
    assert read(text, encoding="cp1251", **names).items == (Item("p", ("нет", "да"), 0, None, ("p2",), "1"),)
    with pytest.raises(JostleError, match="no column 'questoin'; did you mean 'question'"):
        read(as_csv(), text="questoin")


def test_classes_come_from_the_labels_whatever_their_case(read, caplog):
    task = read("text,label\np,positive\nq,negative\nr, Positive.\ns,positive\nt,positve\n")
    assert task.frame == CLASSIFICATION
    assert [item.gold_text for item in task.items[:3]] == ["positive", "negative", "positive"]
    assert "line 6: 'positve' is read as a class" in caplog.text
    named = read("text,label\np,1\nq,0\n", classes="bad,good")
    assert [item.gold_text for item in named.items] == ["good", "bad"]


def test_free_form_answers_stay_text_and_gold_is_optional(read):
    task = read('{"question": "p", "answer": 1.10}\n{"Question": "q", "answer": "None"}\n{"question": "r"}')
    assert (task.frame, [item.gold for item in task.items]) == (FREE_FORM, ["1.10", "None", None])


def test_a_passage_is_kept_and_an_unused_column_is_named(read, caplog):
    (item,) = read("passage,question,rewording_1,hint\nAna is 9.,Age?,How old?,young\n").items
    assert (item.text, item.rewordings) == ("Ana is 9.\n\nAge?", ("Ana is 9.\n\nHow old?",))
    assert "not used: 'hint'" in caplog.text


def test_repeated_rows_are_all_returned(read):
    assert len(read("question,answer\np,xx\np,xx\n").items) == 2


def test_a_right_answer_in_its_own_column_moves_among_the_wrong_ones(read):
    rows = [[f"q{n}", "right", "no", "nope"] for n in range(12)]
    task = read(
        as_csv([["Question", "Correct Answer", "Incorrect Answer 1", "Incorrect Answer 2"], *rows]),
        "gpqa.csv",
    )
    assert {item.gold_text for item in task.items} == {"right"}
    assert {item.gold for item in task.items} == {0, 1, 2}
    assert task.secret


def test_spreadsheet_cells_are_read_as_displayed(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("quiz")
    sheet.append(["question", "A", "B", "C", "D"])
    sheet.append(["p", 0.5, 1.1, 7, datetime(2024, 1, 2)])
    for cell, style in {"B2": "0%", "C2": "0.00", "D2": "000"}.items():
        sheet[cell].number_format = style
    book.save(path := tmp_path / "quiz.xlsx")
    assert read_task(path).items[0].choices == ("50%", "1.10", "007", "2024-01-02")
    assert "the first is E2" in caplog.text
    book.copy_worksheet(sheet)["E2"] = "=1+1"
    book.save(path)
    with pytest.raises(JostleError, match="--sheet"):
        read_task(path)
    with pytest.raises(JostleError, match="E2 is a formula with no saved value"):
        read_task(path, {"sheet": "quiz Copy"})


def test_another_librarys_table_is_refused_in_one_line():
    with pytest.raises(JostleError, match="not a Table"):
        read_task(pa.table({"question": ["Why?"]}))


def test_hub_data_sets(mirror):
    arc = read_task("allenai/ai2_arc", Columns(hub_config="ARC-Easy", split="validation"))
    raw = pd.read_parquet(mirror / "huggingface/allenai/ai2_arc/ARC-Easy/validation.parquet")
    right = [
        c["text"][list(c["label"]).index(k)] for c, k in zip(raw["choices"], raw["answerKey"], strict=True)
    ]
    assert [item.gold_text for item in arc.items] == [text.strip() for text in right]
    boolq = read_task("google/boolq", Columns(split="validation"))
    assert (boolq.frame, boolq.items[0].choices) == (CLASSIFICATION, ("False", "True"))


def test_a_file_that_is_not_unicode_gets_a_warning_however_late_it_shows(read, caplog):
    text = "question\n" + "x" * 300_000 + "\ncafé\n"
    assert read(text).items[1].text == "café"
    assert read("question\nplain\n").items[0].text == "plain"
    assert not caplog.text
    assert read(text.encode("cp1252")).items[1].text == "café"
    assert "not Unicode; read as Windows-1252, which --encoding overrides" in caplog.text
