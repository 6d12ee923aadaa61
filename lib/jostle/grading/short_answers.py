"""Read a short free-form answer, alone or inside a sentence."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from jostle.grading.cleaning import CUT, WINDOW, normalise, sentences, undecorated
from jostle.grading.layers import declines, is_denied, read_reply
from jostle.grading.lexicon import LETTER, WORDS, any_of
from jostle.grading.numerals import IN_WORDS, NUMBER, bare_number
from jostle.grading.option_readers import ChoiceReader, ClassReader

WORD = re.compile(rf"(?:(?<![\w)])-)?\d+(?:[.,]\d+)*(?:st|nd|rd|th)?|{LETTER.replace('0-9', '')}+[+#]*|\w")
FILLER = re.compile(
    rf"^(?:[\s:,>#]|{any_of('filler')}[ ,:]|{any_of('pleasantry')}, |(?:Not|I)\b[^.]{{0,60}}? but )*"
)
PLEASANTRY = re.compile(
    rf"{any_of('pleasantry', 'farewell')}(?:\W*$| (?:for|you|this|that|if|to|helps)\b)|Not \w+$"
)
COPULA = re.compile(r" (?:is|are|was|were|ist|est|es)(?: \w+ (?:by|in|on))?:? ")
NAME = re.compile(r"(?!The )((?:[A-Z]\w+ )+)([a-z]+ .+)")
REMARK = re.compile(r",? (?:because|since|although|though|not|I think|I believe)\b")
OR = re.compile(rf"{any_of('or')} \0|\0,? {any_of('or')} (?!so\b)")
# Text that was pasted from a page loses spaces ("byLulu") and keeps footnotes ("in 19731.").
RUN_TOGETHER = re.compile(r"[A-Z1-5](?:(?<=[a-z][A-Z])|(?<=\D[12]\d{3}[1-5])(?=[1-5]{0,2}\.(?!\d)))")
SENTENCE_END = re.compile(r"\n|(?<=\w\w[.!?])(?<![A-Z][a-z]\.) +(?=[A-Z])|(?<=\d\.) ")  # not after initials
ACCENT = re.compile("[\u0300-\u036f]")
SMALL_WORDS = set(WORDS["small"])
OPTIONS = (("no", "yes"), ("false", "true"), tuple(ascii_uppercase.lower()))


def fold(text: str) -> str:
    """Lower case, with no accents, and with numbers in digits."""
    text = ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return IN_WORDS.sub(lambda words: key_number(words[0]), text)


def key_number(text: str) -> str:
    return bare_number(text) or text


def canonical_text(text: str) -> str:
    text = normalise(text)
    return key_number(text) if len(text) < 40 and text[-1:].isdigit() else text


@lru_cache(maxsize=2**14)
def stem(word: str) -> str:
    if word[0].isdigit():
        return re.sub(r",|\.0+$|[a-z]+", "", word)
    return word.removesuffix("s") if len(word) > 4 else word


@lru_cache(maxsize=4096)
def key_words(text: str) -> list[str]:
    words = [stem(word) for word in WORD.findall(fold(text))]
    return [word for word in words[:-1] if word not in SMALL_WORDS] + words[-1:]


@lru_cache(maxsize=4096)
def squeezed(text: str) -> str:
    return normalise(undecorated(text)).replace(" ", "").replace("dfrac", "frac")


def affirms(text: str, spelling: str) -> bool:
    """Whether the spelling's words stand together in the folded text: in order, unless they hold a number."""
    wanted = key_words(spelling)
    if not wanted or not all(word in text.replace(",", "") for word in (wanted[0], wanted[-1])):
        return False
    tokens = [token for token in WORD.finditer(text) if token[0] not in SMALL_WORDS or token[0] in wanted]
    words, any_order = [stem(token[0]) for token in tokens], any(map(str.isdigit, wanted))
    is_name = len(wanted) == 3 == len(spelling.split()) and spelling.istitle() and not any_order
    for first in (place for place, word in enumerate(words) if word in (wanted if any_order else wanted[:1])):
        near = words[first : first + len(wanted) + (len(wanted) > 1)]  # one more word may come between
        rest = iter(near)
        lacks_middle_name = is_name and near[:2] == wanted[::2]
        if lacks_middle_name or all(word in (near if any_order else rest) for word in wanted):
            start, end = tokens[first].start(), tokens[first + near.index(wanted[-1])].end()
            before = text[max(0, start - 16) : start]
            hedged = len(text) < 100 and OR.search(f"{before}\0{text[end:]}")
            longer = before.endswith(" ") and before[:-1].rpartition(" ")[2] in WORDS["compound"]
            if not (hedged or longer or is_denied(text, start, end)):
                return True
    return False


