"""Comparing an index's modes: what do senses add on this collection?"""

import os
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from senseir.evaluation.comparison import Comparison, compare
from senseir.evaluation.measures import DEFAULT_MEASURES, parse_measures
from senseir.evaluation.retrieval import DEPTH, Retrieved
from senseir.evaluation.scoring import DROPPED_NOTE, QrelsLike, evaluate, judgments_by_topic, match_topics
from senseir.formats.io.files import FilePath, display_name
from senseir.formats.topics.reading import read_topics

if TYPE_CHECKING:
    from senseir.index import Index

THREE_MODES = ("word", "sense", "combined")
NO_SENSES_NOTE = "The index has no senses (it is too small, or was built without), so words alone rank."


def compare_modes(
    index: "Index",
    topics: Mapping[str, str] | FilePath,
    qrels: QrelsLike,
    measures: str | Iterable[str] = DEFAULT_MEASURES,
    *,
    modes: Sequence[str] = THREE_MODES,
    k: int = DEPTH,
    ignore_identical_ids: bool = False,
    **options: Any,
) -> Comparison:
    """Search the judged topics in each mode, and compare the modes with the first.

    `options` are those of `Index.search_many`.
    """
    names, source = list(parse_measures(measures)), "The topics"
    if isinstance(topics, str | os.PathLike):
        source, topics = display_name(topics), read_topics(topics)
    judged = judgments_by_topic(qrels)
    judgments = [judgment for listed in judged.values() for judgment in listed]
    own_names = match_topics(topics, judged, source)
    searched = {own_name: topics[own_name] for own_name in own_names.values()}
    unjudged: dict[str, list[str]] = {topic: [] for topic in topics if topic not in searched}
    runs = []
    for mode in dict.fromkeys(modes):
        run = Retrieved(index, searched, k, ignore_identical_ids=ignore_identical_ids, mode=mode, **options)
        runs.append(evaluate(ChainMap(run, unjudged), judgments, names, name=mode))  # type: ignore[arg-type]
        runs[-1].queries = run.queries
        if ignore_identical_ids:
            runs[-1].notes.append(DROPPED_NOTE.format(run.dropped))
        if len(own_names) < len(judged):
            runs[-1].notes.append(
                f"Judged topics that are not among those given: {len(judged) - len(own_names):,}."
            )
        if not index.info()["clusters"]:
            runs[-1].notes.append(NO_SENSES_NOTE)
    return compare(runs)
