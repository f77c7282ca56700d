import json
import socket

import pytest
from click.testing import CliRunner

from senseir import StorageError, UsageError
from senseir.cli import command
from senseir.search.encoding.encoder import Encoder
from tests.corpora import TINY, ambiguous_documents

opensearchpy = pytest.importorskip("opensearchpy")

from senseir.integrations.opensearch import OpenSearchSearcher, connect, load, loading  # noqa: E402

server = pytest.mark.server

PRECISION = 2**-8  # a rank feature keeps nine significant bits


@pytest.fixture
def place(opensearch_url, monkeypatch):
    """A client and an unused name."""
    monkeypatch.setattr(loading, "_PAUSES", (0, 0, 0))
    return connect(opensearch_url)


def scores(hits):
    return {hit.id: hit.score for hit in hits}


def assert_scores_alike(searcher, index, query, k=1000):
    expected = scores(index.search(query, k, mode="combined", similarity=searcher.encoder.options.similarity))
    assert expected and scores(searcher.search(query, k)) == pytest.approx(expected, rel=PRECISION)


def indexes_behind(client, name):
    return set(client.indices.get(index=f"{name}*"))


def refuse_some(monkeypatch, client, status, refused):
    """Keep the actions for which refused(round, id) holds from the server. Return the ids of each round."""
    bulk, rounds = client.bulk, []

    def flaky(body):
        lines = body.splitlines()
        pairs = {json.loads(head)["index"]["_id"]: f"{head}\n{source}\n" for head, source in batched(lines)}
        rounds.append(list(pairs))
        taken = {name: pair for name, pair in pairs.items() if not refused(len(rounds), name)}
        answers = dict(zip(taken, bulk(body="".join(taken.values()))["items"] if taken else [], strict=True))
        refusal = {"index": {"status": status, "error": {"reason": "not now"}}}
        return {"items": [answers.get(name) or dict(refusal) for name in pairs]}

    def batched(lines):
        return zip(lines[::2], lines[1::2], strict=True)

    monkeypatch.setattr(client, "bulk", flaky)
    return rounds


@server
@pytest.mark.parametrize("similarity", ["bm25", "cosine"])
def test_two_shards_score_as_the_index_does(crane_index, opensearch_url, place, tmp_path, similarity):
    arguments = ["--opensearch", opensearch_url, "--shards", "2", "--similarity", similarity]
    arguments += ["--index", str(crane_index.path), "--encoder", str(tmp_path)]
    result = CliRunner().invoke(command, ["export", *arguments])
    assert result.exit_code == 0 and "Loaded 400 documents" in result.stderr, result.output
    client, name = place
    shards = client.cat.shards(index=name, format="json")
    assert [int(shard["docs"]) > 100 for shard in shards if shard["prirep"] == "p"] == [True, True]
    searcher = OpenSearchSearcher(Encoder.load(tmp_path, similarity=similarity), client, name)
    for query in ("crane", "crane nest", "bank loan steel", "crane#1", "title:crane wing"):
        assert_scores_alike(searcher, crane_index, query)
    assert searcher.search("the of") == []


@server
def test_hits_have_their_documents_and_can_be_filtered(crane_index, place):
    load(crane_index.encoder(), *place)
    searcher = OpenSearchSearcher(crane_index.encoder(), *place)
    wanted = [{"term": {"keywords.topic": "machine"}}, {"range": {"numbers.year": {"gte": 1999}}}]
    hits = searcher.search("crane", 100, filter={"bool": {"filter": wanted}})
    expected = crane_index.search("crane", 100, mode="combined", filter={"topic": "machine", "year": 1999})
    assert hits and {(h.id, h.title, h.text, *sorted(h.fields.items())) for h in hits} == {
        (h.id, h.title, h.text, *sorted(h.fields.items())) for h in expected
    }


@server
def test_a_query_past_the_limit_on_clauses_keeps_its_scores(build, place):
    words = [f"word{number}" for number in range(1_500)]
    documents = ambiguous_documents(50)
    for number, document in enumerate(documents):
        document["text"] += " " + " ".join(words[number::200])
    index, query = build(documents), " ".join([*words, "crane nest"])
    load(index.encoder(), *place, shards=2)
    assert_scores_alike(OpenSearchSearcher(index.encoder(), *place), index, query)
    assert_scores_alike(OpenSearchSearcher(index.encoder(), *place, max_clauses=3), index, "crane bank nest")
    with pytest.raises(StorageError, match=r"(?i)clause"):
        OpenSearchSearcher(index.encoder(), *place, max_clauses=2_000).search(query)


