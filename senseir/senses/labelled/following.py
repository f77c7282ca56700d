"""Using the Bayesian discriminator for edits: which uses follow a move, and which may be mistagged."""

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Ints, Longs
from senseir.senses.bayes import BayesSettings, Discriminator, WindowReader
from senseir.senses.bayes_training import Examples, train_discriminator
from senseir.senses.labelled.lessons import UseTable
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows

_MOST_EXAMPLES = 2_000
_FEWEST_SIGHTINGS = 10  # of a feature that occurs only with other senses than the target

# Log priors, which eval/edits.py measures: against an existing sense, for a new one, and for "none of these".
_CAUTION, _BOLDNESS, _LEAST_EVIDENCE = 4.0, 2.0, 9.0
_GROWTH_ROUNDS = 2  # of self-training for a new sense
_FOLDS = 5  # of cross-validation
_ROUNDS = 10  # of 2-means


def context_vectors(model: SenseModel, windows: Ints) -> Floats:
    return WindowReader(BayesSettings(), model.tables["is_stop"], model.word_vectors).context_vectors(windows)


def sample_of(uses: UseTable, marked: Bools) -> Longs:
    """Return a bounded sample of the marked rows, which does not depend on the order of the documents."""
    rows = np.flatnonzero(marked)
    return rows[(uses.keys[rows] * np.uint64(0x9E3779B97F4A7C15)).argsort()[:_MOST_EXAMPLES]]


def _train(model: SenseModel, examples: Examples, log_prior: float) -> Discriminator:
    """Train a discriminator with this log prior for sense 0, without the other senses' rare features."""
    part = train_discriminator(examples, model.vocabulary, model.word_vectors)
    cues = part.reader.cues(examples.windows)
    features, rows = part.reader.features(cues)[cues.present], np.nonzero(cues.present)[0]
    # A rare feature of another sense only memorises its own window, which could then never follow a move.
    kept = np.unique(features, return_counts=True)[1] >= _FEWEST_SIGHTINGS
    kept |= np.isin(part.features, features[examples.senses[rows] == 0])
    # An extra class with no features takes the uses that resemble no sense, so that those stay put.
    priors = np.zeros(len(part.log_priors) + 1, np.float32)
    priors[0], priors[-1] = log_prior, log_prior + _LEAST_EVIDENCE
    ratios = np.pad(part.log_ratios[kept], [(0, 0), (0, 1)])
    vectors = np.pad(part.sense_vectors, [(0, 1), (0, 0)])
    return Discriminator(part.reader, part.features[kept], ratios, priors, vectors)


def train_follower(
    model: SenseModel, examples: Ints, others: Ints, senses: Longs, target: int
) -> Discriminator:
    """Return a discriminator whose sense 0 is the target of a move. `senses` has those of the other windows.

    Other windows of the target sense count as examples too, with at most the same total weight.
    """

    def trained(joining: Bools, log_prior: float) -> Discriminator:
        rivals = np.unique(np.where(joining, -1, senses), return_inverse=True)[1] + (not joining.any())
        weights = np.where(joining, min(len(examples) / max(joining.sum(), 1), 1), 1)
        groups, ones = np.append(np.zeros(len(examples), np.int64), rivals), np.ones(len(examples))
        windows = np.vstack([examples, others])
        return _train(model, Examples(windows, groups, np.append(ones, weights)), log_prior)

    if (senses == target).any():  # a mistagged use is often unusual, so only clear cases follow it
        return trained(senses == target, -_CAUTION)
    # A few examples say little about a new sense, so the uses that follow them teach it too.
    discriminator = trained(np.zeros(len(others), np.bool_), _BOLDNESS)
    for _ in range(_GROWTH_ROUNDS):
        if not (followers := discriminator.classify(others) == 0).all():
            discriminator = trained(followers, _BOLDNESS)
    return discriminator


def doubts(model: SenseModel, uses: UseTable, senses: Longs) -> Doubles:
    """Return each use's doubt: the log likelihood of its best other sense, less that of its own sense.

    Cross-validation keeps a use from judging itself. If there is one sense, doubt is distance from the mean.
    """
    distinct, senses = np.unique(senses, return_inverse=True)
    if len(distinct) < 2:
        vectors = context_vectors(model, uses.windows)
        return -(vectors @ unit_rows(vectors[uses.keys.argsort()].sum(axis=0))).astype(np.float64)
    scores, folds = np.zeros((len(senses), len(distinct))), uses.keys % np.uint64(_FOLDS)
    for fold in np.unique(folds):
        if len(known := sample_of(uses, folds != fold)):
            examples = Examples(uses.windows[known], senses[known])
            part = train_discriminator(examples, model.vocabulary, model.word_vectors)
            scores[folds == fold, : len(part.log_priors)] = part.log_likelihoods(uses.windows[folds == fold])
    is_own = senses[:, None] == np.arange(len(distinct))
    margins: Doubles = np.where(is_own, -np.inf, scores).max(axis=1) - scores[is_own]
    return margins


def bisect(vectors: Floats, weights: Floats) -> Bools:
    """Divide unit vectors in two, and mark the lighter part. Nothing is marked if all are the same.

    This is spherical 2-means, started from the two sides of the first principal component.
    """
    weighted = vectors * weights[:, None]
    centred = vectors - weighted.sum(axis=0) / weights.sum()
    marked: Bools = centred @ np.linalg.eigh((centred.T * weights) @ centred)[1][:, -1] > 1e-6
    for _ in range(_ROUNDS):
        one, other = (unit_rows(weighted[side].sum(axis=0)) for side in (marked, ~marked))
        again = vectors @ (one - other) > 0
        marked = again if 0 < again.sum() < len(again) else marked
    return ~marked if weights[marked].sum() > weights[~marked].sum() else marked
