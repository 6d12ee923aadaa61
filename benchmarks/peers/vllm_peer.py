"""Run a workload on vLLM with its prefix cache, in its own environment: MODEL WORKLOAD.json RESULT.json"""

import json
import sys
import time
from pathlib import Path

from vllm import LLM, SamplingParams


def main(name: str, workload: str, result: str) -> None:
    rows = json.loads(Path(workload).read_text())
    engine = LLM(
        name, dtype="float32", enforce_eager=True, enable_prefix_caching=True, generation_config="vllm"
    )
    encode = engine.get_tokenizer().encode
    engine.generate("Warm up.", SamplingParams(max_tokens=1), use_tqdm=False)

    start = time.perf_counter()
    options = [[encode(option)[-1] for option in row.get("continuations", [])] for row in rows]
    settings = [  # with no seeds, which would cost it its chunked prefill on a CPU
        SamplingParams(max_tokens=1, temperature=0, logprob_token_ids=ids)
        if ids
        else SamplingParams(max_tokens=row["max_tokens"], temperature=row["temperature"])
        for row, ids in zip(rows, options, strict=True)
    ]
    prompts = [{"prompt_token_ids": encode(row["prompt"])} for row in rows]
    outputs = engine.generate(prompts, settings, use_tqdm=False)
    seconds = time.perf_counter() - start

    replies = [output.outputs[0] for output in outputs]
    tokens = sum(len(output.prompt_token_ids) - output.num_cached_tokens for output in outputs)
    found = {
        "seconds": seconds,
        "tokens": tokens + sum(len(reply.token_ids) - 1 for reply in replies),
        "logprobs": [
            reply.logprobs[0][token].logprob
            for reply, ids in zip(replies, options, strict=True)
            for token in ids
        ],
        "replies": [reply.text for reply in replies],
    }
    Path(result).write_text(json.dumps(found))


if __name__ == "__main__":  # vLLM starts its engine by importing this file again
    main(*sys.argv[1:])
