"""Evidence from what the best of the first results have in common (pseudo-relevance feedback).

Each feedback document votes for its words. Near copies would lift one another above any better document, so
a near copy's votes count for as little as a document's own.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Ints, Longs
from senseir.compiled import inner_kernel, signed, trailing_zeros, unsigned, view_kernel
from senseir.search.evidence import EXACTNESS, FEEDBACK_WEIGHT, SHARED, TOPIC
from senseir.search.rescoring.excerpts import FIRST_KEY, Excerpt
from senseir.search.rescoring.keys import AXES, KeyedWords
from senseir.search.rescoring.queries import KEY, Query
from senseir.search.rescoring.vectors import dot

FEEDBACK_DOCUMENTS = 8
SHARPNESS = 2  # the softmax over feedback documents is steeper than the fitted odds
LEAST_LOG_WEIGHT = -6  # keeps the other documents' votes from being lost in rounding
LEAST_RARITY = 0.25  # so that the few words of a short document do not count as a full agreement
DISTINCT, COPY = 0.35, 0.65  # shares of rarity in common, between which a vote fades out
OWN_WEIGHT, TITLE_WEIGHT = 0.3, 0.4  # of the votes with the document's own, and of those for its title
BALLOTS = 64  # the bits of a machine word. Further feedback documents share them

WORD_KEY, WORD_FORM, COUNT = range(3)
"""The columns of Bags.words."""

FIRST_WORD, TITLE_END = range(2)
"""The columns of Bags.bounds."""


class Bags(NamedTuple):
    """The distinct words of some excerpts, without the query's."""

    words: Ints
    bounds: Longs  # by excerpt, and one more row for the end
    directions: Floats  # each excerpt's unit vector in the word space


class Voters(NamedTuple):
    """The feedback documents. Each has a *ballot*: its row here, and its bit in KeyedWords.ballots."""

    weights: Floats
    rarities: Floats  # the sum over its words
    directions: Floats
    overlaps: Floats  # a scratch buffer


@view_kernel
def empty_voters() -> Voters:
    rows = np.empty((3, BALLOTS), np.float32)
    return Voters(rows[0], rows[1], np.empty((BALLOTS, AXES), np.float32), rows[2])


@inner_kernel
def fill_bag(query: Query, excerpt: Excerpt, parts: int, counts: Ints, bags: Bags, bag: int) -> None:
    """List an excerpt's distinct words, those of its title first. `counts` is a buffer of zeros by key."""
    keys, forms, in_title = excerpt.keys, excerpt.key_forms, excerpt.parts[1, FIRST_KEY]
    for word in range(len(query.words)):
        counts[query.words[word, KEY]] = 1
    words, end = bags.words, bags.bounds[bag, FIRST_WORD]
    for first, last in ((0, in_title), (in_title, excerpt.parts[parts, FIRST_KEY])):
        bags.bounds[bag, TITLE_END] = end
        for place in range(unsigned(first), unsigned(last)):
            words[unsigned(end), WORD_KEY], words[unsigned(end), WORD_FORM] = keys[place], forms[place]
            end += counts[unsigned(keys[place])] == 0
            counts[unsigned(keys[place])] += 1
    bags.bounds[bag + 1, FIRST_WORD] = end
    for place in range(unsigned(bags.bounds[bag, FIRST_WORD]), unsigned(end)):
        key = unsigned(words[place, WORD_KEY])
        words[place, COUNT], counts[key] = counts[key], 0
    for word in range(len(query.words)):
        counts[query.words[word, KEY]] = 0


@inner_kernel
def choose_feedback(scores: Floats, weights: Floats) -> None:
    """Weight the best few documents by a softmax of their scores, so that a clear top hit dominates."""
    top, total = np.float32(0), 0.0
    for hit in range(len(scores)):
        weights[hit] = 0
    for rank in range(min(FEEDBACK_DOCUMENTS, len(scores))):
        best = -1
        for hit in range(len(scores)):
            if weights[hit] == 0 and (best < 0 or scores[hit] > scores[best]):
                best = hit
        top = top if rank else scores[best]
        weights[best] = np.exp(max(SHARPNESS * (scores[best] - top), LEAST_LOG_WEIGHT))
        total += weights[best]
    for hit in range(len(scores)):
        weights[hit] /= total


