"""Matches as lines: each with the text around it, its sense and its document."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from senseir.arrays import Longs
from senseir.lexicon.concordance.excerpts import cut_excerpts
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.matches import Matches, token_facts
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.addresses import document_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIELD, TITLE_FIELD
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
        """Keep at most so many characters either side of the word."""
        return replace(self, left=last_words(self.left, before), right=first_words(self.right, after))


def _pick(values: list[Any], rows: Longs) -> list[Any]:
    return list(map(values.__getitem__, rows.tolist()))


class LineReader:
    """Reads only the passages around the matches that it is given."""

    def __init__(self, snapshot: Snapshot, inventory: Inventory) -> None:
        self._snapshot, self._inventory = snapshot, inventory

    def _senses(self, words: Longs, clusters: Longs) -> Columns:
        pairs, rows = np.unique(
            np.where(clusters == NO_CLUSTER, -1, words << 8 | clusters), return_inverse=True
        )
        senses, topics, own = (list[int | None]([None] * int(pairs[0] < 0)) for _ in range(3))
        for word, cluster in (divmod(pair, 256) for pair in pairs[pairs >= 0].tolist()):
            numbering = self._inventory.numbering(word)
            senses.append(int(numbering.senses[cluster]))
            topics.append(int(numbering.topics[cluster]))
            own.append(cluster)
        columns = {"sense": senses, "topic": topics, "cluster": own}
        return {name: _pick(values, rows) for name, values in columns.items()} | {"word_id": words.tolist()}

    def _in_segment(self, segment: Segment, matches: Matches) -> Columns:
        documents, facts = (
            document_of(matches.addresses),
            token_facts(segment, matches.addresses, matches.starts),
        )
        excerpts = cut_excerpts(segment, documents, facts.passages, matches.starts, matches.ends)
        distinct, rows = np.unique(documents, return_inverse=True)
        sources = (segment.passages[facts.passages, FIELD] >> 1).astype(np.int64)
        clusters = np.where(matches.ends - matches.starts == 1, facts.clusters, NO_CLUSTER)
        return {
            "left": excerpts.lefts,
            "word": excerpts.words,
            "right": excerpts.rights,
            "id": _pick(segment.ids.strings(distinct), rows),
            **self._senses(segment.tokens.form_words[facts.forms].astype(np.int64), clusters),
            "start": excerpts.starts.tolist(),
            "in_title": (sources == TITLE_FIELD).tolist(),
            "title": _pick(segment.titles(distinct), rows),
            "fields": _pick(segment.fields_of(distinct), rows),
            "source": _pick(segment.text_fields, sources),
        }

    def columns(self, matches: Matches) -> Iterator[Columns]:
        """Yield the lines in the order of the matches, some thousands at a time."""
        for first in range(0, len(matches.starts), _LINES_AT_ONCE):
            some, columns, orders = matches.where(slice(first, first + _LINES_AT_ONCE)), Columns(), []
            for segment, rows in some.by_segment(self._snapshot):
                orders.append(rows)
                for name, values in self._in_segment(segment, some.where(rows)).items():
                    columns.setdefault(name, []).extend(values)
            order = np.concatenate(orders).argsort()
            is_in_order = (np.diff(order) == 1).all()
            yield columns if is_in_order else {name: _pick(values, order) for name, values in columns.items()}

    def lines(self, matches: Matches) -> Iterator[Line]:
        for columns in self.columns(matches):
            yield from map(Line, *(columns[attribute.name] for attribute in fields(Line)))
