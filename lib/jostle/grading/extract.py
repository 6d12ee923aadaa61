"""Read the answer out of what a model wrote. Where a reply is in doubt, nothing is read."""

import re
import unicodedata
from collections.abc import Sequence

from jostle.core.types import letter

THINKING_ENDS = re.compile(r"</think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)
THINKING_STARTS = re.compile(r"<think(?:ing)?>|\[THINK\]|<\|channel\|>analysis", re.IGNORECASE)
NEW_QUESTION = re.compile(
    r"\n[ \t#*]*(?i:Question|Q|Passage|Review|Text|Request)(?: \d+)?:|[ \t]Question:"
    r"|\n\n[^\n]*\?\n\(?A[.)] [^\n]*\n\(?B[.)] |The following are multiple choice questions"
)
# Words that announce the answer, or correct it; the rest of their line is group 1.
ANNOUNCEMENT = re.compile(
    r"(?:(?<!wrong )(?<!incorrect )\b(?:answer|(?:correct|best|right) (?:option|choice))[\"'*_ ]*"
    r"(?:(?:is|would be|should be|must be)\b:?|[:=])"
    r"|\b(?:wait|no|actually), it(?:'s| is)(?= \(?\w+\)?\.?[ \t]*(?:\n|$))"
    r"|\\boxed\b|<answer>)(?=[\s*_]*([^\n]*))",
    re.IGNORECASE,
)
REFUSAL = re.compile(
    r"(?:i'?m |i am )?sorry,|as an ai\b|(?:i'?m|i am) (?:not sure|not able|unable)\b|i have no idea"
    r"|i (?:cannot|can't|don't|do not|won't) (?:say|know|tell|answer|help|determine|provide|be sure)\b"
)
SENTENCE_END = re.compile(r"(?:(?<=\w{4}[.!?])|(?<=\d[.!?]))\s+(?=[A-Z])")  # not after "St." or "J."
DECORATION = re.compile(
    r"\\(?:text(?:bf)?|math(?:bf|rm)|boxed)\b|\\[()\[\]]|</?answer>|[*$`{}\"“”]|(?<!\w)_+|_+(?!\w)"
)
FILLER = re.compile(
    r"(?:(?:definitely|clearly|probably|certainly|obviously|actually|therefore|then|thus|simply|most|likely|option"
    r"|choice|letter|the|it(?: is|'s)|i (?:think|believe|choose|pick|would say|would choose))"
    r"\b[\s,:]*|[\s:'>#])*",
    re.IGNORECASE,
)
NEGATED = re.compile(
    r"(?:\b(?:not|never|neither|nor|hardly|non|cannot|than|far from|anything but)|n['’]t)\b[^.,;:!?\n]*$"
)
AFTER_A_LABEL = re.compile(r"\s+(?:is|because|since|as|seems|which|and|or)\b")


def after_thinking(reply: str) -> str | None:
    """What follows the last thinking block, or None if one is still open."""
    visible = THINKING_ENDS.split(reply)[-1]
    return None if THINKING_STARTS.search(visible) else visible


def own_answer(reply: str) -> str:
    """The reply without its thinking, and without any further question that the model went on to invent."""
    return NEW_QUESTION.split((after_thinking(reply) or "").strip(), maxsplit=1)[0]


def normalise(text: str) -> str:
    """Free-form answers match whatever their case, spacing, leading article and surrounding punctuation."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    bare = re.sub(r"^(?:the|an?) (?=\w{2})", "", words.lstrip("\"'“‘*` ").rstrip("\"'”’*`.!?,;: "))
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", bare) or words


def extract_text(reply: str) -> str | None:
    """A short free-form answer: the last one announced, or else the first line."""
    text = own_answer(reply)
    line = next(filter(None, reversed(ANNOUNCEMENT.findall(text))), text.partition("\n")[0])
    line = SENTENCE_END.split(line, maxsplit=1)[0]
    if wrapped := re.fullmatch(r"\{(.*)\}[\s$.\\)\]]*|\$+(.+?)\$+\.?|\"(.*)\"\s*\}|(.*)</answer>.*", line):
        line = wrapped.group(wrapped.lastindex or 0)
    answer = normalise(line)
    return None if not answer or REFUSAL.match(answer.replace("’", "'")) else answer


def trusted_part(reply: str, options: Sequence[str]) -> str:
    """The part of a reply that was cut off which can be trusted: an option named on the way is no answer."""
    text = own_answer(reply)
    if ANNOUNCEMENT.search(text):
        return text
    opening = re.split(r"[.,:;)\n]", text, maxsplit=1)[0].lstrip("(")
    return text if plain(opening) in map(plain, options) else ""


def plain(text: str) -> str:
    return normalise(DECORATION.sub("", text))


def leading_label(text: str, labels: Sequence[str]) -> int | None:
    """The label that the text starts with, unless it is a word of a sentence or one of several."""
    any_label = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    found = re.match(rf"([(\[]\s*)?({any_label})(?![\w'’/+-]|[.,]\d|\.\w\.)(\s*[)\]])?", text, re.IGNORECASE)
    if not labels or not found:
        return None
    label, rest = found.group(2), text[found.end() :]
    if re.match(
        rf"(?:\s*,|,?\s*(?:or|and|/))\s*\(?(?:{any_label})\)?(?:\s*(?:$|[.,;])| (?:or|and|are)\b)", rest
    ):
        return None
    if re.match(r"\s+(?:is not|isn't|is wrong|is incorrect)\b", rest):
        return None
    in_sentence = not found.group(3) and re.match(r"\s+[^\W_]|\s*=", rest) and not AFTER_A_LABEL.match(rest)
    if in_sentence and (label not in labels or label in ("A", "I") or not label.isupper() or "=" in rest[:2]):
        return None
    return [each.casefold() for each in labels].index(label.casefold())


def mentioned_choice(text: str, choices: Sequence[str]) -> int | None:
    """The one option whose text is affirmed, other than as part of a longer option's."""
    text, names = plain(text), [plain(choice) for choice in choices]
    affirmed = set()
    any_name = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    for found in re.finditer(rf"(?<![\w-])(?<!\d\.)(?:{any_name})(?!\w|\.\d)", text) if any_name else ():
        name, before, after = (
            found.group(),
            text[max(0, found.start() - 60) : found.start()],
            text[found.end() :],
        )
        # "I have no idea" and "I cannot say" mention no option.
        stray = (name in ("no", "none") or len(name) == 1) and re.match(r" (?!it\b)\w", after)
        if not stray and not NEGATED.search(before) and not re.match(r" (?:is not|isn't|is wrong)\b", after):
            affirmed.add(names.index(name))
    return affirmed.pop() if len(affirmed) == 1 else None


def read_line(line: str, choices: Sequence[str], labels: Sequence[str]) -> int | None:
    text = DECORATION.sub("", line).strip()
    if text.rstrip(".") not in labels:
        for same in (str.strip, plain):  # options may differ in nothing but case
            names = [same(choice) for choice in choices]
            if same(line) in names:
                return names.index(same(line))
    label = leading_label(text[FILLER.match(text).end() :], labels)  # type: ignore[union-attr]
    return mentioned_choice(re.split(r"(?<=[.!?])\s", text)[0], choices) if label is None else label


def extract_answer(
    reply: str | None, choices: Sequence[str], labels: Sequence[str] | None = None
) -> int | None:
    """The index of the choice that a reply gives, or None.

    `labels` are the labels shown beside the choices: A, B, C unless stated, and `()` for none.
    The last announced answer wins ("Answer: C"); failing that, the first line, then the last.

    >>> jostle.extract_answer("I think it is **B**.", ["tin", "zinc"])
    1
    """
    labels = [letter(position) for position in range(len(choices))] if labels is None else labels
    text = own_answer(reply or "")
    if announced := ANNOUNCEMENT.findall(text):
        for line in reversed(announced):
            if (index := read_line(line, choices, labels)) is not None:
                return index
        return None
    lines = [line for line in text.splitlines() if line.strip()]
    starts = {leading_label(DECORATION.sub("", line).strip(), labels) for line in lines}
    if len(starts - {None}) > 1:  # a list of the options is no answer
        return None
    for line in lines[:1] + lines[1:][-1:]:
        if (index := read_line(line, choices, labels)) is not None:
            return index
    return None
