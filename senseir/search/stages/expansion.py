"""Expanded mode: add the words of the first results, or of marked documents, and retrieve again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from senseir.search.candidates import Candidates, Trace
from senseir.search.evidence import FEEDBACK_WEIGHT
from senseir.search.options import SearchOptions
from senseir.search.query.weighting import weigh_terms, with_field_weights
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rescoring.feedback import COUNT, FIRST_WORD, WORD_FORM, WORD_KEY
from senseir.search.rescoring.keys import pool_of
from senseir.search.rescoring.marked import marked_passages
from senseir.search.rescoring.measuring import Marked, measure
from senseir.search.results.explanation import Part, QueryReport
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.stages.titles import with_named
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.snapshot import Masks, Snapshot
from senseir.storage.visible import count_allowed

ADDED_WORDS = 30
ADDED_SHARE = 0.15  # of the weight of the query's own words
MARKED_SHARE = 0.8
_FLATTENING = np.float32(0.5)  # an exponent that makes the feedback weights more even than in rescoring
_MOST_DOCUMENTS = 20_000  # a commoner word costs too much time to add


def apply(reader: Reader, candidates: Candidates, request: Request, k: int) -> Candidates:
    snapshot, batch, options = reader.snapshot, candidates.queries, request.options
    added, texts, found, scores, masks = [], [], [], [], batch.masks
    for query in range(len(candidates)):
        own = batch.terms.query(query)
        share = MARKED_SHARE if request.relevant else ADDED_SHARE
        strengths, words = _strongest_terms(snapshot, *_feedback(reader, candidates.of_query(query), request))
        added.append(_weighted(reader, strengths, own, share, options))
        texts.append(" ".join(words))
        # These are the same for the whole batch, since a query with pins is alone in one.
        masks = _narrowed(snapshot, batch.masks, own, request.relevant)
        terms = own.followed_by(added[-1])
        addresses, new_scores, _ = reader.top_k(terms, k, options, masks)
        if not request.relevant:
            addresses, new_scores = with_named(reader, own, terms, masks, options, addresses, new_scores)
        found.append(addresses)
        scores.append(new_scores)
    trace = _Added(reader, options, added, texts, bool(request.relevant))
    return replace(candidates.replaced(found, scores).traced(trace), queries=replace(batch, masks=masks))


def _feedback(reader: Reader, query: Candidates, request: Request) -> tuple[Candidates, Marked]:
    """Return the marked documents or the leaders, with their words and their weights as feedback."""
    if request.relevant:
        return marked_passages(reader, query.queries, request)
    measured = measure(reader, query, request.options)
    flattened = measured.evidence[:, FEEDBACK_WEIGHT] ** _FLATTENING
    return query, Marked(measured.bags, flattened / (flattened.sum() or np.float32(1)))


def _strongest_terms(
    snapshot: Snapshot, hits: Candidates, read: Marked
) -> tuple[dict[str, float], list[str]]:
    """Sum the feedback documents' unit tf-idf vectors (Rocchio 1971), and keep the largest entries.

    Also return each term's word, as the first of those documents to have it writes it.
    """
    bags, feedback = read
    owners = np.arange(len(feedback)).repeat(np.diff(bags.bounds[: len(feedback) + 1, FIRST_WORD]))
    places = np.flatnonzero(feedback[owners])
    words, owners = bags.words[places], owners[places]
    values = (1 + np.log(words[:, COUNT])) * pool_of(snapshot).idfs[words[:, WORD_KEY]]
    values *= (feedback / np.sqrt(np.bincount(owners, values**2, len(feedback)) + 1e-9))[owners]
    _, examples, numbers = np.unique(words[:, WORD_KEY], return_index=True, return_inverse=True)
    sums, terms, written = np.bincount(numbers, values), {}, []
    for number in np.lexsort((examples, -sums))[: min(ADDED_WORDS, np.count_nonzero(sums))].tolist():
        segment = snapshot.segments[segment_of(hits.addresses[owners[examples[number]]])].segment
        form = int(words[examples[number], WORD_FORM])
        terms[segment.terms.string(int(segment.tokens.form_terms[form]))] = float(sums[number])
        written += segment.forms.strings(np.array([form]))
    return terms, written


def _weighted(
    reader: Reader, strengths: dict[str, float], own: WeightedTerms, share: float, options: SearchOptions
) -> WeightedTerms:
    """Return the added terms as rows. They disambiguate each other."""
    snapshot, visible = reader.snapshot, reader.visible.snapshot.live.table
    strengths = {term: strength for term, strength in strengths.items() if term not in own.terms}
    added = weigh_terms(snapshot, [*strengths], [1] * len(strengths), np.array([0, len(strengths)]), options)
    total = own.weights[own.frequencies > 0].sum() or len(strengths)
    added.weights[:] = np.array([*strengths.values()]) * (share * total / (sum(strengths.values()) or 1))
    added.beliefs.fill(0)  # the senses shown are those of the user's own words
    frequencies = count_allowed(added.table, added.spans, visible, _MOST_DOCUMENTS + 1)
    kept = added.select(np.flatnonzero((frequencies > 1) & (frequencies <= _MOST_DOCUMENTS)))
    return with_field_weights(snapshot, kept, options)


def _narrowed(snapshot: Snapshot, masks: Masks, own: WeightedTerms, marked: Sequence[int]) -> Masks:
    """Leave out marked documents, and those linked to the query only by a pinned word in another sense."""
    if own.tables[:, NO_CLUSTER].all() and not marked:
        return masks
    pinned, allowed = np.flatnonzero(own.tables[:, NO_CLUSTER] == 0), []
    for place, (mask, segment) in enumerate(zip(masks.masks, snapshot.segments, strict=True)):
        marks = (segment.live if mask is None else mask).copy()
        if len(pinned):
            any_sense = holding_any(own.table, place, own.spans[pinned])
            marks &= ~any_sense | holding_any(own.table, place, own.spans, own.tables)
        allowed.append(marks)
    for address in marked:
        allowed[segment_of(address)][document_of(address)] = False
    return Masks([*allowed])


@dataclass(frozen=True)
class _Added(Trace):
    reader: Reader
    options: SearchOptions
    terms: list[WeightedTerms]  # by query
    texts: list[str]
    has_marked: bool

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        report = QueryReport(self.reader, self.texts[query], self.terms[query], self.options)
        return earlier + [replace(part, kind="added") for part in report.parts(address)]

    def added_terms(self, query: int) -> WeightedTerms:
        return self.terms[query]

    def added_text(self, query: int) -> str:
        return self.texts[query]

    def notes(self, query: int) -> list[str]:
        return ["The documents marked as relevant are left out."] if self.has_marked else []
