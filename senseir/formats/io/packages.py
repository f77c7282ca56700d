"""Formats that are a zip file of XML parts: DOCX, XLSX and EPUB."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from senseir.errors import DataError, SenseirError
from senseir.formats.io.files import InputFile, too_large
from senseir.limits import MAX_PACKAGE_BYTES, MAX_RECORD_BYTES

_TEXT_PARTS = (".xml", ".rels", ".opf", "html", ".htm", ".mht", ".txt")


@contextmanager
def open_package(file: InputFile, what: str, *, streamed: str | None = None) -> Iterator[IO[bytes]]:
    """Give the zip file's bytes, once its unpacked size is known to be within the limits.

    Any exception in the block becomes a DataError about this `what`. Parts whose names start with
    `streamed` are never held in memory, so they may be larger than the rest.
    """
    with file.seekable(MAX_PACKAGE_BYTES) as stream:
        try:
            with zipfile.ZipFile(stream) as package:
                members = package.infolist()
            held = [m for m in members if not (streamed and m.filename.startswith(streamed))]
            if sum(m.file_size for m in held if m.filename.endswith(_TEXT_PARTS)) > MAX_RECORD_BYTES:
                raise too_large(file.name, None, "the unpacked text", MAX_RECORD_BYTES)
            if sum(member.file_size for member in members) > MAX_PACKAGE_BYTES:
                raise too_large(file.name, None, "the unpacked file", MAX_PACKAGE_BYTES)
            yield stream
        except SenseirError:
            raise
        except Exception as error:  # a damaged package fails in zipfile, zlib, lxml and above, in many ways
            fault = f"this is not a readable {what}, or it needs a password"
            raise DataError.at(file.name, None, fault, "Copy it or save it again.") from error
