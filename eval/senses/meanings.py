"""How well the senses that an index shows match meanings."""

import os
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from eval.cache import cache_path
from eval.datasets import load
from eval.senses import words
from eval.senses.texts import best_f1, documents, text
from eval.tables import markdown_table
from senseir import Index
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.induction.grouping import MOST_SENSES

_SHOWN = {
    "passages": "mercury apple bank crane java suit cell python",
    "speeches": "race power duty interest",
}
_SEEDS = range(5)
_SEEN_IN_DESIGN = ("apple", "mercury", "plant", "spring", "race", "organ", "charge")


def index_of(name: str) -> Index:
    """Return a default index of a collection. It is cached, so delete the cache when the model changes."""
    path = cache_path("senses", f"{name}-index")
    return Index.open(path) if path.exists() else Index.build(documents(name), path)


def _phrase_scores(index: Index, phrases: words.Phrases) -> list[float]:
    assert index.reader.snapshot.model is not None
    model, passages, scores = index.reader.snapshot.model.senses, text("passages"), []
    assert model.vocabulary.terms == passages.vocabulary.terms
    for word, meanings in phrases.items():
        word_id, labelled = passages.word_id(word), passages.phrase_uses(word, meanings)
        batch, positions = passages.batch.around(labelled.positions)
        senses = np.zeros(NO_CLUSTER + 1, np.int64)
        own = model.cluster_senses[model.clusters_of(word_id)]
        senses[: len(own)] = own
        scores += best_f1(labelled.meanings, senses[model.tag(batch, np.array([word_id]))[positions]])
    return scores


def _pin_scores(seed: int) -> dict[str, list[float]]:
    """Return, by word of homonyms, the F1 of the pin that best finds each labelled sense's sentences."""
    homonyms, scores = load("homonyms"), dict[str, list[float]]()
    with tempfile.TemporaryDirectory() as folder:
        index = Index.build(homonyms.documents, folder, seed=seed)
        for topic, query in sorted(homonyms.topics.items(), key=lambda pair: pair[1]):
            word, wanted = query.split()[0], set(homonyms.qrels[topic])
            pins = [f"{word}#{sense.number}" for sense in index.senses(word)] or [word]
            found = (set(index.search(pin, len(index), mode="combined").ids) for pin in pins)
            scores.setdefault(word, []).append(
                max(2 * len(ids & wanted) / (len(ids) + len(wanted)) for ids in found)
            )
    return scores


def f1_table() -> str:
    index = index_of("passages")
    lists = {"Set phrases, test words": words.TEST_PHRASES, "Set phrases, tuning words": words.TUNING_PHRASES}
    if (path := Path(os.environ.get("SENSEIR_DATA", ""), "senses/collocations/phrases.tsv")).exists():
        lists["Set phrases, second list"] = second = words.read_phrases(path)
        lists["The same, its test words"] = {
            word: second[word] for word in second if word not in _SEEN_IN_DESIGN
        }
    rows: list[list[object]] = []
    for name, phrases in lists.items():
        scores = _phrase_scores(index, phrases)
        rows.append([name, len(phrases), len(scores), float(np.mean(scores))])
    trials = [[*_pin_scores(seed).values()] for seed in _SEEDS]
    for name, part in (("test words", slice(1, None, 2)), ("all words", slice(None))):
        scores = [score for trial in trials for word in trial[part] for score in word]
        rows.append(
            [f"homonyms, {name}", len(trials[0][part]), len(scores) // len(trials), float(np.mean(scores))]
        )
    return markdown_table(["Labels", "Words", "Meanings", "Mean F1"], rows)


def counts_table() -> str:
    kinds = {
        "One meaning, one subject": words.TEST_ONE_SUBJECT,
        "One meaning, any subject": words.TEST_ANY_SUBJECT,
        "Several meanings": words.TEST_SEVERAL_MEANINGS,
    }
    index, numbers, rows = index_of("passages"), range(1, MOST_SENSES + 1), []
    for kind, listed in kinds.items():
        shown = Counter(len(index.senses(word)) for word in listed.split())
        rows.append([kind, shown.total(), *(shown[number] for number in numbers)])
    return markdown_table(["Kind of word", "Words", "1 sense shown", *map(str, numbers[1:])], rows)


def senses_table(name: str) -> str:
    index = index_of(name)
    rows = [
        [f"`{word}#{sense.number}`", f"{sense.share:.0%}", sense.label, ", ".join(sense.phrases)]
        for word in _SHOWN[name].split()
        for sense in index.senses(word)
    ]
    return markdown_table(["Sense", "Share", "Label", "Phrases"], rows)


def tables() -> dict[str, str]:
    return {"f1": f1_table(), "sense-counts": counts_table(), **{name: senses_table(name) for name in _SHOWN}}
