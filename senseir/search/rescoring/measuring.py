"""One compiled pass over a batch's candidates, which gathers all of their evidence.

A query's first candidates, its *leaders*, decide what the evidence of every candidate is relative to: the
usual length, the weight of each run of letters, and the feedback documents. So no hit's evidence depends on
how many others follow it.
"""

from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Ints, Longs
from senseir.compiled import inner_kernel, prefetch, signed, vector_kernel, view_kernel
from senseir.search import evidence as column
from senseir.search.candidates import NO_PASSAGE, Candidates
from senseir.search.options import SearchOptions
from senseir.search.reader import Reader
from senseir.search.rescoring import weights as stored
from senseir.search.rescoring.anchors import anchored_passages
from senseir.search.rescoring.excerpts import (
    FIRST_KEY,
    MOST_TOKENS,
    PASSAGE,
    Excerpt,
    choose_parts,
    empty_excerpt,
    read_excerpt,
)
from senseir.search.rescoring.feedback import (
    Bags,
    Tallies,
    cast_votes,
    choose_feedback,
    clear_votes,
    empty_voters,
    fill_bag,
    weigh_feedback,
)
from senseir.search.rescoring.letters import (
    MOST_GRAMS,
    Grams,
    mark_grams,
    query_grams,
    weigh_grams,
    weigh_letters,
)
from senseir.search.rescoring.matches import Terms, kernel_terms, term_idfs, weigh_matches
from senseir.search.rescoring.queries import FORM, KEY, Query, QueryTokens, read_query, read_tokens
from senseir.search.rescoring.vectors import WordSpace, unit_sum, weigh_vectors
from senseir.search.rescoring.vocabulary import AXES, keyed_words
from senseir.search.rescoring.weights import query_weights, weighted_sum
from senseir.search.rescoring.wording import IS_USED, STATE_ROWS, weigh_wording
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.postings import postings_of, view
from senseir.storage.segment.tokens import FIRST_TOKEN, PASSAGE_SIZE, passage_cell, text_passages, tokens_of

LEADERS = 64

FULL_TRUST = 16  # other leaders. A handful of results say little together
MARKED_TRUST = 2  # the user's word counts for more than a guess at the best results

_SHORTEST_LOG, _LONGEST_LOG = 2.0, 7.0  # documents of about 7 and 1,100 words
_FEW_LOG, _MANY_LOG = 5.0, 9.0  # words in about 150 and 8,000 documents
_LARGEST_LOG = 13.8  # a million documents
_SETTLING_WORDS = 4  # that one document alone has. So much idf in a leader settles the query
_TOKENS_AHEAD, _TOKENS_PER_LINE = 128, 32


class Measured(NamedTuple):
    evidence: Floats  # a row for each candidate
    passages: Longs  # the best of each
    traits: Floats  # a row for each query
    bags: Bags  # of the last query's leaders


class Marked(NamedTuple):
    """Passages that the user marked, which take the place of the feedback documents."""

    bags: Bags
    weights: Floats


class _Index(NamedTuple):
    table: Longs
    token_table: Longs
    extras_table: Longs
    documents: int
    known: int  # the keys that the sense model gives


class _Rows(NamedTuple):
    addresses: Longs
    scores: Floats
    starts: Longs
    anchored: Longs  # the passage whose anchor is the query, or NO_PASSAGE
    leaders: int


class _Reading(NamedTuple):
    """One query, and the scratch buffers with which its candidates are read."""

    number: int
    query: Query
    grams: Grams
    subject: Floats  # its unit vector
    idfs: Floats  # by row of its terms
    total_idf: float
    terms: Longs  # by word, its number in a segment
    state: Ints


_NOTHING_MARKED = Marked(
    Bags(np.zeros((0, 3), np.int32), np.zeros((0, 2), np.int64), np.zeros((0, AXES), np.float32)),
    np.zeros(0, np.float32),
)


@view_kernel
def _start_reading(
    batch: QueryTokens, terms: Terms, number: int, documents: int, space: WordSpace
) -> _Reading:
    query = read_query(batch, number)
    keys, size = np.empty(len(query.shares), np.int32), 0
    for word in range(len(query.shares)):
        keys[size] = query.forms[query.words[word, FORM], KEY]
        size += query.shares[word] > 0
    subject, idfs = (
        np.empty(AXES, np.float32),
        np.empty(terms.starts[number + 1] - terms.starts[number], np.float32),
    )
    unit_sum(space, keys[:size], subject)
    return _Reading(
        number, query, query_grams(query), subject, idfs, term_idfs(terms, number, documents, idfs),
        np.empty(len(query.shares), np.int64), np.empty((STATE_ROWS, len(query.sequence)), np.int32),
    )  # fmt: skip


