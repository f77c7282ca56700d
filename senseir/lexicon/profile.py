"""A word's senses, with their counts and examples in one snapshot."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.lexicon.concordance.lines import Line, LineReader
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.occurrences import Occurrences, find_occurrences
from senseir.lexicon.portraits.collocates import Collocate, collocates
from senseir.lexicon.portraits.examples import choose_examples
from senseir.lexicon.portraits.set_phrases import SetPhrase, set_phrases
from senseir.lexicon.uses import Uses, read_uses
from senseir.storage.snapshot import Snapshot

EXAMPLES = 3

_FEWEST_CANDIDATES, _CANDIDATES_PER_EXAMPLE = 48, 8
_COLLOCATE_USES = 2_000
_DOCUMENTS_AT_ONCE, _WORDS_AT_ONCE = 2_000, 500_000


class Sense:
    """A group of a word's clusters, or one cluster. Text is read only when examples are asked for."""

    def __init__(self, profile: "Profile", number: int, cluster: int | None = None) -> None:
        self._profile, self.number, self.cluster = profile, number, cluster
        self._clusters = (
            profile.numbers == number if cluster is None else np.arange(len(profile.numbers)) == cluster
        )
        documents = profile.within(self._clusters).by_document()
        self.count, self.uses = len(documents.counts), int(documents.counts.sum())  # documents; occurrences
        self.name = profile.inventory.name(profile.word, number)

    def __repr__(self) -> str:
        return f"Sense(number={self.number}, label={self.label!r}, share={self.share:.2f})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sense) and self.to_json(0) == other.to_json(0)

    def __hash__(self) -> int:
        return hash((self.number, self.cluster, self.uses))

    @property
    def share(self) -> float:
        """Of the word's documents. One that has two senses counts for each."""
        return self.count / max(sum(sense.count for sense in self._profile.senses), 1)

    @property
    def label(self) -> str:
        inventory, word = self._profile.inventory, self._profile.word
        if self.cluster is None:
            return inventory.label(word, self.number)
        return inventory.cluster_label(word, self.cluster)

    def _portray(self, count: int) -> tuple[list[Line], list[SetPhrase]]:
        profile, size = self._profile, max(_CANDIDATES_PER_EXAMPLE * count, _FEWEST_CANDIDATES)
        if not self.uses:
            return [], []
        uses = profile.sample(self._clusters, size, 2 * size)
        phrases = set_phrases(profile.reader, uses, profile.model.tables["is_stop"])
        lines = list(profile.reader.lines(uses.matches))
        return choose_examples(
            profile.model, profile.word, self._clusters, uses, lines, phrases, count
        ), phrases

    @cached_property
    def _portrait(self) -> tuple[list[Line], list[SetPhrase]]:
        return self._portray(EXAMPLES)

    @property
    def lines(self) -> list[Line]:
        """Typical and varied uses, the best first."""
        return self._portrait[0]

    @property
    def phrases(self) -> list[str]:
        """Up to three set phrases, such as "central bank", as the documents write them."""
        return [phrase.text for phrase in self._portrait[1]]

    @property
    def examples(self) -> list[str]:
        return list(map(str, self.lines))

    @cached_property
    def collocates(self) -> list[Collocate]:
        """The words most drawn to this sense, within four tokens of up to 2,000 of its uses."""
        if not self.uses:
            return []
        return collocates(
            self._profile.model, self._profile.sample(self._clusters, _COLLOCATE_USES, _COLLOCATE_USES)
        )

    @cached_property
    def clusters(self) -> list["Sense"]:
        """The fine clusters beneath, which ranking uses. Each has its own `cluster`, and this `number`."""
        beneath = (Sense(self._profile, self.number, c) for c in np.flatnonzero(self._clusters).tolist())
        return sorted((cluster for cluster in beneath if cluster.count), key=lambda cluster: -cluster.uses)

    def typical(self, count: int) -> list[Line]:
        if count > EXAMPLES:
            return self._portray(count)[0]
        return self.lines[:count] if count else []

    def to_json(self, examples: int = EXAMPLES, clusters: bool = False) -> dict[str, Any]:
        names = ("number", "name") if self.cluster is None else ("cluster",)
        lines = self.typical(examples)
        described = {
            **{name: getattr(self, name) for name in (*names, "label", "share", "count", "uses")},
            "phrases": self.phrases if examples else [],
            "collocates": [c._asdict() for c in self.collocates] if examples and self.cluster is None else [],
            "examples": list(map(str, lines)),
            "lines": list(map(asdict, lines)),
        }
        if clusters:
            described["clusters"] = [cluster.to_json(min(examples, 1)) for cluster in self.clusters]
        return described


class Profile:
    """What is known about one word with senses. `clusters` arguments mark some of its clusters."""

    def __init__(self, snapshot: Snapshot, inventory: Inventory, word: int) -> None:
        assert snapshot.model is not None
        self._snapshot, self.reader = snapshot, LineReader(snapshot, inventory)
        self.inventory, self.word, self.model = inventory, word, snapshot.model.senses
        self.numbers = self.inventory.sense_numbers(word)
        term = snapshot.model.lookup.string(word)
        self.occurrences = find_occurrences(snapshot, term, np.ones(len(self.numbers))).shuffled()
        self.uses = int(self.occurrences.counts.sum())
        senses = (Sense(self, number) for number in sorted(set(self.numbers.tolist())))
        self.senses = [sense for sense in senses if sense.count or sense.name]

    def within(self, clusters: Bools) -> Occurrences:
        return self.occurrences.where(clusters[self.occurrences.clusters])

    def _read(self, addresses: Longs, clusters: Bools) -> Uses:
        uses = read_uses(self._snapshot, self.word, addresses)
        return uses.where(np.isin(uses.clusters, np.flatnonzero(clusters)))

    def sample(self, clusters: Bools, documents: int, size: int) -> Uses:
        """Return at most `size` uses from so many documents, or from fewer if they are long."""
        addresses = self.within(clusters).sample(documents, _WORDS_AT_ONCE)
        return self._read(addresses, clusters).in_turns().where(slice(size))

    def lines(self, clusters: Bools, page: slice) -> Iterator[Line]:
        """Yield a slice of the uses, document by document in the order of a hash of the ids."""
        documents = self.within(clusters).by_document()
        ends = documents.counts.cumsum()
        offset, stop, _ = page.indices(int(documents.counts.sum()))
        while offset < stop:
            first, last = ends.searchsorted([offset, stop - 1], "right").tolist()
            addresses = documents.where(slice(first, last + 1)).sample(_DOCUMENTS_AT_ONCE, _WORDS_AT_ONCE)
            before = int(ends[first] - documents.counts[first])
            matches = self._read(addresses, clusters).matches
            yield from self.reader.lines(matches.where(slice(offset - before, stop - before)))
            offset = int(ends[first + len(addresses) - 1])
