from hypothesis import example, given, settings
from hypothesis import strategies as st

from senseir.formats.document import Document, Outline, Section
from senseir.indexing.segments.staging import batches_of
from senseir.indexing.segments.tokens import token_batch, tokenize_documents
from senseir.indexing.segments.writing import segment_in_memory
from senseir.storage.segment.tokens import MAX_PASSAGE_TOKENS, TEXT_FIELD
from senseir.text import forms, gaps
from senseir.text.analyzer import Analyzer
from senseir.text.outline import find_outline
from senseir.text.strings import StringTable, pack

ENGLISH = Analyzer()
SENTENCE = "The grey héron stood in the cold marsh all day. "


def stored(*documents):
    [batch] = batches_of(documents, 1 << 30)
    return segment_in_memory(ENGLISH, None, batch)


def passages_of(text, outline=None):
    segment = stored(Document("a", "", text, outline=outline))
    passages = [segment.passage(number) for number in range(len(segment.passages) - 1)]
    return passages, [segment.heading(0, passage.start) for passage in passages]


pieces = st.sampled_from(
    [
        "word ",
        "Café",
        "\n",
        "\n\n",
        ". ",
        "東京都",
        "\0",
        "## Head\n",
        "```\n",
        "a | b",
        "it's",
        "😀",
        "  ",
        "J. K.",
    ]
)
texts = st.lists(
    st.tuples(pieces | st.text(max_size=3), st.sampled_from([1, 1, 2, 40, 300])), max_size=8
).map(lambda runs: "".join(piece * times for piece, times in runs))
spans = st.lists(st.tuples(st.integers(0, 2_000), st.integers(0, 2_000)), max_size=3).map(sorted)


@given(st.lists(st.tuples(texts, texts, st.none() | spans), min_size=1, max_size=3))
@example(
    [("", "".join(f"w{'-' * (n % 20)}{'+' * (n // 20)}" for n in range(400)), None)]
)  # many kinds of gap
@settings(max_examples=150)
def test_any_text_comes_back_exactly_and_its_passages_hold_its_tokens(parts):
    documents = [
        Document(
            str(n),
            title,
            text,
            {},
            outline=marks and Outline(tuple(Section(a, 1, "H") for a, _ in marks), tuple(marks)),
        )
        for n, (title, text, marks) in enumerate(parts)
    ]
    segment = stored(*documents)
    for number, (given_, read) in enumerate(zip(documents, segment.read(range(len(parts))), strict=True)):
        assert (read.title, read.text, segment.title(number)) == (given_.title, given_.text, given_.title)
        assert read.outline == (given_.outline or find_outline(given_.text))
        passages = map(segment.passage, range(*segment.tokens.first_passages[number : number + 2]))
        passages = [passage for passage in passages if passage.field == TEXT_FIELD]
        assert all(
            p.text == read.text[p.start : p.end] and len(p.forms) <= MAX_PASSAGE_TOKENS for p in passages
        )
        ends = [end for passage in passages for _, end in passage.spans.tolist()]
        assert ends == [token.end for token in ENGLISH.tokens(read.text)]


def test_a_long_text_is_cut_at_paragraphs_or_else_at_sentences():
    for text, unit in ((SENTENCE * 200, SENTENCE), ((SENTENCE * 6 + "\n\n") * 30, SENTENCE * 6)):
        passages, _ = passages_of(text)
        assert all(100 <= len(p.forms) <= 200 and len(p.forms) % len(unit.split()) == 0 for p in passages)


def test_wrapped_lines_are_not_taken_for_sentences():
    passages, _ = passages_of((SENTENCE * 100).replace("cold ", "cold\n"))
    assert len(passages) > 4 and all(passage.text.endswith("day.") for passage in passages)


def test_chinese_is_cut_at_its_own_full_stops():
    passages, _ = passages_of("苍鹭整天站在寒冷的沼泽里，一动不动。" * 100)
    assert len(passages) > 4 and all(passage.text.endswith("。") for passage in passages)


def test_markdown_headings_open_passages_and_give_their_paths():
    text = "Intro.\n\n# Birds\n\n## Herons ##\nGrey.\n\n```\n## code\n```\n\n"
    text += "## Egrets\nWhite.\n# a comment\nx = 1"
    passages, headings = passages_of(text)
    assert [passage.text[:7] for passage in passages] == ["Intro.", "# Birds", "## Egre"]
    assert [path for path, _ in headings] == [(), ("Birds", "Herons"), ("Birds", "Egrets")]


def test_a_readers_outline_gives_anchors_and_keeps_code_whole():
    code = "    x = f(y).\n\n" * 100
    text = "Título\n" + SENTENCE * 12 + "\n" + code + SENTENCE * 30
    start = text.index(code)
    passages, headings = passages_of(
        text, Outline((Section(0, 1, "Título", "top"),), ((start, start + len(code)),))
    )
    assert any(code.rstrip() in passage.text for passage in passages)
    assert set(headings) == {(("Título",), "top")}


def test_a_table_is_cut_between_its_rows():
    row = f"{SENTENCE * 3}| {SENTENCE * 4}| end"
    passages, _ = passages_of("\n".join([row] * 20))
    assert len(passages) > 4 and all(set(passage.text.split("\n")) == {row} for passage in passages)


def test_the_sense_model_sees_each_tokens_case_inflection_and_break():
    document = Document("a", "Suit", "suits, SUIT. Suit's law-suit\n## iSuit", {"tags": "suit"})
    batch = token_batch(tokenize_documents(ENGLISH, [document]), StringTable.of(pack(["suit"])))
    assert batch.words.tolist() == [0, 0, 0, 0, -1, 0, -1]
    lower, capital = forms.LOWER, forms.CAPITALISED
    assert (batch.shapes & forms.CASE).tolist() == [
        capital,
        lower,
        forms.UPPER,
        capital,
        lower,
        lower,
        forms.MIXED,
    ]
    assert (batch.shapes[:4] >> 2 == batch.shapes[0] >> 2).tolist() == [True, False, True, True]
    assert batch.breaks.tolist() == [
        gaps.FIELD,
        gaps.FIELD,
        gaps.PUNCTUATION,
        gaps.SENTENCE,
        gaps.SPACE,
        gaps.HYPHEN,
        gaps.PASSAGE,
    ]
