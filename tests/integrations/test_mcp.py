import asyncio

import pytest

from senseir import Index

mcp = pytest.importorskip("mcp")

from senseir.integrations.mcp import mcp_server  # noqa: E402
from tests.topic_corpus import documents_with_topics  # noqa: E402


@pytest.fixture
def call(crane_index):
    """Call a tool through a real client. The docs' example covers standard input and output."""

    def call_tool(tool, index=crane_index, **arguments):
        async def session():
            async with mcp.Client(mcp_server(index)) as client:
                return await client.call_tool(tool, arguments)

        return asyncio.run(session())

    return call_tool


def test_the_tools_are_search_senses_and_fetch_and_only_read(crane_index):
    tools = asyncio.run(mcp_server(crane_index).list_tools())
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
        ["search", "senses", "fetch"], True
    )


def test_a_listed_sense_can_be_pinned_and_its_hits_fetched(call, crane_index):
    senses = call("senses", word="cranes").structured_content["senses"]
    assert [sense["label"] for sense in senses] == [sense.label for sense in crane_index.senses("crane")]
    query = f"crane#{senses[-1]['number']}"
    hits = call("search", query=query, k=3, offset=1, filter={"year": 1995}).structured_content["hits"]
    assert [hit["id"] for hit in hits] == crane_index.search(
        query, 3, offset=1, filter={"year": 1995}, unit="passage"
    ).ids
    assert (
        call("fetch", id=hits[0]["id"]).structured_content["text"] == crane_index.get(hits[0]["id"])["text"]
    )


def test_a_listed_topic_can_be_pinned(call, build):
    index = build(documents_with_topics())
    [sense] = call("senses", index, word="winter").structured_content["senses"]
    hits = call("search", index, query=sense["topics"][1]["pin"], k=100).structured_content["hits"]
    assert not sense["label"] and len(hits) == 100 and len({hit["id"].split("-")[0] for hit in hits}) == 1


def test_hits_are_passages_that_can_be_cited_and_read_on_from(call, manual):
    hits = call("search", manual, query="winch", k=5).structured_content["hits"]
    assert len(hits) == 5 > len({hit["source"] for hit in hits})
    for hit in hits:
        assert hit["heading"].endswith("> Machine notes") and len(hit["text"]) == hit["end"] - hit["start"]
    onward = call("fetch", manual, id=hits[0]["id"], offset=hits[0]["start"]).structured_content
    assert onward["text"].startswith(hits[0]["text"])


def test_a_long_text_comes_in_pages_and_from_the_latest_commit(call, build):
    index, text = build({"a": "mud"}), "é river " * 4_000
    Index.open(index.path).add([{"id": "long", "text": text, "year": 1998}])
    first = call("fetch", index, id="long").structured_content
    second = call("fetch", index, id="long", offset=first["next_offset"]).structured_content
    assert (first["text"] + second["text"], second["next_offset"]) == (text, None)
    assert first["fields"] == {"year": 1998}


def test_a_huge_title_or_field_is_cut_short_and_can_be_read_in_pages(call, build):
    huge = {"title": "bank " * 100_000, "blob": "z" * 500_000, "tags": ["tag"] * 100_000}
    index = build([{"id": "a", "text": "bank " + "x" * 100_000, "year": 1998, **huge}])
    fetched, found = call("fetch", index, id="a"), call("search", index, query="bank " * 30_000)
    assert len(fetched.content[0].text) < 25_000 and len(found.content[0].text) < 10_000
    assert fetched.structured_content["fields"] == {"year": 1998}
    assert fetched.structured_content["omitted_fields"] == ["blob", "tags"]
    last = call("fetch", index, id="a", field="blob", offset=499_990).structured_content
    assert (last["text"], last["next_offset"]) == ("z" * 10, None)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("fetch", {"id": "nothing"}, "no document"),
        ("search", {"query": "crane", "k": 10**6}, "100"),
        ("search", {"query": "crane " * 10**6}, "characters"),
    ],
)
def test_a_bad_call_tells_the_assistant_what_was_wrong(call, tool, arguments, message):
    result = call(tool, **arguments)
    assert result.is_error and message in result.content[0].text
