"""Making the first results of an ambiguous query cover its senses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.lexicon.occurrences import ABSENT, described, find_occurrences, main_clusters
from senseir.search.candidates import Candidates, Trace
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.results.explanation import Part
from senseir.search.scoring.terms import WeightedTerms
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.tagging.documents import NO_WORD, ZERO_LEVEL
from senseir.storage.segment.postings import TABLE_SIZE

_DEPTH = 1_000  # fixed, so that a short list is the start of a longer one
_CANDIDATES, _CANDIDATES_PER_SENSE = 100, 10
_CHOSEN = 20
_LONGEST_QUERY = 4  # words; a longer one says what it means
_CLEAR = 0.8  # a sense with this share of the belief, or of the results, is the query's
_NAME_SAMPLE = 200  # documents


class Evidence(NamedTuple):
    """What makes two results alike."""

    senses: float = 0.5  # the cosine of their clusters of the word; above 0, each sense also gets a turn
    topics: float = 0.3  # the cosine of their document vectors
    words: float = 1.0  # the cosine of their key words and opening words


_ALL_EVIDENCE = Evidence()


class _Ranking(NamedTuple):
    """One query's candidates."""

    reader: Reader
    terms: WeightedTerms
    addresses: Longs
    scores: Floats


class _Ambiguity(NamedTuple):
    """A word whose sense is open, and the results that hold the whole query."""

    word: int
    places: Longs
    clusters: Longs
    senses: Longs


def _is_name(results: _Ranking, rows: list[int]) -> bool:
    """Say whether the query's words mostly come together, as in "Monte Carlo". The commonest is the last."""
    terms, snapshot = results.terms, results.reader.snapshot
    if terms.frequencies[rows[0]] <= terms.frequencies[rows[-1]] / 2:
        return False
    rates = np.full(TABLE_SIZE, _NAME_SAMPLE / terms.frequencies[rows[-1]])
    sample = find_occurrences(snapshot, terms.terms[rows[-1]], rates).addresses
    held = [main_clusters(snapshot, terms.terms[row], sample) != ABSENT for row in rows[:-1]]
    return bool(np.all(held, axis=0).sum() > len(sample) / 2)


def _open_ambiguity(results: _Ranking) -> _Ambiguity | None:
    """Return the rarest word that the query leaves open, if there is one."""
    terms, reader = results.terms, results.reader
    own = np.flatnonzero(terms.frequencies)
    rows = own[terms.frequencies[own].argsort(kind="stable")].tolist()
    if not 0 < len(rows) <= _LONGEST_QUERY:
        return None
    # A name's words always have each other for neighbours, so its meanings are not told apart as senses.
    is_name = len(rows) > 1 and _is_name(results, rows)
    numbers = {row: reader.inventory.sense_numbers(int(terms.word_ids[row])) for row in rows}
    row = next((row for row in rows if len(set(numbers[row].tolist())) > (0 if is_name else 1)), None)
    if row is None:
        return None
    belief = np.bincount(numbers[row], terms.beliefs[row, : len(numbers[row])]).max()
    if len(rows) > 1 and not is_name and belief >= _CLEAR:
        return None
    clusters = {r: main_clusters(reader.snapshot, terms.terms[r], results.addresses[:_DEPTH]) for r in rows}
    holds_all = np.all([found != ABSENT for found in clusters.values()], axis=0)
    places = np.flatnonzero(holds_all & (clusters[row] < len(numbers[row])))
    senses = numbers[row][clusters[row][places]]
    if not len(places):
        return None
    is_open = is_name or np.bincount(senses).max() / len(senses) < (_CLEAR if len(rows) > 1 else 1)
    return _Ambiguity(int(terms.word_ids[row]), places, clusters[row][places], senses) if is_open else None


def _telling_words(results: _Ranking, addresses: Longs) -> Floats:
    """Return a column for each key or opening word, weighted by how peculiar it is to these documents."""
    snapshot = results.reader.snapshot
    assert snapshot.model is not None
    listed = np.hstack([described(snapshot, name, addresses) for name in ("key_words", "opening_words")])
    words, columns = np.unique(listed, return_inverse=True)
    marks = np.zeros((len(addresses), len(words)), np.float32)
    np.put_along_axis(marks, columns.reshape(listed.shape), 1, axis=1)
    everywhere = snapshot.model.senses.tables["document_frequencies"].take(words, mode="clip").clip(1)
    marks *= np.sqrt(marks.sum(axis=0) / everywhere, dtype=np.float32)
    marks *= ~np.isin(words, [NO_WORD, *results.terms.word_ids.tolist()])
    return marks


