"""One compiled pass over a batch's candidates, which gathers all of their evidence.

A query's first candidates, its *leaders*, decide what the evidence of every candidate is relative to: the
usual length, the weight of each 4-gram, and the feedback documents. So no hit's evidence depends on how many
others follow it.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Ints, Longs
from senseir.compiled import inner_kernel, prefetch, signed, vector_kernel, view_kernel
from senseir.search import evidence as column
from senseir.search.candidates import NO_PASSAGE, Candidates
from senseir.search.options import SearchOptions
from senseir.search.reader import Reader
from senseir.search.rescoring import excerpts, feedback, letters, queries, vectors
from senseir.search.rescoring import weights as stored
from senseir.search.rescoring.anchors import anchored_passages
from senseir.search.rescoring.excerpts import FIRST_KEY, MOST_TOKENS, PASSAGE, Excerpt
from senseir.search.rescoring.feedback import Bags
from senseir.search.rescoring.keys import AXES, KeyedWords, pool_of
from senseir.search.rescoring.letters import Grams
from senseir.search.rescoring.matches import Terms, kernel_terms, term_idfs, weigh_matches
from senseir.search.rescoring.queries import KEY, Query, QueryStrings
from senseir.search.rescoring.weights import query_weights, weighted_sum
from senseir.search.rescoring.wording import IS_USED, STATE_ROWS, weigh_wording
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.postings import postings_of, view
from senseir.storage.segment.tokens import (
    FIRST_RARE,
    FIRST_TOKEN,
    PASSAGE_SIZE,
    passage_cell,
    text_passages,
    tokens_of,
)

LEADERS = 40

FULL_TRUST = 16  # other leaders; with fewer, the feedback evidence is scaled down
MARKED_TRUST = 2  # marked documents are more reliable than pseudo-relevance feedback

_SHORTEST_LOG, _LONGEST_LOG = 2.0, 7.0  # documents of about 7 and 1,100 words
_FEW_LOG, _MANY_LOG = 5.0, 9.0  # words in about 150 and 8,000 documents
_LARGEST_LOG = 13.8  # a million documents
_SETTLING_WORDS = 4  # that one document alone has. So much idf in a leader settles the query
_FADING = 2.0  # divided by the number of the query's words, it gives _Leaders.fading
_TINY = 1e-30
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
    weights: Floats  # the table that chooses the feedback documents


class _Rows(NamedTuple):
    addresses: Longs
    scores: Floats
    starts: Longs
    anchored: Longs  # the passage whose anchor is the query, or NO_PASSAGE. Empty if there are no anchors
    leaders: int


class _Reading(NamedTuple):
    """One query, and the buffers with which its candidates are read."""

    number: int
    query: Query
    grams: Grams
    subject: Floats  # its unit vector
    idfs: Floats  # by row of its terms
    total_idf: float
    excerpt: Excerpt
    state: Ints  # for weigh_wording
    marks: Bytes  # for each candidate of a block, the query's 4-grams that it has


class _Leaders(NamedTuple):
    best: float  # of their scores in retrieval
    lowest: float
    usual_length: float
    fading: float  # the power of a later candidate's score, over the lowest, that scales its evidence


_NO_WORDS, _NO_DIRECTIONS = np.zeros((0, 3), np.int32), np.zeros((0, AXES), np.float32)
_NOTHING_MARKED = Marked(Bags(_NO_WORDS, np.zeros((0, 2), np.int64), _NO_DIRECTIONS), np.zeros(0, np.float32))


@view_kernel
def _start_reading(
    index: _Index, keyed: KeyedWords, terms: Terms, number: int, query: Query, leaders: int
) -> _Reading:
    keys, size = np.empty(len(query.words), np.int32), 0
    for word in range(len(query.words)):
        keys[size] = query.words[word, KEY]
        size += query.shares[word] > 0
    subject = np.empty(AXES, np.float32)
    vectors.unit_sum(keyed, keys[:size], subject)
    idfs, most_passages = np.empty(terms.starts[number + 1] - terms.starts[number], np.float32), 0
    for segment in range(len(index.token_table)):  # an upper bound; unwritten pages cost nothing
        most_passages = max(
            most_passages, len(tokens_of(index.token_table, segment).passages) // PASSAGE_SIZE
        )
    return _Reading(
        number,
        query,
        letters.query_grams(query),
        subject,
        idfs,
        term_idfs(terms, number, index.documents, idfs),
        excerpts.empty_excerpt(len(query.words), most_passages),
        np.empty((STATE_ROWS, len(query.sequence)), np.int32),
        np.empty((leaders, letters.MOST_GRAMS + 1), np.uint8),
    )


@inner_kernel
def _prefetch_documents(token_table: Longs, addresses: Longs) -> None:
    """Reading a document's tokens takes three dependent loads, so prefetch each level for all at once."""
    for step in range(3):
        for address in addresses:
            tokens, document = tokens_of(token_table, segment_of(address)), document_of(address)
            if step == 0:
                prefetch(tokens.first_passages, document)
                continue
            passage = signed(tokens.first_passages[document])
            if step == 1:
                prefetch(tokens.passages, PASSAGE_SIZE * passage)
                prefetch(tokens.passages, PASSAGE_SIZE * (passage + 2))
                continue
            prefetch(tokens.rare, passage_cell(tokens, passage, FIRST_RARE))
            for ahead in range(0, _TOKENS_AHEAD, _TOKENS_PER_LINE):
                prefetch(tokens.codes, passage_cell(tokens, passage, FIRST_TOKEN) + ahead)


