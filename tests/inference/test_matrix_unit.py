"""Float32 linear layers on Intel's matrix unit lose no precision."""

import copy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_models import T5, TOKENIZER, branching_requests, check, check_linear, normal, tiny, writing_requests

from jostle.inference.local import compiled, kernels
from jostle.inference.local.compiled_layers import SplitLinear
from jostle.inference.local.engine import TransformersBackend

pytestmark = pytest.mark.skipif(not compiled.has_matrix_unit(), reason="needs Intel's AMX")


@given(
    rows=st.integers(0, 700),
    width=st.sampled_from([32, 96]),
    size=st.sampled_from([32, 576, 2080]),
    threads=st.integers(1, 5),
    gated=st.booleans(),
)
def test_the_matrix_unit_gives_a_linear_layers_result(rows, width, size, threads, gated):
    check_linear(compiled.in_blocks, normal(width, size).bfloat16().float(), rows, threads, gated)


def test_the_matrix_unit_keeps_every_bit_of_an_input():
    inputs = normal(50, 64) * 10.0 ** torch.arange(-25, 25)[:, None]
    assert compiled.linear(inputs, compiled.in_blocks(torch.eye(64)), torch.zeros(64)).equal(inputs)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {"mlp_bias": True, "tie_word_embeddings": True}),
        *[(kind, {}) for kind in sorted(kernels.PACKABLE - {"t5", "mt5"})],
        ("t5", T5 | {"d_ff": 64}),
    ],
)
def test_only_weights_saved_in_bfloat16_go_to_the_matrix_unit(kind, settings):
    sizes = {"vocab_size": 64, "hidden_size": 64, "intermediate_size": 96, "head_dim": 16}
    model, backend = tiny(kind, **sizes | settings)
    assert not any(isinstance(layer, SplitLinear) for layer in backend.model.modules())
    for weights in model.parameters():
        weights.data = weights.data.bfloat16().float()
    split = TransformersBackend(copy.deepcopy(model), TOKENIZER)
    assert isinstance(split.model.lm_head, SplitLinear)
    assert split.tree_limit == backend.tree_limit
    check(model, split, branching_requests(6, 60))
    check(model, split, writing_requests(branching_requests(3, 14)))


def test_one_finer_weight_keeps_its_layer_off_the_matrix_unit():
    model, _ = tiny("llama", intermediate_size=2048)
    for weights in model.parameters():
        weights.data = weights.data.bfloat16().float()
    model.model.layers[0].mlp.up_proj.weight.data[-1, -1] = 1 + 2**-23
    backend = TransformersBackend(copy.deepcopy(model), TOKENIZER)
    block = backend.model.model.layers[0].mlp
    assert (type(block.gate_proj), type(block.up_proj)) == (SplitLinear, kernels.PackedLinear)
    check(model, backend, branching_requests(4, 20))
