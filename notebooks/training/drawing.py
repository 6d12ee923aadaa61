"""The look that the training figures share."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from jostle.notebooks.style import BLUE, GREEN, ORANGE
from notebooks.training.design import Design

ARM_LOOKS: dict[str, dict[str, Any]] = {
    "clean": {"color": BLUE, "marker": "o"},
    "augmented": {"color": ORANGE, "marker": "s"},
    "smoothed": {"color": GREEN, "marker": "^"},
}


def plot_curve(ax: Axes, x: Any, table: pd.DataFrame, name: str, **look: Any) -> None:
    """Column `name` as a line, with its intervals."""
    ax.plot(x, table[name], ms=5, lw=1.4, **look)
    ax.vlines(x, table[f"{name}_low"], table[f"{name}_high"], color=look["color"], lw=1.1)


def sample_note(design: Design) -> str:
    return f"{design.n_seeds} seeds and {design.n_items} test items for each task, with rough 95% intervals"
