"""The samples files that lm-evaluation-harness writes with `--log_samples`."""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from jostle.core.errors import JostleError, unknown
from jostle.core.secrecy import is_secret
from jostle.readers.log_options import LogOptions
from jostle.readers.logs import Entry, Log, Record, as_id, choose, field_of, group_in, message_text
from jostle.readers.shown_options import options_as_shown, options_in_doc
from jostle.sampling.layout import NAMES
from jostle.tabular.files import json_values, read_text, reading
from jostle.tabular.values import letter_index, name_key, text_key, whole_number

ID_FIELDS = (*NAMES["id"][0], *NAMES["id"][1], "taskid", "uniqueid", "recordid", "idx", "ind")
TEXT_FIELDS = (*NAMES["text"][0], *NAMES["text"][1])
METRICS = ("acc", "exact_match", "acc_norm")
KIND = "an lm-eval samples file"
Line = tuple[int, Record]


def read_lm_eval(path: Path, options: LogOptions) -> Log:
    lines = list(json_values(read_text(path, options.encoding), path))
    named = re.fullmatch(r"samples_(.+?)(?:_(\d{4}-\d\d-\d\dT[\d.-]+))?", path.stem)
    task = named[1] if named else path.stem
    results = path.with_name(f"results_{named and named[2]}.json")
    model, settings, filters = _about(results, task) if results.exists() else (None, {}, [])
    with reading(path, KIND):
        lines = _one_filter(lines, path, options.filter, filters)
        records = [record for _, record in lines]
        metric = _metric(records, path, options.metric)
        id_field = options.id_field or _own_id_field([record["doc"] for record in records])
    entries, targets = [], []
    for line, record in lines:
        with reading(where := f"{path}, line {line}", KIND):
            entry, labels = _entry(record, id_field or "doc_id", metric, options, where)
            entries.append(entry)
            targets.append((str(record["target"]).strip(), labels))
    _find_gold(entries, targets)
    if not any(entry.shown_label for entry in entries) and len({s.option_set for s in entries}) > 1:
        for entry in entries:  # whole sentences are always improbable, which would look like a broken model
            entry.logprobs = None
    secret = is_secret(task, settings.get("dataset_path"), *records[0]["doc"])
    model = model or path.resolve().parent.name
    return Log(path, model, task, entries, id_field or "doc_id", not id_field, secret, settings)


def _about(results: Path, task: str) -> tuple[str | None, dict[str, Any], list[str]]:
    """The model, the settings and the names of the task's filters."""
    with reading(results, "lm-eval results"):
        whole = json.loads(read_text(results))
        arguments = whole.get("config", {}).get("model_args") or {}
        if isinstance(arguments, str):
            arguments = dict(pair.partition("=")[::2] for pair in arguments.split(","))
        config = whole.get("configs", {}).get(task, {})
        settings = {name: config.get(name) for name in ("num_fewshot", "dataset_path")}
        settings |= arguments | {"chat": bool(whole.get("chat_template"))}
        return whole.get("model_name"), settings, [each["name"] for each in config.get("filter_list") or ()]


def _one_filter(lines: list[Line], path: Path, asked: str | None, declared: list[str]) -> list[Line]:
    """A task with two filters logs every item twice. Logs from 2024 tell them apart only by their order."""
    turns: dict[int, Iterator[int]] = defaultdict(itertools.count)
    places = [next(turns[record["doc_id"]]) for _, record in lines]
    if len(declared) != max(places) + 1:
        declared = [str(place + 1) for place in range(max(places) + 1)] if any(places) else ["none"]
    filters = [record.get("filter", declared[at]) for (_, record), at in zip(lines, places, strict=True)]
    chosen = choose("filter", asked, filters, "--filter", path)
    return [line for line, name in zip(lines, filters, strict=True) if name == chosen]


def _metric(records: list[Record], path: Path, asked: str | None) -> str | None:
    logged = records[0].get("metrics") or [name for name in METRICS if name in records[0]]
    usable = [name for name in logged if all(record.get(name, 0) in (0, 1) for record in records)]
    if asked and asked not in logged:
        raise JostleError(f"{path}: {unknown('metric', asked, logged)}")
    if asked not in (None, *usable) or (not usable and logged != ["bypass"]):
        raise JostleError(f"{path}: {asked or ', '.join(logged)} is not a metric of right (1) or wrong (0)")
    return asked or next((name for name in (*METRICS, *usable) if name in usable), None)


def _own_id_field(docs: list[Record]) -> str | None:
    for key in ID_FIELDS:
        for name in (name for name in docs[0] if name_key(name) == key):
            if len({as_id(doc.get(name)) for doc in docs}) == len(docs):
                return name
    return None


