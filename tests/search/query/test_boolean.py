"""The parser and the masks, against a plain evaluator of random queries."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseir import Index, UsageError
from senseir.limits import MAX_PROXIMITY_WORDS, MAX_QUERY_NESTING

WORDS = ["heron", "egret", "marsh", "reed", "mud"]
TEXTS = [" ".join(words) for size in (1, 2, 3) for words in permutations(WORDS, size)]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [{"id": text, "text": text} for text in TEXTS]
    index = Index.build(documents[::2], tmp_path_factory.mktemp("boolean"), senses=False)
    index.add([*documents[1::2], {"id": "gone", "text": " ".join(WORDS)}])
    index.delete("gone")
    return index


# A query is its text, and a function that says whether a list of words matches.
word = st.sampled_from(WORDS)
leaves = st.one_of(
    word.map(lambda w: (w, lambda words: w in words)),
    word.map(lambda w: (f"{w}^2.5", lambda words: w in words)),
    word.map(lambda w: (f"={w}", lambda words: w in words)),
    word.map(lambda w: (f"{w[0]}*", lambda words: any(other[0] == w[0] for other in words))),
    word.map(lambda w: (f"*{w[-1]}", lambda words: any(other[-1] == w[-1] for other in words))),
    st.tuples(word, word).map(
        lambda p: (f"«{p[0]} {p[1]}»~9", lambda words: p[0] != p[1] and {*p} <= {*words})
    ),
    st.tuples(word, word).map(lambda p: (f'"{p[0]} {p[1]}"', lambda words: " ".join(p) in " ".join(words))),
    st.tuples(word, word).map(
        lambda p: (f'"{p[0]} {p[1][0]}*"', lambda words: f"{p[0]} {p[1][0]}" in " ".join(words))
    ),
)
OPERATORS = {
    "{} OR {}": lambda a, b: a or b,
    "{} AND {}": lambda a, b: a and b,
    "{} NOT {}": lambda a, b: a and not b,
    "{} AND NOT {}": lambda a, b: a and not b,
    "+{} -{}": lambda a, b: a and not b,
    "+{} +{}": lambda a, b: a and b,
    "{} OR NOT {}": lambda a, b: a or not b,
    "NOT {} OR {}": lambda a, b: not a or b,
    "{} OR (-{})": lambda a, b: a or not b,
    "NOT {} OR NOT {}": lambda a, b: not (a and b),
    "{} AND NOT NOT {}": lambda a, b: a and b,
}


def joined(parts):
    form, (left, left_matches), (right, right_matches) = parts
    return f"({form.format(left, right)})", lambda words: OPERATORS[form](
        left_matches(words), right_matches(words)
    )


queries = st.recursive(
    leaves, lambda inner: st.tuples(st.sampled_from([*OPERATORS]), inner, inner).map(joined), max_leaves=7
)


@given(queries, st.booleans())
@settings(max_examples=300)
def test_a_query_matches_what_a_plain_evaluator_does(index, query, bare):
    text, matches = query
    results = index.search(text[1:-1] if bare and text[0] == "(" else text, 1000)
    assert sorted(results.ids) == sorted(text for text in TEXTS if matches(text.split()))
    assert results.total == len(results)


@pytest.mark.parametrize(
    ("query", "same"),
    [
        ("heron OR egret AND mud", "heron OR (egret AND mud)"),
        ("heron egret NOT mud", "heron egret -mud"),
        ("heron (NOT mud)", "heron -mud"),
        ("reed heron AND egret", "reed +heron +egret"),
        ('"heron mud" OR "egret mud" reed', '+("heron mud" OR "egret mud") reed'),
        ("heron AND(mud OR reed))", "+heron +(mud reed)"),
        ("heron or egret and mud", "heron egret mud"),
        ("heron OR", "heron"),
        ("(heron egret", "heron egret"),
        ("heron^2 egret", "heron heron egret"),
        ("(heron mud)^2 egret", "heron^2 mud^2 egret"),
    ],
)
def test_these_queries_mean_the_same(index, query, same):
    one, other = (index.search(text, 1000, mode="word") for text in (query, same))
    assert len(one) and one.ids == other.ids and one.scores == pytest.approx(other.scores)


def test_a_weight_multiplies_a_words_score(index):
    plain, weighted = (index.search(query, mode="word") for query in ("heron", "heron^3"))
    assert weighted.scores == pytest.approx([3 * score for score in plain.scores])
    assert index.search("her*^2", mode="word").scores == pytest.approx([2 * score for score in plain.scores])


def test_weights_may_be_data_and_are_then_never_syntax(index):
    results = index.search({"heron": 3, "-mud": 0.5, "reed": 0}, 1000, mode="word")
    assert results == index.search("heron^3 mud^0.5", 1000, mode="word")
    assert index.search_many([{"heron": 3, "-mud": 0.5}, "reed"], mode="word")[0] == results
    for wrong in ({"heron": -1}, {"heron": float("nan")}, {3: 1}, {"heron": "3"}):
        with pytest.raises(UsageError, match="numbers from 0 up"):
            index.search(wrong)


@pytest.mark.parametrize(("slop", "expected"), [(0, "a"), (1, "ab"), (2, "abc"), (5, "abcd")])
def test_proximity_lets_the_words_stand_so_many_places_off(build, slop, expected):
    texts = {
        "a": "grey heron",
        "b": "grey old heron",
        "c": "heron grey",
        "d": "grey 1 2 3 4 5 heron",
        "e": "grey 1 2 3 4 5 6 heron",
    }
    assert "".join(sorted(build(texts).search(f'"grey heron"~{slop}').ids)) == expected


def test_a_pin_works_inside_a_phrase(crane_index):
    whole = set(crane_index.search('"crane bird"~9', 400).ids)
    by_sense = [set(crane_index.search(f'"crane#{sense} bird"~9', 400).ids) for sense in (1, 2)]
    assert whole and sorted(by_sense, key=len) == [set(), whole]


def test_a_query_that_an_exclusion_empties_says_so(build):
    results = build({"a": "rm has rf", "b": "other"}).search("rm -rf")
    assert results == [] and "also has 'rf', which the query excludes" in results.notes[0]


def test_nesting_is_accepted_up_to_the_limit_and_lone_brackets_never_count(index):
    nested = "(" * MAX_QUERY_NESTING + "heron OR mud" + ")" * MAX_QUERY_NESTING
    assert index.search(nested).total == index.search("(" * 50_000 + "heron OR mud").total > 0
    with pytest.raises(UsageError, match=f"{MAX_QUERY_NESTING} deep"):
        index.search(f"({nested})")


def test_a_long_list_of_alternatives_is_no_long_list_of_constraints(index):
    others = " OR ".join(f"w{number}" for number in range(2_000))
    assert index.search(f"mud AND (heron OR {others})", 100).ids == index.search("mud AND heron", 100).ids


@pytest.mark.parametrize("mode", ["word", "context"])
def test_what_matches_only_by_lacking_a_word_comes_last(index, mode):
    has_heron = ["heron" in text for text in index.search("heron OR NOT mud", 1000, mode=mode).ids]
    assert has_heron == sorted(has_heron, reverse=True) and not all(has_heron)


def test_two_slots_share_out_the_words_that_both_accept(build):
    assert build({"a": "bank banks", "b": "bank"}).search('"bank =bank"~5').ids == ["a"]


def test_proximity_takes_words_up_to_the_limit(build):
    index = build({"a": "mud " * MAX_PROXIMITY_WORDS, "b": "mud " * (MAX_PROXIMITY_WORDS - 1)})
    assert index.search(f'"{"m* " * MAX_PROXIMITY_WORDS}"~999999').ids == ["a"]
    with pytest.raises(UsageError, match=f"at most {MAX_PROXIMITY_WORDS} words"):
        index.search(f'"{"mud " * MAX_PROXIMITY_WORDS} mud"~1')
