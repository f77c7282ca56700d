"""Whole words of the collection: for prefixes, completion and "did you mean"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from senseir.arrays import Hashes
from senseir.limits import MAX_PREFIX_TERMS
from senseir.storage.snapshot import Snapshot
from senseir.text.folding import fold, spelling

_SUGGESTED_WORDS = 400_000  # shared among the segments, each giving its commonest


def _summed(counts: Iterable[list[tuple[str, int]]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for segment_counts in counts:
        for word, count in segment_counts:
            total[word] = total.get(word, 0) + count
    return total


def _letter_sets(words: list[str]) -> Hashes:
    """Return a bit for each letter of each word, all of one length. Letters may share a bit."""
    codes = np.array(words).view(np.uint32).reshape(len(words), -1)
    sets: Hashes = np.bitwise_or.reduce(np.uint64(1) << codes % 64, axis=1)
    return sets


class Dictionary:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def _searchable(self, words: list[str]) -> list[tuple[str, str]]:
        """Return (word, term) for those that a live document holds: no stop words, nothing only deleted."""
        snapshot = self._snapshot
        terms = snapshot.analyzer.normalise(words)[1]
        frequencies = snapshot.locate(terms)[1]
        return [(w, term) for w, term, count in zip(words, terms, frequencies.tolist(), strict=True) if count]

    def starting_with(self, prefix: str, limit: int = MAX_PREFIX_TERMS) -> list[tuple[str, str]]:
        """Return (word, term) for the commonest words with this start, ignoring case and accents."""
        folded = fold(spelling(prefix)).replace("\0", " ").encode(errors="replace").decode()
        if not folded:
            return []
        wanted = 2 * limit + 200  # some will be stop words
        counts = _summed(
            live.segment.spellings.starting_with(folded, wanted) for live in self._snapshot.segments
        )
        return self._searchable(sorted(counts, key=lambda word: (-counts[word], word))[:wanted])[:limit]

    @cached_property
    def _common_words(self) -> tuple[Counter[str], dict[int, tuple[list[str], Hashes]]]:
        segments = self._snapshot.segments
        share = _SUGGESTED_WORDS / max(sum(len(live.live) for live in segments), 1)
        counts = _summed(
            live.segment.spellings.commonest(int(share * len(live.live)) + 1_000) for live in segments
        )
        by_length = defaultdict(list)
        for word in counts:
            by_length[len(word)].append(word)
        return counts, {length: (words, _letter_sets(words)) for length, words in by_length.items()}

    def _within_reach(self, word: str, edits: int) -> Iterator[str]:
        """An edit adds at most one letter and takes at most one away, which rules out nearly every word."""
        [own], by_length = _letter_sets([word]), self._common_words[1]
        for length in by_length.keys() & range(len(word) - edits, len(word) + edits + 1):
            words, sets = by_length[length]
            is_near = (np.bitwise_count(sets & ~own) <= edits) & (np.bitwise_count(own & ~sets) <= edits)
            yield from map(words.__getitem__, np.flatnonzero(is_near).tolist())

    def suggestion(self, word: str) -> str | None:
        """Return the commonest of the nearest words, within one edit (two from six letters on).

        One with the same letters comes first, since swapping two is the likeliest slip.
        """
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if len(word) < 3 or word.isdigit():
            return None
        counts = self._common_words[0]
        edits = 1 if len(word) < 6 else 2
        near = sorted(
            (distance, sorted(candidate) != sorted(word), -counts[candidate], candidate)
            for candidate, distance, _ in process.extract(
                word,
                list(self._within_reach(word, edits)),
                scorer=OSA.distance,
                score_cutoff=edits,
                limit=None,
            )
        )
        found = self._searchable([candidate for *_, candidate in near[:50]])
        return found[0][0] if found else None
