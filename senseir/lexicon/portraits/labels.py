"""Labels: a few whole words that say what a sense or a topic is, and that do not fit the word's others."""

from itertools import chain

import numpy as np

from senseir.arrays import Doubles, Longs
from senseir.lexicon.occurrences import find_occurrences
from senseir.lexicon.portraits.key_words import RADIUS, Mentions, key_words
from senseir.lexicon.uses import Uses, read_uses
from senseir.senses.tagging.contexts import unit_rows
from senseir.storage.snapshot import Snapshot

_USES, _MOST_WORDS_READ = 100, 1_000_000  # the uses sampled from each group; the tokens read in all
_LABEL_WORDS, _SHORTLIST, _CANDIDATES = 4, 24, 100  # of each group
_MOST_EXCLUSIVE_GROUPS = 8  # more siblings than this may share label words
_SAME_ROOT = 5  # letters
_LEAST_COSINE = 0.02  # labelled senses in a tiny collection have no vectors


def _is_readable(spelling: str) -> bool:
    letters = sum(not (character.isdigit() or character in "._") for character in spelling)
    return letters >= (3 if spelling.isascii() else 2)


def _repeats(spelling: str, other: str) -> bool:
    """Say whether two words are near repeats, such as "indonesia" and "indonesian", whose stems differ."""
    return spelling in other or other in spelling or spelling[:_SAME_ROOT] == other[:_SAME_ROOT]


def _choose(word: int, shortlist: list[int], spellings: list[str]) -> list[int]:
    """Return the first few words that can be read, and that repeat neither the word nor each other."""
    chosen = [word]
    for other in shortlist:
        spelling = spellings[other]
        if _is_readable(spelling) and not any(_repeats(spelling, spellings[own]) for own in chosen):
            chosen.append(other)
            if len(chosen) > _LABEL_WORDS:
                break
    return chosen[1:] or shortlist[:_LABEL_WORDS]


def _rates(mentions: Mentions, groups: Longs, count: int) -> tuple[Longs, Doubles]:
    """Return the words that some group mentions most, and their share of each group's mentions."""
    words, places = np.unique(mentions.words, return_inverse=True)
    cells = groups[mentions.clusters] * len(words) + places
    tally, weighed = (
        np.bincount(cells, weights, count * len(words)).reshape(count, len(words))
        for weights in (None, mentions.weights)
    )
    repeats = weighed * (1 - 0.9 / tally.clip(1))  # a single mention counts for little
    kept = np.unique((-repeats).argsort(axis=1, kind="stable")[:, :_CANDIDATES])
    return words[kept], repeats[:, kept] / np.maximum(weighed.sum(axis=1, keepdims=True), 1)


def sample_uses(snapshot: Snapshot, word: int, groups: Longs, documents: Longs) -> Uses:
    """Return up to _USES uses of each group, spread over its documents."""
    assert snapshot.model is not None
    rates = _USES / np.bincount(groups, documents).clip(1)[groups]
    found = find_occurrences(snapshot, snapshot.model.lookup.string(word), rates).shuffled()
    uses = read_uses(snapshot, word, found.sample(len(found.keys), _MOST_WORDS_READ))
    uses = uses.where(uses.clusters < len(groups)).in_turns()
    own = groups[uses.clusters]
    order = own.argsort(kind="stable")
    return uses.where(order[np.arange(len(own)) - own[order].searchsorted(own[order]) < _USES])


def label_groups(
    snapshot: Snapshot, word: int, groups: Longs, documents: Longs, parents: Longs
) -> dict[int, str]:
    """Return a label for each number in `groups`. Groups with the same parent are siblings.

    The arrays are by cluster, and `documents` counts each one's live documents.
    A label's words are often key words of the group's documents, seldom of its siblings', and lie close to
    its sense vector. All are taken from live documents, so a group that has none gets an empty label.
    """
    assert snapshot.model is not None
    model = snapshot.model.senses
    numbers, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    uses = sample_uses(snapshot, word, groups, documents)
    candidates, rates = _rates(key_words(model, uses), groups, len(numbers))
    members = (groups == np.arange(len(numbers))[:, None]) * documents
    vectors = unit_rows(model.word_vectors.take(candidates, axis=0, mode="clip"))
    scores = rates * np.maximum(unit_rows(members @ model.sense_vectors(word)) @ vectors.T, _LEAST_COSINE)
    scores *= scores / np.maximum(scores.sum(axis=0), 1e-30)
    scores *= np.log1p(model.tables["document_frequencies"][candidates])  # more people know a commoner word
    for parent in np.unique(parents):
        siblings = np.flatnonzero(parents[firsts] == parent)
        if 1 < len(siblings) <= _MOST_EXCLUSIVE_GROUPS:
            # Only the sibling with a word's highest score keeps it, scored by its lead over the runner-up.
            own = scores[siblings]
            leads = (own - np.sqrt(own * np.sort(own, axis=0)[-2])).clip(0)
            scores[siblings] = np.where(leads.any(axis=1, keepdims=True), leads, own)
    labels = {}
    for number, row in zip(numbers.tolist(), scores, strict=True):
        scored = np.flatnonzero(row)
        shortlist = candidates[scored[(-row[scored]).argsort(kind="stable")[:_SHORTLIST]]]
        labels[number] = _choose(word, shortlist.tolist(), model.vocabulary.words)
    spellings = uses.spellings(snapshot, np.fromiter(chain(*labels.values()), np.int64), RADIUS)
    return {number: ", ".join(spellings[own] for own in words) for number, words in labels.items()}