def _likeness(results: _Ranking, ambiguity: _Ambiguity, evidence: Evidence) -> Floats:
    snapshot = results.reader.snapshot
    assert snapshot.model is not None
    addresses, order = np.unique(results.addresses[ambiguity.places], return_inverse=True)
    packed = described(snapshot, "vectors", addresses)[order]
    parts = (
        snapshot.model.senses.sense_vectors(ambiguity.word)[ambiguity.clusters],
        np.hstack([packed & 15, packed >> 4]).astype(np.float32) - ZERO_LEVEL,
        _telling_words(results, addresses)[order],
    )
    likeness = np.zeros((len(order), len(order)), np.float32)
    for vectors, weight in zip(map(unit_rows, parts), evidence, strict=True):
        likeness += weight * (vectors @ vectors.T).clip(0)
    return likeness


def _cover(likeness: Floats, worth: Floats, senses: Longs) -> list[int]:
    """Choose in turn the candidate that best stands for those still unlike any chosen (facility location).

    No sense has a second turn before each has had one.
    """
    covered = np.zeros(len(senses), np.float32)
    free, sense_is_new = np.ones((2, len(senses)), np.bool_)
    chosen = []
    for _ in range(min(_CHOSEN, len(senses))):
        gains = (likeness - covered).clip(0).sum(axis=1) * worth
        best = int(np.where(sense_is_new if sense_is_new.any() else free, gains, -1).argmax())
        chosen.append(best)
        covered = np.maximum(covered, likeness[best])
        free[best] = False
        sense_is_new &= senses != senses[best]
    return chosen


def _order(results: _Ranking, evidence: Evidence) -> Longs | None:
    """Return the new order of a deep ranking, or None if the query's sense is clear."""
    if (ambiguity := _open_ambiguity(results)) is None:
        return None
    is_candidate = np.arange(len(ambiguity.places)) < _CANDIDATES
    for sense in np.unique(ambiguity.senses) if evidence.senses else ():
        is_candidate[np.flatnonzero(ambiguity.senses == sense)[:_CANDIDATES_PER_SENSE]] = True
    ambiguity = _Ambiguity(ambiguity.word, *(column[is_candidate] for column in ambiguity[1:]))
    scores = results.scores
    worth = np.sqrt(scores[ambiguity.places].clip(1e-9))
    turns = ambiguity.senses * (evidence.senses > 0)
    head = ambiguity.places[_cover(_likeness(results, ambiguity, evidence), worth, turns)]
    return np.concatenate([head, np.delete(np.arange(len(scores)), head)])


@dataclass(frozen=True)
class _Moves(Trace):
    changes: dict[int, tuple[Longs, Floats]]  # by query: the addresses, and how each one's score changed

    def parts(self, query: int, address: int, passage: int, earlier: list[Part]) -> list[Part]:
        if query not in self.changes:
            return earlier
        addresses, changes = self.changes[query]
        moves = changes[addresses == address][:1].tolist()
        return earlier + [Part("moved to cover the senses", move, kind="diversity") for move in moves if move]

    def notes(self, query: int) -> list[str]:
        return ["The query leaves its sense open, so the first results cover several."] * (
            query in self.changes
        )


def depth(request: Request) -> int:
    return max(request.k, _DEPTH)


def apply(
    reader: Reader, candidates: Candidates, request: Request, evidence: Evidence = _ALL_EVIDENCE
) -> Candidates:
    """Each rank keeps its score. A query whose sense is clear or pinned keeps its ranking."""
    if candidates.queries.has_pins or request.relevant:
        return candidates
    orders, kept_scores, changes = [], [], {}
    for query in range(len(candidates)):
        addresses, scores = (
            candidates.addresses[candidates.rows(query)],
            candidates.scores[candidates.rows(query)],
        )
        order = _order(_Ranking(reader, candidates.queries.terms.query(query), addresses, scores), evidence)
        if order is not None:
            changes[query] = addresses[order[: request.k]], (scores - scores[order])[: request.k]
        orders.append((np.arange(len(scores)) if order is None else order)[: request.k])
        kept_scores.append(scores[: request.k])
    return candidates.reordered(orders, kept_scores, _Moves(changes))
