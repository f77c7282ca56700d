import random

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


def test_at_most_eight_senses_are_shown(build):
    shown = topics_by_sense(build(documents(["set"] * 11)), "set")
    assert 1 < len(shown) <= MOST_SENSES == 8
    assert set().union(*shown) == set(range(11))


def test_a_very_rare_use_gets_no_sense_of_its_own(build):
    assert len(build(documents(["seal"] * 3, [200, 200, 3])).senses("seal")) == 2
