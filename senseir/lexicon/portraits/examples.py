"""Choosing the few uses that show a sense best."""

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.lexicon.concordance.excerpts import cut_excerpts
from senseir.lexicon.matches import token_facts
from senseir.lexicon.portraits.set_phrases import SetPhrase
from senseir.lexicon.uses import Uses
from senseir.senses.tagging.contexts import unit_rows
from senseir.storage.segment.tokens import TITLE_FIELD
from senseir.storage.snapshot import Snapshot

_NEW_PHRASE = 0.2  # the gain from showing a set phrase that no earlier example has
_REPETITION = 0.5  # the cost of resembling an earlier example, against the gain from being typical


def choose_examples(
    snapshot: Snapshot, word: int, clusters: Bools, uses: Uses, phrases: list[SetPhrase], count: int
) -> Longs:
    """Return the rows of uses that are close to these clusters, far from the word's others, and varied.

    This is maximal marginal relevance. Titles, short lines and second uses from a document lose points.
    """
    assert snapshot.model is not None
    model, (lefts, words, rights, _) = snapshot.model.senses, cut_excerpts(snapshot, uses.matches)
    lines = list(map("".join, zip(lefts, words, rights, strict=True)))
    contexts, vectors = model.contexts(uses.batch, uses.positions), model.sense_vectors(word)
    in_phrase = np.zeros((len(phrases), len(lines)), np.bool_)
    for marks, phrase in zip(in_phrase, phrases, strict=True):
        marks[phrase.rows] = True
    centre = unit_rows(model.cluster_sizes[model.clusters_of(word)] * clusters @ vectors)
    scores = contexts @ centre - 0.5 * (contexts @ vectors[~clusters].T).max(axis=1, initial=0)
    scores += [min(len(left), len(right), 40) / 200 for left, right in zip(lefts, rights, strict=True)]
    scores -= token_facts(snapshot, *uses.matches[:2]).fields >> 1 == TITLE_FIELD
    resemblance = np.zeros(len(lines))
    chosen: list[int] = []
    while len(chosen) < count and np.isfinite(scores).any():
        best = int((scores - _REPETITION * resemblance + _NEW_PHRASE * in_phrase.any(axis=0)).argmax())
        in_phrase = in_phrase[~in_phrase[:, best]]
        chosen.append(best)
        resemblance = np.maximum(resemblance, contexts @ contexts[best])
        scores -= uses.documents == uses.documents[best]
        scores[[line == lines[best] for line in lines]] = -np.inf
    return np.array(chosen, np.int64)
