"""Analysing many texts at once: compiled code numbers the tokens, and each distinct one is stemmed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs
from senseir.compiled import kernel
from senseir.text.analyzer import STOP, Analyzer, scan_texts
from senseir.text.strings import (
    StringTable,
    as_array,
    frozen,
    number_spans,
    offsets_of,
    pack,
    pack_spans,
    spans_of,
    unpack,
)

_PIECE_BYTES = 2 << 20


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


def _number_tokens(texts: Sequence[bytes]) -> tuple[Ints, Longs, Bytes]:
    """Return the tokens, numbered in order of first sight, each text's first, and the distinct ones, packed.

    A piece at a time, so that the working arrays are reused and stay in the processor's cache.
    """
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _PIECE_BYTES)) + 1
    tokens = np.empty(ends[-1:].sum() + 1, np.int32)  # pages that are never written cost nothing
    starts, pieces, packed, sizes = np.zeros(len(texts) + 1, np.int64), [], [], []
    for first, last in pairwise([0, *cuts.tolist(), len(texts)]):
        data, spans, firsts = scan_texts(texts[first:last])
        starts[first : last + 1] = starts[first] + firsts
        pieces.append(tokens[starts[first] : starts[last]])
        pieces[-1][:], distinct = number_spans(as_array(data), spans)
        packed.append(pack_spans(as_array(data), distinct))
        sizes.append(len(distinct))
    joined = frozen(np.concatenate(packed))
    numbers, distinct = number_spans(joined, spans_of(offsets_of(joined)))
    for piece, own in zip(pieces, np.split(numbers, np.cumsum(sizes)[:-1]), strict=True):
        _count_and_rename(piece, own)
    return tokens[: starts[-1]], starts, pack_spans(joined, distinct)


def analyse(analyzer: Analyzer, texts: Sequence[bytes]) -> AnalysedTexts:
    """Analyse texts that are valid UTF-8."""
    tokens, starts, distinct_tokens = _number_tokens(texts)
    words, terms = analyzer.normalise(unpack(distinct_tokens))
    packed = pack(terms)
    word_terms, distinct = number_spans(packed, spans_of(offsets_of(packed)))
    counts = _count_and_rename(tokens, word_terms)
    table = StringTable.of(pack_spans(packed, distinct))
    return AnalysedTexts(tokens, starts, table, pack(words), word_terms, counts)