@server
def test_awkward_ids_terms_and_fields_arrive_whole(build, place):
    documents = [
        {"id": "x" * 600 + "1", "text": "release 3.5 東京", "size": 3, "a.b": "dotted", "_id2": True},
        {"id": "x" * 600 + "2", "text": "release 3_5 3,5", "size": "large", "a": {"b": [1, None]}},
        {"id": "a/b #1", "text": "release " + "long" * 10_000, "size": {"cm": 2.5}, "note": "é" * 20_000},
        {"id": "empty", "text": ""},
    ]
    index = build(documents)
    assert load(index.encoder(), *place) == 4
    searcher = OpenSearchSearcher(index.encoder(), *place)
    for query in ("3.5", "東京", "release"):
        assert_scores_alike(searcher, index, query)
    assert {h.id: h.fields for h in searcher.search("release")} == {
        h.id: h.fields for h in index.search("release")
    }


@server
def test_only_what_a_busy_server_refused_is_sent_again(crane_index, place, monkeypatch):
    rounds = refuse_some(monkeypatch, place[0], 429, lambda turn, name: turn < 3 and name.startswith("bird"))
    assert load(crane_index.encoder(), *place) == 400
    assert list(map(len, rounds)) == [400, 100, 100]


@server
def test_a_lost_answer_makes_no_duplicates(crane_index, place, monkeypatch):
    bulk, calls = place[0].bulk, []

    def lose_the_first_answer(body):
        calls.append(bulk(body=body))
        if len(calls) == 1:
            raise opensearchpy.ConnectionTimeout("TIMEOUT", "no answer", TimeoutError())
        return calls[-1]

    monkeypatch.setattr(place[0], "bulk", lose_the_first_answer)
    assert (load(crane_index.encoder(), *place), len(calls)) == (400, 2)


@server
@pytest.mark.parametrize(("status", "tries"), [(400, 1), (429, 4)])
def test_a_failed_export_leaves_the_earlier_one(crane_index, build, place, monkeypatch, status, tries):
    earlier = build(TINY)
    load(earlier.encoder(), *place)
    before = indexes_behind(*place)
    rounds = refuse_some(monkeypatch, place[0], status, lambda _, name: name == "river-7")
    with pytest.raises(StorageError, match="'river-7': not now"):
        load(crane_index.encoder(), *place, overwrite=True)
    assert len(rounds) == tries and indexes_behind(*place) == before
    assert_scores_alike(OpenSearchSearcher(earlier.encoder(), *place), earlier, "bank")


@server
def test_an_export_is_replaced_only_on_request_and_then_refuses_the_old_encoder(crane_index, build, place):
    old = build(TINY).encoder()
    with pytest.raises(StorageError, match="does not exist"):
        OpenSearchSearcher(old, *place)
    load(old, *place)
    with pytest.raises(StorageError, match="--overwrite"):
        load(crane_index.encoder(), *place)
    load(crane_index.encoder(), *place, overwrite=True)
    assert len(indexes_behind(*place)) == 1
    with pytest.raises(StorageError, match="other senses"):
        OpenSearchSearcher(old, *place)


@server
def test_an_index_that_is_no_export_is_never_replaced(crane_index, place):
    client, name = place
    client.indices.create(index=name)
    with pytest.raises(StorageError, match="not an export"):
        load(crane_index.encoder(), client, name, overwrite=True)
    assert indexes_behind(client, name) == {name}


@pytest.mark.parametrize("name", ["news*", "a,b", "_all", ""])
def test_a_name_that_could_mean_several_indexes_is_refused(crane_index, name):
    with pytest.raises(UsageError, match="wildcards"):
        load(crane_index.encoder(), None, name, overwrite=True)


@pytest.mark.parametrize(
    "url",
    [
        "search.invalid:9200/news",
        "https://me:secret@search.invalid:9200",
        "https://me:secret/1@search.invalid/news",
        "http://me:secret@search.invalid/news",
    ],
)
def test_a_wrong_or_unsafe_address_is_refused_without_showing_the_password(url):
    with pytest.raises(UsageError, match="https://") as raised:
        connect(url)
    assert "secret" not in str(raised.value)


