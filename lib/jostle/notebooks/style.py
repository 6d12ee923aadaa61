"""The look that every figure shares: a colour means the same thing everywhere."""

from collections import Counter
from collections.abc import Iterable
from itertools import cycle

# Okabe and Ito's palette, which survives colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, GREY = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#777777",
)  # fmt: skip

COLOURS = {
    "accuracy": "#222222",
    "consistency": BLUE,
    "control": GREY,  # any baseline, floor or null
    "paper": PURPLE,
    "stable_correct": GREEN,
    "stable_wrong": "#BBBBBB",
    "harmful": RED,
    "beneficial": SKY,
}
MARKERS = "osD^vP*X<>ph"
# The committed study's models: a hue for each family, darker as it grows.
MODEL_COLOURS = {
    "flan-t5-small": "#9ECAE1",
    "flan-t5-base": "#3182BD",
    "flan-t5-large": "#08306B",
    "SmolLM2-135M-Instruct": "#FDD081",
    "SmolLM2-360M-Instruct": "#E6850E",
    "SmolLM2-1.7B-Instruct": "#7F2704",
    "OLMo-2-0425-1B-Instruct": GREEN,
    "granite-3.3-2b-instruct": PURPLE,
    "SmolLM3-3B": "#3B1400",
}
SETTINGS = {
    "figure.figsize": (7.5, 4.5),
    "figure.dpi": 90,
    "figure.constrained_layout.use": True,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "grid.color": "#E8E8E8",
    "text.parse_math": False,
}


def use_style() -> None:
    """Set the theme. Dollar signs in users' names stay dollar signs, not mathematics."""
    import seaborn as sns  # it loads pyplot and IPython, which the report does without

    sns.set_theme(
        style="whitegrid", palette=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, YELLOW], rc=SETTINGS
    )


def short_name(model: str) -> str:
    """A model's name without its owner."""
    return model.rstrip("/").rsplit("/", 1)[-1]


def short_names(models: Iterable[str]) -> dict[str, str]:
    """Each model's short name, or its whole name where another has the same short one."""
    short = {model: short_name(model) for model in models}
    uses = Counter(short.values())
    return {model: name if uses[name] == 1 else model for model, name in short.items()}


def colours_for(models: Iterable[str]) -> dict[str, str]:
    """A colour for each model, in the order for a legend."""
    names = short_names(sorted(set(models)))
    fixed = {name: c for short, c in MODEL_COLOURS.items() for name in names if names[name] == short}
    spare = cycle([GREEN, RED, SKY, ORANGE, "#000000", PURPLE, BLUE, YELLOW, GREY])
    return fixed | {name: next(spare) for name in names if name not in fixed}


def markers_for(names: Iterable[str]) -> dict[str, str]:
    return {name: MARKERS[i % len(MARKERS)] for i, name in enumerate(sorted(set(names)))}
