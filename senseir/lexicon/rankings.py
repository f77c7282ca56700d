"""The words of a collection that are most worth studying."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from senseir.lexicon.distinctness import ranked_words
from senseir.lexicon.occurrences import find_occurrences
from senseir.lexicon.reader import Lexicon
from senseir.lexicon.word_senses import WordSenses

_SHIFT_CANDIDATES = 3_000
_SHIFT_DOCUMENTS = 5_000  # sampled for each word


class RankedWord(NamedTuple):
    word: str
    score: float
    senses: WordSenses


def _by_distinctness(lexicon: Lexicon) -> Iterator[int]:
    """Yield the id of each word that visible documents use in several senses, the most distinct first."""
    if lexicon.snapshot.model is not None:
        words = ranked_words(lexicon.inventory.distinctness, lexicon.snapshot.model.senses.vocabulary.words)
        yield from (word for word in words if len(lexicon.inventory.used_senses(word)) > 1)


def _ranked(lexicon: Lexicon, word: int, score: float) -> RankedWord:
    spelling = lexicon.inventory.spelling(word)
    return RankedWord(spelling, round(score, 4), WordSenses(lexicon, spelling))


def ambiguous_words(lexicon: Lexicon, count: int) -> list[RankedWord]:
    scores = lexicon.inventory.distinctness
    return [_ranked(lexicon, word, float(scores[word])) for word in islice(_by_distinctness(lexicon), count)]


def shifting_words(lexicon: Lexicon, field: str, count: int) -> list[RankedWord]:
    values, model, scored = lexicon.field_values(field), lexicon.snapshot.model, []
    for word in islice(_by_distinctness(lexicon), _SHIFT_CANDIDATES):
        assert model is not None
        numbers = lexicon.inventory.sense_numbers(word)
        rate = _SHIFT_DOCUMENTS / max(int(model.senses.tables["document_frequencies"][word]), 1)
        rates = np.full(len(numbers), rate)
        occurrences = find_occurrences(lexicon.snapshot, model.lookup.string(word), rates)
        if score := values.shift(occurrences, numbers):
            scored.append((-score, word))
    return [_ranked(lexicon, word, -score) for score, word in sorted(scored)[:count]]
