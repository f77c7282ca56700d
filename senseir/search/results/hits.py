"""What a search returns. Ids, text and explanations are read only when asked for."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, overload

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Longs
from senseir.compiled import kernel, prefetch, unsigned
from senseir.formats.document import Document
from senseir.lexicon.reader import Lexicon
from senseir.search.candidates import NO_PASSAGE, Candidates, Trace
from senseir.search.options import SearchOptions
from senseir.search.query.weighting import weigh_texts
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results import snippets
from senseir.search.results.explanation import Part, QueryReport, QuerySense
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.columns import Value
from senseir.storage.segment.postings import postings_of
from senseir.storage.snapshot import Masks
from senseir.text.strings import unpack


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
    def __init__(self, results: "Results", address: int, passage: int, id: str, score: float) -> None:
        self._results, self._address, self._passage = results, address, passage
        self.id, self.score = id, score

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.4f})"

    @cached_property
    def _document(self) -> Document:
        return self._results.reader.snapshot.document(self._address)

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
        return snippets.snippet(self._results.reader.snapshot.analyzer, self.text, self._results.report.shown)

    def _spans(self, text: str) -> list[snippets.Span]:
        return snippets.highlights(self._results.reader.snapshot.analyzer, text, self._results.report.shown)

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
        results = self._results
        parts = QueryReport(results.reader, results.query, results.own_terms, results.options).parts(
            self._address
        )
        for trace in results.traces:
            parts = trace.parts(results.place, self._address, self._passage, parts)
        return parts

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        names = ("id", "score", "title", "snippet", "highlights", "title_highlights", "fields")
        explanation = {"explanation": [asdict(part) for part in self.explanation]} if explain else {}
        return {name: getattr(self, name) for name in names} | explanation


@dataclass(eq=False, repr=False)
class Results(Sequence[Hit]):
    """One query's hits, best first."""

    reader: Reader
    query: str
    options: SearchOptions
    terms: WeightedTerms | None  # None if weighing the plain text again gives them
    masks: Masks
    addresses: Longs
    score_array: Floats
    passages: Longs | None
    remarks: Sequence[str]
    traces: tuple[Trace, ...]
    place: int  # of the query in the batch that the traces describe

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
        return self.reader.lexicon

    @property
    def ids(self) -> list[str]:
        return unpack(_pack_ids(self.reader.snapshot.table, self.addresses))

    @property
    def scores(self) -> list[float]:
        scores: list[float] = self.score_array.tolist()
        return scores

    @cached_property
    def hits(self) -> list[Hit]:
        passages = [NO_PASSAGE] * len(self) if self.passages is None else self.passages.tolist()
        return [
            Hit(self, *hit)
            for hit in zip(self.addresses.tolist(), passages, self.ids, self.scores, strict=True)
        ]

    def select(self, places: slice | Longs) -> "Results":
        """Return these results with only some of their hits."""
        passages = None if self.passages is None else self.passages[places]
        return replace(
            self, addresses=self.addresses[places], score_array=self.score_array[places], passages=passages
        )

    @cached_property
    def own_terms(self) -> WeightedTerms:
        if self.terms is not None:
            return self.terms
        snapshot, options = self.reader.snapshot, self.options
        return weigh_texts(snapshot, [self.query], options)

    @cached_property
    def report(self) -> QueryReport:
        """Covers the query's own terms, and then those that stages added."""
        terms = self.own_terms
        for trace in self.traces:
            if (added := trace.added_terms(self.place)) is not None:
                terms = terms.followed_by(added)
        return QueryReport(self.reader, self.query, terms, self.options)

    @property
    def added_words(self) -> list[str]:
        """The related words that expanded mode added, strongest first."""
        return self.report.words[len(self.own_terms.terms) :]

    @property
    def senses(self) -> list[QuerySense]:
        """The sense that was pinned or inferred, for each ambiguous word that the query gives a clue to."""
        return self.report.senses()

    @property
    def suggestion(self) -> str | None:
        """The query with its unknown words respelled, if any can be."""
        return self.report.respelled()

    @property
    def notes(self) -> list[str]:
        """What a person should know about these results, such as why there are none."""
        notes = self.report.notes(
            [*self.remarks, *(note for trace in self.traces for note in trace.notes(self.place))]
        )
        if added := self.added_words:
            warning = " A hit may hold none of the query's own words." if self.own_terms.terms else ""
            notes.append(f"Added related words: {', '.join(added)}.{warning}")
        return notes

    @cached_property
    def matches(self) -> list[Bools]:
        """Mark, by segment, every allowed document that holds a word of the query."""
        snapshot, terms = self.reader.snapshot, self.report.terms
        held = (
            holding_any(terms.table, place, terms.spans, terms.tables)
            for place in range(len(snapshot.segments))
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
        """Count all matching documents by a field's value, commonest first. It may add to `notes`."""
        self.remarks = list(self.remarks)  # a batch's results may share theirs
        return self.reader.fields.counts(field, self.matches, self.remarks)

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        return {
            "query": self.query,
            "senses": [asdict(sense) for sense in self.senses],
            "hits": [hit.to_json(explain) for hit in self.hits],
            "total": self.total,
            "notes": self.notes,
            "suggestion": self.suggestion,
        } | ({"added_words": self.added_words} if self.options.mode == "expanded" else {})


def results_of(reader: Reader, candidates: Candidates, request: Request) -> list[Results]:
    """Return each query's first k candidates as its results."""
    queries, passages, starts = candidates.queries, candidates.passages, candidates.starts.tolist()
    results = []
    terms: WeightedTerms | None
    for place, text in enumerate(queries.texts):
        rows = slice(starts[place], min(starts[place + 1], starts[place] + request.k))
        if len(queries.texts) == 1:
            terms = queries.terms
        else:  # a query's tables take kilobytes and are seldom read, so they are made again on request
            terms = queries.terms.query(place) if request.options.sums_ranks else None
        results.append(
            Results(
                reader, text, request.options, terms, queries.masks, candidates.addresses[rows],
                candidates.scores[rows], None if passages is None else passages[rows], queries.notes,
                candidates.traces, place,
            )
        )  # fmt: skip
    return results
