"""Large models without a GPU: their released outputs, as predictions tables."""

from .loaders import RELEASES, gpt4o_reruns, llmbar, mmlu_pro, mmlu_pro_questions, release_or_path

__all__ = ["RELEASES", "gpt4o_reruns", "llmbar", "mmlu_pro", "mmlu_pro_questions", "release_or_path"]
