"""Files of public releases on GitHub, pinned to a commit and checked against checksums.txt."""

from pathlib import Path

import pooch

from jostle.core.errors import JostleError, one_line
from jostle.core.locations import cache_folder, mirrored

ADDRESS = "https://raw.githubusercontent.com/"


def checksums(repository: str) -> dict[str, str]:
    """OWNER/REPO/COMMIT/PATH -> SHA-256, for each file that we read from `repository`."""
    lines = Path(__file__).with_name("checksums.txt").read_text().splitlines()
    return dict(line.split() for line in lines if line.startswith(f"{repository}/"))


def fetch(name: str, checksum: str) -> Path:
    """A local copy of one file: the mirror's, or one downloaded once into the cache."""
    if path := mirrored("github", name):
        if pooch.file_hash(path) != checksum:
            raise JostleError(f"{path} has the wrong checksum; copy the released file to the mirror again")
        return path
    store = pooch.create(cache_folder() / "github", ADDRESS, registry={name: checksum})
    try:
        return Path(store.fetch(name))
    except (OSError, ValueError) as error:
        raise JostleError(
            f"cannot download {ADDRESS}{name} ({one_line(error)}); without internet access, set JOSTLE_MIRROR"
        ) from error


def release_files(repository: str) -> dict[str, Path]:
    return {name: fetch(name, checksum) for name, checksum in checksums(repository).items()}
