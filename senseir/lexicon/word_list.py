"""Many strings with their counts, found by their start or by a near spelling."""

from functools import cached_property

import numpy as np

from senseir.arrays import Bytes, Hashes, Longs, UInts
from senseir.text.folding import fold
from senseir.text.strings import as_array, frozen, number_packed, offsets_of, pack_spans, spans_of, unpack

_MOST_STRINGS = 2_000_000  # the commonest
_MOST_RESPELLINGS = 300_000
_KEY_BYTES = 4
_BITS = 64  # in a set of letters


def _letter_sets(text: str) -> tuple[Hashes, Longs]:
    """Return a bit for each letter of each NUL-ended string, and its length. Letters may share a bit."""
    points = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    ends = np.flatnonzero(points == 0)
    lengths = np.diff(ends, prepend=-1) - 1
    return np.bitwise_or.reduceat(np.uint64(1) << points % _BITS, ends - lengths), lengths


class WordList:
    """Case and accents play no part in finding a string. Strings are numbered from the commonest."""

    def __init__(self, packed: Bytes, counts: Longs) -> None:
        """A string may be given several times."""
        numbers, distinct = number_packed(frozen(packed))
        totals = np.bincount(numbers, counts).astype(np.int64)
        order = (-totals).argsort(kind="stable")[: min(np.count_nonzero(totals), _MOST_STRINGS)]
        self.counts = totals[order]
        offsets = offsets_of(distinct)
        self._packed, self._spans = frozen(distinct), spans_of(offsets)[order]
        # Folding is slow, so only the strings that are not ASCII get a folded copy.
        unusual = np.unique(
            offsets.searchsorted(np.flatnonzero(distinct > 0x7F).astype(np.uint32), "right") - 1
        )
        spans = spans_of(offsets)
        copies = fold(pack_spans(self._packed, spans[unusual]).tobytes().decode(errors="replace")).encode()
        spans[unusual] = spans_of(offsets_of(as_array(copies))) + len(distinct)
        self._folded, self._folded_spans = (
            as_array((distinct.tobytes() + copies).lower() + bytes(_KEY_BYTES)),
            spans[order],
        )

    def strings(self, numbers: Longs) -> list[str]:
        return unpack(pack_spans(self._packed, self._spans[numbers]))

    @cached_property
    def _keys(self) -> UInts:
        """The first bytes of each string as a number, so that a prefix is a range of keys."""
        at_each_byte: UInts = np.ndarray(
            len(self._folded) - _KEY_BYTES + 1, ">u4", self._folded, strides=(1,)
        )
        return at_each_byte[self._folded_spans[:, 0]].astype(np.uint32)

    def starting_with(self, prefix: str) -> Longs:
        wanted = fold(prefix.lower()).replace("\0", " ").encode(errors="replace")
        if not wanted:
            return np.zeros(0, np.int64)
        lowest = int.from_bytes(wanted[:_KEY_BYTES].ljust(_KEY_BYTES, b"\0"))
        numbers = np.flatnonzero(self._keys - np.uint32(lowest) < 256 ** max(_KEY_BYTES - len(wanted), 0))
        for place in range(_KEY_BYTES, len(wanted)):
            if len(numbers):
                numbers = numbers[self._folded[self._folded_spans[numbers, 0] + place] == wanted[place]]
        return numbers

    @cached_property
    def _by_length(self) -> dict[int, tuple[Longs, Hashes]]:
        packed = pack_spans(self._folded, self._folded_spans[:_MOST_RESPELLINGS])
        sets, lengths = _letter_sets(packed.tobytes().decode(errors="replace"))
        order = lengths.clip(max=255).astype(np.uint8).argsort(kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1)
        return {int(lengths[numbers[0]]): (numbers, sets[numbers]) for numbers in groups if len(numbers)}

    def near(self, word: str, edits: int, least_count: int = 1) -> list[tuple[int, int]]:
        """Return (number, distance) for the strings within so many edits. Swapping two letters is one."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        folded = fold(word.lower()).replace("\0", " ")
        own = np.uint64(sum({1 << ord(letter) % _BITS for letter in f"{folded}\0"}))  # as _letter_sets does
        common = (
            len(self.counts) - self.counts[::-1].searchsorted(least_count)
            if least_count > 1
            else len(self.counts)
        )
        reachable = [np.zeros(0, np.int64)]
        for length in self._by_length.keys() & range(len(folded) - edits, len(folded) + edits + 1):
            numbers, sets = self._by_length[length]
            # An edit adds at most one letter and takes at most one away, which rules out nearly every string.
            changes = np.bitwise_count(sets[: numbers.searchsorted(common)] ^ own)
            reachable.append(numbers[np.flatnonzero(changes <= 2 * edits - abs(length - len(folded)))])
        numbers = np.concatenate(reachable)
        others = unpack(pack_spans(self._folded, self._folded_spans[numbers]))
        found = process.extract(folded, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return [(int(numbers[place]), int(distance)) for _, distance, place in found]
