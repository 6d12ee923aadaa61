"""What the report's sections say, as data. Their words are in `page.html`."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from jostle import analysis
from jostle.analysis.pivot import shared
from jostle.analysis.weighting import ranks
from jostle.core.errors import JostleError
from jostle.reporting.changes import unchanged_prompts
from jostle.reporting.checks import health
from jostle.reporting.evidence import Case, Evidence

Row = dict[Any, Any]


def faults(evidence: Evidence) -> dict[str, list[str]]:
    """Each sign of a broken model, and where it shows."""
    found, names = defaultdict(list), evidence.names
    for row in evidence.summary.to_dict("records"):
        for note in (verdict["note"] for verdict in health(row) if not verdict["passed"]):
            found[note].append(f"{names.get(row['model'], row['model'])} on {row['dataset']}")
    return found


def worst_changes(case: Case) -> tuple[str, list[Row], list[str]]:
    """The worst kind of flip seen, the changes that tie for the most, and those that changed no token."""
    idle = [label for label, n in unchanged_prompts(case.grid).items() if n == len(case.grid.items)]
    rows = case.by_config[case.by_config["is_single"] & ~case.by_config["label"].isin(idle)]
    kind = "harmful" if rows["harmful"].gt(0).any() else "changed"
    return kind, rows[rows[kind].eq(rows[kind].max()) & rows[kind].gt(0)].to_dict("records"), idle


def comparisons(evidence: Evidence) -> dict[str, list[Row]]:
    """For each measure that two models share, their paired differences, the clearest first."""
    found, grids = {}, [case.grid for case in evidence.cases]
    for measure in ("accuracy", "consistency"):
        with suppress(JostleError):
            pairs = analysis.compare_models(grids, measure).to_dict("records")
            found[measure] = sorted(pairs, key=lambda pair: float(f"{pair['p_holm']:.2g}"))
    return found


def ranking(cases: list[Case]) -> Row | None:
    """The models of one data set by accuracy, and how far their ranks move. None if there is no contest."""
    grids = [case.grid for case in cases if case.grid.labelled]
    if len(grids) < 2 or len((common := shared(grids))[0]) < 2:
        return None
    items, configs = common
    scores = pd.DataFrame({grid.model: grid.scores[grid.baseline] for grid in grids}).loc[items]
    by_config = ranks(np.array([grid.scores.loc[items, configs].mean() for grid in grids]).T)
    first = ranks(scores.mean().to_numpy())
    models = analysis.random_rankings(scores).ranks.loc[scores.columns]
    models = models.assign(rank=first, accuracy=scores.mean(), best=by_config.min(0), worst=by_config.max(0))
    sizes = {"n_items": len(items), "n_configs": len(configs), "n_moved": (by_config != first).any(1).sum()}
    order = models.sort_values("rank", kind="stable").to_dict("index")
    return sizes | {"dataset": grids[0].dataset, "models": order}
