"""E-mail: one message in a file, or many in an mbox."""

import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.encodings import codec_named, encoding_of
from senseir.formats.io.files import InputFile, too_large
from senseir.formats.prose.builder import TextBuilder, findable_by_name
from senseir.formats.prose.html import add_html
from senseir.formats.records.conversion import checked
from senseir.formats.records.ids import DistinctIds
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_RECORD_BYTES

# "From " also starts sentences, and not every program escapes those. A separator has a time or a header next.
_SEPARATOR = re.compile(rb"^From (?:[^\n]{0,300}\d:\d\d[^\n]{0,60}|\S{0,300}\r?(?=\n[\w-]{1,80}:))\n", re.M)
_LONGEST_SEPARATOR = 500
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)


def read_message(file: InputFile, context: ReadContext) -> Iterator[Document]:
    content = bytearray()
    for chunk in _chunks(file):
        content += chunk
        if len(content) > MAX_RECORD_BYTES:
            raise too_large(file.name, None, "the message")
    document, unread = _document(bytes(content), file.name, 0)
    document.id = context.file_id
    yield findable_by_name(document, context)
    _note_attachments(unread, file, context)


def read_mbox(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield each message under its Message-ID, or under an id made from its content."""
    ids, attachments = DistinctIds(), 0
    for line, content in _messages(file):
        try:
            document, unread = _document(_ESCAPED_FROM.sub(b"", content), file.name, line)
            document.id = ids.choose(document.id, [document.title, document.text, document.fields])
            attachments += unread
            yield checked(document)
        except DataError as error:
            context.reject(error)
    _note_attachments(attachments, file, context)


def parse_message(content: bytes) -> Message:
    if len(content) > 2**20:  # the parser holds each line apart, even if millions are empty
        content = re.sub(rb"\n[\r\n]{1000,}", b"\n\n", content)
    # The older policy leaves headers as they are. The newer is several times slower, and raises on odd ones.
    return message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())


def add_message_body(builder: TextBuilder, part: Any, source: str) -> int:
    """Append the text of a message and of its attached text files. Return how many others are attached."""
    if part.is_multipart():
        parts = part.get_payload()
        if part.get_content_subtype() == "alternative":
            plain = [p for p in parts if p.get_content_type() == "text/plain" and _body(p).strip()]
            parts = plain[:1] or [p for p in parts if p.get_content_type() != "text/calendar"][-1:]
        elif part.get_content_maintype() == "message":
            builder.add(_header(parts[0], "subject") if parts else "")
        return sum(add_message_body(builder, one, source) for one in parts)
    if part.get_content_type() == "text/html":
        add_html(builder, _body(part), source, whole_page=True)
    elif part.get_content_maintype() in ("text", "multipart"):  # the second, if its boundary is missing
        builder.add(_body(part).strip())
    else:
        return int(not _is_decoration(part))
    return 0


def _is_decoration(part: Any) -> bool:
    """Tell a signature, or a picture that the message's own HTML shows, from a file that was attached."""
    is_embedded = part.get("content-id") and part.get_content_disposition() != "attachment"
    is_picture = part.get_content_maintype() == "image"
    return "signature" in part.get_content_subtype() or bool(is_picture and is_embedded)


def _chunks(file: InputFile) -> Iterator[bytes]:
    """Yield the bytes as they are, since each part has its own encoding, unless an editor recoded them."""
    is_recoded = file.encoding or b"\0" in file.head[:100] or b"\n" not in file.head
    return file.chunks() if is_recoded else file.raw_chunks()


def _messages(file: InputFile) -> Iterator[tuple[int, bytes]]:
    pending, line, separator_lines = bytearray(), 1, 0
    for chunk in _chunks(file):
        searched, start = max(len(pending) - _LONGEST_SEPARATOR, 0), 0
        pending += chunk if pending or line > 1 else chunk.removeprefix(b"\xef\xbb\xbf")
        for begin, end in [found.span() for found in _SEPARATOR.finditer(pending, searched)]:
            if pending[start:begin].strip():
                yield line - separator_lines, bytes(pending[start:begin])
            line, start, separator_lines = line + pending.count(b"\n", start, end), end, 1
        del pending[:start]
        if len(pending) > MAX_RECORD_BYTES:
            raise too_large(file.name, line, "the message")
    if pending.strip():
        yield line - separator_lines, bytes(pending)


def _document(content: bytes, source: str, line: int) -> tuple[Document, int]:
    """Return a message under its Message-ID, if it has one, and how many attachments were not read."""
    builder = TextBuilder()
    try:
        message = parse_message(content.rstrip(b"\x1a\0"))
        unread = add_message_body(builder, message, source)
        names = [_decoded(name) for part in message.walk() if (name := part.get_filename())]
    except RecursionError:
        raise DataError.at(source, line, "the message's parts are nested too deeply", "Remove it.") from None
    if not message.keys():
        raise DataError.at(source, line, "this is not an e-mail message", "Start it with its headers.")
    fields = {
        "from": ", ".join(_addresses(message, "from")),
        "to": _addresses(message, "to"),
        "cc": _addresses(message, "cc"),
        "date": iso_date(_header(message, "date")),
        "attachments": names,
    }
    filled = {name: value for name, value in fields.items() if value}
    identifier, subject = _header(message, "message-id").strip("<> "), _header(message, "subject")
    document = Document(identifier, subject, builder.text(), filled, source, line, outline=builder.outline())
    document.searched = ("from", "attachments")
    return document, unread


def _body(part: Any) -> str:
    if str(part.get("content-transfer-encoding")).strip().lower() == "quoted-printable":
        content = part.get_payload(
            decode=False
        )  # spaces that a server pads a line with must not hide its "="
        if content.isascii():
            part.set_payload(re.sub(r"=[ \t]++(?=\r?\n)", "=", content))
    text = _text(part.get_payload(decode=True) or b"", part.get_content_charset())
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # a space at a line's end means that it goes on
        text = re.sub(r"(?<!^--) \n", "" if part.get_param("delsp") == "yes" else " ", text, flags=re.M)
    return text


def _text(content: bytes, charset: str | None) -> str:
    return content.decode(encoding_of(content, codec_named(charset or "")), "replace")


def _raw_headers(message: Message, name: str) -> list[str]:
    values = (str(value) for key, value in message.raw_items() if key.lower() == name)
    return [" ".join(_text(value.encode("utf-8", "surrogateescape"), None).split()) for value in values]


def _header(message: Message, name: str) -> str:
    return _decoded(next(iter(_raw_headers(message, name)), ""))


def _decoded(value: str) -> str:
    """Undo the encoded words of a header, such as =?utf-8?q?caf=C3=A9?=."""
    try:
        pieces = [
            _text(piece, charset) if charset else piece.decode("raw-unicode-escape", "replace")
            for piece, charset in decode_header(value)
            if isinstance(piece, bytes)
        ]
    except (MessageError, ValueError):
        return value
    return "".join(pieces) or value


def _addresses(message: Message, name: str) -> list[str]:
    values = _raw_headers(message, name)
    pairs = [(_decoded(person), address) for person, address in getaddresses(values)]
    if not all("@" in address for _, address in pairs):  # list archives write "ann at example.org"
        return [_decoded(value) for value in values if value]
    return [f"{person} <{address}>" if person else address for person, address in pairs]


def iso_date(written: str) -> str:
    """Return a date that is written as in e-mail in ISO form, and any other as it is."""
    try:
        return parsedate_to_datetime(written).isoformat()
    except (ValueError, OverflowError):
        return written


def _note_attachments(count: int, file: InputFile, context: ReadContext) -> None:
    if count:
        reason = "attachments that are not text, apart from their names (save them as files to index them)"
        context.report.partly_read.append((file.name, reason))