@inner_kernel
def _read_block(
    index: _Index, keyed: KeyedWords, terms: Terms, reading: _Reading, rows: _Rows, block: range,
    first_bag: int, measured: Measured,
) -> None:  # fmt: skip
    """Read some candidates' excerpts. Fill in their bags, and the evidence that needs no other candidate.

    The BREVITY column holds the raw length until `_relate_to_leaders` scales it.
    """
    query, excerpt, bags = reading.query, reading.excerpt, measured.bags
    for place, hit in enumerate(block):
        segment, document = segment_of(rows.addresses[hit]), document_of(rows.addresses[hit])
        postings, tokens = postings_of(index.table, segment), tokens_of(index.token_table, segment)
        extras, given = view(index.extras_table, segment, 0, np.uint32), measured.passages[hit]
        parts = excerpts.choose_parts(postings, tokens, document, given, query, excerpt)
        excerpts.read_excerpt(postings, tokens, extras, document, parts, query, keyed, excerpt)
        keys, evidence, bag = (
            excerpt.keys[: excerpt.parts[parts, FIRST_KEY]],
            measured.evidence[hit],
            first_bag + place,
        )
        vectors.prefetch_vectors(keyed, keys)

        weigh_matches(segment, document, terms, reading.number, reading.idfs, evidence)
        if given != NO_PASSAGE:
            evidence[column.OPENING] = 0  # the postings describe the document's opening, not this passage's
        best = weigh_wording(tokens, query, excerpt, parts, reading.state, evidence)
        letters.mark_grams(
            postings,
            tokens,
            keyed,
            reading.grams,
            excerpt,
            best or min(parts - 1, 1),
            reading.marks[place],
        )
        is_used, direction = reading.state[IS_USED], bags.directions[bag]
        vectors.weigh_vectors(keyed, query, reading.subject, keys, is_used, direction, evidence)
        feedback.fill_bag(query, excerpt, parts, keyed.counts, bags, bag)
        evidence[column.BREVITY] = postings.lengths[document] if given == NO_PASSAGE else len(keys)

        if best:
            measured.passages[hit] = excerpt.parts[best, PASSAGE] - text_passages(tokens, document)[0]
        anchored = rows.anchored[hit] if len(rows.anchored) else NO_PASSAGE
        if anchored != NO_PASSAGE and given in (NO_PASSAGE, anchored):
            measured.passages[hit], evidence[column.HEADING] = anchored, 1
            evidence[column.EXACTNESS] = 1  # the anchor spells out what the text may not


