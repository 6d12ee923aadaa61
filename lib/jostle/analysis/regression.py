"""Consistency against accuracy, one point per row of a summary, and what else would draw the same line."""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import ols

from jostle.analysis.uncertainty import Estimate, check_count
from jostle.core.errors import JostleError
from jostle.core.seeding import rng_for


def consistency_regression(summary: pd.DataFrame, measure: str = "consistency") -> pd.Series:
    """OLS of `measure` on accuracy: `slope`, `intercept`, `r2`, and `within_slope`, inside data sets.

    The intervals take the points as independent, and are rough; `slope_checks` does not.

    >>> consistency_regression(summary)[["slope", "r2"]].round(3).to_dict()
    {'slope': 0.648, 'r2': 0.435}
    """
    points = regression_points(summary, measure)
    fit, within = (ols(f"y ~ accuracy{more}", points).fit() for more in ("", " + C(dataset)"))
    found = {"n_points": len(points), "r2": fit.rsquared if points["y"].nunique() > 1 else np.nan}
    for name, term in [("slope", "accuracy"), ("intercept", "Intercept")]:
        found |= Estimate(fit.params[term], *fit.conf_int().loc[term]).named(name)
    slope = Estimate()
    if within.df_resid > 0 and points.groupby("dataset")["accuracy"].nunique().max() > 1:
        slope = Estimate(within.params["accuracy"], *within.conf_int().loc["accuracy"])
    return pd.Series(found | slope.named("within_slope"))


def variance_shares(summary: pd.DataFrame, measure: str = "consistency") -> pd.Series:
    """The shares of the variance of `measure` owed to the task alone, the model alone, and neither.

    `shared` is what either could claim; it is 0 when every model ran every data set.
    Compare task and model only then: see `balanced_grid`.

    >>> variance_shares(summary)[["task", "model"]].round(2).to_dict()
    {'task': 0.2, 'model': 0.67}
    """
    points = summary.dropna(subset=measure).assign(y=summary[measure])
    if points[["model", "dataset", "y"]].nunique().min() < 2:
        raise JostleError(f"this analysis needs two or more models and data sets that differ in {measure}")
    terms = ["C(model)", "C(dataset)", "C(model) + C(dataset)"]
    model, task, both = (ols(f"y ~ {term}", points).fit().rsquared for term in terms)
    shares = {"task": both - model, "model": both - task, "shared": model + task - both, "neither": 1 - both}
    return pd.Series(shares).round(12) + 0.0


def simulate_points(
    summary: pd.DataFrame, concentration: float = 1.0, n_options: int = 4, seed: int = 0
) -> pd.DataFrame:
    """A simulated twin of each point, in which items differ in difficulty and each answer is drawn afresh.

    An item's chance of a right answer is drawn from a Beta distribution with the point's accuracy as its
    mean; the smaller `concentration`, the more items differ. Wrong answers spread evenly over the options:
    as many as the summary's own `n_options` column says, if it has one.

    >>> list(simulate_points(summary, n_options=2))
    ['model', 'dataset', 'accuracy', 'consistency']
    """
    points = regression_points(summary, "consistency")
    accuracy, consistency = _simulate(points, concentration, n_options, 1, seed)[..., 0]
    return points[["model", "dataset"]].assign(accuracy=accuracy, consistency=consistency)


def difficulty_simulation(
    summary: pd.DataFrame,
    concentrations: tuple[float, ...] = (0.2, 0.5, 1, 2, 5),
    n_options: int = 4,
    n_simulations: int = 200,
    seed: int = 0,
) -> pd.DataFrame:
    """The regression on `simulate_points`: medians, and the range that holds 95% of the simulations.

    >>> difficulty_simulation(summary, concentrations=(1,), n_options=2)["r2"].round(1).tolist()
    [0.3]
    """
    check_count("n_simulations", n_simulations)
    points, rows = regression_points(summary, "consistency"), []
    for concentration in concentrations:
        x, y = _simulate(points, concentration, n_options, n_simulations, seed)
        fits = [stats.linregress(a, b) for a, b in zip(x.T, y.T, strict=True) if np.ptp(a) and np.ptp(b)]
        values = pd.DataFrame([(f.slope, f.intercept, f.rvalue**2) for f in fits], columns=range(3))
        row = {"concentration": concentration, "n_options": np.nan if "n_options" in points else n_options}
        for column, name in enumerate(["slope", "intercept", "r2"]):
            row |= Estimate(*values[column].quantile([0.5, 0.025, 0.975])).named(name)
        rows.append(row)
    return pd.DataFrame(rows)


def regression_points(summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The rows that a fit can use, with `measure` as `y`."""
    if missing := {"model", "dataset", "accuracy", measure} - set(summary):
        raise JostleError(f"expected the result of summarise, but there is no column {min(missing)!r}")
    points = summary.dropna(subset=["accuracy", measure]).assign(y=summary[measure])
    if len(points) < 3 or points["accuracy"].nunique() < 2:
        raise JostleError(
            f"a regression needs 3 or more pairs of model and data set that have {measure} "
            f"and differ in accuracy; there are {len(points)} with both measures"
        )
    return points.reset_index(drop=True)


def _simulate(points: pd.DataFrame, concentration: float, n_options: int, n: int, seed: int) -> np.ndarray:
    """Accuracy and consistency, by point, by simulation."""
    check_count("n_options", n_options, 2)
    if not concentration > 0:
        raise JostleError(f"concentration must be above 0, not {concentration!r}")
    found = []
    for point in points.itertuples():
        rng = rng_for(seed, "difficulty", point.model, point.dataset)
        mean, size = np.clip(point.accuracy, 1e-3, 1 - 1e-3), (n, point.n_items)
        chance = rng.beta(concentration * mean, concentration * (1 - mean), size)
        right = rng.random(size) < chance
        each_wrong = (1 - chance) / (getattr(point, "n_options", n_options) - 1)
        repeated = np.where(right, chance, each_wrong) ** (point.n_configs - 1)
        found.append([right.mean(axis=1), (rng.random(size) < repeated).mean(axis=1)])
    return np.swapaxes(found, 0, 1)
