"""Turn an item and a configuration into a prompt, for any model."""

from jostle.core.task import Sample
from jostle.core.types import Item, Message, Prompt
from jostle.perturbation.design import FACTORS, Config
from jostle.perturbation.draft import Draft
from jostle.perturbation.options import show_options


def build_prompt(
    sample: Sample,
    item: Item,
    config: Config,
    seed: int = 0,
    context_number: int = 0,
    system: str | None = None,
) -> Prompt:
    """Let each factor that is not at its default change the draft, then lay it out."""
    draft = Draft(sample, item, config, seed, context_number)
    for name, level in config.changes.items():
        if apply := FACTORS[name].apply:
            apply(draft, level)
    lines, labels = show_options(draft, item, draft.order)
    messages = [*([("system", system)] if system else []), *lay_out(draft, lines)]
    return Prompt(tuple(messages), tuple(labels), tuple(draft.order), draft.order_kept)


def lay_out(draft: Draft, option_lines: list[str]) -> list[Message]:
    """The instruction, the demonstrations as earlier turns, and then the item."""
    cased, context, messages = draft.cased, draft.context, []
    heading = cased(draft.sample.task.frame.field)
    for demo in draft.demos:
        lines, labels = show_options(draft, demo, list(range(len(demo.choices))))
        right = ", ".join(labels[gold] for gold in demo.golds if isinstance(gold, int)) or str(demo.golds[0])
        messages += [
            ("user", "\n".join([f"{heading}: {demo.text}", *lines, cased("Answer:")])),
            ("assistant", right),
        ]
    parts = [
        context.get("before"),
        f"{heading}: {draft.text}",
        *option_lines,
        context.get("after"),
        cased(draft.cue),
    ]
    messages.append(("user", "\n".join(filter(None, parts))))
    own = isinstance(draft.config.instruction, str)  # nothing is added to a text given as the level
    instruction = draft.instruction if own else f"{draft.instruction} {draft.brevity}".strip()
    opening = [context.get("start"), cased(instruction), messages[0][1]]
    return [("user", "\n\n".join(filter(None, opening))), *messages[1:]]
