"""Large models without a GPU: their released outputs, as predictions tables."""

from .loaders import (
    RELEASES,
    babilong,
    concise_cot,
    gpt4o_reruns,
    llmbar,
    mmlu_pro,
    mmlu_pro_questions,
    release_or_path,
    seaeval,
    toon,
)

__all__ = [
    "RELEASES", "babilong", "concise_cot", "gpt4o_reruns", "llmbar", "mmlu_pro", "mmlu_pro_questions",
    "release_or_path", "seaeval", "toon",
]  # fmt: skip
