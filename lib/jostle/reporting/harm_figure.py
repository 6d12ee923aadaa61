"""The report's figure: the answers that each perturbation changed, beside the same prompt asked again."""

import warnings

import matplotlib.style
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from jostle.notebooks.style import COLOURS, SETTINGS, markers_for
from jostle.reporting.evidence import Case
from jostle.reporting.page import clipped, count, p, picture, visible

MOST_CHANGES, CONTROL = 16, "the same prompt again"
PANELS = {"changed": "Answer changed", "harmful": "Right to wrong", "beneficial": "Wrong to right"}
SVG = {"svg.fonttype": "none", "svg.hashsalt": "jostle"}  # the browser's fonts, and the same ids every time
STYLE: list[str | dict] = ["default", "seaborn-v0_8-whitegrid", "seaborn-v0_8-notebook", SETTINGS | SVG]


def harm_figure(cases: list[Case], all_models: list[str]) -> Markup:
    """The figure of one data set's cases, and its caption."""
    rows = pd.concat(case.by_config[case.by_config["is_single"]].assign(name=case.model) for case in cases)
    means = rows.groupby("label", sort=False)[["harmful_share", "changed_share"]].mean()
    labels = list(means.sort_values(list(means), ascending=False).index[:MOST_CHANGES])
    caption = f"Answers against the baseline's on {count(rows['n_items'].max(), 'item')} of "
    caption += f"{cases[0].grid.dataset}, with 95% intervals."
    caption += f" The worst {len(labels)} of {len(means)} perturbations." if len(means) > len(labels) else ""
    controls = [_control(case) for case in cases if case.noise_source in ("rerun", "scores")]
    kinds, models = [kind for kind in PANELS if rows[kind].notna().any()], sorted(set(rows["name"]))
    rows = pd.concat([rows[rows["label"].isin(labels)], pd.DataFrame(controls)], ignore_index=True)
    labels, markers = labels + [CONTROL] * bool(controls), markers_for(all_models)
    height = 1.1 + 0.25 * ((len(models) + 1) // 3) + len(labels) * (0.2 + 0.11 * len(models))
    with matplotlib.style.context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser draws
        figure = Figure(figsize=(10, height))
        for ax, kind in zip(
            figure.subplots(1, len(kinds), sharey=True, squeeze=False)[0], kinds, strict=True
        ):
            _draw_panel(ax, rows, kind, labels, markers)
        if len(models) > 1:
            keys = [Line2D([], [], ls="", marker=markers[name], color="black") for name in models]
            figure.legend(keys, list(map(_tick, models)), loc="outside lower center", ncols=3, frameon=False)
        return picture(figure, caption) + p("{}", caption, style="aside")


def _control(case: Case) -> dict[str, object]:
    share = {f"changed_share{end}": case.measures[f"baseline_noise{end}"] for end in ("", "_low", "_high")}
    return {"name": case.model, "label": CONTROL} | share


def _draw_panel(ax: Axes, rows: pd.DataFrame, kind: str, labels: list[str], markers: dict[str, str]) -> None:
    k = rows["name"].nunique()
    for i, (name, own) in enumerate(rows.groupby("name")):
        for is_control, part in own.groupby(own["label"].eq(CONTROL)):
            colour = COLOURS["control"] if is_control else COLOURS.get(kind, COLOURS["consistency"])
            y = part["label"].map(labels.index) + (i - (k - 1) / 2) * 0.7 / k
            ax.hlines(y, part[f"{kind}_share_low"], part[f"{kind}_share_high"], color=colour, lw=1.2)
            ax.plot(part[f"{kind}_share"], y, markers[name], color=colour, clip_on=False)
    ax.set(title=PANELS[kind], xlabel="Share of items", ylim=(len(labels) - 0.5, -0.5))
    ax.set_xlim(0, min(1, 1.05 * rows["changed_share_high"].max()))
    ax.set_yticks(range(len(labels)), map(_tick, labels))
    ticks = MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], prune="upper")
    ax.xaxis.set(major_locator=ticks, major_formatter=lambda share, _: f"{100 * share:.3g}%")
    ax.grid(False, axis="y")


def _tick(text: str) -> str:
    return visible(clipped(" ".join(text.split()), 40))
