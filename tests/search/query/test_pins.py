import pytest

from senseir import Index, UsageError
from senseir.search.query.parser import parse
from senseir.search.query.tree import QuotedPhrase, leaves
from tests.corpora import ambiguous_documents


def words_of(query):
    found = leaves(parse(query, lambda name: name))
    return [word for leaf in found for word in (leaf.words if isinstance(leaf, QuotedPhrase) else [leaf])]


@pytest.mark.parametrize(
    ("pin", "alternatives"),
    [
        ("1,3", ("1", "3")),
        ("1.2", ("1.2",)),
        ("nation's", ("nation's",)),
        ("R&D", ("R&D",)),
        ("हिंदी", ("हिंदी",)),
        ('"import tax"', ("import tax",)),
        ("«tax (old), OR #2*»", ("tax (old), OR #2*",)),
        ('2,"a b",“c d”,e', ("2", "a b", "c d", "e")),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "{}?", "({})^2", "+title:{}^2 x", '"{} x"~2', '"{}" "y z"', "{}, x"])
def test_a_pin_is_read_whole_wherever_it_stands(pin, alternatives, frame):
    query = frame.format(f"duty#{pin}")
    word = words_of(query)[0]
    assert (word.text, word.pin, word.pin_alternatives) == ("duty", pin, alternatives)
    assert query[word.start :].startswith(f"duty#{pin}")


@pytest.mark.parametrize(
    "query", ['"learn C#" and "F#"', '"C#"or"F#"', '"issue#" or "bug#", "x"', "C#/F#", "C#.NET"]
)
def test_a_sharp_sign_before_a_closing_quote_is_no_pin(query):
    assert not any(word.pin for word in words_of(query))


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = Index.build(ambiguous_documents(), tmp_path_factory.mktemp("pins"))
    index.rename_sense("crane", 1, 'the "first" kind')
    index.rename_sense("crane", 2, "nation's")
    return index


@pytest.mark.parametrize(
    ("query", "same"),
    [
        ('crane#"the first kind"', "crane#1"),
        ("crane#nation's", "crane#2"),
        ('crane -crane#"the first kind"', "crane#2"),
        ("""crane#"the first kind",nation's""", "crane"),
        ('"crane#1,2 nest"~9', '"crane nest"~9'),
        ("""+("crane#"the first kind" nest"~9 OR "crane#nation's nest"~9)""", '"crane nest"~9'),
    ],
)
def test_names_and_lists_pin_senses_in_searches_and_concordances(index, query, same):
    assert sorted(index.search(query, 400).ids) == sorted(index.search(same, 400).ids) != []
    assert {line.id for line in index.concordance(query)} == {line.id for line in index.concordance(same)}


@pytest.mark.parametrize("query", ['crane#"no such"', "crane#bird's", '"crane#9.1 nest"~9'])
def test_an_unknown_pin_matches_nothing_and_its_note_lists_the_names(index, query):
    results = index.search(query)
    assert results == [] and "nation's" in results.notes[0] and not len(index.concordance(query))


def test_a_pin_with_too_many_alternatives_is_refused(index):
    assert index.search("crane#" + "1," * 50_000).total == index.search("crane#1").total
    with pytest.raises(UsageError, match="List fewer"):
        index.search("crane#" + ",".join(map(str, range(1_000))))
