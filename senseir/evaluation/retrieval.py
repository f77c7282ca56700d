"""Making runs: by searching an index, and by reranking or fusing other runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from senseir.errors import DataError
from senseir.evaluation.scoring import TopicQuery
from senseir.formats.runs import Ranking, Run
from senseir.formats.trec.matching import match_topics

if TYPE_CHECKING:
    from senseir.index import Index
    from senseir.search.results.results import Results

DEPTH = 1000


class Retrieved(Mapping[str, list[str]]):
    """An index's run: each topic's ids from best to worst. Topics are plain words, never query syntax."""

    def __init__(
        self,
        index: "Index",
        topics: Mapping[str, str],
        k: int = DEPTH,
        *,
        ignore_identical_ids: bool = False,
        **options: Any,
    ) -> None:
        """`options` are those of `Index.search_many`."""
        found = index.search_many(topics.values(), k + ignore_identical_ids, plain=True, **options)
        self.results: dict[str, Results] = dict(zip(topics, found, strict=True))
        self.dropped = 0  # hits whose id was their topic's
        for topic, results in self.results.items() if ignore_identical_ids else ():
            own = index.snapshot.address_of(str(topic))
            others = results.addresses != (-1 if own is None else own)
            self.dropped += not others[:k].all()
            self.results[topic] = results.select(np.flatnonzero(others)[:k])

    def __getitem__(self, topic: str) -> list[str]:
        return self.results[topic].run_ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def rankings(self) -> Iterator[Ranking]:
        return ((str(topic), results.run_ids, results.score_array) for topic, results in self.results.items())

    def queries(self) -> dict[str, TopicQuery]:
        return _queries(self.results)

    def lazy_queries(self) -> Callable[[], dict[str, TopicQuery]]:
        """Return queries() as a function that does not keep the hits in memory."""
        nothing = np.zeros(0, np.int64)
        return partial(_queries, {topic: results.select(nothing) for topic, results in self.results.items()})


def _queries(found: Mapping[str, "Results"]) -> dict[str, TopicQuery]:
    return {
        topic: TopicQuery(results.query, [*map(asdict, results.senses)]) for topic, results in found.items()
    }


def rerank(
    index: "Index",
    topics: Mapping[str, str],
    candidates: Mapping[str, Sequence[str]],
    k: int = DEPTH,
    *,
    ignore_identical_ids: bool = False,
    **options: Any,
) -> Iterator[Ranking]:
    """Reorder the first k documents that another run has for each topic. Ties keep that run's order."""
    for topic, own_name in match_topics(candidates, topics, "The run to rerank", "given topic").items():
        ids = [one for one in candidates[own_name] if not (ignore_identical_ids and one == topic)][:k]
        documents = []
        for document_id in ids:
            if (address := index.snapshot.address_of(document_id)) is None:
                raise DataError(
                    f"The index has no document {document_id!r}, which the run has for topic {topic!r}. "
                    "Build the index from the collection that the run was made on."
                )
            documents.append(index.snapshot.document(address))  # with its headings
        scores = np.asarray(index.rerank(topics[topic], documents, plain=True, **options), np.float32)
        order = np.argsort(-scores, kind="stable")
        yield topic, [ids[place] for place in order], scores[order]


def fuse_runs(runs: Sequence[tuple[str, Run]], notes: list[str], **options: Any) -> Iterator[Ranking]:
    """Fuse named runs, for every topic that any of them has. The options are those of senseir.fuse."""
    from senseir.search.fusion import fuse  # scoring a file needs no engine

    own_names = [{topic: topic for topic in runs[0][1]}]
    topics = dict(own_names[0])
    for name, run in runs[1:]:
        shared = match_topics(run, topics, name, "earlier runs' topic")
        matched = set(shared.values())
        own_names.append(shared | {topic: topic for topic in run if topic not in matched})
        topics |= own_names[-1]
    for (name, _), own in zip(runs, own_names, strict=True):
        if len(own) < len(topics):
            notes.append(f"{name} has no hits for {len(topics) - len(own):,} of the {len(topics):,} topics.")
    any_shared = False
    for topic in topics:
        rankings = [
            run.scored(own[topic]) if topic in own else []
            for (_, run), own in zip(runs, own_names, strict=True)
        ]
        any_shared = any_shared or len({hit for one in rankings for hit, _ in one}) < sum(map(len, rankings))
        hits = fuse(rankings, **options)
        yield topic, [hit.id for hit in hits], [hit.score for hit in hits]
    if not any_shared:
        notes.append("No document is in two of the runs. Check that they write ids in the same way.")
