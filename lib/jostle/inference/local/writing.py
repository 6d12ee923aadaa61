"""Generate mode on transformers: batched, with a random stream of its own for every request."""

from collections.abc import Iterable, Iterator
from typing import Any

import torch
import transformers

from jostle.core.types import Answer
from jostle.inference.backend import Answers, Request, Sampling

MAX_BATCH = 32


def forget_sampling_defaults(model: Any, tokenizer: Any) -> None:
    """A model's own top-p or repetition penalty would be a factor that the design does not state."""
    own = model.generation_config
    stated = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
    ends = [token for token in dict.fromkeys([*stated, tokenizer.eos_token_id]) if token is not None]
    model.generation_config = transformers.GenerationConfig(
        eos_token_id=ends or None,
        pad_token_id=next(iter(ends), 0),
        decoder_start_token_id=own.decoder_start_token_id,
    )


class SeededDraw(transformers.LogitsProcessor):
    """Adds Gumbel noise, after which the largest score is a draw from softmax(scores / temperature)."""

    def __init__(self, settings: list[Sampling]) -> None:
        self.rows = [(s.temperature, torch.Generator().manual_seed(s.seed)) for s in settings]

    def __call__(self, _: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        for row, (temperature, generator) in zip(scores, self.rows, strict=True):
            if temperature:
                noise = -torch.empty(len(row)).exponential_(generator=generator).log()
                row += temperature * noise.to(row.device)
        return scores


def batches(requests: Iterable[Request], max_tokens: int) -> Iterator[list[Request]]:
    """Prompts of similar length, with the same limit on the reply."""

    def limit(request: Request) -> int:
        return request.sampling.max_tokens if request.sampling else 0

    batch: list[Request] = []
    for request in sorted(requests, key=lambda request: (limit(request), len(request.ids), request.key)):
        full = len(batch) == MAX_BATCH or (len(batch) + 1) * (len(request.ids) + limit(request)) > max_tokens
        if batch and (full or limit(request) != limit(batch[0])):
            yield batch
            batch = []
        batch.append(request)
    if batch:
        yield batch


@torch.inference_mode()
def write(model: Any, tokenizer: Any, batch: list[Request]) -> tuple[Answers, int]:
    """The replies, and the number of tokens that they took."""
    settings = [request.sampling for request in batch if request.sampling]
    seq2seq = model.config.is_encoder_decoder

    def padded(rows: list[torch.Tensor]) -> torch.Tensor:
        side = "right" if seq2seq else "left"
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_side=side).to(model.device)

    prompts = [torch.tensor(request.ids) for request in batch]
    ids = padded(prompts)
    written = model.generate(
        input_ids=ids,
        attention_mask=padded([torch.ones_like(prompt) for prompt in prompts]),
        do_sample=False,
        max_new_tokens=settings[0].max_tokens,
        logits_processor=[SeededDraw(settings)],
    )[:, 1 if seq2seq else ids.shape[1] :]
    ends = model.generation_config.eos_token_id or []
    answers = {}
    for request, tokens in zip(batch, written.tolist(), strict=True):
        end = next((i for i, token in enumerate(tokens) if token in ends), None)
        # Special tokens stay in: some models mark their thinking with them.
        answers[request.key] = Answer(reply=tokenizer.decode(tokens[:end]), cut_off=end is None)
    return answers, ids.numel() + written.numel()
