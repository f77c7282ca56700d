"""Making the first hits for a bare word or name cover its senses and subtopics.

The best hits stay, and the next ranks go to documents that stand for what those leave out. The candidates
come from a retrieval of their own, so that a short list is the start of a longer one.
"""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Ints, Longs
from senseir.lexicon.uses import Uses, read_uses
from senseir.search.candidates import NO_PASSAGE, Candidates
from senseir.search.evidence import DIVERSITY
from senseir.search.query.batch import QueryBatch
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.stages import passages
from senseir.senses.corpus import UNKNOWN
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows
from senseir.text.forms import CASE, LOWER
from senseir.text.gaps import SENTENCE
from senseir.text.strings import pack


class Ranks(NamedTuple):
    kept: int  # the first hits, which stay
    last: int  # the last rank that is filled for coverage


BY_DEFAULT, ON_REQUEST = Ranks(6, 10), Ranks(1, 20)
_CANDIDATES, _CANDIDATES_PER_SENSE = 100, 10
_LONGEST_NAME = 4  # words other than stop words
_RADIUS = 40  # tokens either side of the word, by which documents are compared
_CLUSTER_WEIGHT = 0.3  # where words and context vectors have 1
_NOVELTY = 3  # how strongly a candidate is held back by its likeness to those chosen


def _candidates(reader: Reader, query: QueryBatch, row: int, request: Request) -> Longs:
    """Return the best documents for one term of the query, and then the best for each of its senses.

    The other terms are left out, since they would make any query look like a name.
    """
    senses = reader.inventory.sense_numbers(int(query.terms.word_ids[row]))
    found = reader.top_k(query.terms.select(np.array([row])), _CANDIDATES, request.options, query.masks)[0]
    if len(numbers := np.unique(senses)) < 2:
        return found
    by_sense = replace(query.terms.select(np.full(len(numbers), row)), starts=np.arange(len(numbers) + 1))
    by_sense.tables[:, : len(senses)] *= senses == numbers[:, None]
    by_sense.tables[:, len(senses) :] = 0
    return np.append(found, reader.top_k(by_sense, _CANDIDATES_PER_SENSE, request.options, query.masks)[0])


def _uses_in_name(uses: Uses, word: int, words: Ints, stop_words: Ints) -> Uses | None:
    """Return each document's first use that is part of the name, or None if the words are not a name.

    They are one if most documents have them close together, as with "Monte Carlo". A stop word belongs to
    the name by the same rule, as in "Isle of Man".
    """
    beside, documents = uses.windows(_LONGEST_NAME + 1), len(np.unique(uses.documents))
    in_name = np.ones(len(beside), np.bool_)
    for other in [*words[words != word], *stop_words]:
        narrowed = in_name & (beside == other).any(axis=1)
        if 2 * len(np.unique(uses.documents[narrowed])) > documents:
            in_name = narrowed
        elif other in words:
            return None
    rows = np.flatnonzero(in_name)
    return uses.where(np.sort(rows[np.unique(uses.documents[rows], return_index=True)[1]]))


def _likeness(model: SenseModel, uses: Uses, word: int, words: Ints) -> Floats:
    """Compare each pair of uses, from 0 to 1, by the words around them, their contexts and their clusters."""
    nearby, columns = np.unique(uses.surroundings(_RADIUS), return_inverse=True)
    holds = np.zeros((len(uses.positions), len(nearby)), np.float32)
    np.put_along_axis(holds, columns.reshape(len(holds), -1), 1, axis=1)
    holds *= (nearby != UNKNOWN) & ~np.isin(nearby, words) & ~model.tables["is_stop"][nearby]
    # A word counts by the share of its documents that are candidates, so boilerplate counts for little.
    holds = unit_rows(
        holds * np.sqrt(holds.sum(axis=0) / model.tables["document_frequencies"][nearby].clip(1))
    )
    contexts = model.contexts(uses.batch, uses.positions)
    clusters = np.pad(model.sense_vectors(word), ((0, 1), (0, 0))).take(uses.clusters, 0, mode="clip")
    likeness: Floats = holds @ holds.T
    for vectors, weight in ((contexts, 1), (clusters, _CLUSTER_WEIGHT)):
        # Centring removes what all uses share. Squaring damps the small cosines that arise by chance.
        centred = unit_rows(vectors - vectors.mean(axis=0))
        likeness += weight * (centred @ centred.T).clip(0) ** 2
    return likeness / (2 + _CLUSTER_WEIGHT)


def _cover(likeness: Floats, senses: Longs, kept: int, more: int) -> list[int]:
    """Choose `more` candidates to follow the first `kept`, by greedy facility location.

    Each is the one that adds most to the coverage of all candidates, and is least covered itself.
    No sense has a second turn before each has had one.
    """
    covered, is_free = np.zeros(len(senses), np.float32), np.ones(len(senses), np.bool_)
    has_new_sense, chosen = is_free.copy(), list[int]()
    for turn in range(min(kept + more, len(senses))):
        best = turn
        if turn >= kept:
            gains = (likeness - covered).clip(0).sum(axis=1) * (1 - covered).clip(0) ** _NOVELTY
            best = int(np.where(has_new_sense if has_new_sense.any() else is_free, gains, -1).argmax())
        covered, is_free[best] = np.maximum(covered, likeness[best]), False
        has_new_sense &= senses != senses[best]
        chosen.append(best)
    return chosen[kept:]


