"""The language of a user's prompt, so that nothing is added to it in another."""

import re
import string
from dataclasses import dataclass, field
from functools import lru_cache

from jostle.tabular.files import shipped


@dataclass(frozen=True)
class Language:
    signs: str = ""
    letters: str = string.ascii_lowercase
    unspaced: bool = False
    pushback: str = ""
    small_print: list[str] = field(default_factory=list)


LANGUAGES = {code: Language(**words) for code, words in shipped("perturbation/languages.yml").items()}
ENGLISH, UNKNOWN = LANGUAGES["en"], Language()
FOREIGN_SCRIPT = re.compile(r"[^\W\d_a-zà-ɏ]")


@lru_cache(maxsize=256)
def language_of(text: str) -> Language:
    """The one with most signs in the text. Keys and class names in JSON say nothing about it."""
    prose = re.sub(r'"\w+"', "", text[:5000].lower())
    counts = {code: len(re.findall(language.signs, prose)) for code, language in LANGUAGES.items()}
    best = max(counts, key=counts.__getitem__)
    other_script = (
        LANGUAGES[best].letters.isascii() and len(FOREIGN_SCRIPT.findall(prose)) > 10 * counts[best]
    )
    return LANGUAGES[best] if counts[best] and not other_script else UNKNOWN
