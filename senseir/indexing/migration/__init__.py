"""Bringing an index of an older format up to date."""

from pathlib import Path

from senseir.errors import OlderFormatError
from senseir.storage.snapshot import Snapshot


def open_current(folder: Path) -> tuple[Snapshot, list[str]]:
    """Open an index, migrating it first if need be. Return notes for the user too."""
    try:
        return Snapshot.open(folder), []
    except OlderFormatError:
        from senseir.indexing.migration.upgrade import migrate  # loads all that a build needs

    notes = migrate(folder)
    return Snapshot.open(folder), notes
