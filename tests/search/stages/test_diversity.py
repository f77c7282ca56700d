import random

import pytest

from senseir import Index
from senseir.search.options import MODES
from tests.corpora import TINY, TOPICS, ambiguous_documents


@pytest.fixture(scope="module")
def lopsided(tmp_path_factory):
    """The machines say "crane" so often that they fill the first hundred places."""
    documents = [
        d | {"text": d["text"] + " crane" * 4} if d["topic"] == "machine" else d
        for d in ambiguous_documents(150)
    ]
    return Index.build(documents, tmp_path_factory.mktemp("lopsided"))


def topics(ids):
    return {name.partition("-")[0] for name in ids}


@pytest.mark.parametrize("mode", MODES)
def test_the_first_results_of_a_bare_word_cover_its_senses(lopsided, mode):
    assert topics(lopsided.search("crane", k=10, mode=mode, without="diversity").ids) == {"machine"}
    assert topics(lopsided.search("crane", k=2, mode=mode, diversify=True).ids) == {"bird", "machine"}


@pytest.mark.parametrize("mode", MODES)
def test_a_short_list_is_the_start_of_a_longer_one_with_the_same_documents(lopsided, mode):
    longest = lopsided.search("crane", k=2000, mode=mode, diversify=True)
    assert sorted(longest.ids) == sorted(lopsided.search("crane", k=2000, mode=mode).ids)
    assert longest.scores == sorted(longest.scores, reverse=True)
    for k, offset in [(0, 0), (1, 0), (10, 0), (10, 15), (100, 0)]:
        page = lopsided.search("crane", k=k, offset=offset, mode=mode, diversify=True)
        assert (page.ids, page.scores) == (
            longest.ids[offset : offset + k],
            longest.scores[offset : offset + k],
        )


@pytest.mark.parametrize("options", [{}, {"mode": "expanded"}, {"fusion": "rank-sum"}])
def test_explanations_still_add_up(lopsided, options):
    results = lopsided.search("crane", k=40, diversify=True, **options)
    assert any(part.kind == "diversity" for hit in results for part in hit.explanation)
    for hit in results:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


@pytest.mark.parametrize("query", ["crane#1", "crane#2 bank", "crane nest", "crane steel cable", "zzz", ""])
def test_a_query_whose_sense_is_clear_or_pinned_is_left_alone(lopsided, query):
    assert lopsided.search(query, k=50, diversify=True) == lopsided.search(query, k=50)


def test_a_word_that_goes_with_every_sense_is_no_clue(build):
    index = build([d | {"text": d["text"].replace("crane", "grey crane")} for d in ambiguous_documents()])
    results = index.search("grey crane", k=2, diversify=True)
    assert topics(results.ids) == {"bird", "machine"}
    assert any("cover" in note for note in results.notes)


def test_a_word_with_one_sense_is_still_spread_over_its_subtopics(build):
    index = build(
        [d | {"text": d["text"] + " crane" * 4 * (d["topic"] == "machine")} for d in ambiguous_documents()]
    )
    for sense in index.senses("crane")[1:]:
        index.merge_senses("crane", 1, sense.number)
    assert topics(index.search("crane", k=2, mode="word").ids) == {"machine"}
    assert "bird" in topics(
        index.search("crane", k=3, mode="word", filter={"year": 1993}, diversify=True).ids
    )


def test_filters_still_hold(lopsided):
    results = lopsided.search("crane", k=10, diversify=True, filter={"year": 1993})
    assert {hit.fields["year"] for hit in results} == {1993}
    assert topics(results.ids[:2]) == {"bird", "machine"}


def test_the_order_of_the_documents_does_not_matter(crane_index, build):
    reversed_index = build(ambiguous_documents()[::-1])
    assert reversed_index.search("bank", 30, diversify=True) == crane_index.search("bank", 30, diversify=True)


def test_an_index_without_senses_ranks_as_usual(build):
    index = build(TINY)
    assert index.search("bank", diversify=True) == index.search("bank")


