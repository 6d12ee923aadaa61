"""Compare an answer with the right one, and say what a known mistake means."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Mistakes = Mapping[Any, str]  # a wrong answer -> its hint


class Undone(Exception):
    pass


class Hint(Exception):
    pass


def close(answer: Any, right: Any) -> bool:
    """Loose enough for a number worked out by hand to three places, but never by more than 3% of it."""
    slack = np.clip(0.03 * np.abs(right), 1e-9, 1.5e-3)
    try:
        return np.shape(answer) == np.shape(right) and bool(np.allclose(answer, right, rtol=0, atol=slack))
    except (TypeError, ValueError):
        return False


def expect(answer: Any, right: Any, hint: str, mistakes: Mistakes | None = None, lead: str = "") -> None:
    if answer is None:
        raise Undone
    if not close(answer, right):
        known = (text for wrong, text in (mistakes or {}).items() if close(answer, wrong))
        raise Hint(lead + next(known, hint))


def expect_call(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    right: Any,
    hint: str,
    mistakes: Mistakes | None = None,
) -> None:
    """Lists are handed over as NumPy arrays of numbers, or as fresh lists of anything else."""
    numeric = [isinstance(a, list) and np.asarray(a).dtype.kind in "if" for a in arguments]
    answer = function(*(np.array(a) if n else copy.copy(a) for a, n in zip(arguments, numeric, strict=True)))
    given = ", ".join(map(repr, arguments))
    expect(answer, right, hint, mistakes, f"Given {given}, your function returns {plain(answer)}. ")


def plain(value: Any) -> Any:
    """As a student would write it: `(3, 0.12)`, not `(np.int64(3), np.float64(0.12000000000000002))`."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if type(value) in (tuple, list):
        return type(value)(map(plain, value))
    return round(value, 6) + 0.0 if isinstance(value, float) else value


def expect_choices(answers: Mapping[str, Any], key: Mapping[str, tuple[Any, str]]) -> None:
    """`key` has each question's right answer, and the hint for a wrong one."""
    if any(answers.get(question) is None for question in key):
        raise Undone
    for question, (right, hint) in key.items():
        if str(answers[question]).strip().lower() != str(right).lower():
            raise Hint(f'Look again at "{question}". {hint}')
