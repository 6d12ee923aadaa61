"""Score a workload on llama.cpp's server: LLAMA_SERVER MODEL.gguf MODEL WORKLOAD.json RESULT.json"""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen

from transformers import AutoTokenizer

# With sorted prompts, one slot reuses every shared prefix. Flash attention rounds a little, but is faster.
FLAGS = "--offline --parallel 1 --ctx-size 1024 --cache-ram 0 -ctk f32 -ctv f32 --flash-attn on"

program, gguf, name, workload, result = sys.argv[1:]
rows, encode = json.loads(Path(workload).read_text()), AutoTokenizer.from_pretrained(name).encode
with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]


def complete(prompt: str) -> dict:
    body = {"prompt": encode(prompt), "n_predict": 1, "temperature": 0, "n_probs": 200, "cache_prompt": True}
    with urlopen(Request(f"http://127.0.0.1:{port}/completion", json.dumps(body).encode())) as reply:
        return json.load(reply)


place = f"--host 127.0.0.1 --port {port} --threads {os.cpu_count()}"
with subprocess.Popen(
    [program, "-m", gguf, *f"{FLAGS} {place}".split()], stderr=subprocess.DEVNULL
) as server:
    try:
        while True:
            if server.poll() is not None:
                sys.exit(f"{program} stopped")
            try:
                complete("Warm up.")
                break
            except URLError:
                time.sleep(0.5)
        start = time.perf_counter()
        replies = [complete(row["prompt"]) for row in rows]
        seconds = time.perf_counter() - start
    finally:
        server.terminate()

logprobs = []
for row, reply in zip(rows, replies, strict=True):
    top = {each["id"]: each["logprob"] for each in reply["completion_probabilities"][0]["top_logprobs"]}
    logprobs += [top[encode(option)[-1]] for option in row["continuations"]]
tokens = sum(reply["timings"]["prompt_n"] for reply in replies)
Path(result).write_text(json.dumps({"seconds": seconds, "tokens": tokens, "logprobs": logprobs}))
