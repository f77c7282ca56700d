from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from senseir.compiled.simd import padded
from senseir.lexicon.portraits.layout import lay_out
from senseir.senses.induction.clustering import (
    buckshot_seeds,
    cluster_contexts,
    cluster_words,
    refine,
    transposed,
)
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows

seeds = st.integers(0, 1_000)


def blobs(sizes, spread=0.05, seed=0):
    """Unit contexts around the first axes, and the axis of each."""
    random = np.random.default_rng(seed)
    axes = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return unit_rows(np.eye(16)[axes] + spread * random.standard_normal((len(axes), 16))), axes


@given(seeds, st.integers(1, 6))
def test_refinement_is_k_means_on_the_sphere(seed, rounds):
    contexts = padded(blobs([20, 20], 1, seed)[0])
    expected = contexts[:4]
    for _ in range(rounds):
        members = np.eye(4)[(contexts @ expected.T).argmax(axis=1)]
        expected = unit_rows(members.T @ contexts)
    first = (contexts @ contexts[:4].T).argmax(axis=1).astype(np.int32)
    centroids, sizes, nearest, fit = refine(contexts, transposed(contexts), first, rounds)
    assert nearest.tolist() == (contexts @ expected.T).argmax(axis=1).tolist()
    np.testing.assert_allclose(centroids, expected, atol=1e-5)
    assert sizes.tolist() == members.sum(axis=0).tolist()
    assert fit == pytest.approx((contexts @ expected.T * members).sum(), rel=1e-5)


@given(seeds)
def test_buckshot_merges_by_group_average(seed):
    contexts = padded(blobs([5, 5], 1, seed)[0])
    cosines, groups = contexts @ contexts.T, [[row] for row in range(10)]

    def average(pair):
        return np.mean([cosines[rows] for rows in combinations(pair[0] + pair[1], 2)])

    while len(groups) > 3:
        kept, merged = max(combinations(groups, 2), key=average)
        kept += merged
        groups.remove(merged)
    expected = unit_rows(np.array([contexts[group].sum(axis=0) for group in groups]))
    np.testing.assert_allclose(buckshot_seeds(contexts, 3, 50, np.uint64(seed)), expected, atol=1e-5)


@pytest.mark.parametrize("seeding", ["spread", "buckshot"])
def test_clusters_are_found_and_come_largest_first(seeding):
    centroids, sizes = cluster_contexts(blobs([50, 150, 100])[0], 3, SenseSettings(seeding=seeding), 0)
    assert (centroids.argmax(axis=1).tolist(), sizes.tolist()) == ([1, 2, 0], [150, 100, 50])


def test_the_data_decide_the_number_of_clusters_and_a_rare_kind_gets_one():
    contexts, _ = blobs([600, 397, 3], 0.01)
    sizes = cluster_contexts(contexts, 64, SenseSettings(), 0)[1]
    assert 3 <= len(sizes) <= 6 and sizes[-1] == 3
    assert len(cluster_contexts(contexts, 64, SenseSettings(covered_percent=100), 0)[1]) > 50


def test_restarts_keep_the_best_fit():
    def fit(restarts, seed):
        centroids, _ = cluster_contexts(contexts, 5, SenseSettings(restarts=restarts), seed)
        return (contexts @ centroids.T).max(axis=1).sum()

    contexts, _ = blobs([150] * 5, 0.15)
    gains = [fit(10, seed) - fit(1, seed) for seed in range(10)]
    assert min(gains) > -0.1 and max(gains) > 10


@pytest.mark.parametrize("seeding", ["spread", "buckshot"])
@pytest.mark.parametrize(("count", "sizes"), [(0, []), (1, [1]), (3, [3]), (40, [40])])
def test_no_contexts_or_identical_ones_give_no_empty_cluster(seeding, count, sizes):
    contexts = np.tile(np.float32([0, 1]), (count, 1))
    assert cluster_contexts(contexts, 8, SenseSettings(seeding=seeding), 0)[1].tolist() == sizes


def test_a_word_is_clustered_the_same_alone_and_among_others():
    contexts, settings = blobs([40, 40], 0.5)[0], SenseSettings()
    owners, draws = np.repeat([0, 2], [30, 50]), np.uint64([5, 6, 7])
    together = cluster_words(contexts, owners, np.array([3, 2, 4]), settings, draws)
    assert together.owners.tolist() == [0, 0, 0, 2, 2, 2, 2]
    assert (
        together.nearest[30:].tolist() == (contexts[30:] @ together.centroids[3:].T).argmax(axis=1).tolist()
    )
    np.testing.assert_array_equal(together.centroids[3:], cluster_contexts(contexts[30:], 4, settings, 7)[0])


def test_the_layout_puts_each_context_beside_its_own_kind():
    contexts, axes = blobs([30, 20, 10], 0.1)
    points = lay_out(contexts)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(60)
    assert (axes[distances.argmin(axis=1)] == axes).all()


@pytest.mark.parametrize(
    "contexts", [np.ones((0, 4)), np.ones((1, 4)), np.ones((5, 1)), np.eye(2), np.eye(9)]
)
def test_the_layout_stays_in_the_unit_square(contexts):
    points = lay_out(unit_rows(contexts))
    assert points.shape == (len(contexts), 2)
    assert (np.abs(points - 0.5) <= 0.5001).all()
