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
def test_a_typo_that_a_document_shares_is_corrected_and_that_document_is_first(index, mode):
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
    "query", ['"dictonary"', "=dictonary", "dictonary*", "marsh -dictonary", "heron", "my_dictonary", "doer"]
)
def test_these_are_taken_as_typed(index, query):
    assert index.search(query).corrected is None


def test_the_user_can_insist_and_runs_and_word_mode_are_not_corrected_by_default(index):
    assert index.search("dictonary", correct=False) == index.search("dictonary", mode="word") == []
    assert index.search("dictonary", correct=False).suggestion == "dictionary"
    assert index.search_many(["dictonary"]) == [[]] and Retrieved(index, {"1": "dictonary"})["1"] == []
    assert [r.ids for r in index.search_many(["dictonary", "heron"], correct=True)] == [["python"], ["heron"]]


def test_word_mode_corrects_when_it_is_asked_to(index):
    assert index.search("dictonary", mode="word", correct=True) == index.search("dictionary", mode="word")
    assert index.search_many(["dictonary"], mode="word", correct=True)[0].ids == ["python"]


MANUAL = [
    {"id": "dump", "text": "Run pg_dump first. A dumb terminal fails, so set shared_buffers."},
    {"id": "join", "text": "A left join keeps the rows that lack a primary key.", "author": "Ann Baxter"},
    {"id": "python", "text": "Install python3, or Fortran 77, for sharing a locker with Blake."},
    {"id": "food", "text": "Receive ice cream and batter at a separate address, which is PostgreSQL's."},
    *({"id": f"notebook-{n}", "text": f"Open notebook {n}."} for n in range(4)),
    *({"id": f"note-{n}", "text": f"Note the price of book {n} in a black box."} for n in range(4)),
    {"id": "blackbox", "text": "One blackbox, a butter dish and a fly."},
]


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    return Index.build(MANUAL, tmp_path_factory.mktemp("manual"), senses=False)


@pytest.mark.parametrize(
    ("typed", "suggestion"),
    [("sharding", "sharing"), ("docker", "locker"), ("rails", "fails"), ("bake", "blake")],
)
def test_a_real_word_that_is_absent_gets_a_suggestion_and_is_not_replaced(manual, typed, suggestion):
    results = manual.search(typed)
    assert (results.ids, results.corrected, results.suggestion) == ([], None, suggestion)
    assert results.notes == [f"No document has {typed!r}. Did you mean {suggestion!r}?"]


@pytest.mark.parametrize(
    ("typed", "meant", "first"),
    [("pg_dumb", "pg_dump", "dump"), ("shared_bufers", "shared_buffers", "dump"),
     ("left jion", "left join", "join"), ("primary kye", "primary key", "join"),
     ("pyhton3", "python3", "python"), ("fortarn77", "fortran 77", "python"),
     ("fortran77", "fortran 77", "python"), ("icecream", "ice cream", "food"),
     ("+icecream -dump", "+ice cream -dump", "food"), ("recieve", "receive", "food"),
     ("seperate adress", "separate address", "food"), ("PostgerSQL", "postgresql", "food"),
     ("batter whcih", "batter which", "food")],
)  # fmt: skip
@pytest.mark.parametrize("conditions", [None, {"id": ["dump", "join", "python", "food"]}])
def test_identifiers_short_words_and_popular_misspellings_are_corrected(
    manual, typed, meant, first, conditions
):
    results = manual.search(typed, filter=conditions)
    assert (results.corrected, results.ids[0]) == (meant, first)
    assert all("was searched for" in note for note in results.notes if "exclu" not in note)


@pytest.mark.parametrize(
    "query", ["pg_dump", "pg_clump", "python4", "rjoin", "butterfly", "black box", "+note +book", "kye"]
)
def test_what_the_documents_do_not_support_is_left_alone(manual, query):
    assert manual.search(query).corrected is None


@pytest.mark.parametrize("typed", ["terminalx", "gterminal", "terminalyx"])
def test_a_word_with_letters_added_at_an_end_may_be_a_name_and_gets_a_suggestion(manual, typed):
    results = manual.search(typed)
    assert (results.corrected, results.suggestion) == (None, "terminal")
    assert manual.search(f"dumb {typed}").corrected == "dumb terminal"


@pytest.mark.parametrize("query", ["\ud800 x", '"x \ud800" x \ud800*', {"\ud800": 1, "x": 1}], ids=ascii)
def test_a_lone_surrogate_is_an_absent_word_in_a_tokenized_index(tmp_path, query):
    index = Index.build([{"id": "a", "text": "x y"}], tmp_path, tokenized=True, senses=False)
    assert index.search(query).total == ('"' not in query)


@pytest.mark.parametrize("query", ["note book", "Note Book?", "(note book) -dump"])
def test_two_words_are_joined_and_still_match_alone(manual, query):
    results = manual.search(query)
    assert "notebook" in results.corrected and "'note book' as 'notebook'" in results.notes[0]
    assert [name[:-2] for name in results.ids] == ["notebook"] * 4 + ["note"] * 4


def test_a_word_that_only_a_field_holds_points_to_that_field(manual):
    results = manual.search("Baxter")
    assert (results.corrected, results.suggestion) == (None, "author:Baxter")
    assert results.notes == [
        "No title or text has 'baxter', but the field author does. Search for author:Baxter."
    ]
    assert manual.search(results.suggestion).ids == ["join"]
    assert manual.search('"ann baxter"').suggestion is None


def test_without_a_word_list_only_usual_or_supported_typos_are_replaced(tmp_path):
    index = Index.build([{"id": "a", "text": "Tallinna raamatukogu avatakse"}], tmp_path, language="et")
    assert index.search("ramatukogu").corrected == "raamatukogu"
    assert index.search("tallinna raamatukosu").corrected == "tallinna raamatukogu"
    assert index.search("avatalse").corrected is None and index.search("avatalse").suggestion == "avatakse"


def test_common_words_load_no_word_list_and_a_typo_lists_no_words(index, monkeypatch):
    monkeypatch.setattr("senseir.lexicon.dictionary.WordList", None)
    assert index.search("hosse story").corrected == "horse story"
    monkeypatch.setattr("senseir.search.query.typos.Speller", None)
    assert index.search("hero story").notes == index.search("hero story", filter={"id": [*TEXTS]}).notes == []


def test_words_stay_apart_where_the_best_document_writes_them_so(tmp_path):
    texts = ["He sang Got My Mind Set On You.", *(f"A mindset of type {n}." for n in range(9))]
    index = Index.build(
        [{"id": str(n), "text": text} for n, text in enumerate(texts)], tmp_path, senses=False
    )
    assert index.search("mind set").corrected == "mindset"
    assert index.search("who sang mind set").corrected is None


def test_a_filter_that_leaves_nothing_is_not_blamed_on_the_words(manual):
    assert not any("notebook" in note for note in manual.search("notebook", filter={"id": "none"}).notes)


def test_one_documents_phrase_is_chance_in_a_large_collection_and_splits_no_word(manual, monkeypatch):
    monkeypatch.setattr("senseir.search.query.speller._WORDS_PER_CHANCE_PAIR", manual.snapshot.word_count)
    assert manual.search("icecream").corrected is None
    assert manual.search("opennotebook").corrected == "open notebook"
