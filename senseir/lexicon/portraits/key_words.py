"""The words around a sample of a word's uses, from which its senses are labelled."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Doubles, Longs
from senseir.lexicon.uses import Uses
from senseir.senses.burstiness import burstiness
from senseir.senses.corpus import UNKNOWN
from senseir.senses.model import SenseModel
from senseir.text.forms import CASE, LOWER
from senseir.text.gaps import PUNCTUATION, SENTENCE, SPACE

RADIUS = 40  # tokens
_PHRASE_RADIUS, _NEIGHBOUR_SALIENCE = 2, 2.0  # a word this close counts as so many times more salient
_KEY_WORDS = 12  # of each use
_NAME_WEIGHT, _DESCRIPTION_WEIGHT = 0.5, 3.0  # against 1 for another key word


class Mentions(NamedTuple):
    """A row for each key word of each sampled use: the word, the use's cluster, and a weight."""

    words: Longs
    clusters: Longs
    weights: Doubles


def _describing_places(is_content: Bools, is_stop: Bools, cases: Bytes, breaks: Bytes) -> Bools:
    """Mark where texts say what a thing is: "planet Mercury", "mercury is a metal", "metals such as mercury".

    The patterns are of stop words and case alone, so they need no list for each language.
    """
    middle, places = RADIUS, np.zeros_like(is_content)
    places[:, middle - 1] = (cases[:, middle] != LOWER) & (breaks[:, middle] == SPACE)
    is_link = is_stop & (breaks < SENTENCE)  # a stop word that continues the sentence
    places[:, middle - 3] = is_link[:, middle - 2 : middle].all(axis=1) & (breaks[:, middle] < SENTENCE)
    follows = is_link[:, middle + 1 : middle + 3].all(axis=1)
    for place in range(middle + 3, middle + 6):
        follows &= is_content[:, place] & (breaks[:, place] < PUNCTUATION)
        places[:, place] = follows
    return np.asarray(places & is_content & (cases == LOWER))


def key_words(model: SenseModel, uses: Uses) -> Mentions:
    """Return the most salient words near each use, and those that stand where a description would.

    A salient word is repeated there, rare elsewhere, and bursty. A name says less than a common noun does.
    """
    words, batch = uses.surroundings(RADIUS), uses.batch
    places = uses.positions[:, None] + np.arange(-RADIUS, RADIUS + 1)
    cases = batch.shapes.take(places, mode="clip") & np.uint8(CASE)
    breaks = batch.breaks.take(places, mode="clip")
    is_stop = model.tables["is_stop"][words] & (words != UNKNOWN)
    is_content = (words != words[:, [RADIUS]]) & (words != UNKNOWN) & ~is_stop
    keys = (np.arange(len(words))[:, None] << 32 | words)[is_content]
    pairs, of_token, counts = np.unique(keys, return_inverse=True, return_counts=True)
    rows, found = pairs >> 32, pairs & 0xFFFFFFFF
    frequencies, documents = (model.tables[name][found] for name in ("frequencies", "document_frequencies"))
    idf = np.log((model.tables["totals"][0] + 1) / np.maximum(documents, 1))
    salience = (1 + np.log(counts)) * idf * burstiness(frequencies, documents) * (documents > 1)
    in_phrase = uses.windows(_PHRASE_RADIUS, PUNCTUATION) != UNKNOWN
    neighbours = np.pad(in_phrase, [(0,), (RADIUS - _PHRASE_RADIUS,)])
    salience[of_token[neighbours[is_content]]] *= _NEIGHBOUR_SALIENCE
    order = np.lexsort([-salience, rows])
    weights = np.zeros(len(pairs))
    weights[order[np.arange(len(rows)) - rows.searchsorted(rows) < _KEY_WORDS]] = 1
    is_name = (cases != LOWER) & (breaks < SENTENCE)
    weights[np.bincount(of_token, is_name[is_content], len(pairs)) == counts] *= _NAME_WEIGHT
    is_description = _describing_places(is_content, is_stop, cases, breaks)
    weights[of_token[is_description[is_content]]] = _DESCRIPTION_WEIGHT
    kept = np.flatnonzero(weights)
    return Mentions(found[kept], uses.clusters[rows[kept]], weights[kept])
