import random
from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest

from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import InMemory
from senseir.senses.induction import grouping, overlap, sharpening
from senseir.senses.induction.cue_counts import count_cues, number_cues
from senseir.senses.induction.training import train
from senseir.senses.induction.weights import WEIGHTS
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.tagging.cues import COLUMNS, CUE_WEIGHTS, FIRST_CASE, KEYS, NO_CUE, SLOTS
from senseir.text.strings import frozen


def about(topic, chance, count=9):
    return " ".join(f"t{topic}w{chance.randrange(12)}" for _ in range(count))


def learn(phrases, **settings):
    """Each phrase has a topic of its own. Return a function from a text to its senses of "seal"."""
    chance = random.Random(0)
    texts = [
        f"{about(topic, chance)} {phrase} {about(topic, chance)}"
        for topic, phrase in enumerate([*phrases, *[""] * 10])
        for _ in range(150)
    ]
    vocabulary, batch = tokenize(texts)
    model, word = (
        train(vocabulary, InMemory([batch]), SenseSettings(**settings)),
        vocabulary.terms.index("seal"),
    )

    def senses(text):
        _, new = tokenize([text], vocabulary=vocabulary)
        return model.cluster_senses[model.clusters_of(word)][model.tag(new)[new.words == word]].tolist()

    return senses


@pytest.mark.parametrize(
    ("one", "other"), [("seal", "Seal"), ("seal", "sealed"), ("seal of", "seal by")], ids=str
)
def test_case_inflection_or_a_neighbour_decides_where_the_topic_does_not(one, other):
    chance = random.Random(1)
    senses = learn([one, other], function_word_percent=0)
    [first], [second] = (
        senses(f"{about(n, chance)} {phrase} {about(n, chance)}") for n, phrase in enumerate([one, other])
    )
    assert first != second
    elsewhere = [about(topic, chance) for topic in range(2, 12)]
    assert {sense for text in elsewhere for sense in senses(f"{text} {one} {text}")} == {first}
    assert {sense for text in elsewhere for sense in senses(f"{text} {other} {text}")} == {second}


def test_an_occurrence_keeps_the_sense_of_its_collocation_among_others():
    chance, senses = random.Random(1), learn(["grey seal pups", "Great Seal of"])
    animal, again, emblem = senses(
        f"grey seal pups {about(5, chance)} grey seal pups and the Great Seal of it"
    )
    assert animal == again != emblem


def test_a_numeral_has_one_sense_and_distinctness_marks_the_words_with_several():
    chance = random.Random(0)
    texts = [
        f"{about(n % 12, chance)} {'39 seal' * (n % 12 < 2)} {about(n % 12, chance)}" for n in range(1_200)
    ]
    vocabulary, batch = tokenize(texts)
    model = train(vocabulary, InMemory([batch]), SenseSettings())
    counts = [
        len(set(model.cluster_senses[model.clusters_of(word)])) for word in range(len(vocabulary.terms))
    ]
    assert counts[vocabulary.terms.index("39")] == 1
    assert ((model.distinctness > 0) == (np.array(counts) > 1)).all()


def random_uses(count, clusters, dimensions=64, seed=0):
    """Return contexts, cues, the recurring ones, each use's cluster, and the counts of the cues in those."""
    chance, scratch = np.random.default_rng(seed), np.zeros(KEYS, np.int32)
    own = chance.permutation(count).astype(np.int32) % clusters
    contexts = unit_rows(chance.standard_normal((count, dimensions)) + 3 * np.eye(3, dimensions)[own % 3])
    cues = chance.choice([*range(25), NO_CUE], (count, COLUMNS)).astype(np.uint16)
    cues[:, 1] = FIRST_CASE + chance.integers(0, 3, count)
    recurring = number_cues(cues, scratch)
    assert not scratch.any()
    return contexts, cues, recurring, own, count_cues(recurring, own, clusters)


def cue_views(dimensions=64):
    vocabulary, _ = tokenize([" ".join(f"word{n}" for n in range(25)), "the " * 5_000])
    vectors = np.random.default_rng(0).integers(-127, 128, (26, dimensions), np.int8)
    vectors[-1] = 0
    return overlap.cue_views(vocabulary, frozen(vectors))


