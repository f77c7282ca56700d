"""How a document meets the query's own words: its score for them, how many it holds, and where."""

import numpy as np

from senseir.arrays import Floats, Ints, Longs, UInt16s, UInts
from senseir.compiled import kernel, signed
from senseir.search.scoring.similarity import as_similarity, count_and_sense_weight, posting_score
from senseir.senses.tagging.documents import KEY_WORDS, NO_WORD, OPENING_WORDS
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import postings_of, seek

_OPENING_DECAY = 0.08  # each later place counts this much less


@kernel
def meet(
    table: Longs, spans: UInts, weights: Floats, tables: Floats, word_ids: Ints, numbers: Floats,
    found: Longs, words: UInt16s, columns: Floats,
) -> None:  # fmt: skip
    """Fill in each document's first three columns: its score, its coverage and its opening.

    The last two run from 0 to 1. A sense that the query speaks against counts for less in the opening.
    """
    similarity, roots, total = as_similarity(numbers), 1e-20, 1e-20
    for weight in weights:
        roots += np.sqrt(weight)
        total += weight
    for hit, address in enumerate(found):
        segment, document = address >> 16, address & 0xFFFF
        postings, score, covered, opening = postings_of(table, segment), 0.0, 0.0, 0.0
        for row, weight in enumerate(weights):
            end = signed(spans[row, segment, SPAN_END])
            posting = seek(postings.documents, signed(spans[row, segment, SPAN_START]), end, document)
            if posting == end or postings.documents[posting] != document:
                continue
            score += float(posting_score(postings, posting, similarity, weight, tables[row]))
            held = min(float(count_and_sense_weight(postings, posting, tables[row])[1]), 1.0)
            covered += (held > 0) * np.sqrt(weight)
            for place in range(OPENING_WORDS if word_ids[row] != NO_WORD else 0):
                if words[hit, KEY_WORDS + place] == word_ids[row]:
                    opening += held * weight * (1 - place * _OPENING_DECAY)
        columns[hit, 0], columns[hit, 1], columns[hit, 2] = score, (covered / roots) ** 3, opening / total
