"""What each trait counts for, in log odds. `python -m eval.senses.fitting` prints this table."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Doubles
from senseir.senses.induction.grouping import PAIR_TRAITS


class Weights(NamedTuple):
    same_sense: Doubles  # that two groups of clusters are one sense of an ambiguous word
    ambiguous: Doubles  # that a word is ambiguous, after sharpening
    ambiguous_unsharpened: Doubles  # the same, from its first sample


# A row for each trait of two groups, in grouping.py's order, and then for each of the word's.
TABLE = {
    "topic": (0.0, -0.26, -0.54),
    "neighbour topic": (0.81, -0.17, -0.33),
    "close topics": (0.88, -0.42, -0.39),
    "inflection": (1.06, 0.0, -0.46),
    "case": (0.25, 0.0, 0.0),
    "adjacent words": (1.9, -3.6, -1.8),
    "second words": (0.48, -0.55, -0.58),
    "nearby words": (0.32, -0.29, -0.95),
    "set phrase": (0.86, -0.52, 0.4),
    "smaller size": (-0.56, 0.28, 0.24),
    "doubt": (-0.26, -0.81, -1.29),
    "constant": (8.22, -11.23, -5.62),
    "smaller share": (0.0, 0.59, 0.36),
    "narrowest topic": (0.0, -0.6, -1.55),
    "narrowest neighbour topic": (0.0, -1.47, -3.07),
    "separation": (0.0, 3.53, 1.96),
    "shared nearby words": (0.0, -0.32, -0.28),
    "ubiquity": (0.0, -3.08, -4.05),
    "commonness": (0.0, 0.22, 0.24),
    "frequency": (0.0, -0.15, -0.36),
    "burstiness": (0.0, 0.17, 0.21),
    "length": (0.0, -1.02, -1.85),
    "variety of inflections": (0.0, 0.45, 0.77),
    "stop word before": (0.0, 0.0, -0.9),
    "stop word after": (0.0, 1.99, 1.83),
    "sample size": (0.0, -0.22, -0.12),
    "earlier odds": (0.0, 0.34, 0.0),
}
_COLUMNS = np.array([*TABLE.values()]).T.copy()
WEIGHTS = Weights(_COLUMNS[0, :PAIR_TRAITS], _COLUMNS[1], _COLUMNS[2])
