"""Tagging one text for display, exactly as indexing would tag it."""

from dataclasses import dataclass

import numpy as np

from senseir.arrays import Bytes
from senseir.formats.document import Document
from senseir.lexicon.inventory import Inventory
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN, TokenBatch
from senseir.storage.snapshot import Snapshot


@dataclass(frozen=True)
class Tag:
    start: int  # offsets into the Python string
    end: int
    word: str  # as it is written
    sense: int | None  # None where the word has no senses
    cluster: int | None
    ambiguous: bool = False  # the word has other senses too
    in_title: bool = False
    topic: int | None = None  # within the sense


def _groups_by_cluster(inventory: Inventory, word: int) -> dict[int, tuple[int, int]]:
    """Return each cluster's sense and topic. A filter hides the topics that its documents do not use."""
    pairs = zip(inventory.sense_numbers(word).tolist(), inventory.topic_numbers(word).tolist(), strict=True)
    used = set(inventory.used_topics(word)) if inventory.is_filtered else None
    return {cluster: pair for cluster, pair in enumerate(pairs) if used is None or pair in used}


class TaggedDocument:
    """A document's tokens and their senses. As in the index, the title comes before the text."""

    def __init__(self, snapshot: Snapshot, document: Document) -> None:
        from senseir.indexing.segments.tokens import token_batch, tokenize_documents  # a search needs neither

        self._texts, self._model = (document.title, document.text), snapshot.model
        self.spans, firsts = snapshot.analyzer.token_spans(self._texts)
        self.in_title = np.arange(len(self.spans)) < firsts[1]
        if self._model:
            self.batch = token_batch(tokenize_documents(snapshot.analyzer, [document]), self._model.lookup)
        else:
            words = np.full(len(self.spans), UNKNOWN, np.int32)
            self.batch = TokenBatch(words, np.array([0, len(words)]), np.zeros(1, np.uint64))

    def clusters(self) -> Bytes:
        if self._model is None or not len(self.batch.words):
            return np.full(len(self.batch.words), NO_CLUSTER, np.uint8)
        return self._model.senses.tag(self.batch)

    def tags(self, inventory: Inventory) -> list[Tag]:
        """Return every token, stop words included."""
        words = self.batch.words.tolist()
        groups = {word: _groups_by_cluster(inventory, word) for word in set(words)}
        ambiguous = {word for word, own in groups.items() if len({sense for sense, _ in own.values()}) > 1}
        tags = []
        for word, cluster, (start, end), in_title in zip(
            words, self.clusters().tolist(), self.spans.tolist(), self.in_title.tolist(), strict=True
        ):
            sense, topic = groups[word].get(cluster, (None, None))
            tagged = None if sense is None else cluster
            written = self._texts[not in_title][start:end]
            tags.append(Tag(start, end, written, sense, tagged, word in ambiguous, in_title, topic))
        return tags
