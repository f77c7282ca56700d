"""Answering queries from one snapshot."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.filtering.conditions import Filter
from senseir.limits import MAX_QUERY_CHARACTERS
from senseir.search.options import SearchOptions
from senseir.search.query.interpretation import Interpretation
from senseir.search.query.syntax import MAY_HAVE_SYNTAX
from senseir.search.query.weighting import weigh_texts, with_title_weight
from senseir.search.reader import Reader
from senseir.search.results.hits import Results
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.stages.fusion import RANK_SUM_DEPTH, fuse_by_rank
from senseir.storage.snapshot import Masks

_QUERIES_PER_BATCH = 100
_HITS_PER_BATCH = 1_000_000


class Request(NamedTuple):
    """All of a search but its words."""

    k: int
    options: SearchOptions
    plain: bool = False  # no query syntax
    filter: Filter | None = None
    relevant: Sequence[int] = ()  # addresses of documents that the user marked


class Searcher(Reader):
    def search_many(self, queries: Sequence[str], request: Request, threads: int) -> list[Results]:
        size = max(
            min(_QUERIES_PER_BATCH, _HITS_PER_BATCH // (request.k + 1), -(-len(queries) // threads)), 1
        )
        batches = [queries[first : first + size] for first in range(0, len(queries), size)]
        search = partial(self.search, request=request)
        if threads == 1:
            return list(chain.from_iterable(map(search, batches)))
        with ThreadPoolExecutor(threads) as pool:
            return list(chain.from_iterable(pool.map(search, batches)))

    def search(self, queries: Sequence[str], request: Request) -> list[Results]:
        """Answer one batch. Plain queries share each call of a kernel."""
        for query in queries:
            if not isinstance(query, str):
                raise UsageError(f"A query is a string, not {type(query).__name__}.")
            if len(query) > MAX_QUERY_CHARACTERS:
                raise UsageError(f"The query is longer than {MAX_QUERY_CHARACTERS:,} characters. Shorten it.")
        options = request.options
        if options.diversify:
            from senseir.search.stages.diversity import diversify

            return diversify(self, queries, request)
        if options.fusion == "rank-sum" and options.mode == "combined":
            return self._search_by_rank_sum(queries, request)

        notes: list[str] = []
        allowed = self.fields.allowed(request.filter, notes) if request.filter else None
        has_syntax = [not request.plain and bool(MAY_HAVE_SYNTAX.search(query)) for query in queries]
        if not any(has_syntax):
            return self._rank(queries, weigh_texts(self.snapshot, queries, options), allowed, notes, request)
        plain = [query for query, special in zip(queries, has_syntax, strict=True) if not special]
        answers = iter(self.search(plain, request) if plain else ())
        return [
            self._search_with_syntax(query, allowed, notes, request) if special else next(answers)
            for query, special in zip(queries, has_syntax, strict=True)
        ]

    def _search_with_syntax(
        self, query: str, allowed: list[Bools] | None, notes: list[str], request: Request
    ) -> Results:
        read = Interpretation(self.snapshot, self.inventory, self.dictionary, query, request.options)
        allowed = read.constrain(allowed, self.wording)
        return self._rank([query], read.terms, allowed, notes + read.notes, request)[0]

    def _search_by_rank_sum(self, queries: Sequence[str], request: Request) -> list[Results]:
        depth = max(request.k, RANK_SUM_DEPTH)
        by_word, by_sense = (
            self.search(queries, request._replace(k=depth, options=replace(request.options, mode=mode)))
            for mode in ("word", "sense")
        )
        return [fuse_by_rank(*pair, request.k) for pair in zip(by_word, by_sense, strict=True)]

    def _rank(
        self, queries: Sequence[str], terms: WeightedTerms, allowed: list[Bools] | None, notes: list[str],
        request: Request,
    ) -> list[Results]:  # fmt: skip
        options = request.options
        masks = self.snapshot.live if allowed is None else Masks([*allowed])
        terms = with_title_weight(self.snapshot, terms, options.title_weight)
        if options.mode == "expanded":
            from senseir.search.expansion import expand

            return expand(self, queries, terms, masks, notes, request)
        addresses, scores, firsts = self.top_k(terms, request.k, options, masks)
        ends = firsts.tolist()
        # A batch's tables take kilobytes a query and are seldom read, so they are made again on request.
        weigh = (lambda _: terms) if len(queries) == 1 else partial(self._weigh_again, options)
        return [
            Results(self, query, options, partial(weigh, query), masks, addresses[a:b], scores[a:b], notes)
            for query, a, b in zip(queries, ends, ends[1:], strict=False)
        ]

    def _weigh_again(self, options: SearchOptions, query: str) -> WeightedTerms:
        return with_title_weight(
            self.snapshot, weigh_texts(self.snapshot, [query], options), options.title_weight
        )
