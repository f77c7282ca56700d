"""What each trait of two groups of clusters counts for, in log odds. eval/senses/fitting.py fits them."""

import numpy as np

# In the order of grouping.py's traits: that the groups are one sense of an ambiguous word; that they make
# their word ambiguous, after sharpening; and the same before it.
WEIGHTS = {
    "topic": (0.12, -1.23, -0.64),
    "neighbour topic": (0.53, -0.15, -0.06),
    "close topics": (1.34, 0.92, -1.44),
    "inflection": (0.3, -0.13, 0.57),
    "case": (0.56, 0.29, -0.17),
    "adjacent words": (1.12, -2.97, -2.24),
    "second words": (0.59, -0.34, -0.67),
    "nearby words": (0.64, -0.34, -1.16),
    "set phrase": (0.41, -1.7, -1.6),
    "smaller size": (-1.1, 0.84, 0.89),
    "doubt": (-0.2, 0.44, -1.06),
    "sample size": (0.36, 0.0, -0.29),
    "earlier odds": (0.0, 0.73, 0.0),
    "constant": (6.92, -10.63, -11.61),
}
SAME_SENSE, AMBIGUOUS, AMBIGUOUS_UNSHARPENED = np.array([*WEIGHTS.values()]).T.copy()
