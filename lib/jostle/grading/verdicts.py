"""From a response to its verdict."""

import numpy as np

from jostle.core.seeding import rng_for
from jostle.core.types import Item, Response, Verdict
from jostle.grading import extract


def canonical_gold(item: Item) -> str | None:
    return None if item.gold is None else extract.normalise(str(item.gold))


def grade(response: Response) -> Verdict:
    item, gold = response.item, canonical_gold(response.item)
    status, chosen = read(response)
    if not isinstance(chosen, int):
        return Verdict(status, chosen, None if gold is None else chosen == gold, shown_label=chosen)
    prediction = str(same_option(item, chosen))
    correct = None if gold is None else prediction == gold
    return Verdict(status, prediction, correct, shown_label=response.prompt.labels[chosen])


def same_option(item: Item, index: int) -> int:
    """Options with the same text are one answer, and the right one if any of them is."""
    text = item.choices[index]
    return item.gold if isinstance(item.gold, int) and text == item.gold_text else item.choices.index(text)


def draw(logprobs: np.ndarray, temperature: float, seed: int) -> int:
    """A draw from softmax(logprobs / temperature), by the Gumbel trick: the largest, at temperature 0."""
    return int(np.argmax(logprobs + temperature * rng_for(seed).gumbel(size=len(logprobs))))


def read(response: Response) -> tuple[str, int | str | None]:
    """The status, and the index of the option chosen or the text of a free-form answer."""
    answer, order = response.answer, list(response.prompt.order)
    choices, labels = ([each[i] for i in order] for each in (response.item.choices, response.prompt.labels))
    if answer.error is not None:
        return "error", None
    if answer.logprobs is not None:
        shown = np.asarray(answer.logprobs, dtype=np.float32)[order]  # a tie goes to the first shown
        repeated = [label in labels[:place] for place, label in enumerate(labels)]
        shown[repeated] = -np.inf  # one text, one chance
        if not np.isfinite(shown.max()):
            return "unreadable", None
        return "ok", order[draw(shown, response.temperature, response.seed)]
    reply = answer.reply or ""
    if extract.after_thinking(reply) is None:
        return "truncated", None
    chosen: int | str | None
    if choices:
        if answer.cut_off:
            reply = extract.trusted_part(reply, [] if response.step_by_step else [*labels, *choices])
        position = extract.extract_answer(reply, choices, () if labels == choices else labels)
        chosen = None if position is None else order[position]
    else:
        on_the_way = response.step_by_step and not extract.trusted_part(reply, [])
        unfinished = answer.cut_off and (on_the_way or "\n" not in reply.strip())
        chosen = None if unfinished else extract.extract_text(reply)
    if chosen is None:
        return "truncated" if answer.cut_off else "unreadable", None
    return "ok", chosen