def _requests(arguments: Any) -> list[tuple[str, Any]]:
    """Each request's prompt, and the continuation scored or else the generation settings."""
    pairs = [list(pair.values()) for pair in arguments.values()] if isinstance(arguments, dict) else arguments
    requests = []
    for prompt, second, *_ in pairs:
        if isinstance(prompt, list):  # chat messages, as one JSON string
            with suppress(ValueError, TypeError):
                prompt = json.loads(prompt[0])
        requests.append((message_text(prompt), second))
    # Mutual information scores every option again, with no prompt.
    return [request for request in requests if request[0]] or requests


def _entry(
    record: Record, id_field: str, metric: str | None, options: LogOptions, where: str
) -> tuple[Entry, list[str]]:
    """The entry, and what stands for each option in the task's target."""
    doc, requests = record["doc"], _requests(record["arguments"])
    prompt = requests[0][0]
    texts = {name_key(name): value for name, value in doc.items() if isinstance(value, str)}
    entry = Entry(
        id=as_id(field_of({"doc_id": record["doc_id"]} | doc, id_field, where)),
        text=next((texts[key] for key in TEXT_FIELDS if key in texts), prompt),
        prompt=prompt,
        correct=bool(record[metric]) if metric else None,
        group=group_in(doc),
        source=doc,
    )
    in_doc = options_in_doc(doc, options.choices_field, where)
    if not isinstance(requests[0][1], str):
        return entry, _read_generated(entry, record, in_doc)
    if len(requests) < 2:
        raise JostleError(f"{where}: one continuation is scored, so there is no chosen answer to compare")
    return entry, _read_scored(entry, record, requests, in_doc, metric)


def _read_scored(
    entry: Entry, record: Record, requests: list[tuple[str, str]], in_doc: list[str], metric: str | None
) -> list[str]:
    scored = [continuation.strip() for _, continuation in requests]
    entry.logprobs = scores = [float(response[0]) for response in record["filtered_resps"][: len(scored)]]
    if len({prompt for prompt, _ in requests}) > 1:  # as in Winogrande, the options are in the prompts
        scored = [prompt.rpartition("\n")[2].strip() for prompt, _ in requests]
    if metric in ("acc_norm", "acc_bytes"):
        sizes = [len(text.encode() if metric == "acc_bytes" else text) or 1 for text in scored]
        scores = [score / size for score, size in zip(scores, sizes, strict=True)]
    entry.answer, entry.choices = scores.index(max(scores)), tuple(scored)
    labels = [text.strip("().") for text in scored]
    lettered = list(map(letter_index, labels)) == list(range(len(labels)))
    if lettered or list(map(whole_number, labels)) == list(range(1, len(labels) + 1)):
        shown = options_as_shown(entry.prompt, labels, in_doc)
        entry.choices, entry.only_labels = tuple(shown or scored), lettered and not shown
        entry.shown_label = labels[entry.answer]
    return scored


def _read_generated(entry: Entry, record: Record, in_doc: list[str]) -> list[str]:
    entry.reply = message_text(record["resps"][0][:1])
    filtered = record["filtered_resps"][0]
    answer = message_text(filtered[:1] if isinstance(filtered, list) else filtered)
    answer, target = "" if answer == "[invalid]" else answer, str(record["target"])
    if (gold := letter_index(target)) is not None:
        for count in [len(in_doc)] if in_doc else range(26, max(gold, 1), -1):
            labels = list(ascii_uppercase[:count])
            if gold < count and (shown := options_as_shown(entry.prompt, labels, in_doc)):
                entry.choices = tuple(shown)
                if (chosen := gold if entry.correct else letter_index(answer)) in range(count):
                    entry.answer, entry.shown_label = chosen, labels[chosen or 0]
                return labels
        entry.only_labels = True
    entry.set_free_form(answer, target.rpartition("#### ")[2])  # GSM8K's target is a worked solution
    return []


def _find_gold(entries: list[Entry], targets: list[tuple[str, list[str]]]) -> None:
    """A target of `1` may be an index or an option's text; the tool's verdicts tell which."""
    rows = [(entry, *target) for entry, target in zip(entries, targets, strict=True) if entry.choices]

    def by_text(target: str, scored: list[str]) -> int | None:
        return next((at for at, text in enumerate(scored) if text_key(text) == text_key(target)), None)

    def by_index(target: str, scored: list[str]) -> int | None:
        index = whole_number(target) if letter_index(target) is None else letter_index(target)
        return index if index in range(len(scored)) else None

    def fits(entry: Entry, gold: int | None) -> bool:
        return gold is not None and entry.correct in (None, gold == entry.answer)

    best = max(by_index, by_text, key=lambda way: sum(fits(row[0], way(*row[1:])) for row in rows))
    for entry, target, scored in rows:
        entry.gold = best(target, scored)
        if entry.gold is None and len(scored) == 2 and isinstance(entry.answer, int):
            entry.gold = entry.answer if entry.correct else 1 - entry.answer
