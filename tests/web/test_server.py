import gc
import socket
import weakref
from urllib.parse import urlsplit

from click.testing import CliRunner
from starlette.testclient import TestClient

from eval.speed.serving import crowd, serving
from senseir.cli import command
from senseir.web.api.parameters import MAX_ADDRESS_BYTES
from senseir.web.app import create_app
from tests.corpora import TINY, ambiguous_documents
from tests.topic_corpus import documents_with_topics


def test_each_request_sees_the_latest_commit(build, client_of):
    index = build(TINY)
    client = client_of(index)

    def found():
        return {hit["id"] for hit in client.get("/api/search?q=bank").json()["hits"]}

    assert found() == {"d1", "d2"}
    index.add([{"id": "d4", "text": "blood bank"}])
    index.delete("d1")
    assert found() == {"d2", "d4"}
    type(index).build([{"id": "new", "text": "bank"}], index.path, overwrite=True)
    assert found() == {"new"}


def test_labels_outlast_an_addition_but_not_an_edit(build, client_of, monkeypatch):
    index = build(ambiguous_documents())
    client = client_of(index)

    def labels():
        return [sense["label"] for sense in client.get("/api/senses?word=crane").json()["senses"]]

    before = labels()
    index.add([{"id": "new", "text": "A crane in the marsh."}])
    with monkeypatch.context() as patch:
        patch.delattr("senseir.lexicon.inventory.label_groups")
        assert labels() == before
    index.merge_senses("crane", 1, 2)
    assert labels() == [sense.label for sense in index.senses("crane")]


def test_labels_do_not_outlast_a_deletion(build, client_of):
    index = build(documents_with_topics())
    client = client_of(index)

    def label_words():
        senses = client.get("/api/senses?word=crane&examples=0").json()["senses"]
        return {word for sense in senses for word in sense["label"].split(", ")}

    word = min(label_words())
    index.delete(index.search(word, 1000, mode="word").ids)
    assert len(label_words()) > 4 and word not in label_words()


def test_a_replaced_commit_is_let_go(build, client_of):
    index = build(TINY)
    client, first = client_of(index), weakref.ref(index.snapshot)
    client.get("/api/search?q=bank")
    index.delete("d1")
    client.get("/api/search?q=bank")
    gc.collect()
    assert first() is None


def test_an_unreadable_index_is_reported_without_its_path_until_it_is_back(build, client_of, caplog):
    index = build(TINY)
    client, away = client_of(index), index.path.with_name("away")
    assert str(index.path) not in client.get("/api/info").text
    index.path.rename(away)
    response = client.get("/api/search?q=bank")
    assert response.status_code == 503
    assert str(index.path) not in response.text
    assert str(index.path) in caplog.text
    away.rename(index.path)
    assert client.get("/api/search?q=bank").status_code == 200


def test_a_port_in_use_is_a_plain_error(crane_index):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(command, ["serve", "--index", str(crane_index.path), "--port", port])
    assert result.exit_code == 1
    assert f"Cannot listen on 127.0.0.1, port {port}" in result.stderr
    assert "Choose another --port" in result.stderr


def test_two_workers_serve_many_clients_while_another_process_adds(build):
    index = build(TINY)
    with serving(index.path, "--workers", "2") as address:
        with socket.create_connection(("127.0.0.1", urlsplit(address).port), timeout=300) as connection:
            connection.sendall(b"GET / HTTP/1.1\r\nCookie: ".ljust(2 * MAX_ADDRESS_BYTES + 1, b"a"))
            assert connection.recv(100).startswith(b"HTTP/1.1 400")  # headers are not collected without end
        trial, added = crowd(address, index.path, ["bank", "river mud", "aple"], seconds=0)
    assert address.startswith("http://127.0.0.1:")
    assert (trial.errors, added) == ([], 3)
    assert trial.seconds


def test_the_servers_reranker_and_synonyms_apply_and_no_request_can_name_its_own(build):
    calls = []

    def prefers_mud(query, passages):
        calls.append(query)
        return [float("mud" in passage) for passage in passages]

    app = create_app(build(TINY), reranker=prefers_mud, synonyms={"credit": ["loan"]})
    client = TestClient(app, base_url="http://localhost")

    def found(asked):
        return [hit["id"] for hit in client.get(f"/api/search?mode=word&{asked}").json()["hits"]]

    assert found("q=credit+bank") == ["d1", "d2"]
    assert found("q=credit+bank&rerank=0") == found("q=credit+bank&as_you_type=1") == ["d2", "d1"]
    assert client.get("/api/facets?q=bank&field=title").is_success and len(calls) == 1
    assert client.get("/api/search?q=bank&reranker=some/model").status_code == 422
