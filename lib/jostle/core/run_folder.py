"""The run folder on disk. Every file appears whole or not at all."""

import json
import os
import platform
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from jostle.core.errors import JostleError, log, one_line
from jostle.core.seeding import digest
from jostle.core.table import FORMAT_VERSION

LIBRARIES = (
    "jostle",
    "torch",
    "transformers",
    "vllm",
    "ray",
    "openai",
    "datasets",
    "numpy",
    "pandas",
    "pyarrow",
)
TABLE_FOLDERS = ("predictions", "items", "prompts")


def file_name(*titles: str) -> str:
    """Readable, safe on every file system, and distinct for distinct titles."""
    words = (
        re.sub(r"[^A-Za-z0-9.-]+", "-", title.rsplit("/", 1)[-1]).strip(".-")[:40] or "x" for title in titles
    )
    return f"{'_'.join(words)}_{digest(titles, length=6)}.parquet"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place once it is complete. Readers of Parquet folders skip dot files."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise JostleError(f"cannot write {path} ({one_line(error)}); the same command resumes") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_rows(path: Path, chunks: Iterable[list[dict[str, Any]]], schema: pa.Schema) -> None:
    with replacing(path) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
        for rows in chunks:
            writer.write_table(pa.Table.from_pylist(rows, schema))


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    try:
        manifest = json.loads(path.read_text("utf-8"))
        newer = manifest["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise JostleError(f"{path} is not a run's manifest ({one_line(error)})") from error
    if newer:
        raise JostleError(
            f"{folder} has format {manifest['format_version']}, from a newer jostle; upgrade to open it"
        )
    return manifest


@contextmanager
def editing_manifest(folder: Path) -> Iterator[dict[str, Any]]:
    """Locked, as several processes may each be filling a part of the same folder."""
    path = folder / "manifest.json"
    if not path.exists() and (taken := [name for name in TABLE_FOLDERS if any((folder / name).glob("*"))]):
        raise JostleError(f"{folder / taken[0]} holds files that are not from a run; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            manifest = (
                read_manifest(folder) if path.exists() else {"format_version": FORMAT_VERSION, "parts": {}}
            )
            yield manifest
            with replacing(path) as draft:
                draft.write_text(json.dumps(manifest, indent=1, default=str) + "\n", "utf-8")
    except OSError as error:
        raise JostleError(f"cannot write to {folder} ({one_line(error)})") from error


def set_aside(folder: Path, keep: set[str]) -> None:
    """Move tables that the study no longer describes out of its results, without losing them."""
    for path in [path for name in TABLE_FOLDERS for path in (folder / name).glob("*.parquet")]:
        if path.name not in keep:
            target = folder / "superseded" / path.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
            if path.parent.name == "predictions":
                log.warning(f"{path.name} no longer matches the study; moved it to {target.parent}")


def environment() -> dict[str, Any]:
    versions = {}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return {"versions": {"python": platform.python_version(), **versions}, "hardware": hardware()}


def hardware() -> dict[str, Any]:
    processor = platform.processor()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    found: dict[str, Any] = {
        "system": platform.system(),
        "machine": platform.machine(),
        "cpu": processor,
        "cores": os.cpu_count(),
    }
    with suppress(OSError, subprocess.SubprocessError):  # asking torch would claim memory on the GPU
        command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        found["gpus"] = subprocess.check_output(command, text=True, timeout=10).splitlines()
    return found
