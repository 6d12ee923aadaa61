"""Three public releases as predictions tables. data/README.md credits their authors."""

import json
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from jostle import readers
from jostle.analysis.validation import prepare
from jostle.core.errors import JostleError, suggestion, warn_of
from jostle.released.download import checksums, fetch, release_files

MMLU_PRO = "TIGER-AI-Lab/MMLU-Pro"
BRACKETED = r"^\(([A-Z])\).*"


def llmbar(pooled: bool = False) -> pd.DataFrame:
    """Six judges on 419 pairs, under 4 prompts x 2 option orders (PaLM2: 2 x 2).

    Each of the five subsets is a data set; with `pooled` they are one, and `group` names the subset.
    """
    rows = []
    for name, path in release_files("princeton-nlp/LLMBar").items():
        subset, _, model, prompt, _ = name.split("/")[-5:]
        for number, pair in enumerate(json.loads(path.read_bytes())):
            for order, swap in [("original", False), ("swapped", True)]:
                winner = pair["results"][-1][f"swap = {swap}"]["winner"]  # in the unswapped order
                rows.append({
                    "model": model,
                    "dataset": "LLMBar" if pooled else subset,
                    "item_id": f"{subset}-{number:03}",
                    "config": f"{prompt} swapped" if swap else prompt,
                    "prediction": winner,
                    "gold": str(pair["label"]),
                    "shown_label": winner and "ab"[(winner == "2") != swap],
                    "is_baseline": prompt == "Vanilla" and not swap,
                    "group": subset,
                    "instruction": prompt,
                    "order": order,
                })  # fmt: skip
    return prepare(pd.DataFrame(rows))


def mmlu_pro() -> pd.DataFrame:
    """Sixteen models on about 12,000 questions: the published `pred`, and each file's own `answer`."""
    columns = {"question_id": "item_id", "pred": "prediction", "answer": "gold", "category": "group"}
    tables = []
    for path in release_files(MMLU_PRO).values():
        model = path.name.removeprefix("model_outputs_").removesuffix("_5shots.zip")
        rows = _zipped_records(path)[list(columns)].rename(columns=columns)
        tables.append(rows.assign(model=model, dataset="MMLU-Pro", config="5-shot"))
    return prepare(pd.concat(tables))


def mmlu_pro_questions() -> pd.Series:
    """Each question's text by item_id, as gemini-1.5-pro-002's file has it."""
    name, checksum = next(file for file in checksums(MMLU_PRO).items() if "gemini-1.5-pro" in file[0])
    rows = _zipped_records(fetch(name, checksum))
    return rows["question"].set_axis(rows["question_id"].astype(str).rename("item_id"))


def gpt4o_reruns() -> pd.DataFrame:
    """GPT-4o on seven tasks: one prompt at temperature 0, with its five runs as trials."""
    (path,) = release_files("breckbaldwin/llm-stability").values()
    with tarfile.open(path) as archive:
        files = (archive.extractfile(member) for member in archive if member.name.endswith(".csv"))
        rows = pd.concat(pd.read_csv(file, dtype=str, keep_default_na=False) for file in files)
    answers = rows["response"].map(lambda reply: json.loads(reply)["Answer"])
    table = pd.DataFrame({
        "model": "gpt-4o",
        "dataset": rows["task"],
        "item_id": rows["rubric_id"],
        "config": "few-shot",
        "trial": rows["run"],
        "prediction": answers.str.replace(BRACKETED, r"\1", regex=True),
        "gold": rows["gt"].str.replace(BRACKETED, r"\1", regex=True),
        "temperature": 0.0,
    })  # fmt: skip
    return prepare(table)


RELEASES: dict[str, Callable[[], pd.DataFrame]] = {
    "llmbar": llmbar,
    "llmbar-pooled": partial(llmbar, pooled=True),
    "mmlu-pro": mmlu_pro,
    "gpt-4o-reruns": gpt4o_reruns,
}


def release_or_path(source: str | Path, baseline: str | None = None) -> pd.DataFrame:
    """The prepared table of a release by its name, or of a run folder, predictions file or log."""
    if source in RELEASES:
        return warn_of(prepare(RELEASES[str(source)](), baseline))
    if not Path(source).expanduser().exists():
        raise JostleError(f"{str(source)!r} is neither a path nor a release; {suggestion(source, RELEASES)}")
    return readers.load_predictions(source, baseline=baseline)


def _zipped_records(path: Path) -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        return pd.DataFrame(json.loads(archive.read(path.with_suffix(".json").name)))
