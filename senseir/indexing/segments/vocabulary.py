"""Finding a collection's commonest terms, exactly and in bounded memory."""

from collections.abc import Callable, Iterable

import numpy as np

from senseir.arrays import Bools, Bytes, Longs
from senseir.indexing.segments.tokens import Tokenized
from senseir.senses.corpus import Vocabulary
from senseir.text.strings import (
    StringTable,
    frozen,
    number_spans,
    offsets_of,
    pack,
    pack_spans,
    spans_of,
    unpack,
)
from senseir.text.terms import STOP

_TERMS_PER_PASS = 2_000_000

Tally = tuple[Bytes, Longs]  # packed strings, and a row of numbers for each


def select_tallied(packed: Bytes, rows: Longs, chosen: Bools) -> Tally:
    return pack_spans(packed, spans_of(offsets_of(packed))[chosen]), rows[chosen]


def sum_tallies(tallies: list[Tally]) -> Tally:
    """Add up the rows of equal strings."""
    packed = frozen(np.concatenate([packed for packed, _ in tallies]))
    rows = np.concatenate([rows for _, rows in tallies])
    numbers, distinct = number_spans(packed, spans_of(offsets_of(packed)))
    sums = np.stack([np.bincount(numbers, column, len(distinct)) for column in rows.T], axis=1)
    return frozen(pack_spans(packed, distinct)), sums.astype(np.int64)


def _commonest(tally: Tally, size: int) -> list[tuple[int, str, int]]:
    """Return (-frequency, term, document frequency) for the `size` commonest, and any that tie."""
    frequencies = tally[1][:, 0]
    lowest = np.partition(frequencies, -size)[-size] if len(frequencies) > size else 0
    packed, rows = select_tallied(*tally, frequencies >= lowest)
    return list(zip((-rows[:, 0]).tolist(), unpack(packed), rows[:, 1].tolist(), strict=True))


def running_sum(tallies: Iterable[Tally], most_strings: float = np.inf) -> Tally | None:
    """Add up tallies in linear time, holding few at once. Give up if there are too many distinct strings."""
    held: list[Tally] = []
    for tally in tallies:
        held.append(tally)
        if sum(len(rows) for _, rows in held) > max(2 * len(held[0][1]), _TERMS_PER_PASS):
            held = [sum_tallies(held)]
            if len(held[0][1]) > most_strings:
                return None
    return sum_tallies(held)


def _count_share(batches: Iterable[Tokenized], share: int, shares: int) -> Tally | None:
    """Count the terms in one of `shares` hash partitions, or return None if they are too many."""

    def tally(batch: Tokenized) -> Tally:
        table = StringTable.from_arrays(batch, "terms")
        mine = (table.hashes() >> np.uint64(32)) % shares == share
        return select_tallied(table.packed, batch["term_counts"], mine & (batch["term_counts"][:, 0] > 0))

    return running_sum(map(tally, batches), _TERMS_PER_PASS)


def _spellings(batches: Iterable[Tokenized], terms: list[str]) -> list[str]:
    """Return each term's commonest spelling; a tie goes to the first in alphabetical order."""
    table = StringTable.of(pack(terms))

    def spelled(batch: Tokenized) -> Tally:
        word_ids = table.find(batch["terms.packed"])[batch["word_terms"]]
        rows = np.stack([batch["word_counts"], word_ids, np.ones_like(word_ids)], axis=1).astype(np.int64)
        return select_tallied(batch["words"], rows, word_ids >= 0)

    tally = running_sum(map(spelled, batches))
    assert tally is not None
    # Summing repeats a spelling's word id once for each row that was added, so divide by their number.
    counts, id_sums, sightings = tally[1].T
    word_ids, highest = id_sums // sightings, np.zeros(len(terms), np.int64)
    np.maximum.at(highest, word_ids, counts)
    packed, word_ids = select_tallied(tally[0], word_ids, counts == highest[word_ids])
    best = [""] * len(terms)
    for word, word_id in zip(unpack(packed), word_ids.tolist(), strict=True):
        best[word_id] = min(best[word_id] or word, word)
    return best


def collect_vocabulary(batches: Callable[[], Iterable[Tokenized]], size: int) -> Vocabulary:
    """Count the terms in one pass or, if they are too many, in a pass for each hash partition."""
    sizes = [(len(batch["keys"]), int(batch["term_counts"][:, 0].sum())) for batch in batches()]
    documents, tokens = (sum(size[column] for size in sizes) for column in range(2))
    commonest: list[tuple[int, str, int]] = []
    pending = [(0, 1)]
    while pending:
        share, shares = pending.pop()
        if tally := _count_share(batches(), share, shares):
            commonest = sorted(commonest + _commonest(tally, size))[:size]
        else:
            pending += [(share + part * shares, 4 * shares) for part in range(4)]
    terms = [term for _, term, _ in commonest]
    return Vocabulary(
        terms=terms,
        words=_spellings(batches(), terms),
        frequencies=np.array([-frequency for frequency, _, _ in commonest], np.int64),
        document_frequencies=np.array([count for _, _, count in commonest], np.int64),
        is_stop=np.array([term.startswith(STOP) for term in terms], np.bool_),
        document_count=documents,
        token_count=tokens,
    )
