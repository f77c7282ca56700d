"""From tokens in reading order to postings by term: a counting sort."""

import numpy as np

from senseir.arrays import Arrays, Bytes, Floats, Ints, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.storage.segment.postings import (
    BOUND,
    ENTRY_SIZE,
    FIRST_POSITION,
    FIRST_POSTING,
    SPLIT,
    UNBOUNDED,
)
from senseir.text.analyzer import TITLE
from senseir.text.batch import stop_terms
from senseir.text.strings import StringTable, pack

_POSTING, _BYTE, _DOCUMENT, _POSITION = range(4)  # a term's state: its next free places, and its last use
_MIXED = 256


@inner_kernel
def _write_gap(positions: Bytes, at: int, gap: int) -> int:
    """Write seven bits a byte, low ones first, if there is room at all. Return the next free place."""
    while True:
        if len(positions):
            positions[unsigned(at)] = (gap & 0x7F) | (0x80 if gap > 0x7F else 0)
        at += 1
        gap >>= 7
        if not gap:
            return at


@kernel
def _distribute(
    tokens: Ints,
    starts: Longs,
    token_clusters: Bytes,
    indexed_as: Ints,
    states: Ints,
    documents: UInt16s,
    counts: UInts,
    clusters: UInt16s,
    positions: Bytes,
    split_tokens: Longs,
) -> int:
    """Send each token to its term's posting; with empty outputs, only move the states, to measure.

    indexed_as[0] renames terms for all of a document, and indexed_as[1] for its title; -1 leaves one out.
    split_tokens receives posting * 256 + cluster for each token of a split posting. Return how many.
    """
    split_count = 0
    for document in range(len(starts) // 2):
        start, text_start = starts[2 * document], starts[2 * document + 1]
        for part in range(2):
            end = starts[2 * document + 2 - part]
            any_split = False
            for at in range(unsigned(start), unsigned(end)):
                signed_term = indexed_as[part, np.uint32(tokens[at])]
                if signed_term < 0:
                    continue
                term = np.uint32(signed_term)
                position = signed(at) - start + (signed(at) >= text_start)
                is_new = states[term, _DOCUMENT] != document
                gap = position - (0 if is_new else states[term, _POSITION])
                states[term, _BYTE] = _write_gap(positions, signed(states[term, _BYTE]), gap)
                states[term, _POSTING] += is_new
                states[term, _DOCUMENT], states[term, _POSITION] = document, position
                if len(documents):
                    posting = np.uint32(states[term, _POSTING] - 1)
                    if is_new:
                        documents[posting], counts[posting], clusters[posting] = (
                            document,
                            1,
                            token_clusters[at],
                        )
                    else:
                        counts[posting] += 1
                        if clusters[posting] != token_clusters[at] or counts[posting] > 255:
                            clusters[posting], any_split = _MIXED, True
            for at in range(start, end if any_split else start):
                signed_term = indexed_as[part, tokens[at]]
                if signed_term >= 0 and clusters[states[signed_term, _POSTING] - 1] == _MIXED:
                    split_tokens[split_count] = (states[signed_term, _POSTING] - 1) * 256 + token_clusters[at]
                    split_count += 1
    return split_count


@kernel
def _measure_documents(documents: UInt16s, counts: UInts, document_count: int) -> tuple[Floats, Floats]:
    lengths, squares = np.zeros(document_count, np.int64), np.zeros(document_count, np.int64)
    for posting in range(len(documents)):
        lengths[documents[posting]] += counts[posting]
        # Whole numbers add up the same in any order, and the order of terms depends on the batch.
        square = 1.0 if counts[posting] == 1 else (1 + np.log(counts[posting])) ** 2
        squares[documents[posting]] += signed(square * 2.0**24)
    float_lengths, norms = np.empty(document_count, np.float32), np.empty(document_count, np.float32)
    for document in range(document_count):
        float_lengths[document] = lengths[document]
        norms[document] = 1 / np.sqrt(max(squares[document] / 2.0**24, 1.0))
    return float_lengths, norms


@kernel
def _set_bounds(entries: UInts, documents: UInt16s, counts: UInts, lengths: Floats) -> None:
    for term in range(len(entries) - 1):
        largest_count, smallest_ratio = 0, np.float32(UNBOUNDED)
        for posting in range(entries[term, FIRST_POSTING], entries[term + 1, FIRST_POSTING]):
            largest_count = max(largest_count, counts[posting])
            smallest_ratio = min(smallest_ratio, lengths[documents[posting]] / np.float32(counts[posting]))
        entries[term, BOUND] = min(largest_count, UNBOUNDED) << 16 | signed(smallest_ratio)


def _add_title_terms(terms: StringTable, tokens: Ints, starts: Longs) -> tuple[StringTable, Ints]:
    title_starts, title_sizes = starts[:-1:2], starts[1::2] - starts[:-1:2]
    title_places = np.repeat(title_starts - (title_sizes.cumsum() - title_sizes), title_sizes)
    title_places += np.arange(len(title_places))
    is_indexed = ~stop_terms(terms)
    in_titles = np.flatnonzero(is_indexed & (np.bincount(tokens[title_places], minlength=terms.size) > 0))
    indexed_as = np.full((2, terms.size), -1, np.int32)
    indexed_as[0, is_indexed] = np.flatnonzero(is_indexed)
    indexed_as[1, in_titles] = terms.size + np.arange(len(in_titles))
    title_terms = pack(TITLE + term for term in terms.strings(in_titles))
    return StringTable.of(np.concatenate([terms.packed, title_terms])), indexed_as


def _encode(counts: UInts, clusters: UInt16s, split_tokens: Longs) -> Arrays:
    pairs = counts.astype(np.uint16) << 8 | clusters
    pairs[clusters == _MIXED] = 0
    frequencies = np.bincount(pairs, minlength=1 << 16)[256:]  # counts start at 1
    coded = np.append(256, 256 + np.argsort(-frequencies, kind="stable")[:255])
    code_of_pair = np.full(1 << 16, SPLIT, np.uint8)
    code_of_pair[coded[1:]] = np.arange(1, 256)
    codes = code_of_pair[pairs]
    rare = np.flatnonzero((codes == SPLIT) & (clusters != _MIXED))
    mixed_parts, mixed_counts = np.unique(split_tokens, return_counts=True)
    parts = np.append(mixed_parts, rare << 8 | clusters[rare])
    order = parts.argsort(kind="stable")
    return {
        "codes": codes,
        "code_counts": (coded >> 8).astype(np.uint8),
        "code_clusters": coded.astype(np.uint8),
        "split_postings": (parts[order] >> 8).astype(np.uint32),
        "split_clusters": parts[order].astype(np.uint8),
        "split_counts": np.append(mixed_counts, counts[rare])[order].astype(np.uint32),
    }


def invert(terms: StringTable, tokens: Ints, starts: Longs, token_clusters: Bytes) -> Arrays:
    all_terms, indexed_as = _add_title_terms(terms, tokens, starts)
    entries = np.zeros((all_terms.size + 1, ENTRY_SIZE), np.uint32)
    split_tokens = np.empty(2 * len(tokens), np.int64)  # pages that are never written cost nothing
    for _ in ("measure", "fill"):
        states = np.full((all_terms.size, 4), -1, np.int32)
        states[:, [_POSTING, _BYTE]] = entries[:-1, [FIRST_POSTING, FIRST_POSITION]]
        size = entries[-1, FIRST_POSTING]
        documents, counts, clusters = (np.empty(size, dtype) for dtype in ("u2", "u4", "u2"))
        positions = np.empty(entries[-1, FIRST_POSITION], np.uint8)
        split_count = _distribute(
            tokens,
            starts,
            token_clusters,
            indexed_as,
            states,
            documents,
            counts,
            clusters,
            positions,
            split_tokens,
        )
        if not size:
            entries[1:, [FIRST_POSTING, FIRST_POSITION]] = states[:, [_POSTING, _BYTE]].cumsum(axis=0)

    titles_start = entries[terms.size, FIRST_POSTING]
    lengths, norms = _measure_documents(documents[:titles_start], counts[:titles_start], len(starts) // 2)
    _set_bounds(entries, documents, counts, lengths)
    return {
        **all_terms.to_arrays("terms"),
        "entries": entries.reshape(-1),
        "documents": documents,
        **_encode(counts, clusters, split_tokens[:split_count]),
        "lengths": lengths,
        "norms": norms,
        "positions": positions,
    }
