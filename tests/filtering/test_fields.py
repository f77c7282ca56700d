import gc
import weakref
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import DataError, Files, Index, UsageError
from senseir.filtering.conditions import parse_filters, read_expression, write_expression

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
        ({"tags": {"ne": "x"}}, "bcd"),
        ({"year": [{"lt": 1999}, {"gt": 2000}]}, "abd"),
        ({"year": {"gte": 1999, "ne": [2001]}}, "c"),
        ({"id": {"ne": ["a", "b"]}}, "cd"),
        ({"source": {"prefix": "Wi"}}, "c"),
        ({"year.decade": 1990}, "acd"),
        ({"date.day": "2001-02-25"}, "b"),
        (parse_filters(["tags!=x", "tags != y"]), "cd"),
        (parse_filters(["tags=y", "tags!=x"]), "b"),
        (parse_filters(["year!=1999..2001"]), "ad"),
        (parse_filters(["year=1990..1998", "year=2000..2005"]), "abd"),
        (parse_filters(["year=1990..1998", "year=2001"]), "abd"),
        (parse_filters(["year>=1999", "year>=1990", "year<2001", "year<2005"]), "c"),
        (parse_filters(["year>=1990", "year>=1999", "year=..2000"]), "c"),
        (parse_filters(["year=1990s"]), "acd"),
        (parse_filters(["year>=2000s"]), "b"),
        (parse_filters(["date=February 1999"]), "c"),
        (parse_filters(["date=dec 1998..2/1999"]), "ac"),
        (parse_filters(["date=25 Feb 2001", "date=Q4 1998"]), "ab"),
        (parse_filters(["source=WIRE"]), "c"),
        (parse_filters(['source="WIRE"']), ""),
        (parse_filters(["code=7"]), "c"),
    ],
    ids=str,
)
def test_a_filter_keeps_these_documents(index, conditions, expected):
    assert sorted(index.search("bank apple", filter=conditions).ids) == list(expected)


def test_a_filter_applies_before_the_cut_and_changes_no_score_from_the_postings(index):
    assert index.search("bank", 1, filter={"id": "c"}).ids == ["c"]
    [hit], third = (
        index.search("bank", 1, filter={"id": "c"}, mode="combined"),
        index.search("bank", mode="combined")[2],
    )
    assert (hit.id, hit.score) == (third.id, third.score)


@pytest.mark.parametrize(
    "filter",
    [{"yaer": 1998}, {"yaer": {"ne": 1}}, {"$not": {"yaer": 1}}, {"$not": {"yaer": {"ne": 1}}}],
    ids=str,
)
def test_an_unknown_field_matches_nothing_even_when_negated(index, filter):
    results = index.search("bank", filter=filter)
    assert results == [] and results.notes[0].endswith("That field is unknown. Did you mean 'year'?")
    assert "year" in index.explain_filter(filter)[0]


def test_counts_cover_all_matches_not_one_page(index):
    results = index.search("bank", 1)
    assert results.total == 3 and results.counts("tags") == {"y": 2, "x": 1}
    assert index.search("bank", filter={"year": 1998}).counts("tags") == {"x": 1, "y": 1}


@pytest.mark.parametrize("bounds", [{"gte": "soon"}, {"from": 1}, {"gte": "01/02/2000"}])
def test_a_bad_or_ambiguous_range_is_refused(index, bounds):
    with pytest.raises(UsageError):
        index.search("bank", filter={"date": bounds})


def test_stored_dates_of_unknown_order_are_not_guessed(build):
    with pytest.raises(DataError, match="in two ways"):
        build([{"id": "a", "text": "bank", "on": "01/02/2024"}]).search(
            "bank", filter={"on": {"gte": "2024-02"}}
        )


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
    ("conditions", "advice"),
    [
        ({"source": "wire"}, "For meta.Source, did you mean 'Wire'?"),
        ({"source": "radio"}, "The values of meta.Source include 'Wire'."),
        ({"$or": [{"year": 1066}, {"id": "z"}]}, "The values of year run from 1998 to 2001."),
    ],
)
def test_a_filter_that_leaves_no_hits_is_explained_on_request(index, conditions, advice):
    assert index.explain_filter(conditions) == [advice]


def test_an_explanation_reads_only_the_documents_within_another_filter(index):
    assert index.explain_filter({"tags": "z"}, within={"id": "b"}) == ["The values of tags include 'y'."]


def test_a_note_names_no_value_of_a_deleted_document(build):
    index = build([{"id": n, "text": "bank", "by": "gone" if n == 0 else "kept"} for n in range(9)])
    index.delete([0])
    assert index.explain_filter({"by": "x"})[0].endswith("include 'kept'.")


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


@pytest.fixture
def keep(build):
    """Index one document for each value of a field, and return a function from filters to the values kept."""

    def index_values(*values):
        index = build([{"id": n, "text": "bank", "v": v} for n, v in enumerate(values)], senses=False)

        def kept(*expressions):
            kept.results = index.search("bank", 100, filter=parse_filters(expressions))
            kept.advice = index.explain_filter(parse_filters(expressions))
            return [values[number] for number in sorted(map(int, kept.results.ids))]

        return kept

    return index_values