class TextReader:
    """Reads `gold` if any of its spellings is affirmed; else what was said instead."""

    def __init__(self, spellings: Sequence[str] = (), question: str = "") -> None:
        self.spellings, self.question = spellings, question
        self.gold = normalise(spellings[0]) if spellings else None

    def is_right(self, text: str) -> bool:
        if any(len(text) < 3 * len(each) + 9 and squeezed(text) == squeezed(each) for each in self.spellings):
            return True
        worded = [each for each in self.spellings if not {*"\\^="} & {*each}]  # a formula must match whole
        forms = map(fold, dict.fromkeys((text, RUN_TOGETHER.sub(r" \g<0>", text))))
        return any(affirms(form, spelling) for form in forms for spelling in worded)

    def gist(self, sentence: str) -> str:
        """What a sentence gives as the answer: "Sydney", from "I think the capital is Sydney"."""
        text = re.split(r" \(| - |, which ", REMARK.split(FILLER.sub("", sentence))[0])[0]
        asked = set(key_words(self.question[-WINDOW:])) if text.count(" ") > 1 else set()
        if (name := NAME.match(text)) and asked.issuperset(key_words(name[2])):
            return name[1]  # the rest repeats the question
        if len(sides := COPULA.split(text, maxsplit=1)) == 2:
            left, right = (len(asked & set(key_words(each))) + (each[:4].lower() == "the ") for each in sides)
            return text if left == right else sides[left > right]
        return text

    def stated(self, text: str, loosely: bool) -> str | None:
        sentence, *more = SENTENCE_END.split(undecorated(text), maxsplit=1)
        is_remark = sentence[:1].islower() and len(sentence) > 30 and not loosely
        return (
            None
            if is_remark or CUT in sentence or (more and PLEASANTRY.match(sentence))
            else self.unmarked(sentence)
        )

    def unmarked(self, text: str) -> str | None:
        text = undecorated(text)
        if text.endswith(CUT):  # only a first line that was finished can be trusted
            text = text.partition("\n")[0] if "\n" in text else ""
        if not re.search(r"\w|^[^.?]+$", text) or not (said := sentences(text)):
            return None
        said = [each for each in said if not PLEASANTRY.match(each) and each[-1] not in ":?"] or said[-1:]
        if options := next((each for each in OPTIONS if self.gold in each and len(self.spellings) == 1), ()):
            # Yes, no or a letter can be found in any text, so they are read as options.
            reader = ClassReader(options, ()) if len(options) == 2 else ChoiceReader(options, ascii_uppercase)
            return options[int(found)] if (found := reader.unmarked(text)) else self.instead(said)
        if len(text) < 100 and NUMBER.fullmatch(self.gold or "") and (number := bare_number(text)):
            return self.gold if number in map(key_number, self.spellings) else number
        return self.gold if self.is_right(self.other_name(said) or text) else self.instead(said)

    def other_name(self, said: list[str]) -> str | None:
        """The opening, if it answers with another name: the gold may then come up later only as a remark."""
        opening = REMARK.split(said[0])[0]
        if len(opening) > 50 or [opening] == said or normalise(said[-1]) == self.gold:
            return None
        name = "" if opening.startswith("Not ") else self.gist(said[0])
        return opening if name.istitle() and name.count(" ") < 3 and not self.is_right(name) else None

    def instead(self, said: list[str]) -> str | None:
        """The gist of a reply that opens with a short answer; any other reply, whole."""
        gist = self.gist(said[0])
        if declines(said[0]) or gist.lower().rstrip(".") in WORDS["blank"]:
            return None
        gist = canonical_text(gist if len(said) == 1 or gist.count(" ") < 4 else " ".join(said))
        return f"not {gist}" if gist == self.gold else gist or None


def extract_text(reply: str) -> str | None:
    """A reply's short free-form answer, normalised, or None."""
    return read_reply(reply, TextReader())[0]
