import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import Index, SenseSettings
from senseir.indexing.segments import staging
from senseir.search.options import SearchOptions
from senseir.search.query.weighting import weigh_texts
from senseir.search.scoring.selection import select_best, sort_best
from senseir.search.scoring.similarity import score_parts
from tests.oracles import bm25_scores, cosine_scores

WORDS = [f"w{rank}" for rank in range(1, 120)]
queries = st.lists(st.sampled_from([*WORDS[:8], *WORDS, "absent"]), min_size=1, max_size=9).map(" ".join)
settings = st.fixed_dictionaries(
    {
        "similarity": st.sampled_from(["bm25", "bm25", "cosine"]),
        "k1": st.sampled_from([0, 0.5, 1.2, 9]),
        "b": st.sampled_from([0, 0.75, 1]),
    }
)


def zipf_documents(count):
    chance = random.Random(0)
    weights = [rank**-1.3 for rank in range(1, 120)]
    sizes = [chance.choice([0, 2, 5, 9, 30]) if number % 500 else 1500 for number in range(count)]
    return [
        {"id": str(n), "text": " ".join(chance.choices(WORDS, weights, k=size))}
        for n, size in enumerate(sizes)
    ]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """Several windows and segments, ties, deletions, counts above 255, and postings with several clusters."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(staging, "MAX_DOCUMENTS", 2_500)
        senses = SenseSettings(one_sense_per_discourse=False)
        built = Index.build(zipf_documents(6_000), tmp_path_factory.mktemp("zipf"), senses=senses)
    built.delete(range(1, 3_000, 7))
    return built


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return Index.build(zipf_documents(80), tmp_path_factory.mktemp("small"), senses=False)


@given(queries, settings)
def test_word_mode_scores_like_the_textbook(small, query, options):
    analyzer, documents = small.snapshot.analyzer, list(small.documents())
    if options["similarity"] == "bm25":
        expected = bm25_scores(analyzer, documents, query, options["k1"], options["b"])
    else:
        expected = cosine_scores(analyzer, documents, query)
    results = small.search(query, 1000, mode="word", **options)
    assert dict(zip(results.ids, results.scores, strict=True)) == pytest.approx(expected, rel=1e-5)


@given(
    queries, settings, st.sampled_from(["word", "sense", "combined"]), st.sampled_from([1, 3, 10, 100, 1000])
)
def test_pruning_gives_the_top_of_the_exhaustive_ranking(index, query, options, mode, k):
    everything = index.search(query, len(index), mode=mode, **options)  # no threshold ever rises above zero
    pruned = index.search(query, k, mode=mode, **options)
    assert (pruned.ids, pruned.scores) == (everything.ids[:k], everything.scores[:k])
    assert (
        everything.scores == sorted(everything.scores, reverse=True) and len(everything) == everything.total
    )


@pytest.mark.parametrize("k", [1, 4, 20])
def test_a_rare_word_among_common_ones_loses_no_hit(index, k):
    for rare in WORDS[-30:]:
        query = f"w1 w2 w3 {rare}"
        assert index.search(query, k).ids == index.search(query, len(index)).ids[:k]


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    """The same documents in one segment and in many, which give codes to different (count, cluster) pairs."""
    documents = zipf_documents(3_000)
    whole = Index.build(documents, tmp_path_factory.mktemp("whole"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(staging, "MAX_DOCUMENTS", 400)
        return whole, Index.build(documents, tmp_path_factory.mktemp("cut"))


@given(queries, st.sampled_from([5, 3_000]))
def test_segments_change_no_bit_of_a_score(layouts, query, k):
    whole, cut = layouts
    assert whole.search(query, k) == cut.search(query, k)


@given(st.lists(queries, max_size=5), st.sampled_from([0, 1, 10]))
def test_queries_in_a_batch_do_not_disturb_each_other(index, batch, k):
    assert index.search_many(batch, k) == [index.search(query, k) for query in batch]


def test_a_posting_weighs_the_mean_of_its_occurrences_clusters(index):
    snapshot, options = index.snapshot, SearchOptions()
    postings, terms = snapshot.segments[0].segment.postings, weigh_texts(snapshot, ["w1"], options)
    terms.tables[0] = np.arange(256)
    mine = postings.split_postings == terms.spans[0, 0, 0]  # document 0, the first long one
    assert mine.sum() > 1
    parts = score_parts(
        snapshot.table, terms.spans, terms.weights, terms.tables, index.reader.similarity(options), 0
    )
    assert parts[0, 1] == index.get("0")["text"].split().count("w1") > 255
    assert parts[0, 2] == pytest.approx(
        np.average(postings.split_clusters[mine], weights=postings.split_counts[mine])
    )


@given(st.lists(st.integers(0, 50), min_size=1), st.integers(1, 20))
def test_selection_agrees_with_sorting(values, k):
    k = min(k, len(values))
    keys, addresses = np.array(values), -np.array(values)
    select_best(keys, addresses, len(values), k)
    assert keys[k - 1] == sorted(values)[-k]
    sort_best(keys, addresses, k, np.zeros(128, np.int64))
    assert keys[:k].tolist() == (-addresses[:k]).tolist() == sorted(values, reverse=True)[:k]


@pytest.mark.parametrize("deleted", [[5], [0, 399], list(range(0, 400, 3))])
def test_deleted_documents_do_not_count_towards_a_frequency(build, deleted):
    index = build(zipf_documents(400), senses=False)
    index.delete(deleted)
    terms = weigh_texts(index.snapshot, ["w1 w2 w50"], SearchOptions())
    texts = [document["text"].split() for document in index.documents()]
    assert terms.frequencies.tolist() == [sum(word in text for text in texts) for word in terms.terms]


@given(queries, st.sampled_from(["word", "sense"]), st.sampled_from(["", " -w2", " w1#1"]))
def test_the_total_counts_each_marked_match_once(index, query, mode, clause):
    results = index.search(query + clause, 1, mode=mode)
    assert results.total == sum(marks.sum() for marks in results.matches)
