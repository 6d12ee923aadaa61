"""A harmless decoration never changes a verdict."""

import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grading import METALS, graded
from benchmarks.grading_fuzz import fuzz
from jostle.core.types import Answer, Item, Prompt, Response, letter
from jostle.grading import make_grader

MARKUP = ["%s", "**%s**", "`%s`", '"%s"', "$%s$", r"\text{%s}", "%s.", " %s "]
FRAMES = [
    "%s", "Answer: %s", "The answer is %s", "**Final answer:**\n%s", r"\boxed{%s}",
    "<answer>%s</answer>", "Die Antwort ist %s", r"\textbf{Answer:} %s",
    "答案：%s", "Answer: %s\n\nI hope this answer is helpful!", "Thanks for asking!\n%s",
]  # fmt: skip
STRUCTURES = [str, lambda text: json.dumps({"reasoning": "Answer: 99", "answer": text}, indent=1)]
SURROUNDINGS = [
    "%s", "\n\n%s\r\n", "<think>Answer: 98 or A</think>%s", "%s<|im_end|>Answer: 97",
    "%s\nUser: Sure?\nAI: Answer: D",
]  # fmt: skip
ANSWERS = [
    ("choice", Item("Which?", METALS, 2), ["B", "C", "tin", "zinc"]),
    ("class", Item("Which?", METALS, 2), ["tin", "iron"]),
    ("class", Item("How good?", tuple("12345"), 3), ["4", "2 out of 5"]),
    ("several", Item("Which?", METALS, (0, 2)), ["A, C", "B and C"]),
    ("number", Item("How many?", gold="1250"), ["1,250", "-7", "3/4"]),
    ("text", Item("Which city?", gold=("Mumbai", "Bombay")), ["Bombay", "New Delhi"]),
]


@pytest.mark.parametrize(("spec", "item", "answers"), ANSWERS)
@settings(max_examples=100)
@given(data=st.data())
def test_a_decoration_changes_nothing(spec, item, answers, data):
    answer, markup, frame, structure, surroundings = (
        data.draw(st.sampled_from(each)) for each in (answers, MARKUP, FRAMES, STRUCTURES, SURROUNDINGS)
    )
    reply = surroundings % structure(frame % (markup % answer))
    bare, decorated = graded([(item, answer), (item, reply)], spec, classes=spec == "class")
    assert bare.status == "ok"
    assert (decorated.prediction, decorated.correct) == (bare.prediction, bare.correct), reply


@given(st.integers(-(10**12), 10**12), st.sampled_from([1, 2, 4, 100]))
def test_a_value_has_one_prediction_and_its_neighbour_another(numerator, denominator):
    value = float(Fraction(numerator // 1000, denominator))
    fraction = rf"\boxed{{\frac{{{numerator // 1000}}}{{{denominator}}}}}"
    spellings = [
        f"{value:.2f}",
        f"${value:,.2f}",
        f"It costs {value:,.4f} euros.",
        fraction,
        f"{value + 1:.2f}",
    ]
    verdicts = graded([(Item("How much?", gold=spellings[0]), reply) for reply in spellings])
    assert [verdict.correct for verdict in verdicts] == [True, True, True, True, False]


@given(st.permutations(range(4)), st.integers(0, 3))
def test_an_option_is_the_same_wherever_it_was_shown(order, index):
    item, labels = Item("Which?", METALS, 2), tuple(letter(order.index(each)) for each in range(4))
    answers = [
        Answer(reply=labels[index]),
        Answer(reply=METALS[index]),
        Answer([-(i != index) for i in range(4)]),
    ]
    verdicts = make_grader("auto", [item])(
        [Response(item, Prompt((), labels, tuple(order)), a) for a in answers]
    )
    assert {(v.prediction, v.correct, v.shown_label) for v in verdicts} == {
        (str(index), index == 2, labels[index])
    }


def test_mangled_replies_get_sound_verdicts():
    fuzz(1000, seed=0)
