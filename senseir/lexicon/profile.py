"""A word's senses, with their counts and examples in one snapshot."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from senseir.lexicon.annotation import TaggedDocuments
from senseir.lexicon.concordance import Concordance, Line, Portrait
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.occurrences import find_occurrences
from senseir.storage.snapshot import Snapshot

EXAMPLES = 3


class Sense:
    """A group of a word's clusters, or one cluster. Text is read only when examples are asked for."""

    def __init__(self, profile: "Profile", number: int, cluster: int | None = None) -> None:
        self._profile, self.number, self.cluster = profile, number, cluster
        self._clusters = (
            profile.numbers == number if cluster is None else np.arange(len(profile.numbers)) == cluster
        )
        documents = profile.concordance.within(self._clusters).by_document()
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
        return (
            inventory.label(word, self.number)
            if self.cluster is None
            else inventory.cluster_label(word, self.cluster)
        )

    @cached_property
    def _portrait(self) -> Portrait:
        return self._profile.concordance.portrait(self._clusters, EXAMPLES)

    @property
    def lines(self) -> list[Line]:
        """Typical and varied uses, the best first."""
        return self._portrait.examples

    @property
    def phrases(self) -> list[str]:
        """Up to three set phrases, such as "central bank", as the documents write them."""
        return self._portrait.phrases

    @property
    def examples(self) -> list[str]:
        return list(map(str, self.lines))

    @cached_property
    def clusters(self) -> list["Sense"]:
        """The fine clusters beneath, which ranking uses. Each has its own `cluster`, and this `number`."""
        beneath = (Sense(self._profile, self.number, c) for c in np.flatnonzero(self._clusters).tolist())
        return sorted((cluster for cluster in beneath if cluster.count), key=lambda cluster: -cluster.uses)

    def typical(self, count: int) -> list[Line]:
        if count > EXAMPLES:
            return self._profile.concordance.portrait(self._clusters, count).examples
        return self.lines[:count] if count else []

    def to_json(self, examples: int = EXAMPLES, clusters: bool = False) -> dict[str, Any]:
        names = ("number", "name") if self.cluster is None else ("cluster",)
        lines = self.typical(examples)
        return {
            **{name: getattr(self, name) for name in (*names, "label", "share", "count", "uses")},
            "phrases": self.phrases if examples else [],
            "examples": list(map(str, lines)),
            "lines": list(map(asdict, lines)),
            **(
                {"clusters": [cluster.to_json(min(examples, 1)) for cluster in self.clusters]}
                if clusters
                else {}
            ),
        }


class Profile:
    """What is known about one word with senses."""

    def __init__(
        self,
        snapshot: Snapshot,
        inventory: Inventory,
        tagged: Callable[[tuple[int, ...]], TaggedDocuments],
        word: int,
    ) -> None:
        assert snapshot.model is not None
        self.inventory, self.word, self.model = inventory, word, snapshot.model.senses
        self.numbers = self.inventory.sense_numbers(word)
        term = snapshot.model.lookup.string(word)
        self.occurrences = find_occurrences(snapshot, term, np.ones(len(self.numbers))).shuffled()
        self.uses = int(self.occurrences.counts.sum())
        self.concordance = Concordance(snapshot.model.senses, tagged, word, self.numbers, self.occurrences)
        senses = (Sense(self, number) for number in sorted(set(self.numbers.tolist())))
        self.senses = [sense for sense in senses if sense.count or sense.name]
