"""The entries of RSS and Atom feeds."""

import re

from senseir.formats.document import Document
from senseir.formats.io.elements import Element, texts_of
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.prose.html import add_html
from senseir.formats.prose.message import iso_date
from senseir.formats.prose.xml import add_xml

FEED_ROOTS = ("rss", "feed", "rdf:rdf")

_HTML = re.compile(r"</\w+>|<br\s*/?>|&#?\w+;")


def feed_entry(entry: Element, source: str) -> Document:
    """Read an item of RSS or an entry of Atom. Its text may be HTML, and its summary the start of that."""

    def own(*names: str) -> str:
        return next((words for name in names for words in texts_of(entry.children(name))), "")

    builder = TextBuilder()
    bodies = entry.children("content:encoded", "content")
    summaries = entry.children("description", "summary") or list(entry.descendants("media:description"))
    for body in bodies:
        _add_feed_text(builder, body, source)
    for summary in summaries[:1]:
        _add_feed_text(apart := TextBuilder(), summary, source)
        if " ".join(apart.text().split())[:60] not in " ".join(builder.text().split()):
            _add_feed_text(builder, summary, source)
    title = TextBuilder()
    for element in entry.children("title")[:1]:
        _add_feed_text(title, element, source)
    links = (one for one in entry.children("link") if one.attributes.get("rel", "alternate") == "alternate")
    url = own("link") or next((link.attributes.get("href", "") for link in links), "")
    authors = entry.children("author", "dc:creator")
    fields = {
        "url": url,
        "date": iso_date(own("pubdate", "published", "dc:date", "updated")),
        "author": "; ".join(author.first_text("name") or author.text() for author in authors),
        "tags": [one.attributes.get("term") or one.text() for one in entry.children("category")],
    }
    identifier, heading = own("guid", "id") or url, " ".join(title.text().split())
    return Document(
        identifier, heading, builder.text(), fields, source, entry.line, 0, builder.outline(), ("tags",)
    )


def _add_feed_text(builder: TextBuilder, element: Element, source: str) -> None:
    if element.children():
        add_xml(builder, element, 0)
    elif element.attributes.get("type") != "text" and _HTML.search(element.text()):
        add_html(builder, element.text(), source, element.line)
    else:
        builder.add(element.text())
