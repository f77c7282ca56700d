"""The text that a reader sees in an HTML page or a Markdown file."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_HTML_NESTING

_HIDDEN = frozenset(("script", "style", "template", "iframe", "noembed", "noframes"))
_INLINE = frozenset(
    (
        *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i"),
        *("ins", "kbd", "mark", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong"),
        *("sub", "time", "tt", "u", "var", "wbr"),
    )
)
_FEED_BYTES = 2**15
_BREAK = "\0"  # the parser lets no NUL through
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{0,16384}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)


def read_html(file: InputFile, context: ReadContext) -> Iterator[Document]:
    yield checked(Document(context.file_id, *html_text(file.text(), file.name), None, file.name))


def read_markdown(file: InputFile, context: ReadContext) -> Iterator[Document]:
    import cmarkgfm

    fields, body = _front_matter(file.text())
    # "Unsafe" keeps the words inside embedded HTML. The page is never shown, only reduced to its text.
    page = cmarkgfm.markdown_to_html_with_extensions(
        body, cmarkgfm.Options.CMARK_OPT_UNSAFE, ["table", "strikethrough", "tagfilter"]
    )
    title, text = html_text(page, file.name)
    if isinstance(fields.get("title"), str):
        title = fields.pop("title")
    stored = {f"source_{name}" if name in ("id", "title", "text") else name: v for name, v in fields.items()}
    yield checked(Document(context.file_id, title, text, stored, file.name))


def html_text(page: str, source: str, line: int | None = None) -> tuple[str, str]:
    """Return a page's title (or else its first <h1>) and its text, with a line for each block."""
    collector = _TextCollector()
    # With a target, the parser builds no tree.
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    content = page.replace(_BREAK, " ").encode() or b" "
    for start in range(0, len(content), _FEED_BYTES):
        parser.feed(content[start : start + _FEED_BYTES])
        if collector.depth > MAX_HTML_NESTING:  # each stray end tag costs a search of the open elements
            fault = f"elements are nested deeper than the limit of {MAX_HTML_NESTING:,}"
            raise DataError.at(source, line, fault, "Close them, or convert the page to text.")
    parser.close()
    title = " ".join("".join(collector.title or collector.heading).split())
    lines = (" ".join(block.split()) for block in "".join(collector.text).split(_BREAK))
    return title, "\n".join(filter(None, lines))


class _TextCollector:
    def __init__(self) -> None:
        self.title: list[str] = []
        self.heading: list[str] = []
        self.text: list[str] = []
        self.depth = self._hidden = self._pictures = 0
        self._in_title = self._in_heading = False

    def start(self, tag: str, attributes: object) -> None:
        self.depth += 1
        self._hidden += tag in _HIDDEN
        self._pictures += tag == "svg"  # a picture's <title> is not the page's
        self._in_title = tag == "title" and not self.title and not self._pictures
        self._in_heading |= tag == "h1" and not self.heading
        self._separate(tag)

    def end(self, tag: str) -> None:
        self.depth -= 1
        self._hidden -= tag in _HIDDEN
        self._pictures -= tag == "svg"
        self._in_title = False
        self._in_heading &= tag != "h1"
        self._separate(tag)

    def data(self, text: str) -> None:
        if not self._hidden:
            (self.title if self._in_title else self.text).append(text)
            if self._in_heading:
                self.heading.append(text)

    def close(self) -> None:
        """The parser calls this last."""

    def _separate(self, tag: str) -> None:
        if tag not in _INLINE:
            self.text.append(" " if tag == "sup" else _BREAK)  # a footnote's number is no part of its word
            if self._in_heading and self.heading:
                self.heading.append(" ")


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Split off a YAML header's plain values and lists. What is not such a header is part of the text."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    import yaml

    try:
        header = yaml.load(found[1], yaml.BaseLoader)  # strings only: 007 and "no" stay as typed
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return {}, text
    if not isinstance(header, dict):
        return {}, text
    flat = {
        name: value
        for name, value in header.items()
        if isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value))
    }
    return flat, text[found.end() :] if len(flat) == len(header) else text
