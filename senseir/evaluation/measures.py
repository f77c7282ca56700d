"""Measures by name. ir_measures computes all of them but interpolated precision."""

import ast
import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from senseir.errors import MissingExtraError, UsageError
from senseir.extras import requires_extra
from senseir.formats.qrels import MAX_GRADE

with requires_extra("evaluation"):
    import ir_measures

Measure = Any  # ir_measures.Measure

ELEVEN_POINT = "11pt_avg"
RECALL_LEVELS = tuple(f"IPrec@{level / 10}" for level in range(11))
MAIN_MEASURES = ("AP", "nDCG@10", "P@10", "R@100", "R@1000", ELEVEN_POINT)
DEFAULT_MEASURES = (*MAIN_MEASURES, *RECALL_LEVELS)

_MAX_CUTOFF = 10**9
_MAX_DIVERSITY_CUTOFF = 20  # ndeval's own limit
_EXAMPLES = "Write measures as ir_measures or trec_eval does: AP, nDCG@10, RR(rel=2)@10, ndcg_cut.5,10."


class _ElevenPoint(ir_measures.Measure):
    """The mean of the interpolated precisions at recall 0, 0.1, ... 1."""

    __name__ = NAME = ELEVEN_POINT
    SUPPORTED_PARAMS = {"rel": ir_measures.AP.SUPPORTED_PARAMS["rel"]}  # noqa: RUF012


def parse_measures(names: str | Iterable[str]) -> dict[str, Measure]:
    """Return measures by their usual names. One string may list several, with commas or spaces between."""
    listed = [names] if isinstance(names, str) else map(str, names)
    separate = [
        name
        for text in listed
        for name in re.findall(r"(?:\([^()]*\)|,(?=[0-9.]+(?:[,\s]|$))|[^\s,])+", text)
    ]
    if not separate:
        raise UsageError(f"No measure was named. {_EXAMPLES}")
    return {str(measure): measure for name in separate for measure in _parse(name)}


def is_count(name: str) -> bool:
    """Tell whether a measure is summed over topics, as NumRet is, and not averaged."""
    return name.startswith("Num")


def shown_value(measure: str, value: float) -> str:
    return f"{value:.0f}" if is_count(measure) else f"{value:.4f}"


def is_interpolated(measure: Measure) -> bool:
    return measure.NAME in ("IPrec", ELEVEN_POINT)


def needs_subtopics(measure: Measure) -> bool:
    return bool(ir_measures.pyndeval.supports(measure))


def interpolated_precision(
    measures: Iterable[Measure], ranking: Sequence[str], grades: Mapping[str, int]
) -> list[float]:
    """Return one topic's values as trec_eval 10 gives them.

    It rounds a recall level to the nearest count of documents. Version 9, inside ir_measures, rounds up.
    """
    curves: dict[tuple[int, bool], tuple[int, list[float]]] = {}
    values = []
    for measure in measures:
        lowest, judged_only = key = measure["rel"], measure.params.get("judged_only", False)
        if key not in curves:
            relevant = {document for document, grade in grades.items() if grade >= lowest}
            shown = (
                [document for document in ranking if grades.get(document, -1) >= 0]
                if judged_only
                else ranking
            )
            ranks = np.array([rank for rank, document in enumerate(shown, 1) if document in relevant])
            precisions = np.arange(1, len(ranks) + 1) / ranks
            curves[key] = len(relevant), np.maximum.accumulate(precisions[::-1])[::-1].tolist()
        total, best_from = curves[key]
        levels = [measure["recall"]] if measure.NAME == "IPrec" else [level / 10 for level in range(11)]
        needed = [max(1, int(level * total + 0.5)) for level in levels]
        values.append(sum(best_from[count - 1] for count in needed if count <= len(best_from)) / len(levels))
    return values


