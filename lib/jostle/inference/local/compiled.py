"""Build `compiled.c` for this processor, and call it on tensors. Without gcc, torch does the same work."""

import ctypes
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import torch

SOURCE = Path(__file__).with_suffix(".c")
FLAGS = ["-O3", "-march=native", "-mprefer-vector-width=512", "-fopenmp", "-shared", "-fPIC"]
COLUMNS = 8  # keys, and numbers of a head, that attention reads at a time


def has_wide_vectors() -> bool:
    return sys.platform == "linux" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


@cache
def library() -> ctypes.CDLL | None:
    """Built once in each process: that takes under a second, and no stale build can be left."""
    if not has_wide_vectors():
        return None
    try:
        with tempfile.TemporaryDirectory() as folder:
            built = f"{folder}/compiled.so"
            subprocess.run(["gcc", *FLAGS, SOURCE, "-o", built, "-lm"], check=True, capture_output=True)
            return ctypes.CDLL(built)
    except (OSError, subprocess.CalledProcessError):
        return None


def takes(heads: torch.Tensor) -> bool:
    fits = heads.is_cpu and heads.dtype == torch.float32 and heads.shape[-1] % COLUMNS == 0
    return fits and library() is not None


def call(name: str, tensors: list[torch.Tensor], sizes: list[int], *numbers: float) -> None:
    if not all(each.is_cpu and each.dtype == torch.float32 and each.is_contiguous() for each in tensors):
        raise ValueError(f"{name} takes contiguous float32 tensors on the CPU")
    pointers = [ctypes.c_void_p(each.data_ptr()) for each in tensors]
    getattr(library(), name)(*pointers, *map(ctypes.c_long, sizes), *map(ctypes.c_float, numbers))


def attend(output: torch.Tensor, query: torch.Tensor, path: torch.Tensor, start: int, scale: float) -> None:
    """Causal attention for the tokens from position `start` on. The path needs `COLUMNS` spare places."""
    tokens, key_heads, _, size = query.shape
    room = path.shape[2]
    matching = output.shape == query.shape and path.shape == (2, key_heads, room, size)
    if not matching or size % COLUMNS or room < start + tokens + COLUMNS:
        raise ValueError("the queries do not fit the path")
    call("attend", [output, query, path], [*query.shape, room, start], scale)


def rms_norm(rows: torch.Tensor, weight: torch.Tensor, epsilon: float) -> torch.Tensor:
    output = torch.empty_like(rows)
    call("rms_norm", [output, rows, weight], [*rows.view(-1, len(weight)).shape], epsilon)
    return output


def rotate(heads: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> None:
    tokens, size = cos.shape
    call("rotate", [heads, cos, sin.view(tokens, size)], [*heads.view(tokens, -1, size).shape])