def _may_be_ambiguous(reader: Reader, word: int, first_hits: Longs) -> bool:
    """Say whether a word has several senses, or is often capitalised: namesakes seldom become senses."""
    if len(set(reader.inventory.sense_numbers(word).tolist())) > 1:
        return True
    uses = read_uses(reader.snapshot, word, first_hits)
    inside_sentences = uses.positions[uses.batch.breaks[uses.positions] < SENTENCE]
    return 3 * int((uses.batch.shapes[inside_sentences] & CASE != LOWER).sum()) >= len(inside_sentences)


def _covering(reader: Reader, hits: Candidates, request: Request, ranks: Ranks) -> Longs | None:
    """Return the documents to put after one query's kept hits, or None if it is not ambiguous."""
    query, stored, kept = hits.queries, reader.snapshot.model, hits.addresses[: ranks.kept]
    rows = np.flatnonzero(~query.terms.is_variant)
    words = query.terms.word_ids[rows]
    is_short = 0 < len(words) <= (1 if ranks is BY_DEFAULT else _LONGEST_NAME)
    if stored is None or not is_short or UNKNOWN in words or len(hits.addresses) <= ranks.kept:
        return None
    model, rarest = stored.senses, int(rows[query.terms.frequencies[rows].argmin()])
    word = int(query.terms.word_ids[rarest])
    if ranks is BY_DEFAULT and not _may_be_ambiguous(reader, word, kept):
        return None
    found = _candidates(reader, query, rarest, request)
    addresses = np.array([*dict.fromkeys([*kept.tolist(), *found.tolist()])], np.int64)
    if ranks is BY_DEFAULT and len(addresses) <= ranks.last:  # all are on the first page already
        return None
    typed = stored.lookup.find(pack(reader.snapshot.analyzer.sequences(query.texts)[0]))
    stop_words = typed[(typed != UNKNOWN) & model.tables["is_stop"][typed]]
    uses = _uses_in_name(read_uses(reader.snapshot, word, addresses), word, words, stop_words)
    if uses is None or not len(uses.positions):
        return None
    addresses, likeness = uses.matches.addresses, _likeness(model, uses, word, words)
    senses = np.append(reader.inventory.sense_numbers(word), 0).take(uses.clusters, mode="clip")
    return addresses[_cover(likeness, senses, int(np.isin(addresses, kept).sum()), ranks.last - ranks.kept)]


def _move_up(reader: Reader, hits: Candidates, chosen: Longs, rank: int, unit: str) -> None:
    """Move these documents, or their best passages, to just after the first `rank` hits, in place."""
    numbers, is_chosen = np.full(len(chosen), NO_PASSAGE), hits.addresses == chosen[:, None]
    if unit == "passage" and len(chosen):
        documents = hits.replaced([chosen], [np.ones(len(chosen), np.float32)])
        listed = passages.apply(reader, documents, 2**40)
        assert listed.passages is not None
        numbers = listed.passages[(listed.addresses == chosen[:, None]).argmax(axis=1)]
        is_chosen &= hits.passages == numbers[:, None]
    for column, new in ((hits.addresses, chosen), (hits.passages, numbers)):
        if column is not None:
            column[:] = np.insert(column[~is_chosen.any(axis=0)], rank, new)[: len(column)]


def apply(reader: Reader, hits: Candidates, request: Request, ranks: Ranks) -> Candidates:
    """Diversify the first hits, keeping each rank's score. Pins and marked documents turn this off."""
    if hits.queries.has_pins or request.relevant:
        return hits
    chosen = {}
    for query, text in enumerate(hits.queries.texts):
        may_be_bare = ranks is ON_REQUEST or " " not in text.strip()
        if may_be_bare and (found := _covering(reader, hits.of_query(query), request, ranks)) is not None:
            chosen[query] = found
    if not chosen:
        return hits
    hits = replace(hits, addresses=hits.addresses.copy(), passages=copy(hits.passages))
    for query, found in chosen.items():
        _move_up(reader, hits.of_query(query), found, ranks.kept, request.options.unit)
    note = ["The query leaves its sense open, so the first results cover several."]
    notes = [note * (query in chosen and ranks is ON_REQUEST) for query in range(len(hits))]
    return hits.explained("moved to cover the senses", DIVERSITY).noted(notes)


def applies_by_default(request: Request) -> bool:
    """Say whether a query of one ambiguous word is diversified although the request does not ask for it."""
    options = request.options
    is_default = options.mode == "context" and options.unit == "document" and not options.diversify
    return is_default and options.sense_weight > 0 and DIVERSITY not in options.omitted
