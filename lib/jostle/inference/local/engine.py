"""Load a model with transformers, and send each request down the fastest path that is exact for it."""

import gc
import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import torch
import transformers

from jostle.core.errors import JostleError, one_line
from jostle.inference import prefixes
from jostle.inference.backend import Answers, Request
from jostle.inference.local import plain, writing
from jostle.inference.local.kernels import use_fast_cpu_kernels
from jostle.inference.local.tree import TreeScorer, exact_length
from jostle.inference.spec import ModelSpec

CPU_BATCH_TOKENS = 2048  # enough to keep the matrix products at full rate
GPU_BATCH_TOKENS = 8192
MAX_BATCH_REQUESTS = 64


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hides a warning whose advice breaks flan-t5. Missing weights are checked for instead."""
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def unmapped_weights() -> Iterator[None]:
    """Read weights one by one, as transformers does on Windows. A mapped file would stay in memory too."""
    module = importlib.import_module("transformers.modeling_utils")
    original = module.safe_open

    def by_reading(*arguments: Any, **options: Any) -> Any:
        return original(*arguments, **options | ({"backend": "pread"} if "backend" in options else {}))

    vars(module)["safe_open"] = by_reading
    try:
        yield
    finally:
        vars(module)["safe_open"] = original


class TransformersBackend:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model.eval(), tokenizer
        self.tokens_computed = 0
        on_cpu = model.device.type == "cpu"
        self.batch_tokens = CPU_BATCH_TOKENS if on_cpu else GPU_BATCH_TOKENS
        if on_cpu:
            use_fast_cpu_kernels(model)
        writing.forget_sampling_defaults(model, tokenizer)
        self.tree = TreeScorer(model)
        self.tree_limit = 0 if model.config.is_encoder_decoder else exact_length(model)

    @classmethod
    def load(cls, spec: ModelSpec) -> Self:
        source = {"revision": spec.revision, "trust_remote_code": spec.engine.get("trust_remote_code", False)}
        try:
            with quiet_loading(), unmapped_weights():
                seq2seq = transformers.AutoConfig.from_pretrained(spec.name, **source).is_encoder_decoder
                kind = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
                model, loaded = kind.from_pretrained(
                    spec.name,
                    dtype=getattr(torch, spec.dtype),
                    output_loading_info=True,
                    **source | spec.engine,
                )
                if "device_map" not in spec.engine:
                    model.to(spec.device)
                source |= {"revision": None} if spec.tokenizer else {}
                tokenizer = transformers.AutoTokenizer.from_pretrained(spec.tokenizer or spec.name, **source)
        except Exception as error:
            raise JostleError(f"cannot load model {spec.name} ({one_line(error)})") from error
        if missing := sorted(loaded["missing_keys"]):
            raise JostleError(f"{spec.name} has no weights for {missing[0]}, so its answers would be random")
        return cls(model, tokenizer)

    def answer(self, requests: Sequence[Request]) -> Iterator[Answers]:
        waiting = {request.key: request for request in requests}
        while waiting:
            try:
                for answers, tokens in self.work(list(waiting.values())):
                    self.tokens_computed += tokens
                    for key in answers:
                        del waiting[key]
                    yield answers
            except torch.OutOfMemoryError:
                self.batch_tokens //= 2
                if not self.batch_tokens:
                    raise JostleError("one prompt does not fit the device's memory; set max_chars") from None

    def work(self, requests: Sequence[Request]) -> Iterator[tuple[Answers, int]]:
        if any(request.sampling for request in requests):
            for batch in writing.batches(requests, 2 * self.batch_tokens):
                yield writing.write(self.model, self.tokenizer, batch)
            return
        packed: list[Request] = []
        rest: list[Request] = []
        for request in requests:
            longest = len(request.ids) + max(map(len, request.continuation_ids)) - 1
            (packed if longest <= self.tree_limit else rest).append(request)
        for batch in prefixes.batches(packed, self.batch_tokens, MAX_BATCH_REQUESTS):
            found, tokens = self.tree.next_tokens(prefixes.queries(batch))
            yield {request.key: prefixes.scored(request, found) for request in batch}, tokens
        for batch in plain.batches(rest, self.batch_tokens):
            yield plain.score(self.model, batch)

    def close(self) -> None:
        device = self.model.device.type
        del self.model, self.tree
        gc.collect()
        if device != "cpu":
            getattr(torch, device).empty_cache()
