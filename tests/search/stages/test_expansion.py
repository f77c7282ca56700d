import random
from collections import Counter

import numpy as np
import pytest

from senseir import Index
from senseir.errors import SenseirError
from tests.corpora import ambiguous_documents
from tests.search.rescoring.oracle import Oracle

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
    assert kinds > {"word", "added", "topic", "shared"}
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
    assert topics(search(index, query, relevant=marked).select(slice(5))) - {"rare"} == {topic}
    assert not set(marked) & set(search(index, query, 1000, relevant=marked).ids)


def test_a_marked_document_must_exist(indexes):
    with pytest.raises(SenseirError, match="gone"):
        search(indexes["pieces"], "crane", relevant=["gone"])


@pytest.mark.parametrize("query", ["", "whom whom", "zzz", "-crane"])
def test_a_query_that_finds_nothing_adds_nothing(index, query):
    results = search(index, query)
    assert (results.ids, results.added_words) == ([], [])


def test_a_batch_on_threads_gives_what_single_searches_give(index):
    assert index.search_many(QUERIES, 30, mode="expanded", threads=3) == [
        search(index, q, 30) for q in QUERIES
    ]


def test_added_words_are_the_largest_entries_of_the_marked_documents_tf_idf_vectors(index):
    marked, oracle, sums = ["bird-1", "machine-2"], Oracle(index, "", {}), Counter()
    for document in map(index.get, marked):
        counts = Counter(index.snapshot.analyzer.terms(f"{document['title']} {document['text']}"))
        values = {term: (1 + np.log(n)) * oracle.rarity(term) ** (1 / 3.5) for term, n in counts.items()}
        sums.update({term: value / np.linalg.norm([*values.values()]) for term, value in values.items()})
    terms = search(index, "", relevant=marked).report.terms
    assert terms.weights.tolist() == sorted(terms.weights.tolist(), reverse=True)
    found = dict(zip(terms.terms, (terms.weights / terms.weights.sum()).tolist(), strict=True))
    assert found == pytest.approx({term: value / sums.total() for term, value in sums.items()}, rel=1e-4)