@inner_kernel
def _clipped(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inner_kernel
def _describe(reading: _Reading, scores: Floats, leaders: Floats, documents: int, traits: Floats) -> _Leaders:
    """Write the query features that scale the weights (TRAITS), and return the leaders' statistics."""
    logs, coverage, words, best, lowest = 0.0, 0.0, 0, _TINY, np.inf
    for score in scores:
        best, lowest = max(best, score), min(lowest, score)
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
    # In a short query, a low score mostly means a wrong sense, which word order should not make up for.
    return _Leaders(best, max(lowest, _TINY), float(np.exp(logs)), _FADING / max(words, 1))


@inner_kernel
def _relate_to_leaders(reading: _Reading, leaders: _Leaders, scores: Floats, block: Floats) -> None:
    """Scale a block's evidence by the leaders' statistics. Only the feedback evidence is then missing."""
    for place, evidence in enumerate(block):
        letters.weigh_letters(reading.grams, reading.marks[place], evidence)
        evidence[column.RETRIEVAL] = scores[place] / leaders.best
        evidence[column.BREVITY] = leaders.usual_length / (leaders.usual_length + evidence[column.BREVITY])
        evidence[column.NAMED] *= evidence[column.EXACTNESS] == 1  # a page "C" is not named by "C++"
        if _TINY < scores[place] < leaders.lowest:
            evidence[column.EXACTNESS] *= (scores[place] / leaders.lowest) ** leaders.fading
        for kind in range(column.RETRIEVAL + 1, column.TOPIC):
            evidence[kind] *= evidence[column.EXACTNESS]


@view_kernel
def _elect(table: Floats, traits: Floats, leaders: Floats) -> Floats:
    """Return each leader's weight as a feedback document, and record it in its evidence."""
    weights = np.empty(len(table), np.float32)
    scores, shares = np.empty(len(leaders), np.float32), np.empty(len(leaders), np.float32)
    query_weights(table, traits, weights)
    for place in range(len(leaders)):
        scores[place] = weighted_sum(leaders[place], weights)
    feedback.choose_feedback(scores, shares)
    for place in range(len(leaders)):
        leaders[place, column.FEEDBACK_WEIGHT] = shares[place]
    return shares


@vector_kernel
def _measure(
    index: _Index, keyed: KeyedWords, batch: QueryStrings, terms: Terms, rows: _Rows, marked: Marked,
    measured: Measured,
) -> None:  # fmt: skip
    strings, voters = queries.describe_strings(batch.packed), feedback.empty_voters()
    is_marked = len(marked.weights) > 0
    for number in range(len(rows.starts) - 1):
        first, end, traits = rows.starts[number], rows.starts[number + 1], measured.traits[number]
        leaders, query = (
            min(end - first, rows.leaders),
            queries.read_query(batch, strings, terms, number, keyed),
        )
        reading = _start_reading(index, keyed, terms, number, query, leaders)
        trust = MARKED_TRUST if is_marked else min((leaders - 1) / FULL_TRUST, 1.0)
        described, ballots, voting = _Leaders(1.0, 1.0, 1.0, 1.0), 0, marked
        # The leaders are the first block, and keep their bags. Each later block reuses the bags after those.
        for start in range(first, end, rows.leaders):
            stop, first_bag = min(start + rows.leaders, end), min(start - first, leaders)
            scores, block = rows.scores[start:stop], measured.evidence[start:stop]
            _prefetch_documents(index.token_table, rows.addresses[start:stop])
            _read_block(index, keyed, terms, reading, rows, range(start, stop), first_bag, measured)
            if start == first:
                described = _describe(reading, scores, block, index.documents, traits)
                letters.weigh_grams(reading.grams, reading.marks)
            _relate_to_leaders(reading, described, scores, block)
            if start == first:
                voting = marked if is_marked else Marked(measured.bags, _elect(index.weights, traits, block))
                ballots = feedback.cast_votes(voting.bags, voting.weights, keyed, voters)
            feedback.weigh_feedback(measured.bags, first_bag, keyed, voters, ballots, is_marked, trust, block)
        feedback.clear_votes(voting.bags, voting.weights, keyed)
        queries.forget_query(query, keyed)


def measure(
    reader: Reader, candidates: Candidates, options: SearchOptions, marked: Marked | None = None,
    leaders: int = LEADERS,
) -> Measured:  # fmt: skip
    """Return each candidate's evidence: that of its passage if it has one, or else of its document.

    The shipped weights choose the feedback documents, so that fitting an index does not change the evidence.
    """
    snapshot, batch, addresses = reader.snapshot, candidates.queries, candidates.addresses
    weights = stored.switched_table(stored.shipped(), options)
    index = _Index(
        snapshot.table, snapshot.token_table, snapshot.extras_table, snapshot.document_count, weights
    )
    anchored = anchored_passages(snapshot, batch.texts, addresses, candidates.starts, leaders)
    rows = _Rows(addresses, candidates.scores, candidates.starts, anchored, leaders)
    terms = kernel_terms(batch.terms, reader.similarity(options), batch.has_pins)
    bags = min(2 * leaders, len(addresses))
    measured = Measured(
        np.zeros((len(addresses), column.COLUMNS), np.float32),
        candidates.chosen_passages(),
        np.zeros((len(batch.texts), len(column.TRAITS)), np.float32),
        Bags(
            np.empty((bags * MOST_TOKENS, 3), np.int32),
            np.zeros((bags + 1, 2), np.int64),
            np.empty((bags, AXES), np.float32),
        ),
    )
    strings, pool = queries.query_strings(snapshot.analyzer, batch), pool_of(snapshot)
    keyed = pool.take()
    _measure(index, keyed, strings, terms, rows, marked or _NOTHING_MARKED, measured)
    pool.give_back(keyed)
    return measured
