"""What each part of the default sense model is worth: python -m eval.sense_model [parts] [mixed]"""

import sys
from collections.abc import Iterable
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import Any

import ir_measures
import numpy as np

from eval.datasets import AMBIGUOUS, THE_SEVEN, Collection, load, read_records, wikipedia_passages
from eval.papers.schutze_trials import quick
from eval.tables import markdown_table, percent, publish
from senseir import Index, SenseSettings

_PAGE = "sense-model.md"
_ONE_PASSAGE_IN = 3
_CHANGES: dict[str, dict[str, Any]] = {
    "None": {},
    "No whitening": {"whiten": False},
    "No refinement": {"refinements": 0},
    "Weights by idf alone": {"weighting": "idf"},
    "One window of 13 words": {"context_windows": ((13, 1),)},
    "No function words": {"function_word_percent": 0},
    "A cluster per 20 occurrences, 16 at most": {"occurrences_per_cluster": 20, "max_clusters": 16},
    "Buckshot, one attempt": {"seeding": "buckshot", "restarts": 1},
}


def _documents(collection: Collection) -> Iterable[dict[str, str]]:
    """Ids name their collection, so that several can share an index."""
    return (document | {"id": f"{collection.name}/{document['id']}"} for document in collection.documents)


def _word_and_combined(index: Index, collection: Collection) -> tuple[float, float]:
    """Return the two modes' AP."""
    qrels = {
        topic: {f"{collection.name}/{name}": grade for name, grade in collection.qrels[topic].items()}
        for topic in collection.topics
    }

    def average_precision(mode: str) -> float:
        found = index.search_many(collection.topics.values(), mode=mode, plain=True)
        run = {
            topic: dict(zip(results.ids, results.scores, strict=True))
            for topic, results in zip(collection.topics, found, strict=True)
        }
        return float(ir_measures.AP.calc_aggregate(qrels, run))

    return average_precision("word"), average_precision("combined")


def _alone(collection: Collection, settings: SenseSettings) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        return _word_and_combined(Index.build(_documents(collection), folder, senses=settings), collection)


def parts() -> str:
    seven, homonyms = [load(name) for name in THE_SEVEN], load("homonyms")
    rows = []
    for name, changes in _CHANGES.items():
        settings = SenseSettings(**changes)
        word, combined = np.transpose([_alone(collection, settings) for collection in seven])
        ranking = [percent(np.mean(combined / word) - 1), f"{_alone(homonyms, settings)[1]:.3f}"]
        accuracies = quick(settings)
        rows.append([name, *ranking, *accuracies.values()])
    return markdown_table(["Change", "AP gain on the seven", "AP on homonyms", *accuracies], rows, digits=1)


def mixed() -> str:
    """Hide the collections among Wikipedia passages, where every budget of the model binds."""
    collections = [load(name) for name in (*THE_SEVEN, *AMBIGUOUS)]
    passages = islice(read_records(wikipedia_passages()), 0, None, _ONE_PASSAGE_IN)
    with TemporaryDirectory() as folder:
        index = Index.build(chain(passages, *map(_documents, collections)), folder)
        word, combined = np.transpose([_word_and_combined(index, collection) for collection in collections])
    rows = [["`word`", *word], ["`combined`", *combined], ["Gain", *map(percent, combined / word - 1)]]
    return markdown_table(["AP", *(collection.name for collection in collections)], rows)


if __name__ == "__main__":
    tables = {"parts": parts, "mixed": mixed}
    for wanted in sys.argv[1:] or tables:
        table = tables[wanted]()
        publish(_PAGE, wanted, table)
        print(table)
