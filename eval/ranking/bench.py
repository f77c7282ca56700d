"""A collection's real index, and the scores of rankings on it."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache, cached_property, partial
from pathlib import Path
from zlib import crc32

import numpy as np
import xxhash

import senseir
from eval.baselines import DEPTH, Scores
from eval.cache import cache_path, completing
from eval.datasets import (
    AMBIGUOUS,
    EVERYDAY,
    LARGE,
    PYTHON_DOCS,
    THE_SEVEN,
    WIKI_ENTITIES,
    WIKI_QUESTIONS,
    Collection,
)
from eval.ranking.constants import FOLDS, Constants, shipped, using
from eval.ranking.guards import DOCSTRINGS, GUARDS, XQUAD_IN_WIKIPEDIA, load_any
from senseir import Index
from senseir.arrays import Bools, Doubles, Longs
from senseir.fitting.judgments import Judged
from senseir.fitting.lists import DISCOUNTS, Lists, ideal_gain, judged_lists
from senseir.indexing.arguments import Documents
from senseir.search.candidates import Candidates
from senseir.search.options import SearchOptions
from senseir.search.request import Request
from senseir.search.results.results import Results
from senseir.search.stages.rescoring import Rescoring

HAVE_MANY_ANSWERS = (*THE_SEVEN, *AMBIGUOUS)
SMALL = (*HAVE_MANY_ANSWERS, "xquad-en", *GUARDS)
HALVED = (*LARGE, *EVERYDAY)  # only the half of their topics that guided no choice of design is reported
COLLECTIONS = (*HALVED, *SMALL)
SEEDS = (0, 1, 2)
MEASURES = ("AP", "nDCG@10", "P@1")
AP, NDCG, FIRST = range(3)

MADE = ("questions on articles", "questions on their passages", "titles on articles", "titles on passages")
"""Further topics on the Wikipedia text, which are fitted on but not reported."""

GENRES = {
    "Wikipedia": (WIKI_ENTITIES, WIKI_QUESTIONS, "homonyms", "xquad-en", XQUAD_IN_WIKIPEDIA, *MADE),
    "abstracts": THE_SEVEN,
    "web": ("ambient",),
    "software": ("code", PYTHON_DOCS, DOCSTRINGS),
    "rules": ("rules",),
    "chat": ("chat",),
    "products": ("products",),
}

SHARES = dict.fromkeys(THE_SEVEN, 1.0) | dict.fromkeys(MADE, 0.5) | {
    WIKI_QUESTIONS: 2.0, WIKI_ENTITIES: 1.5, PYTHON_DOCS: 1.0, "homonyms": 0.7, "ambient": 0.5,
    "xquad-en": 0.3, DOCSTRINGS: 0.4, XQUAD_IN_WIKIPEDIA: 0.7, "rules": 3.0, "code": 1.5, "chat": 2.0,
    "products": 3.0,
}  # fmt: skip
"""What a relative gain on each collection counts for in fitting. It is more where gains are small."""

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


def genre_of(name: str) -> str:
    return next(genre for genre, names in GENRES.items() if name in names)


def measure(ranking: Longs, grades: dict[int, int]) -> tuple[float, float, float]:
    """Return the MEASURES as trec_eval defines them. ir_measures agrees, and takes far longer."""
    ranks, gains = np.flatnonzero(np.isin(ranking, list(grades))) + 1, gains_of(ranking[:10], grades)
    return (
        float((np.arange(1, len(ranks) + 1) / ranks).sum() / len(grades)),
        float(DISCOUNTS[: len(gains)] @ gains / ideal_gain([*grades.values()])),
        float(1 in ranks),
    )


def fold_of(topic: str) -> int:
    """Each topic is scored with weights from the other folds."""
    return crc32(f"half{topic}".encode()) >> 8 & (FOLDS - 1)


class Bench:
    """Some of a collection's topics, on an index of its documents."""

    def __init__(
        self,
        collection: Collection,
        index: Index,
        topics: Iterable[str] | None = None,
        unit: str = "document",
    ) -> None:
        self.collection, self.index, self.unit = collection, index, unit
        self.topics = list(collection.topics if topics is None else topics)
        self.queries = [collection.topics[topic] for topic in self.topics]
        self.folds = np.array([fold_of(topic) for topic in self.topics], np.int64)

    def address(self, name: str) -> int:
        address = self.index.snapshot.address_of(name)
        return -1 - crc32(name.encode()) if address is None else address

    @cached_property
    def grades(self) -> list[dict[int, int]]:
        """Each topic's relevant documents, by address."""
        judged = (self.collection.qrels[topic] for topic in self.topics)
        return [{self.address(name): grade for name, grade in row.items() if grade > 0} for row in judged]

    def gains(self, topic: int, leaders: Candidates) -> Sequence[float]:
        """A hit that may not answer has -1."""
        gains = gains_of(leaders.addresses, self.grades[topic])
        return [*np.where(self.may_answer(topic, leaders.addresses), gains, -1)]

    def lists(self, options: SearchOptions, by_fold: Sequence[Constants]) -> Lists:
        """Gather the evidence for each topic's candidates, under its fold's constants."""
        parts, request = [], Request(1, replace(options, unit=self.unit))
        for fold in range(FOLDS):
            topics = np.flatnonzero(self.folds == fold).tolist()
            judged = [Judged(self.queries[topic], {**self.grades[topic]}) for topic in topics]
            with using(by_fold[fold], self.index.reader):
                gains_of = partial(self._gains_at, topics)
                parts.append(judged_lists(self.index.reader, judged, request, gains_of))
        lists = Lists(*map(np.concatenate, zip(*parts, strict=True)))
        lists = lists.select(self.folds.argsort(kind="stable").argsort())
        for topic, hit in np.argwhere(lists.gains < 0).tolist():
            for array in (lists.evidence, lists.gains):
                array[topic, hit:-1], array[topic, -1] = array[topic, hit + 1 :].copy(), 0
            lists.sizes[topic] -= 1
        return lists

    def leaders(self, by_fold: Sequence[Constants]) -> dict[int, Longs]:
        """Return each topic's candidates, in the order of its row of `lists`."""
        return {
            topic: trace.candidates.of_query(results.answer.place).addresses
            for topic, results in self.search(SearchOptions(), 1, by_fold)
            for trace in (results.answer.traces if results else ())
            if isinstance(trace, Rescoring)
        }

    def _gains_at(self, topics: Sequence[int], place: int, leaders: Candidates) -> Sequence[float]:
        return self.gains(topics[place], leaders)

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
                with using(by_fold[fold] if by_fold else shipped(), self.index.reader):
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
    collection = load_any(name)
    topics = [topic for topic in collection.topics if name not in HALVED or fold_of(topic) % 2 == 0]
    return Bench(collection, index_of(collection, seed, version), topics[:: _EVERY.get(name, 1)])


def fitting_benches(version: str | None = None) -> dict[str, Bench]:
    benches = {}
    for collection in map(load_any, COLLECTIONS):
        topics = list(collection.topics)
        step = 1 if collection.name in HALVED else -(-len(topics) // _MOST_FITTED)
        benches[collection.name] = Bench(collection, index_of(collection, 0, version), topics[::step])
    return benches


def index_argument(description: str) -> str | None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--indexes", metavar="NAME", help="keep the indexes under this name, whatever changes"
    )
    version: str | None = parser.parse_args().indexes
    return version
