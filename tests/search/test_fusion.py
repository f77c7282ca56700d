from types import SimpleNamespace

import numpy as np
import pytest

from senseir import UsageError, fuse

FIRST, SECOND = [("a", 9), ("b", 5), ("c", 1)], [("c", 0.9), ("d", 0.8), ("a", 0.5)]


def test_reciprocal_ranks_are_summed():
    assert fuse([FIRST, SECOND]) == [
        ("a", 1 / 61 + 1 / 63),
        ("c", 1 / 61 + 1 / 63),
        ("b", 1 / 62),
        ("d", 1 / 62),
    ]
    assert fuse([FIRST, SECOND], 1, weights=[1, 2], rank_constant=0) == [("c", 1 / 3 + 2)]


def test_scores_are_scaled_from_0_to_1_and_summed():
    fused = fuse([FIRST, SECOND, [], [("b", -3)]], method="score")
    assert list(dict(fused)) == [*"bacd"] and dict(fused) == pytest.approx(
        {"b": 1.5, "a": 1, "c": 1, "d": 0.75}
    )


@pytest.mark.parametrize("method", ["rank", "score"])
@pytest.mark.parametrize(
    "same",
    [
        {"c": 1, "b": 5, "a": 9},
        [("b", 5), ("a", 9), ("c", 1)],
        [("a", np.float32(0)), ("b", 1), ("c", 2)],  # distances
        [("a", 9), ("a", 8), ("b", 5), ("c", 1), ("b", 0)],  # passages of the same documents
        [(SimpleNamespace(id=key), score) for key, score in FIRST],
        [SimpleNamespace(id=key, score=score) for key, score in FIRST],
    ],
)
def test_a_ranking_may_come_as_other_retrievers_give_it(same, method):
    assert fuse([same, SECOND], method=method) == fuse([FIRST, SECOND], method=method)


def test_search_results_fuse_with_bare_ids_and_numbers_match_strings(build):
    results = build({"1": "bank bank", "2": "bank of the long river"}).search("bank")
    assert [hit.id for hit in fuse([results, [2, 3]])] == ["2", "1", "3"]


@pytest.mark.parametrize(
    ("rankings", "options", "message"),
    [
        (["ab"], {}, "type str"),
        ([[("a", float("nan"))]], {}, "finite"),
        ([[(None, 1)]], {}, "An id"),
        ([["a"]], {"method": "score"}, "without scores"),
        ([FIRST], {"weights": [1, 2]}, "one for each"),
        ([FIRST], {"weights": [-1]}, "0 or more"),
        ([FIRST], {"method": "sum"}, "rank, score"),
    ],
)
def test_bad_input_is_refused(rankings, options, message):
    with pytest.raises(UsageError, match=message):
        fuse(rankings, **options)
