"""Artificial ambiguous words, whose true senses are known (Schütze 1998, section 3)."""

from dataclasses import dataclass, replace

import numpy as np

from senseir.arrays import Longs
from senseir.errors import DataError
from senseir.senses.corpus import UNKNOWN, TokenBatch, Vocabulary

Pair = tuple[int, int]
"""Two adjacent words, by id."""


@dataclass(frozen=True)
class Pseudoword:
    """Two word pairs that are written as one new word. Each is one of its senses."""

    word: int
    senses: tuple[str, str]
    positions: Longs  # its occurrences in the conflated batch
    labels: Longs  # the sense of each, 0 or 1


def _pair_codes(vocabulary: Vocabulary, batch: TokenBatch) -> Longs:
    """Number the pair that starts at each token; -1 if it has a stop word or a number, or ends a document."""
    usable = ~vocabulary.is_stop & np.array([term.isalpha() for term in vocabulary.terms], np.bool_)
    is_usable = np.append(usable, False)[batch.words]
    codes = batch.words.astype(np.int64) * len(usable)
    codes[:-1] += batch.words[1:]
    codes[:-1][~(is_usable[:-1] & is_usable[1:])] = -1
    codes[batch.starts[batch.starts > 0] - 1] = -1
    return codes


def draw_pairs(
    vocabulary: Vocabulary,
    batch: TokenBatch,
    count: int,
    seed: int = 0,
    lowest: int = 500,
    highest: int = 1_000,
) -> list[tuple[Pair, Pair]]:
    """Draw `count` couples from the word pairs whose frequency lies between the bounds.

    No word is used twice, so that occurrences never overlap.
    """
    codes = _pair_codes(vocabulary, batch)
    codes, frequencies = np.unique(codes[codes >= 0], return_counts=True)
    drawn: list[Pair] = []
    used: set[int] = set()
    in_bounds = codes[(lowest <= frequencies) & (frequencies <= highest)]
    for code in np.random.default_rng(seed).permutation(in_bounds):
        pair = divmod(int(code), len(vocabulary.terms))
        if len(drawn) < 2 * count and pair[0] != pair[1] and used.isdisjoint(pair):
            drawn.append(pair)
            used.update(pair)
    if len(drawn) < 2 * count:
        raise DataError(
            f"Only {len(drawn)} separate word pairs occur {lowest} to {highest} times, and "
            f"{count} pseudowords need {2 * count}. Ask for fewer, or widen the bounds."
        )
    return list(zip(drawn[::2], drawn[1::2], strict=True))


def conflate(
    vocabulary: Vocabulary, batch: TokenBatch, couples: list[tuple[Pair, Pair]]
) -> tuple[Vocabulary, TokenBatch, list[Pseudoword]]:
    """Write both pairs of each couple as one new word, at the end of the vocabulary."""
    size = len(vocabulary.terms)
    pairs = [pair for couple in couples for pair in couple]
    codes = _pair_codes(vocabulary, batch)
    candidates = np.flatnonzero(np.isin(batch.words, [first for first, _ in pairs], kind="table"))
    found = [candidates[codes[candidates] == first * size + second] for first, second in pairs]
    dropped = np.sort(np.concatenate(found)) + 1
    words = np.delete(batch.words, dropped)
    pseudowords = []
    for number, couple in enumerate(couples):
        positions = np.concatenate(found[2 * number : 2 * number + 2])
        labels = (np.arange(len(positions)) >= len(found[2 * number])).astype(np.int64)
        order = positions.argsort()
        positions = (positions - np.searchsorted(dropped, positions))[order]
        words[positions] = size + number
        one, other = (" ".join(vocabulary.words[word] for word in pair) for pair in couple)
        pseudowords.append(Pseudoword(size + number, (one, other), positions, labels[order]))
    conflated = TokenBatch(words, batch.starts - np.searchsorted(dropped, batch.starts), batch.keys)
    names = ["/".join(pseudoword.senses) for pseudoword in pseudowords]
    extended = replace(
        vocabulary,
        terms=vocabulary.terms + names,
        words=vocabulary.words + names,
        is_stop=np.append(vocabulary.is_stop, np.zeros(len(names), np.bool_)),
    )
    return recount(extended, conflated), conflated, pseudowords


def recount(vocabulary: Vocabulary, batch: TokenBatch) -> Vocabulary:
    """Return the same words, in the same order, with their frequencies in this batch."""
    size = len(vocabulary.terms)
    frequencies, document_frequencies = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for part in batch.split(2_000_000):
        known = part.words != UNKNOWN
        documents = np.repeat(np.arange(len(part.keys)), np.diff(part.starts))
        sightings = np.sort(documents[known] * size + part.words[known])
        frequencies += np.bincount(part.words[known], minlength=size)
        distinct = sightings[np.diff(sightings, prepend=-1) > 0]
        document_frequencies += np.bincount(distinct % size, minlength=size)
    return replace(
        vocabulary,
        frequencies=frequencies,
        document_frequencies=document_frequencies,
        document_count=len(batch.keys),
        token_count=len(batch.words),
    )
