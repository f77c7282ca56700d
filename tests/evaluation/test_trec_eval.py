"""trec_eval's own test files, with the output that it expects of itself."""

import re

import pytest

from senseir.errors import UsageError
from senseir.evaluation import evaluate
from senseir.evaluation.measures import parse_measures

pytestmark = pytest.mark.data


def our_name(theirs, level):
    """Return None for a measure that only trec_eval has."""
    try:
        [name] = parse_measures(theirs)
    except UsageError:
        return None
    if level == 1 or name in ("NumQ", "NumRet") or name.startswith("nDCG"):
        return name
    base, parameters, cutoff = re.fullmatch(r"([^(@]+)(?:\((.*)\))?(@.*)?", name).groups("")
    [name] = parse_measures(
        f"{base}({parameters.replace('rel=1', '')}{',' * ('relative' in parameters)}rel={level}){cutoff}"
    )
    return name


@pytest.mark.parametrize(
    ("output", "qrels", "run", "depth", "level", "compared"),
    [
        ("out.test", "qrels.test", "results.test", None, 1, 28),
        ("out.test", "qrels.test.with-comments", "results.test", None, 1, 28),
        ("out.test.a", "qrels.test", "results.test", None, 1, 66),
        ("out.test.aq", "qrels.test", "results.test", None, 1, 261),
        ("out.test.aqc", "qrels.test", "results.trunc", None, 1, 261),
        ("out.test.aqcM", "qrels.test", "results.trunc", 100, 1, 261),
        ("out.test.aql", "qrels.rel_level", "results.test", None, 2, 261),
        ("out.test.meas_params", "qrels.test", "results.test", None, 1, 64),
    ],
)
def test_we_print_what_trec_eval_prints(data_dir, output, qrels, run, depth, level, compared):
    folder = data_dir / "formats" / "trec_eval"
    lines = [line.split() for line in (folder / output).read_text().splitlines()]
    expected = {
        (name, topic): float(value) for theirs, topic, value in lines if (name := our_name(theirs, level))
    }
    result = evaluate(folder / run, folder / qrels, {name for name, _ in expected}, depth=depth)
    ours = {
        (name, topic): round(result.measures[name] if topic == "all" else result.per_topic[name][topic], 4)
        for name, topic in expected
    }
    assert ours == expected and len(expected) == compared
