"""A study's entry for one model."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StrictBool, model_validator

from jostle.core.errors import JostleError, unknown
from jostle.core.schema import Count, Name, Positive, Schema, one_of


def check_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise unknown("value", device, ["auto", "cuda", "cuda:1", "mps", "cpu"])
    return device


def check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise JostleError("must be an address that starts with http:// or https://")
    if "@" in url or "?" in url:
        raise JostleError("must hold no credentials or query; the key comes from api_key_env")
    return url


class ModelSpec(Schema):
    """A model, and where it runs. A bare name or function stands for all the defaults."""

    name: Name
    label: Name | None = None  # its name in the results
    revision: str | None = None
    tokenizer: str | None = None
    chat: StrictBool | None = None
    backend: Annotated[str, one_of(["auto", "transformers", "vllm", "server"])] = "auto"
    dtype: Annotated[str, one_of(["auto", "float32", "bfloat16", "float16"])] = "auto"
    device: Annotated[str, AfterValidator(check_device)] = "auto"
    tensor_parallel: Positive = 1
    engine: dict[str, Any] = Field(default_factory=dict)  # for vLLM, from_pretrained or a request's body
    workers: Count = 0  # Ray workers
    url: Annotated[str, AfterValidator(check_url)] | None = None
    api_key_env: str = "OPENAI_API_KEY"
    concurrency: Positive = 8
    timeout: Annotated[float, Field(gt=0)] = 120
    retries: Count = 5
    function: Callable[[list[str]], Any] | None = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, value: Any) -> Any:
        if callable(value):
            return {"name": getattr(value, "__name__", type(value).__name__), "function": value}
        return {"name": str(value)} if isinstance(value, str | Path) else value

    @model_validator(mode="after")
    def _server_settings(self) -> Self:
        if self.backend == "server" and not self.url:
            raise JostleError("backend server needs a url")
        if self.url and (self.backend not in ("auto", "server") or self.workers):
            raise JostleError("a url means a server, which takes neither another backend nor workers")
        if self.function and self.workers:
            raise JostleError("a function runs in this process, so it takes no workers")
        return self

    @property
    def title(self) -> str:
        return self.label or self.name
