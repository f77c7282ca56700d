"""Matches as lines: each with the text around it, its sense and its document."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.lexicon.concordance.excerpts import cut_excerpts
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.matches import Matches, TokenFacts, token_facts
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


class LineText(NamedTuple):
    left: str
    word: str
    right: str
    in_title: bool


def _pick(values: Sequence[Any], rows: Longs) -> list[Any]:
    return list(map(values.__getitem__, rows.tolist()))


def _text_columns(segment: Segment, matches: Matches, facts: TokenFacts) -> Columns:
    cut = cut_excerpts(segment, document_of(matches.addresses), facts.passages, matches.starts, matches.ends)
    in_title = (segment.passages[facts.passages, FIELD] >> 1 == TITLE_FIELD).tolist()
    return {
        "left": cut.lefts,
        "word": cut.words,
        "right": cut.rights,
        "start": cut.starts.tolist(),
        "in_title": in_title,
    }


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

    def _all_columns(self, segment: Segment, matches: Matches, facts: TokenFacts) -> Columns:
        documents, rows = np.unique(document_of(matches.addresses), return_inverse=True)
        clusters = np.where(matches.ends - matches.starts == 1, facts.clusters, NO_CLUSTER)
        return {
            **_text_columns(segment, matches, facts),
            **self._senses(segment.tokens.form_words[facts.forms].astype(np.int64), clusters),
            "id": _pick(segment.ids.strings(documents), rows),
            "title": _pick(segment.titles(documents), rows),
            "fields": _pick(segment.fields_of(documents), rows),
            "source": _pick(segment.text_fields, segment.passages[facts.passages, FIELD] >> 1),
        }

    def _read(self, matches: Matches, read: Callable[[Segment, Matches, TokenFacts], Columns]) -> Columns:
        """Read the matches a segment at a time, and return their columns in the order of the matches."""
        columns, orders = Columns(), []
        for segment, rows in matches.by_segment(self._snapshot):
            some = matches.where(rows)
            orders.append(rows)
            for name, values in read(
                segment, some, token_facts(segment, some.addresses, some.starts)
            ).items():
                columns.setdefault(name, []).extend(values)
        order = np.concatenate(orders).argsort()
        is_in_order = (np.diff(order) == 1).all()
        return columns if is_in_order else {name: _pick(values, order) for name, values in columns.items()}

    def texts(self, matches: Matches) -> list[LineText]:
        """Return just the text of some lines, which is much quicker than `lines`. There must be a match."""
        columns = self._read(matches, _text_columns)
        return list(map(LineText, *(columns[name] for name in LineText._fields)))

    def columns(self, matches: Matches) -> Iterator[Columns]:
        """Yield the lines in the order of the matches, some thousands at a time."""
        for first in range(0, len(matches.starts), _LINES_AT_ONCE):
            yield self._read(matches.where(slice(first, first + _LINES_AT_ONCE)), self._all_columns)

    def lines(self, matches: Matches) -> Iterator[Line]:
        for columns in self.columns(matches):
            yield from map(Line, *(columns[attribute.name] for attribute in fields(Line)))
