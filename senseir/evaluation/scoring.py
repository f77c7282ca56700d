"""Scoring one run against judgments, as `trec_eval -c` does."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from senseir.errors import DataError, UsageError
from senseir.evaluation.measures import (
    DEFAULT_MEASURES,
    is_count,
    needs_subtopics,
    parse_measures,
)
from senseir.evaluation.providers import score_batch
from senseir.formats.io.files import FilePath, display_name
from senseir.formats.runs import in_trec_order, read_run
from senseir.formats.trec.ids import unescape_id
from senseir.formats.trec.matching import QrelsLike, judgments_by_topic, listed, match_topics

RunLike = FilePath | Mapping[str, Sequence[str] | Mapping[str, Any]]  # ranked ids, or scores by id

DROPPED_NOTE = "Hits whose id is their topic's were dropped: {:,}."
_PASSAGE_ID = re.compile(r"(?s).+#[0-9]+")
_BATCH_HITS = 100_000  # ir_measures gets about this many at a time, so memory does not grow with the run


@dataclass(frozen=True)
class TopicQuery:
    """A topic's words, and the senses that were chosen for them."""

    text: str
    senses: list[dict[str, Any]] = field(default_factory=list)  # as `search --json` gives them


@dataclass(kw_only=True)
class Evaluation:
    """A run's values. Every judged topic counts, whether or not the run has hits for it."""

    name: str
    topics: list[str]  # as the judgments name them
    per_topic: dict[str, dict[str, float]]  # measure -> topic -> value
    empty: list[str] = field(default_factory=list)  # judged topics with no hits
    unjudged: list[str] = field(default_factory=list)  # the run's other topics
    depth: int = 0  # the most hits that one topic has
    notes: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict, compare=False)  # "Index", "Topics", "Judgments"
    # A function, since only a report needs the senses, and finding their labels is slow.
    queries: Callable[[], dict[str, TopicQuery]] = field(default=dict, repr=False, compare=False)

    @property
    def measures(self) -> dict[str, float]:
        """Each measure's mean over the topics, or its sum if it is a count."""
        return {name: self.mean(name) for name in self.per_topic}

    def mean(self, measure: str) -> float:
        values = self.per_topic[measure]
        return math.fsum(values.values()) / (1 if is_count(measure) else len(values))


def evaluate(
    run: RunLike,
    qrels: QrelsLike,
    measures: str | Iterable[str] = DEFAULT_MEASURES,
    *,
    name: str | None = None,
    depth: int | None = None,
    ignore_identical_ids: bool = False,
) -> Evaluation:
    """Score a run: a file, or each topic's ids from best to worst, or each topic's scores by id.

    `depth` cuts each ranking first. `ignore_identical_ids` drops a hit whose id is its topic's, as BEIR does.
    """
    parsed = parse_measures(measures)
    if depth is not None and depth < 1:
        raise UsageError(f"The depth must be at least 1, not {depth}.")
    if isinstance(run, str | os.PathLike):
        name, run = name or display_name(run), read_run(run)
    judged = judgments_by_topic(qrels)
    subtopics = (judgment.subtopic for judgments in judged.values() for judgment in judgments)
    if any(map(needs_subtopics, parsed.values())) and len(set(subtopics)) == 1:
        raise DataError("Diversity measures need subtopics. Judge as: TOPIC SUBTOPIC DOCUMENT GRADE.")
    result = Evaluation(name=name or "run", topics=list(judged), per_topic={key: {} for key in parsed})
    result.sources = named_source("Judgments", qrels)
    own_name = match_topics(run, judged, result.name)
    matched = set(own_name.values())
    result.unjudged = [topic for topic in run if topic not in matched]
    batch: dict[str, list[str]] = {}
    size = dropped = found_themselves = 0
    any_judged = had_passages = False
    judges_documents = not any(
        _PASSAGE_ID.fullmatch(one.document) for ones in judged.values() for one in ones
    )
    for position, (topic, judgments) in enumerate(judged.items(), 1):
        ranking = _ranked(run[own_name[topic]], topic, result.name) if topic in own_name else []
        if judges_documents and ranking and all(map(_PASSAGE_ID.fullmatch, ranking)):
            ranking, had_passages = [*dict.fromkeys(hit.rpartition("#")[0] for hit in ranking)], True
        found_themselves += ranking[:1] == [topic]
        if ignore_identical_ids and own_name.get(topic) in ranking:
            ranking.remove(own_name[topic])
            dropped += 1
        documents = {judgment.document for judgment in judgments}
        batch[topic] = ranking = _as_judged(ranking[:depth], documents)
        any_judged = any_judged or not documents.isdisjoint(ranking)
        result.depth = max(result.depth, len(ranking))
        if not ranking:
            result.empty.append(topic)
        size += len(ranking) + len(judgments)
        if size >= _BATCH_HITS or position == len(judged):
            score_batch(batch, judged, parsed, result.per_topic)
            batch, size = {}, 0

    if had_passages:
        result.notes.append("The judgments name documents, so each one counts where its best passage is.")
    if result.empty:
        result.notes.append(f"No hits, and so a score of 0, for {listed(result.empty, 'judged topic')}.")
    if result.unjudged:
        result.notes.append(f"No judgments, and so no score, for {listed(result.unjudged, 'topic')}.")
    if ignore_identical_ids:
        result.notes.append(DROPPED_NOTE.format(dropped))
    elif found_themselves > max(1, len(judged) / 2):
        result.notes.append("Most topics have themselves as first hit. See --ignore-identical-ids.")
    if result.depth and not any_judged:
        example = next(iter(judged.values()))[0].document
        result.notes.append(f"No hit is a judged document. Check that the ids are written as {example!r} is.")
    return result


def named_source(role: str, source: object) -> dict[str, str]:
    """Return the entry of Evaluation.sources for a file. Data in memory has no name."""
    return {role: display_name(source)} if isinstance(source, str | os.PathLike) else {}


def _ranked(hits: Sequence[str] | Mapping[str, Any], topic: str, source: str) -> list[str]:
    ranking = [*map(str, hits)]
    if isinstance(hits, Mapping):
        scores = np.fromiter(hits.values(), float, len(hits))
        if np.isnan(scores).any():
            raise DataError.at(source, None, f"topic {topic!r} has a score of NaN", "Leave that hit out.")
        return in_trec_order(ranking, scores)
    if len(set(ranking)) < len(ranking):
        raise DataError.at(source, None, f"topic {topic!r} has a document twice", "List each one once.")
    return ranking


def _as_judged(ranking: list[str], judged: set[str]) -> list[str]:
    """Match an id that really holds "%20", which in the judgments cannot be told from an escaped space."""
    if "%" not in "".join(ranking):
        return ranking
    unclaimed = judged.difference(ranking)
    return [
        plain if own not in judged and (plain := unescape_id(own)) in unclaimed else own for own in ranking
    ]
