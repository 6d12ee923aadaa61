"""A user's own predictions table. The rules are `analysis.prepare`'s; here a fault is given its line."""

import unicodedata
from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa

from jostle.analysis.validation import as_status, key_order
from jostle.core.errors import JostleError, log, unknown
from jostle.core.table import KEY, NAMES
from jostle.perturbation.design import SCHEMA
from jostle.readers.log_options import LogOptions
from jostle.sampling.layout import USUAL, keys
from jostle.tabular import values
from jostle.tabular.records import Records, read_records
from jostle.tabular.values import as_integer, as_list, as_number, as_text, as_truth, brief, name_key

OTHER_NAMES = {name: keys(others) for name, others in USUAL["predictions"].items()}


def _name(field: Any) -> str:
    if not (text := as_text(field)):
        raise JostleError("the cell is empty")
    return unicodedata.normalize("NFC", text)


def _prompt(field: Any) -> str | None:
    """With the whitespace around it, which may be all that two prompts differ in."""
    return field if isinstance(field, str) and _text(field) else _text(field)


def _text(field: Any) -> str | None:
    return as_text(field) or None


def _numbers(field: Any) -> list[float | None] | None:
    if values.is_empty(field):
        return None
    listed = as_list(field)
    return list(map(as_number, listed if isinstance(listed, list) else str(field).strip("[]").split()))


def _options(field: Any) -> list[str]:
    listed = as_list(field)
    return [as_text(option) for option in listed] if isinstance(listed, list) else []


_BY_TYPE = {pa.string(): _text, pa.int32(): as_integer, pa.float64(): as_number, pa.bool_(): as_truth}
CONVERTERS: dict[str, Callable[[Any], Any]] = {
    **{field.name: _BY_TYPE.get(field.type, _numbers) for field in SCHEMA},
    **dict.fromkeys(NAMES, _name),
    **{"status": as_status, "correct": as_truth, "text": _text, "prompt": _prompt, "choices": _options},
}


def read_table(source: Any, options: LogOptions) -> pd.DataFrame:
    """The table under our column names. Other columns are carried along as they are."""
    given = options.table_columns or {}
    known = {*map(name_key, [*CONVERTERS, *given.values()]), *(k for ks in OTHER_NAMES.values() for k in ks)}
    records = read_records(source, known, options)
    ours = _our_names(records, given)
    columns = {name: records.read(theirs, CONVERTERS[name]) for name, theirs in ours.items()}
    extra = {name: fields for name, fields in records.columns.items() if name not in {*ours, *ours.values()}}
    if "gold" not in columns:
        log.warning(f"{records.name} has no gold column, so no accuracy; see --table-columns gold=NAME")
        columns["gold"] = [None] * len(records.places)
    table = pd.DataFrame(columns | extra)
    table["trial"] = table["trial"].fillna(0).astype(int) if "trial" in table else 0
    key_order(table, records)
    _respell_names(table, records)
    _respell_answers(table, records)
    return table


def _our_names(records: Records, given: dict[str, str]) -> dict[str, str]:
    for name in given.keys() - CONVERTERS.keys():
        raise unknown("column in --table-columns", name, CONVERTERS)
    ours = {name: records.named(theirs) for name, theirs in given.items()}
    free = [column for column in records.columns if column not in ours.values()]
    for name in (name for name in CONVERTERS if name not in given):
        found = [column for column in free if name_key(column) == name_key(name)]
        found = found or [column for column in free if name_key(column) in OTHER_NAMES.get(name, ())]
        if len(found) > 1:
            raise JostleError(
                f"{records.name}: both {found[0]!r} and {found[1]!r} could be {name}; "
                f"choose with --table-columns {name}=NAME"
            )
        if found:
            ours[name] = found[0]
    if missing := [name for name in [*NAMES, "prediction"] if name not in ours]:
        raise JostleError(
            f"{records.name} is neither a log nor a predictions table: it has no column {', '.join(missing)} "
            f"among {records.listing()}; add it, or name it with --table-columns {missing[0]}=NAME"
        )
    return ours


def _respell_names(table: pd.DataFrame, records: Records) -> None:
    """`Base` is `base`, unless both answer the same item: then the difference is meant."""
    for name in NAMES:
        usual = table[name].map(values.usual_spellings(table[name].tolist()))
        changed = usual.ne(table[name])
        if changed.any() and not table[KEY].assign(**{name: usual}).duplicated().any():
            _tell(records, name, table[name], usual)
            table[name] = usual


def _respell_answers(table: pd.DataFrame, records: Records) -> None:
    """Within an item, `yes` is `Yes`, and so is the `1.0` that pandas writes for `1` beside an empty cell."""
    answers = pd.concat([table["gold"], table["prediction"]], keys=["gold", "prediction"]).dropna()
    plain = {answer: values.label_key(answer) for answer in answers.unique()}
    if len(set(plain.values())) == len(plain):
        return
    items = table.groupby(["dataset", "item_id"]).ngroup().to_numpy()[answers.index.get_level_values(1)]
    usual = answers.groupby([items, answers.map(plain).to_numpy()]).transform("first")
    for name in usual.index.unique(0):
        respelled = usual[name].reindex(table.index)
        _tell(records, name, table[name], respelled)
        table[name] = respelled


def _tell(records: Records, name: str, before: pd.Series, after: pd.Series) -> None:
    if (changed := before.notna() & before.ne(after)).any():
        row = int(changed.argmax())
        log.warning(
            f"{records.name}, {records.place(row)}: read the {name} {brief(before[row])} as "
            f"{brief(after[row])} ({changed.sum()} such cell(s) in all)"
        )