@inner_kernel
def _prefetch_documents(token_table: Longs, addresses: Longs) -> int:
    """Return the most passages that any of these documents has.

    Reading a document's tokens takes three dependent loads, so prefetch each level for all documents at once.
    """
    most = 0
    for step in range(3):
        for address in addresses:
            tokens, document = tokens_of(token_table, segment_of(address)), document_of(address)
            if step == 0:
                prefetch(tokens.first_passages, document)
                continue
            passage = signed(tokens.first_passages[document])
            most = max(most, signed(tokens.first_passages[document + 1]) - passage)
            if step == 1:
                prefetch(tokens.passages, PASSAGE_SIZE * passage)
                prefetch(tokens.passages, PASSAGE_SIZE * (passage + 2))
                continue
            for ahead in range(0, _TOKENS_AHEAD, _TOKENS_PER_LINE):
                prefetch(tokens.codes, passage_cell(tokens, passage, FIRST_TOKEN) + ahead)
    return most


@inner_kernel
def _read_candidate(
    index: _Index, terms: Terms, reading: _Reading, address: int, given: int, hashed: int, excerpt: Excerpt,
    passage_scores: Floats, marks: Bytes, evidence: Floats,
) -> tuple[int, int]:  # fmt: skip
    """Read an excerpt, and fill in the evidence of its words. Return its best passage and its parts' number.

    BREVITY gets the length, until the leaders' usual length is known.
    """
    segment, document, query = segment_of(address), document_of(address), reading.query
    postings, tokens = postings_of(index.table, segment), tokens_of(index.token_table, segment)
    weigh_matches(
        postings_of(terms.table, segment), segment, document, terms, reading.number, reading.idfs, evidence
    )
    count = choose_parts(
        postings, tokens, document, given, query, reading.terms, passage_scores, excerpt.parts
    )
    extras = view(index.extras_table, segment, 0, np.uint32)
    read_excerpt(postings, tokens, extras, document, count, query, index.known, hashed, excerpt)
    if given != NO_PASSAGE:
        evidence[column.OPENING] = 0  # the postings describe the document's opening, not this passage's
    best = weigh_wording(tokens, query, excerpt, count, reading.state, evidence)
    mark_grams(tokens, reading.grams, excerpt, best or min(count - 1, 1), marks)
    evidence[column.BREVITY] = (
        postings.lengths[document] if given == NO_PASSAGE else excerpt.parts[count, FIRST_KEY]
    )
    return excerpt.parts[best, PASSAGE] - text_passages(tokens, document)[0] if best else given, count


