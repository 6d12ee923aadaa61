"""The folders that the environment names."""

import os
from pathlib import Path

import platformdirs

from jostle.core.errors import JostleError


def cache_folder() -> Path:
    """Where answers and downloads are kept."""
    return Path(os.environ.get("JOSTLE_CACHE") or platformdirs.user_cache_dir("jostle")).expanduser()


def mirrored(*parts: str) -> Path | None:
    """The mirror's copy of a file, or None where no mirror is set."""
    mirror = os.environ.get("JOSTLE_MIRROR")
    if not mirror:
        return None
    path = Path(mirror, *parts).expanduser()
    if not path.exists():
        raise JostleError(f"JOSTLE_MIRROR is set, but {path} is missing; add it, or unset JOSTLE_MIRROR")
    return path
