"""What each trait of two groups of clusters counts for, in log odds. eval/senses/fitting.py fits them."""

import numpy as np

# In the order of grouping.py's traits: that the groups are one sense of an ambiguous word; that they make
# their word ambiguous, after sharpening; and the same before it.
WEIGHTS = {
    "topic": (0.1, -0.44, -0.6),
    "neighbour topic": (0.54, -0.19, -0.08),
    "close topics": (1.35, 0.0, -1.43),
    "inflection": (0.26, -0.09, 0.0),
    "case": (0.53, -0.02, -0.19),
    "adjacent words": (1.11, -2.98, -2.12),
    "second words": (0.59, -0.14, -0.69),
    "nearby words": (0.64, -0.11, -1.15),
    "set phrase": (0.42, -1.79, -1.64),
    "smaller size": (-1.11, 0.75, 0.83),
    "doubt": (-0.21, 0.31, -1.19),
    "sample size": (0.37, -0.01, -0.28),
    "earlier odds": (0.0, 0.7, 0.0),
    "constant": (6.97, -10.31, -11.3),
}
SAME_SENSE, AMBIGUOUS, AMBIGUOUS_UNSHARPENED = np.array([*WEIGHTS.values()]).T.copy()
