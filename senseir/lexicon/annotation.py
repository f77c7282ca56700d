"""The sense of each word of a text, as indexing finds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from senseir.arrays import Bytes, Hashes, Longs
from senseir.formats.document import Document
from senseir.lexicon.inventory import Inventory
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN, TokenBatch
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack


@dataclass(frozen=True)
class Tag:
    start: int  # offsets into the Python string
    end: int
    word: str  # as it is written
    sense: int | None  # None where the word has no senses
    cluster: int | None
    ambiguous: bool = False  # the word has other senses too
    in_title: bool = False


class TaggedDocuments:
    """Documents as tokens. A title comes before its text and is part of its context, as in the index."""

    def __init__(self, snapshot: Snapshot, documents: Sequence[Document], keys: Hashes) -> None:
        self.documents, self._model = documents, snapshot.model
        self.texts = [text for document in documents for text in (document.title, document.text)]
        terms, numbers, self.spans, self._firsts = snapshot.analyzer.numbered(self.texts)
        words = (
            self._model.lookup.find(pack(terms)) if self._model else np.full(len(terms), UNKNOWN, np.int32)
        )
        self.batch = TokenBatch(words[numbers], self._firsts[::2].copy(), keys)

    @classmethod
    def stored(cls, snapshot: Snapshot, addresses: Sequence[int]) -> "TaggedDocuments":
        keys = [snapshot.segments[a >> 16].segment.postings.keys[a & 0xFFFF] for a in addresses]
        return cls(snapshot, list(map(snapshot.document, addresses)), np.array(keys, np.uint64))

    @classmethod
    def unstored(cls, snapshot: Snapshot, text: str, title: str) -> "TaggedDocuments":
        return cls(snapshot, [Document("", title, text, {})], np.zeros(1, np.uint64))

    @cached_property
    def clusters(self) -> Bytes:
        if self._model is None or not len(self.batch.words):
            return np.full(len(self.batch.words), NO_CLUSTER, np.uint8)
        return self._model.senses.tag(self.batch)

    def texts_at(self, positions: Longs) -> Longs:
        """Return each token's place in `texts`: twice its document's, plus one outside the title."""
        return self._firsts.searchsorted(positions, "right") - 1

    def tokens_of(self, place: int) -> range:
        """Return the positions of the tokens of one of `texts`."""
        return range(self._firsts[place], self._firsts[place + 1])

    def tags(self, inventory: Inventory) -> list[Tag]:
        """Return every token, stop words included."""
        words = self.batch.words.tolist()
        numbers = {word: inventory.sense_numbers(word).tolist() for word in set(words)}
        ambiguous = {word for word, senses in numbers.items() if len(set(senses)) > 1}
        places = self.texts_at(np.arange(len(words))).tolist()
        tags = []
        for word, cluster, (start, end), place in zip(
            words, self.clusters.tolist(), self.spans.tolist(), places, strict=True
        ):
            sense, tagged = (None, None) if cluster == NO_CLUSTER else (numbers[word][cluster], cluster)
            tags.append(
                Tag(start, end, self.texts[place][start:end], sense, tagged, word in ambiguous, not place % 2)
            )
        return tags
