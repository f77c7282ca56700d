"""How good is this ranking? Measures, significance tests and reports."""

from senseir.evaluation.comparison import Comparison, Difference, compare
from senseir.evaluation.scoring import Evaluation, evaluate

__all__ = ["Comparison", "Difference", "Evaluation", "compare", "evaluate"]
