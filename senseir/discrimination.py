"""Context-group discrimination (Schütze 1998) on one word's contexts, without an index."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.errors import DataError, UsageError
from senseir.indexing.in_memory import tokenize
from senseir.senses.bayes_windows import documents_at, windows_at
from senseir.senses.context_groups import ContextGroups, WordSpace
from senseir.senses.corpus import InMemory, TokenBatch
from senseir.senses.local_features import CRITERIA, RADIUS, local_features
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space import learn_word_space
from senseir.text.analyzer import Analyzer

FEATURES = ("global", *CRITERIA)
_BATCH_TOKENS = 1_000_000


@dataclass(frozen=True, eq=False)
class Discrimination:
    """One word's clusters, numbered from 0, largest first.

    A text stands for its first use of the word. It gets the cluster -1 if it lacks the word, or has nothing
    known around it.
    """

    word_id: int
    analyzer: Analyzer
    space: WordSpace
    groups: ContextGroups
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
        _, batch = tokenize(
            listed_texts("texts", texts), analyzer=self.analyzer, vocabulary=self.space.vocabulary
        )
        return _first_contexts(self.space, batch, self.word_id, len(batch.keys))

    def cosines(self, texts: Iterable[str]) -> Floats:
        """Return (texts, clusters) cosines between context vectors and sense vectors."""
        return self.contexts(texts) @ self.sense_vectors.T

    def nearest(self, texts: Iterable[str], count: int) -> Longs:
        """Return each text's `count` closest clusters, best first, or all if there are fewer."""
        return self.groups.nearest(self.contexts(texts), _positive("count", count))

    def predict(self, texts: Iterable[str]) -> Longs:
        """Return each text's closest cluster."""
        return self.nearest(texts, 1)[:, 0]


def discriminate(
    texts: Iterable[str],
    word: str,
    clusters: int = 2,
    *,
    settings: SenseSettings | None = None,
    features: str = "global",
    background: Iterable[str] = (),
    analyzer: Analyzer | None = None,
    seed: int = 0,
) -> Discrimination:
    """Group the uses of `word`, one in each text, into at most `clusters` senses.

    The word space is learned from the texts and the `background`. Its `features` are the commonest words
    ("global"), or the word's 1,000 best neighbours by "frequency" or "chi-squared".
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
    contexts = _first_contexts(space, batch, word_id, len(texts))
    if not contexts.any():
        raise DataError(
            f"The texts are too few or too alike to place the words near {word!r}. Add a background."
        )
    groups = ContextGroups.learn(contexts, clusters, settings, seed)
    return Discrimination(word_id, analyzer, space, groups, groups.nearest(contexts)[:, 0])


def _first_contexts(space: WordSpace, batch: TokenBatch, word: int, count: int) -> Floats:
    """Return the context of the word's first use in each of the first `count` documents."""
    positions = np.flatnonzero(batch.words[: batch.starts[count]] == word)
    documents, firsts = np.unique(documents_at(batch, positions), return_index=True)
    found = space.contexts(batch, positions[firsts])
    contexts = np.zeros((count, found.shape[1]), np.float32)
    contexts[documents] = found
    return contexts


def listed_texts(name: str, texts: Iterable[str]) -> list[str]:
    listed = list(texts)
    if isinstance(texts, str) or not all(isinstance(text, str) for text in listed):
        raise UsageError(f"{name} must be a list of strings.")
    return listed


def _positive(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)
