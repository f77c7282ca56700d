import pytest

from senseir import Index, UsageError, parse_filters


@pytest.fixture
def index(build):
    rows = [("a", "acme", "2020-01-05"), ("b", "acme", "2021-03-04"), ("c", "Beta", "2020-01-20")]
    return build([{"id": n, "text": "bank", "tenant": t, "day": d} for n, t, d in rows], senses=False)


def left(index):
    return "".join(sorted(document["id"] for document in index.documents()))


@pytest.mark.parametrize(
    ("filter", "kept"),
    [
        ({"tenant": "acme"}, "c"),
        ({"day": {"lt": "2021"}}, "b"),
        ({"$not": {"tenant": "acme"}}, "ab"),
        ({"tenant": "Beta", "day.month": "2020-01"}, "ab"),
        ({"tenant": ["acme", "Beta"]}, ""),
        ({"tenant": "nobody"}, "abc"),
        ({"tennant": "acme"}, "abc"),
        ({"tennant": {"ne": "acme"}}, "abc"),
        ({"$not": {"tennant": "acme"}}, "abc"),
        ({"tenant": []}, "abc"),
    ],
    ids=str,
)
def test_what_passes_is_deleted_and_a_second_call_deletes_nothing(index, filter, kept):
    assert index.delete(filter=filter) == 3 - len(kept) and left(index) == kept
    assert index.delete(filter=filter) == 0 and "No document passes" in index.notes[0]


@pytest.mark.parametrize(
    "filter",
    [
        None, {}, "", {"tenant": {}}, {"tenant": None}, {"id": {"prefix": ""}}, {"$and": []}, {"$not": {}},
        {"$or": [{"id": "a"}, {"tennant": {"ne": "acme"}}]}, {"tenant": {"ne": "acmee"}},
        {"tenant": "acme", "id": {"ne": []}}, {"Tenant": "acme"}, {"day": "2020-01"},
        parse_filters(["tenant=beta"]),
    ],
    ids=str,
)  # fmt: skip
def test_an_empty_or_inexact_filter_is_refused_and_deletes_nothing(index, filter):
    with pytest.raises(UsageError):
        index.delete(filter=filter)
    assert left(Index.open(index.path)) == "abc"


def test_with_ids_only_those_that_pass_are_deleted(index):
    assert index.delete([], filter={"tenant": "acme"}) == 0
    assert index.delete(["a", "c"], filter={"tenant": "acme"}) == 1 and left(index) == "bc"


def test_the_filter_reads_the_latest_commit(index):
    Index.open(index.path).add([{"id": "a", "text": "bank", "tenant": "Beta"}])
    assert index.delete(filter={"tenant": "acme"}) == 1 and left(index) == "ac"
