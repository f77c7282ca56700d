"""Fitting one index's ranking, and testing by cross-validation whether that helps."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from senseir.arrays import Arrays, Floats
from senseir.errors import DataError
from senseir.fitting.calibration import examples_of, recalibrated
from senseir.fitting.judgments import Judged
from senseir.fitting.learning import Restraint, fit_table
from senseir.fitting.lists import Lists, judged_lists
from senseir.fitting.significance import paired_t_test
from senseir.search.evidence import RERANKER
from senseir.search.options import SearchOptions
from senseir.search.reader import Reader
from senseir.search.request import Request
from senseir.search.rerankers import Reranker, reranker_name
from senseir.search.rescoring import weights as stored
from senseir.search.rescoring.weights import Weights
from senseir.storage.fit import fit_arrays

FOLDS = 5
FEWEST_QUERIES = 2 * FOLDS

# Both are divided by the number of queries, so more judgments can move the weights further.
_WEIGHT_PENALTY, _EXPONENT_PENALTY = 1.0, 10.0
_LIKELIHOOD = 0.3


@dataclass(frozen=True)
class FitReport:
    """nDCG@10 before and after. Each query is scored with weights that were fitted without it."""

    queries: int
    shipped: float
    fitted: float
    p: float  # of a two-sided paired t-test
    reranker: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def gain(self) -> float:
        return self.fitted / self.shipped - 1 if self.shipped else float(self.fitted > 0)

    @property
    def adopted(self) -> bool:
        """Whether the fitted weights are used. If not, the shipped ones stay."""
        return self.fitted > self.shipped

    def __str__(self) -> str:
        before = "the shipped weights" + " and no reranker" * bool(self.reranker)
        outcome = (
            "The index now ranks with the fitted weights." if self.adopted else "The shipped weights stay."
        )
        return (
            f"nDCG@10 on {self.queries:,} queries: {self.shipped:.4f} with {before}, and {self.fitted:.4f} "
            f"fitted and cross-validated ({self.gain:+.1%}, p = {self.p:.2g}). {outcome}"
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"gain": self.gain, "adopted": self.adopted}


def fitted_table(lists: Lists, start: Floats) -> Floats:
    size = len(lists.sizes)
    restraint = Restraint(_WEIGHT_PENALTY / size, _EXPONENT_PENALTY / size, _LIKELIHOOD)
    return fit_table(lists, np.full(size, 1 / size), start, restraint)


def fit_weights(lists: Lists, start: Weights, reranker: str | None = None) -> tuple[Weights, FitReport]:
    """Return the better of the fitted weights and `start`, calibrated on these lists in either case."""
    folds, table = np.arange(len(lists.sizes)) % FOLDS, start.table
    before = lists.sums(table * (np.arange(len(table)) != RERANKER)[:, None])
    after = np.empty_like(before)
    for fold in range(FOLDS):
        after[folds == fold] = lists.select(folds == fold).sums(
            fitted_table(lists.select(folds != fold), table)
        )
    old, new = lists.ndcg(before), lists.ndcg(after)
    report = FitReport(len(folds), float(old.mean()), float(new.mean()), paired_t_test(new - old), reranker)
    calibration = recalibrated(start.calibration, examples_of(lists, after if report.adopted else before))
    return Weights(fitted_table(lists, table) if report.adopted else table, calibration), report


def fit(reader: Reader, judged: Sequence[Judged], reranker: Reranker | None) -> tuple[Arrays, FitReport]:
    """Return what the index must store, and the report. Searches without the reranker get weights too."""
    if len(judged) < FEWEST_QUERIES:
        raise DataError(
            f"Only {len(judged)} queries have a relevant document in the index. Judge at least "
            f"{FEWEST_QUERIES}; about 100 give a clear gain."
        )
    lists = judged_lists(reader, judged, Request(1, SearchOptions(), reranker=reranker))
    if not lists.gains.any():
        raise DataError(
            "No query finds a relevant document. Check that the judgments belong to these queries."
        )
    plain = lists._replace(evidence=lists.evidence * (np.arange(lists.evidence.shape[2]) != RERANKER))
    weights, report = fit_weights(plain, stored.shipped())
    by_reranker = {"": weights.to_json()}
    if reranker is not None:
        weights, with_reranker = fit_weights(lists, stored.shipped(), reranker_name(reranker))
        if with_reranker.adopted or not report.adopted:
            report = with_reranker
        else:
            report.notes.append("The reranker added nothing, so the weights were fitted without it.")
        if with_reranker.adopted:
            by_reranker[reranker_name(reranker)] = weights.to_json()
    summary = {name: value for name, value in report.to_json().items() if name != "notes"}
    return fit_arrays(summary, by_reranker, (one.query for one in judged)), report
