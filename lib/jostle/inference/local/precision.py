"""Half-precision logits come in steps as wide as 0.125, and ties between options would pass for flips."""

from typing import Any

import torch

VOCABULARY_SLICE = 16_384  # so that the output layer is never held whole in float32


def use_float32_logits(model: Any) -> None:
    head = model.get_output_embeddings()

    def forward(hidden: torch.Tensor) -> torch.Tensor:
        slices = head.weight.split(VOCABULARY_SLICE)
        logits = torch.cat([hidden.float() @ rows.float().T for rows in slices], dim=-1)
        return logits if head.bias is None else logits + head.bias

    if type(head) is torch.nn.Linear and head.weight.dtype != torch.float32:
        # An offloaded layer has its weights only inside the method that accelerate wraps.
        setattr(head, "_old_forward" if hasattr(head, "_old_forward") else "forward", forward)
