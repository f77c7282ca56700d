import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir import Index
from senseir.web.pins import TypedQuery
from tests.topic_corpus import documents_with_topics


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
        assert pinned.clusters("crane").tolist() == crane_index.senses("crane")[1].marks.tolist()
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


@pytest.fixture(scope="module")
def with_topics(tmp_path_factory):
    return Index.build(documents_with_topics(), tmp_path_factory.mktemp("topics"))


@pytest.fixture
def get(with_topics, client_of):
    client = client_of(with_topics)
    return lambda operation, **parameters: client.get(f"/api/{operation}", params=parameters).json()


def test_a_word_with_one_sense_is_offered_its_topics(get):
    offered = get("choices", q="winter")
    assert (offered["word"], offered["senses"]) == ("winter", [])
    assert [(own["query"], own["count"]) for own in offered["topics"]] == [
        ("winter#1.1", 120),
        ("winter#1.2", 120),
    ]
    chosen = get("choices", q="winter#1.2")
    assert ([own["pinned"] for own in chosen["topics"]], chosen["unpinned"]) == ([False, True], "winter")
    assert [(pin["topic"], pin["label"]) for pin in chosen["pins"]] == [(2, offered["topics"][1]["label"])]


def test_senses_come_before_topics_and_a_pinned_sense_opens_its_own(get):
    offered = get("choices", q="winter crane")
    assert (offered["word"], offered["words"], offered["topics"]) == ("crane", ["winter", "crane"], [])
    assert [own["query"] for own in get("choices", q="crane#2")["topics"]] == ["crane#2.1", "crane#2.2"]
    both = get("choices", q="crane#1,2.1")
    assert ([own["pinned"] for own in both["senses"]], both["plain"]) == ([True, False], "crane")
    assert [(pin["sense"], pin["topic"]) for pin in both["pins"]] == [(1, None), (2, 1)]


def test_choices_under_a_filter_are_made_of_the_documents_that_pass(get):
    offered = get("choices", q="crane", filter="kind=machine")
    assert offered["senses"] == []
    assert {own["example"]["fields"]["subject"] for own in offered["topics"]} == {"port", "city"}
    assert get("choices", q="winter", filter="kind=machine")["word"] is None


def test_the_word_routes_take_a_topic_and_a_filter(get):
    [sense] = get("senses", word="crane", sense="2.1", filter="year=1990")["senses"]
    [topic] = sense["topics"]
    assert (topic["pin"], topic["count"]) == ("crane#2.1", 40)
    assert get("concordance", word="crane", sense="2.1", filter="year=1990")["total"] == topic["uses"]
    [row] = get("shares", word="crane", field="year", topics=True, filter="year=1990")["values"]
    assert (row["uses"]["2.1"], row["shares"]["2.1"]) == (topic["uses"], topic["share"])
    points = get("map", word="crane", filter="subject=zoo")["points"]
    assert {point["line"]["fields"]["subject"] for point in points} == {"zoo"}


def test_a_choice_can_be_added_to_those_that_are_pinned_and_taken_from_them(get):
    def toggled(query, kind):
        return [own["toggled"] for own in get("choices", q=query)[kind]]

    assert toggled("crane#1", "senses") == ["crane", "crane#1,2"]
    assert toggled("crane#1,2", "senses") == ["crane#2", "crane#1"]
    assert toggled("crane#2.1", "senses") == ["crane#1,2.1", "crane#2"]
    assert toggled("crane#2.1", "topics") == ["crane", "crane#2"]


@pytest.mark.parametrize(("written", "typed"), [("t", "AT&T"), ("us", "U.S."), ("us", "US"), ("pg", "pg&e")])
def test_an_abbreviation_is_offered_no_senses_unless_it_is_pinned(tmp_path, client_of, written, typed):
    documents = [{"id": str(n), "text": f"{typed} {cue}"} for n, cue in enumerate(["phone", "ship"] * 3)]
    labels = tmp_path / "labels.csv"
    labels.write_text(f"word,sense,text\n{written},a,{typed} phone\n{written},b,{typed} ship\n")
    client = client_of(Index.build(documents, tmp_path / "index", labelled=labels))
    assert client.get("/api/choices", params={"q": typed}).json()["word"] is None
    assert client.get("/api/choices", params={"q": f"{written}#1"}).json()["word"] == written
