import re
from pathlib import Path

import pytest

import senseir.web
from senseir.errors import UsageError
from senseir.web.api.parameters import MAX_ADDRESS_BYTES, MAX_BODY_BYTES, MAX_TEXT
from senseir.web.server import accepted_hosts


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1:8000", 200),
        ("[::1]:8000", 200),
        ("elsewhere.example", 400),
        ("localhost.elsewhere.example", 400),
        ("127.0.0.1.elsewhere.example:8000", 400),
        ("", 400),
    ],
)
@pytest.mark.parametrize("path", ["/", "/api/info", "/static/main.js"])
def test_only_loopback_names_are_answered(client, path, host, status):
    assert client.get(path, headers={"Host": host}).status_code == status


def test_other_names_are_answered_when_given_or_beyond_loopback(client_of, crane_index):
    def status(address, *names):
        client = client_of(crane_index, accepted_hosts(address, address, names))
        return client.get("/api/info", headers={"Host": "search.example"}).status_code

    assert [status("127.0.0.1"), status("::1"), status("0.0.0.0", "other.example")] == [400] * 3
    assert [status("127.0.0.1", "search.example"), status("::1", "*.example"), status("0.0.0.0")] == [200] * 3


@pytest.mark.parametrize("name", ["search.example:443", "https://search.example", "*", ""])
def test_a_name_that_is_no_host_is_refused(name):
    with pytest.raises(UsageError, match="--allow-host takes a name"):
        accepted_hosts("127.0.0.1", "127.0.0.1", [name])


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("search", 400, "Give a query"),
        ("search?q=a&k=1001", 422, "k: Input should be less than or equal to 1000"),
        ("search?q=a&k=-1", 422, "k: "),
        ("search?q=a&offset=10001", 422, "offset: "),
        ("search?q=a&mode=best", 422, "'combined'"),
        ("search?q=a&k1=nan", 400, "k1 must be a number"),
        ("search?q=a&filters=year=1998", 422, "filters: There is no such parameter"),
        ("search?q=a&filter=year", 400, "Write FIELD=VALUE"),
        ("search?like=nothing", 400, "no document with the id 'nothing'"),
        pytest.param("search?q=" + "a" * 2001, 422, "at most 2000 characters", id="long query"),
        pytest.param("search?like=" + "a" * MAX_ADDRESS_BYTES, 414, "Shorten it", id="long address"),
        ("concordance.csv?word=crane&sense=99", 400, "has no sense '99'"),
        ("shares?word=crane&field=colour", 400, "No document has the field 'colour'"),
        ("map?word=crane&k=1001", 422, "k: "),
        ("document?id=nothing", 404, "no document with the id 'nothing'"),
    ],
)
def test_a_bad_request_is_told_what_is_wrong(client, address, status, said):
    response = client.get(f"/api/{address}")
    assert response.status_code == status
    assert said in response.json()["detail"]


@pytest.mark.parametrize(
    "text", ["%00", "%ED%A0%80", "%FF", "%22", "%23%2A", "+", "%F0%9F%98%80", "crane%23%C2%B2"]
)
def test_odd_text_is_answered(client, text):
    for address in ("search?q=", "choices?q=", "complete?prefix=", "senses?word=", "document?id=bird-1&q="):
        assert client.get(f"/api/{address}{text}").status_code == 200


def test_bodies_are_limited_whether_or_not_they_state_their_length(client):
    def status(content):
        return client.post(
            "/api/tag", content=content, headers={"Content-Type": "application/json"}
        ).status_code

    assert status(b" " * (MAX_BODY_BYTES + 1)) == status(iter([b" " * MAX_BODY_BYTES, b" "])) == 413
    assert status(b'{"text": "%s"}' % (b"a" * (MAX_TEXT + 1))) == 422
    assert status(b"{") == status(b'{"text": "\\ud800"}') == 422


def test_nothing_can_be_changed(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert [path for path, methods in paths.items() if set(methods) != {"get"}] == [
        "/api/search",
        "/api/fuse",
        "/api/tag",
    ]
    for method in ("PUT", "DELETE", "POST"):
        assert client.request(method, "/api/document?id=bird-1").status_code == 405


def test_only_the_pages_own_files_are_served(client):
    assert client.get("/static/main.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    "path", ["/", "/word", "/docs", "/api/info", "/api/search", "/static/icon.svg", "/nothing"]
)
def test_every_response_forbids_inline_and_foreign_content(client, path):
    headers = client.get(path, headers={"Origin": "https://elsewhere.example"}).headers
    policy = dict(rule.split(maxsplit=1) for rule in headers["content-security-policy"].split("; "))
    assert (policy["default-src"], policy["script-src"], policy["trusted-types"]) == (
        "'none'",
        "'self'",
        "'none'",
    )
    assert headers["x-content-type-options"] == "nosniff"
    assert "access-control-allow-origin" not in headers


def test_the_page_names_no_outside_address():
    files = Path(senseir.web.__file__).with_name("static").rglob("*.*")
    named = {url for file in files for url in re.findall(r"https?://[\w./]+", file.read_text("utf-8"))}
    assert named == {"http://www.w3.org/2000/svg"}  # a namespace, which is never fetched
