import csv
import inspect
import io
import json
import threading
from collections import Counter
from dataclasses import asdict

import pytest
from click.testing import CliRunner

from senseir import Index, fuse
from senseir.cli import command
from senseir.search.option_table import OPTIONS
from senseir.search.options import SearchOptions
from senseir.web import excerpts
from senseir.web.api import collection, parameters, searching, words
from tests.corpora import TINY, ambiguous_documents

ROUTES = [route for module in (searching, words, collection) for route in module.router.routes]
BODIES = {
    "/api/tag": {"text": "The crane nests."},
    "/api/search": {"q": {"crane": 2}, "days": True, "mode": None},
    "/api/fuse": {"rankings": [["a", 7]]},
}
CALLS = {
    "/api/filter": {"filter": "topic=b"},
    "/api/fields": {},
    "/api/search": {"q": "crane wetland", "explain": True, "mode": "expanded"},
    "/api/choices": {"q": "crane"},
    "/api/facets": {"q": "crane", "field": "year"},
    "/api/complete": {"prefix": "cr"},
    "/api/finish": {"q": "cra"},
    "/api/matches": {"q": "crane", "id": "bird-1", "unit": "passage"},
    "/api/senses": {"word": "crane", "clusters": True},
    "/api/concordance": {"word": "crane"},
    "/api/map": {"word": "crane", "k": 20},
    "/api/shares": {"word": "crane", "field": "year"},
    "/api/document": {"id": "bird-1", "tags": True, "q": "crane"},
    "/api/ambiguous": {"senses": True},
    "/api/info": {},
}


def rows_of(response):
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("asked", "arguments"),
    [
        ({"q": "crane wetland"}, ["crane wetland"]),
        ({"q": "crane#2", "k": 3, "offset": 2}, ["crane#2", "-k", "3", "--offset", "2"]),
        ({"q": "crane", "diversify": True, "explain": True}, ["crane", "--diversify", "--explain"]),
        ({"q": "bank mud", "mode": "word", "b": 0.2}, ["bank mud", "--mode", "word", "--b", "0.2"]),
        ({"q": "bank", "filter": "year>=1998"}, ["bank", "--filter", "year>=1998"]),
        ({"like": "bird-1"}, ["--like", "bird-1"]),
        ({"q": "wetlnd"}, ["wetlnd"]),
        ({"q": "wetlnd", "correct": False}, ["wetlnd", "--no-correct"]),
        ({"q": "crane wetl", "as_you_type": True}, ["crane wetl", "--as-you-type"]),
        (
            {"q": "crane", "unit": "passage", "without": "title"},
            ["crane", "--unit", "passage", "--without", "title"],
        ),
        ({"q": "", "sort": "-year"}, ["", "--sort=-year"]),
        ({"q": ""}, [""]),
    ],
)
def test_search_returns_what_the_command_prints(ask, crane_index, asked, arguments):
    printed = CliRunner().invoke(command, ["search", *arguments, "--index", str(crane_index.path), "--json"])
    assert ask("search", **asked, labels=True) == json.loads(printed.stdout)


@pytest.mark.parametrize("route", [r for r in ROUTES if r.response_model], ids=lambda r: r.path)
def test_answers_have_exactly_the_shapes_that_openapi_describes(client, route):
    if "POST" in route.methods:
        response = client.post(route.path, json=BODIES[route.path])
    else:
        response = client.get(route.path, params=CALLS[route.path])
    parsed = route.response_model.model_validate_json(response.content)
    assert parsed.model_dump(mode="json", exclude_unset=True) == response.json()
    described = client.get("/openapi.json").json()["paths"][route.path]
    assert described[min(route.methods).lower()]["operationId"] == route.name


def test_every_option_of_a_search_is_a_parameter_with_the_same_default():
    own = {name: one.default for name, one in inspect.signature(Index.search).parameters.items()}
    for name in ("self", "query", "k", "offset", "filter", "relevant", "options", "synonyms", "reranker"):
        own.pop(name, None)
    assert own.keys() | asdict(SearchOptions()).keys() <= OPTIONS.keys()
    assert own == {name: OPTIONS[name].default for name in own}
    assert OPTIONS.keys() <= parameters.Search.model_fields.keys()


@pytest.mark.parametrize(
    ("asked", "mode"),
    [({}, "context"), ({"fusion": "rank-sum"}, "combined"), ({"like": "bird-1"}, "expanded")],
)
def test_an_answer_names_the_mode_that_its_options_imply(ask, asked, mode):
    assert ask("search", q="crane", **asked) == ask("search", q="crane", mode=mode, **asked)
    assert ask("search", q="crane", **asked)["mode"] == mode


@pytest.mark.parametrize("mode", ["context", "expanded"])
def test_a_mode_that_rescores_is_refused_with_rank_sum(client, mode):
    response = client.get(f"/api/search?q=crane&fusion=rank-sum&mode={mode}")
    assert response.status_code == 400 and "Leave out the mode" in response.json()["detail"]


