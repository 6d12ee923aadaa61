"""Answer one model's requests, from the cache where it can, storing each batch as it comes."""

import time
from collections.abc import Mapping

from tqdm import tqdm

from jostle.inference.backend import Answers, Backend, Request
from jostle.inference.cache import Cache
from jostle.inference.models import Model, open_backend


class Runner:
    """The weights are loaded on the first request that the cache cannot answer."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.cache = None if model.spec.function and not model.spec.revision else Cache(model.identity)
        self.backend: Backend | None = None
        self.seconds = 0.0

    @property
    def tokens_computed(self) -> int:
        return self.backend.tokens_computed if self.backend else 0

    def load(self) -> Backend:
        self.backend = self.backend or open_backend(self.model.spec)
        return self.backend

    def answers(self, requests: Mapping[str, Request], progress: tqdm | None = None) -> Answers:
        answers = self.cache.get(requests) if self.cache else {}
        if missing := [request for key, request in requests.items() if key not in answers]:
            backend, start = self.load(), time.perf_counter()
            for batch in backend.answer(missing):
                if self.cache:
                    self.cache.put(batch)
                answers |= batch
                if progress is not None:
                    progress.update(len(batch))
            self.seconds += time.perf_counter() - start
            if self.cache:  # where another run got there first, both must report the same answer
                answers |= self.cache.get(requests)
        return answers

    def close(self) -> None:
        if self.backend:
            self.backend.close()
