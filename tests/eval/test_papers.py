import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from eval.papers import __main__ as papers
from eval.papers.bayes_data import coarse_wsd
from eval.papers.bayes_trials import Uses, bayes, make_trials, mean_accuracy, score
from eval.papers.schutze_accuracy import from_sentences
from eval.papers.schutze_data import Text, Word, quoting_articles
from eval.papers.schutze_representations import local_spaces
from eval.papers.schutze_trials import Contexts, Task, baseline, mean_over_words, name_clusters
from eval.papers.variance import analyse, tukey_w
from eval.tables import DOCS
from senseir import SenseSettings
from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes import BayesSettings
from senseir.senses.context_groups import ContextGroups
from senseir.senses.word_space.learning import learn_word_space
from senseir.senses.word_space.local_features import RADIUS, local_features
from tests.corpora import ambiguous_documents

EAST, NORTH, NOWHERE = [1, 0], [0, 1], [0, 0]


def labelled(*senses):
    return Uses(None, None, np.array(senses), None)


def uses_of(word, vocabulary, batch):
    positions = np.flatnonzero(batch.words == vocabulary.words.index(word))
    return Uses(batch, positions, np.zeros_like(positions), np.zeros_like(positions))


def test_two_clusters_stand_for_different_senses_and_more_take_their_majority():
    assert name_clusters(np.array([[60, 30], [9, 1]])).tolist() == [0, 1]
    assert name_clusters(np.array([[60, 30], [9, 1], [1, 2]])).tolist() == [0, 0, 1]


def test_clusters_are_named_on_the_training_text_and_rare_senses_are_not_scored():
    word = Word("w", ["rare", "a", "b"], labelled(1, 1, 1, 2, 2, 0), labelled(2, 2, 2, 1, 0))
    training, test = [EAST, EAST, EAST, NORTH, NORTH, NORTH], [EAST, EAST, NORTH, NOWHERE, NORTH]
    contexts = Contexts(word, SenseSettings(), np.float32(training), np.float32(test))
    groups = ContextGroups(np.float32([EAST, NORTH]), np.array([3, 3]))
    assert contexts.score_groups(groups) == (50, {"a": 100, "b": pytest.approx(100 / 3)}, 4)
    assert contexts.score_groups(groups, frequent_only=False).accuracy == 40
    assert baseline(word)[0].accuracy == 25


def test_an_article_that_quotes_a_test_sentence_is_found():
    sentence = "in spring the grey crane builds its nest in the marsh"
    vocabulary, articles = tokenize([f"birds migrate and {sentence} again", "the grey crane builds a tower"])
    tested = uses_of("crane", vocabulary, tokenize([sentence], vocabulary=vocabulary)[1])
    assert quoting_articles(articles, [Word("crane", [], tested, tested)]).tolist() == [True, False]


def test_local_spaces_cut_from_one_matrix_are_those_learned_one_by_one():
    vocabulary, batch = tokenize([document["text"] for document in ambiguous_documents()])
    words = [Word(name, [], *[uses_of(name, vocabulary, batch)] * 2) for name in ("crane", "bank")]
    data = Text(vocabulary, batch, batch, [], [], [])
    for word, spaces in zip(words, local_spaces(data, words), strict=True):
        features = local_features(vocabulary, word.training.windows(RADIUS), "frequency")
        for space in spaces[2:]:
            alone = learn_word_space(vocabulary, data.batches, space.settings, local_features=features)
            assert np.abs(space.word_vectors.astype(int) - alone).max() <= 1


def test_one_factor_analysis_of_variance_and_tukeys_w_agree_with_scipy():
    values = np.random.default_rng(0).normal([[0], [0.5], [1]], size=(3, 8))
    effects, error = analyse(values)
    assert effects[0,].test_against(error) == pytest.approx(tuple(stats.f_oneway(*values)))
    interval = stats.tukey_hsd(*values).confidence_interval(0.99)
    assert tukey_w(3, 8, error, 0.01) == pytest.approx((interval.high - interval.low)[0, 1] / 2, rel=1e-4)


def test_each_effect_of_three_factors_gets_its_own_sum_of_squares():
    a, b, c, replicate = np.meshgrid([-1, 0, 1], [-1, 1], [-1, 1], [-1, 1], indexing="ij")
    effects, error = analyse(7 + a + 2 * b * c + 3 * a * b * c + 0.5 * replicate)
    found = {factors: effect for factors, effect in effects.items() if effect.sum_of_squares > 1e-9}
    assert found == {(0,): (2, 16), (1, 2): (1, 96), (0, 1, 2): (2, 144)}
    assert error == (12, 6)


@pytest.mark.parametrize("page", sorted({page for _, page in papers.EXPERIMENTS.values()}))
def test_every_table_of_the_papers_pages_is_filled_in(page):
    tables = re.findall(
        r"<!-- table \S+ -->\n(.*?)<!-- end table -->", Path(DOCS, page).read_text("utf-8"), re.S
    )
    assert tables and all(table.count("\n") >= 3 for table in tables)


@pytest.mark.data
def test_the_bayesian_discriminator_reaches_94_percent_on_coarsewsd(data_dir):
    assert mean_accuracy(score(make_trials(coarse_wsd()), bayes(BayesSettings()))) >= 94


@pytest.mark.data
def test_two_clusters_find_two_frequent_senses_90_percent_of_the_time_without_labels(data_dir):
    words, (_, default) = from_sentences(coarse_wsd(), lambda _: True)
    task = Task([word for word in words if word.has_two_frequent_senses], 2, True)
    assert mean_over_words(task.score(default, 3)) >= 90