def _parse(name: str) -> list[Measure]:
    try:
        measures = _spelled(name)
        for measure in measures:
            measure.validate_params()
    except (
        AssertionError,
        KeyError,
        SyntaxError,
        TypeError,
        ValueError,
        RecursionError,
        MemoryError,
    ) as error:
        known = {known.lower(): known for known in ir_measures.measures.registry}
        base = re.split(r"[(@]", name)[0]
        if base.lower() in known:
            cutoff = "" if "@" in name or "cutoff" not in str(error) else f", as in {base}@10"
            raise UsageError(
                f"The measure {name!r} has a wrong or missing parameter{cutoff}. {_EXAMPLES}"
            ) from None
        close = difflib.get_close_matches(base.lower(), known, n=1)
        hint = f"Did you mean {ir_measures.measures.registry[known[close[0]]].NAME}?" if close else _EXAMPLES
        raise UsageError(f"There is no measure {name!r}. {hint}") from None
    for measure in measures:
        _require_computable(measure)
    return measures


def _spelled(name: str) -> list[Measure]:
    if eleven := re.fullmatch(r"(?i)11-?(?:pt|point)(?:_avg)?(?:\(rel=([0-9]+)\))?", name):
        return [_ElevenPoint(rel=int(eleven[1] or 1))]  # type: ignore[no-untyped-call]
    base, rest = re.findall(r"(?s)^([^(@]*)(.*)", name)[0]
    if base.lower() == "iprec" and not rest:
        base = "iprec_at_recall"
    if base not in ir_measures.measures.registry or not rest:
        try:
            if re.fullmatch(r"[A-Za-z_]+([._][0-9.,]+)?", name) and base not in (
                "official",
                "all_trec",
                "set",
            ):
                return list(ir_measures.parse_trec_measure(base))
        except ValueError:
            pass
    known = {known.lower(): known for known in ir_measures.measures.registry}
    base = known.get(base.lower().replace("-", "_"), base)
    if base == "IPrec":
        rest = re.sub(r"@([01])$", r"@\1.0", rest)
    return [_with_parameters(ir_measures.measures.registry[base], rest)]


def _with_parameters(measure: Measure, written: str) -> Measure:
    """Read "(rel=2)@10". ir_measures' own parser fails from Python 3.14 on."""
    node, parameters = ast.parse(f"measure{written}", mode="eval").body, {}
    if any(isinstance(part, ast.UnaryOp | ast.Tuple) for part in ast.walk(node)):  # no parameter is negative
        raise ValueError(written)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        parameters[measure.AT_PARAM] = ast.literal_eval(node.right)
        node = node.left
    if isinstance(node, ast.Call) and not node.args:
        parameters = {named.arg: ast.literal_eval(named.value) for named in node.keywords} | parameters
        node = node.func
    if not isinstance(node, ast.Name):
        raise ValueError(written)
    return measure(**parameters)


def _require_computable(measure: Measure) -> None:
    """Refuse what would stop the process inside trec_eval's C code, or has no provider."""
    largest = _MAX_DIVERSITY_CUTOFF if needs_subtopics(measure) else _MAX_CUTOFF
    for name, low, high in (("cutoff", 1, largest), ("rel", 1, _MAX_CUTOFF), ("recall", 0, 1)):
        value = measure.params.get(name, low)
        if isinstance(value, bool) or not low <= value <= high:
            raise UsageError(f"In the measure {measure}, {name} must be from {low} to {high:,}.")
    if not all(
        type(gain) is int and 0 <= gain <= MAX_GRADE for gain in measure.params.get("gains", {}).values()
    ):
        raise UsageError(
            f"In the measure {measure.NAME}, gains must be whole numbers from 0 to {MAX_GRADE:,}."
        )
    if needs_subtopics(measure):
        with requires_extra("diversity"):
            import_module("pyndeval")
    elif not (is_interpolated(measure) or is_count(measure.NAME)):
        providers = [one for one in ir_measures.DefaultPipeline.providers if one.supports(measure)]
        if not providers:
            raise UsageError(f"ir_measures cannot compute {measure}. Leave out some of its parameters.")
        if not any(provider.is_available() for provider in providers):
            raise MissingExtraError(f"{measure} needs more software: {providers[0].install_instructions()}")
