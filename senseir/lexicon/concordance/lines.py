"""Matches as lines: each with the text around it, its sense and its document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from senseir.arrays import Longs
from senseir.lexicon.concordance.excerpts import cut_excerpts
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.matches import Matches, by_segment, token_facts
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.tokens import TITLE_FIELD
from senseir.storage.snapshot import Snapshot
from senseir.text.cutting import first_words, last_words

_LINES_AT_ONCE = 4_096

Columns = dict[str, list[Any]]
"""Some lines, as a list for each attribute of Line and for "word_id"."""


@dataclass(frozen=True)
class Line:
    """left + word + right is one line of the document's text, or of its title or another field."""

    left: str
    word: str  # the whole match
    right: str
    id: str
    sense: int | None  # None for a phrase, and for a use without a sense
    cluster: int | None
    start: int  # of the match, in the text, title or field
    in_title: bool
    title: str
    fields: dict[str, Any] = field(compare=False)
    source: str = "text"  # "title", "text" or the name of the field
    topic: int | None = None  # its number within the sense

    def __str__(self) -> str:
        return self.left + self.word + self.right

    def shortened(self, before: int, after: int) -> "Line":
        """Keep at most `before` characters to the left of the word, and `after` to the right."""
        return replace(self, left=last_words(self.left, before), right=first_words(self.right, after))


def _pick(values: Sequence[Any], rows: Longs) -> list[Any]:
    return list(map(values.__getitem__, rows.tolist()))


class LineReader:
    """Turns matches into lines. It reads only the passages around them."""

    def __init__(self, snapshot: Snapshot, inventory: Inventory) -> None:
        self._snapshot, self._inventory = snapshot, inventory

    def _senses(self, words: Longs, clusters: Longs) -> Columns:
        keys = np.where(clusters == NO_CLUSTER, NO_CLUSTER, words << 8 | clusters)
        pairs, rows = np.unique(keys, return_inverse=True)
        found = [self._numbers(*divmod(pair, 256)) for pair in pairs.tolist()]
        columns = zip(("sense", "topic", "cluster"), zip(*found, strict=True), strict=True)
        return {name: _pick(values, rows) for name, values in columns} | {"word_id": words.tolist()}

    def _numbers(self, word: int, cluster: int) -> tuple[int | None, ...]:
        if cluster == NO_CLUSTER:
            return None, None, None
        numbering = self._inventory.numbering(word)
        return int(numbering.senses[cluster]), int(numbering.topics[cluster]), cluster

    def _read(self, matches: Matches) -> Columns:
        snapshot, (addresses, starts, ends) = self._snapshot, matches
        facts, excerpts = token_facts(snapshot, addresses, starts), cut_excerpts(snapshot, matches)
        distinct, rows = np.unique(addresses, return_inverse=True)
        ids, titles, records = list[str](), list[str](), list[dict[str, Any]]()
        for segment, own in by_segment(snapshot, distinct):
            documents = document_of(distinct[own])
            ids += segment.ids.strings(documents)
            titles += segment.titles(documents)
            records += segment.fields_of(documents)
        names = [live.segment.text_fields for live in snapshot.segments]
        sources = zip(segment_of(addresses).tolist(), (facts.fields >> 1).tolist(), strict=True)
        return {
            "left": excerpts.lefts,
            "word": excerpts.words,
            "right": excerpts.rights,
            "id": _pick(ids, rows),
            **self._senses(facts.words, np.where(ends - starts == 1, facts.clusters, NO_CLUSTER)),
            "start": excerpts.starts.tolist(),
            "in_title": (facts.fields >> 1 == TITLE_FIELD).tolist(),
            "title": _pick(titles, rows),
            "fields": _pick(records, rows),
            "source": [names[segment][number] for segment, number in sources],
        }

    def columns(self, matches: Matches) -> Iterator[Columns]:
        """Yield the lines in the order of the matches, some thousands at a time."""
        for first in range(0, len(matches.starts), _LINES_AT_ONCE):
            yield self._read(matches.where(slice(first, first + _LINES_AT_ONCE)))

    def lines(self, matches: Matches) -> Iterator[Line]:
        for columns in self.columns(matches):
            yield from map(Line, *(columns[attribute.name] for attribute in fields(Line)))
