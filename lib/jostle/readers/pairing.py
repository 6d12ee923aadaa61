"""Which logs asked the same items, and whether their ids can be trusted to pair them."""

from collections import Counter
from functools import cached_property

from jostle.core.errors import JostleError
from jostle.readers.logs import Entry, Log
from jostle.tabular.values import brief, text_key

MOST = 0.8


class Items:
    """A log's items, indexed for comparison with another's."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.by_id: dict[str, Entry] = {}
        seen = set()
        for entry in log.entries:
            if (entry.id, entry.trial) in seen:
                raise JostleError(
                    f"{log.path}: two items have the same {log.id_field}; name another field with --id-field"
                )
            seen.add((entry.id, entry.trial))
            self.by_id.setdefault(entry.id, entry)

    @cached_property
    def contents(self) -> set[tuple[str, tuple[str, ...]]]:
        return set(map(_content, self.by_id.values()))

    @cached_property
    def option_sets(self) -> Counter[tuple[str, ...]]:
        return Counter(entry.option_set for entry in self.by_id.values())

    def recognises(self, other: Entry) -> bool:
        """Whether more than the id says that this is the same item: its text, or options all its own."""
        own = self.by_id[other.id]
        shorter, longer = sorted((text_key(own.text), text_key(other.text)), key=len)
        telling = own.choices and self.option_sets[own.option_set] == 1 and len(self.by_id) > 1
        return bool((shorter and shorter in longer) or (telling and own.option_set == other.option_set))


def _content(entry: Entry) -> tuple[str, tuple[str, ...]]:
    return text_key(entry.text), entry.option_set


def group_logs(logs: list[Log], as_one: bool) -> list[list[Log]]:
    """The logs of each data set. Refuses to go on where a pairing is in doubt."""
    groups: list[list[Items]] = []
    for items in map(Items, logs):
        same = (group for group in groups if as_one or any(_same_items(other, items) for other in group))
        if group := next(same, None):
            for other in group:
                _check_pairing(other, items)
            group.append(items)
        else:
            groups.append([items])
    return [[items.log for items in group] for group in groups]


def _same_items(first: Items, second: Items) -> bool:
    smaller = min(len(first.by_id), len(second.by_id))
    if first.log.task == second.log.task or len(first.contents & second.contents) > MOST * smaller:
        return True
    if any(first.option_sets) != any(second.option_sets):  # multiple choice against free-form
        return False
    shared = [entry for entry in second.by_id.values() if entry.id in first.by_id]
    # A reworded item with no options of its own has only its id and its answer to be known by.
    alike = [entry for entry in shared if entry.gold_text == first.by_id[entry.id].gold_text]
    if any(entry.id.isdigit() for entry in shared) and len({entry.gold_text for entry in alike}) < 5:
        alike = []
    return max(sum(map(first.recognises, shared)), len(alike)) > MOST * len(shared)


def _check_pairing(first: Items, second: Items) -> None:
    both = f"cannot pair {first.log.path} with {second.log.path}"
    name_the_id = "name the field that identifies an item with --id-field"
    shared = [entry for entry in second.by_id.values() if entry.id in first.by_id]
    if not shared and (first.log.task != second.log.task or first.contents & second.contents):
        raise JostleError(f"{both}: they have no id in common; {name_the_id}")
    for entry in shared:
        own = first.by_id[entry.id]
        if _content(entry) != _content(own) and _content(entry) in first.contents:
            doubt = f"is a different item in each; {name_the_id}"
        elif (first.log.by_position or second.log.by_position) and not first.recognises(entry):
            doubt = (
                f"is only a row number, and its text differs; {name_the_id} "
                f"(--id-field {second.log.id_field} if the rows are in the same order)"
            )
        elif own.option_set != entry.option_set:
            doubt = f"has other options in each; name them with --choices-field, or {name_the_id}"
        elif own.only_labels and own.source != entry.source and own.prompt not in entry.prompt:
            doubt = "has options known only by letter, which may have moved; name them with --choices-field"
        elif own.gold_text != entry.gold_text:
            advice = "name the options with --choices-field" if own.only_labels else name_the_id
            doubt = f"has another right answer in each; {advice}"
        else:
            continue
        item = "an item" if first.log.secret or second.log.secret else f"the id {brief(entry.id)}"
        raise JostleError(f"{both}: {item} {doubt}")
