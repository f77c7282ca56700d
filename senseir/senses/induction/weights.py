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
    "topic": (0.0, -0.03, -0.49),
    "neighbour topic": (0.81, -0.23, -0.44),
    "close topics": (0.88, -0.88, -0.73),
    "inflection": (1.06, 0.0, -0.64),
    "case": (0.25, 0.0, 0.0),
    "adjacent words": (1.9, -3.18, -1.44),
    "second words": (0.48, -0.41, -0.44),
    "nearby words": (0.32, 0.0, -0.02),
    "set phrase": (0.86, 0.06, 1.16),
    "smaller size": (-0.56, 0.4, 0.3),
    "doubt": (-0.26, -0.45, -0.88),
    "constant": (8.22, -11.26, -7.52),
    "smaller share": (0.0, 0.61, 0.33),
    "narrowest topic": (0.0, -1.51, -1.97),
    "narrowest neighbour topic": (0.0, -1.6, -3.52),
    "separation": (0.0, 2.17, 0.12),
    "shared nearby words": (0.0, -0.71, -1.19),
    "ubiquity": (0.0, -0.06, -0.17),
    "frequency": (0.0, -0.22, -0.42),
    "burstiness": (0.0, 0.54, 0.67),
    "length": (0.0, -0.84, -1.64),
    "variety of inflections": (0.0, 0.58, 0.94),
    "stop word before": (0.0, 0.07, -1.16),
    "stop word after": (0.0, 1.85, 1.45),
    "sample size": (0.0, -0.13, -0.05),
    "earlier odds": (0.0, 0.37, 0.0),
}
_COLUMNS = np.array([*TABLE.values()]).T.copy()
WEIGHTS = Weights(_COLUMNS[0, :PAIR_TRAITS], _COLUMNS[1], _COLUMNS[2])
