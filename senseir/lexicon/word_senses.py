"""One word's senses in this collection, for people to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.filtering.advice import filter_notes
from senseir.formats.io.csv_output import csv_lines
from senseir.lexicon.concordance.lines import Line
from senseir.lexicon.concordance.listing import page_slice
from senseir.lexicon.editing.descriptions import DescribedEdit, describe_edits
from senseir.lexicon.occurrences import marks_of
from senseir.lexicon.portraits.layout import lay_out
from senseir.lexicon.profile import EXAMPLES, Sense, Topic
from senseir.lexicon.reader import Lexicon
from senseir.senses.discourse import Agreement, discourse_agreement
from senseir.senses.numbering import TOPIC_PIN
from senseir.storage.segment.batches import stored_batch
from senseir.text.terms import STOP

if TYPE_CHECKING:
    from senseir.lexicon.breakdown import Breakdown

_MOST_POINTS = 1_000
_DISCOURSES, _DISCOURSE_WORDS = 200, 300_000

Pin = int | str | None
"""A sense's number or name, a topic such as "1.2", several of those as "1,3", or None for the whole word."""


class Matching(Protocol):
    """The documents that match a query, as a search's results give them."""

    @property
    def lexicon(self) -> Lexicon: ...
    @property
    def matches(self) -> list[Bools]: ...


@dataclass(frozen=True)
class Point:
    x: float  # both from 0 to 1
    y: float
    line: Line


