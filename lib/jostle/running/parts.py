"""A cell is one row of the predictions table: what to ask for it, and how an answer fills it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from jostle.core.errors import JostleError
from jostle.core.seeding import seed_for
from jostle.core.task import Sample
from jostle.core.types import Answer, Item, Prompt, Response, letter
from jostle.grading import Grader, make_grader
from jostle.inference.backend import Request, Sampling
from jostle.inference.models import Model
from jostle.perturbation.prompt import build_prompt
from jostle.running.study import Study

DIRECT_TOKENS, REASONING_TOKENS = 32, 1024  # default limits on a reply
CHUNK_CELLS = 4096  # held at once, so that memory does not grow with the number of items


@dataclass(frozen=True)
class Cell:
    item: Item
    name: str
    levels: dict[str, Any]
    trial: int
    prompt: Prompt
    request: Request
    seed: int

    def response(self, answer: Answer) -> Response:
        if answer.reply is not None and self.request.text.rstrip().endswith("<think>"):  # the chat template's
            answer = replace(answer, reply=f"<think>{answer.reply}")
        steps = self.levels["reasoning"] == "steps"
        return Response(self.item, self.prompt, answer, self.levels["temperature"], self.seed, steps)


@dataclass(frozen=True)
class Part:
    """One model on one data set."""

    study: Study
    model: Model
    sample: Sample

    @property
    def key(self) -> dict[str, str]:
        return {"model": self.model.spec.title, "dataset": self.sample.task.name}

    @property
    def titles(self) -> tuple[str, str]:
        return self.model.spec.title, self.sample.task.name

    def chunks(self) -> Iterator[list[Cell]]:
        chunk: list[Cell] = []
        for item in self.sample.items:
            chunk += self.cells(item)
            if len(chunk) >= CHUNK_CELLS:
                yield chunk
                chunk = []
        if chunk:
            yield chunk

    def cells(self, item: Item) -> Iterator[Cell]:
        study, score = self.study, self.study.mode == "score"
        if score and not item.choices:
            raise JostleError(f"{self.sample.task.name} has no options to score; use mode: generate")
        rendered: dict[tuple[Prompt, str | None], Request] = {}
        for name, config in study.all_configs.items():
            n_prompts = 1 if config.context == "none" else min(study.n_contexts, study.trials)
            prompts = [
                build_prompt(self.sample, item, config, study.seed, n, study.system) for n in range(n_prompts)
            ]
            effort = config.reasoning_effort
            reasons = config.reasoning == "steps" or effort not in (None, "none")
            limit = config.max_tokens or study.max_tokens or (REASONING_TOKENS if reasons else DIRECT_TOKENS)
            for trial in range(study.trials):
                prompt = prompts[trial % n_prompts]
                if (prompt, effort) not in rendered:
                    rendered[prompt, effort] = self.model.renderer.request(prompt, score, effort)
                request = rendered[prompt, effort]
                # With the model in the seed, chance cannot make two models seem to flip together.
                seed = seed_for(study.seed, self.model.spec.name, item.id, name, trial)
                if not score:
                    request = replace(request, sampling=Sampling(config.temperature, seed, limit, effort))
                yield Cell(item, name, config.levels, trial, prompt, request, seed)

    def prompt_rows(self, cells: list[Cell]) -> list[dict[str, Any]]:
        """One row for each item and configuration, and one more for each further context of later trials."""
        return [
            self.key_of(cell)
            | {"prompt": cell.request.text, "continuations": list(cell.request.continuations)}
            for cell in cells
            if cell.trial < (1 if cell.levels["context"] == "none" else self.study.n_contexts)
        ]

    @cached_property
    def grader(self) -> Grader:
        return make_grader("auto", self.sample.items, classes=self.sample.task.frame.labels == "text")

    def key_of(self, cell: Cell) -> dict[str, Any]:
        return self.key | {"item_id": cell.item.id, "config": cell.name, "trial": cell.trial}

    def row(self, cell: Cell, answer: Answer) -> dict[str, Any]:
        item, ids = cell.item, cell.request.ids
        (verdict,) = self.grader([cell.response(answer)])
        label = verdict.shown_label
        if self.sample.task.secret and label in item.choices:  # its place shows a habit without quoting it
            label = letter(cell.prompt.order.index(item.choices.index(label)))
        return {
            **self.key_of(cell),
            "prediction": verdict.prediction,
            "gold": self.grader.gold(item),
            "shown_label": label,
            "is_baseline": cell.name == self.study.configs[0].name,
            "is_rerun": cell.name in self.study.rerun_configs,
            "status": verdict.status,
            "logprobs": answer.logprobs,
            "reply": answer.error or (answer.reply if self.study.keep_replies else None),
            "group": item.group,
            "n_choices": len(item.choices),
            "prompt_hash": cell.request.prompt_hash[:12],
            "prompt_tokens": len(ids) if ids else None,
            "unknown_tokens": self.model.renderer.count_unknown(cell.request) if ids else None,
            "order_kept": cell.prompt.order_kept,
            **cell.levels,
        }
