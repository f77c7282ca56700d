import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from senseir import Index
from senseir.cli import command
from senseir.web.api.edits import Edited, Previewed
from senseir.web.app import create_app
from tests.corpora import ambiguous_documents

WITH_CRANE = next(document["id"] for document in ambiguous_documents() if "crane" in document["text"])
RENAME = {"word": "crane", "sense": 1, "name": "first"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return Index.build(ambiguous_documents(), tmp_path_factory.mktemp("edited"))


def editor(index, address="127.0.0.1", host="localhost:8000"):
    app = create_app(index, ["*"], edit=True)
    return TestClient(app, base_url=f"http://{host}", client=(address, 50000))


def stored(index):
    return [(sense.number, sense.name, sense.uses) for sense in Index.open(index.path).senses("crane")]


@pytest.mark.parametrize(
    ("operation", "body"),
    [
        ("rename_sense", RENAME),
        ("merge_senses", {"kept": 1, "absorbed": "2"}),
        ("split_sense", {"sense": 1}),
        ("create_sense", {"name": "marsh", "texts": ["A crane in the marsh wetland nest."]}),
        ("move_uses", {"uses": [{"id": WITH_CRANE}], "sense": None}),
        ("move_uses", {"uses": [{"id": WITH_CRANE}], "sense": None, "follow": True}),
        ("move_uses", {"query": '"crane nest"', "filter": {"year": {"gte": 1991}}, "sense": None}),
        ("move_clusters", {"clusters": [0], "sense": None}),
    ],
)
def test_an_edit_answers_with_the_number_that_undoes_it(index, operation, body):
    client, before = editor(index), stored(index)
    headers = {"Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-origin"}
    response = client.post(f"/api/{operation}", json=body | {"word": "crane"}, headers=headers)
    done = Edited.model_validate_json(response.content)
    assert done.notes and stored(index) != before
    assert client.post("/api/undo_sense_edit", json={"word": "crane", "number": done.edit}).status_code == 200
    assert stored(index) == before


@pytest.mark.parametrize(
    ("where", "headers", "status"),
    [
        ({}, {"Origin": "https://elsewhere.example"}, 403),
        ({}, {"Origin": "http://localhost:3000"}, 403),
        ({}, {"Origin": "null"}, 403),
        ({}, {"Sec-Fetch-Site": "same-site"}, 403),
        ({}, {"X-Forwarded-For": "192.0.2.1"}, 403),
        ({}, {"Content-Type": "text/plain"}, 415),
        ({"address": "192.0.2.1"}, {}, 403),
        ({"host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}, 403),
    ],
)
def test_only_our_own_page_on_this_machine_can_edit(index, where, headers, status):
    before = stored(index)
    assert (
        editor(index, **where).post("/api/rename_sense", json=RENAME, headers=headers).status_code == status
    )
    assert stored(index) == before


def test_editing_is_off_by_default(client, ask):
    assert client.post("/api/rename_sense", json=RENAME).status_code == 404
    assert ask("info")["editable"] is False


def test_a_server_that_others_could_reach_refuses_to_edit(index):
    options = ["--edit", "--port", "0", "--allow-host", "search.example"]
    result = CliRunner().invoke(command, ["serve", "--index", str(index.path), *options])
    assert result.exit_code == 2 and "--edit serves only this machine" in result.stderr


def test_a_preview_changes_nothing_and_a_stale_client_is_refused(index):
    client, before = editor(index), stored(index)
    move = {"word": "crane", "query": '"crane nest"', "sense": None}
    preview = Previewed.model_validate_json(
        client.post("/api/preview_move", json=move | {"limit": 1}).content
    )
    assert (len(preview.named.lines), preview.followers.total, stored(index)) == (1, 0, before)
    done = client.post(
        "/api/move_uses", json=move | {"generation": preview.generation, "last_edit": 0}
    ).json()
    assert stored(index)[-1][2] == preview.named.total
    for stale in ({"generation": preview.generation}, {"last_edit": 0}):
        assert client.post("/api/undo_sense_edit", json={"word": "crane"} | stale).status_code == 409
    fresh = {"word": "crane", "generation": done["generation"], "last_edit": done["edit"]}
    assert (client.post("/api/undo_sense_edit", json=fresh).status_code, stored(index)) == (200, before)


def test_a_topic_can_be_promoted(build):
    client = editor(build(ambiguous_documents()))
    client.post("/api/merge_senses", json={"word": "crane", "kept": 1, "absorbed": 2})
    done = client.post("/api/promote_topic", json={"word": "crane", "topic": "1.1", "name": "part"}).json()
    assert (done["edit"], done["sense"]) == (2, 3)
