"""Read one option, a class, or several options. What is read is their positions among those shown."""

import re
from collections.abc import Sequence

from jostle.core.types import letter
from jostle.grading.cleaning import CUT, WINDOW, Doubt, first_sentence, sentences, undecorated
from jostle.grading.layers import declines, read_reply
from jostle.grading.lexicon import WORDS, any_of
from jostle.grading.mentions import FILLER, TOKEN, Options, plain
from jostle.grading.numerals import in_digits
from jostle.grading.quantities import NumberReader
from jostle.grading.structure import ASIDE

DECIDES = re.compile(rf"{any_of('pick', 'approval')}|(?:^|, ){any_of('conclusion')}")
DESCRIBES = re.compile(r"(?:\w+ )?\(?[A-Z]\)? (?:is|has|would|seems)\b")
OR, REASON = re.compile(rf" {any_of('or')} "), re.compile(rf" {any_of('reason')} ")
LAST_CLAUSE = re.compile(rf":|, (?:it|this)\b|{any_of('conclusion', 'contrast')}")
SEPARATORS = re.compile(rf"(?:[\s,;&/+'\[\]().]|(?<= ){any_of('and')} )+")
SCALE = r"\b{low} ?(?:\([^()]*\) )?(?:-|to|bis|a|à) ?{high}\b|(?:/|\b{of}) ?{high}\b|\b{high}-point"


class ChoiceReader(Options):
    def only_one(self, sentence: str) -> int | None:
        """The one option that a sentence affirms, or that its main clause does."""
        found = set() if sentence.endswith("?") else self.mentioned(sentence)
        for clause in (REASON.split(sentence)[0], LAST_CLAUSE.split(sentence)[-1]):
            if len(found) > 1 and not OR.search(sentence):
                found = self.mentioned(clause.strip()) or found
        return found.pop() if len(found) == 1 else None

    def stated(self, text: str, loosely: bool) -> str | None:
        line = text.partition("\n")[0].replace(CUT, "").strip()
        bare = undecorated(line)
        if (found := self.exactly(line)) is None and (found := self.opening_label(bare)) is None:
            sentence = first_sentence(bare)
            opening = re.split("[,;(]", REASON.split(FILLER.sub("", sentence))[0])[0].strip()
            found = self.only_one(sentence) if loosely or self.exactly(opening) is not None else None
        return None if found is None else str(found)

    def without_list(self, lines: list[str]) -> list[str]:
        """Lines that go through the options are no answer, though one may stand before or after them."""
        heads = {}
        for place, line in enumerate(lines if len(lines) > 1 else ()):
            head = self.label_at(TOKEN.match(line))
            if head is not None or (head := self.exactly(re.sub(r"^\d+[.)] |:.*", "", line))) is not None:
                heads[place] = head
        if len(set(named := list(heads.values()))) > 1:
            if len(named) > 2 and named[0] >= named[1]:
                del heads[min(heads)]
            elif named[-1] in named[:-1]:
                del heads[max(heads)]
            return [line for place, line in enumerate(lines) if place not in heads]
        return lines

    def opening(self, line: str) -> int | None:
        """The label that opens a reply, unless what follows names another option, or declines to."""
        if (found := self.exactly(line)) is None and (found := self.opening_label(line)) is not None:
            rest = REASON.split(first_sentence(re.sub(r"^\w+[.:)] |.*", "", line, count=1)))[0]
            others = self.mentioned(rest) - {found} if self.names[found] not in plain(line) else ()
            if others or re.search(r"^\W*A\W.* B\W.* C\W", line) or (line[:2] == "A:" and declines(rest)):
                return self.exactly(rest) if rest in self.labels else Doubt.arise()
        return found

    def in_prose(self, said: list[str]) -> int | None:
        """The last sentence that decides; or else the first that names an option; or else the last."""
        said = [each for each in said[:10] + said[10:][-10:] if not declines(each)]
        said = [each for each in said if not ASIDE.match(each)] or said
        if sum(bool(DESCRIBES.match(each)) for each in said) > 1:  # the options are gone through in turn
            said = [each for each in said if not DESCRIBES.match(each) or DECIDES.search(each)]
        labelled = next((each for each in said[:4] if any(True for _ in self.by_label(each))), None)
        deciding = [each for each in said[::-1] if DECIDES.search(each)]
        if labelled:  # a label outranks an option's text
            deciding = [each for each in deciding if set(self.by_label(each))]
        short = next((place for place, each in enumerate(said) if len(each) > 20 and each[-1] != ":"), 3)
        closing = [each for each in said[-1:] if self.exactly(each) is not None or LAST_CLAUSE.match(each)]
        opening = [labelled, *closing] if labelled else [*closing, *said[: short + 1]]
        found = map(self.only_one, [*deciding, *opening, *said[-1:]])
        return next((position for position in found if position is not None), None)

    def unmarked(self, text: str) -> str | None:
        lines = [line[:WINDOW].strip(" -•") for line in undecorated(text).split("\n") if line.strip()]
        if CUT in text:  # an option named on the way is no answer
            found = self.exactly(re.split(f"[.,:;){CUT}]", lines[0])[0])
        elif (found := self.exactly(text[:WINDOW]) if len(lines) < 2 else None) is None:
            lines = self.without_list(lines[:100] + lines[100:][-100:])
            if lines and (DESCRIBES.match(lines[0]) or (found := self.opening(lines[0])) is None):
                found = self.in_prose(sentences("\n".join(lines)))
        return None if found is None else str(found)


