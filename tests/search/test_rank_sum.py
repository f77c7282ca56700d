from senseir.search import rank_sum
from tests.corpora import ambiguous_documents


def test_the_total_counts_what_either_ranking_lists(crane_index):
    options = {"query": "crane marsh", "sense_weight": 1000}
    listed = len(crane_index.search(k=1000, fusion="rank-sum", **options))
    assert crane_index.search(mode="sense", **options).total < listed
    assert crane_index.search(offset=1, fusion="rank-sum", **options).total == listed


def test_asking_for_hits_past_the_cut_changes_no_earlier_hit(crane_index, monkeypatch):
    monkeypatch.setattr(rank_sum, "RANK_SUM_DEPTH", 10)
    short, long = (crane_index.search("crane marsh", k, fusion="rank-sum") for k in (25, 100))
    assert (short.ids, short.scores) == (long.ids[:25], long.scores[:25])


def test_a_variant_that_only_word_mode_searches_is_found(build):
    index = build([*ambiguous_documents(), {"id": "joined", "text": "marshcrane"}], senses="schutze1998")
    batch = index.search_many(["marsh-crane"] * 2, 1000, fusion="rank-sum")
    assert ["joined" in results.ids for results in batch] == [True, True]
