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


def _number_in_pieces(texts: Sequence[bytes]) -> tuple[Ints, Longs, Bytes]:
    """Return each token's place among some packed strings, each text's first token, and those strings.

    Each piece lists its own distinct tokens, so that the working arrays stay in the processor's cache.
    """
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _PIECE_BYTES)) + 1
    tokens = np.empty(ends[-1:].sum() + 1, np.int32)  # pages that are never written cost nothing
    starts, packed, listed = np.zeros(len(texts) + 1, np.int64), [], 0
    for first, last in pairwise([0, *cuts.tolist(), len(texts)]):
        data, spans, firsts = scan_texts(texts[first:last])
        numbers, distinct = number_spans(as_array(data), spans)
        starts[first : last + 1] = starts[first] + firsts
        tokens[starts[first] : starts[last]] = listed + numbers
        packed.append(pack_spans(as_array(data), distinct))
        listed += len(distinct)
    return tokens[: starts[-1]], starts, frozen(np.concatenate(packed))


def _number_packed(packed: Bytes) -> tuple[Ints, Bytes]:
    """Return each string's place among the distinct ones, and those."""
    numbers, distinct = number_spans(packed, spans_of(offsets_of(packed)))
    return numbers, pack_spans(packed, distinct)


def analyse(analyzer: Analyzer, texts: Sequence[bytes]) -> AnalysedTexts:
    """Analyse texts that are valid UTF-8."""
    tokens, starts, listed = _number_in_pieces(texts)
    listed_words, distinct_tokens = _number_packed(listed)
    words, terms = analyzer.normalise(unpack(distinct_tokens))
    word_terms, distinct_terms = _number_packed(pack(terms))
    listed_counts = _count_and_rename(tokens, word_terms[listed_words])
    counts = np.bincount(listed_words, listed_counts, len(words)).astype(np.int32)
    return AnalysedTexts(tokens, starts, StringTable.of(distinct_terms), pack(words), word_terms, counts)
