"""What a search returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, repeat
from typing import Any, overload

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Longs
from senseir.compiled import kernel, prefetch, unsigned
from senseir.lexicon.reader import Lexicon
from senseir.search.candidates import Candidates, matches
from senseir.search.options import SearchOptions
from senseir.search.passages.highlights import highlights_in
from senseir.search.passages.writing import Span
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import QueryReport, QuerySense
from senseir.search.results.hits import Answer, Hit
from senseir.search.results.stored_passages import require
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.columns import Value
from senseir.storage.segment.postings import postings_of
from senseir.text.strings import unpack

_SHORT_LIST = 20  # hits. The ids of a batch of such lists are read together, by the thread that ranked them


@kernel
def _pack_ids(table: Longs, addresses: Longs) -> Bytes:
    spans = np.empty((len(addresses), 2), np.int64)
    size = 0
    for address in addresses:
        prefetch(postings_of(table, segment_of(address)).id_offsets, document_of(address))
    for hit, address in enumerate(addresses):
        offsets = postings_of(table, segment_of(address)).id_offsets
        spans[hit, 0], spans[hit, 1] = offsets[document_of(address)], offsets[document_of(address) + 1] - 1
        prefetch(postings_of(table, segment_of(address)).ids, spans[hit, 0])
        size += spans[hit, 1] - spans[hit, 0] + 1
    packed = np.zeros(size, np.uint8)
    end = unsigned(0)
    for hit, address in enumerate(addresses):
        ids = postings_of(table, segment_of(address)).ids
        for at in range(unsigned(spans[hit, 0]), unsigned(spans[hit, 1])):
            packed[end] = ids[at]
            end += unsigned(1)
        end += unsigned(1)
    return packed


def _ids(reader: Reader, addresses: Longs) -> list[str]:
    return unpack(_pack_ids(reader.snapshot.table, addresses))


@dataclass(eq=False, repr=False)
class Results(Sequence[Hit]):
    """One query's hits, best first."""

    answer: Answer
    score_array: Floats
    remarks: list[str]
    known_ids: list[str] | None = None

    @property
    def reader(self) -> Reader:
        return self.answer.reader

    @property
    def addresses(self) -> Longs:
        return self.answer.addresses

    @property
    def options(self) -> SearchOptions:
        return self.answer.options

    @property
    def query(self) -> str:
        """As it was typed."""
        return self.answer.parsed.typed if self.answer.parsed else self.answer.text

    def __len__(self) -> int:
        return len(self.addresses)

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice) -> list[Hit]: ...
    def __getitem__(self, place: int | slice) -> Hit | list[Hit]:
        return self.hits[place]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __repr__(self) -> str:
        return f"Results({self.query!r}, {self.hits[:10]}{' ...' if len(self) > 10 else ''})"

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Results):
            return (self.ids, self.scores) == (other.ids, other.scores)
        return self.hits == other

    @property
    def lexicon(self) -> Lexicon:
        return self.reader.visible.lexicon

    @property
    def ids(self) -> list[str]:
        return _ids(self.reader, self.addresses) if self.known_ids is None else self.known_ids.copy()

    @property
    def scores(self) -> list[float]:
        scores: list[float] = self.score_array.tolist()
        return scores

    @property
    def passage_ids(self) -> list[str]:
        """Each hit's id, "#" and the number of its passage."""
        passages = self.answer.passages
        numbers = (
            passages.tolist()
            if passages is not None and self.options.unit == "passage"
            else [hit.passage.number for hit in self]
        )
        return [f"{name}#{number}" for name, number in zip(self.ids, numbers, strict=True)]

    @property
    def run_ids(self) -> list[str]:
        """Ids that tell the hits apart, as a run needs: those of the documents, or of the passages."""
        return self.passage_ids if self.options.unit == "passage" else self.ids

    @cached_property
    def hits(self) -> list[Hit]:
        return list(map(Hit, repeat(self.answer), count(), self.addresses.tolist(), self.ids, self.scores))

    def select(self, places: slice | Longs) -> "Results":
        """Return these results with only some of their hits."""
        passages = None if self.answer.passages is None else self.answer.passages[places]
        answer = replace(self.answer, addresses=self.addresses[places], passages=passages)
        return Results(answer, self.score_array[places], list(self.remarks))

    def after(self, offset: int) -> "Results":
        """Skip the first hits, and say so if that leaves none."""
        page = self.select(slice(offset, None))
        if 0 < len(self) <= offset:
            page.remarks.append(f"The hits end at number {len(self):,}, before this page.")
        return page

    @property
    def _browses(self) -> bool:
        return self.answer.parsed is not None and self.answer.parsed.browses

    @cached_property
    def report(self) -> QueryReport:
        """Covers the query's own terms, and then those that stages added."""
        text = self.corrected or self.query
        added = [trace.added_text(self.answer.place) for trace in self.answer.traces]
        searched = " ".join([self.answer.text, *added])
        return QueryReport(self.reader, text, self.answer.all_terms, self.options, self._browses, searched)

    @property
    def corrected(self) -> str | None:
        """The query as it was searched, if typos in it were corrected."""
        return self.answer.parsed.corrected if self.answer.parsed else None

    def highlights(self, document_id: str, start: int = 0, end: int | None = None) -> list[Span]:
        """Return where the query's words stand in text[start:end] of a document, counted from `start`."""
        address, passage = require(self.reader, str(document_id))
        if passage is not None:
            start, end = (
                passage.start + start,
                passage.end if end is None else min(passage.start + end, passage.end),
            )
        return highlights_in(
            self.reader.snapshot, address, start, end, self.answer.targets(np.array([address]))
        )

    @property
    def added_words(self) -> list[str]:
        """The related words that expanded mode added, strongest first."""
        own = len(self.answer.own_terms.terms)
        return self.report.words[own:] if own < len(self.answer.all_terms.terms) else []

    @property
    def senses(self) -> list[QuerySense]:
        """The sense that was pinned or inferred, for each ambiguous word that the query gives a clue to."""
        return self.report.senses(len(self.answer.own_terms.terms))

    @property
    def suggestion(self) -> str | None:
        """The query with its unknown words respelled, if any can be."""
        return self.report.respelled() or self.corrected

    @property
    def notes(self) -> list[str]:
        """What a person should know about these results, such as why there are none."""
        notes = self.report.notes(
            [
                *self.remarks,
                *(note for trace in self.answer.traces for note in trace.notes(self.answer.place)),
            ]
        )
        if added := self.added_words:
            warning = " A hit may hold none of the query's own words." if self.answer.own_terms.terms else ""
            notes.append(f"Added related words: {', '.join(added)}.{warning}")
        return notes

    @cached_property
    def matches(self) -> list[Bools]:
        """Mark, by segment, every allowed document that holds a word of the query."""
        return matches(
            self.reader.snapshot, None if self._browses else self.answer.all_terms, self.answer.masks
        )

    @property
    def total(self) -> int:
        """The number of documents that match, on any page."""
        if self._browses:
            return sum(int(np.count_nonzero(marks)) for marks in self.matches)
        return self.answer.all_terms.count_matches(self.answer.masks)

    def counts(self, field: str) -> dict[Value, int]:
        """Count all matching documents by a field's value, commonest first. It may add to `notes`."""
        return self.reader.fields.counts(field, self.matches, self.remarks)

    def to_json(self, explain: bool = False, labels: bool = True) -> dict[str, Any]:
        """Return the results as JSON data. `labels=False` skips the senses' labels, slow until cached."""
        return {
            "query": self.query,
            "mode": self.options.mode,
            "senses": [sense.to_json(labels) for sense in self.senses],
            "hits": [hit.to_json(explain) for hit in self.hits],
            "total": self.total,
            "notes": self.notes,
            "suggestion": self.suggestion,
            "corrected": self.corrected,
        } | ({"added_words": self.added_words} if self.options.mode == "expanded" else {})


def results_of(reader: Reader, candidates: Candidates, request: Request) -> list[Results]:
    """Return each query's first k candidates as its results."""
    queries, options, starts = candidates.queries, request.options, candidates.starts.tolist()
    addresses, scores, passages = candidates.addresses, candidates.scores, candidates.passages
    is_short = len(queries.texts) > 1 and len(addresses) <= _SHORT_LIST * len(queries.texts)
    ids, results = _ids(reader, addresses) if is_short else None, []
    terms: WeightedTerms | None
    for place, text in enumerate(queries.texts):
        rows = slice(starts[place], min(starts[place + 1], starts[place] + request.k))
        if len(queries.texts) == 1:
            terms = queries.terms
        else:  # a query's tables take kilobytes and are seldom read, so they are made again on request
            terms = queries.terms.query(place) if options.sums_ranks else None
        answer = Answer(
            reader, text, queries.parsed, request, queries.masks, terms, addresses[rows],
            None if passages is None else passages[rows], candidates.traces, place,
        )  # fmt: skip
        results.append(Results(answer, scores[rows], [*queries.notes], ids and ids[rows]))
    return results
