"""The words of a collection that are most worth studying."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.lexicon.occurrences import find_occurrences
from senseir.lexicon.reader import Lexicon
from senseir.lexicon.word_senses import WordSenses

_SHIFT_CANDIDATES = 3_000
_SHIFT_DOCUMENTS = 5_000  # of one word, which is enough to measure it by


class RankedWord(NamedTuple):
    word: str
    score: float
    senses: WordSenses


def _is_word(spelling: str) -> bool:
    """Numbers, initials and symbols have many uses, but nobody studies their meanings."""
    return not any(map(str.isdigit, spelling)) and (len(spelling) > 2 or not spelling.isascii())


def _by_distinctness(lexicon: Lexicon) -> Iterator[tuple[int, str]]:
    """Yield the id and spelling of each word that has several senses, the most distinct first."""
    if lexicon.snapshot.model is None:
        return
    scores, spellings = lexicon.inventory.distinctness, lexicon.snapshot.model.senses.vocabulary.words
    order: Longs = (-scores).argsort(kind="stable")[: np.count_nonzero(scores)]
    yield from ((word, spellings[word]) for word in order.tolist() if _is_word(spellings[word]))


def ambiguous_words(lexicon: Lexicon, count: int) -> list[RankedWord]:
    scores = lexicon.inventory.distinctness
    ranked = (
        RankedWord(spelling, round(float(scores[word]), 4), WordSenses(lexicon, spelling))
        for word, spelling in _by_distinctness(lexicon)
    )
    return list(islice((row for row in ranked if sum(sense.count > 0 for sense in row.senses) > 1), count))


def shifting_words(lexicon: Lexicon, field: str, count: int) -> list[RankedWord]:
    values, model, scored = lexicon.field_values(field), lexicon.snapshot.model, []
    for word, spelling in islice(_by_distinctness(lexicon), _SHIFT_CANDIDATES):
        assert model is not None
        numbers = lexicon.inventory.sense_numbers(word)
        rate = _SHIFT_DOCUMENTS / max(int(model.senses.tables["document_frequencies"][word]), 1)
        occurrences = find_occurrences(
            lexicon.snapshot, model.lookup.string(word), np.full(len(numbers), rate)
        )
        if score := values.shift(occurrences, numbers):
            scored.append((-round(score, 4), spelling))
    return [RankedWord(word, -score, WordSenses(lexicon, word)) for score, word in sorted(scored)[:count]]
