"""What each part of the default sense model is worth: python -m eval.sense_model"""

from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from eval.datasets import THE_SEVEN, Collection, load
from eval.papers.schutze_trials import quick
from eval.ranking.bench import Bench
from eval.tables import markdown_table, percent, publish
from senseir import Index, SenseSettings
from senseir.search.options import SearchOptions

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


def _word_and_combined(collection: Collection, settings: SenseSettings) -> list[float]:
    """Return the two modes' AP."""
    with TemporaryDirectory() as folder:
        bench = Bench(collection, Index.build(collection.documents, folder, senses=settings))
        systems = [SearchOptions(mode=mode) for mode in ("word", "combined")]
        return [float(bench.score(bench.rank(system))[:, 0].mean()) for system in systems]


def parts() -> str:
    seven, homonyms = [load(name) for name in THE_SEVEN], load("homonyms")
    rows = []
    for name, changes in _CHANGES.items():
        settings = SenseSettings(**changes)
        word, combined = np.transpose([_word_and_combined(collection, settings) for collection in seven])
        ranking = [percent(np.mean(combined / word) - 1), f"{_word_and_combined(homonyms, settings)[1]:.3f}"]
        accuracies = quick(settings)
        rows.append([name, *ranking, *accuracies.values()])
    return markdown_table(["Change", "AP gain on the seven", "AP on homonyms", *accuracies], rows, digits=1)


if __name__ == "__main__":
    print(table := parts())
    publish("reference/sense-model.md", "parts", table)
