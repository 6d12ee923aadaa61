"""Time jostle and its peers, one after another, on the same distinct prompts. Run it on an idle machine."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers

import jostle
from jostle.inference.local.kernels import PackedLinear
from jostle.running.environment import hardware

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STUDY = {
    "models": [{"name": MODEL, "backend": "transformers", "device": "cpu", "dtype": "float32"}],
    "datasets": ["mmlu", "boolq"],
    "n_items": 8,
    "design": "grid24",
    "chat": False,
}
KEY = ["dataset", "item_id", "config"]

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run_jostle(study: dict[str, Any], folder: Path) -> dict[str, float]:
    """Through the command line, with an empty cache."""
    folder.mkdir()
    (folder / "study.yml").write_text(json.dumps(study))
    command = [sys.executable, "-m", "jostle", "run", folder / "study.yml", "--out", folder, "--no-report"]
    environment = os.environ | {"JOSTLE_CACHE": str(folder / "cache")}
    peak = int(subprocess.check_output([sys.executable, "-c", MEASURE, *command], env=environment))
    manifest = json.loads((folder / "manifest.json").read_text())
    return {
        "seconds": manifest["inference_seconds"],
        "tokens": manifest["tokens_computed"],
        "peak_gb": peak * (1 if sys.platform == "darwin" else 1024) / 1e9,
    }


def run_peer(name: str, python: str, folder: Path) -> dict[str, Any]:
    script, result = Path(__file__).parent / "peers" / f"{name}_scores.py", folder / f"{name}.json"
    subprocess.run([python, script, MODEL, folder / "workload.json", result], check=True, stdout=sys.stderr)
    return json.loads(result.read_text())


@torch.inference_mode()
def product_rate(layer: Callable[[torch.Tensor], torch.Tensor], size: int) -> float:
    """The best of ten square float32 products, in GFLOP/s."""
    inputs, seconds = torch.randn(size, size), []
    for _ in range(10):
        start = time.perf_counter()
        layer(inputs)
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds) / 1e9


def compare(peers: dict[str, str], folder: Path) -> None:
    # Sorted, which is the best order for a peer's prefix cache.
    prompts = jostle.prompts(STUDY).drop_duplicates("prompt").sort_values("prompt")
    prompts[["prompt", "continuations"]].to_json(folder / "workload.json", orient="records")
    ours = run_jostle(STUDY, folder / "jostle")
    scored = prompts[KEY].merge(pd.read_parquet(folder / "jostle" / "predictions"), on=KEY)
    rows = {"jostle": {"seconds": ours["seconds"], "tokens": ours["tokens"]}}
    for name, python in peers.items():
        peer = run_peer(name, python, folder)
        difference = np.abs(np.concatenate(scored.logprobs.tolist()) - peer.pop("logprobs")).max()
        rows[name] = peer | {
            "our speed-up": peer["seconds"] / ours["seconds"],
            "largest difference": difference,
        }
    print(f"{hardware()}\n{len(prompts)} distinct prompts")
    print(pd.DataFrame(rows).T.to_string(float_format="{:.6g}".format, na_rep=""))

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    nodes: dict[tuple[int, int], int] = {}  # counted apart from the library's own tree
    for ids in tokenizer(prompts.prompt.tolist())["input_ids"]:
        parent = -1
        for token in ids:
            parent = nodes.setdefault((parent, token), len(nodes))
    print(f"prefix tree: {len(nodes):,} tokens; we computed {ours['tokens'] / len(nodes):.1%} of that")

    with torch.device("meta"):
        shape = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(MODEL))
    useful = 2 * shape.num_parameters(exclude_embeddings=True) * len(nodes) / ours["seconds"] / 1e9
    square = torch.nn.Linear(2048, 2048, bias=False)
    for name, layer in {"torch's default": square, "oneDNN's": PackedLinear(square)}.items():
        rate = product_rate(layer, 2048)
        print(f"useful arithmetic: {useful:.0f} GFLOP/s, {useful / rate:.0%} of {name} product ({rate:.0f})")
    weights = 4 * shape.num_parameters() / 1e9
    print(f"peak memory: {ours['peak_gb']:.2f} GB, the weights plus {ours['peak_gb'] - weights:.2f} GB")


def memory_growth(folder: Path) -> None:
    """On a one-layer model with random weights, so that many items take little time."""
    config = transformers.AutoConfig.from_pretrained(MODEL, num_hidden_layers=1)
    config.update(
        {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 1, "num_key_value_heads": 1}
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder / "tiny")
    transformers.AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder / "tiny")
    for n_items in (400, 1200):
        study = STUDY | {"models": [str(folder / "tiny")], "datasets": ["arc_easy"], "n_items": n_items}
        print(
            f"peak memory with {n_items} items: {run_jostle(study, folder / str(n_items))['peak_gb']:.2f} GB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lm-eval", help="the Python of an environment with lm-eval")
    parser.add_argument("--vllm", help="the Python of an environment with a CPU build of vLLM")
    parser.add_argument("--memory", action="store_true", help="measure memory against the number of items")
    chosen = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as scratch:
        if chosen.pop("memory"):
            memory_growth(Path(scratch))
        else:
            compare({name: python for name, python in chosen.items() if python}, Path(scratch))