@inner_kernel
def cast_votes(bags: Bags, weights: Floats, keyed: KeyedWords, voters: Voters) -> int:
    """Let each bag that has a weight vote for its words. Return the number of ballots that are in use."""
    count = 0
    for bag in range(len(weights)):
        if weights[bag]:
            ballot, is_shared = count % BALLOTS, count >= BALLOTS
            voters.weights[ballot] = weights[bag] + (voters.weights[ballot] if is_shared else 0)
            voters.rarities[ballot] = 0
            for place in range(bags.bounds[bag, FIRST_WORD], bags.bounds[bag + 1, FIRST_WORD]):
                keyed.ballots[bags.words[place, WORD_KEY]] |= unsigned(1) << unsigned(ballot)
                voters.rarities[ballot] += keyed.rarities[bags.words[place, WORD_KEY]]
            for axis in range(AXES):
                voters.directions[ballot, axis] = bags.directions[bag, axis]
            count += 1
    return min(count, BALLOTS)


@inner_kernel
def clear_votes(bags: Bags, weights: Floats, keyed: KeyedWords) -> None:
    for bag in range(len(weights)):
        for place in range(
            bags.bounds[bag, FIRST_WORD], bags.bounds[bag + 1, FIRST_WORD] if weights[bag] else 0
        ):
            keyed.ballots[bags.words[place, WORD_KEY]] = 0


@inner_kernel
def _count_overlaps(words: Ints, keyed: KeyedWords, overlaps: Floats) -> float:
    """Write the summed rarity of the words shared with each voter, and return the sum for all words."""
    total = np.float32(0)
    for ballot in range(len(overlaps)):
        overlaps[ballot] = 0
    for place in range(len(words)):
        key = unsigned(words[place, WORD_KEY])
        rarity, ballots = keyed.rarities[key], keyed.ballots[key]
        total += rarity
        while ballots:
            overlaps[signed(trailing_zeros(ballots))] += rarity
            ballots &= ballots - unsigned(1)
    return float(total)


@inner_kernel
def _weigh_bag(
    bags: Bags,
    bag: int,
    keyed: KeyedWords,
    voters: Voters,
    count: int,
    is_marked: bool,
    evidence: Floats,
) -> None:
    """Compare one bag with `count` voters. A near copy of a document that the user marked keeps its votes."""
    first, overlaps = bags.bounds[bag, FIRST_WORD], voters.overlaps[:count]
    own_rarity = _count_overlaps(bags.words[first : bags.bounds[bag + 1, FIRST_WORD]], keyed, overlaps)
    usual, others, votes, topic, heard = LEAST_RARITY, 1e-4, 0.0, 0.0, unsigned(0)
    for ballot in range(count):
        likeness = overlaps[ballot] / max(own_rarity, voters.rarities[ballot], 1e-9)
        fading = 1.0 if is_marked else min(max((COPY - likeness) / (COPY - DISTINCT), 0.0), 1.0)
        weight = voters.weights[ballot] * fading
        usual += voters.weights[ballot] * voters.rarities[ballot]
        others, votes = others + weight, votes + weight * overlaps[ballot]
        topic += weight * dot(bags.directions[bag], voters.directions[ballot])
        heard |= unsigned(fading > 0) << unsigned(ballot)
    _count_overlaps(bags.words[first : bags.bounds[bag, TITLE_END]], keyed, overlaps)
    for_title = 0.0
    for ballot in range(count):
        for_title += voters.weights[ballot] * overlaps[ballot] * (heard >> unsigned(ballot) & unsigned(1))
    with_own = votes + evidence[FEEDBACK_WEIGHT] * own_rarity
    evidence[TOPIC] = max(topic, 0.0) / others
    evidence[SHARED] = (
        np.sqrt(votes / others / usual)
        + OWN_WEIGHT * np.sqrt(with_own / usual)
        + TITLE_WEIGHT * np.sqrt(min(for_title / others, 1.0))
    )


@inner_kernel
def weigh_feedback(
    bags: Bags, first_bag: int, keyed: KeyedWords, voters: Voters, count: int, is_marked: bool,
    trust: float, block: Floats,
) -> None:  # fmt: skip
    """Fill in TOPIC and SHARED for a block of candidates, whose bags start at `first_bag`."""
    for place, evidence in enumerate(block):
        _weigh_bag(bags, first_bag + place, keyed, voters, count, is_marked, evidence)
        evidence[TOPIC] *= trust * evidence[EXACTNESS]
        evidence[SHARED] *= trust * evidence[EXACTNESS]
