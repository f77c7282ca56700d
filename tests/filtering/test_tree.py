import json
from decimal import Decimal
from enum import Enum

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import Index, UsageError, parse_filters, restricted
from senseir.filtering.conditions import filter_from_json

ROWS = [
    {"id": str(n), "text": "bank", "a": n % 2, "b": "xyz"[n % 3]} | ({"c": n} if n % 4 else {})
    for n in range(24)
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    built = Index.build(ROWS[:15], tmp_path_factory.mktemp("tree"), senses=False)
    built.add([*ROWS[15:], {"id": "gone", "text": "bank", "a": 1}])
    built.delete("gone")
    return built


def passes(row, filter):
    def holds(key, wanted):
        if key in ("$and", "$or"):
            return (all if key == "$and" else any)(passes(row, member) for member in wanted)
        if key == "$not":
            return not passes(row, wanted)
        if isinstance(wanted, dict):
            return row.get(key) != wanted["ne"] if "ne" in wanted else row.get(key, -1) >= wanted["gte"]
        return row.get(key) == wanted

    return all(holds(*item) for item in filter.items())


CONDITIONS = [{"a": 1}, {"b": "x"}, {"b": {"ne": "y"}}, {"c": {"gte": 9}}, {"c": 5}, {"id": "7"}]
FILTERS = st.recursive(
    st.sampled_from(CONDITIONS),
    lambda inner: (
        st.builds(lambda one: {"$not": one}, inner)
        | st.builds(
            lambda key, some: {key: some}, st.sampled_from(["$and", "$or"]), st.lists(inner, min_size=1)
        )
        | st.builds(dict.__or__, inner, inner)
    ),
    max_leaves=8,
)


@given(FILTERS)
def test_joined_conditions_keep_what_plain_logic_keeps(index, filter):
    assert set(index.search("bank", 99, filter=filter).ids) == {
        row["id"] for row in ROWS if passes(row, filter)
    }


@pytest.fixture
def tenants(build):
    rows = [{"tenant": "acme", "colour": "red"}, {"tenant": "bolt", "colour": "Teal", "visibility": "secret"}]
    return build([row | {"id": row["tenant"], "text": f"bank {row['colour']}"} for row in rows], senses=False)


@pytest.mark.parametrize("negation", [{"FIELD": {"ne": "secret"}}, {"$not": {"FIELD": "secret"}}], ids=str)
def test_a_negated_field_is_known_or_not_among_the_documents_of_the_outer_filter(tenants, negation):
    own = {"tenant": "acme"}
    hidden, misspelt = (
        json.loads(json.dumps(negation).replace("FIELD", n)) for n in ("visibility", "visibilty")
    )
    assert tenants.search("bank", filter=own | hidden).ids == ["acme"]
    closed = tenants.search("bank", filter=own | misspelt)
    assert closed == [] and "'visibilty' is unknown" in closed.notes[0]
    assert tenants.search("bank", filter={"$or": [own, misspelt]}).ids == ["acme"]
    one, other = (tenants.search("bank", filter=restricted(own, asked)) for asked in (hidden, misspelt))
    assert one == other == [] and str(one.notes).replace("visibility", "visibilty") == str(other.notes)


def test_notes_advise_on_a_users_filter_from_the_documents_that_the_application_allows(tenants):
    def notes(filter):
        return " ".join(tenants.search("bank", filter=filter).notes)

    own = {"tenant": "acme"}
    assert notes(restricted(own, {"color": "red"})).endswith("The fields are: id, colour, tenant, title.")
    assert notes(restricted(own, {"colour": "RED"})).endswith("For colour, did you mean 'red'?")
    for filter in (
        restricted(own, {"colour": "teal"}),
        restricted({"text_id": "x"} | own, {"colour": "teal"}),
        restricted({"id": ["acme", "bolt"]}, restricted(own, {"colour": "teal"})),
        {"$and": [{"id": "bolt"}, {"colour": "teal"}]},
    ):
        assert "Teal" not in notes(filter)


def test_a_note_on_an_absent_word_speaks_only_of_the_documents_that_pass(tenants):
    for word in ("teal", "jade"):
        notes = tenants.search(word, filter={"tenant": "acme"}).notes
        assert notes == [f"Within the filter, no document has {word!r}."]


def circular():
    filter = {}
    filter["$not"] = filter
    return filter


@pytest.mark.parametrize(
    "filter",
    [
        {"a": {}}, {"a": [{}]}, {"a": {"ne": {}}}, {"b": {"prefix": ""}}, "", [], 0, "a=1",
        {"$or": []}, {"$and": []}, {"$not": {}}, {"$or": [{"a": 1}, {}]}, {"$or": {"a": 1}},
        {"$not": [{"a": 1}]}, {"$OR": [{"a": 1}]},
        circular(), {"$or": [{"a": n} for n in range(257)]}, {"c": [{"gte": n} for n in range(257)]},
    ],
    ids=lambda filter: str(filter)[:30],
)  # fmt: skip
def test_an_empty_malformed_or_oversized_filter_is_an_error(index, filter):
    for call in (index.search, index.complete, index.concordance, index.get, index.senses):
        with pytest.raises(UsageError):
            call("bank", filter=filter)


@pytest.mark.parametrize("text", ["", "{}", "null", "[1]", '{"a": 1, "a": 2}', "[" * 100_000], ids=len)
def test_json_that_is_no_filter_or_would_lose_a_condition_is_refused(text):
    with pytest.raises(UsageError):
        filter_from_json(text)


@pytest.mark.parametrize(
    "values",
    [
        ["12e4", "120000", "12E4", 120000.5],
        ["42", "+42", "42.0", " 42", "$42", "042"],
        ["true", "True", "TRUE", "1"],
        ["2020", "2020-05-01", "2020-05", "May 2020", "1 May 2020", "2020s"],
        ["1,000", "1000", "1.000", "acme", "Acme", "ácme"],
    ],
)
def test_a_string_matches_only_the_same_text(build, values):
    index = build(
        [{"id": n, "text": "bank", "tenant": value} for n, value in enumerate(values)], senses=False
    )
    for number, value in enumerate(values):
        assert index.search("bank", filter={"tenant": value}).ids == [str(number)]
        index.delete(number)
        assert index.search("bank", filter={"tenant": value}) == [] or value.startswith("2020-05")


def test_a_string_matches_the_number_or_truth_value_that_json_writes_so(build):
    index = build([{"id": str(value), "text": "bank", "v": value} for value in (42, 7.5, True)], senses=False)
    found = {
        text: index.search("bank", filter={"v": text}).ids for text in ("42", "7.5", "true", "+42", "TRUE")
    }
    assert found == {"42": ["42"], "7.5": ["7.5"], "true": ["True"], "+42": [], "TRUE": []}


def test_an_enumeration_and_a_decimal_stand_for_their_values(index):
    letter = Enum("Letter", {"X": "x"}, type=str)
    assert index.search("bank", filter={"b": letter.X, "c": Decimal("3.0")}).ids == ["3"]


def test_what_a_user_adds_cannot_widen_a_filter(build):
    rows = [("acme", "red"), ("ACME", "blue")]
    index = build([{"id": t, "text": "bank", "tenant": t, "colour": c} for t, c in rows], senses=False)
    for own in ({"tenant": "acme"}, parse_filters(["tenant=acme"])):
        for asked in ({"colour": "blue"}, {"tenant": "ACME"}, {"$not": {"tenant": "acme"}}):
            assert index.search("bank", filter=restricted(own, asked)) == []
        assert index.search("bank", filter=restricted(own, parse_filters([]))).ids == ["acme"]
    assert index.search("bank", filter=parse_filters(['colour="blue"', "tenant=acme"])) == []
    with pytest.raises(UsageError, match="empty"):
        index.search("bank", filter=restricted({}, {"colour": "red"}))


def test_the_spellings_of_a_number_are_one_row_that_counts_a_document_once(build):
    values = [5, "5", "5.00", [5, "5.0"], "7.50", "007", "12e4", 120000, 2.0]
    documents = [{"id": n, "text": "bank", "v": value} for n, value in enumerate(values)]
    index = build(documents[:2], senses=False)
    index.add(documents[2:])
    assert index.search("bank").counts("v") == {5: 4, "7.50": 1, "007": 1, "12e4": 1, 120000: 1, 2: 1}
    assert index.search("bank", filter={"v": 5}).total == 4
