"""How clearly each word has several meanings, which orders the lists and underlines of ambiguous words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.senses.burstiness import burstiness
from senseir.senses.model import SenseModel

# A word's log odds are halved at this share of the tokens or this many uses, whichever is more.
_FAMILIAR_SHARE, _FAMILIAR_USES = 1 / 30_000, 30
_TAUGHT = 5.0  # the log odds of a word whose senses a user has given
_CLEAR = 0.9  # the least score of an underlined word
_NOTABLE_SHARE, _FEWEST_NOTABLE = 0.05, 3  # how many of a text's words may be underlined


def _is_word(spelling: str) -> bool:
    """Say whether a spelling is a real word, and not a number, initials or a symbol."""
    return not any(map(str.isdigit, spelling)) and (len(spelling) > 2 or not spelling.isascii())


def distinctness(model: SenseModel, edited: Iterable[tuple[int, Longs]] = ()) -> Floats:
    """Return a score below 1 by word id, which is 0 for a word with one sense.

    It is the probability that the word is ambiguous, shrunk toward a half for a rare word. `edited` has each
    edited word with its clusters' senses.
    """
    frequencies, numbers = model.tables["frequencies"], model.cluster_senses.astype(np.int64)
    log_odds = model.distinctness.astype(np.float64)
    if "distinctness" not in model.tables:  # format 1 has no log odds, so bursty words go first
        log_odds += _TAUGHT * np.log(burstiness(frequencies, model.tables["document_frequencies"]))
    taught = [*model.labelled.discriminators]
    for word, own in edited:
        numbers[model.clusters_of(word)] = own
        taught.append(word)
    log_odds[taught] = log_odds[taught].clip(_TAUGHT)
    words = np.repeat(np.arange(len(frequencies)), np.diff(model.cluster_starts))
    senses = np.unique((words << 16 | numbers)[model.cluster_sizes > 0])
    has_several = np.bincount(senses >> 16, minlength=len(frequencies)) > 1
    halfway = max(_FAMILIAR_SHARE * model.tables["totals"][1], _FAMILIAR_USES)
    familiarity = frequencies / (frequencies + halfway)
    return np.asarray(has_several / (1 + np.exp(-log_odds * familiarity)), np.float32)


def ranked_words(scores: Floats, spellings: Sequence[str]) -> Iterator[int]:
    """Yield the ids of the words with several senses, the most distinct first."""
    order = (-scores).argsort(kind="stable")[: np.count_nonzero(scores)]
    return (word for word in order.tolist() if _is_word(spellings[word]))


def notable_words(scores: Floats, words: Mapping[int, str], length: int) -> list[int]:
    """Return the few clearly ambiguous words to underline in a text of `length` tokens."""
    clear = [word for word, spelling in words.items() if scores[word] >= _CLEAR and _is_word(spelling)]
    most = max(int(_NOTABLE_SHARE * length), _FEWEST_NOTABLE)
    return sorted(clear, key=lambda word: (-scores[word], word))[:most]
