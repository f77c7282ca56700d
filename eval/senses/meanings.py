"""How well the senses and topics that an index shows match meanings, in genres that the weights never saw."""

import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from eval.datasets import load
from eval.senses.fitting import FEWEST_OCCURRENCES, SETTINGS, fit
from eval.senses.texts import documents, text
from eval.senses.words import GENRES, is_test_word, labels, pooled_verdict
from eval.tables import markdown_table
from senseir import Index
from senseir.arrays import Bools, Longs
from senseir.lexicon.distinctness import distinctness, notable_words, ranked_words
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.induction.training import Induction
from senseir.senses.model import SenseModel

_FEWEST_USES = 8  # of a meaning that is scored
_LISTED, _UNDERLINED, _DOCUMENTS = 30, 40, 300
_SEEDS = range(3)
_SHOWN = {"news": "strike pound carrier mine said Reuter", "speeches": "state union party right race"}


@cache
def held_out_model(genre: str) -> SenseModel:
    """Return the genre's model, under weights fitted on the tuning words of the other genres."""
    found, weights = text(genre), fit(lambda trial: trial.genre != genre and not is_test_word(trial.word))
    return Induction(found.vocabulary, found.batches, found.word_vectors, SETTINGS, weights=weights).run()


def _members(groups: Longs) -> Bools:
    return np.asarray(groups[:, None] == np.unique(groups))


def choices(model: SenseModel, word: int) -> tuple[Bools, Bools]:
    """Return the clusters of each sense, and of each sense or topic that narrows the word, as columns."""
    senses, topics = (
        part[model.clusters_of(word)].astype(np.int64)
        for part in (model.cluster_senses, model.cluster_topics)
    )
    both = np.unique(np.hstack([_members(senses), _members(senses << 16 | topics)]), axis=1)
    return _members(senses), both[:, ~both.all(axis=0)] if both.shape[1] > 1 else both


class WordScores(NamedTuple):
    by_sense: list[float]  # each meaning's F1 with the sense that finds it best
    by_choice: list[float]  # the same with any sense or topic
    narrows_in_one: bool  # for each meaning, one choice holds most of its uses, and mostly those
    narrows_in_several: bool  # the same, with several choices at once
    choices: int


def word_scores(genre: str, model: SenseModel, word: str) -> WordScores | None:
    """Return None if fewer than two of the word's meanings have enough labelled uses."""
    found, number = text(genre), text(genre).word_id(word)
    labelled = found.phrase_uses(word, labels(genre).phrases[word])
    meanings = _members(labelled.meanings)
    meanings = meanings[:, meanings.sum(axis=0) >= _FEWEST_USES].T.astype(np.int64)
    if len(meanings) < 2:
        return None
    batch, positions = found.batch.around(labelled.positions)
    tags, sizes = (
        model.tag(batch, np.array([number], np.int32))[positions],
        meanings.sum(axis=1, keepdims=True),
    )
    senses, offered = (np.pad(part, ((0, NO_CLUSTER), (0, 0)))[tags] for part in choices(model, number))
    by_sense, by_choice = (
        (2 * (meanings @ part) / (sizes + part.sum(axis=0))).max(axis=1) for part in (senses, offered)
    )
    is_pure = 2 * (meanings @ offered) > offered.sum(axis=0)
    in_one = (is_pure & (2 * (meanings @ offered) > sizes)).any(axis=1).all()
    in_several = (2 * (meanings * (is_pure @ offered.T)).sum(axis=1) > sizes[:, 0]).all()
    return WordScores(by_sense.tolist(), by_choice.tolist(), bool(in_one), bool(in_several), offered.shape[1])


def finding_row(genre: str, model: SenseModel) -> list[object]:
    scored = (word_scores(genre, model, word) for word in labels(genre).phrases if is_test_word(word))
    by_sense, by_choice, in_one, in_several, counts = zip(*filter(None, scored), strict=True)
    means = [np.concatenate(f1).mean() for f1 in (by_sense, by_choice)]
    narrowed = [f"{np.mean(marks):.0%}" for marks in (in_one, in_several)]
    return [genre, len(counts), sum(map(len, by_sense)), *means, f"{np.mean(counts):.1f}", *narrowed]


