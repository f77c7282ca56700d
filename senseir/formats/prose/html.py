"""The text that a person sees in a web page, without the menus, sidebars and footers around it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from lxml import etree

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.prose.builder import CELL_SEPARATOR, LINE, PARAGRAPH, TextBuilder
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_HTML_NESTING

_INLINE = frozenset(
    (
        *("a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em"),
        *("font", "i", "ins", "kbd", "mark", "nobr", "q", "rb", "ruby", "s", "samp", "small", "span"),
        *("strike", "strong", "sub", "time", "tt", "u", "var", "wbr"),
    )
)
# These are inline, but divide words. A footnote's number in <sup> is an example.
_SPACED = frozenset(("sup", "img", "button", "label", "input", "select", "option", "svg", "picture", "math"))
_MATHML = frozenset(("mi", "mn", "mo", "mtext", "mrow", "msub", "msup", "msubsup", "mfrac", "semantics"))
_LINES = frozenset(("br", "li", "tr", "dd"))
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NEVER_SHOWN = frozenset(("script", "style", "template", "iframe", "noembed", "noframes", "rp", "annotation"))
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_HIDING_CLASSES = frozenset(("headerlink", "hash-link", "linenos", "mw-editsection", "sr-only", "skip-link"))

_BOILERPLATE_ROLES = frozenset(("navigation", "search", "contentinfo", "complementary", "menu", "menubar"))
_CONTENTS_CLASSES = frozenset(("toc", "toctree-wrapper", "indextable", "genindex-jumpbox"))
_BOILERPLATE_NAME = re.compile(
    r"(?:(?:site|page|main|top|bottom|sub)[-_]?)?"
    r"(?:footer|sidebar|menu|breadcrumbs?|navigation|nav(?:[-_]?(?:bar|header|footer|panel|path|row\d))?)",
    re.IGNORECASE,
)
_CALLOUT = re.compile(r"note|admonition|callout|warning|tip\b|caution", re.IGNORECASE)
_SUMMARIES = ("description", "keywords")  # the <meta> elements that are searched
_WORD = re.compile(r"\w")
_LONGEST_ROW = 1000  # characters; a table with longer rows lays out the page, and its paragraphs count
_FEED_BYTES = 2**15


@dataclass
class Page:
    """What a page says about itself."""

    title: str = ""
    description: str = ""
    keywords: str = ""


def read_html(file: InputFile, context: ReadContext) -> Iterator[Document]:
    file.honour_declared_encoding()
    page, builder = page_text(file.text(), file.name)
    fields = {name: value for name in _SUMMARIES if (value := getattr(page, name))}
    yield builder.document(file, context, page.title, fields, _SUMMARIES)


def page_text(html: str, source: str, line: int | None = None) -> tuple[Page, TextBuilder]:
    """Read a whole page. Its title is <title>, or else its first <h1>, or else its first heading."""
    page = add_html(builder := TextBuilder(), html, source, line, whole_page=True)
    if not builder.size:  # a site map may be all menus, and a slide show all hidden, so read those too
        page = add_html(builder, html, source, line)
    first = next((section.heading for section in builder.sections if section.level == 1), "")
    return replace(page, title=page.title or first or builder.first_heading()), builder


def add_html(
    builder: TextBuilder, html: str, source: str, line: int | None = None, *, whole_page: bool = False
) -> Page:
    """Append the text of HTML. A whole page loses what it marks as hidden, a menu, a sidebar or a footer."""
    collector = _Collector(builder, whole_page)
    # With a target, the parser builds no tree.
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    content = html.replace("\0", " ").encode("utf-8", "replace") or b" "
    for start in range(0, len(content), _FEED_BYTES):
        parser.feed(content[start : start + _FEED_BYTES])
        if collector.depth > MAX_HTML_NESTING:  # each stray end tag costs a search of the open elements
            fault = f"elements are nested deeper than the limit of {MAX_HTML_NESTING:,}"
            raise DataError.at(source, line, fault, "Close them, or convert the page to text.")
    parser.close()
    return collector.page


class _Role(Enum):
    """What an open element does to the text inside it."""

    SPACED = auto()
    BLOCK = auto()
    LINK = auto()
    HIDDEN = auto()
    BOILERPLATE = auto()
    MAIN = auto()
    ARTICLE = auto()
    TITLE = auto()
    HEADING = auto()
    CODE = auto()
    CELL = auto()
    RUBY_TEXT = auto()


class _Collector:
    """An lxml parser target. It buffers each block's text, and adds it to the builder when the block ends."""

    def __init__(self, builder: TextBuilder, whole_page: bool) -> None:
        self.page = Page()
        self._builder, self._whole_page = builder, whole_page
        self._open: list[_Role | None] = []
        self._pieces: list[str] = []
        self._line_size = 0
        self._side_buffer: list[str] | None = None  # receives the text of the title, or of a ruby annotation
        self._ruby: list[str] = []
        self._gap = PARAGRAPH  # the break that is due before the next text
        self._hidden = self._articles = self._pictures = self._definition_lists = self._cells = 0
        self._boilerplate = 0
        self._boilerplate_around_main: list[int] = []
        self._in_code = self._after_link = self._row_has_cell = False
        self._heading_level = self._last_level = 0
        self._anchor = ""  # the latest id that no text has followed
        self._link_start = 0

    @property
    def depth(self) -> int:
        return len(self._open)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._hidden or tag in _NEVER_SHOWN or (attributes and self._is_hidden(tag, attributes)):
            self._hidden += 1
            self._open.append(_Role.HIDDEN)
            return
        role = self._landmark(tag, attributes) if tag not in _INLINE else None
        if attributes and (anchor := attributes.get("id") or (tag == "a" and attributes.get("name"))):
            # An empty <span> before a heading is an old name for its section, kept so that links work.
            is_better = tag not in _INLINE or not self._anchor
            self._anchor = anchor if is_better else self._anchor
        if role is not None:
            self._break_at(tag)
        elif tag == "a" and "noteref" in attributes.get("epub:type", "") + attributes.get("role", ""):
            role = _Role.SPACED
            self._space()
        elif tag == "a":
            role, self._link_start = _Role.LINK, len(self._pieces)
            if self._after_link and not self._in_code:
                self._pieces.append(" ")
        elif tag not in _INLINE:
            role = self._start_block(tag, attributes)
        self._open.append(role)

    def end(self, tag: str) -> None:
        role = self._open.pop() if self._open else None
        if role is None:
            if tag == "ruby" and self._ruby:
                self._ruby.append(" ")
        elif role is _Role.LINK:
            self._after_link = True
            if self._heading_level and "".join(self._pieces[self._link_start :]).strip() in "¶#§🔗\u200b":
                del self._pieces[self._link_start :]  # the mark that links to the heading itself
        elif role is _Role.HIDDEN:
            self._hidden -= 1
        elif role is _Role.SPACED:
            self._pictures -= tag == "svg"
            self._space()
        elif role is _Role.TITLE:
            self.page.title = " ".join("".join(self._side_buffer or ()).split())
            self._side_buffer = None
        elif role is _Role.RUBY_TEXT:
            self._side_buffer = None
        elif role is _Role.CELL:
            self._cells -= 1
            self._row_has_cell = True
        else:
            self._end_block(tag, role)

    def data(self, text: str) -> None:
        if self._hidden or self._boilerplate:
            return
        if self._side_buffer is not None:
            self._side_buffer.append(text)
            return
        self._pieces.append(text)
        self._line_size += len(text)
        self._after_link = False
        if self._anchor and not self._heading_level and not text.isspace():
            self._anchor = ""

    def close(self) -> None:
        self._flush()

    def _is_hidden(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if "class" in attributes and not _HIDING_CLASSES.isdisjoint(attributes["class"].split()):
            return True
        # A hidden <body> is usually revealed by a script, and a hidden tab by a click.
        if not self._whole_page or tag in ("html", "body") or attributes.get("role") == "tabpanel":
            return False
        return (
            attributes.get("hidden", "until-found") != "until-found"
            or (tag in _INLINE and attributes.get("aria-hidden") == "true")
            or ("style" in attributes and _HIDING_STYLE.search(attributes["style"]) is not None)
        )

    def _landmark(self, tag: str, attributes: Mapping[str, str]) -> _Role | None:
        """Enter the main content, boilerplate or an article, if the element starts one."""
        if not self._whole_page or self._in_code or tag in ("html", "body") or tag in _HEADINGS:
            return None
        if tag == "main" or attributes.get("role") == "main":
            # Some pages wrap everything in an element that is named after its sidebar.
            self._boilerplate_around_main.append(self._boilerplate)
            self._boilerplate = 0
            return _Role.MAIN
        if self._is_boilerplate(tag, attributes):
            self._boilerplate += 1
            return _Role.BOILERPLATE
        if tag in ("article", "section"):
            self._articles += 1
            return _Role.ARTICLE
        return None

    def _is_boilerplate(self, tag: str, attributes: Mapping[str, str]) -> bool:
        role, classes = attributes.get("role", ""), attributes.get("class", "").split()
        if tag == "nav" or role in _BOILERPLATE_ROLES or not _CONTENTS_CLASSES.isdisjoint(classes):
            return True
        # Boilerplate and not hidden, so that <main> is still read on a page saved with a dialog open.
        if attributes.get("aria-hidden") == "true" or tag == "noscript":
            return True
        if self._articles:  # as in ARIA, the asides and the footer of an article belong to it
            return False
        if tag in ("aside", "footer"):
            return not _CALLOUT.search(" ".join((role, *classes)))
        if self._boilerplate_around_main or tag not in ("div", "ul", "td", "table", "header"):
            return False
        return any(map(_BOILERPLATE_NAME.fullmatch, (attributes.get("id", ""), *classes)))

    def _start_block(self, tag: str, attributes: Mapping[str, str]) -> _Role:
        if tag in _SPACED or tag in _MATHML:
            self._pictures += tag == "svg"  # a picture's <title> is not the page's
            self._space()
            if tag == "img" and not self._heading_level and _WORD.search(alt := attributes.get("alt", "")):
                self.data(alt)
            return _Role.SPACED
        if tag == "title" and not self.page.title and not self._pictures:
            self._side_buffer = []
            return _Role.TITLE
        if tag == "rt":
            self._side_buffer = self._ruby
            return _Role.RUBY_TEXT
        if tag == "meta" and (name := attributes.get("name", "").lower()) in _SUMMARIES:
            setattr(self.page, name, " ".join(attributes.get("content", "").split()))
        if self._in_code or self._heading_level:
            self._break(PARAGRAPH if tag != "br" else LINE)
            return _Role.BLOCK
        if tag in ("td", "th"):
            if self._row_has_cell:
                self._pieces.append(CELL_SEPARATOR)
            self._cells += 1
            return _Role.CELL
        # A term that can be linked to, such as a function's signature, heads its definition.
        if tag in _HEADINGS or (tag == "dt" and "id" in attributes):
            self._flush()
            self._last_level = _HEADINGS.get(tag, self._last_level)
            self._heading_level = _HEADINGS.get(tag) or self._last_level + max(self._definition_lists, 1)
            return _Role.HEADING
        if tag == "pre":
            self._flush()
            self._in_code = True
            return _Role.CODE
        self._definition_lists += tag == "dl"
        self._separate(tag)
        return _Role.BLOCK

    def _end_block(self, tag: str, role: _Role) -> None:
        if role is _Role.HEADING:
            self._builder.add_heading(self._take(), self._heading_level, self._anchor)
            self._heading_level, self._anchor, self._gap = 0, "", PARAGRAPH
        elif role is _Role.CODE:
            self._builder.add_code(self._take())
            self._in_code, self._gap = False, PARAGRAPH
        elif role is _Role.BLOCK:
            self._definition_lists -= tag == "dl" and self._definition_lists > 0
            if tag != "br":
                self._separate(tag)
        else:
            self._break_at(tag)
            self._articles -= role is _Role.ARTICLE
            self._boilerplate -= role is _Role.BOILERPLATE
            if role is _Role.MAIN:
                self._boilerplate = self._boilerplate_around_main.pop()

    def _break_at(self, landmark: str) -> None:
        if landmark in _SPACED:  # an icon, which does not end its sentence
            self._space()
        else:
            self._break(PARAGRAPH)

    def _separate(self, tag: str) -> None:
        if tag in ("tr", "table") and not (self._in_code or self._heading_level):
            self._flush()
            self._row_has_cell = False
            self._gap = PARAGRAPH if tag == "table" else self._gap
        elif tag == "br" and not self._cells and not "".join(self._pieces).strip():
            self._gap = PARAGRAPH  # two in a row
        elif tag not in ("thead", "tbody", "tfoot"):
            self._break(LINE if tag in _LINES else PARAGRAPH)

    def _break(self, gap: str) -> None:
        if self._in_code:  # some highlighters put each line in a block
            if gap == LINE or (self._pieces and not self._pieces[-1].endswith("\n")):
                self._pieces.append("\n")
        elif self._heading_level or (self._cells and self._line_size < _LONGEST_ROW):
            self._pieces.append(" ")
        else:
            self._flush()
            self._gap = max(self._gap, gap)

    def _space(self) -> None:
        if not self._in_code:
            self._pieces.append(" ")

    def _flush(self) -> None:
        if self._pieces and (text := " ".join(self._take().split())).strip("| "):
            self._builder.add(text, self._gap)
            self._gap = LINE

    def _take(self) -> str:
        """Return the gathered text. Ruby annotations follow it, since inside it they would split words."""
        text = "".join(self._pieces)
        if pronunciation := "".join(self._ruby).strip():
            text = f"{text} ({pronunciation})"
        self._pieces.clear()
        self._ruby.clear()
        self._line_size = self._link_start = 0
        return text
