"""Which runs asked the same items, and whether their ids can be trusted to pair them."""

from collections import Counter
from functools import cached_property

from jostle.core.errors import JostleError
from jostle.readers.logs import Run, Sample
from jostle.tabular.values import brief, fold

MOST = 0.8


class Items:
    """A run's items, indexed for comparison with another's."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.by_id: dict[str, Sample] = {}
        seen = set()
        for sample in run.samples:
            if (sample.id, sample.trial) in seen:
                raise JostleError(
                    f"{run.path}: two items have the same {run.id_field}; name another field with --id-field"
                )
            seen.add((sample.id, sample.trial))
            self.by_id.setdefault(sample.id, sample)

    @cached_property
    def contents(self) -> set[tuple[str, tuple[str, ...]]]:
        return set(map(_content, self.by_id.values()))

    @cached_property
    def option_sets(self) -> Counter[tuple[str, ...]]:
        return Counter(sample.option_set for sample in self.by_id.values())

    def recognises(self, other: Sample) -> bool:
        """Whether more than the id says that this is the same item: its text, or options all its own."""
        own = self.by_id[other.id]
        shorter, longer = sorted((fold(own.text), fold(other.text)), key=len)
        telling = own.choices and self.option_sets[own.option_set] == 1 and len(self.by_id) > 1
        return bool((shorter and shorter in longer) or (telling and own.option_set == other.option_set))


def _content(sample: Sample) -> tuple[str, tuple[str, ...]]:
    return fold(sample.text), sample.option_set


def group_runs(runs: list[Run], as_one: bool) -> list[list[Run]]:
    """The runs of each data set. Refuses to go on where a pairing is in doubt."""
    groups: list[list[Items]] = []
    for items in map(Items, runs):
        same = (group for group in groups if as_one or any(_same_items(other, items) for other in group))
        if group := next(same, None):
            for other in group:
                _check_pairing(other, items)
            group.append(items)
        else:
            groups.append([items])
    return [[items.run for items in group] for group in groups]


def _same_items(first: Items, second: Items) -> bool:
    smaller = min(len(first.by_id), len(second.by_id))
    if first.run.task == second.run.task or len(first.contents & second.contents) > MOST * smaller:
        return True
    if any(first.option_sets) != any(second.option_sets):  # multiple choice against free-form
        return False
    shared = [sample for sample in second.by_id.values() if sample.id in first.by_id]
    # A reworded item with no options of its own has only its id and its answer to be known by.
    alike = [sample for sample in shared if sample.gold_text == first.by_id[sample.id].gold_text]
    if any(sample.id.isdigit() for sample in shared) and len({sample.gold_text for sample in alike}) < 5:
        alike = []
    return max(sum(map(first.recognises, shared)), len(alike)) > MOST * len(shared)


def _check_pairing(first: Items, second: Items) -> None:
    both = f"cannot pair {first.run.path} with {second.run.path}"
    name_the_id = "name the field that identifies an item with --id-field"
    shared = [sample for sample in second.by_id.values() if sample.id in first.by_id]
    if not shared and (first.run.task != second.run.task or first.contents & second.contents):
        raise JostleError(f"{both}: they have no id in common; {name_the_id}")
    for sample in shared:
        own = first.by_id[sample.id]
        if _content(sample) != _content(own) and _content(sample) in first.contents:
            doubt = f"is a different item in each; {name_the_id}"
        elif (first.run.by_position or second.run.by_position) and not first.recognises(sample):
            doubt = (
                f"is only a row number, and its text differs; {name_the_id} "
                f"(--id-field {second.run.id_field} if the rows are in the same order)"
            )
        elif own.option_set != sample.option_set:
            doubt = f"has other options in each; name them with --choices-field, or {name_the_id}"
        elif own.only_labels and own.source != sample.source and own.prompt not in sample.prompt:
            doubt = "has options known only by letter, which may have moved; name them with --choices-field"
        elif own.gold_text != sample.gold_text:
            advice = "name the options with --choices-field" if own.only_labels else name_the_id
            doubt = f"has another right answer in each; {advice}"
        else:
            continue
        item = "an item" if first.run.secret or second.run.secret else f"the id {brief(sample.id)}"
        raise JostleError(f"{both}: {item} {doubt}")
