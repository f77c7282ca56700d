"""Training a discriminator on one part of a corpus and scoring it on another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eval.papers.bayes_data import ALWAYS_TRAINING, Corpus, Use
from senseir.arrays import Int8s, Ints, Longs
from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes import BayesSettings, Discriminator
from senseir.senses.bayes_training import Examples, train_discriminator
from senseir.senses.bayes_windows import RADIUS, windows_at
from senseir.senses.corpus import InMemory, TokenBatch, Vocabulary
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space.learning import learn_word_space
from senseir.text.analyzer import Analyzer


class Uses(NamedTuple):
    """Labelled uses of one word, in reading order."""

    batch: TokenBatch
    positions: Longs
    senses: Longs
    texts: Longs

    def windows(self, radius: int = RADIUS) -> Ints:
        return windows_at(self.batch, self.positions, radius)

    def select(self, rows: Longs) -> "Uses":
        return Uses(self.batch, self.positions[rows], self.senses[rows], self.texts[rows])

    def compacted(self) -> "Uses":
        """Return the same uses, in a batch of just their documents."""
        batch, positions = self.batch.around(self.positions)
        return self._replace(batch=batch, positions=positions)


@dataclass(frozen=True)
class Trial:
    """One word in one fold. The vocabulary and word space come from the training text alone."""

    word: str
    names: list[str]
    training: Uses
    test: Uses
    vocabulary: Vocabulary
    word_vectors: Int8s
    draw: int = 0  # seeds a tagger that uses only some of the examples

    def train(self, settings: BayesSettings, examples: Uses | None = None) -> Discriminator:
        uses = self.training if examples is None else examples
        _, texts, sizes = np.unique(uses.texts, return_inverse=True, return_counts=True)
        labelled = Examples(uses.windows(settings.radius), uses.senses, 1 / sizes[texts])  # as the index does
        return train_discriminator(labelled, self.vocabulary, self.word_vectors, settings)


Tagger = Callable[[Trial], Longs]


def locate(corpus: Corpus, vocabulary: Vocabulary) -> dict[str, tuple[list[str], Uses]]:
    """Return each word's sense names and uses, in this vocabulary's ids."""
    analyzer, batch = Analyzer(), tokenize(corpus.texts, vocabulary=vocabulary)[1]
    token_ends = lru_cache(maxsize=1)(lambda text: analyzer.spans(corpus.texts[text])[1][:, 1])
    by_word: defaultdict[str, list[tuple[Use, int]]] = defaultdict(list)
    for use in corpus.uses:
        position = batch.starts[use.text] + np.searchsorted(token_ends(use.text), use.start, "right")
        by_word[use.word].append((use, int(position)))
    located = {}
    for word, pairs in sorted(by_word.items()):
        names, senses = np.unique([use.sense for use, _ in pairs], return_inverse=True)
        positions, texts = np.array([(position, use.text) for use, position in pairs]).T
        located[word] = names.tolist(), Uses(batch, positions, senses, texts)
    return located


def make_trials(corpus: Corpus) -> list[Trial]:
    folds, trials = np.array(corpus.folds), []
    for fold in sorted(set(corpus.folds) - {ALWAYS_TRAINING}):
        vocabulary, batch = tokenize([corpus.texts[text] for text in np.flatnonzero(folds != fold)])
        vectors = learn_word_space(vocabulary, InMemory([batch]), SenseSettings())
        for word, (names, uses) in locate(corpus, vocabulary).items():
            training, test = (uses.select(np.flatnonzero((folds[uses.texts] == fold) == x)) for x in (0, 1))
            trials.append(Trial(word, names, training, test, vocabulary, vectors))
    return trials


def majority(trial: Trial) -> Longs:
    return np.full(len(trial.test.senses), np.bincount(trial.training.senses).argmax())


def bayes(settings: BayesSettings) -> Tagger:
    return lambda trial: trial.train(settings).classify(trial.test.windows(settings.radius))


class Score(NamedTuple):
    """One word's result, in percent."""

    accuracy: float
    recalls: dict[str, float]
    tested: int

    @classmethod
    def of(cls, names: Sequence[str], truths: Longs, guesses: Longs) -> "Score":
        right = truths == guesses
        recalls = {names[sense]: 100 * float(right[truths == sense].mean()) for sense in np.unique(truths)}
        return cls(100 * float(right.mean()), recalls, len(truths))

    def recalls_text(self) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {recall:.0f}" for name, recall in self.recalls.items())


def score(trials: Iterable[Trial], tagger: Tagger) -> dict[str, Score]:
    """Return each word's result over all folds."""
    by_word = defaultdict(list)
    for trial in trials:
        by_word[trial.word].append(trial)
    return {
        word: Score.of(
            folds[0].names,
            np.concatenate([trial.test.senses for trial in folds]),
            np.concatenate([tagger(trial) for trial in folds]),
        )
        for word, folds in by_word.items()
    }


def mean_accuracy(scores: dict[str, Score]) -> float:
    return float(np.mean([word.accuracy for word in scores.values()]))


def summary(scores: dict[str, Score]) -> str:
    """Return the mean over words of the accuracy and, in brackets, of the mean recall of a word's senses."""
    recall = np.mean([np.mean(list(word.recalls.values())) for word in scores.values()])
    return f"{mean_accuracy(scores):.1f} ({recall:.1f})"
