"""The first two papers' analyses, against arithmetic by hand and against other libraries."""

import itertools

import numpy as np
import pandas as pd
import pytest
from analysis_tables import scored, spelled
from pytest import approx
from sklearn.metrics import roc_auc_score
from statsmodels.stats.anova import AnovaRM

from jostle import JostleError, analysis
from jostle.analysis.remedies import family
from jostle.analysis.shifts import shift_measures


def factorial(rng, n_items=40):
    """Two demonstration counts by three noises, of which tabs cost 0.3."""
    design = pd.DataFrame(itertools.product([2, 4], ["none", "tabs", "affix"]), columns=["demos", "noise"])
    chance = rng.uniform(0.4, 1, (n_items, 1)) - 0.3 * design["noise"].eq("tabs").to_numpy()
    table = scored(rng.random(chance.shape) < chance)
    return table.join(pd.concat([design] * n_items, ignore_index=True)).assign(temperature=0.2)


def points(accuracy, consistency):
    names = pd.DataFrame(itertools.product("mnp", "de"), columns=["model", "dataset"])
    return names.assign(accuracy=accuracy, consistency=consistency, n_items=100, n_configs=24)


def test_a_slope_owed_to_the_task_vanishes_within_data_sets():
    summary = points([0.4, 0.8, 0.45, 0.85, 0.5, 0.9], [0.2, 0.7] * 3)
    fit = analysis.consistency_regression(summary)
    assert fit["slope"] == approx(np.polyfit(summary["accuracy"], summary["consistency"], 1)[0])
    assert fit["within_slope"] == approx(0)
    assert analysis.variance_shares(summary).to_dict() == {"task": 1, "model": 0, "shared": 0, "neither": 0}
    with pytest.raises(JostleError, match="3 or more"):
        analysis.consistency_regression(summary.iloc[:2])


def test_a_wide_spread_of_difficulty_alone_draws_the_papers_line():
    summary = pd.DataFrame({"model": range(54), "dataset": "d", "accuracy": np.linspace(0.4, 0.97, 54)})
    summary = summary.assign(consistency=0.5, n_items=100, n_configs=24)
    assert analysis.difficulty_simulation(summary, (0.5, 1), n_options=10)["r2"].between(0.84, 0.99).all()
    twins = analysis.simulate_points(summary.assign(n_items=20_000, accuracy=[0.5] * 53 + [0.9]), 2, 2)
    assert twins["consistency"][:53].mean() == approx(2 / 25, abs=0.002)  # E[p^24 + (1 - p)^24], p uniform


def test_anovas_match_statsmodels_and_find_the_planted_factor():
    table = factorial(np.random.default_rng(0))
    ours = analysis.repeated_anova(table).set_index("factor")
    theirs = AnovaRM(analysis.prepare(table), "score", "item_id", ["demos", "noise"]).fit().anova_table
    assert ours["F"].to_dict() == approx(theirs["F Value"][["demos", "noise"]].to_dict())
    assert ours.loc["demos", "p_value"] == approx(theirs.loc["demos", "Pr > F"])
    assert ours.loc["noise", "p_holm"] < 0.05 < ours.loc["demos", "p_holm"]
    plain = analysis.anova(table).pivot(index="factor", columns="type", values="partial_eta2")
    assert list(plain["II"]) == approx(list(plain["III"]))  # as they must in a balanced design
    assert list(plain.index) == ["demos", "demos:noise", "noise"]
    assert plain["II"].idxmax() == "noise"
    tabs = analysis.factor_effects(table).set_index("level").loc["tabs"]
    assert tabs["against"] == "none"
    assert tabs["effect_low"] < -0.3 < tabs["effect_high"] < 0


def test_a_design_that_is_no_product_has_one_factor():
    table = factorial(np.random.default_rng(0)).query("config != 'c05'")
    assert set(analysis.anova(table)["factor"]) == set(analysis.repeated_anova(table)["factor"]) == {"config"}


def test_ins_and_wtd_by_hand():
    scores = np.ones((11, 2, 4))
    scores[0, 1], scores[1, 1, :2], scores[2, 0, 0] = 0, 0, 0  # d = -1, -0.5, +0.25
    (row,) = analysis.instability(scored(scores)).to_dict("records")
    assert (row["ins"], row["wtd"], row["wtd_split"]) == approx((1.75 / 11, 0.75, 0.75))
    assert row["ins_adjusted"] == approx(row["ins"] - row["ins_floor"])
    assert row["wtd_adjusted"] == approx(row["wtd"] - row["wtd_floor"])


def test_uneven_and_single_trials():
    table = scored([[[1, 1], [0, 1]], [[1, 0], [1, 1]]]).drop(index=3)
    (row,) = analysis.instability(table).to_dict("records")
    assert (row["n_trials"], row["ins"], row["wtd"]) == (1, 0.75, 1)
    assert np.isnan(row["wtd_split"])


