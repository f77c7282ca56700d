"""Apart from scores, an answer under a filter reveals nothing of hidden or deleted documents.

Two properties are checked for the same seeded requests. No planted text comes back unless the request had it.
And an index without the other documents gives the same answer, so an absent note or error tells nothing.
"""

import asyncio
import json
import random
import re
from dataclasses import asdict

import pytest
from starlette.testclient import TestClient

from senseir import SenseirError, parse_filters, restricted
from senseir.web.app import create_app
from tests.isolation.world import COMMON, TENANT, make_world, with_slip

OWN = {"tenant": TENANT}
REQUESTS = 150


@pytest.fixture(scope="module", params=[0, 1])
def world(request, tmp_path_factory):
    """Seed 0 has senses, which two indexes would learn differently, so only seed 1 is compared."""
    return make_world(request.param, tmp_path_factory.mktemp("world"), senses=request.param == 0)


class Asker:
    """Makes the parts of requests that probe for what was planted."""

    def __init__(self, world, seed):
        self.world, self.chance = world, random.Random(seed)
        self.pick = self.chance.choice

    def planted(self, *kinds):
        return self.pick(self.world.planted[self.pick(kinds)])

    def word(self):
        secret = self.planted("word", "title", "value")
        usual = self.pick(["crane", "bank", self.pick(COMMON)])
        return self.pick([secret, with_slip(secret), secret[:4], usual, usual, with_slip("plumage"), "finch"])

    def field(self):
        known = ["size", "day", "day.month", "day.year", "label", "year", "tenant", "title", "name", "Topic"]
        return self.pick([*known, "editor.name", self.planted("field"), "nosuch"])

    def query(self):
        one, other = self.word(), self.word()
        return self.pick([
            one, one, one, f"{one} {other}", f"crane {one}", f'"{one} {other}"', f'"{one} {other}"~3',
            f"+{one} +{other}", f"{one} -{other}", f"{one} OR {other}", f"{one[:3]}*", f"*{one[-4:]}",
            f"title:{one}", f"{self.field()}:{one}", f"{one}{other}", f"{one[:4]} {one[4:]}", f"{one}#1",
            f"={one}", f"crane#{one}", "bank#9", "",
        ])  # fmt: skip

    def typed(self):
        value = self.pick(["5", "1.1", "RED", "red", "2020-02", "1990..1995", self.planted("value"), "x"])
        return f"{self.field()}{self.pick(['=', '=', '!=', '^='])}{value}"

    def narrower(self):
        return self.pick([
            None, None, None, None, parse_filters([self.typed()]), {self.field(): self.planted("value")},
            {"day": {"gte": "2020-02"}}, {"size": 1.1}, {"id": self.id()}, {"$not": {self.field(): "x"}},
            {self.field(): {"ne": "x"}}, {"$or": [{"label": "red"}, {"tenant": "120000"}]},
        ])  # fmt: skip

    def filter(self):
        """The tenant's condition stands before the user's, or last in the same mapping."""
        if self.chance.random() < 0.1:
            return self.pick([{"day": {"gte": "2020-02"}}, {"label": "nosuch"}, {"year": {"lt": 1995}}]) | OWN
        return restricted(OWN, self.narrower())

    def id(self):
        name = self.pick([*self.world.planted["id"][4:], self.world.visible[0]["id"]])
        return self.pick([name, name, f"{name}#0"])

    def options(self):
        return self.pick([
            {}, {}, {}, {"mode": "word"}, {"mode": "sense"}, {"mode": "expanded"}, {"unit": "passage"},
            {"as_you_type": True}, {"diversify": True}, {"plain": True}, {"correct": False},
            {"sort": f"{self.field()},id"}, {"sort": f"-{self.field()},id"},
        ])  # fmt: skip

    def ranking(self):
        grouped = {"collapse": self.field(), "sort": "id"}
        return self.pick([self.options(), self.options(), grouped, {"boost": self.field()}])


def without_scores(answer, is_sorted):
    """Scores may differ, and so may the order and the words that follow from them."""
    if isinstance(answer, list | tuple):
        return [without_scores(inner, is_sorted) for inner in answer]
    if not isinstance(answer, dict):
        return answer
    kept = {name: without_scores(inner, is_sorted) for name, inner in answer.items()}
    for name in ("score", "confidence", "explanation"):
        kept.pop(name, None)
    if "hits" in kept:
        hits = [{name: hit[name] for name in hit.keys() - {"snippet", "highlights"}} for hit in kept["hits"]]
        kept["hits"] = hits if is_sorted else sorted(hits, key=lambda hit: hit["id"])
    return kept


def check(world, ask, request):
    """`ask` takes an index and the request, and returns all that the caller would get."""
    answer, asked = ask(world.mixed, request), json.dumps(request).lower()
    returned = json.dumps(answer, default=str).lower()
    assert not [text for text in world.secrets if text in returned and text not in asked], (request, answer)
    if world.mixed.snapshot.model is None and not re.search('"expanded"|"like"|"relevant"', asked):
        is_sorted = '"sort"' in asked
        expected = without_scores(ask(world.alone, request), is_sorted)
        assert without_scores(answer, is_sorted) == expected, request


