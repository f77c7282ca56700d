from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseir import Index
from senseir.search.query import weighting
from senseir.text.strings import offsets_of, pack
from senseir.text.wildcards import WildcardFinder

DOCUMENTS = [
    {"id": "walk", "title": "Walking", "text": "a woman was walking home", "tags": ["slow"]},
    {"id": "talk", "title": "Talks", "text": "two women kept talking by e-mail", "tags": ["loud"]},
    {"id": "cafe", "title": "", "text": "the CAFÉ on the Straße is a home"},
    {"id": "art", "title": "", "text": "modern art"},
    {"id": "party", "title": "", "text": "a postmodern party for artists"},
    {"id": "tokyo", "title": "", "text": "東京の銀行"},
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return Index.build(DOCUMENTS, tmp_path_factory.mktemp("wildcards"), senses=False)


@given(st.lists(st.text("abB東é", max_size=5)), st.text("ab東é*?", min_size=1, max_size=5))
@settings(max_examples=500)
def test_a_pattern_matches_the_strings_that_fnmatch_does(strings, pattern):
    packed = pack(strings)
    expected = [number for number, string in enumerate(strings) if fnmatchcase(string.lower(), pattern)]
    assert WildcardFinder(packed, offsets_of(packed)).find(pattern).tolist() == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("*alking", "walk talk"),
        ("wom?n", "walk talk"),
        ("who is the wom?n?", "walk talk"),
        ("W*N", "walk talk"),
        ("?alk*", "walk talk"),
        ("w??en", "talk"),
        ("*afe", "cafe"),
        ("c?fé", "cafe"),
        ("stra?e", "cafe"),
        ("e-m?il", "talk"),
        ("*alk*", "walk talk"),
        ("+*art*", "art party"),
        ("*odern AND art*", "art party"),
        ("home -*ing", "cafe"),
        ("title:*ing", "walk"),
        ("tags:*o?d", "talk"),
        ('"wom?n was *ing"', "walk"),
        ('"*ing wom?n"~3', "walk talk"),
        ("*銀行", "tokyo"),
    ],
)
def test_wildcards_select_these_documents(index, query, expected):
    results = index.search(query)
    assert sorted(results.ids) == sorted(expected.split()) and results.corrected is None


@pytest.mark.parametrize(
    "query",
    ["is it art?", "art??", "(art?)", "*art*", "**art**", "***art***", "*art*, really", "*modern art*",
     "**modern art**", "*the art*.", "is it art?Yes", "2*3 art", "* art", "see.php?art=1", "*.art", "**art"],
)  # fmt: skip
def test_question_marks_and_markdown_are_no_wildcards(index, query):
    results, plain = index.search(query), index.search(query, plain=True)
    assert results.ids == plain.ids == ["art"] and results.scores == pytest.approx(plain.scores)


def test_a_wildcard_that_matches_nothing_is_not_corrected(index):
    for query in ("*walkign", "walk?gn", "+*walkign"):
        results = index.search(query)
        assert results == [] and results.corrected is results.suggestion is None
        assert len(results.notes) == 1 and query.lstrip("+") in results.notes[0]


def test_a_wildcard_has_a_concordance_and_highlights(index):
    assert sorted(line.word for line in index.concordance("text:*alking")) == ["talking", "walking"]
    assert index.search("w?men").highlights("talk") == [(4, 9)]


@pytest.mark.parametrize("query", ["zen*", "*trix", "+z?ntrix", '"z*x plan"', "*zentrix*", "plan -zentrix"])
def test_hidden_and_deleted_documents_change_no_note(build, query):
    own = {"id": "own", "text": "a plan", "tenant": "a"}
    other = {"id": "other", "text": "zentrix plan -zentrix", "tenant": "b"}
    alone, shared = build([own]).search(query, filter={"tenant": "a"}), build([own, other])
    hidden = shared.search(query, filter={"tenant": "a"})
    shared.delete("other")
    deleted = shared.search(query, filter={"tenant": "a"})
    assert alone.ids == hidden.ids == deleted.ids and alone.notes == hidden.notes == deleted.notes != []


def test_deleted_words_take_no_place_among_a_vectors_terms(build, monkeypatch):
    monkeypatch.setattr(weighting, "MAX_PREFIX_TERMS", 1)
    index = build({"kept": "zebra", "gone": "zero zero zero", **{str(n): "other" for n in range(9)}})
    index.delete("gone")
    encoder = index.encoder()
    assert encoder.encode_query("ze*") == encoder.encode_query("*bra") != encoder.encode_query("zero")
