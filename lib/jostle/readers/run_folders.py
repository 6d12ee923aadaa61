"""Our own run folders, whichever release wrote them."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from jostle.core.errors import JostleError, log
from jostle.core.manifest import read_manifest
from jostle.core.run_folder import part_files
from jostle.core.table import FORMAT_VERSION, NAMES, PAIR
from jostle.tabular.files import reading


def is_ours(path: Path) -> bool:
    """Whether a Parquet file is a predictions table that jostle wrote."""
    with reading(path, "Parquet"):
        version = int((pq.read_schema(path).metadata or {}).get(b"jostle_format", 0))
    if version > FORMAT_VERSION:
        raise JostleError(f"{path} has format {version}, from a newer jostle; upgrade to open it")
    return version > 0


def read_parquet(paths: list[Path], columns: list[str] | None = None) -> pd.DataFrame:
    tables = []
    for path in paths:
        with reading(path, "Parquet"):
            tables.append(pd.read_parquet(path, columns=columns))
    return pd.concat(tables, ignore_index=True)


def read_run_folder(folder: Path, columns: list[str] | None = None) -> pd.DataFrame:
    paths = sorted(folder.glob("predictions/[!.]*.parquet"))
    if (folder / "manifest.json").exists():
        planned = {part_files(folder, *key)["predictions"] for key in read_manifest(folder)["planned"]}
        if strays := [path for path in paths if not is_ours(path) and path not in planned]:
            log.warning(f"{strays[0]} is not from a run, and is not read")
        paths = [path for path in paths if path not in strays]
    if not paths:
        raise JostleError(f"{folder} holds no predictions yet; the same command resumes a run that stopped")
    return read_parquet(paths, columns)


def read_run_texts(folder: Path) -> pd.DataFrame:
    """The item and the prompt of each cell, where the folder has them."""
    table = read_run_folder(folder, NAMES).drop_duplicates()
    files = [part_files(folder, *key) for key in table[PAIR].drop_duplicates().to_numpy()]
    for kind, key in {"items": ["dataset", "item_id"], "prompts": NAMES}.items():
        if paths := sorted({own[kind] for own in files if own[kind].exists()}):
            table = table.merge(read_parquet(paths).drop_duplicates(key), "left", key)
    return table
