"""Any OpenAI-compatible server. The openai client brings the time-outs and the back-off on 429 and 5xx."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import Any

import openai

from jostle.core.errors import JostleError, one_line
from jostle.core.types import Answer
from jostle.inference import prefixes
from jostle.inference.backend import Answers, Ids, Request, Sampling, written
from jostle.inference.spec import ModelSpec

MINUS_INFINITY = -9999  # as vLLM writes it in JSON


class ServerBackend:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec, self.tokens_computed = spec, 0
        self.key = os.environ.get(spec.api_key_env, "").strip()
        self.client = openai.OpenAI(
            base_url=spec.url, api_key=self.key or "none", timeout=spec.timeout, max_retries=spec.retries
        )
        self.pool = ThreadPoolExecutor(spec.concurrency)
        self.limit_name = "max_tokens"

    def answer(self, requests: Sequence[Request]) -> Iterator[Answers]:
        ordered = sorted(requests, key=lambda request: (request.ids, request.text))  # for its prefix cache
        running = {self.pool.submit(self.ask, request): request for request in ordered}
        while running:
            done = wait(running, return_when=FIRST_COMPLETED).done
            results = {running.pop(future).key: future.result() for future in done if not future.exception()}
            self.tokens_computed += sum(tokens for _, tokens in results.values())
            yield {key: answer for key, (answer, _) in results.items()}
            for future in done:  # a fatal fault is raised only once its neighbours' answers are stored
                future.result()

    def ask(self, request: Request) -> tuple[Answer, int]:
        try:
            return self.write(request, request.sampling) if request.sampling else self.score(request)
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            message = f"{self.spec.url} refused the key in {self.spec.api_key_env} (HTTP {error.status_code})"
            raise JostleError(message) from None
        except openai.NotFoundError as error:
            advice = "" if request.sampling else ", or use mode: generate"
            message = (
                f"{self.spec.url} answered 404 ({self.quote(error)}); check the url and the name{advice}"
            )
            raise JostleError(message) from None
        except openai.APIError as error:
            if isinstance(error, openai.APIConnectionError):
                self.check_reachable()
            return Answer(error=self.quote(error)), 0
        except JostleError:
            raise
        except (AttributeError, IndexError, TypeError, ValueError):
            return Answer(error="the server's reply is not in OpenAI's format"), 0

    def quote(self, error: Exception) -> str:
        """What the server said, which may repeat the key."""
        text = str(error)
        if isinstance(error, openai.APIStatusError):
            text = f"HTTP {error.status_code}: {error.body}"
        return one_line(text.replace(self.key, "***") if self.key else text)

    def check_reachable(self) -> None:
        """Tell one failed request from a server that has gone, where every other would fail slowly too."""
        try:
            self.client.with_options(max_retries=0).models.list()
        except openai.APIConnectionError:
            raise JostleError(
                f"cannot reach {self.spec.url}; the answers so far are stored, and the same command resumes"
            ) from None
        except (openai.APIError, AttributeError, ValueError):
            pass  # any reply shows that it is there

    def score(self, request: Request) -> tuple[Answer, int]:
        found, tokens = {}, 0
        for context, wanted in prefixes.queries([request]).items():
            found[context], computed = self.next_tokens(context, wanted)
            tokens += computed
        return prefixes.scored(request, found), tokens

    def next_tokens(self, context: Ids, wanted: Sequence[int]) -> tuple[dict[int, float], int]:
        cannot = f"{self.spec.url} does not give every option's probability; use mode: generate"
        try:
            response = self.client.completions.create(
                model=self.spec.name,
                prompt=list(context),
                max_tokens=1,
                temperature=0,
                logprobs=1,
                extra_body={
                    **self.spec.engine,
                    "logprob_token_ids": wanted,
                    "return_tokens_as_token_ids": True,
                },
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if "length" in str(error.body):  # this prompt is too long for it; others may fit
                raise
            raise JostleError(f"{cannot} ({self.quote(error)})") from None
        # Servers ignore fields that they do not know, so every id is checked.
        given = (getattr(response.choices[0].logprobs, "top_logprobs", None) or [{}])[0]
        if any(f"token_id:{token}" not in given for token in wanted):
            raise JostleError(cannot)
        found = {token: given[f"token_id:{token}"] for token in wanted}
        found |= {token: -math.inf for token, value in found.items() if value <= MINUS_INFINITY}
        return found, used(response)

    def write(self, request: Request, sampling: Sampling) -> tuple[Answer, int]:
        keep_markers = {"skip_special_tokens": False} if request.ids else {}  # some mark the model's thinking
        settings: dict[str, Any] = {
            "model": self.spec.name,
            "temperature": sampling.temperature,
            "top_p": 1,
            "seed": sampling.seed,
            "extra_body": keep_markers | self.spec.engine,
        }
        if request.messages:
            response = self.chat(request, sampling, settings)
            reply = response.choices[0].message.content
        else:
            prompt = list(request.ids) or request.text
            response = self.client.completions.create(
                prompt=prompt, max_tokens=sampling.max_tokens, **settings
            )
            reply = response.choices[0].text
        return written(reply, response.choices[0].finish_reason), used(response)

    def chat(self, request: Request, sampling: Sampling, settings: dict[str, Any]) -> Any:
        limit_name = self.limit_name
        messages = [{"role": role, "content": content} for role, content in request.messages]
        effort = {"reasoning_effort": sampling.reasoning_effort} if sampling.reasoning_effort else {}
        try:
            return self.client.chat.completions.create(
                messages=messages, **{limit_name: sampling.max_tokens}, **effort, **settings
            )
        except openai.BadRequestError as error:
            # Hosted reasoning models insist on the newer name, which some local servers ignore.
            if limit_name != "max_tokens" or "max_completion_tokens" not in str(error.body):
                raise
            self.limit_name = "max_completion_tokens"
            return self.chat(request, sampling, settings)

    def close(self) -> None:
        self.pool.shutdown(wait=False, cancel_futures=True)
        self.client.close()


def used(response: Any) -> int:
    """The tokens that the server says it computed."""
    details = getattr(response.usage, "prompt_tokens_details", None)
    return (getattr(response.usage, "total_tokens", 0) or 0) - (getattr(details, "cached_tokens", 0) or 0)
