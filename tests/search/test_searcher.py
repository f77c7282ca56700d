import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from senseir import UsageError
from senseir.limits import MAX_QUERY_CHARACTERS
from tests.corpora import TINY, TOPICS

RANKINGS = [
    {"mode": "word"},
    {"mode": "sense"},
    {"mode": "combined"},
    {"mode": "expanded"},
    {"similarity": "cosine"},
    {"fusion": "rank-sum"},
    {"title_weight": 3},
    {"diversify": True},
]
QUERIES = ["crane bird", "", "bank#1 loan", "the of", '"crane steel" -tower', "?", "zzz", "bank", "mig* cash"]


def topics(results):
    return [name.split("-")[0] for name in results.ids]


def test_senses_lift_the_meaning_that_the_query_suggests(crane_index):
    def birds_first(mode):
        matching = crane_index.search("+crane marsh", 1000, mode=mode)
        return topics(matching)[: topics(matching).count("bird")].count("machine") == 0

    assert birds_first("combined") and birds_first("sense") and not birds_first("word")


def test_the_inferred_sense_follows_the_context(crane_index):
    bird, machine = (crane_index.search(query).senses[0] for query in ("cranes marsh", "cranes steel"))
    assert bird.word == "cranes" and bird.sense != machine.sense and bird.weight > 0.5
    assert set(bird.label.split(", ")) <= set(TOPICS["bird"].split())


def test_senses_do_not_change_the_ranking_of_a_lone_word(crane_index):
    with_senses, without = (crane_index.search("crane", 500, mode="combined", sense_weight=w) for w in (1, 0))
    assert with_senses == without


@pytest.mark.parametrize("options", RANKINGS, ids=str)
def test_each_list_is_a_prefix_of_a_longer_one(crane_index, options):
    for query in ("crane bird", "bank"):
        longest = crane_index.search(query, 300, **options).ids
        assert all(crane_index.search(query, k, **options).ids == longest[:k] for k in (0, 1, 10, 100))
        assert crane_index.search(query, 7, offset=10, **options).ids == longest[10:17]


@pytest.mark.parametrize("options", RANKINGS, ids=str)
def test_the_parts_add_up_to_the_score(crane_index, options):
    for hit in crane_index.search("crane bird nest nest", 20, **options):
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


@pytest.mark.parametrize("options", RANKINGS, ids=str)
def test_a_batch_gives_what_single_searches_give(crane_index, options):
    singly = [crane_index.search(query, 20, **options) for query in QUERIES]
    together = crane_index.search_many(QUERIES, 20, threads=2, **options)
    assert together == singly
    assert [results.to_json(True) for results in together] == [results.to_json(True) for results in singly]
    assert all(json.dumps(results.to_json(explain=True), allow_nan=False) for results in singly)


def test_eight_threads_get_the_serial_results(crane_index):
    def answer(query):
        return [(hit.id, hit.score, hit.snippet) for hit in crane_index.search(query)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, QUERIES * 20)) == list(map(answer, QUERIES)) * 20


@pytest.mark.parametrize("mode", ["word", "sense", "combined"])
def test_a_tiny_corpus_ranks_by_words_unpadded_and_says_so(build, mode):
    results = build(TINY).search("bank", mode=mode)
    assert sorted(results.ids) == ["d1", "d2"]
    assert any("too small for senses" in note for note in results.notes) == (mode != "word")


@pytest.mark.parametrize("similarity", ["bm25", "cosine"])
def test_a_word_in_half_or_all_of_the_documents_still_scores(build, similarity):
    index = build({"d1": "river bank", "d3": "apple bank"})
    assert index.search("river", similarity=similarity).ids == ["d1"]
    assert min(index.search("bank", similarity=similarity).scores) > 0


@pytest.mark.parametrize(
    ("query", "reason"), [("", "no words"), ("?", "no words"), ("the of", "stop words"), ("zzz", "'zzz'")]
)
def test_no_hits_come_with_the_reason(build, query, reason):
    results = build(TINY).search(query)
    assert results == [] and reason in results.notes[0]


@pytest.mark.parametrize("options", RANKINGS, ids=str)
@pytest.mark.parametrize("documents", [{}, {"a": "", "b": "  ", "c": "!!!"}])
def test_an_empty_index_has_no_hits(build, documents, options):
    assert build(documents).search('bank "a b" c*', **options).to_json()["hits"] == []


def test_a_query_of_5000_words_runs(crane_index):
    assert (
        topics(crane_index.search(" ".join([f"x{n}" for n in range(2500)] + ["heron"] * 2500)))
        == ["bird"] * 10
    )


def test_a_title_weight_lifts_titles(build):
    index = build([{"id": "text", "text": "heron"}, {"id": "title", "title": "Heron", "text": "grey"}])
    assert index.search("heron", mode="combined").ids == ["text", "title"]
    assert index.search("heron", mode="combined", title_weight=4).ids == ["title", "text"]


def test_rank_sum_orders_by_the_sum_of_the_two_ranks(crane_index):
    by_word, by_sense = (crane_index.search("crane marsh", 400, mode=mode).ids for mode in ("word", "sense"))
    fused = crane_index.search("crane marsh", 30, fusion="rank-sum").ids
    sums = {name: by_word.index(name) + place for place, name in enumerate(by_sense)}
    assert [sums[name] for name in fused] == sorted(sums.values())[:30]


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "fuzzy"},
        {"k": -1},
        {"k": 1.5},
        {"b": 2},
        {"k1": float("nan")},
        {"relevant": ["x"]},
    ],
)
def test_bad_options_are_usage_errors(crane_index, options):
    with pytest.raises(UsageError):
        crane_index.search("crane", **options)


def test_a_query_past_the_limit_is_refused(crane_index):
    with pytest.raises(UsageError, match="longer than"):
        crane_index.search("x" * (MAX_QUERY_CHARACTERS + 1))
