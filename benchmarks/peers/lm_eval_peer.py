"""Score a workload with lm-evaluation-harness, in its own environment: MODEL WORKLOAD.json RESULT.json"""

import json
import sys
import time
from pathlib import Path

from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

name, workload, result = sys.argv[1:]
prompts = json.loads(Path(workload).read_text())
model = HFLM(name, dtype="float32", device="cpu", batch_size=1)
pairs = [(row["prompt"], option) for row in prompts for option in row["continuations"]]
requests = [Instance("loglikelihood", {}, pair, index) for index, pair in enumerate(pairs)]

start = time.perf_counter()
scores = model.loglikelihood(requests, disable_tqdm=True)
seconds = time.perf_counter() - start

tokens = sum(len(model.tok_encode(row["prompt"])) for row in prompts)  # one pass serves a prompt's options
logprobs = [logprob for logprob, _ in scores]
Path(result).write_text(json.dumps({"seconds": seconds, "tokens": tokens, "logprobs": logprobs}))
