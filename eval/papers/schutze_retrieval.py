"""Experiment 2: retrieval by words, by hard senses and by the sum of both ranks, all with tf-idf cosine."""

import tempfile
from statistics import mean

import numpy as np
from scipy.sparse import csr_array, diags_array

from eval.datasets import THE_SEVEN, Collection, load
from eval.tables import markdown_table, percent
from senseir import Index
from senseir.arrays import Doubles
from senseir.evaluation import Retrieved, evaluate
from senseir.evaluation.comparison import paired_t_test
from senseir.evaluation.measures import ELEVEN_POINT
from senseir.evaluation.scoring import Evaluation, RunLike
from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN
from senseir.senses.model import SenseModel

_AT_TEN_PERCENT = "IPrec@0.1"
_MEASURES = {"AP": "AP", ELEVEN_POINT: "11-point precision", _AT_TEN_PERCENT: "Precision at 10% recall"}
_THE_PAPER = {ELEVEN_POINT: ("+7.4%", "+14.4%"), _AT_TEN_PERCENT: ("+16.5%", "+19.4%")}
_DEPTH = 1_000

Systems = dict[str, Evaluation]


def _sense_counts(model: SenseModel, texts: list[str]) -> csr_array:
    """Return 1 + log count for each text and each (word, cluster)."""
    _, batch = tokenize(texts, vocabulary=model.vocabulary)
    kept = (batch.words != UNKNOWN) & ~model.vocabulary.is_stop[batch.words]
    rows = np.repeat(np.arange(len(texts)), np.diff(batch.starts))[kept]
    columns = batch.words[kept].astype(np.int64) * (NO_CLUSTER + 1) + model.tag(batch)[kept]
    shape = (len(texts), len(model.vocabulary.terms) * (NO_CLUSTER + 1))
    counts = csr_array((np.ones(len(rows)), (rows, columns)), shape)
    counts.data = 1 + np.log(counts.data)
    return counts


def senses_as_terms(model: SenseModel, collection: Collection) -> dict[str, list[str]]:
    """The paper's own layout, where a sense has its own count, idf and share of a document's length.

    The index keeps those of the word, so this run shows whether that simplification costs anything.
    """
    documents, queries = (
        _sense_counts(model, texts) for texts in (collection.texts, [*collection.topics.values()])
    )
    document_frequencies = np.bincount(documents.indices, minlength=documents.shape[1])
    queries.data *= np.log(len(collection.ids) / np.maximum(document_frequencies[queries.indices], 1))
    lengths = np.sqrt((documents * documents).sum(axis=1)).clip(min=1)
    scores: Doubles = (queries @ (diags_array(1 / lengths) @ documents).T).toarray()
    return {
        topic: [collection.ids[hit] for hit in np.argsort(-row, kind="stable")[:_DEPTH] if row[hit] > 0]
        for topic, row in zip(collection.topics, scores, strict=True)
    }


def run_systems(collection: Collection) -> Systems:
    with tempfile.TemporaryDirectory() as folder:
        index = Index.build(collection.documents, folder, senses="schutze1998", threads=1)
        assert index.snapshot.model is not None
        topics = collection.topics
        runs: dict[str, RunLike] = {
            "Word": Retrieved(index, topics, mode="word", similarity="cosine"),
            "Sense": Retrieved(index, topics, mode="sense", similarity="cosine"),
            "Combined": Retrieved(index, topics, similarity="cosine", fusion="rank-sum"),
            "Senses as terms": senses_as_terms(index.snapshot.model.senses, collection),
        }
        return {name: evaluate(run, collection.qrels, _MEASURES) for name, run in runs.items()}


def _gain(systems: Systems, name: str, measure: str) -> float:
    return systems[name].measures[measure] / systems["Word"].measures[measure] - 1


def _cell(systems: Systems, name: str, measure: str) -> str:
    figure = f"{systems[name].measures[measure]:.3f}"
    if name == "Word":
        return figure
    values, by_word = systems[name].per_topic[measure], systems["Word"].per_topic[measure]
    p_value = paired_t_test([values[topic] - by_word[topic] for topic in values])
    return f"{figure} ({percent(_gain(systems, name, measure))}{'†' if p_value < 0.05 else ''})"


def tables() -> dict[str, str]:
    results = {name: run_systems(load(name)) for name in (*THE_SEVEN, "homonyms")}
    names = list(results["homonyms"])
    gains = [
        [
            title,
            *(percent(mean(_gain(results[c], name, measure) for c in THE_SEVEN)) for name in names[1:]),
            *_THE_PAPER.get(measure, (None, None)),
        ]
        for measure, title in _MEASURES.items()
    ]
    by_collection = [
        [collection, _MEASURES[measure], *(_cell(systems, name, measure) for name in names)]
        for measure in ("AP", ELEVEN_POINT)
        for collection, systems in results.items()
    ]
    header = ["Mean gain on the seven", *names[1:], "The paper: sense", "The paper: combined"]
    return {
        "retrieval-gains": markdown_table(header, gains),
        "retrieval": markdown_table(["Collection", "Measure", *names], by_collection),
    }
