"""Making the first results of an ambiguous query cover its senses and subtopics."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Ints, Longs
from senseir.lexicon.occurrences import find_occurrences
from senseir.lexicon.uses import Uses, read_uses
from senseir.search.candidates import Candidates, Trace
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.corpus import UNKNOWN
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows
from senseir.storage.visible import count_allowed

_DEPTH = 1_000  # fixed, so that a short list is the start of a longer one
_CANDIDATES, _CANDIDATES_PER_SENSE = 100, 10
_CHOSEN = 20
_LONGEST_NAME = 4  # words
_NAME_SAMPLE = 100  # documents
_RADIUS = 40  # tokens either side of the word, by which results are compared


class DiversityWeights(NamedTuple):
    """`python -m eval.diversity` chooses these by cross-validation."""

    contexts: float = 0.5  # the cosine of two results' context vectors, against 1 for that of their words
    clusters: float = 0.2  # the cosine of their clusters; above 0, each sense also gets a turn
    novelty: float = 3.0  # how strongly a result is held back by its likeness to those chosen
    relevance: float = 0.0  # the power of its score by which a result is favoured


class _Results(NamedTuple):
    """The hits that may move up, each with one use of the query's rarest word."""

    word: int
    places: Longs  # in the ranking
    uses: Uses
    senses: Longs
    nearby: Ints  # the content words around each use, other than the query's


def _candidate_places(reader: Reader, word: int, addresses: Longs) -> Longs:
    """Return the first hits with the word, and the first of each of its senses."""
    assert reader.snapshot.model is not None
    numbers = np.full(256, 0)
    own = reader.inventory.sense_numbers(word)
    numbers[: len(own)] = own
    found = find_occurrences(reader.snapshot, reader.snapshot.model.lookup.string(word), np.ones(256))
    found = found.where(np.isin(found.addresses, addresses))
    order = addresses.argsort(kind="stable")  # a document's first hit stands for its other passages
    ranks, senses = order[addresses[order].searchsorted(found.addresses)], numbers[found.clusters]
    places = [np.unique(ranks)[:_CANDIDATES]]
    places += [np.unique(ranks[senses == sense])[:_CANDIDATES_PER_SENSE] for sense in np.unique(own)]
    return np.unique(np.concatenate(places))


def _uses_in_name(uses: Uses, word: int, words: Ints) -> Longs:
    """Return each document's first use that has the query's other words beside it."""
    beside = uses.windows(_LONGEST_NAME + 1)
    has_name = np.all([(beside == other).any(axis=1) | (other == word) for other in words], axis=0)
    firsts: Longs = np.flatnonzero(has_name)[np.unique(uses.documents[has_name], return_index=True)[1]]
    return firsts


def _is_name(reader: Reader, word: int, words: Ints) -> bool:
    """Say whether the rarest word mostly comes with the others, as in "Monte Carlo".

    The hits cannot tell, since ranking favours any query's words together.
    """
    model = reader.snapshot.model
    assert model is not None
    rate = _NAME_SAMPLE / max(int(model.senses.tables["document_frequencies"][word]), 1)
    sample = np.unique(
        find_occurrences(reader.snapshot, model.lookup.string(word), np.full(256, rate)).addresses
    )
    return 2 * len(_uses_in_name(read_uses(reader.snapshot, word, sample), word, words)) > len(sample)


def _open_results(
    reader: Reader, model: SenseModel, terms: WeightedTerms, addresses: Longs
) -> _Results | None:
    """Return None unless the query is one word, or a name."""
    is_held = count_allowed(terms.table, terms.spans, reader.snapshot.live.table, 1) > 0
    words = np.unique(terms.word_ids[is_held & (terms.word_ids >= 0)])
    words = words[~model.tables["is_stop"][words]]
    if not 0 < len(words) <= _LONGEST_NAME:
        return None
    word = int(words[model.tables["document_frequencies"][words].argmin()])
    if len(words) > 1 and not _is_name(reader, word, words):
        return None
    places = _candidate_places(reader, word, addresses[:_DEPTH])
    uses = read_uses(reader.snapshot, word, addresses[places])
    firsts = _uses_in_name(uses, word, words)
    if not len(firsts):
        return None
    uses = uses.where(np.sort(firsts))
    numbers = np.append(reader.inventory.sense_numbers(word), 0)
    nearby = uses.surroundings(_RADIUS)
    nearby[np.isin(nearby, words) | model.tables["is_stop"][nearby]] = UNKNOWN
    places = places[np.isin(addresses[places], uses.matches.addresses)]
    return _Results(word, places, uses, numbers.take(uses.clusters, mode="clip"), nearby)


