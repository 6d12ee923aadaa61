"""Grading: from what a model gave to what it means."""

from jostle.grading.specs import check_spec, judge_model, make_grader
from jostle.grading.verdicts import Grader

__all__ = ["Grader", "check_spec", "judge_model", "make_grader"]
