import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseir import Index
from tests.corpora import ambiguous_documents

FILLER = "Lorem ipsum dolor sit amet, consectetur élit. " * 12
MANUAL = (
    f"# Birds\n\n{FILLER}\n\n## Herons\n\nThe grey heron wades. {FILLER}\n\n"
    f"## Egrets\n\nAn egret is a heron, and a heron is grey. One heron! {FILLER}\n\n"
    f"# Bands\n\nThe Who played getUserName. {FILLER}"
)
MODES = ["word", "combined", "context", "expanded"]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [
        {"id": "manual", "title": "Field guide", "text": MANUAL},
        {"id": "note", "text": "A heron."},
        {"id": "bare", "title": "Stork", "text": ""},
    ]
    return Index.build(documents, tmp_path_factory.mktemp("passages"))


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize("mode", MODES[:3])
@pytest.mark.parametrize(
    ("query", "heading", "words"),
    [("egret", ("Birds", "Egrets"), ["Egrets", "egret"]),
     ('"grey heron"', ("Birds", "Herons"), ["grey", "heron"]),
     ('"The Who"', ("Bands",), ["The", "Who"]), ("wad*", ("Birds", "Herons"), ["wades"]),
     ("user", ("Bands",), ["getUserName"]), ("guide", ("Birds",), [])],
)  # fmt: skip
def test_a_hit_has_its_best_passage_and_a_snippet_from_it(index, mode, query, heading, words):
    [hit] = index.search(query, mode=mode)
    passage = hit.passage
    assert (
        passage.heading == heading
        and passage.text == hit.text[passage.start : passage.end]
        and marked(hit) == words
    )
    assert hit.to_json()["passage"]["text"] == passage.text


def test_a_document_without_text_has_an_empty_passage(index):
    for unit in ("document", "passage"):
        [hit] = index.search("stork", unit=unit)
        assert (hit.passage.text, hit.snippet, hit.title, hit.title_highlights) == ("", "", "Stork", [(0, 5)])


@pytest.mark.parametrize("mode", MODES[:3])
def test_passages_can_be_the_hits(index, mode):
    results = index.search("heron", unit="passage", mode=mode)
    assert sorted(results.passage_ids) == ["manual#1", "manual#2", "note#0"] and results.total == 2
    assert index.search('"grey heron"', unit="passage", mode=mode).passage_ids == ["manual#1"]
    for hit in results:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)


@pytest.mark.parametrize("mode", MODES)
def test_a_short_list_of_passages_starts_a_longer_one(build, mode):
    index = build(
        {
            str(n): f"# One\n\n{'heron ' * (n % 7 + 1)}{FILLER}\n\n# Two\n\nheron {'mud ' * (n % 50)}{FILLER}"
            for n in range(150)
        },
        senses=False,
    )
    longest = index.search("heron", 1000, unit="passage", mode=mode)
    assert len(set(longest.passage_ids)) == 300 and longest.scores == sorted(longest.scores, reverse=True)
    for k in (1, 20, 21, 100, 101):
        assert index.search("heron", k, unit="passage", mode=mode).passage_ids == longest.passage_ids[:k]


@pytest.mark.parametrize("mode", MODES[:3])
def test_under_a_pin_the_snippet_shows_that_sense(build, mode):
    documents = list(ambiguous_documents())
    parts = {
        topic: " ".join([d["text"] for d in documents if d["topic"] == topic][:4])
        for topic in ("bird", "machine")
    }
    index = build(
        [
            *documents,
            {"id": "both", "text": f"# Birds\n\n{parts['bird']}\n\n# Machines\n\n{parts['machine']}"},
        ]
    )
    senses = {tag.start: tag.sense for tag in index.tag_document("both") if tag.word == "crane"}
    for sense in (1, 2):
        results = index.search(f"crane#{sense}", filter={"id": "both"}, mode=mode)
        wanted = [start for start, own in senses.items() if own == sense]
        assert [start for start, _ in results.highlights("both")] == wanted and marked(results[0])
        assert any(results[0].passage.start <= start < results[0].passage.end for start in wanted)


pieces = st.sampled_from(["heron", "Herons", "mud", "é" * 40, "😀", "the", "lorem ipsum " * 30])
gaps = st.sampled_from([" ", "\n", "\n\n", ", ", " \u2028\t", " " + "-" * 3000 + " "])


@given(st.lists(st.tuples(pieces, gaps).map("".join), max_size=25).map("".join), st.integers(0, 300))
@settings(max_examples=40)
def test_highlights_and_snippets_agree_with_a_scan_of_the_text(tmp_path_factory, text, start):
    text += "heron"
    index = Index.build(
        [{"id": "d", "title": text, "text": text}], tmp_path_factory.mktemp("scan"), senses=False
    )
    results, spans = index.search("heron"), [match.span() for match in re.finditer("[Hh]erons?", text)]
    [hit] = results
    assert hit.text == text and hit.title_highlights == [
        m.span() for m in re.finditer("[Hh]erons?", hit.title)
    ]
    assert results.highlights("d", start) == [(a - start, b - start) for a, b in spans if a >= start]
    assert hit.snippet.strip("… ") in " ".join(hit.passage.text.split()) and len(hit.snippet) < 310
    assert hit.highlights == [match.span() for match in re.finditer("[Hh]erons?", hit.snippet)] != []


@pytest.mark.parametrize("unit", ["document", "passage"])
@pytest.mark.parametrize(
    ("query", "written"), [("email", "E-mail"), ("nodejs", "node.js"), ("12500", "12,500")]
)
def test_a_word_that_is_written_in_pieces_is_shown_and_highlighted(tmp_path, query, written, unit):
    text = f"{MANUAL}\n\n# Last\n\nSee {written} here."
    [hit] = Index.build([{"id": "a", "text": text}], tmp_path, senses=False).search(query, unit=unit)
    assert hit.passage.heading == ("Last",)
    assert hit.snippet[hit.highlights[0][0] : hit.highlights[-1][1]] == written
