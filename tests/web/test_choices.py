import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.web.pins import TypedQuery


@pytest.mark.parametrize(
    ("query", "pinned"),
    [
        ("crane", "crane#1"),
        ("Cranes,", "Cranes#1,"),
        ("crane  nest", "+crane#1  nest"),
        ("+crane nest", "+crane#1 nest"),
        ("crane -nest", "crane#1 -nest"),
        ('"the crane"~2', '"the crane#1"~2'),
        ("title:crane -mud fea*", "+title:crane#1 -mud fea*"),
        ("=crane^2 nest", "+=crane#1^2 nest"),
        ("(crane OR heron) AND nest NOT crane*", "(crane#1 OR heron) AND nest NOT crane*"),
        ("crane AND nest", "crane#1 AND nest"),
        ("crane/heron", "crane/heron +crane#1"),
    ],
)
def test_a_choice_pins_the_word_and_undoing_it_gives_back_what_was_typed(ask, query, pinned):
    offered = ask("choices", q=query, word=(word := "cranes" if "Cranes" in query else "crane"))
    assert offered["senses"][0]["query"] == pinned
    chosen = ask("choices", q=pinned, plus=[word] * offered["adds_plus"])
    assert [sense["number"] for sense in chosen["senses"] if sense["pinned"]] == [1]
    assert (chosen["unpinned"], chosen["plain"], chosen["adds_plus"]) == (query, query, offered["adds_plus"])


PIECES = [
    "crane",
    "nest",
    " ",
    " ",
    " OR ",
    " AND ",
    " NOT ",
    "(",
    ")",
    "+",
    "-",
    "*",
    "title:",
    '"',
    "^2",
    ",",
]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_query_survives_a_pin_and_its_removal(crane_index, text):
    query = TypedQuery(crane_index.reader, text := f"{text} crane {text}")
    pinned = TypedQuery(crane_index.reader, query.pinned("crane", 2))
    if "crane" in query.words():
        assert pinned.senses("crane") == [2]
        assert pinned.unpinned("crane", ["crane"] * query.needs_plus("crane")) == text


@pytest.mark.parametrize("query", ["crane", "crane#1", "crane nest steel", "crane -nest", '"the crane"'])
@pytest.mark.parametrize("settings", [{}, {"filter": "year=1993"}, {"mode": "sense"}])
def test_a_choice_finds_as_many_documents_as_it_promises_all_in_its_sense(ask, crane_index, query, settings):
    senses = ask("choices", q=query, word="crane", **settings)["senses"]
    assert len(senses) > 1 and (settings or any(sense["count"] for sense in senses))
    for sense in senses:
        hits = ask("search", q=sense["query"], k=1000, **settings)["hits"]
        assert len(hits) == sense["count"]
        tags = (tag for hit in hits for tag in crane_index.tag_document(hit["id"]))
        assert {tag.sense for tag in tags if tag.word.lower() == "crane"} <= {sense["number"]}


def test_the_word_asked_for_comes_before_the_pinned_one(ask):
    assert ask("choices", q="crane bank#1")["word"] == "bank"
    offered = ask("choices", q="crane bank#1", word="crane")
    assert (offered["words"], offered["word"]) == (["crane", "bank"], "crane")


@pytest.mark.parametrize("query", ["", "the", "zzz", "-crane", "crane*"])
def test_nothing_is_offered_without_an_ambiguous_word_to_search_for(ask, query):
    assert ask("choices", q=query)["senses"] == []
