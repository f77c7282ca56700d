"""Every use of one word in an index, and what an edit learns from them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from xxhash import xxh3_64_intdigest

from senseir.arrays import Bools, Bytes, Ints, Longs
from senseir.indexing.supervision.labelled_words import text_windows
from senseir.senses.bayes_windows import RADIUS
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.labelled.edits import AddedCluster, Edit, EditedWord
from senseir.senses.labelled.following import context_vectors, sample_of, train_follower
from senseir.senses.labelled.lessons import UNLABELLED, Lesson, UseTable, look_up, use_tables
from senseir.senses.tagging.contexts import unit_rows
from senseir.storage.segment.addresses import address_of, document_of
from senseir.storage.segment.batches import stored_batch
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.tokens import FIRST_TOKEN
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack

_WORDS_AT_ONCE = 500_000


def _documents_with(snapshot: Snapshot, term: str) -> Iterator[tuple[Longs, Longs]]:
    """Yield the live documents with a term, some at a time: their addresses and first tokens' positions."""
    for place, (live, span) in enumerate(zip(snapshot.segments, snapshot.locate([term])[0][0], strict=True)):
        segment = live.segment
        documents = segment.postings.documents[span[SPAN_START] : span[SPAN_END]].astype(np.int64)
        documents = documents[live.live[documents]]
        chunks = segment.lengths[documents].cumsum() // _WORDS_AT_ONCE
        for some in filter(len, np.split(address_of(place, documents), np.flatnonzero(np.diff(chunks)) + 1)):
            yield some, segment.passages[segment.tokens.first_passages[document_of(some)], FIRST_TOKEN]


class StoredUses:
    """The uses of a word in the titles and texts of a snapshot's live documents, in reading order."""

    def __init__(self, snapshot: Snapshot, word: int) -> None:
        assert snapshot.model is not None
        self.snapshot, self.model, self._lookup = snapshot, snapshot.model.plain, snapshot.model.lookup
        self.word, self.term = word, self._lookup.string(word)
        is_stop, settings = self.model.tables["is_stop"], self.model.settings
        none, no_keys = np.zeros(0, np.int64), np.zeros(0, np.uint64)
        no_uses = UseTable(no_keys, no_keys, none, np.zeros((0, 2 * RADIUS + 1), np.int32))
        parts = [(none, none, none, none.astype(np.uint8), *no_uses)]  # an empty first part sets the dtypes
        for addresses, firsts in _documents_with(snapshot, self.term):
            batch = stored_batch(snapshot, addresses)
            for _, places, uses in use_tables(batch, [word], is_stop, settings):
                owners, tags = batch.documents_at(places), self.model.tag(batch, np.array([word], np.int32))
                offsets = places - batch.starts[owners]
                uses = uses._replace(discourses=uses.discourses + (len(parts) << 32))
                parts.append((addresses[owners], offsets, firsts[owners] + offsets, tags[places], *uses))
        columns = list(map(np.concatenate, zip(*parts, strict=True)))
        self.addresses: Longs = columns[0]
        self.offsets: Longs = columns[1]  # in tokens from the start of the document
        self.positions: Longs = columns[2]  # in tokens from the start of the segment
        self.trained: Bytes = columns[3]  # the clusters that the model gives without any edit
        self.uses = UseTable(*columns[4:])
        self._tags: dict[tuple[Lesson, ...], Bytes] = {}

    def tags(self, edited: EditedWord) -> Bytes:
        """Return each use's cluster under these edits."""
        if (lessons := tuple(edited.lessons())) not in self._tags:
            self._tags[lessons] = edited.tags(self.model, self.word, self.uses, self.trained)
        return self._tags[lessons]

    def senses(self, edited: EditedWord) -> Longs:
        """Return the sense of each use, or 0."""
        numbers = edited.senses(self.model, self.word).numbers
        return np.pad(numbers, (0, NO_CLUSTER + 1 - len(numbers)))[self.tags(edited)]

    def labels(self, marked: Bools, cluster: int) -> dict[int, int]:
        return dict.fromkeys(self.uses.keys[marked].tolist(), cluster)

    def inside(self, addresses: Longs, starts: Longs, ends: Longs) -> Bools:
        """Mark the uses inside these ranges of token positions, each in the document at its address."""
        places, size = self.addresses << 32 | self.positions, len(self.positions) + 1
        opened, closed = (
            np.bincount(places.searchsorted(addresses << 32 | at), minlength=size) for at in (starts, ends)
        )
        return (opened - closed).cumsum()[:-1] > 0

    def windows_in(self, text: str) -> Ints:
        """Return the windows of the word's uses in an example sentence."""
        terms = self.snapshot.analyzer.sequences([text])[0]
        places = [place for place, term in enumerate(terms) if term == self.term]
        return text_windows(self._lookup.find(pack(terms)), places)

    def cluster_of(self, marked: Bools, sense: int, examples: Ints | None = None) -> AddedCluster:
        """Return a cluster for these uses, and for some windows from outside the collection."""
        windows = self.uses.windows[sample_of(self.uses, marked)]
        vectors = context_vectors(self.model, windows if examples is None else np.vstack([windows, examples]))
        return AddedCluster(sense, unit_rows(vectors.sum(axis=0)), max(float(marked.sum()), 1))

    def without_new_followers(self, edited: EditedWord, edit: Edit) -> Edit:
        """Return the edit with guesses that stop its discriminator from moving any other stored use."""
        taken = self.tags(edited.followed_by(edit)) != self.tags(edited)
        kept = self.labels(taken & (look_up(edit.lesson.labels, self.uses) == UNLABELLED), NO_CLUSTER)
        return replace(edit, lesson=replace(edit.lesson, kept_guesses=kept | dict(edit.lesson.kept_guesses)))

    def learn(self, earlier: EditedWord, edit: Edit, follow: bool) -> Edit:
        """Return the edit with all that depends on the model: its discriminator, and its clusters' vectors.

        `earlier` has the edits before it. With `follow`, similar uses go to the first of its added clusters.
        """
        labels = look_up(edit.lesson.labels, self.uses)
        texts = np.vstack([self.uses.windows[:0], *map(self.windows_in, edit.texts)])
        lesson = replace(edit.lesson, discriminator=None, targets=())
        is_named = labels != UNLABELLED
        if not (is_named.any() or len(texts)):  # its examples were deleted, so use the guesses
            is_named = look_up(lesson.kept_guesses, self.uses) != UNLABELLED
        examples = np.vstack([self.uses.windows[sample_of(self.uses, is_named)], texts])
        if follow and len(examples):
            senses = self.senses(earlier)
            is_offered = lesson.draws_from(self.tags(earlier)) | (senses == edit.sense)
            others = sample_of(self.uses, is_offered & ~is_named)
            part = train_follower(self.model, examples, self.uses.windows[others], senses[others], edit.sense)
            targets = (min(edit.added), *[NO_CLUSTER] * (len(part.log_priors) - 1))
            lesson = replace(lesson, discriminator=part, targets=targets)
        tags = self.tags(earlier.followed_by(replace(edit, lesson=lesson))) if follow else labels
        added = {n: self.cluster_of(tags == n, own.sense, texts) for n, own in edit.added.items()}
        taught = [edit.query, sorted(lesson.labels.items()), [own.vector.tolist() for own in added.values()]]
        stamp = xxh3_64_intdigest(repr([self.term, len(earlier.lessons()), taught]).encode())
        return replace(edit, lesson=lesson, added=added, stamp=stamp if added else 0)
