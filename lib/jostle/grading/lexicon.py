"""The words of `words.yml`, as lists and as patterns."""

import re
from importlib.resources import files
from itertools import groupby

import yaml

WORDS: dict[str, list[str]] = {
    role: [word.strip('"') for line in languages.values() for word in line.lower().split(", ")]
    for role, languages in yaml.safe_load(files(__package__).joinpath("words.yml").read_bytes()).items()
}
LETTER = "[0-9A-Za-zÀ-ÖØ-öø-ʯͰ-ۿ]"  # of a script that puts spaces between its words


def any_of(*roles: str) -> str:
    """A pattern for any whole word of these roles, in any case. A comma may come before a space in one."""

    def rest(word: str) -> str:
        return re.escape(word[1:]).replace(r"\ ", ",? ") + (r"\b" if re.match(LETTER, word[-1]) else "")

    words = sorted({word for role in roles for word in WORDS[role]}, key=lambda w: (w[0], -len(w), w))
    spaced: list[str] = []
    unspaced: list[str] = []
    # Branching on the first letter is several times as fast as trying every word.
    for (first, is_letter), group in groupby(words, key=lambda word: (word[0], len(word) == 1)):
        ending = f"(?i:{'|'.join(map(rest, group))})"
        cases = sorted({first, first if is_letter else first.upper()})  # the Italian "e" is not option E
        (spaced if re.match(LETTER, first) else unspaced).extend(case + ending for case in cases)
    other_scripts = f"|(?=[^\\0-ۿ])(?:{'|'.join(unspaced)})" if unspaced else ""
    return rf"(?:\b(?:{'|'.join(spaced)}){other_scripts})"
