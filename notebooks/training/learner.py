"""flan-t5 as a classifier: its first output token, among the teams' names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from jostle.inference.local.engine import quiet_loading
from jostle.inference.local.kernels import reuse_freed_memory
from notebooks.training.design import TEAMS
from notebooks.training.widening import fast_products

SCORING_BATCH = 40


def normed(layer_norm: Any, hidden: Tensor) -> Tensor:
    return hidden * torch.rsqrt(hidden.square().mean(-1, keepdim=True) + 1e-6) * layer_norm.weight


def feed_forward(layer: Any, hidden: Tensor, dtype: torch.dtype) -> Tensor:
    dense, inputs = layer.DenseReluDense, normed(layer.layer_norm, hidden).to(dtype)
    return hidden + dense.wo(functional.gelu(dense.wi_0(inputs), approximate="tanh") * dense.wi_1(inputs))


def encode(encoder: Any, ids: Tensor, real: Tensor, dtype: torch.dtype) -> Tensor:
    """The encoder's states, padded like `ids`. Only attention sees the padding, so it costs little."""
    first = encoder.block[0].layer[0].SelfAttention
    (n_prompts, length), places = ids.shape, real.flatten().nonzero()[:, 0]
    bias = first.compute_bias(length, length).masked_fill(~real[:, None, None], -torch.inf).to(dtype)

    def padded(rows: Tensor) -> Tensor:
        if len(rows) < real.numel():
            rows = rows.new_zeros(real.numel(), rows.shape[1]).index_copy_(0, places, rows)
        return rows.view(n_prompts, length, -1)

    hidden = encoder.embed_tokens(ids[real])
    for attending, dense in (block.layer for block in encoder.block):
        attention, inputs = attending.SelfAttention, normed(attending.layer_norm, hidden).to(dtype)
        query, key, value = (
            padded(linear(inputs)).unflatten(2, (first.n_heads, -1)).transpose(1, 2)
            for linear in (attention.q, attention.k, attention.v)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, bias, scale=1)
        mixed = mixed.transpose(1, 2).reshape(real.numel(), -1).index_select(0, places)
        hidden = feed_forward(dense, hidden + attention.o(mixed), dtype)
    return padded(normed(encoder.final_layer_norm, hidden).to(dtype))


def decode_first(decoder: Any, states: Tensor, real: Tensor, dtype: torch.dtype) -> Tensor:
    """The decoder's state at its first step, where self-attention has only one token to look at."""
    hidden = decoder.embed_tokens(torch.full([len(states)], decoder.config.decoder_start_token_id))
    for own, crossing, dense in (block.layer for block in decoder.block):
        hidden = hidden + own.SelfAttention.o(own.SelfAttention.v(normed(own.layer_norm, hidden)))
        cross = crossing.EncDecAttention
        heads = (cross.n_heads, -1)
        query = cross.q(normed(crossing.layer_norm, hidden)).unflatten(1, heads)
        # Projecting the one query spares projecting every token to a key and a value.
        query = torch.einsum("bhd,hdm->bhm", query, cross.k.weight.unflatten(0, heads))
        weights = (query @ states.mT).float().masked_fill(~real[:, None], -torch.inf).softmax(-1)
        mixed = torch.einsum("bhm,hdm->bhd", weights @ states, cross.v.weight.unflatten(0, heads))
        hidden = feed_forward(dense, hidden + cross.o(mixed.flatten(1)), dtype)
    return normed(decoder.final_layer_norm, hidden)


class Learner:
    """The embeddings and the output layer stay frozen, and there is no dropout."""

    def __init__(self, name: str, revision: str, precision: str, learning_rate: float) -> None:
        reuse_freed_memory()
        with quiet_loading():  # plainly: tying the weights, or saying not to, breaks flan-t5
            self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, revision=revision)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        self.team_ids = [token for [token] in self.tokenizer(TEAMS, add_special_tokens=False)["input_ids"]]
        self.precision = precision
        self.known: dict[tuple[torch.dtype, tuple[int, ...]], np.ndarray] = {}  # scores since the last step
        for frozen in (self.model.encoder.embed_tokens, self.model.decoder.embed_tokens, self.model.lm_head):
            frozen.requires_grad_(False)
        self.weights = [weight for weight in self.model.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self.weights, learning_rate, weight_decay=0, fused=True)

    def tokens(self, prompts: Sequence[str]) -> list[tuple[int, ...]]:
        return list(map(tuple, self.tokenizer(list(prompts))["input_ids"]))

    def logits(self, batch: Sequence[tuple[int, ...]], dtype: torch.dtype) -> Tensor:
        ids = pad_sequence([torch.tensor(tokens) for tokens in batch], batch_first=True)
        real = ids != self.tokenizer.pad_token_id
        last = decode_first(self.model.decoder, encode(self.model.encoder, ids, real, dtype), real, dtype)
        with torch.autocast("cpu", enabled=False):
            return last @ self.model.lm_head.weight[self.team_ids].T

    def step(self, prompts: Sequence[str], teams: Sequence[int], smoothing: float) -> float:
        dtype = getattr(torch, self.precision)
        with fast_products(dtype):
            with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
                logits = self.logits(self.tokens(prompts), dtype)
            loss = functional.cross_entropy(logits, torch.tensor(teams), label_smoothing=smoothing)
            loss.backward()
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.known.clear()
        return loss.item()

    def score(self, prompts: Sequence[str], precision: str | None = None) -> np.ndarray:
        """Log-probabilities among the teams: prompts x teams. Equal token ids are scored once."""
        tokens, dtype = self.tokens(prompts), getattr(torch, precision or self.precision)
        new = sorted(
            {ids for ids in tokens if (dtype, ids) not in self.known}, key=lambda ids: (len(ids), ids)
        )
        with torch.no_grad(), fast_products(dtype), torch.autocast("cpu", enabled=dtype == torch.bfloat16):
            for start in range(0, len(new), SCORING_BATCH):
                batch = new[start : start + SCORING_BATCH]
                scores = self.logits(batch, dtype).log_softmax(-1).numpy()
                self.known |= {(dtype, ids): row for ids, row in zip(batch, scores, strict=True)}
        return np.stack([self.known[dtype, ids] for ids in tokens])
