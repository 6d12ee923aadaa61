"""A run folder's record of what its study planned, and of what is done."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from jostle.core.errors import JostleError, one_line
from jostle.core.run_folder import TABLE_FOLDERS, replacing
from jostle.core.schema import describe
from jostle.core.table import FORMAT_VERSION

Manifest = dict[str, Any]


class Finished(BaseModel):
    model: str
    dataset: str
    settings: str
    fingerprint: str
    errors: int


class Required(BaseModel):
    """What a manifest must hold to be relied on."""

    parts: dict[str, Finished]
    planned: list[tuple[str, str]]  # every model and data set of the study
    models: dict[str, dict[str, Any]]
    datasets: dict[str, dict[str, Any]]


def nothing_planned() -> Manifest:
    return {"planned": [], "parts": {}, "models": {}, "datasets": {}}


def read_manifest(folder: Path) -> Manifest:
    """The manifest in today's format, whichever release wrote it."""
    path = Path(folder) / "manifest.json"
    try:
        manifest = json.loads(path.read_bytes())
        if manifest == {"format_version": 1} and (path.parent / "predictions").is_dir():
            return manifest | nothing_planned()  # a folder that someone put together: it can be read, only
        if (version := manifest["format_version"]) <= FORMAT_VERSION:
            Required.model_validate(manifest := _from_format_1(manifest) if version == 1 else manifest)
            return manifest
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else one_line(error)
        cause = describe(error) if isinstance(error, ValidationError) else cause
        raise JostleError(f"{path} is not a jostle run's manifest ({cause})") from error
    raise JostleError(f"{folder} has format {version}, from a newer jostle; upgrade to open it")


def _from_format_1(manifest: Manifest) -> Manifest:
    """It has no `planned`, but it has the study."""

    def title(entry: dict[str, Any], started: list[str]) -> str:
        spellings = (entry["name"], Path(entry["name"]).stem)
        alike = (
            t for s in spellings for t in started if re.sub("[-_ ]", "", s.lower()) == t.replace("_", "")
        )
        return (
            entry["label"] or next((s for s in spellings if s in started), None) or next(alike, entry["name"])
        )

    models, datasets = (
        [title(entry, list(manifest[kind])) for entry in manifest["study"][kind]]
        for kind in ("models", "datasets")
    )
    return manifest | {"planned": [[model, dataset] for model in models for dataset in datasets]}


@contextmanager
def editing_manifest(folder: Path) -> Iterator[Manifest]:
    """Locked, as several processes may each be filling a part of the same folder."""
    path = folder / "manifest.json"
    if not path.exists() and (taken := [name for name in TABLE_FOLDERS if any((folder / name).glob("*"))]):
        raise JostleError(f"{folder / taken[0]} holds files that are not from a run; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            manifest = read_manifest(folder) if path.exists() else nothing_planned()
            if path.exists() and not manifest["planned"]:
                raise JostleError(f"{path} is not a jostle run's manifest (it plans nothing)")
            manifest = {"format_version": None} | manifest | {"format_version": FORMAT_VERSION}
            yield manifest
            with replacing(path) as temporary:
                temporary.write_text(json.dumps(manifest, indent=1, default=str) + "\n", "utf-8")
    except OSError as error:
        raise JostleError(f"cannot write to {folder} ({one_line(error)})") from error
