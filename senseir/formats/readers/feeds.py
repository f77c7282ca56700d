"""The entries of RSS and Atom feeds."""

import html
import re

from senseir.formats.document import Document
from senseir.formats.io.elements import Element, texts_of
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.prose.html import add_html
from senseir.formats.prose.message import iso_date
from senseir.formats.records.survey import is_prose

FEED_ROOTS = ("rss", "feed", "rdf")

# The usual prefix of each namespace, which is told by a part of its address. A feed may use any prefix.
_PREFIXES = {
    "w3.org/2005/atom": "atom",
    "purl.org/atom/": "atom",
    "purl.org/rss/1.0/modules/content": "content",
    "w3.org/1999/xhtml": "xhtml",
    "purl.org/dc/": "dc",
    "search.yahoo.com/mrss": "media",
    "itunes.com/dtds/podcast": "itunes",
}
_BODIES = ("content:encoded", "encoded", "content", "atom:content", "xhtml:body", "fullitem")
_SUMMARIES = (
    "description",
    "summary",
    "atom:summary",
    "dc:description",
    "media:description",
    "itunes:summary",
)
_DATES = (
    "pubdate",
    "published",
    "issued",
    "dc:date",
    "date",
    "dc:issued",
    "updated",
    "atom:updated",
    "modified",
)
_AUTHORS = ("author", "dc:creator", "creator", "atom:author")
# RSS does not say whether its text is HTML. "vector<int>" is not, and "<img src=...>" is.
_HTML = re.compile(r"</\w+>|<(?:br|hr|p|li)>|<\w+\s*/>|<\w+\s[^<>=]*+=[^<>]*+>|<!--|&#?\w+;", re.IGNORECASE)


def feed_entry(entry: Element, source: str, left_out: set[str]) -> Document:
    """Read an item of RSS or an entry of Atom. Its text may be HTML, and its summary the start of that."""
    unread: dict[str, list[Element]] = {}
    for child in entry.children():
        for one in child.children() if child.name == "group" else [child]:
            unread.setdefault(_usual_name(one, entry), []).append(one)

    def take(*names: str) -> list[Element]:
        return [element for name in names for element in unread.pop(name, ())]

    def first(*names: str) -> str:
        return next(iter(texts_of(take(*names))), "")

    def text_of(element: Element, builder: TextBuilder) -> str:
        kind = element.attributes.get("type", "")
        if element.attributes.get("mode") == "base64" or ("/" in kind and not re.search("text|xml", kind)):
            left_out.add("the entries' content in base64")
        else:
            _add_text(builder, element, entry.name == "entry", source)
        return " ".join(builder.text().split())

    builder, text = TextBuilder(), ""
    for body in take(*_BODIES):
        text = text_of(body, builder)
    for summary in take(*_SUMMARIES):
        if text_of(summary, TextBuilder())[:60] not in text:
            text = text_of(summary, builder)
    titles = (text_of(one, TextBuilder()) for one in take("title", "dc:title", "media:title", "itunes:title"))
    links = [
        one for one in take("link", "atom:link") if one.attributes.get("rel", "alternate") == "alternate"
    ]
    url = next(filter(None, (link.text() or link.attributes.get("href") for link in links)), "")
    authors = take(*_AUTHORS) or take("itunes:author")
    fields = {
        "url": url,
        "date": iso_date(first(*_DATES)),
        "author": "; ".join(author.first_text("name") or author.text() for author in authors),
        "tags": [one.attributes.get("term") or one.text() for one in take("category", "dc:subject")],
    }
    # Only these are unique by the format's rules. Many entries may have one link.
    key = first("guid", "id") or entry.attributes.get("about", "")
    document = Document(key, next(filter(None, titles), ""), builder.text(), fields, source, entry.line)
    document.outline, document.searched = builder.outline(), ("tags",)
    document.former_id = "" if key else url
    left_out.update(f"the entries' <{one[0].name}>" for one in unread.values() if is_prose(texts_of(one)))
    return document


def _usual_name(element: Element, entry: Element) -> str:
    if element.namespace in ("", entry.namespace):
        return element.name
    address = element.namespace.lower()
    return (
        f"{next((prefix for part, prefix in _PREFIXES.items() if part in address), address)}:{element.name}"
    )


def _add_text(builder: TextBuilder, element: Element, is_atom: bool, source: str) -> None:
    """Atom declares the type of a text, which is plain unless it says otherwise."""
    kind = element.attributes.get("type", "text" if is_atom and element.name != "encoded" else "").lower()
    text = element.text()
    if element.children():
        add_html(builder, _as_html(element), source, element.line)
    elif "html" in kind or element.name == "encoded" or (not kind and _HTML.search(text)):
        add_html(builder, text, source, element.line)
    else:
        builder.add(text)


def _as_html(element: Element) -> str:
    pieces = []
    for one in element.content:
        if isinstance(one, str):
            pieces.append(html.escape(one))
        else:
            attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in one.attributes.items())
            pieces.append(f"<{one.name}{attributes}>{_as_html(one)}{f'</{one.name}>' * (one.name != 'br')}")
    return "".join(pieces)
