"""A pairwise judge's data: the two columns that it compares, and the verdicts that name them."""

import re
from collections.abc import Sequence
from itertools import chain, product

from jostle.core.errors import JostleError, log
from jostle.core.messages import listing, quietly
from jostle.sampling.columns import Columns
from jostle.sampling.layout import USUAL, find_layout, keys
from jostle.tabular.records import Records
from jostle.tabular.values import as_text, label_key, name_key, usual_spellings

POSITIONS = [
    re.compile(rf"(?:[^<>=]*[\W_])?(?:{names})\W*", re.IGNORECASE)
    for names in ("a|1|first|left", "b|2|second|right")
]
TIE = re.compile(r"\b(tie|same|equal|draw|both|neither)", re.IGNORECASE)


def find_candidates(records: Records, columns: Columns, shown: Sequence[str]) -> tuple[str, ...]:
    """Those that the user names, or else a pair such as response_a and response_b."""
    if columns.candidates is not None:
        named = tuple(map(records.named, columns.candidates))
        if named and (len(set(named)) != 2 or len(named) != 2 or not set(named) <= set(shown)):
            raise JostleError(f"--candidates names the two columns to compare, among {listing(list(shown))}")
        return named
    by_key = {name_key(column): column for column in shown}
    for stem, endings in product(() if columns.choices else keys(USUAL["candidate"]), ("abc", "123")):
        first, second, third = (by_key.get(stem + ending) for ending in endings)
        if first and second and not third:
            return first, second
    return ()


def named_positions(verdicts: Sequence[str]) -> tuple[int, ...]:
    found = [[at for at, verdict in enumerate(verdicts) if name.fullmatch(verdict)] for name in POSITIONS]
    return (found[0][0], found[1][0]) if [len(each) for each in found] == [1, 1] else ()


def verdict_positions(verdicts: Sequence[str]) -> tuple[int, ...]:
    """Which verdicts choose the first and the second candidate: by their names, or else by their order."""
    choosing = [at for at, verdict in enumerate(verdicts) if not TIE.search(verdict)]
    return named_positions(verdicts) or tuple(choosing[:2] if choosing[1:] else (0, 1))


def with_verdicts(
    records: Records, columns: Columns, candidates: Sequence[str], shown: Sequence[str], wording: str
) -> Columns:
    """The classes are the judge's verdicts. Right answers in other words, such as `model_a`, become those."""
    columns = columns.model_copy(update={"choices": ()})
    with quietly():
        gold = find_layout(records, columns, shown).gold
    answers = records.read(gold, as_text) if gold else []
    given = sorted(set(usual_spellings(filter(None, answers)).values()))
    verdicts = columns.classes or offered(
        given, wording, ("1", "2") if candidates[0][-1] == "1" else ("A", "B")
    )
    first, second = (verdicts[at] for at in verdict_positions(verdicts)) if verdicts[1:] else ("", "")
    ties = [verdict for verdict in verdicts if verdict not in (first, second)]

    def verdict_for(answer: str) -> str | None:
        same = (verdict for verdict in verdicts if label_key(verdict) == label_key(answer))
        named = (
            verdict
            for verdict, name in zip((first, second), POSITIONS, strict=True)
            if name.fullmatch(answer)
        )
        return next(chain(same, ties if TIE.search(answer) else named), None) if answer else ""

    if gold and all(map(verdict_for, given)):
        records.columns[gold][:] = map(verdict_for, answers)
        columns = columns.model_copy(update={"gold_as": "text"})
    elif not second or (given and not columns.classes):
        raise JostleError(
            f"{records.name}: say which verdicts choose {candidates[0]!r} and {candidates[1]!r}, "
            "then any tie, as in --classes A,B,tie; or give --candidates '' if this is no judge"
        )
    tie = f", and {ties[0]} is a tie" if ties else ""
    log.warning(
        f"the verdict {first} chooses {candidates[0]!r}, {second} the other{tie}; --classes names others"
    )
    return columns.model_copy(update={"classes": tuple(verdicts)})


def offered(given: list[str], wording: str, usual: tuple[str, str]) -> tuple[str, ...]:
    """The right answers' words if the template has them, or else the usual ones; and any tie."""
    own = [given[at] for at in named_positions(given)]
    pair = own if own and (not wording or all(word.lower() in wording.lower() for word in own)) else usual
    in_template = re.search(r"\b(C)\W[^.\n]{0,30}\btie\b", wording) or re.search(r"(?i)\b(tie)\b", wording)
    ties = (
        [in_template[1]]
        if in_template
        else [answer for answer in given if answer not in own and answer not in pair]
    )
    return (*pair, *[tie for tie in ties if tie != "0"][:1])
