"""A gold may be a list: accepted spellings, or several right options."""

import pandas as pd
import pytest

from jostle import JostleError
from jostle.sampling.frames import CLASSIFICATION, FRAMES, FREE_FORM, MULTIPLE_CHOICE
from jostle.sampling.own_data import read_task

COLOURS = ["red", "green, or teal", "blue"]


def read(golds, options=None, column="answer", **columns):
    rows = {"question": [f"q{at}" for at in range(len(golds))], column: pd.Series(golds, dtype=object)}
    task = read_task(pd.DataFrame(rows | ({"choices": [options] * len(golds)} if options else {})), columns)
    return [item.gold for item in task.items], task.frame


@pytest.mark.parametrize("first", [["NYC", "New York"], '["NYC", "New York"]', "['NYC' 'New York' 'NYC']"])
def test_accepted_spellings_are_never_classes(first):
    expected = [("NYC", "New York"), ("Rome",), None] * 6
    assert read([first, "Rome", []] * 6, column="label") == (expected, FREE_FORM)


@pytest.mark.parametrize(
    "golds",
    [
        [["C", "A"], ["B"]],
        ["C, A", "B"],
        ["A|C", "B"],
        ["[0, 2]", "[1]"],
        ["0,2", "1"],
        ["['red', 'blue']", "green, or teal"],
        ["red; blue", "green, or teal"],
    ],
)
def test_several_right_options_give_every_item_a_tuple(golds):
    assert read(golds, COLOURS) == ([(0, 2), (1,)], FRAMES["several_options"])


@pytest.mark.parametrize("columns", [{"classes": "a1,b1,c1"}, {"kind": "classification"}])
def test_several_right_classes(columns):
    assert read([["c1", "a1"], ["b1"]], **columns) == ([(0, 2), (1,)], FRAMES["several_classes"])


def test_what_only_looks_like_a_list_stays_one_answer():
    for golds in (["[0, 1]", "(1, 2)", "a, b", "x|y"], ["['one']", "[]"]):
        assert read(golds) == (golds, FREE_FORM)
    assert read(['["a", "b"]'], gold_as="text")[0] == ['["a", "b"]']
    assert read([["yes"], ["no"]]) == ([1, 0], CLASSIFICATION)
    assert read(["green, or teal", "red"], COLOURS) == ([1, 0], MULTIPLE_CHOICE)
    assert read(["0,0", "2,0"], COLOURS) == ([0, 2], MULTIPLE_CHOICE)


def test_a_member_that_is_no_option_is_named():
    with pytest.raises(JostleError, match="position 1: the answer 'F' is none of the 3 options"):
        read(["A, B", "A, F"], COLOURS)