def in_python(index, request):
    call, first, options = request
    try:
        if call == "search":
            options, counted, marked = options.copy(), options["count"], options["highlight"]
            del options["count"], options["highlight"]
            results = index.search(first, 1000, **options)
            answer = results.to_json(explain=True)
            if counted:
                return answer | {"counts": list(results.counts(counted).items()), "notes": results.notes}
            return answer | {"marks": marked and results.highlights(marked)}
        if call == "search_many":
            return [results.to_json() for results in index.search_many(first, correct=True, **options)]
        if call == "concordance":
            found = index.concordance(first, **options)
            return [[*map(asdict, found.lines())], found.notes, b"".join(found.csv()).decode()]
        answer = getattr(index, call)(first, **options)
        return answer.to_json() if call == "senses" else answer
    except SenseirError as error:
        return [type(error).__name__, str(error)]


def python_requests(asker, filter):
    for _ in range(2 * REQUESTS):
        pick, within = asker.pick, {"filter": filter()}
        extras = {"count": pick([None, None, asker.field()]), "highlight": pick([None, None, asker.id()])}
        rarer = pick([{"relevant": [asker.id()]}, {"field_weights": {asker.field(): 2}}, {"offset": 500}])
        yield pick([
            *[("search", asker.query(), within | asker.ranking() | extras)] * 6,
            ("search", asker.query(), within | rarer | extras),
            ("search_many", [asker.query(), asker.word()], within),
            ("complete", pick([asker.word()[:3], f"{asker.word()} {asker.word()[:1]}"]), within),
            ("concordance", asker.query(), within | {"sort": pick([None, "left", asker.field()])}),
            ("senses", asker.word(), within),
            ("get", asker.id(), within),
            ("explain_filter", asker.narrower(), {"within": OWN}),
        ])  # fmt: skip


def test_python_shows_nothing_hidden(world):
    asker = Asker(world, 1)
    for request in python_requests(asker, asker.filter):
        check(world, in_python, request)


@pytest.mark.parametrize("senses", [True, False])
def test_without_a_filter_nothing_deleted_shows(tmp_path, senses):
    world = make_world(2, tmp_path, senses, all_deleted=True)
    asker = Asker(world, 4)
    for request in python_requests(asker, asker.narrower):
        check(world, in_python, request)
    client = TestClient(create_app(world.mixed), base_url="http://localhost")
    for operation in ("info", "fields", "ambiguous?senses=1", "senses?word=crane", "search.csv?q=crane"):
        response = client.get(f"/api/{operation}")
        assert response.is_success and not [text for text in world.secrets if text in response.text]


def http_requests(asker):
    """Return a request for each operation that takes a filter."""
    pick, word = asker.pick, {"word": asker.word()}
    exact = pick([json.dumps(OWN), json.dumps(asker.filter()), f'tenant="{TENANT}"'])
    within = {"filter": [exact, *([asker.typed()] if exact[0] == "{" and pick([0, 0, 1]) else [])]}
    search = within | {"q": asker.query()}
    matching = search | pick([asker.options(), asker.options(), {"like": [asker.id()]}])
    matching |= {"widen": exact[0] == "{" and pick([True, False])}
    ranking = search | asker.ranking() | {"k": 1000}
    return {
        ("get", "search"): matching | {"k": 1000, "explain": True, "days": True},
        ("post", "search"): ranking | {"filter": asker.filter()},
        ("post", "fuse"): search | {"rankings": [["x"]], "k": 1000},
        ("get", "search.csv"): ranking | {"sort": "id", "boost": None},
        ("get", "facets"): matching | {"field": asker.field()},
        ("get", "choices"): matching,
        ("get", "matches"): matching | {"id": asker.id()},
        ("get", "finish"): within | {"q": f"{asker.word()} {asker.word()[:4]}"},
        ("get", "complete"): within | {"prefix": asker.word()[:3]},
        ("get", "concordance"): search | {"sort": pick([None, asker.field()]), "k": 1000},
        ("get", "concordance.csv"): within | word,
        ("get", "document"): search | {"id": asker.id(), "tags": True},
        ("get", "fields"): within,
        ("get", "filter"): {"filter": pick([asker.typed()[:-1], asker.word()[:2], ""]), "within": exact},
        ("get", "senses"): within | word | {"clusters": True},
        ("get", "map"): within | word,
        ("get", "shares"): within | word | {"field": asker.field()},
        ("get", "shares.csv"): within | word | {"field": asker.field()},
        ("get", "ambiguous"): within | {"senses": True, "field": pick([None, asker.field()])},
    }


