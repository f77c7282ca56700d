import pytest

from senseir import Index
from senseir.evaluation import Retrieved

TEXTS = {
    **{f"rates-{n}": f"The bank raised its interest rates in week {n}." for n in range(12)},
    **{f"hero-{n}": f"The hero of story {n} rode a horse." for n in range(30)},
    "slip": "A long aside on this and that, and then on intrest, which some call the rates.",
    "python": "A dictionary comprehension builds a dictionary.",
    "heron": "A heron stood in the marsh.",
    "house": "The house by the marsh has a red door.",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return Index.build(
        [{"id": name, "text": text} for name, text in TEXTS.items()], tmp_path_factory.mktemp("typos")
    )


@pytest.mark.parametrize("plain", [False, True])
def test_unknown_words_find_what_was_meant_and_say_so(index, plain):
    results = index.search("dictonary comprehention?", plain=plain)
    assert results.ids == ["python"] and results.query == "dictonary comprehention?"
    assert (
        results.corrected
        == results.suggestion
        == results.to_json()["corrected"]
        == "dictionary comprehension?"
    )
    assert "'dictionary' was searched for" in results.notes[0]
    assert [results[0].snippet[a:b] for a, b in results[0].highlights][:2] == ["dictionary", "comprehension"]


@pytest.mark.parametrize("mode", ["combined", "context", "expanded"])
def test_a_slip_that_a_document_shares_is_corrected_and_that_document_is_first(index, mode):
    results = index.search("intrest rates", 50, mode=mode)
    assert results.corrected == "interest rates" and results.ids[0] == "slip" and results.total >= 13
    assert results.scores == sorted(results.scores, reverse=True)
    assert index.search("intrest rates", 1, mode=mode).scores == results.scores[:1]
    for hit in results[:3]:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)
    assert "slip" not in index.search("intrest rates -aside", mode=mode).ids


def test_the_other_words_choose_among_respellings(index):
    assert index.search("hosse door").corrected == "house door"
    assert index.search("hosse story").corrected == "horse story"


def test_a_required_word_is_corrected_in_its_place(index):
    results = index.search("+dictonary^2 OR (marsh -heron)")
    assert results.corrected == "+dictionary^2 OR (marsh -heron)" and sorted(results.ids) == [
        "house",
        "python",
    ]


@pytest.mark.parametrize(
    "query", ['"dictonary"', "=dictonary", "dictonary*", "marsh -dictonary", "heron", "my_dictonary", "doro"]
)
def test_these_are_taken_as_typed(index, query):
    assert index.search(query).corrected is None


def test_the_user_can_insist_and_runs_and_word_mode_are_never_corrected(index):
    assert index.search("dictonary", correct=False) == index.search("dictonary", mode="word") == []
    assert index.search("dictonary", correct=False).suggestion == "dictionary"
    assert index.search_many(["dictonary"]) == [[]] and Retrieved(index, {"1": "dictonary"})["1"] == []
    assert [r.ids for r in index.search_many(["dictonary", "heron"], correct=True)] == [["python"], ["heron"]]
