"""E-mail: one message in a file, or many in an mbox."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any

from senseir.errors import DataError, MissingExtraError, place
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile, format_suffix, join_chunks, split_chunks
from senseir.formats.prose.builder import TextBuilder, with_file_name
from senseir.formats.prose.docx import read_docx
from senseir.formats.prose.epub import read_epub
from senseir.formats.prose.html import read_html
from senseir.formats.prose.mime import (
    UnreadParts,
    add_alternatives,
    add_message_body,
    decoded_words,
    header,
    parse_message,
    raw_headers,
)
from senseir.formats.prose.pdf import read_pdf
from senseir.formats.prose.plain import read_plain_text
from senseir.formats.records.conversion import checked
from senseir.formats.records.ids import with_key
from senseir.formats.records.options import ReadContext, ReadReport

# "From " also starts sentences, and not every program escapes those.
_SEPARATOR = re.compile(
    rb"""^From[ ](?:
        (?=.{0,360}\d:\d\d) (?=.{0,360}\b\d{4}\b)  # a time and a year,
          .{0,360} (?:[\dA-Z)]|remote[ ]from[ ]\S+) [ \t\r]{0,3}  # with no more words after the date,
          (?=\n>?[\w-]{1,80}:)  # and then any header
        | \S{0,300}[ \r]{0,3}  # or one word, and then a header that a message can start with
          (?=\n(?i:from|received|return-path|delivered-to|message-id|subject|date|x-[\w-]{1,80}):)
    )\n""",
    re.MULTILINE | re.VERBOSE,
)
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)
# By media type or, since many programs send everything as application/octet-stream, by suffix.
_ATTACHMENT_READERS = {
    **dict.fromkeys((".pdf", "application/pdf"), read_pdf),
    **dict.fromkeys(
        (".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"), read_docx
    ),
    **dict.fromkeys((".epub", "application/epub+zip"), read_epub),
    **dict.fromkeys((".html", ".htm"), read_html),
    **dict.fromkeys((".txt", ".md", ".rst", ".log", ".csv", ".tsv"), read_plain_text),
}


def read_message(file: InputFile, context: ReadContext) -> Iterator[Document]:
    content = bytes(join_chunks(_chunks(file), file.name, "the message"))
    document = _document(content, file.name, 0, context)
    document.id, document.has_key, document.written = context.file_id, False, None
    yield with_file_name(document, context)


def read_mbox(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield each message under its Message-ID, or under an id made from its content."""
    for line, _, content, _ in split_chunks(_chunks(file), _SEPARATOR, file.name, "the message"):
        try:
            if content.strip():
                yield checked(_document(_ESCAPED_FROM.sub(b"", content), file.name, line, context))
        except DataError as error:
            context.reject(error)


def _chunks(file: InputFile) -> Iterator[bytes]:
    """Yield the raw bytes, since each MIME part has its own encoding, unless the whole file was converted."""
    if file.encoding or b"\0" in file.head[:100] or b"\n" not in file.head:
        return file.chunks()
    return replace(file, head=file.head.removeprefix(codecs.BOM_UTF8)).raw_chunks()


def _document(content: bytes, source: str, line: int, context: ReadContext) -> Document:
    builder, unread = TextBuilder(), UnreadParts()
    try:
        message = parse_message(content.rstrip(b"\x1a\0"))
        add_message_body(builder, message, source, unread)
        own_text = builder.text()  # an id must not depend on which readers of attachments are installed
        add_alternatives(builder, source, unread)
        names = [decoded_words(name) for part in message.walk() if (name := part.get_filename())]
    except RecursionError:
        raise DataError.at(source, line, "the message's parts are nested too deeply", "Remove it.") from None
    if not message.keys():
        raise DataError.at(source, line, "this is not an e-mail message", "Start it with its headers.")
    for part in unread.files:
        if reason := _add_attachment(builder, part, context):
            context.report.partly_read.append((place(source, line), reason))
    fields = {
        "from": ", ".join(_addresses(message, "from")),
        "to": _addresses(message, "to"),
        "cc": _addresses(message, "cc"),
        "date": iso_date(header(message, "date")),
        "attachments": names,
    }
    filled, subject = {name: value for name, value in fields.items() if value}, header(message, "subject")
    document = Document("", subject, builder.text(), filled, source, line, outline=builder.outline())
    document.searched, document.written = ("from", "attachments"), [subject, own_text, filled]
    return with_key(document, header(message, "message-id").strip("<> "))


def _add_attachment(builder: TextBuilder, part: Any, context: ReadContext) -> str | None:
    """Append an attached document's text. If any of it cannot be read, return the reason."""
    suffix = format_suffix(decoded_words(part.get_filename() or ""))
    if not (reader := _ATTACHMENT_READERS.get(part.get_content_type()) or _ATTACHMENT_READERS.get(suffix)):
        return "attachments in other formats, apart from their names (save them as files to index them)"
    file = InputFile("the attachment", part.get_payload(decode=True) or b"")
    own = replace(context, report=ReadReport(), file_id="attachment")
    try:
        for document in reader(file, own):
            builder.add(document.text.strip())
    except (DataError, MissingExtraError) as error:
        return f"attachments that cannot be read ({str(error).removeprefix(f'{file.name}: ').rstrip('.')})"
    return "damaged parts of attachments" if own.report.faults else None


def _addresses(message: Message, name: str) -> list[str]:
    values = raw_headers(message, name)
    pairs = [(decoded_words(person), address) for person, address in getaddresses(values)]
    if not all("@" in address for _, address in pairs):  # list archives write "ann at example.org"
        return [decoded_words(value) for value in values if value]
    return [f"{person} <{address}>" if person else address for person, address in pairs]


def iso_date(written: str) -> str:
    """Return a date that is written as in e-mail in ISO form, and any other as it is."""
    try:
        return parsedate_to_datetime(written).isoformat()
    except (ValueError, OverflowError):
        return written
