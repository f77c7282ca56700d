"""The parts of a MIME message, and their text."""

import re
from dataclasses import dataclass, field
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from typing import Any

from senseir.formats.io.encodings import codec_named, encoding_of
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.prose.html import add_html


def parse_message(content: bytes) -> Message:
    if len(content) > 2**20:  # the parser keeps an object for each line, even if millions are empty
        content = re.sub(rb"\n[\r\n]{1000,}", b"\n\n", content)
    # The older policy leaves headers as they are. The newer is several times slower, and raises on odd ones.
    return message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())


@dataclass
class UnreadParts:
    """The parts that `add_message_body` skipped."""

    alternatives: list[Any] = field(default_factory=list)  # other versions of a part that was read
    files: list[Any] = field(default_factory=list)  # attachments that are not text


def add_message_body(builder: TextBuilder, part: Any, source: str, unread: UnreadParts) -> None:
    """Append the text of a message and of its attached text files."""
    if part.is_multipart():
        parts = part.get_payload()
        if part.get_content_subtype() == "alternative":
            versions = [one for one in parts if one.get_content_type() != "text/calendar"]
            plain = [one for one in versions if one.get_content_type() == "text/plain" and _body(one).strip()]
            parts = plain[:1] or versions[-1:]
            unread.alternatives += [one for one in versions if one not in parts]
        elif part.get_content_maintype() == "message":
            builder.add(header(parts[0], "subject") if parts else "")
        for one in parts:
            add_message_body(builder, one, source, unread)
    elif part.get_content_type() == "text/html":
        add_html(builder, _body(part), source, whole_page=True)
    elif part.get_content_maintype() in ("text", "multipart"):  # the second, if its boundary is missing
        builder.add(_body(part).strip())
    elif not _is_decoration(part):
        unread.files.append(part)


def add_alternatives(builder: TextBuilder, source: str, unread: UnreadParts) -> None:
    """Append the other versions' lines that hold a new word. A plain part may be only a stub."""
    known = _words(builder.text()) if unread.alternatives else set()
    for part in unread.alternatives:  # a nested part's own alternatives join the list
        add_message_body(version := TextBuilder(), part, source, unread)
        for line in version.text().splitlines():
            if not _words(line) <= known:
                builder.add(line)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _is_decoration(part: Any) -> bool:
    """Tell a signature, or a picture that the message's own HTML shows, from a file that was attached."""
    is_embedded = part.get("content-id") and part.get_content_disposition() != "attachment"
    is_picture = part.get_content_maintype() == "image"
    return "signature" in part.get_content_subtype() or bool(is_picture and is_embedded)


def _body(part: Any) -> str:
    is_quoted = str(part.get("content-transfer-encoding")).strip().lower() == "quoted-printable"
    # A server may pad lines with spaces, which would hide the "=" of a soft line break.
    if is_quoted and (content := part.get_payload(decode=False)).isascii():
        part.set_payload(re.sub(r"=[ \t]++(?=\r?\n)", "=", content))
    text = _text(part.get_payload(decode=True) or b"", part.get_content_charset())
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":  # a space at a line's end means that it goes on
        text = re.sub(r"(?<!^--) \n", "" if part.get_param("delsp") == "yes" else " ", text, flags=re.M)
    return text


def _text(content: bytes, charset: str | None) -> str:
    return content.decode(encoding_of(content, codec_named(charset or "")), "replace")


def raw_headers(message: Message, name: str) -> list[str]:
    values = (str(value) for key, value in message.raw_items() if key.lower() == name)
    return [" ".join(_text(value.encode("utf-8", "surrogateescape"), None).split()) for value in values]


def header(message: Message, name: str) -> str:
    return decoded_words(next(iter(raw_headers(message, name)), ""))


def decoded_words(value: str) -> str:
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
