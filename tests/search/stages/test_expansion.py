import random

import numpy as np
import pytest

from senseir import Index
from senseir.errors import SenseirError
from senseir.search.candidates import Candidates
from senseir.search.options import SearchOptions
from senseir.search.query.batch import read_queries
from senseir.search.request import Request
from senseir.search.results.hits import results_of
from senseir.search.stages.expansion import apply
from senseir.search.stages.expansion.descriptions import descriptions_of
from senseir.search.stages.expansion.feedback import agreement, says_of, votes_from_lists
from senseir.search.stages.expansion.neighbours import support
from senseir.search.stages.expansion.settings import Expansion
from senseir.senses.tagging.documents import NO_WORD
from tests.corpora import ambiguous_documents

RARE = [{"id": f"rare-{n}", "text": f"egret nest marsh {word}"} for n, word in enumerate(["wing", "egg"])]
DOCUMENTS = ambiguous_documents() + RARE
QUERIES = ["crane nest", "bank", "egret", "crane#1 water zzz", "ste* +tower", "title:heron loan"]


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    """The same documents in one segment, in several with deletions, and without senses."""

    def build(**options):
        return Index.build(DOCUMENTS, tmp_path_factory.mktemp("expansion"), **options)

    whole, pieces = build(), build()
    moved = random.Random(0).sample(DOCUMENTS, 90)
    pieces.add([*moved[:70], {"id": "gone", "text": "egret egret crane nest"}])
    pieces.add(moved[70:])
    pieces.delete(["gone"])
    assert len(pieces.snapshot.segments) > 1
    return {"whole": whole, "pieces": pieces, "no senses": build(senses=False)}


@pytest.fixture(params=["whole", "pieces", "no senses"])
def index(request, indexes):
    return indexes[request.param]


def search(index, query, k=10, **options):
    return index.search(query, k, mode="expanded", **options)


def topics(results):
    return {name.partition("-")[0] for name in results.ids}


def test_documents_without_the_querys_word_follow_those_with_it_and_a_note_says_so(index):
    results = search(index, "egret")
    assert sorted(results.ids[:2]) == ["rare-0", "rare-1"]
    assert topics(results) == {"rare", "bird"}
    assert {"nest", "marsh"} <= set(results.added_words)
    assert "egret" not in results.added_words
    assert any("none of the query's own words" in note for note in results.notes)
    assert results.to_json()["added_words"] == results.added_words


@pytest.mark.parametrize("query", QUERIES)
def test_each_list_is_a_falling_prefix_of_a_longer_one(index, query):
    longest = search(index, query, 1000)
    assert longest.scores == sorted(longest.scores, reverse=True)
    assert len(set(longest.ids)) == len(longest) == longest.total
    for k in (0, 1, 10, 20, 21, 64, 65):
        results = search(index, query, k)
        assert (results.ids, results.scores) == (longest.ids[:k], longest.scores[:k])
    assert search(index, query, 10, offset=15).ids == longest.ids[15:25]


def test_lists_stay_prefixes_and_add_up_across_many_tiers(indexes):
    index, options = indexes["whole"], SearchOptions(mode="expanded")
    tiers = Expansion(first_hits=2, first_candidates=2, later_hits=5, lead=0.0, length=20.0)

    def ranked(k):
        reader, request = index.reader, Request(k, options)
        [batch] = read_queries(reader, ["bank crane"], request)
        first = Candidates(batch, *reader.top_k(batch.terms, tiers.first_candidates, options, batch.masks))
        return results_of(reader, apply(reader, first, request, tiers), request)[0]

    longest = ranked(400)
    assert len(longest) > 300
    assert all(ranked(k).ids == longest.ids[:k] for k in (2, 3, 5, 6, 50, 51))
    assert longest.scores == sorted(longest.scores, reverse=True)
    assert any(part.kind == "tier" for hit in longest[:60] for part in hit.explanation)
    for hit in longest[:60]:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


@pytest.mark.parametrize(
    "options", [{}, {"similarity": "cosine"}, {"title_weight": 3}, {"relevant": ["bird-1"]}]
)
@pytest.mark.parametrize("query", QUERIES[:4])
def test_the_parts_add_up_to_the_score(index, query, options):
    results = search(index, query, 200, **options)
    for place in (0, 1, 19, 20, len(results) - 1):
        parts = results[place].explanation
        assert sum(part.score for part in parts) == pytest.approx(results[place].score, rel=1e-4)
        assert all(part.score > 0 for part in parts if part.kind != "tier" or place < 20)


