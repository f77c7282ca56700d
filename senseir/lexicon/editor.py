"""Naming and merging a word's senses. Postings hold clusters, so neither needs a rebuild."""

from senseir.errors import UsageError
from senseir.formats.records.columns import fold_name
from senseir.lexicon.inventory import Inventory
from senseir.storage.sense_edits import WordEdits, read_edits
from senseir.storage.snapshot import Snapshot

_LONGEST_NAME = 100


class SenseEditor:
    """Changes `edits`, which holds every word's, for the caller to store. A sense is a number or a name."""

    def __init__(self, snapshot: Snapshot, word: str) -> None:
        self._inventory = Inventory(snapshot)
        self._word, self._id = word, self._inventory.word_id(word)
        if not len(self._inventory.sense_numbers(self._id)):
            raise UsageError(f"{word!r} has no senses in this index, so there is none to rename or merge.")
        self.edits = read_edits(snapshot)
        self._own = self.edits.setdefault(self._inventory.term(word) or "", WordEdits())

    def _number(self, sense: int | str) -> int:
        found = self._inventory.pinned_senses(self._id, str(sense).removeprefix("#"))
        if len(found) != 1:
            known = found or sorted(set(self._inventory.sense_numbers(self._id).tolist()))
            fault = f"several senses named {sense!r}" if found else f"no sense {sense!r}"
            raise UsageError(f"{self._word!r} has {fault}. Choose from: {', '.join(map(str, known))}.")
        return self._own.merged.get(found[0], found[0])

    def rename(self, sense: int | str, name: str) -> None:
        """An empty name takes the name away."""
        number, name = self._number(sense), " ".join(name.split())
        key = fold_name(name)
        if name and (not key or key.isdecimal() or len(name) > _LONGEST_NAME or not name.isprintable()):
            raise UsageError(
                f"A sense's name needs a letter, and at most {_LONGEST_NAME} printable characters."
            )
        pinned = self._inventory.pinned_senses(self._id, name) if name else []
        if others := {self._own.merged.get(other, other) for other in pinned} - {number}:
            raise UsageError(
                f"{self._word}#{min(others)} is already named {name!r}. Merge the two, or use another name."
            )
        self._own.names[number] = name
        if not name:
            self._own.names |= {part: "" for part, kept in self._own.merged.items() if kept == number}

    def merge(self, kept: int | str, absorbed: int | str) -> None:
        """Afterwards both numbers and both names pin the merged sense."""
        first, second = self._number(kept), self._number(absorbed)
        if first == second:
            raise UsageError(f"{kept!r} and {absorbed!r} are the same sense of {self._word!r}. Give two.")
        merged = self._own.merged
        merged |= {second: first} | {number: first for number in merged if merged[number] == second}
