"""The operations behind the search box and the filter panel."""

import csv

import pytest

from senseir import Index

HEADLINE = 'BP <BP> DOES NOT PLAN TO HIKE "STANDARD" -SRD BID*'
TEXTS = [
    *["Interest rates and oil prices rose."] * 101,
    "The inter bank market met the PRI.",
    "Gold fell, said Goldman. The theme is coffee.",
    "Goldman advised Goldman.",
    "AT&T and the U.S. signed.",
]


@pytest.fixture(scope="module")
def client(tmp_path_factory, client_of):
    documents = [
        {
            "id": str(number),
            "text": text,
            "place": f"land {number % 12}",
            "date": f"1987-0{3 + number % 2}-05",
        }
        for number, text in enumerate(TEXTS)
    ]
    documents += [
        {"id": "bp", "title": HEADLINE, "text": "No.", "place": "west-germany", "date": "1987-06-01"},
        {"id": "long", "text": "\n\n".join(f"## Part {n}\n\n{'Zoroaster spoke. ' * 45}" for n in range(25))},
    ]
    return client_of(Index.build(documents, tmp_path_factory.mktemp("typing")))


@pytest.fixture
def get(client):
    return lambda operation, **parameters: client.get(f"/api/{operation}", params=parameters).json()


@pytest.mark.parametrize(
    ("typed", "finished"),
    [
        ("coff", "coffee"),
        ("intere", "interest"),
        ("(gold OR coff)", "(gold OR coffee)"),
        ("oil pri", "oil prices"),
        *((whole, whole) for whole in ("gold", "inter", "the", "coff ", '"coff"', "oil -coff", "zzz", "")),
    ],
)
def test_an_unfinished_word_is_spelled_out_and_a_whole_one_stays(get, typed, finished):
    assert get("finish", q=typed)["query"] == finished


def test_a_word_is_finished_only_from_the_documents_that_pass(get):
    assert get("finish", q="coff", filter="place=west-germany")["query"] == "coff"


def test_a_fragment_does_not_find_the_word_whose_stem_it_shares(get):
    assert get("search", q="intere", as_you_type=True)["total"] == 101


def test_a_completed_title_comes_with_a_query_that_finds_it(get):
    offered = get("complete", prefix="bp <bp> do")
    assert offered["words"] == [HEADLINE]
    assert [hit["id"] for hit in get("search", q=offered["queries"][0])["hits"]] == ["bp"]
    assert get("complete", prefix="coff") == {"words": ["coffee"], "queries": ["coffee"]}


def test_a_document_highlights_a_query_that_is_being_typed(get):
    found = get("document", id="103", q="gol", as_you_type=True)
    assert [found["text"][start:end] for start, end in found["highlights"]] == ["Goldman"] * 2


@pytest.mark.parametrize("query", ["zoroaster", "zoroaster gold", '"part 3"', "zzz"])
def test_passages_are_counted_as_they_are_listed(get, query):
    listed = get("search", q=query, unit="passage", k=1000)
    counted = get("matches", q=query, unit="passage")
    assert (counted["passages"], counted["total"]) == (len(listed["hits"]), listed["total"])


def test_the_csv_of_passages_says_where_each_is(client, get):
    asked = {"q": "zoroaster", "unit": "passage", "k": 30}
    rows = csv.DictReader(
        client.get("/api/search.csv", params=asked).content.decode("utf-8-sig").splitlines()
    )
    passages = [hit["passage"] for hit in get("search", **asked)["hits"]]
    assert len(passages) > 20
    assert [(int(row["passage"]), int(row["start"]), int(row["end"]), row["heading"]) for row in rows] == [
        (own["number"], own["start"], own["end"], *own["heading"]) for own in passages
    ]


def test_some_documents_are_told_apart_by_whether_they_match(get):
    assert get("matches", q="goldman -coffee", id=["0", "102", "103", "none"])["ids"] == ["103"]


@pytest.mark.parametrize("typed", ["West Germany", "place=West Germany", "west_germany"])
def test_a_value_is_found_whatever_joins_its_words(get, typed):
    assert get("filter", filter=typed)["meant"] == "place=west-germany"


@pytest.mark.parametrize(
    ("chosen", "listed"),
    [
        ("place=West-Germany", ["west-germany", 1]),
        ("place=mars", ["mars", 0]),
        ("place=land 11", ["land 11", 8]),
    ],
)
def test_a_chosen_value_stays_in_its_facet(get, chosen, listed):
    [facet] = get("facets", sort="", field="place", k=2, filter=chosen, widen=True)["facets"]
    assert (facet["values"][2:], facet["filters"][2:]) == ([listed], [chosen])


@pytest.mark.parametrize("chosen", ["date=March 1987", "date.month=1987-03", "date=1987-03-01..1987-03-09"])
def test_a_period_takes_the_place_of_any_filter_on_its_dates(get, chosen):
    [facet] = get("facets", sort="", field="date.month", filter=chosen, widen=True)["facets"]
    assert (facet["replaced"], len(facet["values"])) == ([chosen], 3)
