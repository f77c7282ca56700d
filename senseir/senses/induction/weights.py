"""What each trait of two groups of clusters counts for, in log odds. eval/senses/fitting.py fits them."""

import numpy as np

# In the order of grouping.py's traits: that the groups are one sense of an ambiguous word; that they make
# their word ambiguous, after sharpening; and the same before it.
WEIGHTS = {
    "topic": (2.04, -1.79, -1.25),
    "neighbour topic": (1.55, -0.91, -0.83),
    "close topics": (2.47, 0.58, -4.19),
    "inflection": (0.47, -0.28, 0.79),
    "case": (0.74, 0.55, 0.81),
    "adjacent words": (1.76, -4.37, -4.96),
    "second words": (1.39, -0.4, -3.03),
    "nearby words": (3.23, -2.0, -3.7),
    "set phrase": (1.36, -3.48, -2.67),
    "smaller size": (-0.83, 0.46, 1.58),
    "sample size": (0.39, -0.16, -0.19),
    "topic focus": (0.0, 0.11, 0.51),
    "neighbour focus": (0.0, 0.12, -0.71),
    "adjacent focus": (0.0, -0.1, -0.07),
    "earlier odds": (0.0, 0.84, 0.0),
    "constant": (-3.92, 1.58, 0.97),
}
SAME_SENSE, AMBIGUOUS, AMBIGUOUS_UNSHARPENED = np.array([*WEIGHTS.values()]).T.copy()