def test_senses_have_labels_only_on_request(ask):
    for asked, has_labels in (({}, False), ({"labels": True}, True), ({"explain": True}, True)):
        assert {"label" in sense for sense in ask("search", q="crane nest", **asked)["senses"]} == {
            has_labels
        }


def test_weighted_terms_and_fields_rank_as_in_python(client, crane_index):
    terms = {"crane": 0.5, "bird": 3}
    hits = client.post("/api/search", json={"q": terms, "field_weights": ["topic=2.5"]}).json()["hits"]
    expected = crane_index.search(terms, field_weights={"topic": 2.5})
    assert [hit["score"] for hit in hits] == expected.scores != crane_index.search(terms).scores


def test_fusion_joins_the_search_with_the_rankings_given(client, crane_index):
    theirs = [("money-1", 0.9), ("bird-2", 0.5)]
    body = {"q": "crane nest", "rankings": [theirs], "weights": [1, 2], "k": 5}
    expected = fuse([crane_index.search("crane nest", 100), theirs], 5, weights=[1, 2])
    assert client.post("/api/fuse", json=body).json()["hits"] == [hit._asdict() for hit in expected]


def test_senses_are_those_of_the_python_api(ask, crane_index):
    assert ask("senses", word="Cranes") == json.loads(json.dumps(crane_index.senses("Cranes").to_json()))
    assert ask("senses", word="zzz")["note"] == "No document has 'zzz'."


def test_tagging_is_that_of_the_python_api(client, crane_index):
    text = "😀 The crane lifted a steel girder."
    tags = client.post("/api/tag", json={"text": text}).json()["tags"]
    assert tags == list(map(asdict, crane_index.tag(text)))
    assert [text[tag["start"] : tag["end"]] for tag in tags if tag["word"] == "crane" and tag["sense"]] == [
        "crane"
    ]


def test_a_facet_is_narrowed_by_every_filter_but_its_own(ask):
    matches = [d for d in ambiguous_documents() if "crane" in f"{d['title']} {d['text']}".lower()]
    topics, years = ask("facets", q="crane", field=["topic", "year"], filter="topic=bird", widen=True)[
        "facets"
    ]
    assert dict(topics["values"]) == Counter(d["topic"] for d in matches)
    assert dict(years["values"]) == Counter(d["year"] for d in matches if d["topic"] == "bird")


@pytest.mark.parametrize(
    "settings",
    [
        {"q": "crane hoist", "mode": "sense"},
        {"q": "crane hoist", "mode": "expanded", "filter": ["year!=1993", "year>1991", "topic=bird"]},
        {"q": "crane -nest", "plain": True, "filter": ["year=1992..1995"]},
        {"like": "bird-1"},
        {"q": "crane wetl", "as_you_type": True, "unit": "passage"},
        {"q": "", "sort": "id", "filter": ["topic=bird"]},
    ],
)
def test_a_facets_count_is_the_total_under_its_filter(ask, settings):
    settings = settings | {"widen": True}
    for facet in ask("facets", field=["topic", "year"], **settings)["facets"]:
        kept = [text for text in settings.get("filter", []) if text not in facet["replaced"]]
        totals = [ask("search", **settings | {"filter": [*kept, own]})["total"] for own in facet["filters"]]
        assert [count for _, count in facet["values"]] == totals != []


@pytest.mark.parametrize(
    ("name", "values", "counted_by"),
    [
        ("date", ["1987-03-01", "1987-10-20"], "date.month"),
        ("date", ["01/02/2024", "03/04/2024"], "date.year"),
        ("date", ["1790-01-08", "2020-02-04"], "date.decade"),
        ("year", [1990, 1999], "year"),
        ("year", [1790, 2020], "year.decade"),
    ],
)
def test_a_field_is_counted_by_a_period_that_suits_it(build, client_of, name, values, counted_by):
    client = client_of(build([{"id": str(value), "text": "river", name: value} for value in values]))
    assert counted_by in [field["counted_by"] for field in client.get("/api/fields").json()["fields"]]
    assert client.get("/api/facets", params={"q": "river", "field": counted_by}).is_success


def test_shares_keep_the_largest_values_in_their_order(ask):
    sizes = {
        r["value"]: sum(r["counts"].values()) for r in ask("shares", word="crane", field="year")["values"]
    }
    cut = ask("shares", word="crane", field="year", k=3)
    kept = [row["value"] for row in cut["values"]]
    assert (cut["total"], kept) == (10, sorted(kept))
    assert sorted(sizes[year] for year in kept) == sorted(sizes.values())[-3:]


def test_the_words_to_try_start_with_the_homonyms(ask):
    assert set(ask("ambiguous")["words"][:2]) == {"bank", "crane"}


