"""Cutting many texts into passages, tokens and gaps, in compiled code. Nothing here depends on stemming."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bytes, Ints, Longs, UInts
from senseir.compiled import leaf_kernel, unsigned
from senseir.formats.document import Outline
from senseir.text.analyzer import Analyzer
from senseir.text.gaps import find_gaps
from senseir.text.outline import passage_openers
from senseir.text.passages import divide
from senseir.text.strings import as_array, frozen, number_spans, pack_spans

_PIECE_BYTES = 2 << 20


class _Piece(NamedTuple):
    """The strings of one piece of a batch, with numbers that hold only within that piece."""

    numbers: Ints
    packed: Bytes
    sizes: UInts

    @classmethod
    def of(cls, data: Bytes, spans: UInts) -> "_Piece":
        numbers, distinct = number_spans(data, spans)
        return cls(numbers, frozen(pack_spans(data, distinct)), distinct[:, 1] - distinct[:, 0])


@leaf_kernel
def _renumber(old: Ints, new_of_old: Ints, new: Ints, counts: Ints) -> None:
    for at in range(unsigned(len(old))):
        new[at] = new_of_old[np.uint32(old[at])]
        counts[np.uint32(new[at])] += 1


@dataclass(frozen=True)
class Numbered:
    """A sequence of strings, each as a place among the distinct ones."""

    numbers: Ints
    packed: Bytes  # each distinct string and a NUL. A gap may hold NULs of its own
    sizes: UInts
    counts: Ints

    @classmethod
    def joined(cls, pieces: list[_Piece]) -> "Numbered":
        packed = frozen(np.concatenate([piece.packed for piece in pieces]))
        listed = _Piece.of(packed, _spans(np.concatenate([piece.sizes for piece in pieces])))
        numbers = np.empty(sum(len(piece.numbers) for piece in pieces), np.int32)
        counts, first, first_listed = np.zeros(len(listed.sizes), np.int32), 0, 0
        for piece in pieces:
            _renumber(piece.numbers, listed.numbers[first_listed:], numbers[first:], counts)
            first, first_listed = first + len(piece.numbers), first_listed + len(piece.sizes)
        return cls(numbers, listed.packed, listed.sizes, counts)

    def distinct_in(self, order: Longs) -> tuple[Ints, Bytes, UInts]:
        """Renumber string order[i] as i. Return the new numbers, the reordered strings and their offsets."""
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        packed = pack_spans(self.packed, _spans(self.sizes).take(order, axis=0))
        return places, packed, np.append(0, (self.sizes[order] + 1).cumsum()).astype(np.uint32)


def _spans(sizes: UInts) -> UInts:
    ends = (sizes + 1).cumsum() - 1
    return np.stack([ends - sizes, ends], axis=1).astype(np.uint32)


@dataclass(frozen=True)
class CutTexts:
    """Some texts as tokens, gaps and passages. Counts stand in for offsets, so pieces can be concatenated."""

    tokens: Numbered
    gaps: Numbered  # those that find_gaps lists
    chains: Numbered  # tokens with their connectors, such as "e-mail"
    gap_runs: Bytes
    starts_chain: NDArray[np.bool_]  # by token
    passage_counts: Longs  # by text
    token_counts: Longs  # by passage, as are the next three
    gap_counts: Longs
    heading_sizes: Longs
    starts: Longs  # in characters, within the passage's text


def _in_bytes(text: bytes, spans: list[tuple[int, int]], base: int) -> Longs:
    offsets = np.array(spans, np.int64).reshape(-1, 2).clip(0)
    if not text.isascii():
        # Character c starts at byte c, plus the continuation bytes of the characters before it.
        continuations = np.flatnonzero(as_array(text) & 0xC0 == 0x80)
        offsets += (continuations - np.arange(len(continuations))).searchsorted(offsets, "right")
    offsets = offsets[offsets[:, 0] < len(text)].clip(0, len(text))
    return np.asarray(base + offsets[offsets[:, 0].argsort(kind="stable")], np.int64)


def _structure(texts: Sequence[bytes], outlines: Mapping[int, Outline], bounds: Longs) -> tuple[Longs, Longs]:
    """Return the byte spans of the headings that open passages, and of the code blocks."""
    headings, blocks = [np.zeros((0, 2), np.int64)], [np.zeros((0, 2), np.int64)]
    for text, outline in outlines.items():
        lasts = [(start, outline.sections[section]) for start, section in passage_openers(outline)]
        spans = [(start, last.start + len(last.heading) + 1) for start, last in lasts]
        headings.append(_in_bytes(texts[text], spans, bounds[text]))
        blocks.append(_in_bytes(texts[text], list(outline.blocks), bounds[text]))
    return np.concatenate(headings), np.concatenate(blocks)


def _cut_piece(
    analyzer: Analyzer, texts: Sequence[bytes], outlines: Mapping[int, Outline]
) -> tuple[Any, ...]:
    """Return a part of each column of CutTexts."""
    joined, spans, firsts = analyzer.scan(texts)
    data, bounds = as_array(joined), np.array([0, *accumulate(map(len, texts))])
    rows, first_passages = divide(data, spans, firsts, bounds, *_structure(texts, outlines, bounds))
    first_tokens, first_bytes = np.append(rows[:, 0], len(spans)), np.append(rows[:, 1], len(data))
    gaps, runs, first_gaps = find_gaps(data, spans, first_tokens, first_bytes)
    chains, chain_spans = analyzer.chains(joined, spans, firsts)
    starts_chain = np.zeros(len(spans), np.bool_)
    starts_chain[chains[:, 0]] = True
    return (
        _Piece.of(data, spans), _Piece.of(data, gaps), _Piece.of(data, chain_spans), runs.copy(),
        starts_chain, np.diff(first_passages), np.diff(first_tokens), np.diff(first_gaps),
        *rows[:, 2:].T.copy(),
    )  # fmt: skip


def cut_texts(analyzer: Analyzer, texts: Sequence[bytes], outlines: Mapping[int, Outline]) -> CutTexts:
    """Cut texts that are valid UTF-8. `outlines` is keyed by a text's index, in rising order.

    Each piece numbers its own strings first, so that the working arrays stay in the processor's cache.
    """
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = [0, *(np.flatnonzero(np.diff(ends // _PIECE_BYTES)) + 1).tolist(), len(texts)]
    pieces = [
        _cut_piece(analyzer, texts[a:b], {t - a: outline for t, outline in outlines.items() if a <= t < b})
        for a, b in pairwise(cuts)
    ]
    columns: list[list[Any]] = list(map(list, zip(*pieces, strict=True)))
    del pieces
    joined: list[Any] = []
    while columns:
        column = columns.pop(0)
        joined.append(Numbered.joined(column) if isinstance(column[0], _Piece) else np.concatenate(column))
    return CutTexts(*joined)
