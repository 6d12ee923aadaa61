"""The margin law: on tables worked by hand, on simulated items that obey it, and on the committed runs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from analysis_tables import spelled
from scipy import stats
from statsmodels.formula.api import ols

import jostle
from jostle import analysis

RUNS = Path(__file__).parents[2] / "data/runs"
SPREADS = {"steady": 0.5, "shaky": 3.0}


def obedient(n_items, seed=0):
    """Margins differ by data set, spreads by model, and being right has nothing to do with either."""
    rng, cells = np.random.default_rng(seed), []
    for model, spread in SPREADS.items():
        for scale in (0.5, 1, 2, 4):
            margin = rng.exponential(scale, n_items)
            kept, right = abs(rng.normal(0, spread, n_items)) < margin, rng.random(n_items) < rng.random()
            cell = {"model": model, "dataset": f"d{scale}", "item_id": np.arange(n_items)}
            cells.append(pd.DataFrame(cell | {"margin": margin, "right": right, "kept": kept}))
    return pd.concat(cells, ignore_index=True)


def test_an_item_is_read_from_its_scores_and_not_from_the_sampled_answer():
    table = spelled({"p": "0:10", "q": "0:11"}, configs="ab")
    table["logprobs"] = [[-1, -3, -9], [-1, -2, -9], [-4, -1, -1.5], [-4, -2, -1]]
    items = analysis.item_margins(table)
    assert items[["margin", "right", "kept"]].to_numpy().tolist() == [[2, True, True], [0.5, False, False]]


def test_planted_spreads_are_found_and_the_law_beats_accuracy():
    items = obedient(2000)
    cells = analysis.margin_law(items)
    assert cells.spread.tolist() == pytest.approx(cells.model.map(SPREADS).tolist(), rel=0.08)
    errors = analysis.margin_law_errors(items).set_index("predictor")
    assert errors.error["margin"] < 0.02
    assert (errors.excess_low.drop("margin") > 0.05).all()


def test_a_cell_plays_no_part_in_its_own_predictions():
    items = obedient(100)
    own = (items.model == "shaky") & (items.dataset == "d2")
    before, after = (
        analysis.margin_law(rows).query("model == 'shaky' and dataset == 'd2'")
        for rows in (items, items.assign(kept=items.kept & ~own))
    )
    assert after.consistency.item() == 0 < before.consistency.item()
    pd.testing.assert_frame_equal(before.drop(columns="consistency"), after.drop(columns="consistency"))


@pytest.mark.parametrize("seed", range(3))
def test_the_predictions_equal_plain_fits_in_any_row_order(seed):
    items = obedient(50, seed).sample(frac=1, random_state=seed).iloc[20:]
    cells = analysis.margin_law(items)
    cell, others = cells.iloc[[seed]], cells.drop(seed)
    for name, terms in {"accuracy": "accuracy", "accuracy_and_model": "accuracy + model"}.items():
        expected = ols(f"consistency ~ {terms}", others).fit().predict(cell)
        assert cell[f"by_{name}"].item() == pytest.approx(expected.item())
    margins = items.merge(cell[["model", "dataset"]]).margin
    assert cell.by_margin.item() == pytest.approx(
        (2 * stats.norm.cdf(margins / cell.spread.item()) - 1).mean()
    )


def test_the_law_on_the_small_models():
    items = analysis.item_margins(jostle.load_predictions([RUNS / "grid24", RUNS / "large"]))
    errors = analysis.margin_law_errors(items).set_index("predictor")
    assert errors.r2.round(2).tolist() == [0.81, 0.38, 0.51]
    assert errors.error["margin"] == pytest.approx(0.097, abs=0.001)


def test_what_the_law_needs_is_named():
    with pytest.raises(jostle.JostleError, match="needs score mode"):
        analysis.item_margins(spelled({"p": "A:AB"}))
    with pytest.raises(jostle.JostleError, match="two or more data sets for every model"):
        analysis.margin_law(obedient(5).query("dataset == 'd1'"))
