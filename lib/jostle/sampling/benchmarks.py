"""The public benchmarks. To add one, write a function from its row to an `Item` and list it below."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from jostle.core.errors import JostleError
from jostle.core.locations import mirrored
from jostle.core.seeding import digest
from jostle.core.task import Frame, Task
from jostle.core.types import Item
from jostle.sampling.frames import FRAMES, MULTIPLE_CHOICE, SENTIMENT
from jostle.tabular.hub import Row, hub_rows, parquet_rows


def choice_item(text: str, choices: Iterable[str], gold: int, group: str | None = None) -> Item:
    return Item(text.strip(), tuple(choice.strip() for choice in choices), gold, group)


def mixed_item(text: str, right: str, wrong: Iterable[str], group: str | None = None) -> Item:
    """For sources that keep the right answer apart: the options' order comes from their content."""
    choices = sorted([right, *wrong], key=lambda choice: digest(text.strip(), choice.strip()))
    return choice_item(text, choices, choices.index(right), group)


def imdb(row: Row) -> Item:
    text = re.sub(r"\s*(<br />\s*)+", "\n", row["text"]).replace("\x85", "...")  # Windows-1252's ellipsis
    return choice_item(text, ("negative", "positive"), row["label"])


def boolq(row: Row) -> Item:
    return choice_item(f"{row['passage']}\nQuestion: {row['question']}?", ("no", "yes"), int(row["answer"]))


def mmlu(row: Row) -> Item:
    return choice_item(row["question"], row["choices"], row["answer"], row["subject"])


def mmlu_pro(row: Row) -> Item:
    options = list(row["options"])
    while options[-1] == "N/A" and len(options) > row["answer_index"] + 1:  # padding
        options.pop()
    return choice_item(row["question"], options, row["answer_index"], row["category"])


def keyed_choices(row: Row) -> Item:
    choices = row["choices"]
    return choice_item(row["question"], choices["text"], choices["label"].index(row["answerKey"]))


def hellaswag(row: Row) -> Item:
    return choice_item(f"{row['activity_label']}: {row['ctx']}", row["endings"], int(row["label"]))


def preference(row: Row) -> Item:
    return mixed_item(row["prompt"], row["chosen"], [row["rejected"]], row["subset"])


def gpqa(row: Row) -> Item:
    wrong = [row[f"Incorrect Answer {n}"] for n in (1, 2, 3)]
    return mixed_item(row["Question"], row["Correct Answer"], wrong, row["High-level domain"])


def gpqa_rows(repository: str, config: str, split: str) -> Iterable[Row]:
    if not (archive := mirrored("other", "gpqa-dataset.zip")):
        return hub_rows(repository, config, split)
    with zipfile.ZipFile(archive) as files:  # the authors publish the password, to keep crawlers out
        content = files.read(f"dataset/{config}.csv", pwd=b"deserted-untie-orchid")
    return csv.DictReader(io.StringIO(content.decode("utf-8"), newline=""))


def llmbar_rows(repository: str, config: str, split: str) -> Iterable[Row]:
    path = mirrored("other", "llmbar-in-rewardbench-columns.parquet")
    rows = parquet_rows(path) if path else hub_rows(repository, config, split)
    return [row for row in rows if row["subset"].startswith("llmbar")]


@dataclass(frozen=True)
class Benchmark:
    repository: str
    config: str
    split: str
    pool_split: str | None  # where demonstrations come from; None holds them out of `split`
    to_item: Callable[[Row], Item]
    frame: Frame = MULTIPLE_CHOICE
    rows: Callable[[str, str, str], Iterable[Row]] = hub_rows
    secret: bool = False

    def load(self, name: str) -> Task:
        pool = self.read(self.pool_split) if self.pool_split else ()
        return Task(name, self.frame, self.read(self.split), pool, self.secret)

    def read(self, split: str) -> tuple[Item, ...]:
        try:
            return tuple(map(self.to_item, self.rows(self.repository, self.config, split)))
        except KeyError as column:
            raise JostleError(f"{self.repository} ({split}) has no column {column}") from None


REWARDBENCH = Benchmark("allenai/reward-bench", "default", "filtered", None, preference, FRAMES["preference"])
GPQA = Benchmark("Idavidrein/gpqa", "gpqa_main", "train", None, gpqa, rows=gpqa_rows, secret=True)
BENCHMARKS = {
    "imdb": Benchmark("stanfordnlp/imdb", "plain_text", "test", "train", imdb, SENTIMENT),
    "boolq": Benchmark("google/boolq", "default", "validation", "train", boolq, FRAMES["yes_or_no"]),
    "mmlu": Benchmark("cais/mmlu", "all", "test", "dev", mmlu),
    "mmlu_pro": Benchmark("TIGER-Lab/MMLU-Pro", "default", "test", "validation", mmlu_pro),
    "arc_easy": Benchmark("allenai/ai2_arc", "ARC-Easy", "test", "train", keyed_choices),
    "arc_challenge": Benchmark("allenai/ai2_arc", "ARC-Challenge", "test", "train", keyed_choices),
    "hellaswag": Benchmark("Rowan/hellaswag", "default", "validation", None, hellaswag, FRAMES["ending"]),
    "commonsense_qa": Benchmark("tau/commonsense_qa", "default", "validation", "train", keyed_choices),
    "rewardbench": REWARDBENCH,
    "llmbar": replace(REWARDBENCH, rows=llmbar_rows),
    "gpqa": GPQA,
    "gpqa_diamond": replace(GPQA, config="gpqa_diamond"),
}
