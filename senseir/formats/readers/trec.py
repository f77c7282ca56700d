"""TREC's SGML documents, and its web collections, whose documents are pages behind a <DOCHDR>."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.elements import unescape_entities
from senseir.formats.io.encodings import decode_markup
from senseir.formats.io.files import InputFile, require_decoded, split_chunks
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext

_BOUNDARY = rb"</?%b(?:\s[^<>]{0,2000})?>"
# A tag has a name and perhaps attributes; "x <y and z> 0" is text.
_TAG = re.compile(r"</?[A-Za-z][\w.:-]*+(?:\s++[\w:-]++\s*+=[^<>]*+)?\s*+/?>|<[!?][^<>]*+>")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\b(id|docno|title|url)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_TITLE = "title|headline|head|hl|ti|ttl"
_BOOKKEEPING = ("docid", "fileid", "docoldno", "first", "second")


def read_trec(file: InputFile, context: ReadContext) -> Iterator[Document]:
    preview = file.preview()
    # A crawl mixes encodings, so there each page is decoded by itself.
    is_crawl = file.encoding is None and b"<DOCHDR>" in file.head
    spelled = re.search(r"<(doc)[\s>]", preview, re.IGNORECASE | re.ASCII)
    boundary = _BOUNDARY % (spelled[1].encode() if spelled else b"DOC")
    # A crawled page may hold a <doc> of its own, so in a crawl the tag's case must match.
    pattern = re.compile(boundary, 0 if is_crawl else re.IGNORECASE)
    chunks = (replace(file, encoding="utf-8") if is_crawl else file).chunks()
    for line, before, content, after in split_chunks(chunks, pattern, file.name, "the document"):
        opening, is_closed = b"" if before.startswith(b"</") else before, after.startswith(b"</")
        try:
            if is_crawl:
                text = decode_markup(content)
            else:
                text = require_decoded(content.decode("utf-8", "surrogateescape"), file.name, line)
            if opening and is_closed:
                yield _document(opening.decode("utf-8", "replace"), text, file.name, line)
            elif opening:
                raise DataError.at(
                    file.name, line, "this <DOC> has no </DOC>", "Close it, or use --skip-bad."
                )
            elif is_closed or (text.strip() and re.search(r"\w", _TAG.sub("", text))):
                line += text.count("\n", 0, len(text) - len(text.lstrip()))
                raise DataError.at(
                    file.name, line, "there is text outside any <DOC>", "Add the missing <DOC>."
                )
        except DataError as error:
            context.reject(error)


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
    return unescape_entities(text.replace("&hyph;", "&#45;").replace("&blank;", " ")).strip()
