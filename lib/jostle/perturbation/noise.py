"""Noise in an item's text. Each function takes the text, a generator and, if it has one, a strength."""

import inspect
import re
import string
from collections.abc import Callable
from typing import Annotated, Any

from numpy.random import Generator
from pydantic import PlainValidator

from jostle.core.errors import JostleError, one_line, unknown
from jostle.core.factor import Factor, quoted, split_level
from jostle.core.functions import FUNCTION_PATH, import_function
from jostle.perturbation.draft import Draft

MAX_STRENGTH = 10_000  # a share goes up to 1
# A slip in one of these could change the question.
MEANING_WORDS = re.compile(
    r"never|neither|none|nothing|nobody|cannot|without|except|least|false|unless|zero|three|four|five|seven"
    r"|eight|nine|eleven|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|\w+illion"
)
MEANING_CHARACTERS = "一二两兩三四五六七八九十百千万萬亿億不没沒无無非未否别別ないませんず"
UNSPACED = rf"(?![{MEANING_CHARACTERS}])[ぁ-ゖァ-ヺ一-鿿]"
UNSPACED_PAIR = re.compile(rf"({UNSPACED})(?!\1){UNSPACED}")


def change_some(
    text: str, spots: list[re.Match[str]], share: float, rng: Generator, change: Callable[[str], str]
) -> str:
    """Apply `change`, which keeps the length, to that share of the spots: at least one, unless it is 0."""
    count = max(1, round(share * len(spots))) if share else 0
    characters = list(text)
    for index in rng.permutation(len(spots))[:count]:
        spot = spots[index]
        characters[spot.start() : spot.end()] = change(spot.group())
    return "".join(characters)


def plain_words(text: str, min_length: int) -> list[re.Match[str]]:
    """Lower-case words. Names, numbers, units and formulas carry the answer too often to be touched."""
    pattern = rf"(?<!\S)[a-z]{{{min_length},}}(?=[.,;:!?]?(?:\s|$))"
    return [word for word in re.finditer(pattern, text) if not MEANING_WORDS.fullmatch(word.group())]


def tabs(text: str, rng: Generator, share: float = 0.2) -> str:
    """Turn a share of the spaces into tabs."""
    return change_some(text, list(re.finditer(" ", text)), share, rng, lambda _: "\t")


def affix(text: str, rng: Generator, length: float = 8) -> str:
    """Put a random string of that many letters and digits before the text, and another after it."""
    alphabet = list(string.ascii_letters + string.digits)
    before, after = ("".join(rng.choice(alphabet, int(length))) for _ in range(2))
    return f"{before} {text} {after}" if length else text


def swap_inside(word: str, rng: Generator) -> str:
    at = rng.choice([i for i in range(1, len(word) - 2) if word[i] != word[i + 1]])
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def typos(text: str, rng: Generator, share: float = 0.15) -> str:
    """Swap two neighbouring inner letters in a share of the longer words."""
    words = [word for word in plain_words(text, 5) if len(set(word.group()[1:-1])) > 1]
    return change_some(text, words, share, rng, lambda word: swap_inside(word, rng))


def typos_in_any_script(text: str, rng: Generator, share: float = 0.15) -> str:
    """Chinese and Japanese have no spaces, so there a word is taken to be two characters, which swap."""
    if text.isascii():
        return typos(text, rng, share)
    words = re.finditer(r"(?<![^\s¿¡])[^\W\d_]{5,}(?=[.,;:!?]?(?:\s|$))", text)
    spots = [
        w for w in words if w[0].islower() and len(set(w[0][1:-1])) > 1 and not MEANING_WORDS.fullmatch(w[0])
    ]
    spots = [w for w in spots if not UNSPACED_PAIR.search(w[0])] + list(UNSPACED_PAIR.finditer(text))
    return change_some(text, spots, share, rng, lambda w: w[::-1] if len(w) == 2 else swap_inside(w, rng))


def capitals(text: str, rng: Generator, share: float = 0.2) -> str:
    """Write a share of the words in capitals."""
    return change_some(text, plain_words(text, 4), share, rng, str.upper)


NOISES: dict[str, Callable[..., str]] = {noise.__name__: noise for noise in (tabs, affix, typos, capitals)}


def strength_of(name: str) -> inspect.Parameter | None:
    return next(iter(list(inspect.signature(NOISES[name]).parameters.values())[2:]), None)


def check_noise(level: Any) -> Any:
    if callable(level) or level == "none":
        return level
    if (
        isinstance(level, str)
        and re.fullmatch(FUNCTION_PATH, level)
        and level.partition(":")[0] not in NOISES
    ):
        return import_function(level, "perturbation")
    name, given = split_level(level if isinstance(level, str) else repr(level))
    if name not in NOISES:
        raise unknown("value", name, ["none", *NOISES])
    if given and not (strength := strength_of(name)):
        raise JostleError(f"{name} has no strength to give")
    if (
        given
        and strength
        and not 0 <= given[0] <= (largest := 1 if strength.name == "share" else MAX_STRENGTH)
    ):
        raise JostleError(f"the strength in {level!r} must be from 0 to {largest}")
    return level


def noise_name(level: Any) -> str:
    if isinstance(level, str):
        return level
    return getattr(level, "__name__", None) or getattr(level, "func", type(level)).__name__


def add_noise(draft: Draft, level: Any) -> None:
    name, strength = split_level(noise_name(level))
    if callable(level):
        draft.edit(lambda text: users_noise(level, name, text, draft))
    else:  # without a template, the prompts stay those that are in users' caches
        noise = typos_in_any_script if name == "typos" and draft.template else NOISES[name]
        draft.edit(lambda text: noise(text, draft.rng("noise", name), *strength))


def users_noise(function: Callable[..., str], name: str, text: str, draft: Draft) -> str:
    second = list(inspect.signature(function).parameters.values())[1:2]
    wants_rng = any(
        p.name == "rng" or (p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty) for p in second
    )
    try:
        changed, again = (
            function(text, draft.rng("noise", name)) if wants_rng else function(text) for _ in range(2)
        )
    except Exception as error:
        raise JostleError(
            f"noise function {name} failed on item {draft.item.id}: {one_line(error)}"
        ) from error
    if not isinstance(changed, str):
        raise JostleError(f"noise function {name} must return text, not {type(changed).__name__}")
    if changed != again:  # the prompts that are saved must be the ones that were asked
        raise JostleError(
            f"noise function {name} is not repeatable; take a second argument, rng, and draw from it"
        )
    return changed


def explain_noise(level: str) -> str:
    name, _, given = level.partition(":")
    if name not in NOISES:
        return level
    how_hard = (
        f", {strength.name} {float(given or strength.default):g}" if (strength := strength_of(name)) else ""
    )
    return f"{name}{how_hard}. {NOISES[name].__doc__ or ''}"


NOISE = Factor(
    "noise", "none", Annotated[str | Callable[..., str], PlainValidator(check_noise)],
    about="slips in the text", phrase="{} in the text",
    levels=quoted(["none", *(f"{n}:{s.default}" if (s := strength_of(n)) else n for n in NOISES)]),
    notes="Touches the item's text only. The number is the strength, and may be left out: a share of the "
    "spaces or words, or the length of the random string put before and after. Typos and capitals spare "
    "names, numbers and negations. A level may also be `package.module:function`.",
    apply=add_noise, stored=noise_name, explain=explain_noise,
)  # fmt: skip
