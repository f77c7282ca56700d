"""Shrinking the axes of era, author and genre in a collection of long documents on many subjects.

A speech of 1820 moves from subject to subject, and its vocabulary stays that of 1820. Such a direction adds
up over all the words of a context, so it outweighs the subject, and senses become eras. It shows itself by
being far more constant within a document than the other directions are.
"""

import numpy as np
from scipy.linalg import eigh

from senseir.arrays import Floats, Hashes

_FEWEST_DOCUMENTS = 20  # with several stretches; among fewer, style cannot be told from subject
_MOST_AXES = 3
_LEAST_CONSTANCY = 0.5
_ONE_SUBJECT = 0.2  # if the median axis is this constant, each document keeps to one subject
_RIDGE = 1e-3


def without_style(vectors: Floats, stretches: Floats, documents: Hashes) -> Floats:
    """Shrink the word vectors' axes of style, given some stretches' unit vectors and their documents."""
    _, owners, sizes = np.unique(documents, return_inverse=True, return_counts=True)
    if np.count_nonzero(sizes > 1) < _FEWEST_DOCUMENTS:
        return vectors
    centred = stretches - stretches.mean(axis=0)
    sums = np.zeros((len(sizes), vectors.shape[1]), np.float32)
    np.add.at(sums, owners, centred)
    weights = ((sizes > 1) / np.maximum(sizes - 1, 1)).astype(np.float32)
    between_stretches = (sums.T * weights) @ sums - (centred.T * weights[owners]) @ centred
    total = (centred.T @ centred).astype(np.float64)
    total += np.eye(len(total)) * (_RIDGE * total.trace() / len(total) + 1e-12)
    # An axis's constancy is the correlation, along it, of two stretches of one document. eigh sorts them.
    constancy, axes = eigh(between_stretches, total)
    median = np.median(constancy)
    is_style = (constancy > _LEAST_CONSTANCY) & (np.arange(len(axes), 0, -1) <= _MOST_AXES)
    if median > _ONE_SUBJECT or not is_style.any():
        return vectors
    scales = np.where(is_style, (1 - constancy).clip(0) / (1 - median), 1)
    return np.asarray(vectors @ ((axes * scales) @ np.linalg.inv(axes)).astype(np.float32))