def test_an_explanation_names_the_added_words_and_the_other_evidence(indexes):
    results = search(indexes["whole"], "egret wing")
    kinds = {part.kind for hit in results for part in hit.explanation}
    assert kinds == {"word", "coverage", "opening", "length", "added", "topic", "lead", "neighbours"}
    added = {part.word for part in results[5].explanation if part.kind == "added"}
    assert added
    assert added <= set(results.added_words)


@pytest.mark.parametrize("query", QUERIES[:3])
def test_segments_and_deleted_documents_change_nothing(indexes, query):
    whole, pieces = (search(indexes[name], query, 1000) for name in ("whole", "pieces"))
    assert pieces.ids[:20] == whole.ids[:20]
    assert dict(zip(pieces.ids, pieces.scores, strict=True)) == pytest.approx(
        dict(zip(whole.ids, whole.scores, strict=True)), rel=1e-4
    )


def test_a_filter_holds_for_the_hits_and_for_the_feedback(index):
    results = search(index, "crane", 1000, filter={"topic": "machine"})
    assert topics(results) == {"machine"}
    assert "steel" in results.added_words
    assert "nest" not in results.added_words


def test_required_and_excluded_words_hold_for_documents_that_added_words_find(index):
    texts = [f"{hit.title} {hit.text}".lower() for hit in search(index, "+heron -nest", 1000)]
    assert texts
    assert all("heron" in text and "nest" not in text for text in texts)


def test_a_pinned_word_in_another_sense_is_no_hit(indexes):
    index = indexes["whole"]
    pinned = set(index.search("crane#1", 1000, mode="word").ids)
    others = set(index.search("crane", 1000, mode="word").ids) - pinned
    found = set(search(index, "crane#1", 1000).ids)
    assert others
    assert pinned <= found
    assert not others & found


@pytest.mark.parametrize("query", ["", "crane"])
@pytest.mark.parametrize("topic", ["bird", "machine"])
def test_marked_documents_bring_more_like_them_and_are_left_out(index, query, topic):
    marked = [f"{topic}-1", f"{topic}-2"]
    assert topics(search(index, query, relevant=marked)) - {"rare"} == {topic}
    assert not set(marked) & set(search(index, query, 1000, relevant=marked).ids)


def test_a_marked_document_must_exist(indexes):
    with pytest.raises(SenseirError, match="gone"):
        search(indexes["pieces"], "crane", relevant=["gone"])


@pytest.mark.parametrize("query", ["", "the", "zzz", "-crane"])
def test_a_query_that_finds_nothing_adds_nothing(index, query):
    results = search(index, query)
    assert (results.ids, results.added_words) == ([], [])


def test_a_batch_on_threads_gives_what_single_searches_give(index):
    assert index.search_many(QUERIES, 30, mode="expanded", threads=3) == [
        search(index, q, 30) for q in QUERIES
    ]


def test_a_clear_winner_gets_nearly_all_the_say_and_a_close_race_shares_it():
    trailing = [1.0] * 30
    assert says_of(np.array([*trailing, 2.5], np.float32), Expansion())[-1] > 0.95
    even = says_of(np.array(trailing, np.float32), Expansion(feedback_documents=4))
    assert even.tolist() == [0.25] * 4 + [0] * 26


def test_the_feedback_kernels_agree_with_dense_arithmetic(indexes):
    snapshot, chance = indexes["whole"].snapshot, np.random.default_rng(0)
    found = descriptions_of(snapshot, snapshot.model.senses).read(np.arange(40))
    says, listed = chance.random(40, np.float32), np.zeros((40, NO_WORD + 1))
    np.add.at(listed, (np.arange(40)[:, None], found.words), found.strengths)
    totals = says @ listed
    written = totals.argsort()[-1:].astype(np.int32)
    voted, votes = votes_from_lists(found.words, found.strengths, says, written, 5)
    assert voted.tolist() == (-totals).argsort()[1:6].tolist()
    assert votes == pytest.approx(totals[voted], rel=1e-5)
    assert agreement(found.words, found.strengths, voted, votes) == pytest.approx(
        listed[:, voted] @ votes, rel=1e-5
    )

    alike = (found.vectors @ found.vectors[:9].T).clip(0) ** 4 * (1 - np.eye(40, 9))
    assert support(*found[:2], found.addresses[:9], found.vectors[:9], says[:9]) == pytest.approx(
        alike @ says[:9] / (alike.sum(axis=1) + 0.4), rel=1e-4, abs=1e-7
    )
