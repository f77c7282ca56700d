"""Senses as users see them: numbered groups of a word's clusters, with their own names and merges."""

import re
from functools import cached_property, lru_cache

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.formats.records.columns import fold_name
from senseir.lexicon.occurrences import described, find_occurrences
from senseir.senses.corpus import UNKNOWN
from senseir.senses.induction.labels import Mentions, label_groups
from senseir.senses.tagging.documents import NO_WORD
from senseir.storage.sense_edits import WordEdits, read_edits
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack

_REMEMBERED_WORDS = 20_000
_LABELLING_DOCUMENTS = 100
_NOT_A_WORD = re.compile(r"[/.:@=]|^\W*[A-Za-z]$")  # an address, or a letter as in C#7 and F#m


class Inventory:
    """A word is given by its id in the sense model."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._model = snapshot, snapshot.model
        self._labels = lru_cache(_REMEMBERED_WORDS)(self._find_labels)

    def term(self, word: str) -> str | None:
        """Return the term of a word in any inflection or case, or None if it is not one word."""
        terms, spans = self._snapshot.analyzer.spans(word)
        # In unspaced scripts a pair of characters also gives each of them as a token.
        widest = [
            t for t, span in zip(terms, spans.tolist(), strict=True) if span == [spans.min(), spans.max()]
        ]
        return widest[0] if widest else None

    def word_id(self, word: str) -> int:
        term = self.term(word)
        return int(self._model.lookup.find(pack([term]))[0]) if self._model and term else UNKNOWN

    @cached_property
    def _edits(self) -> dict[int, WordEdits]:
        by_term = read_edits(self._snapshot)
        words = self._model.lookup.find(pack(by_term)).tolist() if self._model else []
        return dict(zip(words, by_term.values(), strict=False))

    def sense_numbers(self, word: int) -> Longs:
        """Return the sense of each of a word's clusters; nothing for a word without senses."""
        if self._model is None or word < 0:
            return np.zeros(0, np.int64)
        numbers = self._model.senses.cluster_senses[self._model.senses.clusters_of(word)].astype(np.int64)
        if edits := self._edits.get(word):
            return np.array([edits.merged.get(number, number) for number in numbers.tolist()], np.int64)
        return numbers

    def _names(self, word: int) -> dict[int, str]:
        """Return names by number, also of senses that were merged into another."""
        names = self._model.senses.names.of(word) if self._model and word >= 0 else {}
        return names | self._edits.get(word, WordEdits()).names

    def name(self, word: int, sense: int) -> str | None:
        """Return the name that a user, their labels or their thesaurus gave to a sense."""
        names, merged = self._names(word), self._edits.get(word, WordEdits()).merged
        parts = [sense, *(number for number in merged if merged[number] == sense)]
        return next((names[number] for number in parts if names.get(number)), None)

    def _mentions(self, word: int, groups: Longs) -> Mentions:
        """Return the key words of about _LABELLING_DOCUMENTS documents of each group."""
        assert self._model is not None
        model, snapshot = self._model.senses, self._snapshot
        sizes = np.bincount(groups, model.cluster_sizes[model.clusters_of(word)])[groups]
        uses_per_document = model.tables["frequencies"][word] / max(
            model.tables["document_frequencies"][word], 1
        )
        rates = _LABELLING_DOCUMENTS * uses_per_document / np.maximum(sizes, 1e-3)
        found = find_occurrences(snapshot, self._model.lookup.string(word), rates)
        words = described(snapshot, "key_words", found.addresses).astype(np.int64)
        known = words < min(NO_WORD, len(model.cluster_starts) - 1)
        return Mentions(words[known], np.repeat(found.clusters, known.sum(axis=1)))

    def _find_labels(self, word: int, of_clusters: bool) -> dict[int, str]:
        assert self._model is not None
        model, numbers = self._model.senses, self.sense_numbers(word)
        groups = np.arange(len(numbers)) if of_clusters else numbers
        return label_groups(model, word, groups, self._mentions(word, groups))

    def label(self, word: int, sense: int) -> str:
        return self._labels(word, False)[sense]

    def cluster_label(self, word: int, cluster: int) -> str:
        return self._labels(word, True)[cluster]

    def pinned_senses(self, word: int, pin: str) -> list[int]:
        """Return the senses with this number or name. Two can share a thesaurus category."""
        if pin.isdecimal() and len(pin) < 6:
            asked = [int(pin)]
        else:
            asked = [n for n, name in self._names(word).items() if name and fold_name(name) == fold_name(pin)]
        merged = self._edits.get(word, WordEdits()).merged
        return sorted(
            {merged.get(number, number) for number in asked} & set(self.sense_numbers(word).tolist())
        )

    def pinned_clusters(self, word: int, pin: str) -> Bools:
        return np.isin(self.sense_numbers(word), self.pinned_senses(word, pin))

    def is_meant_as_pin(self, word: str, pin: str) -> bool:
        """Say whether `word#pin` asks for a sense, although the word has none with that number or name.

        It does if the word has senses, or has had named ones. "issue#1234" and a URL's fragment do not.
        """
        if _NOT_A_WORD.search(word) or (pin.isdecimal() and len(pin) > 3) or pin.startswith("-"):
            return False
        return bool(len(self.sense_numbers(self.word_id(word)))) or self.term(word) in read_edits(
            self._snapshot
        )
