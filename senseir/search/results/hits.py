"""What a search returns. Ids, text and explanations are read only when asked for."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Longs
from senseir.compiled import kernel, prefetch, unsigned
from senseir.formats.document import Document
from senseir.lexicon.reader import Lexicon
from senseir.search.options import SearchOptions
from senseir.search.results import snippets
from senseir.search.results.explanation import Part, QuerySense, Reading
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.columns import Value
from senseir.storage.segment.postings import postings_of
from senseir.storage.snapshot import Masks
from senseir.text.strings import unpack

if TYPE_CHECKING:
    from senseir.search.searcher import Searcher


@kernel
def _pack_ids(table: Longs, addresses: Longs) -> Bytes:
    spans = np.empty((len(addresses), 2), np.int64)
    size = 0
    for address in addresses:
        prefetch(postings_of(table, address >> 16).id_offsets, address & 0xFFFF)
    for hit, address in enumerate(addresses):
        offsets = postings_of(table, address >> 16).id_offsets
        spans[hit, 0], spans[hit, 1] = offsets[address & 0xFFFF], offsets[(address & 0xFFFF) + 1] - 1
        prefetch(postings_of(table, address >> 16).ids, spans[hit, 0])
        size += spans[hit, 1] - spans[hit, 0] + 1
    packed = np.zeros(size, np.uint8)
    end = unsigned(0)
    for hit, address in enumerate(addresses):
        ids = postings_of(table, address >> 16).ids
        for at in range(unsigned(spans[hit, 0]), unsigned(spans[hit, 1])):
            packed[end] = ids[at]
            end += unsigned(1)
        end += unsigned(1)
    return packed


class Hit:
    def __init__(self, results: "Results", address: int, id: str, score: float) -> None:
        self._results, self._address = results, address
        self.id, self.score = id, score

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.4f})"

    @cached_property
    def _document(self) -> Document:
        return self._results.searcher.snapshot.document(self._address)

    @property
    def title(self) -> str:
        return self._document.title

    @property
    def text(self) -> str:
        return self._document.text

    @property
    def fields(self) -> dict[str, Any]:
        return self._document.fields or {}

    @cached_property
    def snippet(self) -> str:
        """Plain text; `highlights` says where the query's words are."""
        return snippets.snippet(
            self._results.searcher.snapshot.analyzer, self.text, self._results.reading.shown
        )

    def _spans(self, text: str) -> list[snippets.Span]:
        return snippets.highlights(
            self._results.searcher.snapshot.analyzer, text, self._results.reading.shown
        )

    @property
    def highlights(self) -> list[snippets.Span]:
        """(start, end) offsets into `snippet`."""
        return self._spans(self.snippet)

    @property
    def title_highlights(self) -> list[snippets.Span]:
        return self._spans(self.title)

    @property
    def explanation(self) -> list[Part]:
        """Parts whose scores add up to the hit's."""
        return (self._results.explain or self._results.reading.parts)(self._address)

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        names = ("id", "score", "title", "snippet", "highlights", "title_highlights", "fields")
        explanation = {"explanation": [asdict(part) for part in self.explanation]} if explain else {}
        return {name: getattr(self, name) for name in names} | explanation


@dataclass(eq=False, repr=False)
class Results(Sequence[Hit]):
    """One query's hits, best first. Later stages of ranking derive theirs with dataclasses.replace."""

    searcher: "Searcher"
    query: str
    options: SearchOptions
    terms: Callable[[], WeightedTerms]
    masks: Masks
    addresses: Longs
    score_array: Floats
    remarks: Sequence[str] = ()
    explain: Callable[[int], list[Part]] | None = None  # by address, where the terms alone do not explain

    def __len__(self) -> int:
        return len(self.addresses)

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice) -> list[Hit]: ...
    def __getitem__(self, place: int | slice) -> Hit | list[Hit]:
        return self.hits[place]

    def __repr__(self) -> str:
        return f"Results({self.query!r}, {self.hits[:10]}{' ...' if len(self) > 10 else ''})"

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Results):
            return (self.ids, self.scores) == (other.ids, other.scores)
        return self.hits == other

    @property
    def lexicon(self) -> Lexicon:
        return self.searcher.lexicon

    @property
    def ids(self) -> list[str]:
        return unpack(_pack_ids(self.searcher.snapshot.table, self.addresses))

    @property
    def scores(self) -> list[float]:
        scores: list[float] = self.score_array.tolist()
        return scores

    @cached_property
    def hits(self) -> list[Hit]:
        return [Hit(self, *hit) for hit in zip(self.addresses.tolist(), self.ids, self.scores, strict=True)]

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.searcher, self.query, self.terms(), self.options)

    @property
    def senses(self) -> list[QuerySense]:
        """The sense that was pinned or inferred, for each ambiguous word that the query gives a clue to."""
        return self.reading.senses()

    @property
    def suggestion(self) -> str | None:
        """The query with its unknown words respelled, if any can be."""
        return self.reading.respelled()

    @property
    def notes(self) -> list[str]:
        """What a person should know about these results, such as why there are none."""
        return self.reading.notes(self.remarks)

    @cached_property
    def matches(self) -> list[Bools]:
        """Mark, by segment, every allowed document that holds a word of the query."""
        snapshot, terms = self.searcher.snapshot, self.reading.terms
        held = (
            holding_any(snapshot, place, terms.spans, terms.tables) for place in range(len(snapshot.segments))
        )
        return [
            marks if mask is None else marks & mask
            for marks, mask in zip(held, self.masks.masks, strict=True)
        ]

    @property
    def total(self) -> int:
        """The number of documents that match, on any page."""
        return sum(int(np.count_nonzero(marks)) for marks in self.matches)

    def counts(self, field: str) -> dict[Value, int]:
        """Count all matching documents by a field's value, commonest first."""
        return self.searcher.fields.counts(field, self.matches)

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        return {
            "query": self.query,
            "senses": [asdict(sense) for sense in self.senses],
            "hits": [hit.to_json(explain) for hit in self.hits],
            "total": self.total,
            "notes": self.notes,
            "suggestion": self.suggestion,
        }
