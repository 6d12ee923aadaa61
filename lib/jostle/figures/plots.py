"""The two layouts that most figures use: points on a plane, and labelled rows of estimates."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation

from jostle.notebooks.style import GREY, colours_for, markers_for, short_names

LEGEND: dict[str, Any] = {"frameon": False, "fontsize": "small"}


def plot_points(ax: Axes, points: pd.DataFrame, x: str, y: str) -> None:
    """A point for each row, with any intervals. Its colour is the model, and its shape the data set."""
    colours, markers = colours_for(points["model"]), markers_for(points["dataset"])
    if f"{x}_low" in points:
        ax.hlines(points[y], points[f"{x}_low"], points[f"{x}_high"], color="#CCCCCC", lw=0.8)
    ax.vlines(points[x], points[f"{y}_low"], points[f"{y}_high"], color="#CCCCCC", lw=0.8)
    for (model, dataset), own in points.groupby(["model", "dataset"]):
        shape, colour = markers[dataset], colours[model]
        ax.plot(own[x], own[y], shape, color=colour, ms=8, mec="#333333", mew=0.5, zorder=3, clip_on=False)
    for model, colour in colours.items():
        ax.plot([], [], "-", lw=7, color=colour, label=short_names(colours)[model])
    for dataset, marker in markers.items():
        ax.plot([], [], marker, color=GREY, label=dataset)


def row_figure(
    names: Sequence[str], title: str, *xlabels: str, width: float = 10, row_height: float = 0.28
) -> tuple[Figure, Any]:
    """A line for each name, from the top, across a panel for each of `xlabels`."""
    size = (width, 2.1 + row_height * len(names))
    figure, axes = plt.subplots(1, len(xlabels), figsize=size, sharey=True)
    for ax, xlabel in zip(np.atleast_1d(axes), xlabels, strict=True):
        ax.set_yticks(range(len(names)), names, fontsize="small")
        ax.set(xlabel=xlabel, ylim=(len(names) - 0.4, -0.6))
    set_title(figure, title)
    return figure, axes


def set_title(figure: Figure, title: str, note: str = "") -> None:
    """The figure's one point, and on a plainer line below it, such facts as its n."""
    heading = figure.suptitle(title + "\n" * bool(note), weight="bold", x=0.01, ha="left", wrap=True)
    if note:
        figure.add_artist(
            Annotation(note, (0, 0), xycoords=heading, va="bottom", size="small", annotation_clip=False)
        )


def plot_estimates(ax: Axes, table: pd.DataFrame, name: str, offset: float = 0, **look: Any) -> None:
    """Column `name` with its interval, each row on the line that its index gives."""
    rows = table.index + offset
    (dots,) = ax.plot(table[name], rows, marker="o", ms=5.5, ls="", zorder=3)
    dots.set(**look)
    ax.hlines(rows, table[f"{name}_low"], table[f"{name}_high"], color=dots.get_color(), lw=1.2, zorder=3)


def legend_beside(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), **LEGEND)


def legend_below(figure: Figure, columns: int = 4) -> None:
    """One legend for all panels, each label once."""
    entries: dict[str, Any] = {}
    for handles, labels in (ax.get_legend_handles_labels() for ax in figure.axes):
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns, **LEGEND)
