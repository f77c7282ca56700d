"""Handing rankings to ir_measures in a form that all of its providers read alike."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from senseir.evaluation.measures import (
    Measure,
    interpolated_precision,
    is_count,
    is_interpolated,
    needs_subtopics,
)
from senseir.extras import requires_extra
from senseir.formats.qrels import Judgment, as_qrels

with requires_extra("evaluation"):
    import ir_measures


def score_batch(
    rankings: dict[str, list[str]],
    judged: dict[str, list[Judgment]],
    measures: dict[str, Measure],
    values: dict[str, dict[str, float]],
) -> None:
    """Fill in `values[measure][topic]` for these rankings."""
    own = [measure for measure in measures.values() if is_interpolated(measure)]
    counts = [measure for measure in measures.values() if is_count(measure.NAME)]
    for topic, ranking in rankings.items():
        grades = as_qrels(judged[topic])[topic]
        for name in measures:
            values[name][topic] = 0.0
        for measure, value in zip(own, interpolated_precision(own, ranking, grades), strict=True):
            values[str(measure)][topic] = value
        for measure in counts:
            values[str(measure)][topic] = _count(measure, ranking, grades)
    # ir_measures leaks parameters between measures, so each with parameters is run alone.
    groups = defaultdict(list)
    for name, measure in measures.items():
        if measure not in own and measure not in counts:
            groups["(" in name and name, needs_subtopics(measure)].append(measure)
    topics = [topic for topic, ranking in rankings.items() if ranking]
    for (_, with_subtopics), group in groups.items() if topics else ():
        qrels, run = _renamed(topics, rankings, judged, with_subtopics)
        for metric in ir_measures.iter_calc(group, qrels, run):
            if not math.isnan(metric.value):
                values[str(metric.measure)][topics[int(metric.query_id) - 1]] = float(metric.value)


def _count(measure: Measure, ranking: list[str], grades: dict[str, int]) -> float:
    """Count here, since ir_measures gives 0 topics and 0 relevant documents for a topic with no hits."""
    if measure.NAME == "NumQ":
        return 1.0
    if measure.NAME == "NumRet" and "rel" not in measure.params:
        return float(len(ranking))
    documents = grades if measure.NAME == "NumRel" else ranking
    return float(sum(grades.get(document, 0) >= measure["rel"] for document in documents))


def _renamed(
    topics: list[str], rankings: dict[str, list[str]], judged: dict[str, list[Judgment]], with_subtopics: bool
) -> tuple[list[Any], dict[str, dict[str, float]]]:
    """Give the providers plain numbers as ids and scores with no ties, so that all read the same order."""
    qrels, run = [], {}
    deepest = max(len(rankings[topic]) for topic in topics)
    ranks, scores = [*map(str, range(deepest))], np.arange(deepest, 0.0, -1).tolist()
    for number, topic in enumerate(topics, 1):
        key, judgments = str(number), judged[topic]
        rank_of = dict(zip(rankings[topic], ranks, strict=False))
        run[key] = dict(zip(rank_of.values(), scores, strict=False))
        if not with_subtopics:
            judgments = [Judgment(topic, *graded) for graded in as_qrels(judgments)[topic].items()]
        for _, document, grade, subtopic in judgments:
            renamed = rank_of.setdefault(document, f"missed{len(rank_of)}")
            qrels.append(ir_measures.Qrel(key, renamed, grade, subtopic))
        if all(judgment.grade < 0 for judgment in judgments):  # which would crash trec_eval
            qrels.append(ir_measures.Qrel(key, "none", 0))
    return qrels, run
