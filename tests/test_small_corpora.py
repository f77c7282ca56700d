"""Inputs of a few words, on which engines often go wrong, from building to hits and in every mode."""

import pytest

from senseir.search.options import MODES
from tests.corpora import TINY


@pytest.mark.parametrize("mode", MODES)
def test_hits_are_never_padded_and_a_filter_comes_before_the_cut(build, mode):
    index = build(TINY)
    assert sorted(index.search("bank", 10, mode=mode).ids) == ["d1", "d2"]
    for allowed in ("d1", "d2"):
        for k in (1, 3):
            assert index.search("bank", k, mode=mode, filter={"id": allowed}).ids == [allowed]


@pytest.mark.parametrize("mode", MODES)
def test_a_batch_carries_on_past_queries_without_hits(build, mode):
    *empty, last = build(TINY).search_many(["", "the of", "?", "zzz", "apple"], mode=mode)
    assert all(not results and results.notes for results in empty) and last.ids == ["d3"]


@pytest.mark.parametrize(
    ("query", "wanted", "near_miss"),
    [
        ("銀行", "東京の銀行", "行く銀"),
        ("किताब", "यह किताब नई है", "कातिब"),
        ("vitamin D", "vitamin D", "vitamin C"),
    ],
)
def test_every_character_of_a_word_counts(build, query, wanted, near_miss):
    index = build({"wanted": wanted, "near miss": near_miss})
    first, *rest = index.search(query)
    assert first.id == "wanted" and all(hit.score < first.score for hit in rest)


@pytest.mark.parametrize("query", ["café", "cafe\u0301", "cafe"])
def test_each_spelling_of_an_accent_finds_and_highlights_all_of_them(build, query):
    spellings = ["cafe", "cafe\u0301", "café"]
    hits = build({str(number): f"a {word}." for number, word in enumerate(spellings)}).search(query)
    assert sorted(hit.snippet[slice(*hit.highlights[0])] for hit in hits) == spellings
