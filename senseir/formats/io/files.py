"""Opening a file, decompressing it, decoding it, and splitting it into lines or records."""

import codecs
import io
import os
import re
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import compress, count
from typing import IO, NamedTuple

import ncompress
from xopen import xopen

from senseir.errors import DataError
from senseir.formats.io.encodings import declared_encoding, encoding_of
from senseir.limits import MAX_RECORD_BYTES

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".z")
CHUNK_BYTES = 2**18
BLANKS = " \t\r\n\ufeff\x1a\0\xa0\f"  # with the byte-order marks of joined files, and DOS's end mark
_PREVIEW_SIZE = 16_384
_LONGEST_SEPARATOR = 2048  # bytes; a separator may span two chunks
_BLANK_RUN = re.compile(rb"^([ \t\n]{256,}\n)", re.MULTILINE)
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_LZW_MAGIC = b"\x1f\x9d"
_COMPRESSED_STARTS = (_LZW_MAGIC, b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")


class Block(NamedTuple):
    """Consecutive lines of UTF-8, with their line feeds."""

    first_line: int
    lines: list[bytes]


def filled_lines(blocks: Iterable[Block]) -> Iterator[tuple[int, bytes]]:
    """Yield the lines that are not empty, with their numbers. No Python code runs for an empty line."""
    for first_line, lines in blocks:
        yield from compress(zip(count(first_line), lines), map(b"\n".__ne__, lines))


def split_chunks(
    chunks: Iterable[bytes], separator: re.Pattern[bytes], source: str, what: str
) -> Iterator[tuple[int, bytes, bytes, bytes]]:
    """Split a stream into the records that `what` names.

    Yield the line where a piece starts, the separator before it, its content and the separator after it.
    """
    pending, before, line = bytearray(), b"", 1
    for chunk in chunks:
        searched, start = max(len(pending) - _LONGEST_SEPARATOR, 0), 0
        pending += chunk
        for begin, end in [found.span() for found in separator.finditer(pending, searched)]:
            yield line, before, bytes(pending[start:begin]), (after := bytes(pending[begin:end]))
            line += before.count(b"\n") + pending.count(b"\n", start, begin)
            before, start = after, end
        del pending[:start]
        if len(pending) > MAX_RECORD_BYTES:
            raise too_large(source, line, what)
    yield line, before, bytes(pending), b""


def join_chunks(chunks: Iterable[bytes], source: str, what: str) -> bytearray:
    """Return the whole content, and stop reading as soon as it passes the size limit."""
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > MAX_RECORD_BYTES:
            raise too_large(source, None, what)
    return content


def read_lines(path: FilePath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield each line's number, from 1, and its text without the line end."""
    with open_file(path, encoding) as file:
        for first_line, lines in file.line_blocks(every_line=True):
            for number, line in enumerate(lines, first_line):
                yield number, require_decoded(decoded_line(line).removesuffix("\n"), file.name, number)


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """Return a whole file, with every line end as a line feed."""
    with open_file(path, encoding) as file:
        return file.text()


def display_name(path: FilePath) -> str:
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def format_suffix(path: FilePath) -> str:
    """Return the suffix that tells the format, in lower case: ".tsv" for "Topics.TSV.gz"."""
    name = os.fspath(path).lower().rpartition(os.sep)[2]
    if name.endswith(COMPRESSION_SUFFIXES):
        name = name.rpartition(".")[0]
    return name[name.rindex(".") :] if "." in name else ""


def file_stem(path: str) -> str:
    """Return the name in a path with slashes, without its suffixes: "Notes" for "old/Notes.md.gz"."""
    name = path.rpartition("/")[2]
    if name.lower().endswith(COMPRESSION_SUFFIXES):
        name = name.rpartition(".")[0]
    return name.rpartition(".")[0] or name


@dataclass(slots=True)
class InputFile:
    """An open, decompressed file. `head` can be looked at freely; the content can be read once."""

    name: str
    head: bytes  # the first chunk, undecoded
    rest: IO[bytes] = field(default_factory=io.BytesIO)
    encoding: str | None = None  # None until it is detected
    declared: str | None = None  # the code page that the content names
    whole_text: str | None = None  # set for a small file of plain UTF-8, which skips the chunked decoding

    def honour_declared_encoding(self) -> None:
        """Use the code page that HTML or XML declares. Call this before reading."""
        self.declared = declared_encoding(self.head)

    def preview(self) -> str:
        """Return the start of the text, for telling formats apart."""
        if self.whole_text is not None:
            return self.whole_text[:_PREVIEW_SIZE]
        head = self.head[:_PREVIEW_SIZE]
        return head.decode(self.encoding or encoding_of(head), "replace").lstrip("\ufeff")

    def raw_chunks(self) -> Iterator[bytes]:
        chunk = self.head
        while chunk:
            yield chunk
            try:
                chunk = self.rest.read(CHUNK_BYTES)
            except Exception as error:  # each decompressor has its own class of error
                raise unreadable(self.name, error) from error

    def chunks(self) -> Iterator[bytes]:
        """Yield the content as UTF-8, with line feeds for line ends and no byte-order mark.

        Undecodable bytes pass through, so that a reader can report the record that holds them.
        """
        after_return = False
        for index, chunk in enumerate(filter(None, self._recoded_chunks())):
            if index == 0:
                chunk = chunk.removeprefix(codecs.BOM_UTF8)
            if after_return:
                chunk = chunk.removeprefix(b"\n")
            after_return = chunk.endswith(b"\r")
            yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk

    def line_blocks(self, first_line: int = 1, *, every_line: bool = False) -> Iterator[Block]:
        """Yield the lines, many at a time. Long runs of blank lines are left out, unless `every_line`."""
        unfinished: list[bytes] = []
        size = 0
        for chunk in self.chunks():
            end = chunk.rfind(b"\n") + 1
            if size + (chunk.find(b"\n") if end else len(chunk)) > MAX_RECORD_BYTES:
                raise too_large(self.name, first_line, "the line")
            if end:
                content = b"".join([*unfinished, memoryview(chunk)[:end]])
                unfinished, size = [], 0
                is_sparse = not every_line and chunk.count(b"\n", 0, 2048) > 128
                # Splitting gives text and blank runs in turn.
                for place, piece in enumerate(_BLANK_RUN.split(content) if is_sparse else [content]):
                    if place % 2:
                        first_line += piece.count(b"\n")
                    elif lines := io.BytesIO(piece).readlines():
                        yield Block(first_line, lines)
                        first_line += len(lines)
            unfinished.append(chunk[end:])
            size += len(chunk) - end
        if size:
            yield Block(first_line, [b"".join(unfinished)])

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines that are not empty, with their numbers. Check them with `require_decoded`."""
        return ((number, decoded_line(line)) for number, line in filled_lines(self.line_blocks()))

    def text(self, *, strict: bool = True) -> str:
        """Return the whole text. Unless `strict`, bytes that cannot be decoded become lone surrogates."""
        if self.whole_text is not None:
            return self.whole_text
        text = join_chunks(self.chunks(), self.name, "the file").decode("utf-8", "surrogateescape")
        return require_decoded(text, self.name, 1) if strict else text

    @contextmanager
    def seekable(self, limit: int | None = None) -> Iterator[IO[bytes]]:
        """Give a stream that can seek. A pipe or a compressed file is copied to a temporary file."""
        if type(self.rest) is io.BufferedReader and self.rest.seekable():
            if limit and self.rest.seek(0, os.SEEK_END) > limit:
                raise too_large(self.name, None, "the file", limit)
            self.rest.seek(0)
            yield self.rest
            return
        with tempfile.TemporaryFile() as copy:
            for chunk in self.raw_chunks():
                copy.write(chunk)
                if limit and copy.tell() > limit:
                    raise too_large(self.name, None, "the file", limit)
            copy.seek(0)
            yield copy

    def _recoded_chunks(self) -> Iterator[bytes]:
        encoding, decoder = self.encoding, None
        chunks = self.raw_chunks()
        for chunk in chunks:
            if encoding is None:
                # ASCII reads the same in every code page, so the choice waits for the first other byte.
                if chunk.isascii() and b"\0" not in chunk and not (self.declared and b"\x1b" in chunk):
                    yield chunk
                    continue
                chunk += next(chunks, b"")
                encoding = self.encoding = encoding_of(chunk, self.declared)
            if encoding == "utf-8":
                yield chunk
                continue
            decoder = decoder or codecs.getincrementaldecoder(encoding)("surrogateescape")
            yield self._recode(decoder, chunk)
        if decoder:
            yield self._recode(decoder, b"")

    def _recode(self, decoder: codecs.IncrementalDecoder, chunk: bytes) -> bytes:
        try:
            return decoder.decode(chunk, final=not chunk).encode("utf-8", "surrogateescape")
        except UnicodeError as error:
            raise _undecodable(self.name, None) from error


def open_file(
    path: FilePath, encoding: str | None = None, name: str | None = None
) -> AbstractContextManager[InputFile]:
    """Open a file, or standard input for "-". Compression is told by content, not by name."""
    name = name or display_name(path)
    if path == STANDARD_INPUT:
        return _open_stream(None, encoding, name)
    try:
        descriptor = os.open(path, _READ_BYTES)
    except (OSError, ValueError) as error:
        raise unreadable(name, error) from error
    # Most files are small and plain. Setting up a stream for one would take longer than reading it.
    try:
        status = os.fstat(descriptor)
        if stat.S_ISREG(status.st_mode) and status.st_size < CHUNK_BYTES:
            content = os.read(descriptor, status.st_size + 1)
            if len(content) == status.st_size and not content.startswith(_COMPRESSED_STARTS):
                os.close(descriptor)
                text = None if encoding else _plain_text(content)
                return nullcontext(InputFile(name, content, io.BytesIO(), encoding, None, text))
            os.lseek(descriptor, 0, os.SEEK_SET)
    except OSError:
        pass  # the stream meets the same error, and reports it
    return _open_stream(descriptor, encoding, name)


@contextmanager
def _open_stream(descriptor: int | None, encoding: str | None, name: str) -> Iterator[InputFile]:
    with ExitStack() as stack:
        try:
            if descriptor is None:
                stream: IO[bytes] = sys.stdin.buffer
            else:  # a stream without a name makes xopen go by the content
                stack.callback(os.close, descriptor)
                stream = stack.enter_context(os.fdopen(descriptor, "rb", closefd=False))
            if not isinstance(stream, io.BufferedReader):
                stream = io.BufferedReader(stream)  # type: ignore[type-var]
            if stream.peek(2).startswith(_LZW_MAGIC):
                packed, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                ncompress.decompress(packed, stream)
                stream.seek(0)
            elif (unpacked := xopen(stream, "rb", threads=0)) is not stream:
                stream = stack.enter_context(unpacked)
            head = stream.read(CHUNK_BYTES)
        except Exception as error:  # each decompressor has its own class of error
            raise unreadable(name, error) from error
        yield InputFile(name, head, stream, encoding)


def _plain_text(content: bytes) -> str | None:
    """Return the text of bytes that are UTF-8 with line feeds, no byte-order mark and no escapes."""
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return None
    return None if "\r" in text or "\0" in text or "\x1b" in text or text.startswith("\ufeff") else text


def decoded_line(line: bytes) -> str:
    return line.decode("utf-8", "surrogateescape").lstrip("\ufeff")  # concatenated files have several


def require_decoded(text: str, source: str, line: int) -> str:
    """Return the text, which starts at `line`, or raise DataError if it holds undecodable bytes."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise _undecodable(source, line + text.count("\n", 0, error.start)) from None
    return text


def too_large(source: str, line: int | None, what: str, limit: int | None = None) -> DataError:
    fault = f"{what} is larger than the limit of {(limit or MAX_RECORD_BYTES) // 2**20:,} MiB"
    return DataError.at(source, line, fault, "Split it into several documents.")


def unreadable(source: str, error: Exception) -> DataError:
    if isinstance(error, FileNotFoundError):
        return DataError.at(source, None, "there is no such file or folder", "Check the path.")
    if isinstance(error, OSError) and error.strerror:
        fault = f"cannot be read ({error.strerror.lower()})"
        return DataError.at(source, None, fault, "Check the path and its permissions.")
    fault = f"the compressed data is damaged or cut short ({error})"
    return DataError.at(source, None, fault, "Copy or download the file again.")


def _undecodable(source: str, line: int | None) -> DataError:
    fault = "some bytes are not text in the file's encoding"
    return DataError.at(source, line, fault, "Save the file as UTF-8.")
