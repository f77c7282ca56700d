"""One hit, and what is read to show it. Text is read only when it is asked for."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from senseir.arrays import Longs
from senseir.search.candidates import NO_PASSAGE, Trace, with_added_terms
from senseir.search.options import SearchOptions
from senseir.search.passages.choosing import best_passages
from senseir.search.passages.joined import joined_phrases
from senseir.search.passages.targets import Targets, targets_of
from senseir.search.passages.writing import TITLE, Span, Written, write
from senseir.search.query.batch import ParsedQuery, QueryBatch
from senseir.search.query.weighting import weigh_texts
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part, QueryReport
from senseir.search.results.stored_passages import Passage
from senseir.search.scoring.slots import Phrase
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.stages.confidence import confidences
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.reader import Segment
from senseir.storage.snapshot import Masks
from senseir.text.passages import trimmed

_HITS_AT_ONCE = 20  # whose passages one compiled call writes


class _Page(NamedTuple):
    """The decoded titles, passages and highlights of consecutive hits."""

    written: Written  # each hit's title, and then its best passage
    numbers: Longs  # of those passages


@dataclass(eq=False)
class Answer:
    """One query's ranking, with all that its hits need to show and explain themselves."""

    reader: Reader
    text: str  # its wanted words
    parsed: ParsedQuery | None
    request: Request
    masks: Masks
    terms: WeightedTerms | None  # None if weighing the text again gives them
    addresses: Longs
    passages: Longs | None
    traces: tuple[Trace, ...]
    place: int  # of the query in the batch that the traces describe
    _pages: dict[int, _Page] = field(default_factory=dict, init=False)

    @property
    def options(self) -> SearchOptions:
        return self.request.options

    @cached_property
    def own_terms(self) -> WeightedTerms:
        reader = self.reader
        return self.terms or weigh_texts(
            reader.snapshot, [self.text], self.options, visible=reader.visible.snapshot
        )

    @cached_property
    def all_terms(self) -> WeightedTerms:
        return with_added_terms(self.own_terms, self.traces, self.place)

    @cached_property
    def confidences(self) -> list[float]:
        terms = self.own_terms
        has_pins = self.parsed is not None and not terms.tables[:, NO_CLUSTER].all()
        query = QueryBatch([0], [self.text], terms, self.masks, has_pins=has_pins)
        found = confidences(
            self.reader, self.request, query, self.traces, self.place, self.addresses, self.passages
        )
        listed: list[float] = found.tolist()
        return listed

    def targets(self, addresses: Longs, joined: dict[Phrase, float] | None = None) -> Targets:
        binding = self.parsed.binding if self.parsed else ()
        return targets_of(self.reader.snapshot, self.all_terms, binding, addresses, joined)

    def page(self, rank: int) -> tuple[_Page, int]:
        """Return the page that has a hit, and the hit's place in it."""
        number, place = divmod(rank, _HITS_AT_ONCE)
        if number not in self._pages:
            rows = slice(rank - place, rank - place + _HITS_AT_ONCE)
            page = self._write(rows)
            if unmarked := page.written.unmarked(2):
                addresses = self.addresses[rows][unmarked].tolist()
                if joined := joined_phrases(self.reader.snapshot, self.all_terms, addresses):
                    page = self._write(rows, joined)
            self._pages[number] = page
        return self._pages[number], place

    def _write(self, rows: slice, joined: dict[Phrase, float] | None = None) -> _Page:
        snapshot, addresses = self.reader.snapshot, self.addresses[rows]
        targets = self.targets(addresses, joined)
        numbers = None if self.passages is None else self.passages[rows]
        if numbers is None or joined or self.options.unit != "passage":
            numbers = best_passages(snapshot, addresses, numbers, targets)
        wanted = numbers.repeat(2)
        wanted[::2] = TITLE
        return _Page(write(snapshot, addresses.repeat(2), wanted, targets), numbers)

    @cached_property
    def _report(self) -> QueryReport:
        return QueryReport(self.reader, self.text, self.own_terms, self.options)

    def explain(self, rank: int) -> list[Part]:
        address, passages = int(self.addresses[rank]), self.passages
        passage = (
            int(passages[rank]) if passages is not None and self.options.unit == "passage" else NO_PASSAGE
        )
        parts = self._report.parts(address)
        for trace in self.traces if self.request.sort is None else ():  # a sorted hit has its words' score
            parts = trace.parts(self.place, address, passage, parts)
        return parts


class Hit:
    def __init__(self, answer: Answer, rank: int, address: int, id: str, score: float) -> None:
        self._answer, self._rank, self._address = answer, rank, address
        self.id, self.score = id, score
        self._snippet: tuple[str, list[Span]] | None = None

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.4f})"

    @property
    def _segment(self) -> Segment:
        return self._answer.reader.snapshot.segments[segment_of(self._address)].segment

    @property
    def title(self) -> str:
        page, place = self._answer.page(self._rank)
        return page.written.text(2 * place)

    @cached_property
    def text(self) -> str:
        return self._answer.reader.snapshot.document(self._address).text

    @cached_property
    def fields(self) -> dict[str, Any]:
        return self._segment.fields(document_of(self._address))

    @property
    def passage(self) -> Passage:
        """The passage that matches best. Reading it does not read the rest of the document."""
        return Passage(**self._describe_passage(*self._answer.page(self._rank)))

    def _describe_passage(self, page: _Page, place: int) -> dict[str, Any]:
        text, start, end = trimmed(page.written.text(2 * place + 1), page.written.start(2 * place + 1))
        heading, anchor = self._segment.heading(document_of(self._address), start)
        number = int(page.numbers[place])
        return {
            "text": text,
            "start": start,
            "end": end,
            "heading": heading,
            "anchor": anchor,
            "number": number,
        }

    def _write_snippet(self) -> tuple[str, list[Span]]:
        page, place = self._answer.page(self._rank)
        self._snippet = page.written.snippet(2 * place + 1)
        return self._snippet

    @property
    def snippet(self) -> str:
        """Plain text from the passage, on one line; `highlights` says where the query's words are."""
        return (self._snippet or self._write_snippet())[0]

    @property
    def highlights(self) -> list[Span]:
        """(start, end) offsets into `snippet`."""
        return (self._snippet or self._write_snippet())[1]

    @property
    def title_highlights(self) -> list[Span]:
        page, place = self._answer.page(self._rank)
        return page.written.highlights(2 * place)

    @property
    def confidence(self) -> float:
        """From 0 to 1: how likely the hit is to answer the query. It compares across queries."""
        return self._answer.confidences[self._rank]

    @property
    def explanation(self) -> list[Part]:
        """Parts whose scores add up to the hit's."""
        return self._answer.explain(self._rank)

    def to_json(self, explain: bool = False) -> dict[str, Any]:
        page, place = self._answer.page(self._rank)
        snippet, highlights = page.written.snippet(2 * place + 1)
        return {
            "id": self.id,
            "score": self.score,
            "confidence": self.confidence,
            "title": page.written.text(2 * place),
            "snippet": snippet,
            "highlights": highlights,
            "title_highlights": page.written.highlights(2 * place),
            "fields": self._segment.fields(document_of(self._address)),
            "passage": self._describe_passage(page, place),
        } | ({"explanation": [vars(part).copy() for part in self.explanation]} if explain else {})
