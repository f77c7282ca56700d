"""One word's senses in this collection, for people to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.formats.io.csv_output import csv_lines
from senseir.lexicon.concordance.lines import Line
from senseir.lexicon.concordance.listing import page_slice
from senseir.lexicon.layout import lay_out
from senseir.lexicon.occurrences import marks_of
from senseir.lexicon.profile import EXAMPLES, Sense
from senseir.lexicon.reader import Lexicon
from senseir.senses.correction.history import Edit
from senseir.senses.discourse import Agreement, discourse_agreement
from senseir.storage.segment.batches import stored_batch
from senseir.text.terms import STOP

if TYPE_CHECKING:
    from senseir.lexicon.breakdown import Breakdown

_MOST_POINTS = 1_000
_DISCOURSES, _DISCOURSE_WORDS = 200, 300_000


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
        self._id = lexicon.inventory.word_id(word)
        self._profile = lexicon.profile(self._id) if len(lexicon.inventory.sense_numbers(self._id)) else None
        super().__init__(self._profile.senses if self._profile else ())

    @property
    def note(self) -> str | None:
        snapshot, word = self._lexicon.snapshot, self.word
        if self:
            return None
        if (term := self._lexicon.inventory.term(word)) is None:
            return f"Only a single word has senses, and {word!r} is not one."
        if term.startswith(STOP):
            return f"{word!r} is a stop word, which is not indexed."
        if snapshot.manifest.senses is None:
            return "The index was built without senses."
        documents = int(snapshot.locate([term])[1][0])
        if not documents:
            better = self._lexicon.dictionary.suggestion(word.strip().lower())
            return f"No document has {word!r}." + (f" Did you mean {better!r}?" if better else "")
        if snapshot.model is None:
            return "The collection is too small for senses."
        remedy = " If it has become commoner, run: senseir retrain" if snapshot.manifest.added_words else ""
        return (
            f"{word!r} is in {documents:,} document{'s' * (documents > 1)}, and was too rare for senses "
            f"when they were learned. Its concordance still lists its uses.{remedy}"
        )

    @property
    def field_names(self) -> list[str]:
        """The fields that `by` can count by."""
        return [name for name in self._lexicon.fields.names if name != "title"]

    @property
    def edits(self) -> list[Edit]:
        """The edits that can be undone, oldest first. Each has a `number` and a `description`."""
        return list(self._lexicon.inventory.history(self._id))

    def _clusters(self, sense: int | str | None) -> Bools:
        inventory = self._lexicon.inventory
        if sense is None:
            return np.ones(len(inventory.sense_numbers(self._id)), np.bool_)
        if not (clusters := inventory.pinned_clusters(self._id, str(sense))).any():
            known = self.note or f"Its senses are {', '.join(str(sense.number) for sense in self)}."
            raise UsageError(f"{self.word!r} has no sense {sense!r}. {known}")
        return clusters

    def pinned(self, sense: int | str | None) -> list[Sense]:
        """Return the senses with this number or name, or all of them for None."""
        numbers = self._lexicon.inventory.sense_numbers(self._id)[self._clusters(sense)]
        return [own for own in self if own.number in numbers]

    def lines(
        self, sense: int | str | None = None, offset: int = 0, limit: int | None = None
    ) -> Iterator[Line]:
        """Yield every use, or those of the sense with this number or name, in a fixed but mixed order."""
        page, clusters = page_slice(offset, limit), self._clusters(sense)
        return self._profile.lines(clusters, page) if self._profile else iter(())

    def concordance(self, sense: int | str | None = None, offset: int = 0, limit: int = 20) -> list[Line]:
        """Return a page of `lines`. A sense has `uses` of them in all."""
        return list(self.lines(sense, offset, limit))

    def _marks(self) -> dict[int, list[Bools]]:
        if (profile := self._profile) is None:
            return {}
        snapshot = self._lexicon.snapshot
        return {
            s.number: marks_of(snapshot, profile.within(profile.numbers == s.number).addresses) for s in self
        }

    def counts(self, results: Matching) -> dict[int, int]:
        """Count the documents of each sense among all of a query's matches."""
        if results.lexicon is not self._lexicon:  # the index has moved to another commit between the calls
            return WordSenses(results.lexicon, self.word).counts(results)
        return {
            number: sum(int(np.count_nonzero(a & b)) for a, b in zip(marks, results.matches, strict=True))
            for number, marks in self._marks().items()
        }

    def by(self, field: str, notes: list[str] | None = None) -> "list[Breakdown]":
        """Return each sense's documents and uses for each value of a field, in the values' order.

        `notes` is told how many of the word's documents have a date that cannot be read.
        """
        lexicon, profile = self._lexicon, self._profile
        if profile is None:
            return []
        if notes is not None:
            lexicon.fields.counts(field, marks_of(lexicon.snapshot, profile.occurrences.addresses), notes)
        numbers = [sense.number for sense in self]
        return lexicon.field_values(field).breakdown(profile.occurrences, profile.numbers, numbers)

    def csv_by(self, field: str) -> Iterator[bytes]:
        """Return `by` as CSV, with a row for each value and each sense."""
        rows = [
            [
                row.value,
                n,
                sense.name,
                sense.label,
                row.counts[n],
                row.shares[n],
                row.uses[n],
                row.per_million[n],
            ]
            for row in self.by(field)
            for sense, n in zip(self, row.counts, strict=True)
        ]
        header = [field, "sense", "name", "label", "documents", "share", "uses", "per million words"]
        return csv_lines(header, rows)

    def map(self, size: int = 300) -> list[Point]:
        """Return a sample of the word's uses, placed so that similar contexts lie close together."""
        if not 0 <= size <= _MOST_POINTS:
            raise UsageError(f"A map has 0 to {_MOST_POINTS:,} points, not {size}.")
        if not (self._profile and self._profile.uses and size):
            return []
        uses = self._profile.sample(self._clusters(None), size, size)
        lines, contexts = (
            self._profile.reader.lines(uses.matches),
            self._profile.model.contexts(uses.batch, uses.positions),
        )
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

    def to_json(self, examples: int = EXAMPLES, clusters: bool = False) -> dict[str, Any]:
        senses = [sense.to_json(examples, clusters) for sense in self]
        edits = [{"number": edit.number, "description": edit.description} for edit in self.edits]
        return {"word": self.word, "senses": senses, "note": self.note, "edits": edits}
