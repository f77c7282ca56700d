"""Compounds, found in the collection's own vocabulary when a query is read.

"Bahnhof" finds the terms that hold it, such as that of "Hauptbahnhof", and "Hauptbahnhof" finds the terms
that it is made of. Nothing is split when documents are indexed, so the order of additions cannot matter.
"""

from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

from senseir.search.query.variants import Variant
from senseir.storage.snapshot import Snapshot
from senseir.text.languages import COMPOUNDING
from senseir.text.terms import STOP, is_plain

_MOST_WORDS = 32  # of one query
_MOST_COMPOUNDS = 200  # of one word: the commonest
_MOST_READ = 20_000
SHARE, PART_SHARE, SHORTEST, REST = 0.5, 0.4, 4, 3


class _Vocabulary:
    def __init__(self, snapshot: Snapshot) -> None:
        self._packed = [b"\0" + table.packed.tobytes() for table in snapshot.term_tables]
        self.holding = lru_cache(maxsize=10_000)(self._holding)

    def _holding(self, term: str) -> list[str]:
        wanted, found = term.encode(), set[bytes]()
        for packed in self._packed:
            at = packed.find(wanted)
            while at >= 0 and len(found) < _MOST_READ:
                end = packed.index(0, at)
                found.add(packed[packed.rindex(0, 0, at) + 1 : end])
                at = packed.find(wanted, end)
        terms = (other.decode(errors="replace") for other in sorted(found))
        return [
            other for other in terms if other[0] != STOP and is_plain(other) and _is_compound(other, term)
        ]


_vocabularies: WeakKeyDictionary[Snapshot, _Vocabulary] = WeakKeyDictionary()


def _is_compound(whole: str, part: str) -> bool:
    return max(map(len, whole.split(part, 1))) >= REST


def _compounds(snapshot: Snapshot, term: str) -> list[str]:
    if snapshot not in _vocabularies:
        _vocabularies[snapshot] = _Vocabulary(snapshot)
    found = _vocabularies[snapshot].holding(term)
    if len(found) > _MOST_COMPOUNDS:
        commonest = (-snapshot.locate(found)[1]).argsort(kind="stable")[:_MOST_COMPOUNDS]
        found = [found[place] for place in commonest.tolist()]
    return found


def _parts(snapshot: Snapshot, term: str) -> Iterator[str]:
    """Yield the longest known term that the word starts with, and the longest that it ends with."""
    sizes = range(len(term) - REST, SHORTEST - 1, -1)
    for pieces in ([term[:size] for size in sizes], [term[-size:] for size in sizes]):
        known = snapshot.locate(pieces)[1].nonzero()[0]
        yield from (pieces[place] for place in known[:1].tolist())


def compound_variants(snapshot: Snapshot, text: str) -> list[Variant]:
    analyzer = snapshot.analyzer
    if analyzer.language not in COMPOUNDING or analyzer.tokenized or not analyzer.stem:
        return []
    terms = [term for term in dict.fromkeys(analyzer.terms(text)) if len(term) >= SHORTEST and term.isalpha()]
    variants = []
    for term in terms[:_MOST_WORDS]:
        variants += [
            Variant(part, (term,), PART_SHARE, 1, is_related=True) for part in _parts(snapshot, term)
        ]
        variants += [
            Variant(whole, (term,), SHARE, 1, is_related=True) for whole in _compounds(snapshot, term)
        ]
    return variants
