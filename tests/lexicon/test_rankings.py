import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from senseir import Index
from senseir.lexicon.distinctness import distinctness, notable_words, ranked_words
from tests.corpora import TINY, ambiguous_documents


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Cranes are birds until 1950 and machines after it. Banks are both, all the time."""
    chance, first_years = random.Random(0), {"bird": [1900], "machine": [1950]}
    documents = [
        d | {"year": chance.choice(first_years.get(d["topic"], [1900, 1950])) + chance.randrange(50)}
        for d in ambiguous_documents()
    ]
    return Index.build(documents, tmp_path_factory.mktemp("eras"))


def test_the_ambiguous_words_are_those_with_several_meanings(index):
    assert {row.word for row in index.ambiguous_words(2)} == {"crane", "bank"}
    assert all(len(row.senses) > 1 and row.score > 0 for row in index.ambiguous_words())


def test_a_merged_word_is_no_longer_ambiguous(build):
    index = build(ambiguous_documents())
    index.merge_senses("bank", 1, 2)
    assert [row.word for row in index.ambiguous_words() if row.word in ("bank", "crane")] == ["crane"]


def test_only_a_word_whose_senses_follow_the_field_shifts(index):
    [crane] = index.shifting_words("year")
    assert crane.word == "crane" and 0.5 < crane.score < 1  # bits


def test_an_index_without_senses_lists_no_words(build):
    index = build([{"id": name, "text": text, "year": 1} for name, text in TINY.items()])
    assert index.ambiguous_words() == index.shifting_words("year") == []


def test_only_clearly_ambiguous_words_are_underlined_and_only_a_few():
    scores = np.array([0.99, 0.6, 0.95, 0.999, 0.91, 0.92, 0], np.float32)
    words = dict(enumerate(["crane", "said", "bank", "U2", "seal", "bass", "wing"]))
    assert notable_words(scores, words, 200) == [0, 2, 5, 4]
    assert notable_words(scores, words, 20) == [0, 2, 5]


def test_of_two_words_with_equal_odds_the_rare_one_is_listed_later(index):
    model, word_id = index.reader.snapshot.model.senses, index.reader.inventory.word_id
    for common, rare in permutations([word_id("crane"), word_id("bank")]):
        frequencies = model.tables["frequencies"].copy()
        frequencies[rare] = 12
        tables = {"frequencies": frequencies, "distinctness": np.full(len(frequencies), 3, np.float32)}
        scores = distinctness(replace(model, tables=model.tables | tables))
        assert list(ranked_words(scores, model.vocabulary.words)) == [common, rare]


def test_a_tag_has_the_topic_of_its_cluster(index):
    [tag] = [tag for tag in index.tag("a heron and a crane nest in the marsh") if tag.word == "crane"]
    [sense] = [sense for sense in index.senses("crane") if sense.number == tag.sense]
    [topic] = [topic for topic in sense.topics if topic.number == tag.topic]
    assert tag.cluster in [cluster.cluster for cluster in topic.clusters]
