"""How good is this ranking? Measures, significance tests and reports."""

from senseir.evaluation.comparison import Comparison, compare
from senseir.evaluation.differences import Difference
from senseir.evaluation.modes import compare_modes
from senseir.evaluation.report import write_report
from senseir.evaluation.retrieval import Retrieved
from senseir.evaluation.scoring import Evaluation, evaluate

__all__ = [
    "Comparison",
    "Difference",
    "Evaluation",
    "Retrieved",
    "compare",
    "compare_modes",
    "evaluate",
    "write_report",
]
