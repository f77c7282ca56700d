import random

import pytest

from senseir import Index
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
