import pytest

TEXT = "One night at NASA, a dark night fell. Dark was the NASA budget, and cold the night; by e-mail."


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ('"dark night"', "dark night"),
        ('"dark night" cold', "dark night cold"),
        ('"dark night" night', "night dark night night"),
        ('"NASA budget"', "NASA budget"),
        ('"da* night"', "dark night"),
        ('"dark budget cold"~4', "Dark budget cold"),
        ('"night budget" OR fell', "fell"),
        ('text:"dark night"', "dark night"),
    ],
)
def test_a_phrases_words_are_highlighted_only_in_the_phrase(build, query, marked):
    highlights = build({"a": TEXT}).search(query).highlights("a")
    assert " ".join(TEXT[start:end] for start, end in highlights) == marked


def test_a_long_phrase_is_highlighted_in_every_passage_that_it_runs_through(build):
    text = " ".join(f"w{number}" for number in range(700))
    assert len(build({"a": text}).search(f'"{text}"').highlights("a")) == 700


CODE = {
    "camel": "Call getItemCount is all.",
    "snake": "The item_count grows.",
    "prose": "An item count, and then numItemCounts.",
    "counter": "An ItemCounter ticks.",
    "apart": "Call getItemTotalCount twice.",
    "swapped": "Call countItem once.",
    "stop": "If the count isValid, go.",
    "letter": "Then toC converts.",
}


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        (
            '"item count"',
            {"camel": "getItemCount", "snake": "item count", "prose": "item count numItemCounts"},
        ),
        ('"item count is"', {"camel": "getItemCount is"}),
        ('text:"call get item"', {"camel": "Call getItemCount", "apart": "Call getItemTotalCount"}),
        ('"count is valid"', {"stop": "count isValid"}),
        ('"get count"~1', {"camel": "getItemCount"}),
        ('"getItemCount is"', {"camel": "getItemCount is"}),
        ('call -"item count"', {"apart": "Call", "swapped": "Call"}),
        ('"item =count"', {"snake": "item count", "prose": "item count"}),
        ('"to c"', {}),
    ],
)
def test_hits_highlights_and_concordances_agree_on_phrases_in_identifiers(build, query, marked):
    index = build(CODE)
    results = index.search(query)
    found = {hit.id: " ".join(CODE[hit.id][a:b] for a, b in results.highlights(hit.id)) for hit in results}
    assert found == marked and results.total == len(marked)
    assert {line.id for line in index.concordance(query)} == set(marked)


def test_a_phrase_is_in_the_identifiers_of_titles_and_fields(build):
    index = build([{"id": "a", "title": "getItemCount", "text": "none", "calls": ["getItem", "countRows"]}])
    queries = ['"item count"', 'title:"item count"', 'calls:"count rows"', 'calls:"item count"']
    assert [index.search(query).total for query in queries] == [1, 1, 1, 0]