@pytest.mark.parametrize("name", ["a/b", "..", "my notes.txt", "doc#3?x=%20&y", "東京"])
def test_any_id_can_be_fetched(build, client_of, name):
    client = client_of(build([{"id": name, "text": "river", "year": 1998}]))
    found = client.get("/api/document", params={"id": name}).json()
    assert (found["id"], found["text"], found["fields"]) == (name, "river", {"year": 1998})


@pytest.mark.parametrize("tagged_whole", [10**6, 0])
def test_a_long_text_comes_in_parts_that_lose_nothing(ask, crane_index, monkeypatch, tagged_whole):
    monkeypatch.setattr(excerpts, "_TAGGED_WHOLE", tagged_whole)
    document = max(crane_index.documents(), key=lambda document: document["text"].count("crane"))
    text, tagged, highlighted, offset = "", [], [], 0
    while offset is not None:
        part = ask("document", id=document["id"], offset=offset, length=25, tags=True, q="cranes")
        tagged += [part["text"][tag["start"] : tag["end"]] for tag in part["tags"] if not tag["in_title"]]
        highlighted += [part["text"][start:end] for start, end in part["highlights"]]
        text, offset = text + part["text"], part["next_offset"]
    assert text == document["text"]
    assert [word for word in tagged if word == "crane"] == highlighted == ["crane", "crane"]


def test_exported_results_hold_no_formula(build, client_of):
    index = build(
        [{"id": "=1+1", "title": "@SUM(A1)", "text": "-2 bank", "score": "+cmd", "year": [1998, 1999]}]
    )
    response = client_of(index).get("/api/search.csv", params={"q": 'bank\r\n"é'})
    [row] = rows_of(response)
    assert float(row.pop("score")) > 0
    assert row == {
        "rank": "1", "id": "'=1+1", "title": "'@SUM(A1)", "snippet": "'-2 bank", "document score": "'+cmd",
        "year": "1998; 1999",
    }  # fmt: skip
    assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''bank---%C3%A9.csv"


def test_exports_hold_every_use_and_every_value(client, crane_index):
    senses = crane_index.senses("crane")
    uses = rows_of(client.get("/api/concordance.csv", params={"word": "crane"}))
    assert Counter(int(row["sense"]) for row in uses) == {sense.number: sense.uses for sense in senses}
    assert len(rows_of(client.get("/api/shares.csv?word=crane&field=year"))) == 10 * len(senses)


@pytest.mark.parametrize("documents", [{}, TINY], ids=["empty", "too small for senses"])
def test_an_index_without_senses_answers_all_that_the_page_asks(build, client_of, documents):
    client = client_of(build(documents))
    assert len(client.get("/api/search?q=bank&diversify=1&explain=1").json()["hits"]) == (
        2 if documents else 0
    )
    assert client.get("/api/choices?q=bank").json()["senses"] == []
    assert client.get("/api/ambiguous").json() == {"words": []}
    assert client.get("/api/map?word=bank").json() == {"points": []}
    assert client.get("/api/concordance?word=bank").json()["total"] == (2 if documents else 0)
    assert client.get("/api/facets?q=bank&field=title").status_code == 200


def test_a_fields_own_filter_does_not_narrow_its_counts_in_any_spelling(ask):
    [narrowed] = ask("facets", q="crane", field="topic", filter="Topic=bird", widen=True)["facets"]
    assert narrowed["values"] == ask("facets", q="crane", field="topic")["facets"][0]["values"]


@pytest.mark.parametrize(("body", "kind"), [('{"text": "crane"}', "text/plain"), ("{", "application/json")])
def test_a_body_that_is_not_read_as_json_gets_the_remedy(client, body, kind):
    response = client.post("/api/tag", content=body, headers={"Content-Type": kind})
    assert response.status_code == 422 and "Content-Type: application/json" in response.json()["detail"]


@pytest.mark.parametrize(
    "asked", ["q=crane+nest", "q=caf%C3%A9+%FF&k=3&offset=1", "q=bank&q=crane&mode=word"]
)
def test_a_search_is_answered_alike_on_the_event_loop_and_in_a_thread(client, asked):
    quick, threaded = (client.get(f"/api/search?{asked}{more}") for more in ("", "&k1=1.2&rerank=0"))
    assert (quick.status_code, quick.headers, quick.content) == (200, threaded.headers, threaded.content)


@pytest.mark.parametrize(
    ("asked", "on_the_loop"),
    [
        ("q=crane&k=5", True),
        ("q=crane&explain=false", True),
        ("q=c*", False),
        ("q=crane&k=500", False),
        ("q=crane&sort=year", False),
        (f"q={'a+' * 500}", False),
    ],
)
def test_only_a_short_plain_search_may_keep_other_requests_waiting(client, monkeypatch, asked, on_the_loop):
    threads, search = [], Index.search

    def watched(*arguments, **options):
        threads.append(threading.current_thread().name)
        return search(*arguments, **options)

    monkeypatch.setattr(Index, "search", watched)
    assert client.get(f"/api/search?{asked}").is_success
    assert ["worker" not in name for name in threads] == [on_the_loop]
