"""vLLM in this process. Requests go in sorted order, so that neighbours hit its prefix cache."""

import gc
import os
from collections.abc import Iterator, Sequence
from typing import Any

from jostle.core.errors import JostleError, one_line, require
from jostle.inference import prefixes
from jostle.inference.backend import Answers, Ids, Request, written
from jostle.inference.spec import ModelSpec

# New tokens and requests in one batch, which is the most that an interruption can lose.
CPU_BATCH = 4096, 64
GPU_BATCH = 262_144, 1024


class VllmBackend:
    def __init__(self, spec: ModelSpec) -> None:
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")  # standard output is for data
        self.vllm = require("vllm", "vllm")
        self.tokens_computed = 0
        self.batch = CPU_BATCH if spec.device == "cpu" else GPU_BATCH
        arguments = {
            "model": spec.name,
            "revision": spec.revision,
            "tokenizer": spec.tokenizer,
            "tokenizer_revision": None if spec.tokenizer else spec.revision,
            "dtype": spec.dtype,
            "tensor_parallel_size": spec.tensor_parallel,
            "enable_prefix_caching": True,
            "generation_config": "vllm",  # not the model's own top-p and penalties
        }
        try:
            self.llm = self.vllm.LLM(**arguments | spec.engine)
        except Exception as error:
            raise JostleError(f"vLLM cannot start {spec.name} ({one_line(error)})") from error

    def answer(self, requests: Sequence[Request]) -> Iterator[Answers]:
        for batch in prefixes.batches(requests, *self.batch):
            yield self.write(batch) if batch[0].sampling else self.score(batch)

    def complete(self, prompts: list[Ids], settings: list[dict[str, Any]]) -> list[Any]:
        outputs = self.llm.generate(
            [{"prompt_token_ids": list(ids)} for ids in prompts],
            [self.vllm.SamplingParams(**each) for each in settings],
            use_tqdm=False,
        )
        for output in outputs:
            fresh = len(output.prompt_token_ids) - (output.num_cached_tokens or 0)
            self.tokens_computed += fresh + len(output.outputs[0].token_ids) - 1
        return [output.outputs[0] for output in outputs]

    def score(self, batch: list[Request]) -> Answers:
        """Longer options are asked token by token, as `prompt_logprobs` would bypass the prefix cache."""
        wanted = prefixes.queries(batch)
        settings = [{"max_tokens": 1, "temperature": 0, "logprob_token_ids": ids} for ids in wanted.values()]
        found = {
            context: {token: output.logprobs[0][token].logprob for token in wanted[context]}
            for context, output in zip(wanted, self.complete(list(wanted), settings), strict=True)
        }
        return {request.key: prefixes.scored(request, found) for request in batch}

    def write(self, batch: list[Request]) -> Answers:
        settings = [
            {
                "temperature": s.temperature,
                "seed": s.seed,
                "max_tokens": s.max_tokens,
                "skip_special_tokens": False,
            }
            for request in batch
            if (s := request.sampling)
        ]
        outputs = self.complete([request.ids for request in batch], settings)
        return {
            request.key: written(output.text, output.finish_reason)
            for request, output in zip(batch, outputs, strict=True)
        }

    def close(self) -> None:
        """Stop the process that holds the GPU memory: in a notebook, garbage collection may never come."""
        self.llm.llm_engine.engine_core.shutdown()
        del self.llm
        gc.collect()
