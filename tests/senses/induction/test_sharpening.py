import random
from itertools import permutations

import numpy as np
import pytest

from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import InMemory
from senseir.senses.induction import overlap
from senseir.senses.induction.clustering import sum_contexts
from senseir.senses.induction.cue_counts import count_cues, number_cues
from senseir.senses.induction.training import train
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.contexts import unit_rows
from senseir.senses.tagging.cues import COLUMNS, CUE_BITS, KEYS, NO_CUE, SLOTS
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


def test_overlaps_are_sums_over_pairs_of_different_uses():
    chance, scratch = np.random.default_rng(0), np.zeros(KEYS, np.int32)
    contexts, clusters = unit_rows(chance.standard_normal((30, 8), np.float32)), chance.integers(0, 3, 30)
    cues = chance.choice([*range(25), NO_CUE], (30, COLUMNS)).astype(np.uint16)
    vocabulary, _ = tokenize([" ".join(f"word{n}" for n in range(25)), "the " * 5_000])
    views = overlap.cue_views(vocabulary, frozen(np.zeros((1, 8), np.int8)))
    recurring = number_cues(cues, scratch)
    sums, sizes = sum_contexts(contexts, clusters, 3)
    found = overlap.overlaps(
        sums, sizes, clusters, cues, recurring, count_cues(recurring, clusters, 3), views
    )
    expected = np.zeros((2, 3, 3))
    for one, other in permutations(range(30), 2):
        expected[0, clusters[one], clusters[other]] += contexts[one] @ contexts[other]
        for column in (2, 3):
            if (cue := int(cues[one, column])) == cues[other, column] != NO_CUE:
                damping = np.sqrt(1 + np.mean(cues[:, column] == cue) / 0.02)
                expected[1, clusters[one], clusters[other]] += (
                    views.weights[SLOTS[column] << CUE_BITS | cue] / damping
                )
    np.testing.assert_allclose(found[[overlap.TOPIC, overlap.ADJACENT]], expected, atol=1e-4)
    assert expected[1].all() and not scratch.any()
