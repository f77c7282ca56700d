import gc
import weakref
from datetime import date

import numpy as np
import pytest

from senseir import DataError, Index, UsageError
from senseir.filtering.conditions import parse_filters

DOCUMENTS = [
    {
        "id": "a",
        "text": "bank bank",
        "year": 1998,
        "date": "1998-12-31T18:00:00",
        "tags": ["x", "y", "x"],
        "ok": True,
    },
    {"id": "b", "text": "bank", "year": 2001.0, "date": "25/02/2001", "tags": "y", "code": "007", "ok": 1},
    {
        "id": "c",
        "text": "bank loan",
        "year": "1999",
        "date": "01/02/1999",
        "meta": {"Source": "Wire"},
        "code": "7",
    },
    {"id": "d", "text": "apple", "year": 1998, "serial": 2**53 + 1, "title": "Pie"},
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    built = Index.build(DOCUMENTS[:2], tmp_path_factory.mktemp("fields"), senses=False)
    built.add(DOCUMENTS[2:])
    return built


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({"year": 1998}, "ad"),
        ({"year": 1999}, "c"),
        ({"Year": [2001, 1999]}, "bc"),
        ({"year": {"gt": 1998, "lt": 2001}}, "c"),
        ({"year": 1998, "tags": "y"}, "a"),
        ({"date": date(1998, 12, 31)}, "a"),
        ({"date": {"lte": "1998-12-31"}}, "a"),
        ({"date": {"gt": 1998}}, "bc"),
        ({"date": "1999-02-01"}, "c"),  # 25/02 in the same field shows that days come first
        ({"date": 1998}, "a"),
        ({"date": ["2001-02", "1999-01"]}, "b"),
        ({"date": np.datetime64("2001-02-25")}, "b"),
        ({"year": {1999: "x"}.keys()}, "c"),
        ({"year": np.array(1999)}, "c"),
        ({"date.year": {"gte": 1999}}, "bc"),
        ({"date.month": "1999-02"}, "c"),
        ({"code": "007"}, "b"),
        ({"ok": True}, "a"),
        ({"ok": 1}, "b"),
        ({"serial": 2**53}, ""),
        ({"meta.Source": "Wire"}, "c"),
        ({"source": "Wire"}, "c"),
        ({"id": ["a", "d", "z"]}, "ad"),
        ({"title": "Pie"}, "d"),
        ({"tags": []}, ""),
        (parse_filters(["year=1998", "year = 2001"]), "abd"),
        (parse_filters(["year=1999..2001"]), "bc"),
        (parse_filters(["date>=1999-02", "date<2001"]), "c"),
        (parse_filters(["ok=TRUE"]), "a"),
    ],
    ids=str,
)
def test_a_filter_keeps_these_documents(index, conditions, expected):
    assert sorted(index.search("bank apple", filter=conditions).ids) == list(expected)


def test_a_filter_applies_before_the_cut_and_changes_no_score(index):
    [hit] = index.search("bank", 1, filter={"id": "c"})
    assert (hit.id, hit.score) == (index.search("bank")[2].id, index.search("bank")[2].score)


def test_an_unknown_field_matches_nothing_and_lists_the_fields(index):
    results = index.search("bank", filter={"yaer": 1998})
    assert results == [] and "year" in results.notes[0]


def test_counts_cover_all_matches_not_one_page(index):
    results = index.search("bank", 1)
    assert results.total == 3 and results.counts("tags") == {"y": 2, "x": 1}
    assert index.search("bank", filter={"year": 1998}).counts("tags") == {"x": 1, "y": 1}


@pytest.mark.parametrize("bounds", [{"gte": "soon"}, {"from": 1}, {"gte": "01/02/2000"}])
def test_a_bad_or_ambiguous_range_is_refused(index, bounds):
    with pytest.raises(UsageError):
        index.search("bank", filter={"date": bounds})


def test_stored_dates_of_unknown_order_are_not_guessed(build):
    with pytest.raises(DataError, match="2024-01-02 or 2024-02-01"):
        build([{"id": "a", "text": "bank", "on": "01/02/2024"}]).search("bank", filter={"on": {"gte": 2024}})


def test_dots_in_text_are_no_range():
    assert parse_filters(["path=../a", "n=5.."]) == {"path": ["../a"], "n": {"gte": "5"}}
    with pytest.raises(UsageError, match="FIELD=VALUE"):
        parse_filters(["year"])


@pytest.mark.parametrize(
    "conditions",
    [{1: 2}, {"year": None}, {"year": [[1]]}, {"year": {"gte": [1]}}, {"year": abs}, {"year": iter([])}],
)
def test_a_filter_of_the_wrong_type_is_refused(index, conditions):
    with pytest.raises(UsageError):
        index.search("bank", filter=conditions)


@pytest.mark.parametrize(
    ("conditions", "note"),
    [
        ({"source": "wire"}, "No document passes the filter on meta.Source. Its values include 'Wire'."),
        ({"year": 1999, "tags": "y"}, "No document passes all the filters at once."),
        ({"id": "d"}, "Some documents have the query's words, but none of them passes the filter."),
    ],
)
def test_a_filter_that_leaves_no_hits_says_why(index, conditions, note):
    assert index.search("bank", filter=conditions).notes == [note]


def test_a_note_names_no_value_of_a_deleted_document(build):
    index = build([{"id": n, "text": "bank", "by": "gone" if n == 0 else "kept"} for n in range(9)])
    index.delete([0])
    assert index.search("bank", filter={"by": "x"}).notes[0].endswith("include 'kept'.")


def test_dates_are_counted_by_year_and_month(index):
    results = index.search("bank apple")
    assert results.counts("date.year") == {1998: 1, 1999: 1, 2001: 1}
    assert results.counts("date.month") == {"1998-12": 1, "1999-02": 1, "2001-02": 1}
    assert results.counts("tags.year") == {}


def test_a_date_of_unknown_order_has_a_year_but_no_month(build):
    results = build([{"id": "a", "text": "bank", "on": "01/02/2024"}]).search("bank")
    assert results.counts("on.year") == {2024: 1}
    with pytest.raises(DataError, match="2024-01-02 or 2024-02-01"):
        results.counts("on.month")


def test_counting_by_id_is_refused(index):
    with pytest.raises(UsageError, match="nothing to count"):
        index.search("bank").counts("id")


def test_a_replaced_commit_is_freed_without_a_collection(build):
    index = build(DOCUMENTS, senses=False)
    index.search("bank", filter={"date": {"gte": 1999}})
    replaced = weakref.ref(index.reader.fields)
    gc.disable()
    try:
        index.delete("a")
        assert replaced() is None
    finally:
        gc.enable()