def _likeness(model: SenseModel, results: _Results, weights: DiversityWeights) -> Floats:
    """Results are alike if they share words that are peculiar to these results, a context, or a cluster."""
    words, columns = np.unique(results.nearby, return_inverse=True)
    marks = np.zeros((len(results.places), len(words)), np.float32)
    np.put_along_axis(marks, columns.reshape(results.nearby.shape), 1, axis=1)
    marks *= np.sqrt(marks.sum(axis=0) / model.tables["document_frequencies"][words].clip(1)) * (
        words != UNKNOWN
    )
    contexts = model.contexts(results.uses.batch, results.uses.positions)
    clusters = np.pad(model.sense_vectors(results.word), ((0, 1), (0, 0))).take(
        results.uses.clusters, 0, mode="clip"
    )
    likeness = np.zeros((len(marks), len(marks)), np.float32)
    for vectors, weight in (
        (marks, 1),
        (contexts - contexts.mean(axis=0), weights.contexts),
        (clusters, weights.clusters),
    ):
        likeness += weight * (unit_rows(vectors) @ unit_rows(vectors).T).clip(0)
    return likeness / (1 + weights.contexts + weights.clusters)


def _cover(likeness: Floats, relevance: Floats, senses: Longs, novelty: float) -> list[int]:
    """Choose in turn the candidate that best stands for those still unlike any chosen (facility location).

    The best hit stays first, and no sense has a second turn before each has had one.
    """
    covered = np.zeros(len(senses), np.float32)
    free, sense_is_new = np.ones((2, len(senses)), np.bool_)
    chosen: list[int] = []
    for _ in range(min(_CHOSEN, len(senses))):
        gains = (likeness - covered).clip(0).sum(axis=1) * relevance * (1 - covered).clip(0) ** novelty
        best = (
            int(np.where(sense_is_new if sense_is_new.any() else free, gains, -1).argmax()) if chosen else 0
        )
        chosen.append(best)
        covered = np.maximum(covered, likeness[best])
        free[best] = False
        sense_is_new &= senses != senses[best]
    return chosen


def diverse_order(
    reader: Reader, terms: WeightedTerms, addresses: Longs, scores: Floats, weights: DiversityWeights
) -> Longs | None:
    """Return the new order of one query's deep ranking, or None if the query says what it means."""
    stored = reader.snapshot.model
    if stored is None or (results := _open_results(reader.visible, stored.senses, terms, addresses)) is None:
        return None
    relevance, turns = (
        scores[results.places].clip(1e-9) ** weights.relevance,
        results.senses * (weights.clusters > 0),
    )
    head = results.places[
        _cover(_likeness(stored.senses, results, weights), relevance, turns, weights.novelty)
    ]
    return np.concatenate([head, np.delete(np.arange(len(scores)), head)])


@dataclass(frozen=True)
class _Moves(Trace):
    changes: dict[int, tuple[Longs, Longs | None, Floats]]  # by query: the hits, and how each score changed

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        if query not in self.changes:
            return earlier
        addresses, passages, changes = self.changes[query]
        moves = changes[(addresses == address) & (passages is None or passages == passage)].tolist()
        return earlier + [Part("moved to cover the senses", move, kind="diversity") for move in moves if move]

    def notes(self, query: int) -> list[str]:
        return ["The query leaves its sense open, so the first results cover several."] * (
            query in self.changes
        )


def depth(request: Request) -> int:
    return max(request.k, _DEPTH)


def apply(reader: Reader, candidates: Candidates, request: Request) -> Candidates:
    """Each rank keeps its score. A query that is pinned, or says what it means, keeps its ranking."""
    if candidates.queries.has_pins or request.relevant:
        return candidates
    orders, kept_scores, changes = [], [], {}
    for query in range(len(candidates)):
        rows = candidates.rows(query)
        addresses, scores = candidates.addresses[rows], candidates.scores[rows]
        order = diverse_order(
            reader, candidates.queries.terms.query(query), addresses, scores, DiversityWeights()
        )
        if order is not None:
            kept, passages = (
                order[: request.k],
                candidates.passages if request.options.unit == "passage" else None,
            )
            moves = scores[: request.k] - scores[kept]
            changes[query] = addresses[kept], None if passages is None else passages[rows][kept], moves
        orders.append((np.arange(len(scores)) if order is None else order)[: request.k])
        kept_scores.append(scores[: request.k])
    return candidates.reordered(orders, kept_scores, _Moves(changes))
