"""The compiled kernels, against the same arithmetic in float64."""

import copy
import math
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_models import T5, TOKENIZER, branching_requests, check, check_linear, normal, tiny, writing_requests
from transformers.models.llama.modeling_llama import LlamaRMSNorm, rotate_half

from jostle.inference.local import compiled, kernels
from jostle.inference.local.compiled_layers import StripLinear, TiedStripLinear
from jostle.inference.local.engine import TransformersBackend

build = compiled.library.__wrapped__  # without the cache
pytestmark = pytest.mark.skipif(
    not compiled.has_wide_vectors() or not shutil.which("gcc"), reason="needs Linux, AVX2 and gcc"
)


@pytest.fixture(scope="module", params=["AVX2", "native"])
def built(request):
    """Each register width has tiles of its own. The last stays in place for the rest of the module."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "AVX2":
            patch.setenv("JOSTLE_CC", "gcc -mno-avx512f")
            narrow = build()
            patch.setattr(compiled, "library", lambda: narrow)
        assert compiled.library() is not None
        yield


@given(
    tokens=st.integers(1, 130),
    start=st.integers(0, 200),
    key_heads=st.integers(1, 3),
    group=st.integers(1, 7),
    size=st.sampled_from([16, 48, 64, 256]),
    sharpness=st.sampled_from([0, 1, 50]),
)
def test_attention_is_causal_softmax(built, tokens, start, key_heads, group, size, sharpness):
    stop, scale = start + tokens, sharpness / math.sqrt(size)
    query, path = normal(tokens, key_heads, group, size), normal(2, key_heads, stop + compiled.LANES, size)
    keys, values = path[:, :, :stop].double()
    scores = torch.einsum("thgd,hkd->hgtk", query.double(), keys) * scale
    scores += torch.full((tokens, stop), -math.inf).triu(start + 1)
    expected = torch.einsum("hgtk,hkd->thgd", scores.softmax(-1), values)

    path[:, :, stop:] = math.nan  # what lies past the prompt must not reach the result
    output = torch.full((tokens + 2, key_heads, group, size), 7.0)
    compiled.attend(output[1:-1], query, path, start, scale)
    torch.testing.assert_close(output[1:-1].double(), expected, rtol=0, atol=1e-5 * (1 + sharpness))
    assert (output[[0, -1]] == 7).all()


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 70)), max_size=6),
    st.integers(1, 40),
    st.sampled_from([(1, 1, 16), (3, 3, 64), (2, 7, 80)]),
    st.sampled_from([0, 0.1, 5]),
)
def test_a_reply_attends_to_its_stems_and_its_own_tokens(built, stretches, written, shape, scale):
    key_heads, _, size = shape
    query, own = normal(5, *shape), normal(2, key_heads, 5, 40, size)
    stems = [(range(first, stop), normal(2, key_heads, n, size)) for first, stop, n in stretches]
    own[:, :, :, written:] = math.nan
    for reply, found in enumerate(compiled.attend_replies(query, stems, own, written, scale)):
        seen = [stored for rows, stored in stems if reply in rows]
        keys, values = torch.cat([*seen, own[:, :, reply, :written]], dim=2).double()
        expected = (query[reply].double() @ keys.mT * scale).softmax(-1) @ values
        torch.testing.assert_close(found.double(), expected, rtol=0, atol=1e-4)


def test_a_broken_key_is_not_hidden(built):
    query, path = normal(3, 1, 1, 16), normal(2, 1, 3 + compiled.LANES, 16)
    path[0, 0, 1] = math.nan
    compiled.attend(output := torch.empty_like(query), query, path, 0, 1)
    assert output.flatten(1).isnan().all(1).tolist() == [False, True, True]


@given(rows=st.integers(1, 9), size=st.integers(1, 700), magnitude=st.sampled_from([0, 1e-4, 1, 1e4]))
def test_the_norm_is_llamas(built, rows, size, magnitude):
    layer, inputs = LlamaRMSNorm(size, eps=1e-5), normal(1, rows, size) * magnitude
    layer.weight.data = normal(size)
    torch.testing.assert_close(compiled.rms_norm(inputs, layer.weight, 1e-5), layer(inputs))


@given(tokens=st.integers(1, 9), heads=st.integers(1, 5), half=st.integers(1, 70))
def test_rotary_positions_are_llamas(built, tokens, heads, half):
    inputs, angles = normal(tokens, heads, 2 * half), normal(tokens, half).repeat(1, 2)
    expected = inputs * angles.cos()[:, None] + rotate_half(inputs) * angles.sin()[:, None]
    compiled.rotate(inputs, angles.cos(), angles.sin())
    torch.testing.assert_close(inputs, expected)


@given(
    rows=st.integers(0, 250),
    width=st.sampled_from([16, 48, 208]),
    size=st.sampled_from([1, 43, 2048]),
    threads=st.integers(1, 5),
    gated=st.booleans(),
)
def test_strips_give_a_linear_layers_result(built, rows, width, size, threads, gated):
    check_linear(compiled.in_strips, normal(width, size), rows, threads, gated)


def test_strips_give_a_row_the_same_bits_whatever_its_neighbours(built):
    inputs, strips, bias = normal(200, 64), compiled.in_strips(normal(48, 64)), normal(48)
    inputs[::2] = math.nan
    alone = [compiled.linear(row, strips, bias) for row in inputs[1::2]]
    assert compiled.linear(inputs, strips, bias)[1::2].equal(torch.stack(alone))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {"mlp_bias": True, "tie_word_embeddings": True}),
        ("llama", {"intermediate_size": 40}),  # fits no strip, so torch keeps it
        *[(kind, {}) for kind in sorted(kernels.PACKABLE - {"t5", "mt5"})],
        ("t5", T5 | {"d_ff": 64}),
    ],
)
def test_with_avx2_alone_a_model_runs_on_strips(monkeypatch, kind, settings):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    sizes = {"vocab_size": 64, "hidden_size": 64, "intermediate_size": 96, "head_dim": 16}
    model, backend = tiny(kind, **sizes | settings)
    tied = model.lm_head.weight is model.get_input_embeddings().weight
    assert type(backend.model.lm_head) is (TiedStripLinear if tied else StripLinear)
    check(model, backend, branching_requests(6, 60))
    check(model, backend, writing_requests(branching_requests(3, 14)))


@pytest.mark.parametrize(
    ("query", "path"),
    [
        (normal(4, 2, 2, 16), normal(2, 2, 4, 16)),  # no spare places
        (normal(4, 2, 2, 16), normal(2, 1, 20, 16)),
        (normal(4, 2, 2, 6), normal(2, 2, 20, 6)),
        (normal(4, 2, 2, 16).double(), normal(2, 2, 20, 16)),
        (normal(4, 2, 2, 16).transpose(1, 2), normal(2, 2, 20, 16)),
    ],
)
def test_tensors_that_would_be_misread_are_refused(query, path):
    with pytest.raises(ValueError, match=r"do not fit|contiguous float32"):
        compiled.attend(torch.empty(query.shape), query, path, 0, 1)


def test_a_llama_uses_every_kernel(monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    model, backend = tiny("llama")
    names, call = set(), compiled.call
    monkeypatch.setattr(compiled, "call", lambda name, *rest: names.add(name) or call(name, *rest))
    check(model, backend, writing_requests(branching_requests(3, 9)))
    assert names == {"attend", "attend_replies", "rms_norm", "rotate", "strip_linear"}


def test_heads_of_an_odd_size_are_left_to_torch():
    model, backend = tiny("llama", head_dim=6)
    assert backend.tree_limit == math.inf
    check(model, backend, branching_requests(8, 80))


@pytest.mark.parametrize("compiler", ["no-such-compiler", "gcc --no-such-flag", ""])
def test_torch_gives_the_same_answers_without_a_compiler(monkeypatch, caplog, compiler):
    model, _ = tiny("llama")
    monkeypatch.setenv("JOSTLE_CC", compiler)
    assert build() is None
    assert ["no-such-flag" in line for line in caplog.messages] == ([True] if "gcc" in compiler else [])
    monkeypatch.setattr(compiled, "library", lambda: None)
    backend = TransformersBackend(copy.deepcopy(model), TOKENIZER)
    assert backend.tree_limit == math.inf
    check(model, backend, branching_requests(8, 200))
    check(model, backend, writing_requests(branching_requests(4, 14)))
