from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from senseir.senses.discourse import agreement


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2))))
def test_agreement_counts_like_a_loop_over_pairs(uses):
    pairs = [one == other for one, other in combinations(uses, 2) if one[0] == other[0]]
    found = agreement(*np.array(uses, np.int64).reshape(-1, 2).T)
    assert found == (sum(pairs), len(pairs))
    assert found.share == (sum(pairs) / len(pairs) if pairs else None)