class WordSenses(list[Sense]):
    """A word's senses by number. It is empty for a word without senses, and `note` then says why."""

    def __init__(self, lexicon: Lexicon, word: str) -> None:
        self._lexicon, self.word = lexicon, word
        inventory, self._profile = lexicon.inventory, None
        self._id = inventory.word_id(word)
        if (token := inventory.token(word)) and inventory.listed_clusters(self._id).any():
            self._profile = lexicon.profile(self._id, token[1])
        super().__init__(self._profile.senses if self._profile else ())

    @property
    def note(self) -> str | None:
        snapshot, word = self._lexicon.snapshot, self.word
        if self:
            return None
        if (term := self._lexicon.inventory.term(word)) is None:
            return f"Only a single word has senses, and {word!r} is not one."
        if term.startswith(STOP):
            return f"{word!r} is a stop word, so it has no senses."
        if snapshot.manifest.senses is None:
            return "The index was built without senses."
        documents = int(snapshot.locate([term])[1][0])
        if not snapshot.document_count and filter_notes(self._lexicon.fields):
            return " ".join(filter_notes(self._lexicon.fields))
        if not documents:
            better = self._lexicon.dictionary.suggestion(word.strip().lower())
            passing = " that passes the filter" * self._lexicon.inventory.is_filtered
            return f"No document{passing} has {word!r}." + (f" Did you mean {better!r}?" if better else "")
        if snapshot.model is None:
            return "The collection is too small for senses."
        remedy = " If it has become commoner, run: senseir retrain" if snapshot.manifest.added_words else ""
        return (
            f"{word!r} is in {documents:,} document{'s' * (documents > 1)}, and was too rare for senses "
            f"when they were learned. Its concordance still lists its uses.{remedy}"
        )

    @property
    def edits(self) -> list[DescribedEdit]:
        """The edits that can be undone, oldest first. A filter hides them, as they may quote any document."""
        inventory = self._lexicon.inventory
        history = () if inventory.is_filtered else inventory.history(self._id)
        return describe_edits(self._lexicon.snapshot, inventory, self._id, history)

    @property
    def topics(self) -> list[Topic]:
        """The topics of all the senses."""
        return [topic for sense in self for topic in sense.topics]

    def _alternatives(self, pin: int | str) -> dict[str, Bools]:
        """Return the clusters of each part of a pin, which may start with the word as `Sense.pin` does."""
        inventory, text = self._lexicon.inventory, str(pin)
        word, mark, rest = text.partition("#")
        text = rest if mark and (not word or inventory.term(word) == inventory.term(self.word)) else text
        parts = [text] if inventory.pinned_clusters(self._id, text).any() else text.split(",")
        found = {part.strip(): inventory.pinned_clusters(self._id, part.strip()) for part in parts}
        for part, clusters in found.items():
            if not clusters.any():
                kind, asked = (
                    "topic" if TOPIC_PIN.fullmatch(part) else "sense",
                    pin if len(found) < 2 else part,
                )
                advice = self.note or inventory.choices(self._id)
                raise UsageError(f"{self.word!r} has no {kind} {asked!r}. {advice}")
        return found

    def _clusters(self, pin: Pin) -> Bools:
        if pin is None:
            return np.ones(len(self._lexicon.inventory.sense_numbers(self._id)), np.bool_)
        return np.asarray(np.any(list(self._alternatives(pin).values()), axis=0))

    def pinned(self, sense: Pin) -> list[Sense]:
        """Return the senses that a pin names, or whose topics it names."""
        clusters = self._clusters(sense)
        return [own for own in self if (own.marks & clusters).any()]

    def pinned_topics(self, sense: Pin) -> list[Topic]:
        """Return the topics that a pin names, or whose senses it names."""
        clusters = self._clusters(sense)
        return [own for own in self.topics if (own.marks & clusters).any()]

    def names_topics(self, sense: Pin) -> bool:
        return sense is not None and any(map(TOPIC_PIN.fullmatch, self._alternatives(sense)))

    def query(self, sense: Pin) -> str:
        """Return the query that finds the uses of a pin."""
        if sense is None:
            return self.word
        pins = [own.pin for own in self._groups(sense).values()]
        return ",".join([*pins[:1], *(pin.rpartition("#")[2] for pin in pins[1:])])

    def lines(self, sense: Pin = None, offset: int = 0, limit: int | None = None) -> Iterator[Line]:
        """Yield every use, or those of some senses or topics, in a fixed but mixed order."""
        page, clusters = page_slice(offset, limit), self._clusters(sense)
        return self._profile.lines(clusters, page) if self._profile else iter(())

    def concordance(self, sense: Pin = None, offset: int = 0, limit: int = 20) -> list[Line]:
        """Return a page of `lines`. A sense has `uses` of them in all."""
        return list(self.lines(sense, offset, limit))

    def counts(self, results: Matching) -> dict[int, int]:
        """Count the documents of each sense among all of a query's matches."""
        if results.lexicon is not self._lexicon:  # the search had another commit, or another filter
            return WordSenses(results.lexicon, self.word).counts(results)
        counts = {}
        for sense in self:
            assert self._profile is not None
            marks = marks_of(self._lexicon.snapshot, self._profile.within(sense.marks).addresses)
            pairs = zip(marks, results.matches, strict=True)
            counts[sense.number] = sum(int((own & matching).sum()) for own, matching in pairs)
        return counts

    def _groups(self, sense: Pin, topics: bool = False) -> dict[int | str, Sense | Topic]:
        if topics or self.names_topics(sense):
            return {f"{own.sense}.{own.number}": own for own in self.pinned_topics(sense)}
        return {own.number: own for own in self.pinned(sense)}

    def by(
        self, field: str, notes: list[str] | None = None, *, sense: Pin = None, topics: bool = False
    ) -> "list[Breakdown]":
        """Return each sense's uses and documents, or each topic's, for each value of a field, in order.

        If some of the word's documents have a date that cannot be read, a message is added to `notes`.
        """
        lexicon, profile, groups = self._lexicon, self._profile, self._groups(sense, topics)
        if profile is None or not groups:
            return []
        if notes is not None:
            lexicon.fields.counts(field, marks_of(lexicon.snapshot, profile.occurrences.addresses), notes)
        marks = {key: group.marks for key, group in groups.items()}
        return lexicon.field_values(field).breakdown(profile.occurrences, marks)

    def csv_by(self, field: str, *, sense: Pin = None, topics: bool = False) -> Iterator[bytes]:
        """Return `by` as CSV, with a row for each value and each sense or topic."""
        groups, rows = self._groups(sense, topics), []
        for row in self.by(field, sense=sense, topics=topics):
            figures = row.uses, row.shares, row.per_million, row.counts, row.document_shares
            for key, own in groups.items():
                heading = (own.sense, own.number) if isinstance(own, Topic) else (own.number, own.name)
                rows.append([row.value, *heading, own.label, *(figure[key] for figure in figures)])
        second = "topic" if topics or self.names_topics(sense) else "name"
        names = ["uses", "share of uses", "per million words", "documents", "share of documents"]
        return csv_lines([field, "sense", second, "label", *names], rows)

    def map(self, size: int = 300) -> list[Point]:
        """Return a sample of the word's uses, placed so that similar contexts lie close together."""
        if not 0 <= size <= _MOST_POINTS:
            raise UsageError(f"A map has 0 to {_MOST_POINTS:,} points, not {size}.")
        if not (self._profile and self._profile.uses and size):
            return []
        uses = self._profile.sample(self._clusters(None), size, size)
        lines = self._profile.reader.lines(uses.matches)
        contexts = self._profile.model.contexts(uses.batch, uses.positions)
        return [Point(x, y, line) for (x, y), line in zip(lay_out(contexts).tolist(), lines, strict=True)]

    def discourse(self) -> Agreement:
        """Count how often two uses in one document share a sense when each is tagged by itself."""
        if (profile := self._profile) is None:
            return Agreement(0, 0)
        documents = profile.occurrences.by_document()
        addresses = documents.where(documents.counts > 1).sample(_DISCOURSES, _DISCOURSE_WORDS)
        if not len(addresses):
            return Agreement(0, 0)
        batch = stored_batch(self._lexicon.snapshot, np.sort(addresses))
        return discourse_agreement(profile.model, batch, self._id, profile.numbers)

    def to_json(self, examples: int = EXAMPLES, clusters: bool = False, sense: Pin = None) -> dict[str, Any]:
        senses = [own.to_json(examples, clusters) for own in self.pinned(sense)]
        pins = {topic.pin for topic in self.pinned_topics(sense)}
        for own in senses:
            own["topics"] = [topic for topic in own["topics"] if topic["pin"] in pins]
        edits = [{"number": edit.number, "description": edit.description} for edit in self.edits]
        return {"word": self.word, "senses": senses, "note": self.note, "edits": edits}
