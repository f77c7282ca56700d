"""Checking a phrase against the stored text, since its stop words have no postings."""

from functools import lru_cache

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.storage.segment.reader import Segment
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import Analyzer, encode
from senseir.text.batch import analyse
from senseir.text.folding import fold
from senseir.text.strings import unpack

_WORDS_AT_ONCE = 2_000_000
_REMEMBERED_PHRASES = 16  # a page asks about one phrase several times: for hits, senses and filters
_UNREAD, _ABSENT, _PRESENT = range(3)


def _texts_with(analyzer: Analyzer, texts: list[bytes], phrase: str) -> Longs:
    """Accents are folded here too, because a stop word's term keeps them."""
    wanted = list(map(fold, analyzer.sequences([phrase])[0]))
    places = {term: place for place, term in enumerate(wanted)}
    analysed = analyse(analyzer, texts)
    terms = unpack(analysed.terms.packed)
    tokens = np.array([places.get(t if t.isascii() else fold(t), -1) for t in terms], np.int32)[
        analysed.tokens
    ]
    starts = np.flatnonzero(tokens[: max(len(tokens) - len(wanted) + 1, 0)] == places[wanted[0]])
    for offset, term in enumerate(wanted):
        starts = starts[tokens[starts + offset] == places[term]]
    numbers = analysed.starts.searchsorted(starts, "right") - 1
    return numbers[starts + len(wanted) <= analysed.starts[numbers + 1]]


class Wording:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._verdicts = lru_cache(_REMEMBERED_PHRASES)(
            lambda phrase, in_title: [
                np.full(len(live.live), _UNREAD, np.uint8) for live in snapshot.segments
            ]
        )

    def _read(self, segment: Segment, numbers: Longs, phrase: str, in_title: bool) -> Bools:
        texts = [
            encode(text)
            for document in segment.read(numbers.tolist())
            for text in (document.title, "" if in_title else document.text)
        ]
        found = _texts_with(self._snapshot.analyzer, texts, phrase) // 2
        return np.bincount(found, minlength=len(numbers)) > 0

    def holding(self, phrase: str, in_title: bool, among: list[Bools]) -> list[Bools]:
        """Mark, by segment, which of these documents have the phrase."""
        held = []
        all_verdicts = self._verdicts(phrase, in_title)
        for live, marks, verdicts in zip(self._snapshot.segments, among, all_verdicts, strict=True):
            unread = np.flatnonzero(marks & (verdicts == _UNREAD))
            runs = live.segment.lengths[unread].cumsum() // _WORDS_AT_ONCE
            for numbers in np.split(unread, np.flatnonzero(np.diff(runs)) + 1) if len(unread) else ():
                verdicts[numbers] = np.where(
                    self._read(live.segment, numbers, phrase, in_title), _PRESENT, _ABSENT
                )
            held.append(marks & (verdicts == _PRESENT))
        return held
