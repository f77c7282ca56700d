import pytest

from senseir import Index, UsageError

YEARS = {"a": 2004, "b": 998, "c": None, "d": 1998, "e": 2020}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [
        {"id": name, "text": "loan" if name == "e" else "heron marsh", "year": year}
        for name, year in YEARS.items()
    ]
    return Index.build(documents, tmp_path_factory.mktemp("sorting"))


@pytest.mark.parametrize("mode", ["word", "context", "expanded"])
def test_all_matches_are_sorted_before_the_first_are_cut(index, mode):
    assert index.search("heron", 2, sort="year", mode=mode).ids == ["b", "d"]
    results = index.search("heron", sort="-year", offset=1, mode=mode)
    assert results.ids == ["d", "b", "c"] and results.total == 4
    assert sum(part.score for part in results[0].explanation) == pytest.approx(results[0].score) != 0


def test_an_empty_query_browses_when_it_is_sorted_or_filtered(index):
    results = index.search("", sort="-year")
    assert results.ids == ["e", "a", "d", "b", "c"] and results.total == 5 and results.notes == []
    assert results.to_json(explain=True)["hits"][0]["snippet"] == "loan"
    assert index.search(" ", filter={"year": {"gte": 2000}}).ids == ["a", "e"]
    assert index.search("-heron", sort="year").ids == ["e"]
    assert index.search("") == index.search("the of", sort="year") == []


def test_an_unknown_field_is_an_error(index):
    with pytest.raises(UsageError, match="year"):
        index.search("heron", sort="yaer")


def test_a_field_that_no_document_under_the_filter_has_is_only_noted(index):
    results = index.search("heron", filter={"id": "c"}, sort="year")
    assert results.ids == ["c"] and "has the field 'year'" in results.notes[0]


@pytest.mark.parametrize("mode", ["word", "expanded"])
def test_relevance_breaks_the_last_tie_on_every_page(crane_index, mode):
    whole = crane_index.search("crane nest", 1000, sort=["-year", "topic"], mode=mode)
    keys = [(-hit.fields["year"], hit.fields["topic"], -hit.score) for hit in whole]
    assert keys == sorted(keys) and len(whole) == whole.total
    pages = [
        crane_index.search("crane nest", 9, offset=n, sort="-year,topic", mode=mode) for n in range(0, 63, 9)
    ]
    assert [name for page in pages for name in page.ids] == whole.ids[:63]
