"""The libraries and the hardware that a manifest records."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

LIBRARIES = (
    "jostle", "torch", "transformers", "vllm", "ray", "openai", "datasets", "numpy", "pandas", "pyarrow",
)  # fmt: skip


def environment() -> dict[str, Any]:
    versions = {}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return {"versions": {"python": platform.python_version(), **versions}, "hardware": hardware()}


def hardware() -> dict[str, Any]:
    processor = platform.processor()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    found: dict[str, Any] = {
        "system": platform.system(),
        "machine": platform.machine(),
        "cpu": processor,
        "cores": os.cpu_count(),
    }
    with suppress(OSError, subprocess.SubprocessError):  # asking torch would claim memory on the GPU
        command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        found["gpus"] = subprocess.check_output(command, text=True, timeout=10).splitlines()
    return found
