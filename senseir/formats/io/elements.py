"""Parsing XML and SGML as people have them: with stray ampersands, several roots and unclosed tags."""

import codecs
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import islice

from senseir.errors import DataError
from senseir.formats.io.files import too_large
from senseir.limits import MAX_HTML_NESTING, MAX_RECORD_BYTES

# Inside a sentence, these are still no part of the word beside them.
_APART = frozenset(("br", "lb", "p", "para", "li", "xref", "fn", "note", "footnote"))
_DEEPEST = 100  # elements below this depth leave their text to the one above, so that walks may recurse


@dataclass(slots=True)
class Element:
    """Names are in lower case, and an element's keeps its namespace prefix."""

    name: str
    attributes: dict[str, str]
    line: int
    content: list["Element | str"] = field(default_factory=list)
    is_closed: bool = False

    def children(self, *names: str) -> list["Element"]:
        return [one for one in self.content if isinstance(one, Element) and (not names or one.name in names)]

    def descendants(self, *names: str) -> Iterator["Element"]:
        """Yield the outermost elements of these names, in order."""
        for child in self.children():
            yield from [child] if child.name in names else child.descendants(*names)

    def own_text(self) -> str:
        return "".join(one for one in self.content if isinstance(one, str)).strip()

    def text(self) -> str:
        """Return all the text inside. Where a tag stands inside a sentence, it does not divide words."""
        return self._text().strip()

    def first_text(self, *names: str) -> str:
        """Return the text of the first element inside that has the best of these names."""
        return next((text for name in names for text in texts_of(islice(self.descendants(name), 1))), "")

    def _text(self) -> str:
        separator = "" if self.own_text() else " "
        text = separator.join(one if isinstance(one, str) else one._text() for one in self.content)
        return f" {text} " if self.name in _APART else text


def texts_of(elements: Iterable[Element]) -> list[str]:
    """Return the text of each element that has any, on one line."""
    return [text for element in elements if (text := " ".join(element.text().split()))]


class ElementParser(HTMLParser):
    """Builds the elements of some names, or with no names a single tree. It loads no DTD or entity."""

    CDATA_CONTENT_ELEMENTS = RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]  # HTML's own rules

    def __init__(self, source: str, names: Collection[str] = ()) -> None:
        super().__init__()
        self.root = Element("", {}, 1)
        self.outside = 0  # characters of text that belong to none of the elements
        self._source, self._names = source, names
        self._open = [] if names else [self.root]
        self._open_names: Counter[str] = Counter()
        self._finished: list[Element] = []
        self._size = 0
        self._is_xml = False

    def elements(self, chunks: Iterable[bytes]) -> Iterator[Element]:
        """Yield each of the named elements when it ends. The last may be one that never closed."""
        waiting: list[str] = []
        size = 0
        for text in codecs.iterdecode(chunks, "utf-8", "surrogateescape"):
            waiting.append(text)
            size, self._size = size + len(text), self._size + len(text)
            if self._size > MAX_RECORD_BYTES:
                raise too_large(self._source, self._open[0].line if self._open else None, "the record")
            # The parser searches an unfinished piece from its start, so a long one is given more at a time.
            if size >= len(self.rawdata):
                self._feed("".join(waiting))
                waiting, size = [], 0
                yield from self._finished
                self._finished.clear()
        self._feed("".join(waiting))
        if self.rawdata.startswith("<"):  # a tag, a comment or CDATA that never ends
            fault = "a tag or comment is not closed, so the file may be cut short"
            raise DataError.at(self._source, self.getpos()[0], fault, "Copy it again, or close it.")
        self.close()
        yield from self._finished + self._open[:1]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if not self._open and tag not in self._names:
            return
        # SGML may leave out end tags. Without them, the next record would become a part of this one.
        if self._names and self._open and tag == self._open[0].name and not self._is_xml:
            self.handle_endtag(tag)
        element = Element(tag, {name: value or "" for name, value in attrs}, self.getpos()[0])
        if len(self._open) >= _DEEPEST:
            element.content = self._open[-1].content
        elif self._open:
            self._open[-1].content.append(element)
        self._open.append(element)
        self._open_names[tag] += 1
        if len(self._open) > MAX_HTML_NESTING:
            fault = f"elements are nested deeper than the limit of {MAX_HTML_NESTING:,}"
            raise DataError.at(self._source, element.line, fault, "Close them.")

    def handle_endtag(self, tag: str) -> None:
        while self._open_names[tag]:
            element = self._open.pop()
            self._open_names[element.name] -= 1
            element.is_closed = True
            if not self._open:
                self._finished.append(element)
                self._size = 0
            if element.name == tag:
                return

    def handle_data(self, data: str) -> None:
        if self._open:
            self._open[-1].content.append(data)
        else:
            self.outside += len(data.strip())

    def handle_pi(self, data: str) -> None:
        self._is_xml |= data.startswith("xml")

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def _feed(self, text: str) -> None:
        try:
            self.feed(text)
        except AssertionError as error:  # how the parser refuses a malformed declaration
            fault = "a declaration that starts with <! is malformed"
            raise DataError.at(self._source, self.getpos()[0], fault, "Correct it.") from error
