"""Each number in the README's findings is its own quantity in `data/tables`, which `make figures` remakes."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from scipy import stats

from jostle import analysis

ROOT = Path(__file__).parents[2]
WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
OTHER_WORDS = r"\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|\w+illion|dozen|twice"
SHARE_WORDS = "half|third|quarter|fifth|tenth"
NUMBER = re.compile(
    rf"\d+(?:\.\d+)?|\b(?:{'|'.join(WORDS)}|(?:{OTHER_WORDS}|{SHARE_WORDS})s?)\b", re.IGNORECASE
)


def table(name, folder="tables"):
    return pd.read_csv(ROOT / "data" / folder / f"{name}.csv")


def quoted(claim, pattern, column="ours"):
    return re.search(pattern, table("verdicts").set_index("claim").loc[claim, column])[1]


def slope(fit):
    return f"{fit.slope:.2f} ({fit.slope_low:.2f} to {fit.slope_high:.2f})"


def background():
    # Wilson's upper limit for none of one is z² / (1 + z²).
    high = analysis.wilson(0, 1).high
    yield f"Brackets hold {2 * stats.norm.cdf((high / (1 - high)) ** 0.5) - 1:.0%} intervals"
    for paper in yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["references"]:
        names = [author["family-names"] for author in paper["authors"]]
        authors = f"{names[0]} et al." if len(names) > 3 else f"{', '.join(names[:-1])} and {names[-1]}"
        yield f"({authors}, arXiv {paper['url'].rpartition('/')[2]})"


def competence():
    points, judges = table("consistency_against_accuracy"), table("judges_regression")
    fit, judges_fit = (
        table("consistency_against_accuracy_fit").iloc[0],
        table("judges_regression_fit").iloc[0],
    )
    theirs = quoted("It rises point for point", r"slope (\S+)", "the paper's figure")
    yield f"less steeply than the paper's {theirs}:"
    yield f"the slope is {slope(fit)} for {WORDS[points.model.nunique()]} small models"
    yield f"and {slope(judges_fit)} for {WORDS[judges.model.nunique()]} large judges"
    yield f"Our fit is loose (R² {fit.r2:.2f})"

    changed = 1 - table("consistency_against_controls").mean(numeric_only=True)
    (n_configs,) = set(points.n_configs)
    yield f"On average {changed.consistency:.0%} of the items change their answer"
    yield f"but {changed.control:.0%} would if one prompt were asked {n_configs} times"
    yield f"with no sampling, the prompts change {changed.greedy_consistency:.0%}."

    orders = table("option_shuffling").set_index(["group", "model"])
    stay, move = orders.loc["options stay"], orders.loc["options move"]
    model = (stay.consistency - move.consistency).idxmax()
    yield (
        f"with no sampling, one model keeps its answer on {stay.consistency[model]:.0%} of the items "
        f"over {WORDS[stay.n_configs[model]]} wordings, "
        f"and on {move.consistency[model]:.0%} once the options move"
    )


def flat_accuracy():
    flips = table("llmbar_flips", "released")
    quiet = flips[flips.p_value > 0.05]
    yield f"In {len(quiet)} of {len(flips)} changes of prompt or option order"
    yield f"yet a median of {quiet.changed_share.median():.0%} of its answers do"
    flat = quoted("Irrelevant context leaves accuracy flat", r"flat in (\d+ of \d+)")
    beyond = quoted("Single answers move, beyond noise", r"beyond noise in (\d+ of \d+)")
    yield f"accuracy is flat in {flat} cases"
    yield f"single answers move beyond noise in only {beyond}."
    closest, *_, clearest = table("margin_against_flips").sort_values("margin_from").flipped
    yield f"context changes {closest:.0%} of the closest calls, and {clearest:.0%} of the clear ones"


def weights():
    ranks = table("rank_changes")
    broad = ranks[ranks.effective_items >= ranks.effective_items.max() / 10]
    theirs = quoted("Reweighting moves rankings", r"up to (\d+) places", "the paper's figure")
    yield f"Among {ranks.model.nunique()} models on MMLU-Pro"
    yield (
        "keep an effective tenth of the items move a model by up to "
        f"{WORDS[round(broad.rank_change.abs().max())]} places, where the paper found {WORDS[int(theirs)]}."
    )
    tests = table("item_similarity_tests").query("statistic == 'ks' and measure == 'hamming'")
    distance = tests.set_index("kept").observed
    yield f"difficulty accounts for {1 - distance['rows and columns'] / distance['columns']:.0%} of that"


@pytest.fixture(scope="module")
def phrases():
    """The README's words around each number, with the number computed."""
    return [*background(), *competence(), *flat_accuracy(), *weights()]


@pytest.fixture(scope="module")
def findings():
    section = (ROOT / "README.md").read_text("utf-8").partition("## Findings")[2].partition("\n## ")[0]
    return " ".join(re.sub(r"\]\(.*?\)", "]", section).split())


def faults(text, phrases):
    found = [f"does not say: {phrase}" for phrase in phrases if phrase not in text]
    for phrase in phrases:
        text = text.replace(phrase, " ", 1)
    return found + [f"has no source for: {number}" for number in NUMBER.findall(text)]


def test_the_readme_quotes_the_findings(findings, phrases):
    assert faults(findings, phrases) == []


def test_a_changed_swapped_or_added_number_is_caught(findings, phrases):
    between, numbers = NUMBER.split(findings), NUMBER.findall(findings)
    assert len(numbers) > 30

    def with_numbers(changes):
        written = (changes.get(place, number) for place, number in enumerate([*numbers, ""]))
        return "".join(text + number for text, number in zip(between, written, strict=True))

    assert not faults(with_numbers({}), phrases)
    for i, number in enumerate(numbers):
        for wrong in (f"1{number}", f"{number}1", f"-{number}", ""):
            assert faults(with_numbers({i: wrong}), phrases), wrong
        for j, other in enumerate(numbers[:i]):
            assert number == other or faults(with_numbers({i: other, j: number}), phrases), (number, other)
    for added in ("It holds for 81% of them.", "So do seven models.", "Half of them flip."):
        assert faults(f"{findings} {added}", phrases)
