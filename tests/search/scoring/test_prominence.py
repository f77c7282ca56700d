import math

import pytest

from senseir.search.scoring.similarity import DEFAULTS

FILLER = "of the wide wet marsh"
DOCUMENTS = [
    {"id": "first", "text": f"heron {FILLER}"},
    {"id": "sixth", "text": f"{FILLER} heron heron"},
    {"id": "late", "text": "\n\n".join([FILLER] * 120) + " heron"},
    {"id": "titled", "title": "Heron", "text": FILLER},
    {"id": "both", "title": "The grey heron", "text": f"a heron {FILLER}"},
    {"id": "long title", "title": "Grey heron nests found today", "text": FILLER},
    {"id": "other", "text": FILLER},
]
# The count, the length, the place of the first use in the text, and the part of the title's weight.
FACTS = {
    "first": (1, 4, 0, 0),
    "sixth": (2, 5, 5, 0),
    "late": (1, 361, 600, 0),
    "titled": (1, 4, None, 1),
    "both": (2, 6, 1, 4 / 9),
    "long title": (1, 8, None, 1 / 9),
}


@pytest.mark.parametrize("without", ["", "opening", "title", "length"])
def test_combined_mode_adds_where_a_word_stands_to_bm25(build, without):
    index, mixture = build(DOCUMENTS), DEFAULTS._replace(**{without: 0} if without else {})
    mean, idf, expected = index.snapshot.word_count / 7, math.log(1 + 1.5 / 6.5), {}
    for name, (count, length, place, title) in FACTS.items():
        bm25 = 2.2 * count / (count + 1.2 * (0.25 + 0.75 * length / mean))
        opening = 0 if place is None else round(63 / (1 + place / 15)) / 63
        parts = bm25, 1, opening, title, length / (length + mean)
        expected[name] = idf * sum(weight * part for weight, part in zip(mixture, parts, strict=True))
    results = index.search("heron", mode="combined", without=without)
    assert dict(zip(results.ids, results.scores, strict=True)) == pytest.approx(expected, rel=1e-5)
