"""The set phrases in which a sense is used: "Freddie Mercury", "central bank", "Rite of Spring"."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from senseir.arrays import Bools, Longs
from senseir.lexicon.annotation import TaggedDocuments
from senseir.senses.corpus import UNKNOWN

_PHRASES = 3
_MOST_STOP_WORDS = 2  # between the word and its partner
_FEWEST_DOCUMENTS, _LEAST_SHARE = 2, 0.06
_BREAK = re.compile(r"[.,;:!?()\[\]{}\"“”=/|*+<>]|\s[\s'‘–—-]|['’]\s|^\S*$")  # or it has no space
_REMNANT = re.compile(r"^['’]\w\W?$|^\W?\w['’]$|^[,.]\d")  # in a token with one character either side


class Phrase(NamedTuple):
    text: str  # as it is most often written
    positions: list[int]  # of the word, in the batch


class _Run(NamedTuple):
    """The tokens `first` to `last` of one text, around a use of the word at `position`."""

    position: int
    place: int
    first: int
    last: int


class _Finder:
    def __init__(self, tagged: TaggedDocuments, is_stop: Bools) -> None:
        self._tagged, self._is_stop, self._words = tagged, is_stop, tagged.batch.words

    def text(self, run: _Run) -> str:
        spans = self._tagged.spans
        return self._tagged.texts[run.place][spans[run.first, 0] : spans[run.last, 1]].replace("\n", " ")

    def words(self, run: _Run) -> tuple[int, ...]:
        return tuple(self._words[run.first : run.last + 1].tolist())

    def _cuts_a_word(self, run: _Run) -> bool:
        """A token at either end can be the remnant of something longer: "s seal", "Palme d", "000 Poles"."""
        text, spans = self._tagged.texts[run.place], self._tagged.spans
        return any(
            _REMNANT.search(text[max(start - 1, 0) : end + 1])
            for start, end in spans[[run.first, run.last]].tolist()
        )

    def grown(self, run: _Run, step: int, stop_words: int) -> _Run | None:
        """Take in the nearest content word on one side, unless punctuation or the text's end comes first."""
        edge = run.first if step < 0 else run.last
        for other in range(edge + step, edge + step * (stop_words + 2), step):
            if other not in self._tagged.tokens_of(run.place):
                break
            if self._words[other] in (UNKNOWN, self._words[run.position]):
                break
            if not self._is_stop[self._words[other]]:
                longer = run._replace(first=min(run.first, other), last=max(run.last, other))
                return None if _BREAK.search(self.text(longer)) or self._cuts_a_word(longer) else longer
        return None

    def completed(self, runs: list[_Run]) -> list[_Run]:
        """Add the word that always comes next: "Python and the Holy" becomes "Python and the Holy Grail"."""
        for step in (-1, 1):
            longer = [grown for run in runs if (grown := self.grown(run, step, 0))]
            if len(longer) == len(runs) and len(set(map(self.words, longer))) == 1:
                runs = longer
        return runs


def set_phrases(tagged: TaggedDocuments, positions: Longs, is_stop: Bools) -> list[Phrase]:
    """Return the phrases that recur in the most documents, among these uses of one word."""
    finder, runs = _Finder(tagged, is_stop), defaultdict(list)
    places = tagged.texts_at(positions).tolist()
    for position, place in zip(positions.tolist(), places, strict=True):
        for step in (-1, 1):
            if run := finder.grown(_Run(position, place, position, position), step, _MOST_STOP_WORDS):
                runs[finder.words(run)].append(run)
    documents = Counter({words: len({run.place // 2 for run in own}) for words, own in runs.items()})
    least = max(_FEWEST_DOCUMENTS, _LEAST_SHARE * len({place // 2 for place in places}))
    phrases: list[Phrase] = []
    for words, count in documents.most_common():
        if count < least or len(phrases) == _PHRASES:
            break
        text = Counter(map(finder.text, finder.completed(runs[words]))).most_common(1)[0][0]
        if not any(text in other.text or other.text in text for other in phrases):
            phrases.append(Phrase(text, [run.position for run in runs[words]]))
    return phrases
