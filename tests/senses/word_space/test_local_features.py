import numpy as np
import pytest
from scipy.stats import chi2_contingency

from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes_windows import windows_at
from senseir.senses.word_space.local_features import RADIUS, local_features, signed_chi_squared


def chosen(texts, criterion, count=1_000):
    vocabulary, batch = tokenize(texts)
    windows = windows_at(batch, np.flatnonzero(batch.words == vocabulary.terms.index("crane")), RADIUS)
    return [vocabulary.words[word] for word in local_features(vocabulary, windows, criterion, count)]


@pytest.mark.parametrize(
    ("table", "sign"), [([8, 2, 5, 85], 1), ([1, 9, 60, 30], -1), ([10**6, 9, 7, 10**9], 1)]
)
def test_chi_squared_is_pearsons_with_the_sign_of_the_association(table, sign):
    expected = chi2_contingency(np.reshape(table, (2, 2)), correction=False).statistic
    assert signed_chi_squared(*np.array(table)) == pytest.approx(sign * expected)


def test_frequency_prefers_a_common_neighbour_and_chi_squared_a_faithful_one():
    texts = ["crane year year marsh"] * 5 + ["year " + "of " * 49] * 100
    assert chosen(texts, "frequency") == ["year", "marsh"]
    assert chosen(texts, "chi-squared") == ["marsh", "year"]
    assert chosen(texts, "chi-squared", 1) == ["marsh"]


def test_a_neighbour_is_another_content_word_within_25_words_of_the_same_document():
    texts = ["before", "crane crane " + "the " * 24 + "near far", "after"]
    assert chosen(texts, "frequency") == chosen(texts, "chi-squared") == ["near"]


def test_chi_squared_falls_back_on_frequency_when_every_text_has_the_word():
    assert chosen(["crane marsh nest", "crane nest"], "chi-squared") == ["nest", "marsh"]
