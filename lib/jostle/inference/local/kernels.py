"""Faster CPU kernels for the same float32 arithmetic."""

import ctypes
import platform
from typing import Any

import torch
from transformers.activations import NewGELUActivation

TYPICAL_ROWS = 2048
M_TOP_PAD, M_MMAP_THRESHOLD = -2, -3  # from malloc.h


class PackedLinear(torch.nn.Module):
    """A linear layer on oneDNN, its weights laid out once. torch's default, MKL, ignores AMD's AVX-512."""

    weight = None  # T5 asks for it, and copes with its absence

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), TYPICAL_ROWS)
        self.bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


# Other architectures may read a layer's weights directly, which packing would hide from them.
PACKABLE = {"llama", "mistral", "qwen2", "qwen3", "gemma", "gemma2", "gemma3_text", "phi3", "t5", "mt5"}


def release_freed_memory() -> None:
    """glibc keeps what the loading threads allocated, which would double the memory that the weights take."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def reuse_freed_memory() -> None:
    """Otherwise glibc hands a layer's temporary arrays back to the system, and faults them in again."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 30 * 2**20)
        ctypes.CDLL(None).mallopt(M_TOP_PAD, 128 * 2**20)


def use_fast_cpu_kernels(model: Any) -> None:
    wrapped = hasattr(model, "hf_device_map") or hasattr(model, "peft_config")
    can_pack = model.dtype == torch.float32 and model.config.model_type in PACKABLE and not wrapped
    on_onednn = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
    reuse_freed_memory()
    embeddings = model.get_input_embeddings().weight
    # Names, not modules, so that each layer's old weights are freed before the next is packed.
    for name in [name for name, _ in model.named_modules()]:
        layer = model.get_submodule(name)
        if isinstance(layer, NewGELUActivation):
            model.set_submodule(name, torch.nn.GELU(approximate="tanh"))
        elif can_pack and type(layer) is torch.nn.Linear and layer.weight is not embeddings:
            if on_onednn:
                model.set_submodule(name, PackedLinear(layer))
            else:  # with AVX2 alone MKL is the faster, and fastest with the weights stored by columns
                layer.weight.data = layer.weight.data.T.contiguous().T
            release_freed_memory()
