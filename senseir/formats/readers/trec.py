"""TREC's SGML documents, and its web collections, whose documents are pages behind a <DOCHDR>."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.encodings import declared_encoding, encoding_of
from senseir.formats.io.files import InputFile, require_decoded, too_large
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_RECORD_BYTES

_BOUNDARY = rb"<(/?)%b(?:\s[^<>]{0,2000})?>"
_LONGEST_BOUNDARY = 2010
# A tag has a name and perhaps attributes; "x <y and z> 0" is text.
_TAG = re.compile(r"</?[A-Za-z][\w.:-]*+(?:\s++[\w:-]++\s*+=[^<>]*+)?\s*+/?>|<[!?][^<>]*+>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,32};")
_TREC_ENTITIES = {"&hyph;": "-", "&blank;": " "}
_ATTRIBUTE = re.compile(r"""\b(id|docno|title|url)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_TITLE = "title|headline|head|hl|ti|ttl"
_BOOKKEEPING = ("docid", "fileid", "docoldno", "first", "second")


def read_trec(file: InputFile, context: ReadContext) -> Iterator[Document]:
    preview = file.preview()
    # A crawl mixes encodings, so there each page is decoded by itself.
    is_crawl = file.encoding is None and b"<DOCHDR>" in file.head
    spelled = re.search(r"<(doc)[\s>]", preview, re.IGNORECASE | re.ASCII)
    boundary = _BOUNDARY % (spelled[1].encode() if spelled else b"DOC")
    # Pages may hold a <doc> of their own, so a crawl's tag counts in one spelling only.
    pattern = re.compile(boundary, 0 if is_crawl else re.IGNORECASE)
    pieces = _pieces(replace(file, encoding="utf-8") if is_crawl else file, pattern)
    for line, opening, content, is_closed in pieces:
        try:
            if is_crawl:
                text = content.decode(encoding_of(content, declared_encoding(content)), "replace")
            else:
                text = require_decoded(content.decode("utf-8", "surrogateescape"), file.name, line)
            if opening and is_closed:
                yield _document(opening.decode("utf-8", "replace"), text, file.name, line)
            elif opening:
                raise DataError.at(
                    file.name, line, "this <DOC> has no </DOC>", "Close it, or use --skip-bad."
                )
            elif is_closed or re.search(r"\w", _TAG.sub("", text)):
                line += text.count("\n", 0, len(text) - len(text.lstrip()))
                raise DataError.at(
                    file.name, line, "there is text outside any <DOC>", "Add the missing <DOC>."
                )
        except DataError as error:
            context.reject(error)


def _pieces(file: InputFile, boundary: re.Pattern[bytes]) -> Iterator[tuple[int, bytes, bytes, bool]]:
    """Cut at each <DOC> and </DOC>. Yield the line, any <DOC> before, the content, and if </DOC> follows."""
    pending, opening, line = bytearray(), b"", 1
    for chunk in file.chunks():
        searched, start = max(len(pending) - _LONGEST_BOUNDARY, 0), 0
        pending += chunk
        for begin, end, closes in [(*m.span(), bool(m[1])) for m in boundary.finditer(pending, searched)]:
            if opening or closes or not pending[start:begin].isspace():
                yield line, opening, bytes(pending[start:begin]), closes
            line += opening.count(b"\n") + pending.count(b"\n", start, end if closes else begin)
            opening, start = b"" if closes else bytes(pending[begin:end]), end
        del pending[:start]
        if len(pending) > MAX_RECORD_BYTES:
            raise too_large(file.name, line, "the document")
    yield line, opening, bytes(pending), False


def _document(opening: str, body: str, source: str, line: int) -> Document:
    attributes = {name.lower(): _plain("".join(values)) for name, *values in _ATTRIBUTE.findall(opening)}
    number, body = _cut("docno", body)
    identifier = _plain(number) or attributes.get("id") or attributes.get("docno")
    if not identifier:
        raise DataError.at(
            source, line, "this <DOC> has no <DOCNO>...</DOCNO>", "Add one, or use --skip-bad."
        )
    header, body = _cut("dochdr", body)
    for name in _BOOKKEEPING if not header else ("docoldno",):
        _, body = _cut(name, body)
    outline = None
    if header:
        from senseir.formats.prose.html import page_text

        page, builder = page_text(body, source, line)
        title, text, outline = page.title, builder.text(), builder.outline()
        fields = {"url": next((word for word in header.split()[:1] if "://" in word), "")}
    else:
        title, body = _cut(_TITLE, body)
        date, body = _cut("date", body)
        title, text = " ".join(_plain(title).split()) or attributes.get("title", ""), _plain(body)
        fields = {"date": " ".join(_plain(date).split()), "url": attributes.get("url", "")}
    filled = {name: value for name, value in fields.items() if value}
    return checked(Document(identifier, title, text, filled, source, line, outline=outline))


def _cut(names: str, body: str) -> tuple[str, str]:
    """Return the content of the first element with one of these names, and the body without it."""
    if start := re.search(rf"<({names})(?:\s[^<>]*+)?>", body, re.IGNORECASE | re.ASCII):
        rest = body[start.end() :]
        if end := re.search(rf"</{start[1]}\s*+>", rest, re.IGNORECASE):
            return rest[: end.start()], f"{body[: start.start()]}\n{rest[end.end() :]}"
    return "", body


def _plain(markup: str) -> str:
    text = _TAG.sub(" ", _CDATA.sub(lambda found: html.escape(found[1]), markup))
    return _ENTITY.sub(lambda found: _TREC_ENTITIES.get(found[0]) or html.unescape(found[0]), text).strip()