@pytest.mark.parametrize(
    "sign", ["==", "<>", "=>", "=<", "~=", "=~", "=!", "!==", "*=", "!~", "+=", ":=", "$="]
)
def test_an_operator_that_we_lack_is_an_error(index, sign):
    with pytest.raises(UsageError, match="FIELD!=VALUE"):
        index.search("bank", filter=parse_filters([f"tags{sign}x"]))


@pytest.mark.parametrize("expressions", [["n=9..1"], ["n>5", "n<2"], ["d=June 1987..March 1987"]])
def test_a_reversed_range_is_an_error(expressions):
    with pytest.raises(UsageError, match="reversed"):
        parse_filters(expressions)


@given(st.text(min_size=1), st.text() | st.text('."=<!1 '))
def test_any_field_and_value_can_be_written_as_a_filter(field, value):
    assert read_expression(write_expression(field, value)) == (field, "=", value)
    assert parse_filters([write_expression(field, value)]) == {field: [value]}


def test_the_day_is_read_whatever_follows_it_and_the_rest_are_counted_aloud(keep):
    march = ["27-MAR-1987 07:16:49.94 A", "31-MAR-1987 605:12:19.12", "1987-03-02 10:00 EST", "Mar 1987"]
    kept = keep(*march, "1-APR-1987 10:00:00.00", "soon", "")
    assert kept("v=March 1987") == kept("v<1987-04") == march
    assert kept.advice[0].startswith("1 document has a value of v that is no date, such as 'soon'.")
    assert kept("v=1987") and kept.results.counts("v.month") == {"1987-03": 4, "1987-04": 1}
    kept()
    assert kept.results.counts("v.year") == {1987: 5} and "not counted" in kept.results.notes[0]


def test_a_calendar_filter_uses_the_day_as_written_and_an_instant_uses_its_zone(keep):
    late, early = "2020-12-31T20:00:00-05:00", "2021-01-01T03:00:00+09:00"
    kept = keep(late, early)
    assert kept("v=2020") == kept("v<=2020-12-31") == kept("v>2021-01-01T00:00Z") == [late]
    assert kept("v.year=2021") == [early]


def test_numbers_among_text_stay_numbers_but_versions_do_not(keep):
    kept = keep("5", "5.00", 5, "$5", "7.5", "about 12")
    assert kept("v=5.0") == kept("v<6") == ["5", "5.00", 5, "$5"] and "'about 12'" in kept.advice[0]
    assert keep("1.1", "1.10", "1.2")("v=1.1") == ["1.1"]


def test_typed_text_falls_back_on_another_case_only_if_nothing_is_spelt_so(keep):
    kept = keep("japan", "US", "us", "Zürich")
    assert kept("v=US") == ["US"] and kept("v=zurich") == ["Zürich"]
    assert kept("v=Japan") == ["japan"] and kept.results.notes == ["Read v=Japan as 'japan'."]
    assert kept("v!=Japan") == ["US", "us", "Zürich"]


def test_ids_and_paths_are_filtered_by_their_start(build):
    index = build(dict.fromkeys(["docs/é/a.md", "docs/b.md", "docs", "blog/docs/c.md"], "bank"), senses=False)
    assert set(index.search("bank", filter=parse_filters(["path^=docs/"])).ids) == {
        "docs/é/a.md",
        "docs/b.md",
    }
    assert index.search("bank", filter={"id": {"prefix": ["docs/é", "b"]}}).total == 2
    assert index.search("bank", filter={"id": {"ne": {"prefix": "docs"}}}).ids == ["blog/docs/c.md"]


def test_a_field_tells_its_kind_and_its_span(index):
    fields = list(map(index.reader.fields.field, ["date", "year", "tags"]))
    assert [field.kind for field in fields] == ["date", "number", "text"]
    assert [field.span for field in fields] == [
        ("1998-12-31", "2001-02-25"),
        (1998, 2001),
        None,
    ]


PARTS = [
    *'=<>!^"\\ -/:,.\0é',
    "..",
    "1998",
    "12",
    "1e999",
    "March ",
    "1990s",
    "T10:00",
    "01/02/2024",
    "0001-01-01",
]


@given(
    st.sampled_from(["id", "date", "year", "tags", "date.month"]),
    st.lists(st.sampled_from(PARTS), max_size=6),
)
def test_any_typed_filter_gives_an_answer_or_a_usage_error(index, field, parts):
    for sign in ("=", "!=", ">=", "^="):
        try:
            conditions = parse_filters([field + sign + "".join(parts)])
            assert index.search("bank", filter=conditions).total <= 3
        except UsageError as error:
            assert field in str(error)


def test_a_tables_numbers_and_zones_survive_for_filters(tmp_path):
    rows = "id,text,price,on\na,bank,5,2020-12-31T20:00:00-05:00\nb,bank,7.5,2021-02-01\nc,bank,about 12,\n"
    (tmp_path / "shop.csv").write_text(rows)
    index = Index.build(Files(tmp_path / "shop.csv"), tmp_path / "index", senses=False)
    assert index.search("bank", filter=parse_filters(["price=5.0", "on=2020"])).ids == ["a"]
    assert index.get("a")["price"] == 5
