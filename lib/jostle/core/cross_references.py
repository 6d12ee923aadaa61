"""Options that point at other options, whose meaning a new order or new labels would change."""

import re
from collections.abc import Sequence
from importlib.resources import files

import yaml

BY_PLACE = re.compile(
    r"\b(of|the|choices?|options?|answers?|listed) (above|below|preceding|foregoing|previous)\b"
    r"|\b(all|none|both|neither|any) (of )?(the )?above\b|\babove (are|is)\b|^(both|neither|all)\.?$"
    r"|\b(all|none|both|neither|any) of (these|those|the (other )?(options|choices|answers))\b"
    r"|\b(first|second|third|last) (two |three )?(options?|choices?|answers?)\b",
    re.IGNORECASE,
)
BY_PLACE_ELSEWHERE = yaml.safe_load(files("jostle.core").joinpath("cross_references.yml").read_bytes())
LABELS_ELSEWHERE = re.compile(
    r"(?<![A-Za-z])[A-J] ?(und|oder|et|ou|y|o|e|en|и|или|[和与與及或と、와과]) ?[A-J](?![A-Za-z])"
)
LABEL = r"\(?[A-Ja-j][.)]?"
BY_LABEL = re.compile(
    rf"(?<![\w'^]){LABEL}(,| ?&|,? (and|or|nor|but not)) {LABEL}(?=\s*($|[.,;]|(and|or|are|is|only|above)\b))"
    rf"|\b([Oo]ptions?|[Cc]hoices?|[Aa]nswers?|[Ss]ame as) \(?[A-J]\b|^([Oo]nly {LABEL}|{LABEL} only)\.?$"
    r"|^([Bb]oth|[Nn]either|[Ee]ither) \(?[1-9]\)? (and|nor|or) \(?[1-9]\)?"
)


ANY_PLACE = re.compile("|".join([BY_PLACE.pattern, *BY_PLACE_ELSEWHERE.values()]), re.IGNORECASE)


def names_other_options(choices: Sequence[str]) -> bool:
    """Whether an option points at others ("all of the above", "both A and B"). It errs towards yes."""
    return any(map(ANY_PLACE.search, choices)) or names_labels(choices)


def names_labels(choices: Sequence[str]) -> bool:
    return any(BY_LABEL.search(choice) or LABELS_ELSEWHERE.search(choice) for choice in choices)
