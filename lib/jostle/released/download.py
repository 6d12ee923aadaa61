"""Files of public releases on GitHub, pinned to a commit and checked against checksums.txt."""

from pathlib import Path

from jostle.tabular.hub import pinned_file

ADDRESS = "https://raw.githubusercontent.com/"


def checksums(repository: str) -> dict[str, str]:
    """OWNER/REPO/COMMIT/PATH -> SHA-256, for each file that we read from `repository`."""
    lines = Path(__file__).with_name("checksums.txt").read_text().splitlines()
    return dict(line.rsplit(" ", 1) for line in lines if line.startswith(f"{repository}/"))


def fetch(name: str, checksum: str) -> Path:
    return pinned_file(ADDRESS + name, checksum, f"github/{name}")


def release_files(repository: str) -> dict[str, Path]:
    return {name: fetch(name, checksum) for name, checksum in checksums(repository).items()}
