"""A pairwise judge's data: the two columns that it compares, and the verdicts that name them."""

import re
from collections.abc import Sequence

from jostle.core.errors import JostleError
from jostle.core.messages import listing, quietly
from jostle.sampling.columns import Columns
from jostle.sampling.layout import USUAL, find_layout, keys
from jostle.tabular.records import Records
from jostle.tabular.values import as_text, name_key, usual_spellings

POSITIONS = [re.compile(rf"(?:[^<>=]*[\W_])?(?:{names})\W*", re.I) for names in ("a|1|first", "b|2|second")]


def find_candidates(records: Records, columns: Columns, shown: Sequence[str]) -> tuple[str, ...]:
    """Those that the user names, or else a pair such as response_a and response_b."""
    if columns.candidates is not None:
        named = tuple(map(records.named, columns.candidates))
        if named and (len(set(named)) != 2 or len(named) != 2 or not set(named) <= set(shown)):
            raise JostleError(f"--candidates names the two columns to compare, among {listing(list(shown))}")
        return named
    by_key = {name_key(column): column for column in shown}
    for stem, (first, second, third) in (
        (s, ends) for s in keys(USUAL["candidate"]) for ends in ("abc", "123")
    ):
        if (
            not columns.choices
            and {stem + first, stem + second} <= set(by_key)
            and stem + third not in by_key
        ):
            return by_key[stem + first], by_key[stem + second]
    return ()


def named_positions(verdicts: Sequence[str]) -> tuple[int, ...]:
    found = [[at for at, verdict in enumerate(verdicts) if name.fullmatch(verdict)] for name in POSITIONS]
    return (found[0][0], found[1][0]) if [len(each) for each in found] == [1, 1] else ()


def verdict_positions(verdicts: Sequence[str]) -> tuple[int, ...]:
    """Which verdicts choose the first and the second candidate: by their names, or else by their order."""
    return named_positions(verdicts) or (0, 1)


def with_verdicts(
    records: Records, columns: Columns, candidates: Sequence[str], shown: Sequence[str], wording: str
) -> Columns:
    """The verdicts are the classes: the user's, or else the right answers and any tie in the template."""
    columns = columns.model_copy(update={"choices": ()})
    if columns.classes:
        return columns
    with quietly():
        gold = find_layout(records, columns, shown).gold
    given = sorted(set(usual_spellings(filter(None, records.read(gold, as_text) if gold else ())).values()))
    usual = ["1", "2"] if candidates[0][-1] == "1" else ["A", "B"]
    verdicts = given if named_positions(given) else sorted({*given, *usual})
    if not named_positions(verdicts) or len(verdicts) > 3 or "0" in given:
        raise JostleError(
            f"{records.name}: say which verdicts choose {candidates[0]!r} and {candidates[1]!r}, "
            "then any tie, as in --classes A,B,tie; or give --candidates '' if this is no judge"
        )
    tie = re.search(r"\btie\b", wording, re.IGNORECASE) if len(verdicts) == 2 else None
    return columns.model_copy(update={"classes": (*verdicts, *([tie[0]] if tie else [])), "gold_as": "text"})
