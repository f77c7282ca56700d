"""Further topics on the Wikipedia text, made from its titles and from the questions' answers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, takewhile
from zlib import crc32

import numpy as np

from eval.conversion.wikipedia import AnswerFinder
from eval.datasets import WIKI_QUESTIONS, Collection, load, read_records
from eval.ranking.bench import Bench
from eval.ranking.constants import read_folds
from senseir import Index
from senseir.search.candidates import Candidates
from senseir.search.options import SearchOptions
from senseir.search.results.results import Results
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.tokens import FIELD, TEXT_FIELD

WORDS_READ = 1_000
_HITS_READ = 20  # at most; so many nearly always have more words than that
_TITLES = 150
_FEWEST_DOCUMENTS = 150  # with each word of a title; a rarer name finds its article unaided
_QUALIFIER = re.compile(r" \(.*\)$")


def _made(name: str, topics: dict[str, str], qrels: dict[str, dict[str, int]]) -> Collection:
    collection = Collection(name, load(WIKI_QUESTIONS).folder)
    vars(collection).update(topics=topics, qrels=qrels)
    return collection


def questions_on_articles(articles: Index, topics: Iterable[str]) -> Bench:
    """An article is relevant if one of its passages is."""
    questions = load(WIKI_QUESTIONS)
    qrels = {topic: {name.rpartition("-")[0]: 1 for name in row} for topic, row in questions.qrels.items()}
    return Bench(_made("questions on articles", questions.topics, qrels), articles, topics)


def titles(articles: Index, passages: Index) -> tuple[Bench, Bench]:
    """Names as queries: "mercury" asks for every article named "Mercury (...)", and most for its start."""
    named = defaultdict(list)
    for live in articles.snapshot.segments:
        for number in range(live.segment.ids.size):
            named[_QUALIFIER.sub("", live.segment.title(number)).lower()].append(
                live.segment.ids.string(number)
            )
    snapshot, topics = articles.snapshot, dict[str, str]()
    for name in sorted(named, key=lambda name: crc32(name.encode())):
        holding = snapshot.locate(snapshot.analyzer.terms(name))[1]
        if len(topics) < _TITLES and len(holding) and holding.min() >= _FEWEST_DOCUMENTS:
            topics[name] = name

    def passages_of(article: str) -> dict[str, int]:
        names = takewhile(
            lambda name: passages.snapshot.address_of(name) is not None,
            (f"{article}-{number}" for number in count()),
        )
        return {name: 1 if number else 3 for number, name in enumerate(names)}

    whole = {topic: dict.fromkeys(named[topic], 1) for topic in topics}
    cut = {
        topic: {name: grade for one in named[topic] for name, grade in passages_of(one).items()}
        for topic in topics
    }
    return Bench(_made("titles", topics, whole), articles), Bench(_made("titles", topics, cut), passages)


class PassageBench(Bench):
    """The questions, where a passage that a search returns is relevant if it holds an answer."""

    def __init__(self, index: Index, topics: Iterable[str], unit: str = "document") -> None:
        super().__init__(load(WIKI_QUESTIONS), index, topics, unit)

    @cached_property
    def _finders(self) -> list[AnswerFinder]:
        asked = {
            record["_id"]: record["answers"]
            for record in read_records(self.collection.folder / "queries.jsonl")
        }
        return [AnswerFinder({topic: asked[topic]}) for topic in self.topics]

    @cached_property
    def grades(self) -> list[dict[int, int]]:
        """Only their number is known: that of the ready-cut passages with an answer."""
        return [dict.fromkeys(range(len(self.collection.qrels[topic])), 1) for topic in self.topics]

    def gains(self, topic: int, hits: Candidates) -> Sequence[float]:
        assert hits.passages is not None
        gains = []
        for address, number in zip(hits.addresses.tolist(), hits.passages.tolist(), strict=True):
            segment = self.index.snapshot.segments[segment_of(address)].segment
            first = int(segment.tokens.first_passages[document_of(address)])
            first += segment.passages[first, FIELD] >> 1 != TEXT_FIELD
            gains.append(bool(self._finders[topic].answered_by(segment.passage(first + number).text)))
        return gains

    def is_answered(self, topic: int, results: Results) -> bool:
        """Say whether a reader of the first WORDS_READ words meets an answer."""
        left = WORDS_READ
        for hit in results:
            words = (hit.passage.text if results.options.unit == "passage" else hit.text).split()[:left]
            if self._finders[topic].answered_by(" ".join(words)):
                return True
            if not (left := left - len(words)):
                break
        return False


def answered_shares(articles: Index, passages: Bench) -> dict[str, float]:
    """Return how often a reader meets an answer, by what is searched and how."""
    whole, cut = PassageBench(articles, passages.topics), PassageBench(passages.index, passages.topics)
    systems = {
        "`word` on the ready-cut passages": (cut, SearchOptions(mode="word")),
        "`context` on the ready-cut passages": (cut, SearchOptions()),
        "`word` on whole articles, `--unit passage`": (whole, SearchOptions(mode="word", unit="passage")),
        "`context` on whole articles, `--unit passage`": (whole, SearchOptions(unit="passage")),
    }
    by_fold = read_folds()
    return {
        name: float(
            np.mean([bench.is_answered(*found) for found in bench.search(options, _HITS_READ, by_fold)])
        )
        for name, (bench, options) in systems.items()
    }
