"""Analysing many texts at once: compiled code numbers the tokens, and each distinct one is stemmed once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs
from senseir.compiled import kernel
from senseir.text.analyzer import STOP, Analyzer, scan_texts
from senseir.text.strings import (
    StringTable,
    as_array,
    number_spans,
    offsets_of,
    pack,
    pack_spans,
    spans_of,
    unpack,
)


@dataclass(frozen=True)
class AnalysedTexts:
    tokens: Ints  # term numbers in reading order, stop words included
    starts: Longs  # text i is tokens[starts[i]:starts[i + 1]]
    terms: StringTable
    words: Bytes  # packed whole spellings; one may stand twice if it was written in two ways
    word_terms: Ints
    word_counts: Ints


def stop_terms(terms: StringTable) -> Bools:
    is_stop: Bools = terms.packed[terms.offsets[:-1]] == ord(STOP)
    return is_stop


@kernel
def _count_and_rename(tokens: Ints, word_terms: Ints) -> Ints:
    counts = np.zeros(len(word_terms), np.int32)
    for at in range(len(tokens)):
        word = np.uint32(tokens[at])
        counts[word] += 1
        tokens[at] = word_terms[word]
    return counts


def analyse(analyzer: Analyzer, texts: Sequence[bytes]) -> AnalysedTexts:
    """Analyse texts that are valid UTF-8."""
    data, spans, starts = scan_texts(texts)
    tokens, distinct = number_spans(as_array(data), spans)
    words, terms = analyzer.normalise(unpack(pack_spans(as_array(data), distinct)))
    packed = pack(terms)
    word_terms, distinct = number_spans(packed, spans_of(offsets_of(packed)))
    counts = _count_and_rename(tokens, word_terms)
    table = StringTable.of(pack_spans(packed, distinct))
    return AnalysedTexts(tokens, starts, table, pack(words), word_terms, counts)