class ClassReader(ChoiceReader):
    """Yes and no have their synonyms, and classes that are numbers are read as ratings."""

    def exactly(self, line: str) -> int | None:
        found = super().exactly(line)
        for synonyms in (WORDS["yes"], WORDS["no"]) if found is None else ():
            if plain(line).partition(",")[0] in synonyms:
                return next((place for place, name in enumerate(self.names) if name in synonyms), None)
        return found

    def mentioned(self, sentence: str) -> set[int]:
        ratings = [re.sub(r"\.0$| stars?$", "", name) for name in self.names]
        if self.labels or not ratings or not all(re.fullmatch(r"-?\d{1,9}", each) for each in ratings):
            return super().mentioned(sentence)
        scale = SCALE.format(low=min(ratings, key=int), high=max(ratings, key=int), of=any_of("out_of"))
        text = re.sub(scale, "", in_digits(re.sub("[★⭐]+", lambda stars: str(len(stars[0])), sentence)))
        rating = NumberReader().in_sentence(text.replace("out of", "or"))  # on another scale, it is in doubt
        return {ratings.index(rating)} if rating in ratings else set()


class SeveralReader(ChoiceReader):
    def listed(self, text: str) -> set[int]:
        if (found := self.exactly(text)) is not None:
            return {found}
        parts = (
            list(text) if text.isalpha() and text.isupper() else list(filter(None, SEPARATORS.split(text)))
        )
        if self.labels and all(len(part) == 1 or part in self.labels for part in parts):
            return {Doubt.arise() if (each := self.exactly(part)) is None else each for part in parts}
        return Doubt.arise() if OR.search(text) or CUT in text else self.mentioned(REASON.split(text)[0])

    def stated(self, text: str, loosely: bool) -> str | None:
        lines = [line.strip(" -•") for line in undecorated(text[:WINDOW].partition("\n\n")[0]).split("\n")]
        found = set()
        for line in lines:  # a list, with a line for each
            if (head := self.exactly(re.sub(r"(?<=\w[.)]) .*", "", line))) is None:
                break
            found.add(head)
        if len(found) < 2:
            found = self.listed(first_sentence(re.sub(r"\b(\w)\. (?=[a-z])", r"\1) ", lines[0])))
        return ",".join(map(str, sorted(found))) or None

    def unmarked(self, text: str) -> str | None:
        last = next((each for each in reversed(sentences(text[-WINDOW:])) if not declines(each)), None)
        if not last or CUT in text:
            return None
        if DECIDES.search(last) and (found := self.stated(last, True)):
            return found
        found = self.stated(text.partition(":\n")[2].strip() or text, True) or self.stated(last, True)
        is_copy = found and found.count(",") + 1 == len(self.choices) <= text.count("\n") + 1
        return None if is_copy else found


def extract_answer(
    reply: str | None, choices: Sequence[str], labels: Sequence[str] | None = None
) -> int | None:
    """The index of the choice that a reply gives, or None.

    `labels` are the labels shown beside the choices: A, B, C unless stated, and `()` for none.
    The rules are those of the `choice` grader.

    >>> jostle.extract_answer("I think it is **B**.", ["tin", "zinc"])
    1
    """
    labels = [letter(position) for position in range(len(choices))] if labels is None else labels
    found, _ = read_reply(reply or "", (ChoiceReader if labels else ClassReader)(choices, labels))
    return None if found is None else int(found)