def test_explanations_add_up_where_a_document_has_several_passages(build):
    index = build(
        [d | {"text": f"{d['text']}\n\n" * (1 + 29 * (d["year"] == 1990))} for d in ambiguous_documents()]
    )
    results = index.search("crane", k=300, unit="passage", diversify=True)
    assert len(set(results.ids)) < len(results)
    assert [sum(part.score for part in hit.explanation) for hit in results] == pytest.approx(
        results.scores, rel=1e-3
    )


def test_the_default_gives_the_end_of_the_first_page_to_the_other_senses(lopsided):
    plain, results = lopsided.search("crane", without="diversity"), lopsided.search("crane")
    assert results.ids[:6] == plain.ids[:6]
    assert topics(results.ids[6:7]) == {"bird"}
    assert (results.scores, results.notes) == (plain.scores, plain.notes)
    for hit in results:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


def test_the_default_pages_through_one_list_that_has_each_document_once(lopsided):
    longest = lopsided.search("crane", k=2000)
    assert sorted(longest.ids) == sorted(lopsided.search("crane", k=2000, without="diversity").ids)
    for k, offset in [(3, 0), (6, 0), (7, 0), (10, 0), (20, 0), (5, 5), (10, 10), (100, 0)]:
        page, places = lopsided.search("crane", k=k, offset=offset), slice(offset, offset + k)
        assert (page.ids, page.scores) == (longest.ids[places], longest.scores[places])


@pytest.mark.parametrize(
    "options", [{}, {"diversify": True}, {"diversify": True, "unit": "passage"}], ids=str
)
def test_a_batch_ranks_as_its_queries_do_alone(lopsided, options):
    queries = ["crane nest", "crane", "zzz", "bank", "heron"]
    assert lopsided.search_many(queries, 10, **options) == [
        lopsided.search(one, **options) for one in queries
    ]


@pytest.mark.parametrize("query", ["crane#1", "crane steel", "the crane", "heron"])
def test_the_default_leaves_all_but_one_ambiguous_word_alone(lopsided, query):
    assert lopsided.search(query) == lopsided.search(query, without="diversity")


def test_the_default_covers_the_bearers_of_a_name_that_has_one_sense(build):
    documents = [
        d
        | {
            "title": "",
            "text": "Crane " * 4 * (d["topic"] == "machine") + d["text"].replace("crane", "Crane"),
        }
        for d in ambiguous_documents(60)
    ]
    index = build([*documents, {"id": "machine-named", "title": "Crane", "text": "A hoist."}])
    for sense in index.senses("crane")[1:]:
        index.merge_senses("crane", 1, sense.number)
    assert topics(index.search("crane", without="diversity").ids) == {"machine"}
    ids = index.search("crane").ids
    assert (ids[0], topics(ids)) == ("machine-named", {"bird", "machine"})


def test_a_sense_is_found_however_far_down_its_documents_rank(build):
    chance, words = random.Random(0), TOPICS["machine"].split()
    machines = [
        {"id": f"machine-more{number}", "text": "crane " * 4 + " ".join(chance.choices(words, k=8))}
        for number in range(1_100)
    ]
    index = build([*ambiguous_documents(300), *machines])
    assert topics(index.search("crane", k=1_000, mode="word").ids) == {"machine"}
    assert "bird" in topics(index.search("crane", k=5, mode="word", diversify=True).ids)


def test_a_stop_word_that_most_documents_have_is_part_of_the_name(build):
    documents = [
        d | {"text": d["text"].replace("crane", "crane of").replace("bank", "crane" * (d["year"] < 1992))}
        for d in ambiguous_documents(50)
    ]
    index = build(documents)
    assert topics(index.search("crane", k=5, diversify=True).ids) > {"bird", "machine"}
    assert topics(index.search("crane of", k=10, diversify=True).ids[1:]) == {"bird", "machine"}
