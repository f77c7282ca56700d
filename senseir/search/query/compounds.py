"""Compounds, found in the collection's own vocabulary when a query is read.

"Bahnhof" also finds the words that hold it, such as "Hauptbahnhof", which together count as one more term.
"Hauptbahnhof" also finds the known words at its two ends. Nothing is split at indexing time, so the
order in which documents are added cannot matter.
"""

from collections.abc import Iterator

from senseir.search.query.variants import Variant, counted_term
from senseir.search.scoring.slots import Phrase, Slot
from senseir.storage.snapshot import Snapshot
from senseir.text.languages import COMPOUNDING

_MOST_WORDS = 32  # of one query
_SHORTEST_PART = 3
_SHARE, _PART_SHARE = 0.5, 0.25


def _parts(snapshot: Snapshot, term: str, shortest_rest: int) -> Iterator[str]:
    """Yield the longest known term that this one starts with, and the longest that it ends with."""
    sizes = range(len(term) - shortest_rest, _SHORTEST_PART - 1, -1)
    for pieces in ([term[:size] for size in sizes], [term[-size:] for size in sizes]):
        known = snapshot.locate(pieces)[1].nonzero()[0]
        yield from (pieces[place] for place in known[:1].tolist())


def compound_variants(snapshot: Snapshot, text: str, field: str | None = None) -> list[Variant]:
    """Return variants for each word's compounds, and for its parts that live documents have as terms."""
    analyzer = snapshot.analyzer
    if analyzer.language not in COMPOUNDING or analyzer.tokenized or not analyzer.stem:
        return []

    def within(part: str, word: str, share: float, kept: float) -> Variant:
        phrase = Phrase((Slot(within=part),), field=field)
        return Variant(counted_term(f"*{part}*", field), (word,), share, kept, phrase, is_related=True)

    terms = [term for term in dict.fromkeys(analyzer.terms(text)) if len(term) >= _SHORTEST_PART]
    terms, rest = [term for term in terms if term.isalpha()][:_MOST_WORDS], COMPOUNDING[analyzer.language]
    parts = [within(part, term, _PART_SHARE, 1) for term in terms for part in _parts(snapshot, term, rest)]
    return parts + [within(term, term, _SHARE, 1 - _SHARE) for term in terms]


def compounds_holding(snapshot: Snapshot, word: str, field: str | None) -> list[Phrase]:
    """Return what matches the compounds that hold a word, in a language that writes compounds."""
    phrases = [variant.phrase for variant in compound_variants(snapshot, word, field) if variant.phrase]
    return [phrase for phrase in phrases if phrase.slots[0].within in snapshot.analyzer.terms(word)]
