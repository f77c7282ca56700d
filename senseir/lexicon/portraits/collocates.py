"""The words that stand near a sense far more often than chance would put them there."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.lexicon.uses import Uses
from senseir.senses.corpus import UNKNOWN
from senseir.senses.model import SenseModel
from senseir.storage.snapshot import Snapshot
from senseir.text.gaps import SENTENCE

_RADIUS = 4  # tokens, within the sentence
_COLLOCATES = 8
_SIGNIFICANT = 10.83  # the log-likelihood ratio at p = 0.001


class Collocate(NamedTuple):
    word: str
    uses: int  # that have it nearby, among those sampled
    score: float  # the log-likelihood ratio (Dunning 1993)


def collocates(snapshot: Snapshot, model: SenseModel, uses: Uses) -> list[Collocate]:
    """Return the strongest collocates. Each must be in two documents, unless all uses are in one."""
    windows = uses.windows(_RADIUS, SENTENCE)
    is_content = (windows != UNKNOWN) & ~model.tables["is_stop"][windows]
    is_content &= windows != uses.batch.words[uses.positions, None]

    def tally(groups: Longs) -> tuple[Longs, ...]:
        """Return the nearby words, and how many of these groups of uses have each."""
        pairs = np.unique((groups[:, None] << 32 | windows)[is_content])
        return np.unique(pairs & 0xFFFFFFFF, return_counts=True)

    (words, seen), documents = tally(np.arange(len(windows))), tally(uses.documents)[1]
    rates = model.tables["frequencies"][words] / model.tables["totals"][1]
    expected = np.count_nonzero(windows != UNKNOWN) * rates
    scores = 2 * (seen * np.log(seen / expected) - seen + expected)
    is_spread = (documents > 1) | (len(set(uses.documents.tolist())) == 1)
    rows = np.flatnonzero((seen > np.maximum(expected, 1)) & is_spread & (scores >= _SIGNIFICANT))
    rows = rows[(-scores[rows]).argsort(kind="stable")[:_COLLOCATES]]
    spellings = uses.spellings(snapshot, words[rows], _RADIUS)
    return [Collocate(spellings[words[row]], int(seen[row]), round(float(scores[row]), 1)) for row in rows]
