"""Senses and topics as users see them: numbered groups of a word's clusters, with names, labels and pins."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.lexicon.distinctness import distinctness
from senseir.lexicon.occurrences import count_documents, find_used_clusters
from senseir.lexicon.portraits.labels import label_groups, sample_uses
from senseir.senses.corpus import UNKNOWN
from senseir.senses.labelled.edits import Edit, EditedSenses, EditedWord
from senseir.senses.numbering import TOPIC_PIN, Numbering
from senseir.storage.sense_edits import read_highest_numbers, term_key
from senseir.storage.snapshot import Snapshot
from senseir.storage.visible import VisibleSnapshot
from senseir.text.strings import pack

_NOT_A_WORD = re.compile(r"[/.:@=]|^\W*[A-Za-z]$")  # an address, or a letter as in C#7 and F#m
_CACHED_WORDS = 4_096
_TOPIC_BITS = 40

_Level = Literal["sense", "topic", "cluster"]


def written_pin(pin: str) -> str:
    """Return a number or a name as a query writes it after "#". Punctuation in a name plays no part."""
    bare = re.sub(r'^\W+|["“”„«»「」『』]', "", pin)
    return bare if re.fullmatch(r"[\w-]+|\d+\.\d+", bare) else f'"{bare}"'


class Inventory:
    """The senses of a snapshot's words, by word id. Labels and spellings come from live documents alone."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._model = snapshot, snapshot.model
        self.is_filtered = isinstance(snapshot, VisibleSnapshot)
        self._labels_by_grouping: dict[tuple[int, bytes], dict[int, str]] = {}
        self._labels = lru_cache(_CACHED_WORDS)(self._find_labels)
        self.numbering = lru_cache(_CACHED_WORDS)(self._numbering)
        self.sense_numbers = lru_cache(_CACHED_WORDS)(self._sense_numbers)
        self.used_clusters = lru_cache(_CACHED_WORDS)(self._used_clusters)

    def keep_labels_of(self, earlier: "Inventory") -> None:
        """Reuse an earlier snapshot's cached labels, if the commits since have only added documents."""
        before, now = (set(own._snapshot.manifest.segments) for own in (earlier, self))
        if earlier._model is self._model and before <= now:
            self._labels_by_grouping = earlier._labels_by_grouping.copy()

    def token(self, word: str) -> tuple[str, str] | None:
        """Return a word's term and its text without punctuation around it, or None if it is not one word."""
        terms, spans = self._snapshot.analyzer.spans(word)
        # In unspaced scripts a pair of characters also gives each of them as a token.
        for term, (start, end) in zip(terms, spans.tolist(), strict=True):
            if (start, end) == (spans.min(), spans.max()):
                return term, word[start:end]
        return None

    def term(self, word: str) -> str | None:
        """Return the term of a word in any inflection or case, or None if it is not one word."""
        return token[0] if (token := self.token(word)) else None

    def word_id(self, word: str) -> int:
        term = self.term(word)
        return int(self._model.lookup.find(pack([term]))[0]) if self._model and term else UNKNOWN

    @property
    def _edited(self) -> dict[int, EditedWord]:
        return self._model.edited if self._model else {}

    def history(self, word: int) -> tuple[Edit, ...]:
        return self._edited[word].history if word in self._edited else ()

    def _numbering(self, word: int) -> Numbering:
        if self._model is None or word < 0:
            nothing = np.zeros(0, np.int64)
            return Numbering(EditedSenses(nothing, {}, []), nothing, nothing)
        model = self._model.senses
        senses, topics = (
            numbers[model.clusters_of(word)].astype(np.int64)
            for numbers in (model.cluster_senses, model.cluster_topics)
        )
        return Numbering(self._model.edited_senses(word), senses, topics)

    def _sense_numbers(self, word: int) -> Longs:
        """Return the sense of each of a word's clusters; nothing for a word without senses."""
        if self._model is None or word < 0 or word in self._edited:
            return self.numbering(word).senses
        return self._model.senses.cluster_senses[self._model.senses.clusters_of(word)].astype(np.int64)

    def topic_numbers(self, word: int) -> Longs:
        """Return the topic of each of a word's clusters, within its sense."""
        return self.numbering(word).topics

    def name(self, word: int, sense: int) -> str | None:
        """Return the name that a user, their labels or their thesaurus gave to a sense."""
        if self._model and word not in self._edited:
            return self._model.plain.names.of(word).get(sense)  # far quicker than numbering the word
        return self.numbering(word).edited.name(sense)

    @cached_property
    def distinctness(self) -> Floats:
        """By word id, how clearly its senses differ. It is 0 for a word that does not have several."""
        if self._model is None:
            return np.zeros(0, np.float32)
        return distinctness(self._model.senses, [(word, self.sense_numbers(word)) for word in self._edited])

    # What live documents use

    def _documents(self, word: int) -> Longs:
        assert self._model is not None
        return count_documents(self._snapshot, self._model.lookup.string(word), len(self.sense_numbers(word)))

    def _used_clusters(self, word: int) -> Bools:
        clusters = len(self.sense_numbers(word))
        if self._model is None or not clusters or self._snapshot.manifest.is_encoder:
            return np.ones(clusters, np.bool_)  # a saved encoder has no postings to read
        return find_used_clusters(self._snapshot, self._model.lookup.string(word), clusters)

    def used_senses(self, word: int) -> list[int]:
        return sorted(set(self.sense_numbers(word)[self.used_clusters(word)].tolist()))

    def is_ambiguous(self, word: int) -> bool:
        """Say whether live documents use several senses. For a word with one, no postings are read."""
        return len(set(self.sense_numbers(word).tolist())) > 1 and len(self.used_senses(word)) > 1

    def used_topics(self, word: int) -> list[tuple[int, int]]:
        """Return (sense, topic) for each topic that live documents use."""
        numbering, used = self.numbering(word), self.used_clusters(word)
        return sorted(set(zip(numbering.senses[used].tolist(), numbering.topics[used].tolist(), strict=True)))

    def listed_clusters(self, word: int) -> Bools:
        """Mark the clusters that are shown: those in use and, without a filter, those of named senses."""
        senses = self.sense_numbers(word)
        named = [] if self.is_filtered else [own for own in set(senses.tolist()) if self.name(word, own)]
        return np.asarray(np.isin(senses, named) | self.used_clusters(word))

    def spelling(self, word: int) -> str:
        """Return a word's usual spelling in live documents. The model's may come from a hidden document."""
        documents = self._documents(word)
        uses = sample_uses(self._snapshot, word, np.zeros_like(documents), documents)
        return uses.spellings(self._snapshot, np.array([word]), 0).get(word, "")

    # Labels

    def _find_labels(self, word: int, level: _Level) -> dict[int, str]:
        """Return the labels of a word's senses, topics or clusters. If there is only one, it has none."""
        senses = self.sense_numbers(word)
        if level == "topic":
            groups = senses << _TOPIC_BITS | self.topic_numbers(word)
        else:
            groups = senses if level == "sense" else np.arange(len(senses))
        if len(set(groups.tolist())) > 1:
            groups = np.where(self.listed_clusters(word), groups, -1)
        if len(set(groups.tolist()) - {-1}) < 2:
            return {}
        if (key := (word, groups.tobytes())) not in self._labels_by_grouping:
            found = label_groups(self._snapshot, word, groups, self._documents(word), groups >> _TOPIC_BITS)
            self._labels_by_grouping[key] = found
        return self._labels_by_grouping[key]

    def label(self, word: int, sense: int) -> str:
        return self._labels(word, "sense").get(sense, "")

    def topic_label(self, word: int, sense: int, topic: int) -> str:
        return self._labels(word, "topic").get(sense << _TOPIC_BITS | topic, "")

    def cluster_label(self, word: int, cluster: int) -> str:
        return self._labels(word, "cluster").get(cluster, "")

    # Pins

    def pinned_clusters(self, word: int, pin: str) -> Bools:
        """Mark the clusters of a number, name or topic. A pin of hidden clusters matches none."""
        clusters = self.numbering(word).clusters(pin)
        return clusters if (clusters & self.listed_clusters(word)).any() else np.zeros_like(clusters)

    def choices(self, word: int) -> str:
        """Return a sentence that lists the valid pins of a word, for a message about an unknown one."""
        senses = [
            f"{sense} ({written_pin(name)})" if (name := self.name(word, sense)) else str(sense)
            for sense in self.used_senses(word)
        ]
        topics = [f"{sense}.{topic}" for sense, topic in self.used_topics(word)]
        if not senses:
            return "It has no senses here."
        listed = f"Its senses are {', '.join(senses)}" if len(senses) > 1 else f"Its one sense is {senses[0]}"
        return listed + (f", with the topics {', '.join(topics)}." if len(topics) > len(senses) else ".")

    def resolve_pin(
        self, text: str, term: str, alternatives: Sequence[str], notes: list[str]
    ) -> frozenset[int] | None:
        """Return the clusters that `text#alternatives` asks for, or None if it is no pin, as in "issue#2".

        A number or name that the word lacks matches nothing, so an old pin never finds other things.
        """
        word = int(self._model.lookup.find(pack([term]))[0]) if self._model else UNKNOWN
        found = {pin: np.flatnonzero(self.pinned_clusters(word, pin)).tolist() for pin in alternatives}
        clusters = frozenset().union(*found.values())
        if not (unknown := [pin for pin in found if not found[pin]]):
            return clusters
        is_pin = bool(clusters) or self._is_meant_as_pin(text, term, word, unknown[0])
        outcome = "matches nothing" if is_pin else "was searched as plain words"
        kind = "topic" if TOPIC_PIN.fullmatch(unknown[0]) else "sense"
        asked = f"{text}#{','.join(map(written_pin, unknown))}"
        notes.append(f"{asked} {outcome}: {text!r} has no such {kind}. {self.choices(word)}")
        return clusters if is_pin else None

    def _is_meant_as_pin(self, text: str, term: str, word: int, pin: str) -> bool:
        """Say whether an unknown `word#pin` was meant as a pin, unlike "issue#1234" or a URL's fragment.

        It was if the word has or ever had senses. A word that no visible document has is treated likewise,
        or the answer would reveal whether hidden documents have it.
        """
        if _NOT_A_WORD.search(text) or (pin.isdecimal() and len(pin) > 3) or pin.startswith("-"):
            return False
        if len(self.sense_numbers(word)) or term_key(term) in read_highest_numbers(self._snapshot):
            return True
        return self._snapshot.manifest.senses is not None and not self._snapshot.locate([term])[1][0]
