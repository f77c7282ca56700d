"""The set phrases in which a sense is used: "Freddie Mercury", "central bank", "Rite of Spring"."""

import re
from collections import Counter, defaultdict
from itertools import compress
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools
from senseir.lexicon.concordance.excerpts import cut_excerpts
from senseir.lexicon.matches import Matches
from senseir.lexicon.uses import Uses
from senseir.senses.corpus import UNKNOWN
from senseir.storage.snapshot import Snapshot
from senseir.text.gaps import PUNCTUATION

_PHRASES = 3
_MOST_STOP_WORDS = 2  # between the word and its partner
_RADIUS = _MOST_STOP_WORDS + 2
_FEWEST_DOCUMENTS, _LEAST_SHARE = 2, 0.06
_REMNANT = re.compile(r"^['’]\w\W|\W\w['’]$|^[,.]\d")  # in a phrase with one character either side


class SetPhrase(NamedTuple):
    text: str  # as it is most often written
    rows: list[int]  # of the uses that have it


class _Run(NamedTuple):
    """The tokens `first` to `last` of the window around one use."""

    row: int
    first: int
    last: int


class _Windows:
    def __init__(self, uses: Uses, is_stop: Bools) -> None:
        self._is_stop = is_stop
        self._own = uses.batch.words[uses.positions].tolist()
        self._windows: list[list[int]] = uses.windows(_RADIUS, PUNCTUATION).tolist()

    def words(self, run: _Run) -> tuple[int, ...]:
        return tuple(self._windows[run.row][run.first : run.last + 1])

    def grown(self, run: _Run, step: int, stop_words: int) -> _Run | None:
        """Extend a run to the nearest content word on one side, across at most `stop_words` stop words."""
        window, edge = self._windows[run.row], run.first if step < 0 else run.last
        for other in range(edge + step, edge + step * (stop_words + 2), step):
            if not 0 <= other < len(window) or window[other] in (UNKNOWN, self._own[run.row]):
                break
            if not self._is_stop[window[other]]:
                return run._replace(first=min(run.first, other), last=max(run.last, other))
        return None

    def completed(self, runs: list[_Run]) -> list[_Run]:
        """Add the word that always comes next: "Python and the Holy" becomes "Python and the Holy Grail"."""
        for step in (-1, 1):
            longer = [grown for run in runs if (grown := self.grown(run, step, 0))]
            if len(longer) == len(runs) and len(set(map(self.words, longer))) == 1:
                runs = longer
        return runs


def _is_whole(left: str, phrase: str, right: str) -> bool:
    """Say whether a phrase has several words and cuts none in two, unlike "s seal" and "000 Poles"."""
    return " " in phrase and not _REMNANT.search(f"{left[-1:] or ' '}{phrase}{right[:1]}")


def _as_written(snapshot: Snapshot, uses: Uses, runs: list[_Run]) -> str | None:
    """Return the commonest spelling of a phrase, or None unless most of its runs are whole."""
    rows, firsts, lasts = np.array(runs).T
    addresses, starts, _ = uses.matches.where(rows)
    cut = cut_excerpts(snapshot, Matches(addresses, starts + firsts - _RADIUS, starts + lasts - _RADIUS + 1))
    texts = Counter(compress(cut.words, map(_is_whole, cut.lefts, cut.words, cut.rights)))
    return texts.most_common(1)[0][0] if 2 * texts.total() > len(runs) else None


def set_phrases(snapshot: Snapshot, uses: Uses, is_stop: Bools) -> list[SetPhrase]:
    """Return the phrases that recur in the most documents, among these uses of one word."""
    windows, runs, owners = _Windows(uses, is_stop), defaultdict(list), uses.documents.tolist()
    for row in range(len(owners)):
        for step in (-1, 1):
            if run := windows.grown(_Run(row, _RADIUS, _RADIUS), step, _MOST_STOP_WORDS):
                runs[windows.words(run)].append(run)
    documents = Counter({words: len({owners[run.row] for run in own}) for words, own in runs.items()})
    least = max(_FEWEST_DOCUMENTS, _LEAST_SHARE * len(set(owners)))
    phrases: list[SetPhrase] = []
    for words, count in documents.most_common():
        if count < least or len(phrases) == _PHRASES:
            break
        text = _as_written(snapshot, uses, windows.completed(runs[words]))
        if text and not any(text in other.text or other.text in text for other in phrases):
            phrases.append(SetPhrase(text, [run.row for run in runs[words]]))
    return phrases
