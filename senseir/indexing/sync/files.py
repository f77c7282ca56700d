"""Files and folders as a caller gives them to a build or an add."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from senseir.errors import UsageError
from senseir.formats.records.options import ReadOptions, ReadReport

REPEATED_IDS = ("refuse", "newest", "prefix")


@dataclass
class Changes:
    """What one add did."""

    added: int = 0
    replaced: int = 0
    deleted: int = 0
    unchanged_files: int = 0

    def __str__(self) -> str:
        count = self.unchanged_files
        unchanged = f"; {count:,} file{'s' * (count != 1)} unchanged" if count else ""
        return f"Added {self.added:,}, replaced {self.replaced:,}, deleted {self.deleted:,}{unchanged}."


class Files:
    """Sources for Index.build and Index.add, whose files the index remembers.

    Adding a folder again reads only its new and edited files, and deletes the documents of removed ones:
    always if `prune` is True, never if it is False, and by default unless the folder looks unmounted.

    `include` and `exclude` are patterns, as in .gitignore, for the files in a folder. `repeated_ids` says
    what to do with different records that share an id: "refuse" them, keep the "newest", or "prefix" every
    record's id with its file's. These and the options are remembered for each folder until others are given.

    `report` and `changes` describe the last use. With `required`, finding no document is an error.
    """

    def __init__(
        self,
        sources: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        options: ReadOptions | None = None,
        *,
        include: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        repeated_ids: str | None = None,
        prune: bool | None = None,
        required: bool = False,
    ) -> None:
        if repeated_ids not in (None, *REPEATED_IDS):
            raise UsageError(f"repeated_ids is one of {', '.join(REPEATED_IDS)}, not {repeated_ids!r}.")
        self.sources = [
            os.fspath(s) for s in ([sources] if isinstance(sources, str | os.PathLike) else sources)
        ]
        self.include, self.exclude, self.repeated_ids = _patterns(include), _patterns(exclude), repeated_ids
        self.options, self.prune, self.required = options or ReadOptions(), prune, required
        self.report, self.changes = ReadReport(), Changes()


def _patterns(given: Iterable[str] | None) -> list[str] | None:
    if given is None:
        return None
    patterns = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(pattern) for pattern in patterns if pattern]
