"""Answer one model's requests, from the cache where it can, storing each batch as it comes."""

import time
from collections.abc import Iterator, Mapping
from itertools import takewhile

from tqdm import tqdm

from jostle.inference.backend import Answers, Backend, Request
from jostle.inference.budget import Budget, estimate
from jostle.inference.cache import Cache
from jostle.inference.models import Model, open_backend


class Runner:
    """The weights are loaded on the first request that the cache cannot answer."""

    def __init__(self, model: Model, budget: Budget | None = None) -> None:
        self.model, self.budget = model, budget or Budget()
        self.cache = None if model.spec.function and not model.spec.revision else Cache(model.identity)
        self.backend: Backend | None = None
        self.seconds, self.reused = 0.0, 0  # distinct answers that earlier runs left in the cache
        self.seen: set[str] = set()
        self.asked = 0

    @property
    def tokens_computed(self) -> int:
        return self.backend.tokens_computed if self.backend else 0

    def load(self) -> Backend:
        self.backend = self.backend or open_backend(self.model.spec, self.budget)
        return self.backend

    def answers(self, requests: Mapping[str, Request], progress: tqdm | None = None) -> Answers:
        answers = self.cache.get(requests) if self.cache else {}
        self.reused += len(answers.keys() - self.seen)
        self.seen.update(requests)
        if missing := [request for key, request in requests.items() if key not in answers]:
            backend, start = self.load(), time.perf_counter()
            try:
                for batch in backend.answer(missing) if self.model.spec.url else self.within_budget(missing):
                    if self.cache:
                        self.cache.put(batch)
                    answers |= batch
                    self.asked += len(batch)
                    if progress is not None:
                        progress.update(len(batch))
            finally:
                self.seconds += time.perf_counter() - start
                if self.cache:  # where another run got there first, both must report the same answer
                    answers |= self.cache.get(requests)
        return answers

    def within_budget(self, requests: list[Request]) -> Iterator[Answers]:
        """Only a server keeps to the budget by itself. Others get as many at a time as are sure to fit."""
        while requests:
            covered = list(takewhile(lambda request: self.budget.reserve(estimate([request], 1)), requests))
            most, requests = {each.key: estimate([each], 1) for each in covered}, requests[len(covered) :]
            try:
                for batch in self.load().answer(covered) if covered else ():
                    for key, answer in batch.items():
                        self.budget.settle(most.pop(key), answer.input_tokens, answer.output_tokens)
                    yield batch
            finally:
                for unanswered in most.values():
                    self.budget.settle(unanswered)

    def close(self) -> None:
        if self.backend:
            self.backend.close()
