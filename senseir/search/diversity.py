"""Making the first results of an ambiguous query cover its senses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.explanation import Part
from senseir.search.occurrences import Occurrences, described, find_occurrences
from senseir.search.results import Results
from senseir.search.syntax import parse
from senseir.search.terms import TABLE_SIZE
from senseir.senses.contexts import unit_rows
from senseir.senses.documents import NO_WORD, ZERO_LEVEL

if TYPE_CHECKING:
    from senseir.search.searcher import Request, Searcher

_DEPTH = 1_000  # fixed, so that a short list is the start of a longer one
_CANDIDATES, _CANDIDATES_PER_SENSE = 100, 10
_CHOSEN = 20
_LONGEST_QUERY = 4  # words; a longer one says what it means
_CLEAR = 0.8


class Evidence(NamedTuple):
    """What makes two results alike."""

    senses: float = 0.3  # the cosine of their clusters of the word; above 0, each sense also gets a turn
    topics: float = 1.0  # the cosine of their document vectors
    key_words: float = 1.0


class _Ambiguity(NamedTuple):
    """A word whose sense is open, and the results that hold the whole query."""

    word: int
    places: Longs
    clusters: Longs
    senses: Longs


def _uses(results: Results, word: int, found: Occurrences, holders: Longs) -> _Ambiguity:
    numbers = results.searcher.inventory.sense_numbers(word)
    found = found.where(found.clusters < len(numbers))
    found = found.where(np.lexsort([-found.counts, found.addresses]))  # a document's main cluster first
    pool = results.addresses[:_DEPTH]
    places = np.flatnonzero(np.isin(pool, np.intersect1d(holders, found.addresses)))
    clusters = found.clusters[found.addresses.searchsorted(pool[places])]
    return _Ambiguity(word, places, clusters, numbers[clusters])


def _top_share(ambiguity: _Ambiguity) -> float:
    return float(np.bincount(ambiguity.senses).max() / len(ambiguity.senses)) if len(ambiguity.senses) else 1


def _open_ambiguity(results: Results) -> _Ambiguity | None:
    """Return the rarest word that the query leaves open, if there is one."""
    terms, inventory = results.reading.terms, results.searcher.inventory
    own = np.flatnonzero(terms.frequencies[: getattr(results, "own_rows", None)])
    rows = own[terms.frequencies[own].argsort(kind="stable")].tolist()
    words = terms.word_ids.tolist()
    ambiguous = [row for row in rows if len(set(inventory.sense_numbers(words[row]).tolist())) > 1]
    if not ambiguous or len(rows) > _LONGEST_QUERY:
        return None
    found = {
        row: find_occurrences(results.searcher.snapshot, terms.terms[row], np.ones(TABLE_SIZE))
        for row in rows
    }
    holders = reduce(np.intersect1d, (uses.addresses for uses in found.values()))
    row = ambiguous[0]
    ambiguity = _uses(results, words[row], found[row], holders)
    if len(rows) == 1:
        return ambiguity if _top_share(ambiguity) < 1 else None
    # Words that mostly come together, as in "Monte Carlo", are a name, and no clue to each other.
    is_name = len(holders) > terms.frequencies[row] / 2
    numbers = inventory.sense_numbers(words[row])
    belief = 0 if is_name else np.bincount(numbers, terms.beliefs[row, : len(numbers)]).max()
    return ambiguity if max(belief, _top_share(ambiguity)) < _CLEAR else None


def _likeness(results: Results, ambiguity: _Ambiguity, evidence: Evidence) -> Floats:
    snapshot = results.searcher.snapshot
    assert snapshot.model is not None
    addresses, order = np.unique(results.addresses[ambiguity.places], return_inverse=True)
    packed = described(snapshot, "vectors", addresses)[order]
    topics = np.hstack([packed & 15, packed >> 4]).astype(np.float32) - ZERO_LEVEL
    words, columns = np.unique(described(snapshot, "key_words", addresses)[order], return_inverse=True)
    key_words = np.zeros((len(order), len(words)), np.float32)
    np.put_along_axis(key_words, columns.reshape(len(order), -1), 1, axis=1)
    key_words *= ~np.isin(words, [NO_WORD, *results.reading.terms.word_ids.tolist()])
    parts = (snapshot.model.senses.sense_vectors(ambiguity.word)[ambiguity.clusters], topics, key_words)
    joined = np.hstack(
        [unit_rows(part) * np.float32(weight**0.5) for part, weight in zip(parts, evidence, strict=True)]
    )
    likeness: Floats = joined @ joined.T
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


def diversified(results: Results, evidence: Evidence = Evidence()) -> Results:
    """Reorder a deep ranking. Each rank keeps its score, and the explanation shows the difference."""
    if (ambiguity := _open_ambiguity(results)) is None:
        return results
    is_candidate = np.arange(len(ambiguity.places)) < _CANDIDATES
    for sense in np.unique(ambiguity.senses) if evidence.senses else ():
        is_candidate[np.flatnonzero(ambiguity.senses == sense)[:_CANDIDATES_PER_SENSE]] = True
    ambiguity = _Ambiguity(ambiguity.word, *(column[is_candidate] for column in ambiguity[1:]))
    scores = results.score_array
    worth = np.sqrt(scores[ambiguity.places].clip(1e-9))
    turns = ambiguity.senses * (evidence.senses > 0)
    head = ambiguity.places[_cover(_likeness(results, ambiguity, evidence), worth, turns)]
    order = np.concatenate([head, np.delete(np.arange(len(results)), head)])
    addresses, changes = results.addresses[order], scores - scores[order]

    def explain(address: int) -> list[Part]:
        moved = [
            Part("moved to cover the senses", c, kind="diversity")
            for c in changes[addresses == address].tolist()
            if c
        ]
        return [*(results.explain or results.reading.parts)(address), *moved]

    note = "The query leaves its sense open, so the first results cover several."
    return replace(results, addresses=addresses, explain=explain, remarks=[*results.remarks, note])


def diversify(searcher: "Searcher", queries: Sequence[str], request: "Request") -> list[Results]:
    """Answer the queries as Searcher.search does. One whose sense is clear or pinned keeps its ranking."""
    deep = request._replace(k=max(request.k, _DEPTH), options=replace(request.options, diversify=False))
    answers = []
    for results in searcher.search(queries, deep):
        is_pinned = not request.plain and any(clause.pin for clause in parse(results.query))
        ranked = results if is_pinned or request.relevant else diversified(results)
        best = slice(request.k)
        answers.append(
            replace(
                ranked, addresses=ranked.addresses[best].copy(), score_array=ranked.score_array[best].copy()
            )
        )
    return answers
