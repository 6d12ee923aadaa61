"""Build the kernels in `csrc` for this processor, and call them. Without gcc, torch does the same work."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import torch

from jostle.core.errors import log, one_line

SOURCES = sorted(Path(__file__).with_name("csrc").glob("*.c"))
FLAGS = ["-O3", "-march=native", "-mprefer-vector-width=512", "-fopenmp", "-shared", "-fPIC"]
LANES = 16  # divides a head's size, and bounds how far attention reads past its last key
SIDE = 32  # of a block of weights or inputs in the matrix unit
STRIP = 16  # outputs whose weights lie side by side, for AVX2


def has_wide_vectors() -> bool:
    return sys.platform == "linux" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


@cache
def library() -> ctypes.CDLL | None:
    """Built once in each process: that takes a second or two, and no stale build can be left."""
    compiler = os.environ.get("JOSTLE_CC", "gcc").split()
    if not has_wide_vectors() or not compiler or not shutil.which(compiler[0]):
        return None
    try:
        with tempfile.TemporaryDirectory() as folder:
            built = f"{folder}/compiled.so"
            subprocess.run(
                [*compiler, *FLAGS, *SOURCES, "-o", built, "-lm"], check=True, capture_output=True, text=True
            )
            return ctypes.CDLL(built)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = one_line(getattr(error, "stderr", "") or error)
        log.warning(f"the CPU kernels did not build, so torch's slower ones are used ({cause})")
        return None


def takes(heads: torch.Tensor) -> bool:
    fits = heads.is_cpu and heads.dtype == torch.float32 and heads.shape[-1] % LANES == 0
    return fits and library() is not None


def has_matrix_unit() -> bool:
    request = getattr(library(), "request_matrix_unit", None)
    return bool(request and request())


def address(tensor: torch.Tensor) -> int:
    if not (tensor.is_cpu and tensor.dtype == torch.float32 and tensor.is_contiguous()):
        raise ValueError("the kernels take contiguous float32 tensors on the CPU")
    return tensor.data_ptr()


def call(name: str, arrays: list[Any], sizes: list[int], *numbers: float) -> None:
    pointers = [ctypes.c_void_p(address(each)) if torch.is_tensor(each) else each for each in arrays]
    getattr(library(), name)(*pointers, *map(ctypes.c_long, sizes), *map(ctypes.c_float, numbers))


def attend(output: torch.Tensor, query: torch.Tensor, path: torch.Tensor, start: int, scale: float) -> None:
    """Causal attention for the tokens from position `start` on. The path needs `LANES` spare places."""
    tokens, key_heads, _, size = query.shape
    room = path.shape[2]
    matching = output.shape == query.shape and path.shape == (2, key_heads, room, size)
    if not matching or size % LANES or room < start + tokens + LANES:
        raise ValueError("the queries do not fit the path")
    call("attend", [output, query, path], [*query.shape, room, start], scale)


def attend_replies(
    query: torch.Tensor,
    stems: list[tuple[range, torch.Tensor]],
    own: torch.Tensor,
    written: int,
    scale: float,
) -> torch.Tensor:
    """Attention for one token of each reply. A stem's keys and values come with the replies that see them."""
    replies, key_heads, _, size = query.shape
    room, shapes = own.shape[3], {(*stored.shape[:2], stored.shape[3]) for _, stored in stems}
    matching = own.shape == (2, key_heads, replies, room, size) and shapes <= {(2, key_heads, size)}
    if not matching or size % LANES or room < written:
        raise ValueError("the queries do not fit the stems")
    fields = [n for rows, stored in stems for n in (address(stored), stored.shape[2], rows.start, rows.stop)]
    table, output = (ctypes.c_long * len(fields))(*fields), torch.empty_like(query)
    call("attend_replies", [output, query, own, table], [*query.shape, room, written, len(stems)], scale)
    return output


def rms_norm(rows: torch.Tensor, weight: torch.Tensor, epsilon: float) -> torch.Tensor:
    output = torch.empty_like(rows)
    call("rms_norm", [output, rows, weight], [*rows.view(-1, len(weight)).shape], epsilon)
    return output


def rotate(heads: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> None:
    tokens, size = cos.shape
    call("rotate", [heads, cos, sin.view(tokens, size)], [*heads.view(tokens, -1, size).shape])


def takes_weights(weight: torch.Tensor) -> bool:
    """Whether the matrix unit can hold them unchanged, as it can those of a checkpoint saved in bfloat16."""
    fits = weight.dtype == torch.float32 and not any(length % SIDE for length in weight.shape)
    return (
        fits and has_matrix_unit() and all(rows.bfloat16().float().equal(rows) for rows in weight.split(1024))
    )


def in_blocks(weight: torch.Tensor) -> torch.Tensor:
    """As the matrix unit reads them. Each float32 of the result holds two neighbours in bfloat16."""
    width, size = weight.shape
    pairs = weight.detach().bfloat16().contiguous().view(torch.float32)
    tiles = pairs.view(width // SIDE, 2, SIDE // 2, size // SIDE, SIDE // 2)
    return tiles.permute(0, 3, 1, 4, 2).contiguous()


def takes_strips(weight: torch.Tensor) -> bool:
    return weight.dtype == torch.float32 and len(weight) % STRIP == 0 and library() is not None


def in_strips(weight: torch.Tensor) -> torch.Tensor:
    return weight.detach().unflatten(0, (-1, STRIP)).mT.contiguous()


def linear(
    inputs: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor, gates: torch.Tensor | None = None
) -> torch.Tensor:
    """A linear layer's result, times silu(gates) if they are given. Its weights are in strips or blocks."""
    if weights.ndim == 3:
        kernel, width, size = "strip_linear", STRIP * weights.shape[0], weights.shape[1]
    else:
        kernel, width, size = "linear", SIDE * weights.shape[0], SIDE * weights.shape[1]
    rows, shape = inputs.shape[:-1].numel(), (*inputs.shape[:-1], width)
    if inputs.shape[-1] != size or bias.shape != (width,) or (gates is not None and gates.shape != shape):
        raise ValueError("the inputs do not fit the weights")
    output = inputs.new_empty(rows + -rows % SIDE, width)
    if rows:
        call(kernel, [output, inputs.contiguous(), bias, gates, weights], [rows, width, size])
    return output[:rows].view(shape)
