from collections import Counter, defaultdict

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from senseir.indexing.segments.inversion import invert
from senseir.storage.segment.postings import SPLIT
from senseir.text.strings import StringTable, frozen, pack, unpack

TERMS = ["ant", "_the", "bee", "cat"]
tokens = st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0, 1, 255])), max_size=8)


def read_back(arrays):
    entries, gaps = arrays["entries"].reshape(-1, 3), iter(arrays["positions"].tolist())
    found = defaultdict(dict)
    for term, first, last in zip(
        unpack(arrays["terms.packed"]), entries[:-1, 0], entries[1:, 0], strict=True
    ):
        for posting in range(first, last):
            code = arrays["codes"][posting]
            parts = {arrays["code_clusters"][code]: arrays["code_counts"][code]}
            if code == SPLIT:
                mine = arrays["split_postings"] == posting
                parts = dict(zip(arrays["split_clusters"][mine], arrays["split_counts"][mine], strict=True))
            occurrences = [cluster for cluster, count in parts.items() for _ in range(count)]
            positions = []
            for _ in occurrences:
                gap = next(gaps)
                gap = gap if gap < 128 else gap - 128 + 128 * next(gaps)
                positions.append(gap + (positions[-1] if positions else 0))
            found[term][arrays["documents"][posting]] = (positions, Counter(occurrences))
    return found


@given(st.lists(st.tuples(tokens, tokens), min_size=1, max_size=5))
@example([([(0, 1)], [(2, 0)] * 300 + [(0, 1)])])
@example([([], [(0, cluster)] + [(2, cluster)] * 2) for cluster in range(200)])  # more pairs than codes
def test_postings_hold_every_position_and_cluster(documents):
    expected = defaultdict(dict)
    for number, (title, text) in enumerate(documents):
        placed = [(TERMS[term], place, cluster) for place, (term, cluster) in enumerate(title)]
        placed += [(f":{term}", place, cluster) for term, place, cluster in placed]
        placed += [
            (TERMS[term], len(title) + 1 + place, cluster) for place, (term, cluster) in enumerate(text)
        ]
        for term, place, cluster in placed:
            if "_" not in term:
                positions, clusters = expected[term].setdefault(number, ([], Counter()))
                positions.append(place)
                clusters[cluster] += 1
    parts = [part for document in documents for part in document]
    terms, clusters = np.array([token for part in parts for token in part]).reshape(-1, 2).T
    starts = frozen(np.cumsum([0, *map(len, parts)]))
    arrays = invert(
        StringTable.of(pack(TERMS)), frozen(terms.astype(np.int32)), starts, clusters.astype(np.uint8)
    )
    assert read_back(arrays) == expected
    assert arrays["lengths"].tolist() == [sum(term != 1 for term, _ in t + x) for t, x in documents]
