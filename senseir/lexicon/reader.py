"""The words and senses of one snapshot."""

from functools import lru_cache, partial

from senseir.filtering.fields import Fields
from senseir.lexicon.annotation import TaggedDocuments
from senseir.lexicon.dictionary import Dictionary
from senseir.lexicon.inventory import Inventory
from senseir.lexicon.profile import Profile
from senseir.storage.snapshot import Snapshot


class Lexicon:
    """Reads a snapshot's words and senses, and remembers the latest that were asked for. Thread-safe."""

    def __init__(self, snapshot: Snapshot, fields: Fields) -> None:
        self.snapshot, self.fields = snapshot, fields
        self.inventory = Inventory(snapshot)
        self.dictionary = Dictionary(snapshot)
        # A word's senses take their examples in turn, and in a very long document all from the same text.
        self.tagged = lru_cache(maxsize=1)(partial(TaggedDocuments.stored, snapshot))
        self.profile = lru_cache(maxsize=128)(partial(Profile, snapshot, self.inventory, self.tagged))
