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
