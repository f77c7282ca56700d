"""A word's uses in their contexts: all of them in turn, or a few that show a sense well."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.lexicon.annotation import TaggedDocuments
from senseir.lexicon.occurrences import Occurrences
from senseir.lexicon.set_phrases import set_phrases
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.model import SenseModel
from senseir.senses.tagging.contexts import unit_rows

_WIDTH = 80  # characters either side
_DOCUMENTS_AT_ONCE = 200
_WORDS_AT_ONCE = 100_000
_FEWEST_CANDIDATES, _CANDIDATES_PER_EXAMPLE = 48, 8
_NEW_PHRASE = 0.2  # the gain from showing a set phrase that no earlier example has
_REPETITION = 0.5  # the cost of resembling an earlier example, against the gain from being typical
_CUT_WORD_AT_START, _CUT_WORD_AT_END = re.compile(r"^\S{0,20}\s+(?=\S)"), re.compile(r"(?<=\S)\s+\S{0,20}$")


@dataclass(frozen=True)
class Line:
    """left + word + right is one line of the document's text, or of its title."""

    left: str
    word: str
    right: str
    id: str
    sense: int
    cluster: int
    start: int  # of the word, in the text or title
    in_title: bool
    title: str
    fields: dict[str, Any] = field(compare=False)

    def __str__(self) -> str:
        return self.left + self.word + self.right

    def shortened(self, before: int, after: int) -> "Line":
        """Keep at most so many characters either side of the word."""
        return replace(self, left=_end_of(self.left, before), right=_start_of(self.right, after))


class Portrait(NamedTuple):
    examples: list[Line]
    phrases: list[str]


def _end_of(text: str, width: int) -> str:
    return text if len(text) <= width else "… " + _CUT_WORD_AT_START.sub("", text[len(text) - width + 2 :])


def _start_of(text: str, width: int) -> str:
    return text if len(text) <= width else _CUT_WORD_AT_END.sub("", text[: max(width - 2, 0)]) + " …"


def _sides(text: str, start: int, end: int) -> tuple[str, str]:
    left = _end_of(text[max(start - _WIDTH - 1, 0) : start], _WIDTH)
    right = _start_of(text[end : end + _WIDTH + 1], _WIDTH)
    return re.sub(r"\s+", " ", left).lstrip(), re.sub(r"\s+", " ", right).rstrip()


class Concordance:
    """Reads only the documents that it shows, or chooses among."""

    def __init__(
        self, model: SenseModel, read: Callable[[tuple[int, ...]], TaggedDocuments], word: int,
        numbers: Longs, occurrences: Occurrences,
    ) -> None:  # fmt: skip
        self._model, self._read = model, read
        self._word, self._numbers, self._occurrences = word, numbers, occurrences

    def within(self, clusters: Bools) -> Occurrences:
        return self._occurrences.where(clusters[self._occurrences.clusters])

    def _uses(self, addresses: Sequence[int], clusters: Bools) -> tuple[TaggedDocuments, Longs]:
        tagged = self._read(tuple(addresses))
        positions = np.flatnonzero((tagged.batch.words == self._word) & (tagged.clusters != NO_CLUSTER))
        return tagged, positions[clusters[tagged.clusters[positions]]]

    def _lines(self, tagged: TaggedDocuments, positions: Longs) -> Iterator[Line]:
        for position, place in zip(positions.tolist(), tagged.texts_at(positions).tolist(), strict=True):
            text, document = tagged.texts[place], tagged.documents[place // 2]
            (start, end), cluster = tagged.spans[position].tolist(), int(tagged.clusters[position])
            left, right = _sides(text, start, end)
            yield Line(
                left, text[start:end], right, document.id, int(self._numbers[cluster]), cluster, start,
                not place % 2, document.title, document.fields or {},
            )  # fmt: skip

    def lines(self, clusters: Bools, offset: int, limit: int | None) -> Iterator[Line]:
        """Yield the uses in these clusters, document by document in the order of a hash of the ids."""
        documents = self.within(clusters).by_document()
        ends = documents.counts.cumsum()
        total = int(documents.counts.sum())
        stop = total if limit is None else min(offset + limit, total)
        while offset < stop:
            first, last = ends.searchsorted([offset, stop - 1], "right").tolist()
            addresses = documents.where(slice(first, last + 1)).sample(_DOCUMENTS_AT_ONCE, _WORDS_AT_ONCE)
            tagged, positions = self._uses(addresses, clusters)
            before = int(ends[first] - documents.counts[first])
            yield from self._lines(tagged, positions[offset - before : stop - before])
            offset = int(ends[first + len(addresses) - 1])

    def _sampled_uses(self, clusters: Bools, size: int) -> tuple[TaggedDocuments, Longs]:
        """Return the uses in at most `size` documents: one of each, then a second of each, and so on."""
        tagged, positions = self._uses(self.within(clusters).sample(size, _WORDS_AT_ONCE // 2), clusters)
        places = tagged.texts_at(positions)
        order = np.lexsort([positions * 2654435761 % 2**32, -(places % 2), places // 2])  # titles last
        owners = places[order] // 2
        turns = np.arange(len(order)) - owners.searchsorted(owners)
        return tagged, positions[order[turns.argsort(kind="stable")]]

    def sample(self, clusters: Bools, size: int) -> tuple[list[Line], Floats]:
        """Return about `size` uses, with their context vectors. Long documents may each give several."""
        tagged, positions = self._sampled_uses(clusters, size)
        return list(self._lines(tagged, positions[:size])), self._model.contexts(
            tagged.batch, positions[:size]
        )

    def portrait(self, clusters: Bools, count: int) -> Portrait:
        """The examples are close to these clusters, far from the word's others, and unlike each other."""
        size = max(_CANDIDATES_PER_EXAMPLE * count, _FEWEST_CANDIDATES)
        tagged, positions = self._sampled_uses(clusters, size)
        if not len(positions := positions[: 2 * size]):
            return Portrait([], [])
        lines, contexts = list(self._lines(tagged, positions)), self._model.contexts(tagged.batch, positions)
        phrases = set_phrases(tagged, positions, self._model.tables["is_stop"])
        in_phrase = np.zeros((len(phrases), len(lines)), np.bool_)
        for marks, phrase in zip(in_phrase, phrases, strict=True):
            marks[:] = np.isin(positions, phrase.positions)
        vectors = self._model.sense_vectors(self._word)
        centre = unit_rows(
            self._model.cluster_sizes[self._model.clusters_of(self._word)] * clusters @ vectors
        )
        merit = contexts @ centre - 0.5 * (contexts @ vectors[~clusters].T).max(axis=1, initial=0)
        merit += [min(len(line.left), len(line.right), 40) / 200 - line.in_title for line in lines]
        resemblance = np.zeros(len(lines))
        chosen: list[Line] = []
        while len(chosen) < count and np.isfinite(merit).any():
            best = int((merit - _REPETITION * resemblance + _NEW_PHRASE * in_phrase.any(axis=0)).argmax())
            in_phrase = in_phrase[~in_phrase[:, best]]
            chosen.append(lines[best])
            resemblance = np.maximum(resemblance, contexts @ contexts[best])
            merit -= [line.id == lines[best].id for line in lines]
            merit[[str(line) == str(lines[best]) for line in lines]] = -np.inf
        return Portrait(chosen, [phrase.text for phrase in phrases])
