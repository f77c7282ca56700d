"""A word's uses in their contexts: all of them in turn, or a few that show a sense well."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.search.annotation import TaggedDocuments
from senseir.search.occurrences import Occurrences
from senseir.senses.contexts import unit_rows
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.snapshot import Snapshot

_WIDTH = 80  # characters either side
_DOCUMENTS_AT_ONCE = 200
_WORDS_AT_ONCE = 100_000
_CANDIDATES_PER_EXAMPLE = 8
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


def _sides(text: str, start: int, end: int) -> tuple[str, str]:
    left, right = text[max(start - _WIDTH, 0) : start], text[end : end + _WIDTH]
    if start > _WIDTH:
        left = "… " + _CUT_WORD_AT_START.sub("", left)
    if end + _WIDTH < len(text):
        right = _CUT_WORD_AT_END.sub("", right) + " …"
    return re.sub(r"\s+", " ", left).lstrip(), re.sub(r"\s+", " ", right).rstrip()


class Concordance:
    """Reads only the documents that it shows, or chooses among."""

    def __init__(self, snapshot: Snapshot, word: int, numbers: Longs, occurrences: Occurrences) -> None:
        assert snapshot.model is not None
        self._snapshot, self._model = snapshot, snapshot.model.senses
        self._word, self._numbers, self._occurrences = word, numbers, occurrences

    def within(self, clusters: Bools) -> Occurrences:
        return self._occurrences.where(clusters[self._occurrences.clusters])

    def _uses(self, addresses: Sequence[int], clusters: Bools) -> tuple[TaggedDocuments, Longs]:
        tagged = TaggedDocuments.stored(self._snapshot, addresses)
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

    def sample(self, clusters: Bools, size: int) -> tuple[list[Line], Floats]:
        """Return about `size` uses, with their context vectors. Long documents may each give several."""
        tagged, positions = self._uses(self.within(clusters).sample(size, _WORDS_AT_ONCE // 2), clusters)
        places = tagged.texts_at(positions)
        order = np.lexsort([positions * 2654435761 % 2**32, -(places % 2), places // 2])  # titles last
        owners = places[order] // 2
        turns = np.arange(len(order)) - owners.searchsorted(owners)
        positions = positions[order[turns.argsort(kind="stable")[:size]]]
        return list(self._lines(tagged, positions)), self._model.contexts(tagged.batch, positions)

    def examples(self, clusters: Bools, count: int) -> list[Line]:
        """Return uses that are close to these clusters, far from the word's others, and unlike each other."""
        lines, contexts = self.sample(clusters, _CANDIDATES_PER_EXAMPLE * max(count, 3))
        if not lines:
            return []
        vectors = self._model.sense_vectors(self._word)
        centre = unit_rows(
            self._model.cluster_sizes[self._model.clusters_of(self._word)] * clusters @ vectors
        )
        merit = contexts @ centre - 0.5 * (contexts @ vectors[~clusters].T).max(axis=1, initial=0)
        merit += [min(len(line.left), len(line.right), 40) / 200 - line.in_title for line in lines]
        resemblance = np.zeros(len(lines))
        chosen: list[Line] = []
        while len(chosen) < count and np.isfinite(merit).any():
            best = int((merit - _REPETITION * resemblance).argmax())
            chosen.append(lines[best])
            resemblance = np.maximum(resemblance, contexts @ contexts[best])
            merit -= [line.id == lines[best].id for line in lines]
            merit[[str(line) == str(lines[best]) for line in lines]] = -np.inf
        return chosen
