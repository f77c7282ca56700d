import pytest

from senseir import Index, UsageError
from senseir.search.stages import boosting

ROWS = {
    "few": (3, "2 May 2019"),
    "none": (None, None),
    "most": (10**9, "2001-01-01"),
    "many": (900, "2024-02-01"),
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [
        {"id": n, "text": "heron marsh", "downloads": d, "day": day, "by": n} for n, (d, day) in ROWS.items()
    ]
    documents.append({"id": "exact", "text": "grey heron", "downloads": 0, "day": "1990-01-01"})
    return Index.build(documents, tmp_path_factory.mktemp("boosting"), senses=False)


@pytest.mark.parametrize(
    ("boost", "order"),
    [("downloads", "most many few none"), ("day", "many few most none"), ("-downloads", "few many most")],
)
def test_a_boost_orders_equal_hits_and_leaves_a_much_better_one_first(index, boost, order):
    results = index.search("grey heron", boost=boost)
    assert results.ids[: len(order.split()) + 1] == ["exact", *order.split()]
    for hit in results:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score)


def test_the_weight_is_the_most_of_its_score_that_a_hit_gains(index):
    plain = index.search("marsh")
    assert index.search("marsh", boost="downloads", boost_weight=2).scores[0] == pytest.approx(
        3 * plain.scores[0]
    )
    assert index.search("marsh", boost="downloads", boost_weight=0) == plain


def test_without_a_query_the_highest_values_come_first(index):
    assert index.search("", 2, boost="downloads").ids == ["most", "many"]


def test_a_field_of_text_is_refused(index):
    with pytest.raises(UsageError, match="numbers or dates"):
        index.search("heron", boost="by")


@pytest.mark.parametrize("options", [{}, {"mode": "word"}, {"unit": "passage"}, {"diversify": True}], ids=str)
def test_a_shorter_list_is_the_start_of_a_longer_one(crane_index, monkeypatch, options):
    monkeypatch.setattr(boosting, "BOOSTED", 40)
    whole = crane_index.search("crane", 1000, boost="year", **options)
    assert whole.ids != crane_index.search("crane", 1000, **options).ids
    assert whole.scores == sorted(whole.scores, reverse=True)
    for k in (1, 10, 45):
        assert crane_index.search("crane", k, boost="year", **options).ids == whole.ids[:k]