@pytest.mark.parametrize(("trials", "bias"), [(1, 0.333), (2, 0.142), (5, 0.041), (10, 0.015), (20, 0.005)])
def test_the_papers_floor_is_too_low_with_few_trials(trials, bias, monkeypatch):
    monkeypatch.setattr("jostle.analysis.uncertainty.RESAMPLES", 2)
    rng = np.random.default_rng(trials)
    before, after = (rng.random((2, 100_000, trials)) < rng.random((100_000, 1))).astype(float)
    found = shift_measures(before, after, 5, rng)
    assert found["ins_adjusted"] == approx(bias, abs=0.004 / trials**0.5 + 0.0005)
    assert (found["ins"] - found["ins_null"], found["wtd_split"] if trials > 1 else 0) == approx(
        (0, 0), abs=0.02
    )


def test_overlap_of_the_same_of_different_and_of_tied_items():
    def hurt(items, model):
        scores = np.ones((20, 2))
        scores[items, 1] = 0
        return scored(scores, model)

    table = pd.concat([hurt([0, 1], "a"), hurt([0, 1], "b"), hurt([2, 3], "c"), hurt([], "d")])
    with_a = analysis.model_overlap(table).query("model_a == 'a'")
    assert list(with_a["jaccard"]) == approx([1, 0, 0.1 / 1.9])
    assert list(with_a["correlation"]) == approx([1, -1 / 9, np.nan], nan_ok=True)
    assert with_a["jaccard_chance"].iloc[0] == approx(0.053, abs=5e-4)


def test_margin_auroc_matches_scikit_learn():
    rng = np.random.default_rng(0)
    margin = rng.integers(1, 6, 80).astype(float)
    held = rng.random((80, 3)) < margin[:, None] / 6
    table = scored(np.c_[np.ones(80), held]).assign(logprobs=[[-1, -1 - m] for m in margin.repeat(4)])
    (row,) = analysis.margin_auroc(table).to_dict("records")
    assert row["auroc"] == approx(roc_auc_score(held.ravel(), margin.repeat(3)))
    assert row["auroc_low"] > 0.5
    assert (
        analysis.margin_auroc(table, greedy=True)["auroc"].isna().all()
    )  # the likeliest option never changes
    with pytest.raises(JostleError, match="score mode"):
        analysis.margin_auroc(table.drop(columns="logprobs"))


def test_a_vote_outvotes_only_flips_that_its_members_do_not_share():
    flips_on = {"x-1": "p", "x-2": "p", "x-3": "p", "y": "q", "z": "r"}
    table = pd.concat(
        spelled({item: "A:AB" if item == weak else "A:AA" for item in "pqr"}, model=model)
        for model, weak in flips_on.items()
    )
    found = analysis.votes(table).set_index("models")
    assert list(found.loc["x-1 + x-2 + x-3", ["vote", "gain"]]) == ["within a family", 0]
    assert list(found.loc["x-1 + y + z", ["vote", "consistency"]]) == ["across families", 1]
    assert analysis.votes(table, dict.fromkeys(flips_on, "all"))["n_families"].eq(1).all()
    assert [family(m) for m in ("google/flan-t5-base", "ChatGPT", "Meta-Llama-3-8B")] == [
        "flan",
        "gpt",
        "llama",
    ]


def test_models_run_on_different_items_are_paired_on_the_shared_ones():
    a, b = scored([[1, 1]] * 12, "a"), scored([[0, 1]] * 8 + [[1, 1]] * 2, "b")
    for measure in ("accuracy", "consistency"):
        (row,) = analysis.compare_models(pd.concat([a, b]), measure).to_dict("records")
        assert (row["n_items"], row["n_unpaired"], row["difference"]) == (10, 2, 0.8)
        assert row["p_value"] == approx(2 / 2**8)
    scores = analysis.score_matrix(pd.concat([a, b]))
    assert scores.shape == (10, 2)
    assert "2 items left out" in scores.attrs["caveats"][0]
    apart = pd.concat([a, b.assign(item_id="other " + b["item_id"])])
    with pytest.raises(JostleError, match="share items"):
        analysis.compare_models(apart)
    with pytest.raises(JostleError, match="answered by every model"):
        analysis.score_matrix(apart)


@pytest.mark.parametrize(
    "verb",
    ["flip_table", "instability", "model_overlap", "votes", "compare_models", "anova", "repeated_anova",
     "factor_effects", "consistency_curve", "item_stability", "score_matrix"],
)  # fmt: skip
def test_row_order_and_option_names_change_no_analysis(verb):
    rng = np.random.default_rng(1)
    table = pd.concat(factorial(rng, 12).assign(model=model) for model in "abc")
    other = table.replace({"right": "z", "wrong": "y"}).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(getattr(analysis, verb)(table), getattr(analysis, verb)(other))
