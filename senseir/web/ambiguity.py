"""Which words are most worth a choice of sense."""

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.search.reader import Reader
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows

_COMMON_WORDS, _CANDIDATES = 5_000, 600
_SHORTEST_WORD = 4  # shorter ones are mostly symbols and abbreviations


def _burstiness(model: SenseModel, words: Longs) -> Floats:
    """The share of uses that repeat the word in a document: high for subjects, low for general words."""
    uses, documents = (model.tables[name][words] for name in ("frequencies", "document_frequencies"))
    repeats: Floats = 1 - documents / (uses + 1)
    return repeats


def ambiguity(reader: Reader, word: int) -> float:
    """Grows with the distance between the senses of two random uses. It is 0 for a word with one sense."""
    numbers = reader.inventory.sense_numbers(word)
    senses = np.unique(numbers)
    if reader.snapshot.model is None or len(senses) < 2:
        return 0.0
    model = reader.snapshot.model.senses
    sizes = (numbers == senses[:, None]) * model.cluster_sizes[model.clusters_of(word)]
    centres = unit_rows(sizes @ model.sense_vectors(word))
    shares = sizes.sum(axis=1) / max(sizes.sum(), 1e-6)
    distance = 1 - shares @ centres @ centres.T @ shares
    return max(float(distance**2 * _burstiness(model, np.array([word]))[0]), 1e-9)


def ambiguous_words(reader: Reader, count: int) -> list[str]:
    """Return common words whose senses lie far apart, for a newcomer to try."""
    if reader.snapshot.model is None:
        return []
    model = reader.snapshot.model.senses
    spelled = model.vocabulary.words
    frequencies = model.tables["document_frequencies"] * (np.diff(model.cluster_starts) > 1)
    common = np.argsort(-frequencies, kind="stable")[: min(_COMMON_WORDS, np.count_nonzero(frequencies))]
    candidates = common[np.argsort(-_burstiness(model, common), kind="stable")[:_CANDIDATES]].tolist()
    merit = {
        spelled[word]: ambiguity(reader, word)
        for word in candidates
        if spelled[word].isalpha() and (len(spelled[word]) >= _SHORTEST_WORD or not spelled[word].isascii())
    }
    return sorted(filter(merit.get, merit), key=lambda word: -merit[word])[:count]
