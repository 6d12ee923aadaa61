"""Small tasks that ship with the package, from easy to hard for a small model.

`reviews` and `facts` are model-written and model-labelled; `lookup` and `sums` are labelled by construction.
"""

from collections.abc import Callable

from jostle.core.seeding import digest
from jostle.core.task import Task
from jostle.core.types import Item
from jostle.sampling.benchmarks import mixed_item
from jostle.sampling.frames import MULTIPLE_CHOICE, SENTIMENT
from jostle.tabular.files import shipped

ITEMS = "sampling/bundled.yml"
N_CONSTRUCTED = 44  # 40 to ask, and 4 to hold out as demonstrations


def reviews() -> Task:
    classes, texts = ("negative", "positive"), shipped(ITEMS)["reviews"]
    items = (Item(text, classes, gold) for gold, name in enumerate(classes) for text in texts[name])
    return Task("reviews", SENTIMENT, tuple(items))


def facts() -> Task:
    items = (mixed_item(question, right, wrong) for question, right, *wrong in shipped(ITEMS)["facts"])
    return Task("facts", MULTIPLE_CHOICE, tuple(items))


def lookup() -> Task:
    """Find one stated fact among three."""

    def three(words: str, number: int) -> list[str]:
        return sorted(words.split(), key=lambda word: digest(number, word))[:3]

    items = []
    for number in range(N_CONSTRUCTED):
        people = three("Anna Ben Carla David Emma Frank Grace Henry Julia Leo Maria Peter", number)
        things = three("ball book camera coat drum hat kite lamp map pencil ring watch", number)
        story = " ".join(f"{who} has a {what}." for who, what in zip(people, things, strict=True))
        asked = number % 3
        right = things.pop(asked)
        items.append(mixed_item(f"{story} What does {people[asked]} have?", right, things))
    return Task("lookup", MULTIPLE_CHOICE, tuple(items))


def sums() -> Task:
    """Add two numbers. The right sum is the smallest option as often as the largest."""
    items = []
    for number in range(N_CONSTRUCTED):
        a, b = 11 + number, 12 + number * 17 % 37
        wrong = [str(a + b + 2 * (step - number % 4)) for step in range(4) if step != number % 4]
        items.append(mixed_item(f"What is {a} plus {b}?", str(a + b), wrong))
    return Task("sums", MULTIPLE_CHOICE, tuple(items))


BUNDLED: dict[str, Callable[[], Task]] = {task.__name__: task for task in (reviews, lookup, facts, sums)}
