"""What each part of the default sense model is worth."""

from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from eval.datasets import THE_SEVEN, Collection, load
from eval.papers.schutze_data import text
from eval.papers.schutze_trials import mean_over_words, tasks
from eval.ranking.bench import Bench
from eval.tables import markdown_table, percent
from senseir import Index, SenseSettings
from senseir.search.options import SearchOptions

_CHANGES: dict[str, dict[str, Any]] = {
    "None": {},
    "No second sample, and no cues in tagging": {"sharpening_rounds": 0},
    "No whitening": {"whiten": False},
    "No refinement": {"refinements": 0},
    "No function words": {"function_word_percent": 0},
}


def _word_and_combined(collection: Collection, settings: SenseSettings) -> list[float]:
    """Return the two modes' AP."""
    with TemporaryDirectory() as folder:
        bench = Bench(collection, Index.build(collection.documents, folder, senses=settings))
        systems = [SearchOptions(mode=mode) for mode in ("word", "combined")]
        return [float(bench.score(bench.rank(system))[:, 0].mean()) for system in systems]


def tables() -> dict[str, str]:
    seven, homonyms = [load(name) for name in THE_SEVEN], load("homonyms")
    judged, rows = {name: task for name, task in tasks(text()).items() if not task.frequent_only}, []
    for name, changes in _CHANGES.items():
        settings = SenseSettings(**changes)
        word, combined = np.transpose([_word_and_combined(collection, settings) for collection in seven])
        ranking = [percent(np.mean(combined / word) - 1), f"{_word_and_combined(homonyms, settings)[1]:.3f}"]
        space = text().word_space(settings)
        rows.append(
            [name, *ranking, *(mean_over_words(task.score_indexed(space, 1)) for task in judged.values())]
        )
    return {
        "parts": markdown_table(["Change", "AP gain on the seven", "AP on homonyms", *judged], rows, digits=1)
    }
