"""A search from start to end: parse, weigh, retrieve, run the stages, and wrap the hits."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain

from senseir.errors import UsageError
from senseir.filtering.advice import filter_notes
from senseir.filtering.groups import Groups
from senseir.limits import MAX_QUERY_CHARACTERS
from senseir.search import rank_sum
from senseir.search.candidates import Candidates
from senseir.search.query.batch import read_queries
from senseir.search.reader import Reader
from senseir.search.request import Query, Request
from senseir.search.results.results import Results, results_of
from senseir.search.stages.sequence import retrieval_depth, run_stages

_QUERIES_PER_BATCH = 100
_HITS_PER_BATCH = 1_000_000
_EARLY_HITS = 100


def search(reader: Reader, queries: Sequence[Query], request: Request) -> list[Results]:
    """Answer a few queries, in order, from the documents that the reader allows."""
    for query in queries:
        if isinstance(query, str):
            size = len(query)
        elif isinstance(query, Mapping):
            size = sum(len(str(word)) + 1 for word in query)
        else:
            raise UsageError(
                f"A query is a string, or a dict of words and weights, not {type(query).__name__}."
            )
        if size > MAX_QUERY_CHARACTERS:
            raise UsageError(f"The query is longer than {MAX_QUERY_CHARACTERS:,} characters. Shorten it.")
    if request.options.min_confidence and len(queries) > 1:  # each then has a mask of its own
        return [results for query in queries for results in search(reader, [query], request)]
    is_short = len(queries) == 1 and request.k <= _EARLY_HITS // 2 and request.boost is None
    if request.collapse and is_short and (early := _collapsed_early(reader, queries[0], request)) is not None:
        return [early]
    retrieve = _retrieve_by_rank_sum if request.options.sums_ranks else _retrieve
    answers: dict[int, Results] = {}
    for candidates in retrieve(reader, queries, request, retrieval_depth(request)):
        candidates.queries.notes = [*filter_notes(reader.fields), *candidates.queries.notes]
        candidates = run_stages(reader, candidates, request)
        answers.update(zip(candidates.queries.places, results_of(reader, candidates, request), strict=True))
    return [answers[place] for place in range(len(queries))]


def _collapsed_early(reader: Reader, query: Query, request: Request) -> Results | None:
    """Collapse a short list, or return None if that does not fill the page.

    A short list is the start of a longer one, so the hits are the same, for a tenth of the rescoring.
    """
    results = search(reader, [query], request._replace(k=_EARLY_HITS, collapse=None))[0]
    groups = Groups(reader.fields, str(request.collapse), request.per_group, results.remarks)
    kept = groups.admit(results.addresses, request.k)
    return results.select(kept) if len(kept) == request.k or len(results) < _EARLY_HITS else None


def search_many(reader: Reader, queries: Sequence[Query], request: Request, threads: int) -> list[Results]:
    """Answer any number of queries, in batches that fit the processor's cache and keep all threads busy."""
    size = max(min(_QUERIES_PER_BATCH, _HITS_PER_BATCH // (request.k + 1), -(-len(queries) // threads)), 1)
    batches = [queries[first : first + size] for first in range(0, len(queries), size)]
    answer = partial(search, reader, request=request)
    if threads == 1:
        return list(chain.from_iterable(map(answer, batches)))
    with ThreadPoolExecutor(threads) as pool:
        return list(chain.from_iterable(pool.map(answer, batches)))


def _retrieve(reader: Reader, queries: Sequence[Query], request: Request, depth: int) -> Iterator[Candidates]:
    for batch in read_queries(reader, queries, request):
        yield Candidates(batch, *reader.top_k(batch.terms, depth, request.options, batch.masks))


def _retrieve_by_rank_sum(
    reader: Reader, queries: Sequence[Query], request: Request, depth: int
) -> Iterator[Candidates]:
    deeper = max(depth, rank_sum.RANK_SUM_DEPTH)
    by_word, by_sense = (
        _retrieve(reader, queries, request._replace(options=replace(request.options, mode=mode)), deeper)
        for mode in ("word", "sense")
    )
    return (rank_sum.sum_ranks(*pair, depth) for pair in zip(by_word, by_sense, strict=True))
