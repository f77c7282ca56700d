import pytest

from senseir import Index

DOCUMENTS = [
    *({"id": f"csv-{n}", "text": f"You can read CSV files with reader {n}."} for n in range(3)),
    *(
        {"id": f"film-{n}", "text": f"The first film, number {n}, is the first to read well."}
        for n in range(9)
    ),
    {"id": "path", "title": "os.path", "text": "Call os.path.join, or os.path.join again, not os.pardir."},
    {"id": "war", "title": "World War II", "text": "It ended. Élèves saw the theory."},
    {"id": "gone", "title": "World Wide Web", "text": "A theft."},
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index.build(DOCUMENTS, tmp_path_factory.mktemp("completion"))
    index.delete("gone")
    return index


@pytest.mark.parametrize(
    ("typed", "first"),
    [("fi", "first"), ("read csv fi", "read csv files"), ("read csv ", "read csv files"),
     ("os.pa", "os.path"), ("world  W", "World War II"), ("elev", "élèves"), ("zzz fi", "zzz first")],
)  # fmt: skip
def test_the_first_completion_follows_the_words_before(index, typed, first):
    assert index.complete(typed)[0] == first


def test_a_usual_continuation_is_offered_whole(index):
    assert "os.path.join" in index.complete("os.pa")


def test_no_stop_word_and_nothing_deleted_is_offered(index):
    assert index.complete("Th") == ["theory"] and index.complete("world wi") == []


@pytest.mark.parametrize("typed", ["", "  ", "\0", "?", "\ud800 a", "a" * 5_000, "東京"])
def test_odd_input_has_no_completions(index, typed):
    assert index.complete(typed) == []


def test_the_last_word_may_be_unfinished(index):
    results = index.search("read csv fi", 3, as_you_type=True)
    assert sorted(results.ids) == ["csv-0", "csv-1", "csv-2"] and results.notes == []
    assert [results[0].snippet[a:b] for a, b in results[0].highlights] == ["read", "CSV", "files"]
    assert index.search("fi", as_you_type=True).total == index.search("fi*").total == 12
    assert index.search("+csv +fil", as_you_type=True).total == 3


@pytest.mark.parametrize("query", ["fi ", '"fi"', "fi war"])
def test_only_a_last_word_that_is_still_open_is_finished(index, query):
    assert index.search(query, as_you_type=True) == index.search(query)


@pytest.mark.parametrize(
    "query", ["title:wor", "title:(zzz wor", "title:(zzz wor)", "+title:worlds", "text:theo"]
)
def test_the_last_word_is_finished_within_its_field(index, query):
    assert index.search(query, as_you_type=True).ids == ["war"]
    assert index.search("title:theo", as_you_type=True) == []


def test_a_word_that_only_a_field_holds_is_finished_there(tmp_path):
    index = Index.build([{"id": "a", "text": "A battle.", "author": "Baxter"}], tmp_path, senses=False)
    assert index.search("author:ba", as_you_type=True).ids == ["a"]


@pytest.mark.parametrize("query", ["nyc", "fi"])
def test_synonyms_apply_as_you_type(index, query):
    rules = {"nyc": ["theory"], "fi": ["theory"], "first": ["call"]}
    found = set(index.search(query, 20, as_you_type=True, synonyms=rules).ids)
    assert found == set(index.search(f"{query}* {' '.join(rules.get(query, []))}", 20).ids)
    assert "path" in index.search("firs", 20, as_you_type=True, synonyms=rules).ids
