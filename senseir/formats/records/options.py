"""The options that readers of documents take, and the report that they fill in."""

import codecs
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from senseir.errors import DataError, UsageError
from senseir.formats.registry import FORMATS


class NotDocumentsError(DataError):
    """A whole file holds nothing that can be read as documents."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read sources. Whatever is left unset is detected from the files."""

    id_column: str | None = None
    text_columns: tuple[str, ...] = ()
    title_column: str | None = None
    number_records: bool = False  # ids are FILE:LINE, for records that have none
    skip_bad: bool = False
    format: str | None = None  # one of FORMATS
    encoding: str | None = None
    day_first: bool | None = None  # is 01/02/2024 in February?
    decimal_comma: bool | None = None  # is 1,234 less than two?
    base_folder: str | None = None  # a file's id is its path from here; by default, from the source folder
    exclude: tuple[str, ...] = ()  # folders to stay out of, such as that of the index being built

    def __post_init__(self) -> None:
        columns = (self.text_columns,) if isinstance(self.text_columns, str) else tuple(self.text_columns)
        object.__setattr__(self, "text_columns", columns)
        object.__setattr__(self, "exclude", tuple(map(str, self.exclude)))
        if self.id_column and self.number_records:
            raise UsageError("Ids come from --id-column or from --number-records. Give only one of them.")
        if self.format is not None and self.format not in list(FORMATS):
            raise UsageError(f"There is no format {self.format!r}. Choose from {', '.join(FORMATS)}.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)  # also refuses codecs that are not for text, such as base64
            except (LookupError, ValueError):
                raise UsageError(f"There is no encoding {self.encoding!r}. Try utf-8 or cp1252.") from None
            object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)


class Fault(NamedTuple):
    """Something in a file that could not be read. A file with any fault deletes no documents."""

    message: str  # with the place and the remedy
    ends_file: bool = False  # nothing after it was read

    def __str__(self) -> str:
        return f"{self.message}{' The rest of this file was not read.' * self.ends_file}"


@dataclass
class ReadReport:
    """What did not become a document, and what had to be assumed."""

    faults: list[Fault] = field(default_factory=list)
    not_indexed: list[tuple[str, str]] = field(default_factory=list)  # path in a folder, and the reason
    guessed_encodings: list[tuple[str, str]] = field(default_factory=list)  # path and code page
    partly_read: list[tuple[str, str]] = field(default_factory=list)  # path, and what is left out by design
    columns: list[tuple[str, str]] = field(default_factory=list)  # path, and the role of each column
    notes: list[str] = field(default_factory=list)

    @property
    def skipped(self) -> list[str]:
        return list(map(str, self.faults))

    def extend(self, other: "ReadReport") -> None:
        for name, entries in vars(other).items():
            if entries:
                getattr(self, name).extend(entries)

    def messages(self) -> list[str]:
        """Return lines for the user: every skipped record, and the files left out, counted by reason."""
        lines = [f"Skipped {fault}" for fault in self.skipped]
        for reason, count, paths in _grouped(self.not_indexed):
            lines.append(f"Not indexed ({count:,}), {reason}: {paths}")
        for what, _, paths in _grouped(self.partly_read):
            lines.append(f"Left out {what}: {paths}")
        for roles, _, paths in _grouped(self.columns):
            lines.append(f"Columns of {paths}: {roles}.")
        for encoding, _, paths in _grouped(self.guessed_encodings):
            lines.append(f"Not UTF-8, and read as {encoding} (if that is wrong, use --encoding): {paths}")
        return lines + self.notes


def _grouped(files: list[tuple[str, str]]) -> Iterator[tuple[str, int, str]]:
    """Group (path, remark) pairs: yield each remark with its count and its first path."""
    examples = {remark: path for path, remark in reversed(files)}
    for remark, count in Counter(remark for _, remark in files).most_common():
        yield remark, count, examples[remark] + (f" and {count - 1:,} more" if count > 1 else "")


@dataclass(slots=True)
class ReadContext:
    """What a reader needs besides its file.

    A reader gives a bad record to `reject`, and raises DataError if it cannot go on. One that returns
    with no fault listed has read the whole file.
    """

    options: ReadOptions
    report: ReadReport
    file_id: str = ""
    in_folder: bool = False  # found by a walk, not named by the user

    def reject(self, error: DataError) -> None:
        """Stop at a bad record or, if the caller asked for that, list it and go on."""
        if not self.options.skip_bad:
            raise error
        self.report_fault(error)

    def report_fault(self, error: DataError, *, ends_file: bool = False) -> None:
        """List a damaged part, such as a missing chapter, that should not stop the command."""
        self.report.faults.append(Fault(str(error), ends_file))
