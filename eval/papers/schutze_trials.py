"""Clustering a word's training contexts, and scoring the clusters on its test contexts.

`python -m eval.papers.schutze_trials dimensions=100 centre=False` scores any change to the default settings.
"""

import sys
from ast import literal_eval
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from eval.papers.bayes_trials import Score
from eval.papers.schutze_data import Text, Word, text
from senseir.arrays import Floats, Longs
from senseir.senses.context_groups import NO_GROUP, ContextGroups, WordSpace
from senseir.senses.settings import SenseSettings

Repeats = list[Score]


def two_sense_words(words: list[Word]) -> list[Word]:
    return [word for word in words if len(word.frequent_senses()) == 2]


def name_clusters(counts: Longs) -> Longs:
    """Return a sense for each cluster, from the training uses of each (cluster, sense).

    As in the paper, two clusters must stand for two different senses. More take their majority's.
    """
    if len(counts) != 2 or counts.shape[1] < 2:
        return np.asarray(counts.argmax(axis=1), np.int64)
    pairs = permutations(range(counts.shape[1]), 2)
    return np.array(max(pairs, key=lambda pair: counts[0, pair[0]] + counts[1, pair[1]]))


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
        """Rare senses are always clustered. With `frequent_only`, they name no cluster and are not tested."""
        word = self.word
        senses = word.frequent_senses() if frequent_only else np.arange(len(word.senses))
        trained, tested = (groups.nearest(part)[:, 0] for part in (self.training, self.test))
        counts = np.zeros((len(groups.sizes) + 1, len(word.senses)), np.int64)  # the last row is NO_GROUP's
        np.add.at(counts, (trained, word.training.senses), 1)
        commonest = counts.sum(axis=0).argmax()
        guesses = np.where(tested == NO_GROUP, commonest, senses[name_clusters(counts[:-1, senses])][tested])
        scored = np.isin(word.test.senses, senses)
        return Score.of(word.senses, word.test.senses[scored], guesses[scored])

    def score(self, clusters: int, repeats: int, *, frequent_only: bool = True) -> Repeats:
        learned = (
            ContextGroups.learn(self.training, clusters, self.settings, seed) for seed in range(repeats)
        )
        return [self.score_groups(groups, frequent_only=frequent_only) for groups in learned]


def baseline(word: Word, *, frequent_only: bool = True) -> Repeats:
    """Always the training text's commonest sense."""
    truths = word.test.senses[np.isin(word.test.senses, word.frequent_senses()) | (not frequent_only)]
    return [Score.of(word.senses, truths, np.full_like(truths, np.bincount(word.training.senses).argmax()))]


def accuracy(repeats: Repeats) -> float:
    return float(np.mean([score.accuracy for score in repeats]))


def headline(data: Text, space: WordSpace, repeats: int = 3) -> dict[str, dict[str, Repeats]]:
    """Return each word's scores in the tasks by which a word space is judged."""
    coarse = [Contexts.of(word, space) for word in data.coarse]
    two_senses = {word.name for word in two_sense_words(data.coarse)}
    return {
        "50 pseudowords, 2 clusters": {
            word.name: Contexts.of(word, space).score(2, repeats) for word in data.pseudowords
        },
        "CoarseWSD-20 words with two frequent senses, 2 clusters": {
            part.word.name: part.score(2, repeats) for part in coarse if part.word.name in two_senses
        },
        "CoarseWSD-20, every sense, 10 clusters": {
            part.word.name: part.score(10, repeats, frequent_only=False) for part in coarse
        },
        "line, hard, serve, interest, every sense, 10 clusters": {
            word.name: Contexts.of(word, space).score(10, repeats, frequent_only=False)
            for word in data.classic
        },
    }


def quick(settings: SenseSettings, space: WordSpace | None = None, repeats: int = 3) -> dict[str, float]:
    """Return each task's mean accuracy. Pass a space to keep its word vectors under other settings."""
    space = (
        WordSpace(space.vocabulary, space.word_vectors, settings) if space else text().word_space(settings)
    )
    tasks = headline(text(), space, repeats)
    return {task: round(float(np.mean([*map(accuracy, words.values())])), 2) for task, words in tasks.items()}


if __name__ == "__main__":
    changes = {name: literal_eval(value) for name, value in (word.split("=", 1) for word in sys.argv[1:])}
    for task, figure in quick(SenseSettings(**changes)).items():
        print(f"{figure:.1f}  {task}")