@pytest.mark.parametrize(("count", "dimensions"), [(3, 64), (18, 128)])
def test_overlaps_are_sums_over_pairs_of_different_uses(count, dimensions):
    contexts, cues, _, clusters, _ = uses = random_uses(60, count, dimensions)
    views, expected = cue_views(dimensions), np.zeros((3, count, count))
    topics = unit_rows(unit_rows(views.word_vectors.take(cues[:, 6:8], axis=0, mode="clip")).sum(axis=1))
    for one, other in permutations(range(60), 2):
        cell = expected[:, clusters[one], clusters[other]]
        cell[:2] += contexts[one] @ contexts[other], topics[one] @ topics[other]
        for column in (2, 3):
            if (cue := int(cues[one, column])) == cues[other, column] != NO_CUE:
                cell[2] += views.weights[cue] / np.sqrt(1 + np.mean(cues[:, column] == cue) / 0.02)
    found = overlap.overlaps(*uses, count, views).overlap[:, :, :count]
    wanted = [overlap.TOPIC, overlap.NEIGHBOUR_TOPIC, overlap.ADJACENT]
    np.testing.assert_allclose(found[wanted], expected, atol=1e-4)
    assert expected[2].any()


def plain_traits(sums, one, other):
    """Return the traits of two groups, from their (views, 2, 2) overlaps and their sizes."""
    across = sums[:, 0, 1] / (one * other)
    left, right = (sums[:, n, n].clip(0) / max(size * (size - 1), 1) for n, size in enumerate((one, other)))
    within, prior = np.maximum(np.sqrt(left * right), across), 0.1 / np.sqrt(one * other)
    likenesses = [
        *across[:2] / (within[:2] + 0.01),
        sums[2, 0, 1] / np.sqrt(sums[2, 0, 0] * sums[2, 1, 1]),
        *(across[3:5] + 0.01) / (within[3:5] + 0.01),
        *(across[5:] + 0.03 * prior) / (within[5:] + prior),
        np.sqrt(max(left[5], right[5])),
    ]
    smaller = min(one, other)
    return [*np.log(np.maximum(likenesses, 0) + 0.1), np.log(smaller / 50), np.sqrt(50 / smaller), 1]


@pytest.mark.parametrize(("uses", "count"), [(200, 5), (62, 18), (400, 35)])
def test_the_likeliest_pair_of_groups_merges_first_unless_one_is_tiny(uses, count):
    groups = overlap.overlaps(*random_uses(uses, count), count, cue_views())
    sums, sizes, members = (
        groups.overlap[:, :, :count].astype(float),
        groups.sizes[:count].copy(),
        np.eye(count),
    )

    def score(pair):
        rows = members[list(pair)]
        traits = plain_traits(rows @ sums @ rows.T, *rows @ sizes)
        return traits @ WEIGHTS.same_sense + 1_000 * (min(rows @ sizes) < 4)

    for kept, merged, _ in grouping.merge_all(groups, WEIGHTS.same_sense)[0]:
        best = max(map(score, combinations(np.flatnonzero(members.any(axis=1)), 2)))
        assert kept < merged and score((kept, merged)) == pytest.approx(best, abs=1e-3)
        members[kept], members[merged] = members[kept] + members[merged], 0
    assert members[0].all()


@pytest.mark.parametrize("count", [3, 20])
def test_sharpening_judges_each_use_without_its_own_context_and_cues(count):
    contexts, cues, recurring, clusters, counts = random_uses(150, count)
    before, members = clusters.copy(), np.eye(count)[clusters]
    sharpening.sharpen(contexts, recurring, np.full(2**16, 2, np.float32), clusters, counts, count)
    np.testing.assert_array_equal(counts[1:], count_cues(recurring, clusters, count)[1:])
    keys = [[(slot, cue) for slot, cue in zip(SLOTS, row, strict=True)] for row in cues.tolist()]
    for use, context in enumerate(contexts):
        sums = members.T @ contexts - np.outer(members[use], context)
        scores = 6 * (sums @ context) / np.sqrt((sums**2).sum(axis=1) + 1)
        now = [*clusters[:use], -1, *before[use + 1 :]]
        seen = Counter((key, cluster) for row, cluster in zip(keys, now, strict=True) for key in row)
        for key, weight in zip(keys[use], CUE_WEIGHTS, strict=True):
            others = np.array([seen[key, cluster] for cluster in range(count)]) * (key[1] != NO_CUE)
            scores += weight * np.log1p(others * 150 / (members.sum(axis=0) + 2) / 2)
        assert scores[clusters[use]] > scores.max() - 0.25  # the kernel's logarithm is a rough one
    assert (clusters != before).any()
