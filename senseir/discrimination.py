"""Context-group discrimination (Schütze 1998) on one word's contexts, without an index."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Ints, Longs
from senseir.errors import DataError, UsageError
from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes_windows import windows_at
from senseir.senses.context_groups import ContextGroups, SharpenedGroups, WordSpace
from senseir.senses.corpus import UNKNOWN, InMemory, TokenBatch
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space.learning import learn_word_space
from senseir.senses.word_space.local_features import CRITERIA, RADIUS, local_features
from senseir.text.analyzer import Analyzer

FEATURES = ("global", *CRITERIA)
_BATCH_TOKENS = 1_000_000


class _Uses(NamedTuple):
    """A row for each text. Where a text lacks the word, its context is zeros."""

    contexts: Floats
    windows: Ints

    def nearest(self, groups: ContextGroups, sharpened: SharpenedGroups | None, count: int) -> Longs:
        return sharpened.nearest(*self, count) if sharpened else groups.nearest(self.contexts, count)


@dataclass(frozen=True, eq=False)
class Discrimination:
    """One word's clusters, numbered from 0.

    A text stands for its first use of the word. It gets the cluster -1 if it lacks the word, or has nothing
    known around it.
    """

    word_id: int
    analyzer: Analyzer
    space: WordSpace
    groups: ContextGroups
    sharpened: SharpenedGroups | None
    labels: Longs  # the cluster of each training text

    @property
    def sense_vectors(self) -> Floats:
        return self.groups.sense_vectors

    @property
    def sizes(self) -> Longs:
        """How many training texts each cluster has."""
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.sense_vectors))

    def contexts(self, texts: Iterable[str]) -> Floats:
        """Return each text's unit context vector, or zeros."""
        return self._read(texts).contexts

    def cosines(self, texts: Iterable[str]) -> Floats:
        """Return (texts, clusters) cosines between context vectors and sense vectors."""
        return self.contexts(texts) @ self.sense_vectors.T

    def nearest(self, texts: Iterable[str], count: int) -> Longs:
        """Return each text's `count` best clusters, best first, or all if there are fewer."""
        return self._read(texts).nearest(self.groups, self.sharpened, _positive("count", count))

    def predict(self, texts: Iterable[str]) -> Longs:
        """Return each text's best cluster."""
        return self.nearest(texts, 1)[:, 0]

    def _read(self, texts: Iterable[str]) -> _Uses:
        texts = listed_texts("texts", texts)
        _, batch = tokenize(texts, analyzer=self.analyzer, vocabulary=self.space.vocabulary)
        return _first_uses(self.space, batch, self.word_id, len(texts))


def discriminate(
    texts: Iterable[str],
    word: str,
    clusters: int = 2,
    *,
    settings: SenseSettings | None = None,
    features: str = "global",
    background: Iterable[str] = (),
    sharpen: bool = True,
    analyzer: Analyzer | None = None,
    seed: int = 0,
) -> Discrimination:
    """Group the uses of `word`, one in each text, into at most `clusters` senses.

    The word space is learned from the texts and the `background`. Its `features` are the commonest words
    ("global"), or the word's 1,000 best neighbours by "frequency" or "chi-squared". With `sharpen`, the
    clusters train a Bayesian discriminator, which assigns the texts; without, the closest sense vector does.
    """
    settings, analyzer = settings or SenseSettings(), analyzer or Analyzer()
    clusters = _positive("clusters", clusters)
    if features not in FEATURES:
        raise UsageError(f"Unknown features {features!r}. Choose from: {', '.join(FEATURES)}.")
    if len(terms := analyzer.terms(word)) != 1:
        raise UsageError(f"{word!r} must be one word, and not a stop word.")
    texts = listed_texts("texts", texts)
    everything = texts + listed_texts("background", background)
    vocabulary, batch = tokenize(everything, analyzer=analyzer, vocabulary_size=settings.vocabulary_size)
    word_id = vocabulary.terms.index(terms[0]) if terms[0] in vocabulary.terms else len(vocabulary.terms)
    positions = np.flatnonzero(batch.words[: batch.starts[len(texts)]] == word_id)
    windows = windows_at(batch, positions, RADIUS) if len(positions) else None
    if windows is None or not len(local_features(vocabulary, windows, "frequency")):
        raise DataError(
            f"No text has {word!r} near another content word. Give sentences or passages that use it."
        )
    chosen = None if features == "global" else local_features(vocabulary, windows, features)
    batches = InMemory(batch.split(_BATCH_TOKENS))
    space = WordSpace(vocabulary, learn_word_space(vocabulary, batches, settings, seed, 1, chosen), settings)
    uses = _first_uses(space, batch, word_id, len(texts))
    if not uses.contexts.any():
        raise DataError(
            f"The texts are too few or too alike to place the words near {word!r}. Add a background."
        )
    groups = ContextGroups.learn(uses.contexts, clusters, settings, seed)
    sharpened = SharpenedGroups.learn(groups, space, *uses, np.arange(len(texts)), seed) if sharpen else None
    return Discrimination(
        word_id, analyzer, space, groups, sharpened, uses.nearest(groups, sharpened, 1)[:, 0]
    )


def _first_uses(space: WordSpace, batch: TokenBatch, word: int, count: int) -> _Uses:
    """Return the word's first use in each of the first `count` documents."""
    positions = np.flatnonzero(batch.words[: batch.starts[count]] == word)
    documents, firsts = np.unique(batch.documents_at(positions), return_index=True)
    contexts, windows = space.contexts(batch, positions[firsts]), windows_at(batch, positions[firsts])
    uses = _Uses(
        np.zeros((count, contexts.shape[1]), np.float32),
        np.full((count, windows.shape[1]), UNKNOWN, np.int32),
    )
    uses.contexts[documents], uses.windows[documents] = contexts, windows
    return uses


def listed_texts(name: str, texts: Iterable[str]) -> list[str]:
    listed = list(texts)
    if isinstance(texts, str) or not all(isinstance(text, str) for text in listed):
        raise UsageError(f"{name} must be a list of strings.")
    return listed


def _positive(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)
