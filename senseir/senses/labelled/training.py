"""Replacing a word's induced senses with those that a user labelled."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Floats, Ints
from senseir.senses.bayes import Discriminator
from senseir.senses.bayes_training import Examples, train_discriminator
from senseir.senses.corpus import Vocabulary
from senseir.senses.induction.word_senses import quantise
from senseir.senses.labelled.lessons import Lesson, lesson_arrays
from senseir.senses.model import SenseModel, vocabulary_arrays
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows


def model_without_senses(vocabulary: Vocabulary, settings: SenseSettings) -> SenseModel:
    """Return a model with no word space, for labelled words in a collection too small to learn one."""
    return SenseModel(
        settings,
        word_vectors=np.zeros((1, settings.dimensions), np.int8),
        cluster_starts=np.zeros(len(vocabulary.terms) + 1, np.int64),
        centroids=np.zeros((0, settings.dimensions), np.int8),
        centroid_scales=np.zeros(0, np.float32),
        cluster_sizes=np.zeros(0, np.float32),
        cluster_senses=np.zeros(0, np.uint16),
        tables=vocabulary_arrays(vocabulary),
    )


def with_labelled_words(
    model: SenseModel,
    examples: Mapping[int, Examples],
    labels: Mapping[int, Mapping[int, int]],
    uses: Mapping[int, Ints],
) -> SenseModel:
    """Return a model in which each of these words has one cluster for each sense of its examples.

    All are by word id. `labels` is as in Lesson, and `uses` is a sample of the collection's windows.
    """
    vocabulary = model.vocabulary
    discriminators = {
        word: train_discriminator(examples[word], vocabulary, model.word_vectors, unlabelled=uses[word])
        for word in sorted(examples)
    }
    owners = np.repeat(np.arange(len(vocabulary.terms)), np.diff(model.cluster_starts))
    kept = ~np.isin(owners, list(examples))
    columns = (owners, model.centroids, model.centroid_scales, model.cluster_sizes, model.cluster_senses)
    parts: list[tuple[NDArray[Any], ...]] = [tuple(column[kept] for column in columns)]
    for word, discriminator in discriminators.items():
        vectors, shares = _describe_senses(discriminator, uses[word])
        numbers = np.arange(1, len(shares) + 1, dtype=np.uint16)
        sizes = shares * np.float32(vocabulary.frequencies[word])
        parts.append((np.full(len(shares), word), *quantise(vectors), sizes, numbers))
    owners, centroids, scales, sizes, numbers = map(np.concatenate, zip(*parts, strict=True))
    lessons = {
        word: Lesson(labels.get(word, {}), part, tuple(range(len(part.log_priors))))
        for word, part in discriminators.items()
    }
    order = np.argsort(owners, kind="stable")
    topics = np.pad(model.cluster_topics[kept], (0, len(owners) - kept.sum()), constant_values=1)
    return replace(
        model,
        cluster_starts=np.searchsorted(owners[order], np.arange(len(vocabulary.terms) + 1)),
        centroids=centroids[order],
        centroid_scales=scales[order],
        cluster_sizes=sizes[order],
        cluster_senses=numbers[order],
        tables=model.tables | lesson_arrays(lessons),
    ).with_topics(topics[order])


def _describe_senses(discriminator: Discriminator, uses: Ints) -> tuple[Floats, Floats]:
    """Return each sense's vector and share, as the collection uses the word."""
    senses = discriminator.classify(uses)
    vectors = discriminator.sense_vectors.copy()  # a sense that no document uses keeps its examples' vector
    np.add.at(vectors, senses, discriminator.reader.context_vectors(uses))
    counts = np.bincount(senses, minlength=len(vectors)) + np.exp(discriminator.log_priors) / 100
    return unit_rows(vectors), (counts / counts.sum()).astype(np.float32)
