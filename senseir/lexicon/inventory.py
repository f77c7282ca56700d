"""Senses as users see them: numbered groups of a word's clusters, with their own names and merges."""

import re
from functools import cached_property

import numpy as np

from senseir.arrays import Bools, Floats, Longs
from senseir.formats.records.columns import fold_name
from senseir.lexicon.distinctness import distinctness
from senseir.lexicon.occurrences import find_occurrences
from senseir.lexicon.portraits.key_words import key_words
from senseir.lexicon.uses import read_uses
from senseir.senses.corpus import UNKNOWN
from senseir.senses.correction.history import Edit, EditedSenses
from senseir.senses.induction.labels import Mentions, label_groups
from senseir.storage.sense_edits import read_highest_numbers, read_histories, term_key
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack

_LABELLING_USES, _LABELLING_WORDS = 100, 1_000_000
_NOT_A_WORD = re.compile(r"[/.:@=]|^\W*[A-Za-z]$")  # an address, or a letter as in C#7 and F#m


def pinned(senses: EditedSenses, pin: str) -> list[int]:
    """Return the senses with this number or name. Two can share a thesaurus category."""
    if pin.isdecimal() and len(pin) < 6:
        asked = [int(pin)]
    else:
        asked = [
            number for number, name in senses.names.items() if name and fold_name(name) == fold_name(pin)
        ]
    return sorted(set(map(senses.current, asked)) & set(senses.numbers.tolist()))


class Inventory:
    """A word is given by its id in the sense model."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._model = snapshot, snapshot.model
        self._known_labels: dict[tuple[int, bool], dict[int, str]] = {}

    def keep_labels_of(self, earlier: "Inventory") -> None:
        """A label takes milliseconds to find, and still holds after a commit that leaves the senses alone."""
        if earlier._model is self._model and earlier._histories == self._histories:
            self._known_labels = earlier._known_labels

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
    def _histories(self) -> dict[int, list[Edit]]:
        by_term = read_histories(self._snapshot)
        words = self._model.lookup.find(pack(by_term)).tolist() if self._model else []
        return dict(zip(words, by_term.values(), strict=False))

    def history(self, word: int) -> list[Edit]:
        return self._histories.get(word, []) if word >= 0 else []

    def _senses(self, word: int) -> EditedSenses:
        if self._model is None or word < 0:
            return EditedSenses(np.zeros(0, np.int64), {}, [])
        model = self._model.senses
        return EditedSenses(
            model.cluster_senses[model.clusters_of(word)], model.names.of(word), self.history(word)
        )

    def sense_numbers(self, word: int) -> Longs:
        """Return the sense of each of a word's clusters; nothing for a word without senses."""
        if self._model is None or word < 0 or word in self._histories:
            return self._senses(word).numbers
        return self._model.senses.cluster_senses[self._model.senses.clusters_of(word)].astype(np.int64)

    def name(self, word: int, sense: int) -> str | None:
        """Return the name that a user, their labels or their thesaurus gave to a sense."""
        return self._senses(word).name(sense)

    @cached_property
    def distinctness(self) -> Floats:
        """By word id, how clearly its senses differ. It is above 0 for just the words that have several."""
        return (
            distinctness(self._model.senses, map(self._numbered, self._histories))
            if self._model
            else np.zeros(0, np.float32)
        )

    def _numbered(self, word: int) -> tuple[int, Longs]:
        return word, self.sense_numbers(word)

    def _mentions(self, word: int, groups: Longs) -> Mentions:
        """Return the key words around about _LABELLING_USES uses of each group."""
        assert self._model is not None
        model, snapshot = self._model.senses, self._snapshot
        sizes = np.bincount(groups, model.cluster_sizes[model.clusters_of(word)])[groups]
        uses_per_document = model.tables["frequencies"][word] / max(
            model.tables["document_frequencies"][word], 1
        )
        rates = _LABELLING_USES * uses_per_document / np.maximum(sizes, 1e-3)
        found = find_occurrences(snapshot, self._model.lookup.string(word), rates).shuffled()
        uses = read_uses(snapshot, word, found.sample(len(found.keys), _LABELLING_WORDS))
        uses = uses.where(uses.clusters < len(groups)).in_turns()
        own = groups[uses.clusters]
        order = own.argsort(kind="stable")
        turns = np.arange(len(own)) - own[order].searchsorted(own[order])
        return key_words(model, uses.where(order[turns < _LABELLING_USES]))

    def _labels(self, word: int, of_clusters: bool) -> dict[int, str]:
        if (word, of_clusters) not in self._known_labels:
            assert self._model is not None
            model, numbers = self._model.senses, self.sense_numbers(word)
            groups = np.arange(len(numbers)) if of_clusters else numbers
            labels = label_groups(model, word, groups, self._mentions(word, groups))
            self._known_labels[word, of_clusters] = labels
        return self._known_labels[word, of_clusters]

    def label(self, word: int, sense: int) -> str:
        return self._labels(word, False)[sense]

    def cluster_label(self, word: int, cluster: int) -> str:
        return self._labels(word, True)[cluster]

    def pinned_senses(self, word: int, pin: str) -> list[int]:
        return pinned(self._senses(word), pin)

    def pinned_clusters(self, word: int, pin: str) -> Bools:
        return np.isin(self.sense_numbers(word), self.pinned_senses(word, pin))

    def is_meant_as_pin(self, word: str, pin: str) -> bool:
        """Say whether `word#pin` asks for a sense, although the word has none with that number or name.

        It does if the word has senses, or has ever had any. "issue#1234" and a URL's fragment do not.
        """
        if _NOT_A_WORD.search(word) or (pin.isdecimal() and len(pin) > 3) or pin.startswith("-"):
            return False
        has_senses = len(self.sense_numbers(self.word_id(word))) > 0
        return has_senses or term_key(self.term(word) or "") in read_highest_numbers(self._snapshot)
