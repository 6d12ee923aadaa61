"""Which option a right answer names. The whole column decides between letters, indices and text."""

import re

from jostle.sampling.columns import Columns
from jostle.tabular.records import Records
from jostle.tabular.values import brief, label_key, letter_index, name_key, text_key, whole_number

Options = tuple[str, ...]


def by_text(answer: str, options: Options) -> int | None:
    if answer in options:
        return options.index(answer)
    for simplify in (text_key, label_key):
        if len(found := {option for option in options if simplify(option) == simplify(answer)}) == 1:
            return options.index(found.pop())
    return None


def by_letter(answer: str, options: Options, labels: Options) -> int | None:
    """A letter, the option's own label or column name, or a letter with its text: `B. Porto`."""
    for index, label in enumerate(labels):
        if name_key(label) == name_key(answer) and answer[0] != "-":
            return index if index < len(options) else None
    both = re.fullmatch(r"(\(?[A-Za-z][.):])\s+(.+)", answer, re.DOTALL)
    at = letter_index(both[1] if both else answer)
    if at is None or at >= len(options) or (both and text_key(both[2]) != text_key(options[at])):
        return None
    return at


def by_index(answer: str, options: Options, base: int) -> int | None:
    number = whole_number(answer)
    return number - base if number is not None and 0 <= number - base < len(options) else None


def gold_indices(
    records: Records, answers: list[str], options: list[Options], labels: list[Options], columns: Columns
) -> list[int | None]:
    """Each row's right option, or None where the field is empty."""
    rows = [row for row, answer in enumerate(answers) if answer]
    readings = {
        "--gold-as text": [by_text(answers[row], options[row]) for row in rows],
        "--gold-as letter": [by_letter(answers[row], options[row], labels[row]) for row in rows],
        "--index-base 0": [by_index(answers[row], options[row], 0) for row in rows],
        "--index-base 1": [by_index(answers[row], options[row], 1) for row in rows],
    }
    asked = {None: "--", "index": "--index-base"}.get(columns.gold_as, f"--gold-as {columns.gold_as}")
    if columns.index_base is not None and columns.gold_as in (None, "index"):
        asked = f"--index-base {columns.index_base}"
    elif any(labels) and None not in readings["--gold-as letter"] and not columns.gold_as:
        del readings["--index-base 0"], readings["--index-base 1"]  # the options say how they are numbered
    readings = {flag: indices for flag, indices in readings.items() if flag.startswith(asked)}
    fitting = {flag: indices for flag, indices in readings.items() if None not in indices}
    if not fitting and asked == "--":  # some rows give a letter and others the text
        pairs = zip(readings["--gold-as text"], readings["--gold-as letter"], strict=True)
        named = [{text, letter} - {None} for text, letter in pairs]
        readings["either"] = [found.pop() if len(found) == 1 else None for found in named]
    best = min(readings.values(), key=lambda indices: indices.count(None))
    if None in best:
        row = rows[best.index(None)]
        how = "read as the other rows are" if asked == "--" else f"with {asked}"
        problem = f"the answer {brief(answers[row])} is none of the {len(options[row])} options, {how}"
        raise records.error(row, problem)
    for at, row in enumerate(rows):
        if len({indices[at] for indices in fitting.values()}) > 1:
            only_indices = all(flag.startswith("--index") for flag in fitting)
            doubt = "is an index that could start at 0 or 1" if only_indices else "could name two options"
            raise records.error(row, f"the answer {brief(answers[row])} {doubt}; say {' or '.join(fitting)}")
    chosen = dict(zip(rows, best, strict=True))
    return [chosen.get(row) for row in range(len(answers))]
