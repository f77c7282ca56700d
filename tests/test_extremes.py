"""Inputs that fill the kernels' buffers. With NUMBA_BOUNDSCHECK=1, an overrun here raises IndexError."""

import pytest

from senseir import Index
from senseir.storage.segment.postings import MAX_DOCUMENTS
from tests.corpora import ambiguous_documents

TEXTS = {
    "stop words": "the " * 3_000,
    "one word": "crane " * 3_000,
    "long tokens": " ".join("𝒜" * size for size in (1, 63, 64, 65, 700)) + " crane " + "𝒜" * 999,
    "long gaps": "crane" + "\U0001d11e" * 9_000 + "nest" + "\n" * 9_000 + "crane",
    "unspaced": "東京" * 2_000,
    "emoji": "😀" * 2_000 + "🇫",
    "chains": "a-b " * 700 + "x_" * 700 + "1.2," * 700 + "aB" * 39,
    "flags": "-i " * 1_500 + "-",
    "headings": "# crane\n" * 700 + "```\n" + "a|b\n" * 700,
    "endings": "it's U.S. v1. crane'",
    "separators": "!" * 5_000,
}
QUERIES = [
    "crane",
    "the",
    "crane nest " * 200,
    "東京" * 300,
    "😀",
    "𝒜*",
    "*𝒜",
    "?*b",
    "a-b x_x",
    "-i",
    "C++",
    "crane#1,2",
    '"the the the"~600',
    '"crane#1 c* =crane"~999999',
    f'"{"crane " * 600}"',
    'tags:"crane nest"~3',
    'tags:"東京東"',
    "title:crane OR NOT nest",
    " ".join(f"{letter}*" for letter in "abcdefghijklmnopqrstuvwxyz" * 2),
]
OPTIONS = [{"k": 1}, {"k": 1_000, "mode": "expanded"}, {"unit": "passage"}, {"field_weights": {"title": 900}}]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    extreme = [
        {"id": name, "title": text, "text": text, "tags": [text, text]} for name, text in TEXTS.items()
    ]
    return Index.build([*ambiguous_documents(), *extreme], tmp_path_factory.mktemp("extremes"))


@pytest.mark.parametrize("query", QUERIES, ids=range(len(QUERIES)))
def test_every_stage_survives_and_highlights_stay_inside_the_text(index, query):
    totals = set()
    for options in OPTIONS:
        results = index.search(query, correct=False, **options)
        results.to_json(explain=True)
        totals.add(bool(results))
    assert len(totals) == 1
    for name, text in TEXTS.items():
        assert all(0 <= start < end <= len(text) for start, end in results.highlights(name))
    assert all(line.word for line in index.concordance(query)[:50])


def test_the_texts_come_back_whole_and_can_be_tagged(index):
    for name, text in TEXTS.items():
        assert index.get(name)["text"] == text
        assert all(0 <= tag.start < tag.end <= len(text) for tag in index.tag(text))


def test_every_document_of_a_full_segment_can_be_a_hit(build):
    index = build(({"id": str(n), "text": "sea cat"} for n in range(MAX_DOCUMENTS)), senses=False)
    for query in ("sea cat", "s* c*", '"cat sea"~2', "mud OR NOT cow"):
        assert len(index.search(query, MAX_DOCUMENTS, mode="word")) == MAX_DOCUMENTS
