"""bfloat16 products on a processor that has no instructions for them.

The library's `WidenedLinear` covers a layer's forward pass. Training needs attention and gradients too.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from jostle.inference.local.kernels import onednn_has_bfloat16

PRODUCTS = {torch.ops.aten.mm.default, torch.ops.aten.bmm.default}
ATTENTION = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default


class WidenedProducts(TorchDispatchMode):
    """bfloat16 in and out, summed in float32, as the instructions do. torch's emulation is far slower."""

    def __torch_dispatch__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func not in (*PRODUCTS, ATTENTION) or args[0].dtype != torch.bfloat16:
            return func(*args, **kwargs or {})
        args, kwargs = tree_map_only(torch.Tensor, torch.Tensor.float, (args, kwargs or {}))
        result = func(*args, **kwargs)
        return (result[0].bfloat16(), result[1]) if func is ATTENTION else result.bfloat16()


def fast_products(dtype: torch.dtype) -> AbstractContextManager[Any]:
    return WidenedProducts() if dtype == torch.bfloat16 and not onednn_has_bfloat16() else nullcontext()
