"""Clustering a word's training contexts, and scoring the clusters on its test contexts.

`python -m eval.papers.schutze_trials dimensions=100 centre=False` scores any change to the default settings.
"""

import sys
from ast import literal_eval
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from eval.papers.bayes_trials import Score
from eval.papers.schutze_data import Text, Word, text
from senseir.arrays import Floats, Longs
from senseir.senses.context_groups import NO_GROUP, ContextGroups, SharpenedGroups, WordSpace
from senseir.senses.corpus import NO_CLUSTER, InMemory
from senseir.senses.induction.training import Induction
from senseir.senses.pseudowords import recount
from senseir.senses.settings import PRESETS, SenseSettings

PAPER = PRESETS["schutze1998"]
REPEATS = 10

Repeats = list[Score]


def name_clusters(counts: Longs) -> Longs:
    """Return a sense for each cluster, from the training uses of each (cluster, sense).

    As in the paper, two clusters must stand for two different senses. More take their majority's.
    """
    if len(counts) != 2 or counts.shape[1] < 2:
        return np.asarray(counts.argmax(axis=1), np.int64)
    pairs = permutations(range(counts.shape[1]), 2)
    return np.array(max(pairs, key=lambda pair: counts[0, pair[0]] + counts[1, pair[1]]))


def score_clusters(word: Word, trained: Longs, tested: Longs, *, frequent_only: bool) -> Score:
    """Rare senses are always clustered. With `frequent_only`, they name no cluster and are not tested."""
    senses = word.scored_senses(frequent_only=frequent_only)
    counts = np.zeros((max(trained.max(), tested.max()) + 2, len(word.senses)), np.int64)
    np.add.at(counts, (trained, word.training.senses), 1)  # NO_GROUP has the last row
    guesses = np.where(tested == NO_GROUP, senses[0], senses[name_clusters(counts[:-1, senses])][tested])
    scored = np.isin(word.test.senses, senses)
    return Score.of(word.senses, word.test.senses[scored], guesses[scored])


@dataclass(frozen=True)
class Contexts:
    """A word's uses in one representation."""

    word: Word
    settings: SenseSettings
    training: Floats
    test: Floats

    @classmethod
    def of(cls, word: Word, space: WordSpace) -> "Contexts":
        parts = (space.contexts(uses.batch, uses.positions) for uses in (word.training, word.test))
        return cls(word, space.settings, *parts)

    def score_groups(self, groups: ContextGroups, *, frequent_only: bool = True) -> Score:
        nearest = (groups.nearest(part)[:, 0] for part in (self.training, self.test))
        return score_clusters(self.word, *nearest, frequent_only=frequent_only)

    def learn(self, clusters: int, repeats: int) -> list[ContextGroups]:
        return [ContextGroups.learn(self.training, clusters, self.settings, seed) for seed in range(repeats)]

    def score(self, clusters: int, repeats: int, *, frequent_only: bool = True) -> Repeats:
        return [
            self.score_groups(groups, frequent_only=frequent_only) for groups in self.learn(clusters, repeats)
        ]

    def score_sharpened(
        self, space: WordSpace, clusters: int, repeats: int, *, frequent_only: bool
    ) -> Repeats:
        parts = ((self.training, self.word.training.windows()), (self.test, self.word.test.windows()))
        scores = []
        for seed, groups in enumerate(self.learn(clusters, repeats)):
            sharpened = SharpenedGroups.learn(groups, space, *parts[0], self.word.training.texts, seed)
            nearest = (sharpened.nearest(*part)[:, 0] for part in parts)
            scores.append(score_clusters(self.word, *nearest, frequent_only=frequent_only))
        return scores


def score_indexed(
    word: Word, space: WordSpace, clusters: int, repeats: int, *, frequent_only: bool
) -> Repeats:
    """Train and tag as an index of the word's training texts does, in the given word space."""
    training, test = (uses.compacted() for uses in (word.training, word.test))
    word_id = training.batch.words[training.positions[:1]]
    counted, vocabulary = recount(space.vocabulary, training.batch), space.vocabulary
    is_word = np.arange(len(vocabulary.terms)) == word_id
    vocabulary = replace(
        vocabulary,
        frequencies=np.where(is_word, counted.frequencies, vocabulary.frequencies),
        document_frequencies=np.where(is_word, counted.document_frequencies, vocabulary.document_frequencies),
    )
    settings = replace(space.settings, max_clusters=clusters, cluster_budget=2**31, context_sample=2**31)
    scores = []
    for seed in range(repeats):
        model = Induction(vocabulary, InMemory([training.batch]), space.word_vectors, settings, seed).run(
            word_id
        )
        tags = (model.tag(uses.batch, word_id)[uses.positions].astype(np.int64) for uses in (training, test))
        found = (np.where(part == NO_CLUSTER, NO_GROUP, part) for part in tags)
        scores.append(score_clusters(word, *found, frequent_only=frequent_only))
    return scores


