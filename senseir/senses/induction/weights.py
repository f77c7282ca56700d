"""The weights of the logistic regressions, in log odds. `python -m eval.senses.fitting` prints them."""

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
    "topic": (0.0, -0.13, -0.5),
    "neighbour topic": (0.81, -0.16, -0.35),
    "close topics": (0.88, -0.56, -0.51),
    "inflection": (1.06, 0.0, -0.44),
    "case": (0.25, 0.0, 0.0),
    "adjacent words": (1.9, -3.27, -1.72),
    "second words": (0.48, -0.53, -0.55),
    "nearby words": (0.32, -0.16, -0.69),
    "set phrase": (0.86, -0.53, 0.34),
    "smaller size": (-0.56, 0.31, 0.3),
    "doubt": (-0.26, -0.83, -1.19),
    "constant": (8.22, -11.43, -6.53),
    "smaller share": (0.0, 0.58, 0.36),
    "narrowest topic": (0.0, -0.67, -1.37),
    "narrowest neighbour topic": (0.0, -1.62, -3.38),
    "separation": (0.0, 3.82, 2.15),
    "shared nearby words": (0.0, -0.61, -0.56),
    "ubiquity": (0.0, -1.31, -1.86),
    "frequency": (0.0, -0.06, -0.26),
    "burstiness": (0.0, 0.23, 0.26),
    "length": (0.0, -1.08, -1.91),
    "variety of inflections": (0.0, 0.39, 0.73),
    "stop word before": (0.0, 0.0, -0.91),
    "stop word after": (0.0, 1.89, 1.68),
    "sample size": (0.0, -0.19, -0.08),
    "earlier odds": (0.0, 0.34, 0.0),
}
_COLUMNS = np.array([*TABLE.values()]).T.copy()
WEIGHTS = Weights(_COLUMNS[0, :PAIR_TRAITS], _COLUMNS[1], _COLUMNS[2])
