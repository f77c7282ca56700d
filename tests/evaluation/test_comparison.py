import csv
import json

import lxml.html
import numpy as np
import pytest
from cmarkgfm import Options, github_flavored_markdown_to_html
from scipy.stats import permutation_test, ttest_rel

from senseir.errors import UsageError
from senseir.evaluation import Evaluation, compare
from senseir.evaluation.comparison import holm, paired_t_test, randomisation_test


def scored(name, values):
    topics = [*map(str, range(len(values)))]
    return Evaluation(name=name, topics=topics, per_topic={"AP": dict(zip(topics, values, strict=True))})


def test_gain_and_corrected_p_agree_with_scipy():
    base, noise = np.random.default_rng(0).random((2, 30))
    near, far = base + (noise - 0.45) / 10, base + noise / 10
    differences = compare([scored("base", base), scored("near", near), scored("far", far)]).differences
    assert differences["far"]["AP"].gain == pytest.approx(far.mean() / base.mean() - 1)
    assert differences["far"]["AP"].p == pytest.approx(2 * ttest_rel(far, base).pvalue)
    assert differences["near"]["AP"].p == pytest.approx(ttest_rel(near, base).pvalue)
    assert (differences["far"]["AP"].better, differences["far"]["AP"].worse) == (30, 0)


def test_holms_correction_never_falls_as_p_rises():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize(
    ("differences", "p"), [([0, 0, 0], 1), ([0.5], 1), ([0.5, 0.5], 0.5), ([0.1] * 11, 2**-10)]
)
def test_too_little_variation_gives_a_cautious_p_and_never_nan(differences, p):
    assert paired_t_test(differences) == p


def test_a_baseline_of_zero_has_no_gain_and_the_json_stays_valid():
    comparison = compare([scored("base", [0.0, 0.0]), scored("new", [1.0, 0.5])])
    assert "n/a" in str(comparison)
    runs = json.loads(json.dumps(comparison.to_json(per_topic=True), allow_nan=False))["runs"]
    assert runs[1]["against_baseline"]["AP"]["gain"] is None and runs[1]["per_topic"]["1"] == {"AP": 0.5}


@pytest.mark.parametrize(
    "runs", [[], [scored("a", [1]), scored("a", [1])], [scored("a", [1]), scored("b", [1, 1])]]
)
def test_runs_that_cannot_be_paired_are_refused(runs):
    with pytest.raises(UsageError):
        compare(runs)


@pytest.mark.parametrize(("topics", "tolerance"), [(1, 0), (9, 0), (17, 0.005)])
def test_the_randomisation_test_agrees_with_scipys_exact_one(topics, tolerance):
    changes = np.random.default_rng(topics).integers(-3, 5, topics) / 10  # with ties
    exact = (
        permutation_test([changes], np.sum, permutation_type="samples", n_resamples=np.inf)
        if topics > 1
        else None
    )
    assert randomisation_test([changes, 0 * changes]) == pytest.approx(
        [exact.pvalue if exact else 1, 1], abs=tolerance + 1e-12
    )


@pytest.fixture
def three_runs():
    base, noise = np.random.default_rng(0).random((2, 30)) / 2
    return [scored("low", base), scored("high", base + noise), scored("=same_|&<b>", base + noise[::-1])]


def test_every_pair_is_tested_and_corrected_together(three_runs):
    comparison = compare(three_runs, all_pairs=True)
    values = [list(run.per_topic["AP"].values()) for run in three_runs]
    raw = [ttest_rel(values[later], values[earlier]).pvalue for earlier, later in ((0, 1), (0, 2), (1, 2))]
    assert [pair["AP"].p for pair in comparison.pairs.values()] == pytest.approx(holm(raw))
    assert [comparison.beaten_by(run, "AP") for run in three_runs] == [[], [0], [0]]
    assert [pair["against"] for pair in comparison.to_json()["pairs"]] == ["low", "low", "high"]
    by_chance = compare(three_runs, test="randomisation", all_pairs=True)
    assert by_chance.pairs["low", "high"]["AP"].p == pytest.approx(3 / 100_001)
    assert "randomisation" in str(by_chance) and "against" in str(by_chance)


def test_markdown_renders_as_a_table_with_names_as_text(three_runs):
    rendered = github_flavored_markdown_to_html(
        compare(three_runs, all_pairs=True).table("markdown"), Options.CMARK_OPT_UNSAFE
    )
    page = lxml.html.fromstring(rendered)
    assert [cell.text for cell in page.xpath("//td[1]")] == ["(a) low", "(b) high", "(c) =same_|&<b>"]
    assert page.xpath("//tr[2]/td/sup/text()") == ["a"] and not page.xpath("//tr[1]/td/strong")


def test_latex_escapes_names_and_marks_gains(three_runs):
    lines = compare(three_runs).table("latex").splitlines()
    assert lines[-4].startswith(r"=same\_\textbar{}\&\textless{}b\textgreater{} & ")
    assert lines[-4].endswith(r"\%){*} \\") and lines[-6] == rf"low & {three_runs[0].mean('AP'):.4f} \\"


def test_csv_has_exact_values_for_each_pair_and_topic_and_no_formula(three_runs):
    comparison = compare(three_runs, all_pairs=True)
    rows = list(csv.DictReader(comparison.table("csv", per_topic=True).splitlines()))
    assert len(rows) == 4 + 90 and rows[2]["run"] == "'=same_|&<b>"
    assert (rows[3]["against"], float(rows[3]["AP p"])) == ("high", [*comparison.pairs.values()][2]["AP"].p)
    assert (rows[4]["topic"], float(rows[4]["AP"])) == ("0", three_runs[0].per_topic["AP"]["0"])
