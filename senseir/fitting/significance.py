"""Whether a difference between two rankings is more than chance."""

import math

import numpy as np
from numpy.typing import ArrayLike

ROUNDING = 1e-9  # smaller differences are ties


def paired_t_test(differences: ArrayLike) -> float:
    """Return the two-sided p-value of a mean difference of zero."""
    from scipy.special import stdtr

    changes = np.asarray(differences, float)
    if len(changes) < 2 or (abs(changes) <= ROUNDING).all():
        return 1.0
    error = changes.std(ddof=1) / math.sqrt(len(changes))
    if error <= ROUNDING:  # the same change on every topic has no t statistic: this is the sign test's value
        return float(0.5 ** (len(changes) - 1))
    return float(2 * stdtr(len(changes) - 1, -abs(changes.mean()) / error))
