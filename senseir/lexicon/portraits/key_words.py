"""The words around a sample of a word's uses, from which its senses are labelled."""

import numpy as np

from senseir.lexicon.uses import Uses
from senseir.senses.burstiness import burstiness
from senseir.senses.corpus import UNKNOWN
from senseir.senses.induction.labels import Mentions
from senseir.senses.model import SenseModel

_RADIUS = 40  # tokens
_KEY_WORDS = 8  # of each use


def key_words(model: SenseModel, uses: Uses) -> Mentions:
    """Return the most salient words near each use: repeated there, rare elsewhere, and bursty."""
    words = uses.surroundings(_RADIUS)
    words[(words == words[:, [_RADIUS]]) | model.tables["is_stop"][words]] = UNKNOWN
    pairs, counts = np.unique(
        (np.arange(len(words))[:, None] << 32 | words)[words != UNKNOWN], return_counts=True
    )
    rows, found = pairs >> 32, pairs & 0xFFFFFFFF
    frequencies, documents = (model.tables[name][found] for name in ("frequencies", "document_frequencies"))
    idf = np.log((model.tables["totals"][0] + 1) / np.maximum(documents, 1))
    salience = (1 + np.log(counts)) * idf * burstiness(frequencies, documents) * (documents > 1)
    order = np.lexsort([-salience, rows])
    best = order[np.arange(len(rows)) - rows.searchsorted(rows) < _KEY_WORDS]
    return Mentions(found[best], uses.clusters[rows[best]])
