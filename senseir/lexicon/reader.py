"""The words and senses of one snapshot."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING

from senseir.filtering.fields import Fields
from senseir.lexicon.dictionary import Dictionary
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.profile import Profile
from senseir.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from senseir.lexicon.breakdown import FieldValues


def _field_values(snapshot: Snapshot, fields: Fields, name: str) -> "FieldValues":
    from senseir.lexicon.breakdown import FieldValues  # imports scipy, which a search has no use for

    return FieldValues(snapshot, fields, name)


class Lexicon:
    """The entry point to a snapshot's words and senses, with caches of recent ones. Thread-safe."""

    def __init__(self, snapshot: Snapshot, fields: Fields) -> None:
        self.snapshot, self.fields = snapshot, fields
        self.inventory = Inventory(snapshot)
        self.dictionary = Dictionary(snapshot)
        self.profile = lru_cache(maxsize=128)(partial(Profile, snapshot, self.inventory))
        self.field_values = lru_cache(maxsize=4)(partial(_field_values, snapshot, fields))