@inner_kernel
def _clipped(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inner_kernel
def _describe(reading: _Reading, leaders: Floats, documents: int, traits: Floats) -> float:
    """Write a query's traits from its leaders' evidence, and return their usual length."""
    logs, coverage, words = 0.0, 0.0, 0
    for evidence in leaders:
        logs += np.log(1 + evidence[column.BREVITY]) / len(leaders)
        coverage = max(coverage, evidence[column.COVERAGE])
    for share in reading.query.shares:
        words += share > 0
    traits[column.SHORT_QUERY] = 1 / np.sqrt(max(words, 1))
    traits[column.LONG_DOCUMENTS] = _clipped((logs - _SHORTEST_LOG) / (_LONGEST_LOG - _SHORTEST_LOG))
    traits[column.COMMON_WORDS] = _clipped((reading.query.log_documents - _FEW_LOG) / (_MANY_LOG - _FEW_LOG))
    traits[column.LARGE_COLLECTION] = _clipped(np.log(documents + 1) / _LARGEST_LOG)
    traits[column.SETTLED] = _clipped(coverage * reading.total_idf / np.log(documents + 2) / _SETTLING_WORDS)
    return float(np.exp(logs))


@inner_kernel
def _relate_to_leaders(grams: Grams, marks: Bytes, usual: float, evidence: Floats) -> None:
    """Finish all but the feedback. A page about C must not overtake one about "C++" by its title."""
    weigh_letters(grams, marks, evidence)
    evidence[column.BREVITY] = usual / (usual + evidence[column.BREVITY])
    for kind in range(column.RETRIEVAL + 1, column.TOPIC):
        evidence[kind] *= evidence[column.EXACTNESS]
    evidence[column.NAMED] *= evidence[column.EXACTNESS] == 1


@vector_kernel
def _measure(
    index_parts: Any, space_parts: Any, tally_parts: Any, query_parts: Any, term_parts: Any, row_parts: Any,
    table: Floats, marked_parts: Any, marked_weights: Floats, bag_parts: Any, evidence: Floats,
    passages: Longs, traits: Floats,
) -> None:  # fmt: skip
    # Python passes plain tuples, which numba takes far faster than named ones.
    index, space, tallies = _Index(*index_parts), WordSpace(*space_parts), Tallies(*tally_parts)
    batch, terms, rows, bags = (
        QueryTokens(*query_parts),
        Terms(*term_parts),
        _Rows(*row_parts),
        Bags(*bag_parts),
    )
    excerpt, voters, passage_scores = empty_excerpt(), empty_voters(), np.empty(0, np.float32)
    marks, weights = np.empty((rows.leaders + 1, MOST_GRAMS + 1), np.uint8), np.empty(len(table), np.float32)
    scores, chosen = np.empty(rows.leaders, np.float32), np.empty(rows.leaders, np.float32)
    is_marked, hashed = len(marked_weights) > 0, len(tallies.rarities) - index.known
    for number in range(len(rows.starts) - 1):
        first, end = rows.starts[number], rows.starts[number + 1]
        reading, leaders = (
            _start_reading(batch, terms, number, index.documents, space),
            min(end - first, rows.leaders),
        )
        voting, vote_weights = (
            (Bags(*marked_parts), marked_weights) if is_marked else (bags, chosen[:leaders])
        )
        trust = MARKED_TRUST if is_marked else min((leaders - 1) / FULL_TRUST, 1.0)
        unit, usual, ballots = np.float32(1e-30), 1.0, 0
        for hit in range(first, first + leaders):
            unit = max(unit, rows.scores[hit])
        for hit in range(first, end):
            if (hit - first) % LEADERS == 0:
                most = _prefetch_documents(index.token_table, rows.addresses[hit : min(hit + LEADERS, end)])
                if most > len(passage_scores):
                    passage_scores = np.empty(most, np.float32)
            # Each leader keeps its bag and its marks. The later hits take turns in one more place.
            place, given, found = min(hit - first, leaders), passages[hit], evidence[hit]
            passages[hit], count = _read_candidate(
                index, terms, reading, rows.addresses[hit], given, hashed, excerpt, passage_scores,
                marks[place], found,
            )  # fmt: skip
            if rows.anchored[hit] != NO_PASSAGE and given in (NO_PASSAGE, rows.anchored[hit]):
                passages[hit], found[column.HEADING] = rows.anchored[hit], 1
                found[column.EXACTNESS] = 1  # the anchor spells out what the text may not
            keys = excerpt.keys[: excerpt.parts[count, FIRST_KEY]]
            weigh_vectors(
                space,
                reading.query,
                reading.subject,
                keys,
                reading.state[IS_USED],
                bags.directions[place],
                found,
            )
            fill_bag(
                reading.query,
                keys,
                excerpt.key_forms,
                excerpt.parts[1, FIRST_KEY],
                tallies.counts,
                bags,
                place,
            )
            found[column.RETRIEVAL] = rows.scores[hit] / unit
            if place < leaders - 1:
                continue
            is_last_leader = place < leaders
            if is_last_leader:
                usual = _describe(reading, evidence[first : hit + 1], index.documents, traits[number])
                weigh_grams(reading.grams, marks[:leaders])
            waiting = range(first if is_last_leader else hit, hit + 1)
            for row in waiting:
                _relate_to_leaders(reading.grams, marks[min(row - first, leaders)], usual, evidence[row])
            if is_last_leader:
                query_weights(table, traits[number], weights)
                for row in waiting:
                    scores[row - first] = weighted_sum(evidence[row], weights)
                choose_feedback(scores[:leaders], chosen[:leaders])
                for row in waiting:
                    evidence[row, column.FEEDBACK_WEIGHT] = chosen[row - first] * (not is_marked)
                ballots = cast_votes(voting, vote_weights, tallies, voters)
            for row in waiting:
                weigh_feedback(
                    bags, min(row - first, leaders), tallies, voters, ballots, is_marked, evidence[row]
                )
                for kind in (column.TOPIC, column.SHARED):
                    evidence[row, kind] *= trust * evidence[row, column.EXACTNESS]
        clear_votes(voting, vote_weights, tallies)


def measure(
    reader: Reader, candidates: Candidates, options: SearchOptions, marked: Marked | None = None,
    leaders: int = LEADERS,
) -> Measured:  # fmt: skip
    """Measure documents or, where the candidates name one, a passage.

    The shipped weights choose the feedback documents, so that fitting an index does not change the evidence.
    """
    snapshot, table = reader.snapshot, stored.switched_table(stored.shipped(), options)
    batch, addresses, keyed = candidates.queries, candidates.addresses, keyed_words(snapshot)
    tokens = read_tokens(snapshot, keyed, batch.texts, batch.terms, batch.has_pins)
    anchored = anchored_passages(snapshot, batch.texts, addresses, candidates.starts, leaders)
    marked = marked or _NOTHING_MARKED
    measured = Measured(
        np.zeros((len(addresses), column.COLUMNS), np.float32),
        np.full(len(addresses), NO_PASSAGE) if candidates.passages is None else candidates.passages.copy(),
        np.zeros((len(candidates), len(column.TRAITS)), np.float32),
        Bags(
            np.empty(((leaders + 1) * MOST_TOKENS, 3), np.int32),  # pages that are never written cost nothing
            np.zeros((leaders + 2, 2), np.int64),
            np.empty((leaders + 1, AXES), np.float32),
        ),
    )
    index = snapshot.table, snapshot.token_table, snapshot.extras_table, snapshot.document_count, keyed.known
    with keyed.scratch() as scratch:
        _measure(
            index, (keyed.vectors, keyed.vector_scales), (keyed.rarities, *scratch), (*tokens,),
            (*kernel_terms(batch.terms, reader.similarity(options)),),
            (addresses, candidates.scores, candidates.starts, anchored, leaders), table,
            (*marked.bags,), marked.weights, (*measured.bags,), *measured[:3],
        )  # fmt: skip
    return measured
