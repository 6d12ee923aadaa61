"""A model's layers, on the compiled kernels."""

from functools import partial
from typing import Any

import torch

from jostle.inference.local import compiled

# Their attention is projections, rotary positions and a scaled dot product, and nothing else.
PLAIN_ATTENTION = {"LlamaAttention", "MistralAttention", "Qwen2Attention", "GraniteAttention"}
PLAIN_NORMS = {
    f"{name}RMSNorm" for name in ("Llama", "Mistral", "Qwen2", "Qwen3", "Granite", "Olmo2", "SmolLM3", "Phi3")
}


class StripLinear(torch.nn.Module):
    """A float32 linear layer for AVX2. torch's default, MKL, lays the weights out again for every product."""

    weight = None  # T5 asks for it, and copes with its absence
    lay_out = staticmethod(compiled.in_strips)

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.laid_out, self.out_features = self.lay_out(layer.weight), layer.out_features
        self.bias = layer.weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return compiled.linear(inputs, self.laid_out, self.bias)

    def gated(self, inputs: torch.Tensor, gate: "StripLinear") -> torch.Tensor:
        return compiled.linear(inputs, self.laid_out, self.bias, gate(inputs))


class SplitLinear(StripLinear):
    """The same on Intel's matrix unit, which takes each input as three bfloat16 pieces."""

    lay_out = staticmethod(compiled.in_blocks)


class TiedStripLinear(torch.nn.Linear):
    """An output layer for AVX2. It shares the embeddings' weights, so the inputs are laid out instead."""

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2)
        padded = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % compiled.STRIP))
        columns = compiled.linear(self.weight, compiled.in_strips(padded), rows.new_zeros(len(padded)))
        logits = columns.T[: len(rows)].contiguous().view(*inputs.shape[:-1], -1)
        return logits if self.bias is None else logits + self.bias


def norm(layer: Any, rows: torch.Tensor) -> torch.Tensor:
    return compiled.rms_norm(rows.contiguous(), layer.weight, layer.variance_epsilon)


def attention(layer: Any, hidden_states: torch.Tensor, **options: Any) -> tuple[torch.Tensor, None]:
    if "jostle_attend" not in options:  # not on the fast path
        return type(layer).forward(layer, hidden_states, **options)
    shape = hidden_states.shape[1], layer.config.num_key_value_heads, -1, layer.head_dim
    query, key, value = (
        each(hidden_states).view(shape) for each in (layer.q_proj, layer.k_proj, layer.v_proj)
    )
    (cos,), (sin,) = options["position_embeddings"]
    for heads in query, key:
        compiled.rotate(heads, cos.contiguous(), sin.contiguous())
    key, value = (each[:, :, 0].transpose(0, 1) for each in (key, value))
    output = options["jostle_attend"](layer, query, key, value, layer.scaling)
    return layer.o_proj(output.flatten(1)[None]), None


def use_compiled_layers(model: Any) -> None:
    if model.dtype == torch.float32 and compiled.library():
        for layer in model.modules():
            if type(layer).__name__ in PLAIN_NORMS:
                layer.forward = partial(norm, layer)
            elif type(layer).__name__ in PLAIN_ATTENTION:
                layer.forward = partial(attention, layer)