def test_a_server_that_is_down_is_a_plain_error(crane_index):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/news"
        result = CliRunner().invoke(
            command, ["export", "--index", str(crane_index.path), "--opensearch", url]
        )
    assert result.exit_code == 1 and "Check the address" in result.stderr and "secret" not in result.output


@server
def test_a_running_searcher_never_scores_another_encoders_export(crane_index, build, place):
    old = build(ambiguous_documents(50))
    load(old.encoder(), *place)
    searcher = OpenSearchSearcher(old.encoder(), *place)
    old.add([{"id": "new", "text": "zebra"}])  # the senses stay, so the searcher goes on
    load(old.encoder(), *place, overwrite=True)
    assert searcher.search("crane nest")
    load(crane_index.encoder(), *place, overwrite=True)
    with pytest.raises(StorageError, match="other senses"):
        searcher.search("crane nest")
    assert not place[0].search(index=place[1], body=searcher.body("crane nest"))["hits"]["hits"]


@server
def test_vectors_survive_an_update_and_a_reindex(build, place):
    (client, name), index = place, build(TINY)
    load(index.encoder(), client, name)
    client.update(index=name, id="d1", body={"doc": {"keywords": {"seen": "yes"}}}, refresh=True)
    assert_scores_alike(OpenSearchSearcher(index.encoder(), client, name), index, "bank")
    [mappings] = client.indices.get_mapping(index=name).values()
    client.indices.create(index=f"{name}-copy", body=mappings)
    client.reindex(body={"source": {"index": name}, "dest": {"index": f"{name}-copy"}}, refresh=True)
    assert_scores_alike(OpenSearchSearcher(index.encoder(), client, f"{name}-copy"), index, "bank")


@server
@pytest.mark.parametrize("first", [1_234_567_890_123_456_789, 9_934_567_890_123_456_789, -(2**62)])
def test_long_integers_are_told_apart(build, place, first):
    index = build([{"id": str(step), "text": "bank", "tweet": first + step} for step in range(3)])
    load(index.encoder(), *place)
    searcher = OpenSearchSearcher(index.encoder(), *place)
    for wanted in ({"term": {"numbers.tweet": first + 2}}, {"range": {"numbers.tweet": {"gt": first + 1}}}):
        assert [(hit.id, hit.fields) for hit in searcher.search("bank", filter=wanted)] == [
            ("2", {"tweet": first + 2})
        ]


@server
def test_terms_and_fields_that_differ_by_a_dot_stay_apart(build, place):
    index = build(
        [{"id": "dot", "text": "pi 3.14", "a": {"b": 1}}, {"id": "bar", "text": "pi 3_14", "a_b": 1}]
    )
    load(index.encoder(), *place)
    searcher = OpenSearchSearcher(index.encoder(), *place)
    assert_scores_alike(searcher, index, "3.14")
    for query, expected in (("3.14", "dot"), ("3_14", "bar")):
        assert searcher.search(query, mode="context")[0].id == expected
    for name, expected in (("a_b", "bar"), ("a%2Eb", "dot")):
        assert [hit.id for hit in searcher.search("pi", filter={"term": {f"numbers.{name}": 1}})] == [
            expected
        ]


@server
def test_hundreds_of_numeric_fields_can_be_filtered(build, place):
    index = build([{"id": str(n), "text": "bank", **{f"f{m}": m + n for m in range(600)}} for n in range(2)])
    load(index.encoder(), *place)
    hits = OpenSearchSearcher(index.encoder(), *place).search("bank", filter={"term": {"numbers.f599": 600}})
    assert [hit.id for hit in hits] == ["1"]


@server
def test_context_mode_ranks_as_the_index_does_and_passages_can_be_served(
    crane_index, manual, place, tmp_path
):
    for index in (crane_index, manual):
        index.encoder().save(tmp_path)
        load(index.encoder(), *place, overwrite=True)
        searcher = OpenSearchSearcher(Encoder.load(tmp_path), *place)
        for query, k in (("crane nest", 10), ("machine notes zebra1", 30), ("zzz", 10)):
            expected = index.search(query, k, mode="context", correct=False)
            found = searcher.search(query, k, mode="context")
            assert [hit.score for hit in found] == pytest.approx(expected.scores, rel=0.02)
    load(manual.encoder(unit="passage"), *place, overwrite=True)
    for mode in ("combined", "context"):
        hits = searcher.search("winch", 5, mode=mode)
        assert [hit.passage["anchor"] for hit in hits] == ["machine-notes"] * 5
