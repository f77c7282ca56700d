"""Finding a collection's commonest terms, exactly and in bounded memory."""

from collections.abc import Callable, Iterable

import numpy as np

from senseir.arrays import Bools, Bytes, Longs
from senseir.indexing.tokens import Tokenized
from senseir.senses.corpus import Vocabulary
from senseir.text.analyzer import STOP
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

_TERMS_PER_PASS = 2_000_000

Tally = tuple[Bytes, Longs]  # packed strings, and a row of numbers for each


def _select(packed: Bytes, rows: Longs, chosen: Bools) -> Tally:
    return pack_spans(packed, spans_of(offsets_of(packed))[chosen]), rows[chosen]


def _sum(tallies: list[Tally]) -> Tally:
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
    packed, rows = _select(*tally, frequencies >= lowest)
    return list(zip((-rows[:, 0]).tolist(), unpack(packed), rows[:, 1].tolist(), strict=True))


def _spellings(batches: Iterable[Tokenized], terms: list[str]) -> list[str]:
    table = StringTable.of(pack(terms))
    tally: Tally = (pack([]), np.zeros((0, 3), np.int64))
    for batch in batches:
        word_ids = table.find(batch["terms.packed"])[batch["word_terms"]]
        rows = np.stack([batch["word_counts"], word_ids, np.ones_like(word_ids)], axis=1).astype(np.int64)
        tally = _sum([tally, _select(batch["words"], rows, word_ids >= 0)])
    counts, id_sums, sightings = tally[1].T
    best = [(0, "")] * len(terms)
    for count, word, word_id in zip(
        counts.tolist(), unpack(tally[0]), (id_sums // sightings).tolist(), strict=True
    ):
        best[word_id] = min(best[word_id], (-count, word))
    return [word for _, word in best]


def collect_vocabulary(batches: Callable[[], Iterable[Tokenized]], size: int) -> Vocabulary:
    """Read the batches' term counts a few times; each pass counts the terms of one share of the hashes."""
    sizes = [(len(batch["keys"]), int(batch["starts"][-1]), len(batch["term_counts"])) for batch in batches()]
    documents, tokens, listed_terms = (sum(size[column] for size in sizes) for column in range(3))
    passes = -(-listed_terms // _TERMS_PER_PASS)
    commonest: list[tuple[int, str, int]] = []
    for share in range(passes):
        tallies = []
        for batch in batches():
            table = StringTable.from_arrays(batch, "terms")
            mine = (table.hashes() >> np.uint64(40)) % passes == share
            tallies.append(_select(table.packed, batch["term_counts"], mine))
        commonest = sorted(commonest + _commonest(_sum(tallies), size))[:size]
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
