"""A collection's real index, scored fast enough to try many settings."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import xxhash

import senseir
from eval.baselines import DEPTH, Scores
from eval.cache import cache_path, completing
from eval.datasets import AMBIGUOUS, THE_SEVEN, Collection
from eval.ranking.guards import DOCSTRINGS, GUARDS
from senseir import Index
from senseir.arrays import Doubles, Floats, Longs
from senseir.indexing.arguments import Documents
from senseir.search.candidates import Candidates
from senseir.search.options import SearchOptions
from senseir.search.query import disambiguation
from senseir.search.query.batch import QueryBatch
from senseir.search.query.weighting import weigh_texts
from senseir.search.request import Request
from senseir.search.stages.expansion import apply as expand
from senseir.search.stages.expansion.settings import Expansion

COLLECTIONS = (*THE_SEVEN, *AMBIGUOUS, "xquad-en", *GUARDS)
_EVERY = {DOCSTRINGS: 4}  # of its topics, to save time
SEEDS = (0, 1, 2)
MEASURES = ("AP", "nDCG@10")

Ranking = list[Longs]  # each topic's addresses, best first


@dataclass(frozen=True)
class System:
    """A mode with its constants."""

    options: SearchOptions
    weighting: disambiguation.Weighting = disambiguation.DEFAULTS
    expansion: Expansion = Expansion()  # noqa: RUF009


@cache
def _code_version() -> str:
    """A hash of the code that decides what an index holds, so that a cached one is never stale."""
    layers = ("text", "senses", "storage", "indexing")
    files = sorted(
        path for layer in layers for path in Path(senseir.__file__).parent.glob(f"{layer}/**/*.py")
    )
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in files))


def measure(ranking: Longs, grades: dict[int, int]) -> tuple[float, float]:
    """Return AP and nDCG@10 as trec_eval defines them. ir_measures agrees, and takes far longer."""
    ranks = np.flatnonzero(np.isin(ranking, list(grades))) + 1
    discounts = 1 / np.log2(np.arange(2, 12))
    found, ideal = [grades.get(hit, 0) for hit in ranking[:10].tolist()], sorted(grades.values())[::-1][:10]
    return (
        float((np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades)),
        float(discounts[: len(found)] @ found / (discounts[: len(ideal)] @ ideal)),
    )


def cached_index(name: str, documents: Documents, seed: int, version: str | None = None) -> Index:
    """`version` names the index in place of the code's hash."""
    path = cache_path("indexes", version or _code_version(), f"{name}-{seed}")
    if not path.exists():
        with completing(path) as partial:
            Index.build(documents, partial, seed=seed)
    return Index.open(path)


class Bench:
    def __init__(self, collection: Collection, index: Index, prefix: str = "") -> None:
        """In the index, each of the collection's ids starts with `prefix`."""
        self.collection, self.index, self._prefix = collection, index, prefix
        self.masks = index.snapshot.live
        self.topics = list(collection.topics)[:: _EVERY.get(collection.name, 1)]
        self.queries = [collection.topics[topic] for topic in self.topics]

    @cached_property
    def ids(self) -> dict[int, str]:
        """By address."""
        found = ((self.index.snapshot.address_of(self._prefix + name), name) for name in self.collection.ids)
        return {address: name for address, name in found if address is not None}

    @cached_property
    def addresses(self) -> dict[str, int]:
        return {name: address for address, name in self.ids.items()}

    @cached_property
    def grades(self) -> list[dict[int, int]]:
        """Each topic's relevant documents, by address."""
        judged = (self.collection.qrels[topic] for topic in self.topics)
        return [{self.addresses[name]: grade for name, grade in row.items() if grade > 0} for row in judged]

    def answer(self, system: System, depth: int = DEPTH) -> list[tuple[Longs, Floats]]:
        """Return each topic's addresses and scores. With the defaults, these are Index.search_many's."""
        reader, snapshot, options = self.index.reader, self.index.snapshot, system.options
        terms = weigh_texts(snapshot, self.queries, SearchOptions(mode="word", similarity=options.similarity))
        if snapshot.model and options.mode != "word" and options.sense_weight:
            disambiguation.disambiguate(snapshot.model.senses, terms, options, system.weighting)
        is_expanded = options.mode == "expanded"
        batch = QueryBatch(range(len(self.queries)), self.queries, terms, self.masks)
        first = system.expansion.first_candidates if is_expanded else depth
        found = Candidates(batch, *reader.top_k(terms, first, options, self.masks))
        if is_expanded:
            found = expand(reader, found, Request(depth, options, plain=True), system.expansion)
        return [(found.addresses[rows], found.scores[rows]) for rows in map(found.rows, range(len(found)))]

    def rank(self, system: System, depth: int = DEPTH) -> Ranking:
        return [addresses for addresses, _ in self.answer(system, depth)]

    def run(self, system: System) -> Scores:
        return {
            topic: dict(zip(map(self.ids.__getitem__, addresses.tolist()), scores.tolist(), strict=True))
            for topic, (addresses, scores) in zip(self.topics, self.answer(system), strict=True)
        }

    def ranking_of(self, run: Scores) -> Ranking:
        """Read another engine's run, which lists each topic's hits best first."""
        return [np.array([self.addresses[name] for name in run[topic]], np.int64) for topic in self.topics]

    def score(self, ranking: Ranking) -> Doubles:
        """Return (topic, measure)."""
        if self.collection.name == DOCSTRINGS:  # a topic is the start of a document, which is no answer to it
            ranking = [
                hits[hits != self.addresses[topic]] for hits, topic in zip(ranking, self.topics, strict=True)
            ]
        return np.array([measure(*pair) for pair in zip(ranking, self.grades, strict=True)])
