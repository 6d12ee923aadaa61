"""Each data set's grader, with the model that a judge needs."""

from contextlib import ExitStack, closing
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from jostle.core.errors import log
from jostle.core.task import Task
from jostle.core.types import Answer, Prompt
from jostle.grading import Grader, judge_model, make_grader
from jostle.grading.custom import CustomGrader
from jostle.inference.backend import Sampling
from jostle.inference.budget import Budget
from jostle.inference.models import Model, resolve
from jostle.inference.naming import model_spec
from jostle.inference.runner import Runner
from jostle.inference.spec import ModelSpec

LOCAL_TOKENS, SERVER_TOKENS = 16, 1024  # of a judge's reply; a hosted one may think first


class Graders(ExitStack):
    """Closing it unloads the judges."""

    def __init__(self, known: list[ModelSpec], budget: Budget | None = None) -> None:
        super().__init__()
        self.known, self.budget = {spec.title: spec for spec in known}, budget
        self.judges: dict[str, Runner] = {}

    def make(self, spec: Any, task: Task) -> Grader:
        """`task` has all the items, so that the kind of answer does not depend on which are drawn."""
        name = judge_model(spec)
        if name and name not in self.judges:
            settings: Any = SimpleNamespace(mode="generate", chat=None)
            model = resolve(self.known.get(name) or model_spec(name, {}), settings)
            self.judges[name] = self.enter_context(closing(Runner(model, self.budget)))
        ask = (lambda prompts: ask_judge(self.judges[name], prompts)) if name else None
        return make_grader(spec or "auto", task.items, classes=task.frame.labels == "text", ask=ask)

    def identity(self, grader: Grader) -> str | None:
        """Equal where stored verdicts still hold. Nothing tells whether a user's function has changed."""
        if name := judge_model(grader.name):
            return f"judge:{self.judges[name].model.identity}"
        return (
            None if isinstance(grader, CustomGrader) and grader.rule.startswith("function") else grader.name
        )

    @property
    def facts(self) -> dict[str, Any]:
        return {name: runner.model.facts | {"calls": runner.asked} for name, runner in self.judges.items()}


def ask_judge(runner: Runner, prompts: list[Prompt]) -> list[Answer]:
    model, renderer = runner.model, runner.model.renderer
    sampling = Sampling(0.0, 0, SERVER_TOKENS if model.spec.url else LOCAL_TOKENS)
    effort = "none" if renderer.tokenizer else None
    requests = [replace(renderer.request(prompt, False, effort), sampling=sampling) for prompt in prompts]
    fitting = (r for r in requests if not renderer.max_length or renderer.length(r) <= renderer.max_length)
    before, answers = runner.reused, runner.answers({request.key: request for request in fitting})
    if runner.reused and not before:
        warn_of_reuse(model)
    return [answers.get(request.key, Answer(error="too long for the judge")) for request in requests]


def warn_of_reuse(model: Model) -> None:
    if model.spec.url:
        log.warning(
            f"reusing stored answers of {model.spec.title}; if the model behind its URL has changed, "
            "give it a new revision (--revision) to ask afresh"
        )