def test_http_shows_nothing_hidden(world):
    apps = {index: create_app(index) for index in (world.mixed, world.alone)}

    def ask(index, request):
        (method, operation), given = request
        given = {name: value for name, value in given.items() if value is not None}
        sent = {"params": given} if method == "get" else {"json": given}
        response = clients[index].request(method, f"/api/{operation}", **sent)
        assert response.status_code in (200, 400, 404), (request, response.text)
        if operation == "search.csv":
            return re.sub(r"(?m)^(\d+,[^,]*),[^,]*", r"\1", response.text)  # without the scores
        return response.text if operation.endswith(".csv") else response.json()

    asker = Asker(world, 2)
    with (
        TestClient(apps[world.mixed], base_url="http://localhost") as mixed,
        TestClient(apps[world.alone], base_url="http://localhost") as alone,
    ):
        clients = {world.mixed: mixed, world.alone: alone}
        for _ in range(REQUESTS // 12):
            for request in http_requests(asker).items():
                check(world, ask, request)


def test_every_operation_with_a_filter_is_among_those_checked(world):
    described = create_app(world.alone).openapi()
    with_filter = {
        (method, path.removeprefix("/api/"))
        for path, methods in described["paths"].items()
        for method, operation in methods.items()
        for body in re.findall(r"schemas/(\w+)", json.dumps(operation.get("requestBody"))) or [None]
        if "filter" in [parameter["name"] for parameter in operation.get("parameters", ())]
        or (body and "filter" in described["components"]["schemas"][body]["properties"])
    }
    assert with_filter == set(http_requests(Asker(world, 0)))


@pytest.mark.parametrize("is_fixed", [True, False])
def test_mcp_shows_nothing_hidden(world, is_fixed):
    mcp = pytest.importorskip("mcp")
    from senseir.integrations.mcp import mcp_server

    asker, requests = Asker(world, 3), []
    for _ in range(REQUESTS // 2):
        within = {"filter": asker.narrower() if is_fixed else asker.filter()}
        options = asker.pick(
            [{}, {"mode": "expanded"}, {"sort": [asker.field(), "id"]}, {"boost": asker.field()}]
        )
        search = ("search", within | options | {"query": asker.query(), "k": 100})
        others = [("senses", within | {"word": asker.word()}), ("fetch", within | {"id": asker.id()})]
        requests.append(asker.pick([search, search, *others]))

    async def session(index):
        async with mcp.Client(mcp_server(index, filter=OWN if is_fixed else None)) as client:
            results = [await client.call_tool(*request) for request in requests]
        return [result.structured_content or result.content[0].text for result in results]

    answers = {index: asyncio.run(session(index)) for index in (world.mixed, world.alone)}
    assert sum(isinstance(answer, dict) for answer in answers[world.mixed]) > len(requests) / 2
    for request in requests:
        check(world, lambda index, request: answers[index][requests.index(request)], request)


def test_the_planted_texts_do_show_without_a_filter(world):
    """Otherwise the other tests could not fail."""
    assert world.mixed.search(with_slip(word := world.planted["word"][0])).suggestion == word
    returned = json.dumps(world.mixed.search("crane", 1000).to_json())
    assert all(any(text in returned for text in texts) for texts in world.planted.values())


@pytest.mark.parametrize("mode", ["word", "sense", "combined"])
def test_a_filter_changes_no_score(world, mode):
    """The hidden word stays a clue to the other words' senses."""
    for form in ("crane W", "crane^2 W", "crane feather W"):
        query = form.replace("W", world.planted["word"][0])
        whole, own = (
            world.mixed.search(query, 1000, mode=mode, correct=False, filter=filter) for filter in (None, OWN)
        )
        scores = dict(zip(whole.ids, whole.scores, strict=True))
        assert own and own.scores == pytest.approx([scores[name] for name in own.ids])


def test_a_hidden_word_is_answered_like_one_that_no_document_has(world):
    """This also covers an index with senses, whose model knows the hidden word and what it is a clue to."""
    hidden, absent = world.planted["word"][0], "jyjyjyjyj"
    forms = [
        "W",
        "crane W",
        "+W crane",
        '"crane W"',
        "crane -W",
        "W#1",
        "crane#W",
        "=W",
        "W*",
        "title:W bank",
    ]
    options = [{}, {"mode": "sense"}, {"mode": "expanded"}, {"diversify": True}, {"as_you_type": True}]
    extras = {"filter": OWN, "count": None, "highlight": None}
    requests = [("search", form, own | extras) for form in forms for own in options]
    for call, form, own in [*requests, *((call, "W", {"filter": OWN}) for call in ("senses", "concordance"))]:
        one, other = (
            json.loads(
                json.dumps(in_python(world.mixed, (call, form.replace("W", word), own))).replace(word, "W")
            )
            for word in (hidden, absent)
        )
        if own.get("mode") in ("sense", "expanded"):  # their hits and added words follow from the scores
            one, other = ([answer[key] for key in ("senses", "suggestion")] for answer in (one, other))
        assert without_scores(one, False) == without_scores(other, False), (form, own)
