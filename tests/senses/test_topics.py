import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, ward

from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import InMemory
from senseir.senses.induction.grouping import CONSTANT
from senseir.senses.induction.training import Induction
from senseir.senses.induction.weights import TABLE, WEIGHTS
from senseir.senses.model import SenseModel
from senseir.senses.settings import PRESETS, SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.topics import find_topics, ranks_by_size
from senseir.senses.word_space.learning import learn_word_space
from tests.senses.induction.test_sharpening import about


def seals(settings=None, weights=WEIGHTS):
    """Return a model in which "seal" has three meanings, its id, and the clusters of each meaning's uses."""
    chance = random.Random(0)
    phrases = ["grey seal pups", "Great Seal of", "tightly sealed jars", *[""] * 9]
    texts = [
        f"{about(n, chance)} {phrase} {about(n, chance)}"
        for n, phrase in enumerate(phrases)
        for _ in range(150)
    ]
    vocabulary, batch = tokenize(texts)
    settings, batches, word = settings or SenseSettings(), InMemory([batch]), vocabulary.terms.index("seal")
    vectors = learn_word_space(vocabulary, batches, settings)
    model = Induction(vocabulary, batches, vectors, settings, weights=weights).run()
    return model, word, model.tag(batch)[batch.words == word].reshape(3, -1)


def test_the_verdict_on_a_word_changes_neither_its_meanings_nor_their_tags():
    doubting = WEIGHTS._replace(ambiguous=WEIGHTS.ambiguous - 1e3 * (np.arange(len(TABLE)) == CONSTANT))
    (sure, word, sure_tags), (doubted, _, tags) = seals(), seals(weights=doubting)
    senses = sure.cluster_senses[sure.clusters_of(word)]
    assert set(senses) == {1, 2, 3}
    assert set(doubted.cluster_senses[doubted.clusters_of(word)]) == {1}
    assert (doubted.cluster_topics[doubted.clusters_of(word)][tags] == senses[sure_tags]).all()

    text = f"grey seal pups {about(5, random.Random(1))} grey seal pups and the Great Seal of it"
    _, batch = tokenize([text], vocabulary=doubted.vocabulary)
    animal, again, emblem = doubted.cluster_topics[doubted.clusters_of(word)][
        doubted.tag(batch)[batch.words == word]
    ]
    assert animal == again != emblem


@pytest.mark.parametrize("settings", [SenseSettings(), PRESETS["schutze1998"]], ids=["default", "paper"])
def test_every_large_sense_has_a_few_topics_largest_first(settings):
    model, _, _ = seals(settings)
    for word in range(len(model.vocabulary.terms)):
        rows, topics = model.clusters_of(word), model.cluster_topics[model.clusters_of(word)]
        for sense in set(model.cluster_senses[rows]):
            own = model.cluster_senses[rows] == sense
            sizes = np.bincount(topics[own], model.cluster_sizes[rows][own])[1:]
            is_large = model.cluster_sizes[rows][own].sum() > 0.26 * model.cluster_sizes[rows].sum()
            assert min(1 + is_large, own.sum()) <= len(sizes) <= 11
            assert sizes.all() and (np.diff(sizes) <= 0).all()


def test_a_model_that_stores_no_topics_derives_them_from_its_sense_vectors():
    model, word, tags = seals()
    tables = {name: array for name, array in model.tables.items() if name != "cluster_topics"}
    older = replace(model, cluster_senses=np.ones_like(model.cluster_senses), tables=tables)
    found = [set(row) for row in older.cluster_topics[older.clusters_of(word)][tags]]
    assert sum(map(len, found)) == len(set.union(*found)) >= 3


def test_derived_topics_are_those_of_wards_method():
    centroids, ones = np.random.default_rng(0).integers(-127, 128, (30, 8), np.int8), np.ones(30, np.int64)
    topics = find_topics(ones, ones, ones, centroids, ones.astype(np.float32))
    expected = fcluster(ward(unit_rows(centroids)), 4, "maxclust")
    assert ((topics[:, None] == topics) == (expected[:, None] == expected)).all()


def test_a_group_that_is_nearly_all_of_its_sense_is_divided():
    centroids, ones = np.random.default_rng(0).integers(-127, 128, (30, 8), np.int8), np.ones(30, np.int64)
    for outliers, expected in ((1, 5), (10, 2)):
        groups = (np.arange(30) < outliers).astype(np.int64)
        assert find_topics(ones, ones, groups, centroids, ones.astype(np.float32)).max() == expected


def test_topics_are_numbered_within_each_sense():
    senses, groups, sizes = np.array([[7, 2, 7, 7, 2], [5, 5, 0, 5, 9], [3, 1, 4, 2, 6]])
    assert ranks_by_size(senses, groups, sizes).tolist() == [1, 2, 2, 1, 1]


def test_topics_of_other_clusters_are_refused():
    model, _, _ = seals()
    with pytest.raises(ValueError, match="topics"):
        SenseModel.from_arrays(model.settings, model.to_arrays() | {"cluster_topics": np.ones(2, np.uint16)})
