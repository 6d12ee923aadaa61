"""Check any predictions table, and fill in what a user's own table may leave out."""

import numpy as np
import pandas as pd

from jostle.core.errors import JostleError, log, suggestion, unknown
from jostle.core.messages import listing
from jostle.core.table import KEY, NAMES, PAIR, STATUSES

REQUIRED = [*NAMES, "prediction", "gold"]
TRUTH = {"true": 1.0, "yes": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "0": 0.0}


def prepare(table: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """A checked copy of a predictions table, sorted by its key. Preparing it again changes nothing.

    It has `trial`, `status`, `is_rerun`, `is_baseline` and `score`: 1, 0, or NaN without a gold answer.
    A boolean `correct` column, another tool's own verdict, decides the score wherever it is not null.
    """
    _check_columns(table)
    table = table.reset_index(drop=True)
    for column in REQUIRED:
        table[column] = as_text(table[column])
    for column in NAMES:
        if (empty := table[column].isna()).any():
            raise JostleError(f"{column} is empty in {empty.sum()} rows, first in row {empty.argmax() + 1}")
    table["trial"] = _trials(table)
    table = _sorted_by_key(table)
    table["gold"] = _one_gold_per_item(table)
    table["status"] = _statuses(table)
    table["prediction"] = table["prediction"].where(table["status"].eq("ok"))
    table["is_rerun"] = _flag(table, "is_rerun").eq(1)
    table["is_baseline"] = _baseline_rows(table, baseline)
    matches = table["prediction"].eq(table["gold"]).astype(float).where(table["gold"].notna())
    table["score"] = _flag(table, "correct").fillna(matches)
    return table


def as_text(column: pd.Series) -> pd.Series:
    """Strings, null where empty. A whole number that a null has turned into 1.0 reads as 1 again."""
    if not isinstance(column.dtype, pd.StringDtype):
        try:
            codes, values = pd.factorize(column)
        except TypeError:
            raise JostleError(f"{column.name} must hold one value per row, not lists or objects") from None
        whole = [int(v) if isinstance(v, float | np.floating) and v.is_integer() else v for v in values]
        texts = np.array([*map(str, whole), None], dtype=object)
        column = pd.Series(texts[codes], index=column.index)
    text = column.astype("str")
    return text.where(column.notna() & text.ne(""))


def _check_columns(table: pd.DataFrame) -> None:
    if not isinstance(table, pd.DataFrame):
        raise JostleError(f"a predictions table is a DataFrame, not a {type(table).__name__}")
    if table.columns.has_duplicates:
        raise JostleError(f"the table has two columns named {table.columns[table.columns.duplicated()][0]!r}")
    if missing := [column for column in REQUIRED if column not in table]:
        present = listing([str(column) for column in table.columns]) or "none"
        raise JostleError(f"the predictions table has no column {listing(missing)}; its columns: {present}")
    if table.empty:
        raise JostleError("the predictions table has no rows")


def _name_item(row: pd.Series) -> str:
    return f"item {row['item_id']!r} of {row['dataset']!r} for {row['model']!r}"


def _trials(table: pd.DataFrame) -> pd.Series | int:
    if "trial" not in table:
        return 0
    trials = pd.to_numeric(table["trial"], errors="coerce").astype(float).mask(table["trial"].isna(), 0)
    if (bad := ~(trials.abs().lt(2**53) & trials.eq(trials.round()))).any():
        raise JostleError(f"trial must be a whole number, not {str(table['trial'][bad].iloc[0])!r}")
    return trials.astype(int)


def _sorted_by_key(table: pd.DataFrame) -> pd.DataFrame:
    codes = np.stack([pd.factorize(table[column], sort=True)[0].astype(np.int32) for column in KEY])
    order = np.lexsort(codes[::-1])
    if (repeats := order[1:][~np.diff(codes[:, order]).any(axis=0)]).size:
        row = table.iloc[repeats[0]]
        raise JostleError(
            f"{repeats.size} duplicate rows, such as {_name_item(row)} under {row['config']!r}, "
            f"trial {row['trial']}; drop them, or number repeated answers in a trial column"
        )
    return table if (np.diff(order) > 0).all() else table.take(order).reset_index(drop=True)


def _one_gold_per_item(table: pd.DataFrame) -> pd.Series:
    codes = pd.Series(pd.factorize(table["gold"])[0]).where(table["gold"].notna())
    item = table[[*PAIR, "item_id"]].ne(table[[*PAIR, "item_id"]].shift()).any(axis=1).cumsum()
    if (differs := codes.notna() & codes.ne(codes.groupby(item).transform("first"))).any():
        golds = table["gold"][item.eq(item[differs.idxmax()])].dropna().unique()
        raise JostleError(
            f"gold differs between configurations for {_name_item(table.loc[differs.idxmax()])} "
            f"({listing(list(golds), 4)}); if options moved, give their text or original index, not a letter"
        )
    return table["gold"].groupby(item).transform("first") if codes.isna().any() else table["gold"]


def _statuses(table: pd.DataFrame) -> pd.Series:
    status = as_text(table["status"]).fillna("ok") if "status" in table else pd.Series("ok", table.index)
    for wrong in sorted(set(status.unique()) - set(STATUSES)):
        raise unknown("status", wrong, STATUSES)
    return status.mask(status.eq("ok") & table["prediction"].isna(), "unreadable")


def _flag(table: pd.DataFrame, column: str) -> pd.Series:
    """A true-or-false column as 1, 0 or NaN, however it was saved."""
    if column not in table:
        return pd.Series(np.nan, table.index)
    if table[column].dtype == bool:
        return table[column].astype(float)
    text = as_text(table[column])
    meanings = {word: TRUTH.get(word.strip().lower()) for word in text.dropna().unique()}
    if wrong := [word for word, meaning in meanings.items() if meaning is None]:
        raise JostleError(f"{column} must be true or false, not {wrong[0]!r}")
    return text.map(meanings).astype(float)


def _baseline_rows(table: pd.DataFrame, asked: str | None) -> np.ndarray:
    by_config = table[[*PAIR, "config", "is_rerun"]].assign(marked=_flag(table, "is_baseline").eq(1))
    grouped = by_config.groupby([*PAIR, "config"])
    configs = grouped.any().assign(only_reruns=grouped["is_rerun"].all())
    if (mixed := configs["is_rerun"] != configs["only_reruns"]).any():
        raise JostleError(f"is_rerun marks only some rows of configuration {mixed.idxmax()[2]!r}")
    if asked is not None:
        asked, known = str(asked), configs.index[~configs["is_rerun"]].unique("config")
        if asked not in known:
            raise JostleError(f"no configuration is named {asked!r}; {suggestion(asked, known[:30])}")
    chosen = []
    for (model, dataset), own in configs.groupby(PAIR):
        marks = own["marked"][~own["is_rerun"]].droplevel(PAIR)
        chosen.append((model, dataset, _choose_baseline(marks, asked, f"{model!r} on {dataset!r}")))
    return configs.index.isin(chosen)[grouped.ngroup()]


def _choose_baseline(marks: pd.Series, asked: str | None, where: str) -> str:
    if asked is not None and asked in marks.index:
        return asked
    if marks.empty:
        raise JostleError(f"{where} has only reruns, and no configuration to compare them with")
    marked = list(marks.index[marks] if len(marks) > 1 else marks.index)
    if len(marked) != 1:
        fault = "several baselines are marked" if marked else "no baseline is marked"
        fault = f"there is no configuration {asked!r}" if asked else fault
        raise JostleError(f"{fault} for {where}; pass --baseline with one of: {listing(list(marks.index))}")
    if asked is not None:
        log.warning(f"{where} has no configuration {asked!r}; its baseline stays {marked[0]!r}")
    return marked[0]