def listed_words(genre: str, model: SenseModel) -> list[str]:
    spellings = model.vocabulary.words
    return [spellings[word] for word in islice(ranked_words(distinctness(model), spellings), _LISTED)]


def underlined_words(genre: str, model: SenseModel) -> list[str]:
    """Return a random sample of the underlines in a random sample of the documents."""
    batch, random, scores = text(genre).batch, np.random.default_rng(0), distinctness(model)
    spellings, underlined = model.vocabulary.words, []
    for document in random.permutation(len(batch.keys))[:_DOCUMENTS]:
        words = batch.words[batch.starts[document] : batch.starts[document + 1]].tolist()
        underlined += notable_words(
            scores, {word: spellings[word] for word in words if word >= 0}, len(words)
        )
    return [spellings[word] for word in random.permutation(underlined)[:_UNDERLINED]]


def _share(verdicts: list[bool]) -> str:
    return f"{np.mean(verdicts):.0%} of {len(verdicts)}"


def verdicts_row(genre: str, model: SenseModel) -> list[object]:
    is_ambiguous, scores = labels(genre).is_ambiguous, distinctness(model)
    ids = text(genre).frequent(filter(is_test_word, is_ambiguous), FEWEST_OCCURRENCES)
    shown = [
        [(scores[ids[word]] > 0) == kind for word in ids if is_ambiguous[word] == kind]
        for kind in (True, False)
    ]
    lists = listed_words(genre, model), underlined_words(genre, model)
    if unlabelled := {word for words in lists for word in words if pooled_verdict(genre, word) is None}:
        print(f"Not labelled in {genre}, and so counted as wrong: {' '.join(sorted(unlabelled))}")
    return [
        genre,
        *map(_share, shown),
        *(_share([bool(pooled_verdict(genre, word)) for word in words]) for words in lists),
    ]


def _pin_scores(seed: int) -> Iterator[tuple[float, float]]:
    """Yield, for each labelled sense of homonyms, the F1 of the best sense and of the best sense or topic."""
    homonyms = load("homonyms")
    with tempfile.TemporaryDirectory() as folder:
        index = Index.build(homonyms.documents, folder, seed=seed)

        def best(pins: list[str], wanted: set[str]) -> float:
            found = (set(index.search(pin, len(index), mode="combined").ids) for pin in pins)
            return max(2 * len(ids & wanted) / (len(ids) + len(wanted)) for ids in found)

        for topic, query in homonyms.topics.items():
            senses, wanted = index.senses(query.split()[0]), set(homonyms.qrels[topic])
            by_sense = best([sense.pin for sense in senses], wanted)
            yield by_sense, max(by_sense, best([own.pin for sense in senses for own in sense.topics], wanted))


def examples_table(genre: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        index = Index.build(documents(genre), folder)
        rows = [
            [f"`{group.pin}`", f"{group.share:.0%}", group.label, ", ".join(group.phrases)]
            for senses in map(index.senses, _SHOWN[genre].split())
            for group in (
                senses if len(senses) > 1 else [topic for sense in senses for topic in sense.topics]
            )
        ]
    return markdown_table(["Pin", "Share", "Label", "Phrases"], rows)


def held_out_tables() -> dict[str, str]:
    finding = ["Genre", "Words", "Meanings", "F1, best sense", "F1, best choice", "Choices a word"]
    finding += ["Narrowed by one choice", "By several at once"]
    verdicts = ["Genre", "Ambiguous words with several senses", "Other words with one"]
    verdicts += ["First of the most ambiguous", "Underlined"]
    return {
        "finding": markdown_table(finding, [finding_row(genre, held_out_model(genre)) for genre in GENRES]),
        "verdicts": markdown_table(
            verdicts, [verdicts_row(genre, held_out_model(genre)) for genre in GENRES]
        ),
    }


def shipped_tables() -> dict[str, str]:
    scores = [pair for seed in _SEEDS for pair in _pin_scores(seed)]
    row = [len(scores) // len(_SEEDS), *np.mean(scores, axis=0)]
    homonyms = markdown_table(["Meanings", "F1, best sense", "F1, best choice"], [row])
    return {"homonyms": homonyms, **{genre: examples_table(genre) for genre in _SHOWN}}
