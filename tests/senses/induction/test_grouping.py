import random
from itertools import permutations

import numpy as np

from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.induction.collocations import shared_neighbours
from senseir.senses.induction.grouping import MOST_SENSES


def documents(phrases, sizes=None):
    """Each topic has twelve words of its own, and one phrase."""
    chance = random.Random(0)
    return [
        {"id": f"{topic}-{number}", "topic": topic, "text": f"{before} {phrase} {after}"}
        for topic, phrase in enumerate(phrases)
        for number in range(sizes[topic] if sizes else 60)
        for before, after in [[" ".join(f"t{topic}w{chance.randrange(12)}" for _ in range(9)) for _ in "ab"]]
    ]


def topics_by_sense(index, word):
    senses = index.senses(word)
    return [{line.fields["topic"] for line in senses.lines(sense.number)} for sense in senses]


def test_a_word_with_the_same_neighbours_in_every_topic_has_one_sense(build):
    index = build(documents(["early modern century ended abruptly"] * 4 + [""] * 30, [60] * 4 + [40] * 30))
    assert topics_by_sense(index, "century") == [{0, 1, 2, 3}]


def test_topics_are_grouped_by_their_neighbours_and_the_commonest_sense_is_first(build):
    money, river = "large central bank lends freely", "steep muddy bank slid down"
    index = build(documents([river, money, money, river, money] + [""] * 30, [60] * 5 + [40] * 30))
    assert topics_by_sense(index, "bank") == [{1, 2, 4}, {0, 3}]


def test_at_most_six_senses_are_shown(build):
    shown = topics_by_sense(build(documents(["set"] * 9)), "set")
    assert 1 < len(shown) <= MOST_SENSES == 6
    assert set().union(*shown) == set(range(9))


def test_a_very_rare_use_gets_no_sense_of_its_own(build):
    assert len(build(documents(["seal"] * 3, [200, 200, 6])).senses("seal")) == 2


def test_shared_neighbours_are_summed_over_pairs_of_different_uses_in_any_order():
    chance = np.random.default_rng(0)
    neighbours = chance.integers(0, 40, (50, 4)).astype(np.uint16)
    clusters = chance.choice([0, 1, 2, NO_CLUSTER], 50).astype(np.uint8)
    weights, space = chance.random(40) * (np.arange(40) > 3), np.zeros(40, np.int32)
    expected, tagged = np.zeros((3, 3)), np.flatnonzero(clusters != NO_CLUSTER)
    for one, other in permutations(tagged, 2):
        for slot in np.flatnonzero(neighbours[one] == neighbours[other]):
            word = neighbours[one, slot]
            damping = np.sqrt(1 + np.count_nonzero(neighbours[tagged, slot] == word) / 50 / 0.02)
            expected[clusters[one], clusters[other]] += weights[word] * (0.4, 1, 1, 0.4)[slot] / damping
    shared = shared_neighbours(neighbours, clusters, 3, weights, space)
    np.testing.assert_allclose(shared, expected, rtol=0.01)
    assert (
        shared == shared_neighbours(neighbours[::-1].copy(), clusters[::-1].copy(), 3, weights, space)
    ).all()
