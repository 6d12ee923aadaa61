"""Look at every request before any weights are loaded: what it will cost, and whether it fits."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from jostle.core.errors import JostleError, log
from jostle.core.seeding import digest
from jostle.inference import prefixes
from jostle.inference.backend import Request
from jostle.inference.cache import Cache
from jostle.running.parts import Cell, Part


@dataclass(frozen=True)
class Plan:
    part: Part
    fingerprint: str  # changes whenever the part's rows would
    counts: Counter[str]


def distinct(cells: Iterable[Cell]) -> dict[str, Request]:
    return {cell.request.key: cell.request for cell in cells}


def tokens_needed(part: Part, requests: Collection[Request]) -> int:
    """Prompt tokens, with whatever the backend can share counted once."""
    shares = not part.model.renderer.encoder_decoder
    if shares and part.study.mode == "score":
        return prefixes.tree_size(prefixes.queries(requests))
    if shares and part.model.spec.backend == "vllm":
        return prefixes.tree_size(request.ids for request in requests)
    return sum(len(request.ids) for request in requests)


def check_lengths(part: Part, cells: list[Cell]) -> set[str]:
    """Refuse a prompt that cannot be run whole, and name the items past the model's training length."""
    renderer = part.model.renderer
    longest = max(cells, key=lambda cell: renderer.length(cell.request))
    if renderer.max_length and (length := renderer.length(longest.request)) > renderer.max_length:
        raise JostleError(
            f"{part.key['dataset']} item {longest.item.id} under {longest.name} needs {length} tokens, "
            f"over the context of {renderer.max_length} in {part.key['model']}; set max_chars"
        )
    limit = None if renderer.max_length else renderer.trained_length
    return {cell.item.id for cell in cells if limit and len(cell.request.ids) > limit}


def make_plan(part: Part) -> Plan:
    cache, renderer = Cache(part.model.identity), part.model.renderer
    fingerprint = digest(part.model.identity, part.key, part.study.configs[0].name)
    if not part.study.keep_replies:
        fingerprint = digest(fingerprint, "without replies")
    counts: Counter[str] = Counter()
    overlong: set[str] = set()
    for cells in part.chunks():
        requests = distinct(cells)
        stored = cache.get(requests)
        missing = [request for key, request in requests.items() if key not in stored]
        counts.update(
            rows=len(cells),
            prompts=len(requests),
            prompts_to_compute=len(missing),
            tokens=sum(len(cell.request.ids) for cell in cells),
            tokens_to_compute=tokens_needed(part, missing),
        )
        if renderer.tokenizer:
            overlong |= check_lengths(part, cells)
        rows = [(c.item.id, c.item.gold, c.item.group, c.name, c.seed, c.request.key) for c in cells]
        fingerprint = digest(fingerprint, rows)
    if overlong:
        log.warning(
            f"{part.key['dataset']}: prompts of {len(overlong)} items (such as "
            f"{min(overlong)}) are longer than the {renderer.trained_length} tokens that "
            f"{part.key['model']} was trained on; they are run whole, and max_chars leaves such items out"
        )
    return Plan(part, fingerprint, counts)
