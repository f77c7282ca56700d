"""A word's senses, topics and clusters, with their counts and examples in one snapshot."""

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


class Group:
    """A sense, topic or cluster, given as a mask over a word's clusters. Text is read lazily."""

    def __init__(self, profile: "Profile", marks: Bools, number: int) -> None:
        self._profile, self.marks, self.number = profile, marks, number
        documents = profile.within(marks).by_document()
        self.count, self.uses = len(documents.counts), int(documents.counts.sum())  # documents; occurrences

    def __repr__(self) -> str:
        return f"{type(self).__name__}(number={self.number}, label={self.label!r}, share={self.share:.2f})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._summary() == other._summary()

    def __hash__(self) -> int:
        return hash((self.number, self.uses))

    @property
    def label(self) -> str:
        """A few words that tell it from its siblings. It is empty if there are no siblings."""
        raise NotImplementedError

    @property
    def share(self) -> float:
        """Its share of the word's uses."""
        return self.uses / max(self._profile.uses, 1)

    @property
    def document_share(self) -> float:
        """Its share of the word's documents. A document can count for several groups."""
        return self.count / max(self._profile.documents, 1)

    def _portray(self, count: int) -> tuple[list[Line], list[SetPhrase]]:
        profile, size = self._profile, max(_CANDIDATES_PER_EXAMPLE * count, _FEWEST_CANDIDATES)
        if not self.uses:
            return [], []
        uses = profile.sample(self.marks, size, 2 * size)
        phrases = set_phrases(profile.snapshot, uses, profile.model.tables["is_stop"])
        rows = choose_examples(profile.snapshot, profile.word, self.marks, uses, phrases, count)
        return list(profile.reader.lines(uses.matches.where(rows))), phrases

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

    def typical(self, count: int) -> list[Line]:
        if count > EXAMPLES:
            return self._portray(count)[0]
        return self.lines[:count] if count else []

    @cached_property
    def collocates(self) -> list[Collocate]:
        """The words most strongly associated with it, within four tokens of up to 2,000 of its uses."""
        profile = self._profile
        if not self.uses:
            return []
        uses = profile.sample(self.marks, _COLLOCATE_USES, _COLLOCATE_USES)
        return collocates(profile.snapshot, profile.model, uses)

    @cached_property
    def clusters(self) -> list["Cluster"]:
        """The fine clusters beneath, which ranking uses; the largest first."""
        beneath = (Cluster(self._profile, cluster) for cluster in np.flatnonzero(self.marks).tolist())
        return sorted((cluster for cluster in beneath if cluster.count), key=lambda cluster: -cluster.uses)

    def _summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("label", "share", "uses", "document_share", "count")}

    def _json(self, examples: int) -> dict[str, Any]:
        lines = self.typical(examples)
        return self._summary() | {
            "phrases": self.phrases if examples else [],
            "examples": list(map(str, lines)),
            "lines": list(map(asdict, lines)),
        }


class Cluster(Group):
    """One fine cluster. `number` is its sense's, and `cluster` its own, which `move_clusters` accepts."""

    def __init__(self, profile: "Profile", cluster: int) -> None:
        super().__init__(profile, np.arange(len(profile.numbers)) == cluster, int(profile.numbers[cluster]))
        self.cluster = cluster

    def __index__(self) -> int:
        return self.cluster

    @property
    def label(self) -> str:
        return self._profile.inventory.cluster_label(self._profile.word, self.cluster)

    def to_json(self, examples: int = 1) -> dict[str, Any]:
        return {"cluster": self.cluster} | self._json(examples)


class Topic(Group):
    """One of the few groups of clusters beneath a sense. Its `number` counts within that `sense`."""

    def __init__(self, profile: "Profile", sense: int, number: int) -> None:
        super().__init__(profile, (profile.numbers == sense) & (profile.topics == number), number)
        self.sense, self.pin = sense, f"{profile.spelling}#{sense}.{number}"

    @property
    def label(self) -> str:
        return self._profile.inventory.topic_label(self._profile.word, self.sense, self.number)

    def to_json(self, examples: int = 1) -> dict[str, Any]:
        clusters = [own.cluster for own in self.clusters]
        return {"number": self.number, "pin": self.pin} | self._json(examples) | {"clusters": clusters}


class Sense(Group):
    """One meaning of a word."""

    def __init__(self, profile: "Profile", number: int) -> None:
        super().__init__(profile, profile.numbers == number, number)
        self.name, self.pin = profile.inventory.name(profile.word, number), f"{profile.spelling}#{number}"

    @property
    def label(self) -> str:
        return self._profile.inventory.label(self._profile.word, self.number)

    @cached_property
    def topics(self) -> list[Topic]:
        """The sense's topics. Each of its uses is in exactly one."""
        used = self._profile.inventory.used_topics(self._profile.word)
        return [Topic(self._profile, sense, topic) for sense, topic in used if sense == self.number]

    def _summary(self) -> dict[str, Any]:
        return {"number": self.number, "name": self.name} | super()._summary()

    def to_json(self, examples: int = EXAMPLES, clusters: bool = False) -> dict[str, Any]:
        described = self._json(examples) | {
            "pin": self.pin,
            "collocates": [near._asdict() for near in self.collocates] if examples else [],
            "topics": [topic.to_json(min(examples, 1)) for topic in self.topics],
        }
        if clusters:
            described["clusters"] = [cluster.to_json(min(examples, 1)) for cluster in self.clusters]
        return described


class Profile:
    """One word's senses with all their postings. An argument `clusters` is a mask over its clusters."""

    def __init__(self, snapshot: Snapshot, inventory: Inventory, word: int, spelling: str) -> None:
        """`spelling` is the word as pins write it."""
        assert snapshot.model is not None
        self.snapshot, self.reader = snapshot, LineReader(snapshot, inventory)
        self.inventory, self.word, self.spelling = inventory, word, spelling
        self.model, term = snapshot.model.senses, snapshot.model.lookup.string(word)
        self.numbers, self.topics = inventory.sense_numbers(word), inventory.topic_numbers(word)
        self.occurrences = find_occurrences(snapshot, term, np.ones(len(self.numbers))).shuffled()
        self.uses = int(self.occurrences.counts.sum())
        self.documents = len(self.occurrences.by_document().counts)
        listed = np.unique(self.numbers[inventory.listed_clusters(word)])
        self.senses = [Sense(self, number) for number in listed.tolist()]

    def within(self, clusters: Bools) -> Occurrences:
        return self.occurrences.where(clusters[self.occurrences.clusters])

    def _read(self, addresses: Longs, clusters: Bools) -> Uses:
        uses = read_uses(self.snapshot, self.word, addresses)
        return uses.where(np.isin(uses.clusters, np.flatnonzero(clusters)))

    def sample(self, clusters: Bools, documents: int, size: int) -> Uses:
        """Return at most `size` uses from at most `documents` documents, or from fewer if they are long."""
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
