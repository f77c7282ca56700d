import json

import numpy as np
import pytest
from scipy.stats import ttest_rel

from senseir.errors import UsageError
from senseir.evaluation import Evaluation, compare
from senseir.evaluation.comparison import holm, paired_t_test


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
