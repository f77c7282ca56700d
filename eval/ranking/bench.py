"""A collection's real index, and the scores of rankings on it."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from zlib import crc32

import numpy as np
import xxhash

import senseir
from eval.baselines import DEPTH, Scores
from eval.cache import cache_path, completing
from eval.datasets import AMBIGUOUS, LARGE, THE_SEVEN, Collection
from eval.ranking.constants import Constants, shipped, using
from eval.ranking.guards import DOCSTRINGS, GUARDS, load_any
from senseir import Index
from senseir.arrays import Bools, Doubles, Longs
from senseir.indexing.arguments import Documents
from senseir.search.options import SearchOptions
from senseir.search.results.results import Results
from senseir.search.stages.context.rescoring import Hits

HAVE_MANY_ANSWERS = (*THE_SEVEN, *AMBIGUOUS)
SMALL = (*HAVE_MANY_ANSWERS, "xquad-en", *GUARDS)
COLLECTIONS = (*LARGE, *SMALL)
SEEDS = (0, 1, 2)
MEASURES = ("AP", "nDCG@10", "P@1")
AP, NDCG, FIRST = range(3)
FOLDS = 4
DISCOUNTS = 1 / np.log2(np.arange(2, 12))

_EVERY = {DOCSTRINGS: 4}  # of its topics, to save time
_MOST_FITTED = 400  # topics of a small collection
_BATCH = 50

Ranking = list[Longs]  # each topic's addresses, best first


@cache
def _code_version() -> str:
    """A hash of the code that decides what an index holds, so that a cached one is never stale."""
    layers = ("text", "senses", "storage", "indexing")
    files = sorted(
        path for layer in layers for path in Path(senseir.__file__).parent.glob(f"{layer}/**/*.py")
    )
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in files))


def cached_index(
    name: str, documents: Callable[[], Documents], seed: int, version: str | None = None
) -> Index:
    """`version` names the index in place of the code's hash."""
    path = cache_path("indexes", version or _code_version(), f"{name}-{seed}")
    if not path.exists():
        with completing(path) as partial:
            Index.build(documents(), partial, seed=seed)
    return Index.open(path)


def gains_of(ranking: Longs, grades: dict[int, int]) -> Doubles:
    return np.array([grades.get(address, 0) for address in ranking.tolist()], np.float64)


def ideal_gain(grades: dict[int, int]) -> float:
    best = sorted(grades.values(), reverse=True)[:10]
    return float(DISCOUNTS[: len(best)] @ best)


def measure(ranking: Longs, grades: dict[int, int]) -> tuple[float, float, float]:
    """Return the MEASURES as trec_eval defines them. ir_measures agrees, and takes far longer."""
    ranks, gains = np.flatnonzero(np.isin(ranking, list(grades))) + 1, gains_of(ranking[:10], grades)
    return (
        float((np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades)),
        float(DISCOUNTS[: len(gains)] @ gains / ideal_gain(grades)),
        float(1 in ranks),
    )


def fold_of(topic: str) -> int:
    """Each topic is scored with weights from the other folds."""
    return crc32(f"half{topic}".encode()) >> 8 & (FOLDS - 1)


class Bench:
    """Some of a collection's topics, on an index of its documents."""

    def __init__(self, collection: Collection, index: Index, topics: Iterable[str] | None = None) -> None:
        self.collection, self.index = collection, index
        self.topics = list(collection.topics if topics is None else topics)
        self.queries = [collection.topics[topic] for topic in self.topics]
        self.folds = np.array([fold_of(topic) for topic in self.topics])

    def address(self, name: str) -> int:
        address = self.index.snapshot.address_of(name)
        return -1 - crc32(name.encode()) if address is None else address

    @cached_property
    def grades(self) -> list[dict[int, int]]:
        """Each topic's relevant documents, by address."""
        judged = (self.collection.qrels[topic] for topic in self.topics)
        return [{self.address(name): grade for name, grade in row.items() if grade > 0} for row in judged]

    def ideal(self, topic: int) -> float:
        return ideal_gain(self.grades[topic])

    def gains(self, topic: int, hits: Hits) -> Doubles:
        return gains_of(hits.addresses, self.grades[topic])

    def search(
        self, options: SearchOptions, k: int, by_fold: Sequence[Constants] | None = None
    ) -> Iterator[tuple[int, Results]]:
        """Yield each topic with its results, under its fold's constants or else the shipped ones."""
        settings = {
            name: value for name, value in asdict(options).items() if value != getattr(SearchOptions, name)
        }
        for fold in range(FOLDS):
            topics = np.flatnonzero(self.folds == fold).tolist()
            for some in (topics[first : first + _BATCH] for first in range(0, len(topics), _BATCH)):
                with using(by_fold[fold] if by_fold else shipped()):
                    answers = self.index.search_many(
                        [self.queries[n] for n in some], k, plain=True, **settings
                    )
                yield from zip(some, answers, strict=True)

    def rank(
        self, options: SearchOptions, depth: int = DEPTH, by_fold: Sequence[Constants] | None = None
    ) -> Ranking:
        found = {topic: results.addresses for topic, results in self.search(options, depth, by_fold)}
        return [found[topic] for topic in range(len(found))]

    def ranking_of(self, run: Scores) -> Ranking:
        """Read another engine's run, which lists each topic's hits best first."""
        address = cache(self.address)
        return [np.array([*map(address, run[topic])], np.int64) for topic in self.topics]

    def may_answer(self, topic: int, addresses: Longs) -> Bools:
        """A topic of docstrings is the start of a document, which is no answer to it."""
        own = self.address(self.topics[topic]) if self.collection.name == DOCSTRINGS else -1
        marks: Bools = addresses != own
        return marks

    def score(self, ranking: Ranking) -> Doubles:
        """Return (topic, measure)."""
        return np.array(
            [measure(hits[self.may_answer(n, hits)], self.grades[n]) for n, hits in enumerate(ranking)]
        )


def index_of(collection: Collection, seed: int, version: str | None) -> Index:
    return cached_index(collection.name, collection.read, seed, version)


def reported_bench(name: str, seed: int, version: str | None = None) -> Bench:
    """Of a large collection, only the half that guided no choice of design is reported."""
    collection = load_any(name)
    topics = [topic for topic in collection.topics if name not in LARGE or fold_of(topic) % 2 == 0]
    return Bench(collection, index_of(collection, seed, version), topics[:: _EVERY.get(name, 1)])


def fitting_benches(version: str | None = None) -> dict[str, Bench]:
    benches = {}
    for collection in map(load_any, COLLECTIONS):
        topics = list(collection.topics)
        step = 1 if collection.name in LARGE else -(-len(topics) // _MOST_FITTED)
        benches[collection.name] = Bench(collection, index_of(collection, 0, version), topics[::step])
    return benches


def index_argument(description: str) -> str | None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--indexes", metavar="NAME", help="keep the indexes under this name, whatever changes"
    )
    version: str | None = parser.parse_args().indexes
    return version
