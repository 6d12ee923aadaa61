"""Several processes may fill one folder with one study, but not with two."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from jostle.core.errors import JostleError

Claim = dict[str, Any]  # what a process takes the study, its data sets and its own parts to be


def live_claims(folder: Path) -> Iterator[Claim]:
    """A claim lives while its lock is held, which no kill outlasts."""
    for path in sorted(folder.glob(".running-*.json")):
        try:
            with FileLock(path.with_suffix(".lock"), blocking=False):
                withdraw(path)
        except Timeout:
            with suppress(FileNotFoundError):  # it has just ended
                yield json.loads(path.read_bytes())


def withdraw(path: Path) -> None:
    path.unlink(missing_ok=True)
    with suppress(OSError):  # Windows keeps a file that is held
        path.with_suffix(".lock").unlink()


@contextmanager
def claiming(folder: Path, claim: Claim) -> Iterator[list[Claim]]:
    """Enter this with the manifest locked. It gives the other processes' claims."""
    others = list(live_claims(folder))
    if any(other.get(key, claim[key]) != claim[key] for other in others for key in claim):
        raise JostleError(f"a different run is writing to {folder}; wait for it, or choose another --out")
    path = folder / f".running-{uuid.uuid4().hex}.json"
    with FileLock(path.with_suffix(".lock")):
        try:
            path.write_text(json.dumps(claim))
            yield others
        finally:
            withdraw(path)
