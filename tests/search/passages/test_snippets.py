import pytest


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("ééé İ 😀 bank", "bank", ["bank"]),
        ("café, cafe\u0301 and CAFE", "cafe", ["café", "cafe\u0301", "CAFE"]),
        ("東京の銀行です", "銀行", ["銀行"]),
        ("the banks\n\n of the river", "the bank -mud", ["banks"]),
        ("a universe of bankers", "bank*", ["bankers"]),
    ],
)
def test_highlights_slice_the_python_string(build, text, query, expected):
    assert marked(build({"d": text}).search(query)[0]) == expected


@pytest.mark.parametrize("padding", [100, 40_000])
def test_the_snippet_is_the_stretch_with_most_of_the_query(build, padding):
    filler = "lorem ipsum "
    text = f"{filler * padding} river {filler * 50} the river bank {filler * 50} bank"
    hit = build({"d": text}, senses=False).search("river bank")[0]
    assert marked(hit) == ["river", "bank"] and len(hit.snippet) < 280
    assert set(hit.snippet.split()) == {"…", "lorem", "ipsum", "the", "river", "bank"}


def test_a_match_in_the_title_shows_the_start_of_the_text(build):
    hit = build([{"id": "d", "title": "Grey heron", "text": "First " + "word " * 99}]).search("heron")[0]
    assert hit.title_highlights == [(5, 10)] and hit.snippet.startswith("First")


def test_the_snippet_shows_the_phrase_before_its_words_apart(build):
    text = f"art in this state {'lorem ipsum ' * 50} a state of the art kiln"
    assert "state of the art" in build({"d": text}, senses=False).search('"state of the art"')[0].snippet


@pytest.mark.parametrize(
    ("text", "snippet"),
    [
        ("# Herons\n\nThey wade.\n\n## Heron food\n\nFish.", "Herons They wade. Heron food Fish."),
        ("x = 1\n# count the herons\ny = 2", "x = 1 # count the herons y = 2"),
        ("A heron in C# and a ## b", "A heron in C# and a ## b"),
    ],
)
def test_a_snippet_leaves_out_the_marks_of_headings_and_no_others(build, text, snippet):
    [hit] = build({"d": text}, senses=False).search("heron")
    assert hit.snippet == snippet
    assert {word.lower().rstrip("s") for word in marked(hit)} == {"heron"}
