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
    fits = table("large_models_fit").query("fit == 'all points'").set_index(["source", "reading"])
    same, right = (fits.loc["SeaEval (non-commercial)", name] for name in ("same answer", "always right"))
    assert same.slope_low > 0 and not same.rough
    (n_wordings,) = set(table("seaeval_summary", "released").n_configs)
    yield f"For {WORDS[same.n_models]} models under {WORDS[n_wordings]} wordings"
    yield "(SeaEval, non-commercial data)"
    yield f"the slope is {slope(same)} if consistent means the same answer"
    yield f"and {slope(right)} if it means always right"
    theirs = quoted("It rises point for point", r"slope (\S+)", "the paper's figure")
    yield f"The paper has {theirs},"

    reruns = table("large_models_reruns").set_index("answers").loc["four reruns of chain_of_thought"]
    assert set(table("concise_cot_reruns", "released").model) == {"gpt-35-turbo", "gpt-4"}
    assert reruns.rough
    yield f"at temperature 1, reruns alone give GPT-3.5 and GPT-4 a slope of {slope(reruns)[:-1]}, rough)."


def flat_accuracy():
    judges, books = (table(f"{name}_flips", "released") for name in ("llmbar", "babilong"))
    margin = 0.05
    flat = judges[judges.accuracy_change_low.ge(-margin) & judges.accuracy_change_high.le(margin)]
    yield f"For {WORDS[judges.model.nunique()]} large judges"
    yield f"stays within {100 * margin:.0f} points in {len(flat)} of {len(judges)} comparisons"
    flipped = [((rows.harmful + rows.beneficial) / rows.n_items).median() for rows in (flat, books)]
    yield f"in those a median of {flipped[0]:.0%} of the verdicts flip"
    elsewhere = table("hidden_flips").query("flat").groupby("source").flipped.median()
    yield f"({elsewhere['TOON']:.0%} in a release that changes the data's format)"
    assert books.accuracy_change_high.lt(0).mean() > 0.5  # "mostly lowers"
    lost = -100 * books.accuracy_change.median()
    yield f"the median loss is {lost:.0f} points, and a median of {flipped[1]:.0%} of the items flip"
    moved = 100 * table("competent_context").set_index("model")
    yield f"In our registered run of {WORDS[len(moved)]} small models"
    yield f"change accuracy by {moved.accuracy_change.min():.1f} to {moved.accuracy_change.max():.1f} points"
    yield f"moves by a mean of {moved.ins.min():.1f} to {moved.ins.max():.1f},"


def weights():
    ranks = table("rank_changes")
    moves = ranks.rank_change.abs().groupby(ranks.kind).max().astype(int)
    theirs = quoted("Reweighting moves ranks by five places", r"up to (\d+) places", "the paper's figure")
    yield f"Among {ranks.model.nunique()} models on MMLU-Pro"
    n_schemes = ranks.query("kind == 'broad' and scheme != 'equal items'").scheme.nunique()
    yield f", {WORDS[n_schemes]} fixed broad weightings move a model by up to {WORDS[moves['broad']]} places"
    sampled = table("rank_changes_intervals").query("over == 'items'").drop(columns="rank")
    broad = ranks.query("kind == 'broad'").merge(sampled, on="model")
    assert broad["rank"].between(broad.rank_low, broad.rank_high).all()  # "within sampling error"
    drawn = table("rank_changes_intervals").query("over == 'subjects'").set_index("model")
    plain = ranks.query("scheme == 'equal items'").set_index("model")["rank"]
    reach = drawn[["rank_low", "rank_high"]].sub(plain, axis=0).abs().max(axis=None)
    yield f"The 95% ranges under random weights over subjects reach {WORDS[int(reach)]} places"
    yield f"a single subject moves a model by up to {WORDS[moves['one subject']]};"
    yield f"the paper found {WORDS[int(theirs)]}."
    distances = table("item_similarity_tests").query("statistic == 'ks'").groupby("kept")["observed"]
    assert distances.max()["rows and columns"] < distances.min()["columns"] / 2  # "mostly because"


def margin_law():
    cells, errors = table("margin_law"), table("margin_law_errors").query("cells == 'all'")
    missed = 100 * errors.set_index("predictor").error
    (n_askings,) = set(table("competent_models").n_configs)
    yield "Can one pass forecast consistency?"
    yield f"For {WORDS[cells.model.nunique()]} models on {WORDS[cells.dataset.nunique()]} tasks"
    yield f"survive {WORDS[n_askings // 2]} prompts"  # each at two temperatures
    law = 100 * errors.set_index("predictor").filter(like="error").loc["margin"]
    yield f"The mean error is {law.error:.1f} points ({law.error_low:.1f} to {law.error_high:.1f}, rough)"
    worst = 100 * (cells.by_margin - cells.consistency).abs().groupby(cells.model).mean().max()
    yield f"and {worst:.1f} for the worst model"
    yield f"accuracy alone misses by {missed.accuracy:.1f},"
    yield f"a clear gap {table('competent_verdicts').set_index('number').verdict[4]}."
    carried = 100 * table("competent_changes_errors").query("predictor == 'margin'").set_index("family").error
    yield f"by {carried.order:.1f} points under option order ({carried['order, above chance']:.1f} without"
    rival = table("competent_changes_errors").query("predictor == 'accuracy'").set_index("family").error
    yield f"where accuracy alone errs by {100 * rival['order, above chance']:.1f})"
    yield f"and by {carried.context:.1f} under irrelevant context"


def training():
    by_step = table("training_emergence").groupby("step")[["consistency", "accuracy"]].mean()
    yield "Fine-tuning flan-t5-small on clean prompts"
    yield f"takes its consistency from {by_step.consistency[0]:.0%} to {by_step.consistency[80]:.0%},"
    yield f"as its accuracy goes from {by_step.accuracy[0]:.0%} to {by_step.accuracy[80]:.0%};"
    verdicts = table("training_verdicts").set_index("number")
    cut = -verdicts.filter(like="estimate").loc[9]
    clear = table("training_remedy").query("difference_high < 0").outcome
    assert list(clear) == ["flips under affix (trained on)"]
    yield f"under them by {cut.estimate:.1f} ({cut.estimate_high:.1f} to {cut.estimate_low:.1f}) points"
    yield f"Whether that carries over to other changes is {verdicts.verdict[10]}."


@pytest.fixture(scope="module")
def phrases():
    """The README's words around each number, with the number computed."""
    return [*background(), *competence(), *flat_accuracy(), *weights(), *margin_law(), *training()]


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
    assert len(numbers) > 25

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
