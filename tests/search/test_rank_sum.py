from senseir.search import rank_sum


def test_the_total_counts_what_either_ranking_lists(crane_index):
    options = {"query": "crane marsh", "sense_weight": 1000}
    listed = len(crane_index.search(k=1000, fusion="rank-sum", **options))
    assert crane_index.search(mode="sense", **options).total < listed
    assert crane_index.search(offset=1, fusion="rank-sum", **options).total == listed


def test_asking_for_hits_past_the_cut_changes_no_earlier_hit(crane_index, monkeypatch):
    monkeypatch.setattr(rank_sum, "RANK_SUM_DEPTH", 10)
    short, long = (crane_index.search("crane marsh", k, fusion="rank-sum") for k in (25, 100))
    assert (short.ids, short.scores) == (long.ids[:25], long.scores[:25])
