"""Which factor of a design moves the score. A design that is no full product has one factor: `config`."""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from jostle.analysis.pivot import (
    Table,
    as_table,
    by_dataset,
    labelled_grids,
    verb,
)
from jostle.analysis.uncertainty import holm, mean_intervals
from jostle.core.grid import Grid
from jostle.core.table import factor_columns

NEEDS = "two or more configurations and items, with scores that vary"


@verb
def anova(table: Table, baseline: str | None = None) -> pd.DataFrame:
    """The paper's ANOVA, types II and III, per data set: main effects and their pairwise interactions.

    It takes every row as independent, though configurations share items. Conclude from `repeated_anova`.

    >>> anova(table).query("type == 'II'").set_index("factor")["partial_eta2"].idxmax()
    'temperature'
    """
    rows = []
    for dataset, found in by_dataset(labelled_grids(table, baseline)).items():
        cells = pd.concat([grid.rows.iloc[grid.first_rows] for grid in found], ignore_index=True)
        levels = crossed_factors(cells)
        if cells["config"].nunique() in (1, len(cells)) or cells["score"].nunique() < 2:
            continue
        terms = " + ".join(f"C({factor}, Sum)" for factor in levels)  # type III needs sum-to-zero coding
        fit = ols(f"score ~ ({terms}) ** 2", levels.assign(score=cells["score"])).fit()
        for number, kind in [(2, "II"), (3, "III")]:
            result = anova_lm(fit, typ=number).drop(["Intercept", "Residual"], errors="ignore")
            for term, (squares, df, f, p) in result.iterrows():
                name = term.replace("C(", "").replace(", Sum)", "")
                test = {"df": df, "F": f, "p_value": p, "partial_eta2": squares / (squares + fit.ssr)}
                rows.append({"dataset": dataset, "type": kind, "factor": name} | test)
    return as_table(rows, NEEDS)


@verb
def repeated_anova(table: Table, baseline: str | None = None) -> pd.DataFrame:
    """Each factor's main effect with items as the subjects, per model and data set.

    `p_value` has the Greenhouse-Geisser correction, and `p_holm` corrects over the whole result.

    >>> repeated_anova(table)["factor"].tolist()
    ['instruction', 'demos', 'noise', 'temperature']
    """
    rows = [
        grid.names | {"factor": factor, "n_items": len(means)} | _within_items(means.to_numpy())
        for grid in labelled_grids(table, baseline)
        for factor, means in _level_means(grid).items()
        if len(means) > 1
    ]
    result = as_table(rows, NEEDS)
    return result.assign(p_holm=holm(result["p_value"]))


@verb
def factor_effects(table: Table, baseline: str | None = None) -> pd.DataFrame:
    """Accuracy at each level minus accuracy at the baseline's level, averaged over the other factors.

    >>> factor_effects(table).set_index("level")["effect"][["tabs", "affix"]].round(3).to_dict()
    {'tabs': 0.016, 'affix': 0.003}
    """
    rows = []
    for grid in labelled_grids(table, baseline):
        for factor, means in _level_means(grid).items():
            effects = mean_intervals(means.to_numpy()[:, 1:] - means.to_numpy()[:, :1])
            for level, effect in zip(means.columns[1:], effects, strict=True):
                where = {"factor": factor, "level": level, "against": means.columns[0], "n_items": len(means)}
                rows.append(grid.names | where | effect.named("effect"))
    return as_table(rows, "two or more configurations")


def crossed_factors(cells: pd.DataFrame) -> pd.DataFrame:
    """The factor columns that vary, as text, if the configurations are their full product; else `config`."""
    varied = [factor for factor in factor_columns(cells) if cells[factor].nunique(dropna=False) > 1]
    levels = cells[["config", *varied]].astype("str").fillna("default")
    design = levels.drop_duplicates()
    sizes = {len(design), design["config"].nunique(), design[varied].nunique().astype(float).prod()}
    crossed = varied and len(sizes) == 1 and not design.duplicated(varied).any()
    return levels[varied if crossed else ["config"]]


def _level_means(grid: Grid) -> dict[str, pd.DataFrame]:
    """For each factor, items by levels, the baseline's level first."""
    if len(grid.configs) < 2:
        return {}
    design = crossed_factors(grid.rows.iloc[grid.first_rows[: len(grid.configs)]])
    return {f: grid.mean_scores.T.groupby(design[f].to_numpy(), sort=False).mean().T for f in design}


def _within_items(means: np.ndarray) -> dict[str, float]:
    # statsmodels' AnovaRM gives the same F, but has no sphericity correction and is cubic in the items.
    (n, k), centred = means.shape, means - means.mean(axis=1, keepdims=True)
    covariance = np.cov(centred, rowvar=False)
    effect, error = n * (centred.mean(axis=0) ** 2).sum(), (n - 1) * np.trace(covariance)
    if error < 1e-12:  # every item moves alike, which leaves nothing to test against
        return {"df": k - 1, "F": np.nan, "p_value": np.nan, "partial_eta2": float(effect > 1e-12)}
    f, df = effect / error * (n - 1), np.trace(covariance) ** 2 / (covariance**2).sum()
    p = stats.f.sf(f, df, df * (n - 1))
    return {"df": k - 1, "F": f, "p_value": p, "partial_eta2": effect / (effect + error)}
