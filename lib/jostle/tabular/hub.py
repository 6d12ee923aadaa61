"""Where public data comes from: its publisher, or the folder that JOSTLE_MIRROR names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from jostle.core.errors import JostleError, one_line
from jostle.core.locations import cache_folder, mirrored
from jostle.tabular.files import reading

Row = dict[str, Any]


def parquet_rows(path: Path) -> Iterable[Row]:
    with reading(path, "Parquet"):
        return pq.read_table(path).to_pylist()


def pinned_file(url: str, checksum: str, place: str) -> Path:
    """A local copy of a published file: the mirror's at `place`, or one downloaded once into the cache."""
    import pooch  # slow to import

    if path := mirrored(place):
        if pooch.file_hash(path) != checksum:
            raise JostleError(f"{path} has the wrong checksum; copy the released file to the mirror again")
        return path
    store = pooch.create(cache_folder(), "", registry={place: checksum}, urls={place: url})
    try:
        return Path(store.fetch(place))
    except (OSError, ValueError) as error:
        advice = "without internet access, set JOSTLE_MIRROR"
        raise JostleError(f"cannot download {url} ({one_line(error)}); {advice}") from error


def hub_rows(repository: str, config: str, split: str) -> Iterable[Row]:
    """One split of a data set on the Hugging Face hub."""
    if path := mirrored("huggingface", repository, config, f"{split}.parquet"):
        return parquet_rows(path)
    import datasets  # slow to import, and not needed with a mirror

    try:
        return datasets.load_dataset(repository, config, split=split).to_list()
    except Exception as error:  # the hub, its client and the file system each raise their own kinds
        raise JostleError(
            f"cannot load {repository} ({one_line(error)}); without hub access, set JOSTLE_MIRROR"
        ) from error
