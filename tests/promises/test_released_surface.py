"""A program written against release 0.1.0 keeps working: its names, arguments, flags and study keys."""

import inspect
import json

import pytest
from jostle.design import Config
from released_studies import STORED, recorded

import jostle
from console import command

SURFACE = json.loads((STORED.parent / "released-surface.json").read_text("utf-8"))
SIGNATURES = recorded("signatures")
SWITCHES = {"--json", "--chat", "--no-chat", "--report", "--no-report", "--dry-run"}

STUDY = {
    "n_items": 100,
    "design": "grid24",
    "seed": 0,
    "chat": None,
    "mode": "score",
    "trials": 1,
    "n_contexts": 5,
    "reruns": False,
    "max_chars": None,
    "max_demo_chars": None,
    "max_tokens": None,
    "system": None,
    "keep_replies": True,
}
MODEL = {
    "name": "some/model",
    "label": None,
    "revision": None,
    "tokenizer": None,
    "chat": None,
    "backend": "auto",
    "dtype": "auto",
    "device": "auto",
    "tensor_parallel": 1,
    "engine": {},
    "workers": 0,
    "url": None,
    "api_key_env": "OPENAI_API_KEY",
    "concurrency": 8,
    "timeout": 120,
    "retries": 5,
    "function": None,
}
DATASET = {"name": "facts"} | dict.fromkeys(
    ["label", "n_items", "max_chars", "max_demo_chars", "instructions", "columns", "data"]
)
FACTORS = {
    "instruction": 0,
    "wording": 0,
    "demos": 0,
    "noise": "none",
    "context": "none",
    "context_length": 32,
    "context_position": "before",
    "order": "original",
    "labels": "auto",
    "separator": "period",
    "case": "original",
    "reasoning": "direct",
    "max_tokens": None,
    "reasoning_effort": None,
    "temperature": 0.0,
}


def imported(dotted):
    """What `from module import name` gives."""
    module, name = dotted.rsplit(".", 1)
    return getattr(__import__(module, fromlist=[name]), name)


@pytest.mark.parametrize("name", SURFACE["names"])
def test_a_released_name_imports_and_takes_its_released_calls(name):
    thing = imported(name)
    if name not in SIGNATURES:
        assert not SURFACE["names"][name]
        return
    then, now = SIGNATURES[name], inspect.signature(thing)
    positional = [p.name for p in now.parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    assert positional[: len(then["positional"])] == then["positional"]
    assert set(SURFACE["names"][name]) <= set(now.parameters)
    assert set(then["open"]) <= {p.kind.name for p in now.parameters.values()}
    now.bind(**dict.fromkeys(then["required"]))  # raises if anything more is required


def test_the_released_error_is_one_class():
    assert imported("jostle.errors.JostleError") is jostle.JostleError


@pytest.mark.parametrize("verb", SURFACE["flags"])
def test_a_released_command_takes_its_released_flags(verb):
    """Flags are parsed before --help acts, so an unknown one is still refused."""
    flags = [flag if flag in SWITCHES else f"{flag}=1" for flag in SURFACE["flags"][verb]]
    assert command(verb, *flags, "--help")[0] == 0
    assert command(verb, *flags, "--never-released", "--help")[0] == 2


@pytest.mark.parametrize(
    "keys",
    [
        {"models": "some/model", "datasets": "facts"},
        {"models": [MODEL], "datasets": [DATASET], **STUDY},
    ],
    ids=["left out", "spelled out"],
)
def test_study_keys_keep_their_defaults(keys):
    study = jostle.load_study(keys)
    for defaults, owner in ((STUDY, study), (MODEL, study.models[0]), (DATASET, study.datasets[0])):
        assert {key: getattr(owner, key) for key in defaults} == defaults


def test_factors_keep_their_defaults():
    assert {factor: getattr(Config(), factor) for factor in FACTORS} == FACTORS
    study = jostle.load_study({"models": "some/model", "datasets": "facts", "design": FACTORS})
    assert [config.name for config in study.configs] == ["original"]


def test_the_default_design_keeps_its_configurations():
    names = [config.name for config in jostle.load_study({"models": "m", "datasets": "facts"}).configs]
    assert names == [
        f"{instruction}demos={demos},{noise}temperature={temperature}"
        for instruction in ("", "instruction=1,")
        for demos in (2, 4)
        for noise in ("", "noise=tabs,", "noise=affix,")
        for temperature in (0.2, 0.6)
    ]
