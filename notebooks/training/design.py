"""The experiment's settings, and the folder that holds its results."""

import json
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from jostle.core.errors import JostleError, unknown

FORMAT = 1
ARMS = ("clean", "augmented", "smoothed")
UNTRAINED = "untrained"
# The names say nothing about the classes, so the untrained model can only guess. Each is one token.
TEAMS = ("red", "blue", "green", "gold")
TRAINED_ON, HELD_OUT = ("typos", "affix"), ("capitals", "context", "rewording")
FAMILIES = (*TRAINED_ON, *HELD_OUT)
N_TYPOS = (1, 2, 3)  # many items have only four words to choose from
N_TEST, N_PILOT = 300, 100
PRECISIONS = ("bfloat16", "float32")


@dataclass(frozen=True)
class Design:
    model: str = "google/flan-t5-small"
    revision: str = "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab"
    tasks: tuple[str, ...] = ("field", "topic")
    n_seeds: int = 5
    checkpoints: tuple[int, ...] = (5, 10, 25, 80)  # and the untrained model
    n_items: int = 300
    batch_size: int = 16
    learning_rate: float = 5e-4
    smoothing: float = 0.2
    precision: str = "bfloat16"

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise unknown("precision", self.precision, PRECISIONS)
        if min(self.n_seeds, self.n_items, self.batch_size, min(self.checkpoints, default=0)) < 1:
            raise JostleError("n_seeds, n_items, batch_size and each checkpoint must be at least 1")
        if self.n_items > N_TEST:
            raise JostleError(f"a test set has {N_TEST} items, so n_items cannot be {self.n_items}")

    @property
    def steps(self) -> tuple[int, ...]:
        return (0, *sorted(set(self.checkpoints)))

    @property
    def runs(self) -> list[tuple[str, str, int]]:
        """Task, arm and seed. Seeds come last, so that an interrupted experiment is balanced."""
        trained = [(task, arm, seed) for seed in range(self.n_seeds) for task in self.tasks for arm in ARMS]
        return [(task, UNTRAINED, 0) for task in self.tasks] + trained


def run_path(folder: Path, task: str, arm: str, seed: int) -> Path:
    return folder / f"{task}_{arm}_{seed}.parquet"


def save_run(scores: pd.DataFrame, path: Path) -> None:
    """A file under its final name is always whole."""
    floats = list(TEAMS)
    others = list(scores.columns.difference(floats))
    draft = path.with_suffix(".part")
    scores.to_parquet(
        draft, index=False, compression="zstd", use_byte_stream_split=floats, use_dictionary=others
    )
    draft.replace(path)


def open_folder(folder: Path, design: Design, inputs: dict[str, str]) -> None:
    """Start a folder of results, or check that the one there holds this experiment and no other."""
    path = folder / "manifest.json"
    manifest = json.loads(json.dumps({"format": FORMAT, "design": asdict(design), "inputs": inputs}))
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        versions = {name: version(name) for name in ("torch", "transformers", "numpy", "pandas")}
        path.write_text(json.dumps(manifest | {"versions": versions}, indent=1) + "\n")
    stored = json.loads(path.read_text())
    if differing := [key for key in manifest if stored.get(key) != manifest[key]]:
        raise JostleError(f"{folder} holds another experiment (see {differing[0]} in its manifest)")


def read_design(folder: Path) -> Design:
    path = folder / "manifest.json"
    if not path.exists():
        raise JostleError(f"{folder} holds no training results; first run: make training")
    manifest = json.loads(path.read_text())
    if manifest["format"] != FORMAT:
        raise JostleError(f"{folder} is in format {manifest['format']}, and this code reads format {FORMAT}")
    lists = {name: tuple(manifest["design"][name]) for name in ("tasks", "checkpoints")}
    return Design(**manifest["design"] | lists)