def baseline(word: Word, *, frequent_only: bool = True) -> Repeats:
    """Always the training text's commonest sense."""
    truths = word.test.senses[np.isin(word.test.senses, word.scored_senses(frequent_only=frequent_only))]
    return [Score.of(word.senses, truths, np.full_like(truths, np.bincount(word.training.senses).argmax()))]


def accuracy(repeats: Repeats) -> float:
    return float(np.mean([score.accuracy for score in repeats]))


def mean_over_words(words: Iterable[Repeats]) -> float:
    return float(np.mean([accuracy(repeats) for repeats in words]))


def summary(words: Iterable[Repeats]) -> str:
    """Return the mean accuracy, its deviation over repeats and, in brackets, the mean recall of a sense."""
    scores = list(words)
    by_repeat = np.mean([[score.accuracy for score in repeats] for repeats in scores], axis=0)
    recall = np.mean([np.mean([*score.recalls.values()]) for repeats in scores for score in repeats])
    deviation = f" ± {by_repeat.std(ddof=1):.1f}" if len(by_repeat) > 1 else ""
    return f"{by_repeat.mean():.1f}{deviation} ({recall:.1f})"


def word_summary(repeats: Repeats) -> str:
    """Return one word's accuracy, its deviation and, in brackets, the recall of each sense."""
    recalls = np.mean([[*score.recalls.values()] for score in repeats], axis=0)
    deviation = np.std([score.accuracy for score in repeats], ddof=1)
    return f"{accuracy(repeats):.0f} ± {deviation:.0f} ({', '.join(f'{recall:.0f}' for recall in recalls)})"


class Task(NamedTuple):
    words: list[Word]
    clusters: int
    frequent_only: bool

    def score(self, space: WordSpace, repeats: int) -> list[Repeats]:
        contexts = (Contexts.of(word, space) for word in self.words)
        return [part.score(self.clusters, repeats, frequent_only=self.frequent_only) for part in contexts]

    def score_sharpened(self, space: WordSpace, repeats: int) -> list[Repeats]:
        return [
            Contexts.of(word, space).score_sharpened(
                space, self.clusters, repeats, frequent_only=self.frequent_only
            )
            for word in self.words
        ]

    def score_indexed(self, space: WordSpace, repeats: int) -> list[Repeats]:
        return [
            score_indexed(word, space, self.clusters, repeats, frequent_only=self.frequent_only)
            for word in self.words
        ]

    def baselines(self) -> list[Repeats]:
        return [baseline(word, frequent_only=self.frequent_only) for word in self.words]


def tasks(data: Text) -> dict[str, Task]:
    """Return the tasks by which settings are judged."""
    two_senses = [word for word in data.coarse if word.has_two_frequent_senses]
    return {
        "50 pseudowords, 2 clusters": Task(data.pseudowords, 2, True),
        "CoarseWSD-20 words with two frequent senses, 2 clusters": Task(two_senses, 2, True),
        "CoarseWSD-20, every sense, 10 clusters": Task(data.coarse, 10, False),
        "line, hard, serve, interest, every sense, 10 clusters": Task(data.classic, 10, False),
    }


def headline(data: Text, space: WordSpace, repeats: int = 3) -> dict[str, dict[str, Repeats]]:
    """Return each word's scores in each task."""
    return {
        name: {
            word.name: scores
            for word, scores in zip(task.words, task.score_indexed(space, repeats), strict=True)
        }
        for name, task in tasks(data).items()
    }


def quick(settings: SenseSettings, space: WordSpace | None = None, repeats: int = 3) -> dict[str, float]:
    """Return each task's mean accuracy. Pass a space to keep its word vectors under other settings."""
    space = (
        WordSpace(space.vocabulary, space.word_vectors, settings) if space else text().word_space(settings)
    )
    found = headline(text(), space, repeats)
    return {task: round(mean_over_words(words.values()), 2) for task, words in found.items()}


if __name__ == "__main__":
    changes = {name: literal_eval(value) for name, value in (word.split("=", 1) for word in sys.argv[1:])}
    for task, figure in quick(SenseSettings(**changes)).items():
        print(f"{figure:.1f}  {task}")
