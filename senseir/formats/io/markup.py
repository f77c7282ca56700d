"""Parsing XML with lxml, and SGML with a lenient scanner, as a stream of elements."""

import codecs
import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from html.entities import html5
from itertools import chain
from typing import Any

from lxml import etree

from senseir.errors import DataError
from senseir.formats.io.elements import Element, unescape_entities
from senseir.formats.io.files import require_decoded, too_large
from senseir.limits import MAX_HTML_NESTING, MAX_RECORD_BYTES

_DEEPEST = 100  # deeper elements are flattened into their parent, so that tree walks can recurse
_UNDECODED = "\ufdd0"  # a noncharacter that stands for an undecodable byte, so that only its record fails
_ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff\ud800-\udfff]")

_CDATA, _COMMENT, _INSTRUCTION = r"<!\[CDATA\[.*?\]\]>", r"<!--.*?-->", r"<\?.*?\?>"
_QUOTED = r""""[^"]*+"|'[^']*+'"""
_DOCTYPE = rf"""<!(?i:doctype)(?:{_QUOTED}|\[(?>{_COMMENT}|{_QUOTED}|(?!<!--)[^\]"'])*+\]|[^>\["'])*+>"""
# The longest prefix of a text that does not end inside a tag, a comment or a CDATA section.
_COMPLETE = re.compile(
    rf"(?:[^<]*+(?>{_CDATA}|{_COMMENT}|{_DOCTYPE}|<(?!!\[CDATA\[|!--|!(?i:doctype))[^<]*+(?=<)))*+", re.DOTALL
)
_LAST_TAG = re.compile(r"[^<]*+(?:<(?!!)[^<>]*+>[^<]*+)?")
_PROLOG = re.compile(rf"(?:\s++|{_COMMENT}|{_INSTRUCTION}|{_DOCTYPE})*+", re.DOTALL)
_REFERENCE = r"&(?!(?:lt|gt|amp|quot|apos);)(?:(#\d{1,8}|#[xX][\da-fA-F]{1,8}|[^\W\d][\w.:-]{0,99});)?"
_REPAIRABLE = re.compile(
    rf"{_CDATA}|{_COMMENT}|{_REFERENCE}|<(?=[\s\d=])|\]\]>|<\?xml\s[^<>]*>|{_DOCTYPE}", re.DOTALL
)
_INTERNAL_ENTITY = re.compile(r"""<!ENTITY\s+([^\s%]+)\s+["']""")

_SGML_TAG = r"""<(/?)([^\W\d][\w.:-]*+)((?:\s(?:="[^"<]*+"|='[^'<]*+'|[^<>])*+)?/?)>"""
_SGML_MARKUP = re.compile(rf"({_CDATA})|{_COMMENT}|{_DOCTYPE}|<\?[^<>]*+>|{_SGML_TAG}", re.DOTALL)
_SGML_ATTRIBUTE = re.compile(rf"(?<!\S)([\w.:-]++)\s*+=\s*+({_QUOTED}|\S+)")


class MarkupParser:
    """Builds the tree below `root`. It opens no other file and makes no request.

    Each element that ends is passed to `on_element`, where a subclass can remove it to keep the tree small.
    """

    def __init__(self, source: str, is_sgml: bool) -> None:
        self.source, self.is_sgml = source, is_sgml
        self.root = Element("", {}, 1)
        self.open = [self.root]
        self.count = 0  # of the elements that have started
        self.unknown_entities: set[str] = set()  # these stay in the text as they are written
        self.record: Element | None = None  # the open record, if a subclass looks for records
        self.size = 0  # characters parsed, which such a subclass resets after each record
        self._has_undecoded = False
        self._line = 1
        self._entities: set[str] = set()
        self._open_names: Counter[str] = Counter()  # of SGML's elements

    def parse(self, chunks: Iterable[bytes]) -> Iterator[None]:
        """Yield after each chunk. Raise DataError if the file is malformed or ends inside an element."""
        pieces = self._pieces(chunks)
        yield from self._parse_sgml(pieces) if self.is_sgml else self._parse_xml(pieces)

    def on_element(self, element: Element) -> None:
        """Receive an element that has ended. It is the last of the content of `open[-1]`."""

    def require_decoded(self, element: Element) -> None:
        """Raise DataError if the element holds bytes that are not text in the file's encoding."""
        if self._has_undecoded:
            text = "".join((*element.attributes.values(), element.own_text())).replace("\n", " ")
            require_decoded(text.replace(_UNDECODED, "\udcff"), self.source, element.line)
            for child in element.children():
                self.require_decoded(child)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name, namespace = _split_name(tag)
        named = {_split_name(key)[0]: value for key, value in attributes.items()} if attributes else {}
        element = Element(name, named, self._line, namespace, [])
        if len(self.open) < _DEEPEST:
            self.open[-1].content.append(element)
        elif len(self.open) <= MAX_HTML_NESTING:
            element.content = self.open[-1].content
        else:
            fault = f"elements are nested deeper than the limit of {MAX_HTML_NESTING:,}"
            raise DataError.at(self.source, self._line, fault, "Close them.")
        self.open.append(element)
        self.count += 1

    def end(self, tag: str) -> None:
        element = self.open.pop()
        if 0 < len(self.open) < _DEEPEST:
            self.on_element(element)

    def data(self, text: str) -> None:
        self.open[-1].content.append(text)

    def close(self) -> None:
        """lxml calls this at the end of the input."""

    def _pieces(self, chunks: Iterable[bytes]) -> Iterator[str]:
        """Yield the text in pieces that divide no tag, reference, comment or CDATA section."""
        pending: list[str] = []
        size = held = 0
        for text in chain(codecs.iterdecode(chunks, "utf-8", "surrogateescape"), [""]):
            pending.append(
                _ILLEGAL.sub(lambda found: _UNDECODED if "\ud800" < found[0] < "\ue000" else " ", text)
            )
            self._has_undecoded |= _UNDECODED in pending[-1]
            size, self.size = size + len(text), self.size + len(text)
            if self.size > MAX_RECORD_BYTES:
                raise too_large(self.source, self._line, "the record")
            if size >= 2 * held or not text:  # a long piece is scanned again only when it has doubled
                text = "".join(pending)
                end = _end_of(_COMPLETE, text)
                pending, size, held = [text[end:]], size - end, size - end
                yield text[:end]
        if not _LAST_TAG.fullmatch(pending[0]):
            raise self._cut_short()
        yield pending[0]

    def _parse_xml(self, pieces: Iterator[str]) -> Iterator[None]:
        parser = etree.XMLParser(
            target=self,  # type: ignore[arg-type]
            encoding="utf-8",
            resolve_entities=True,  # libxml2 refuses those that expand out of proportion to the input
            attribute_defaults=True,
            no_network=True,
            huge_tree=True,
            collect_ids=False,
        )
        parser.resolvers.add(_NoFiles())
        is_prolog = True
        try:
            for text in pieces:
                if is_prolog:
                    end = _end_of(_PROLOG, text)
                    parser.feed(self._doctype(text[:end]).encode())
                    self._line += text.count("\n", 0, end)
                    if is_prolog := not (text := text[end:]):
                        continue
                    parser.feed(b"<whole-file>")  # files that were joined have several roots
                    self.open, self.root.content = [self.root], []
                # lxml gives a target no line numbers, so it is fed one line at a time.
                for line in _REPAIRABLE.sub(self._repaired, text).encode().splitlines(keepends=True):
                    parser.feed(line)
                    self._line += line.endswith(b"\n")
                yield
        except etree.XMLSyntaxError as error:
            reason = re.sub(r",? line \d+(, column.*)?|, see .*|\n", "", error.msg)
            fault = f"this is not well-formed XML ({reason})"
            raise DataError.at(
                self.source, self._line, fault, "Correct it, or name it .sgml if it is SGML."
            ) from None
        if len(self.open) == 1 and not is_prolog:
            with suppress(etree.XMLSyntaxError):  # lxml now raises for harmless faults too: an unbound prefix
                parser.feed(b"</whole-file>")
                parser.close()
        if self.open and not is_prolog:
            raise self._cut_short()

    def _doctype(self, prolog: str) -> str:
        """Return the document type declaration, and note which entities it defines."""
        doctype = next((m[0] for m in _REPAIRABLE.finditer(prolog) if m[0].startswith("<!DOCTYPE")), "")
        # Given a little at a time, libxml2 can take a quote in a comment for the start of a value.
        doctype = re.sub(rf"(?s)({_QUOTED})|{_COMMENT}", r"\1", doctype)
        self._entities.update(_INTERNAL_ENTITY.findall(doctype))
        return re.sub(_REFERENCE, lambda m: m[0] if m[0].startswith("&#") else self._repaired(m), doctype)

    def _repaired(self, found: re.Match[str]) -> str:
        """Rewrite the common slips that have only one meaning, such as "AT&T" and an undeclared "&nbsp;"."""
        text, name = found[0], found[1]
        if text.startswith(("<![", "<!-")) or name in self._entities:
            return text
        if text in ("<", "]]>"):
            return html.escape(text)
        if text.startswith("<"):  # the declarations of a later one of several joined files
            return "\n" * text.count("\n")
        if name and (name.startswith("#") or f"{name};" in html5):
            return "".join(f"&#{ord(one)};" for one in _ILLEGAL.sub(" ", html.unescape(text)))
        if name and len(self.unknown_entities) < 100:
            self.unknown_entities.add(text)
        return f"&amp;{text[1:]}"

    def _parse_sgml(self, pieces: Iterator[str]) -> Iterator[None]:
        """An end tag closes all that is open inside it, and a bare < or & is text."""
        for text in pieces:
            position = 0
            for markup in _SGML_MARKUP.finditer(text):
                literal, is_end, tag, attributes = markup.groups()
                self.data(unescape_entities(text[position : markup.start()]) + (literal or "")[9:-3])
                self._line += text.count("\n", position, markup.end())
                position = markup.end()
                if tag and not is_end:
                    pairs = _SGML_ATTRIBUTE.findall(attributes.removesuffix("/"))
                    self.start(tag, {key: unescape_entities(value.strip("\"'")) for key, value in pairs})
                    self._open_names[self.open[-1].name] += 1
                if tag and (is_end or attributes.endswith("/")):
                    self.end_named(_split_name(tag)[0])
            self.data(unescape_entities(text[position:]))
            self._line += text.count("\n", position)
            yield
        if len(self.open) > 1:
            raise self._cut_short()

    def end_named(self, name: str) -> None:
        """End the innermost open element of this name, if there is one."""
        while self._open_names[name]:
            self._open_names[ended := self.open[-1].name] -= 1
            self.end(ended)
            if ended == name:
                return

    def _cut_short(self) -> DataError:
        last = self.record or self.open[-1]
        what, line = (f"this <{last.name}>", last.line) if last.name else ("a tag or comment", self._line)
        fault = f"{what} is not closed, so the file may be cut short"
        return DataError.at(self.source, line, fault, "Copy it again, or close it.")


class _NoFiles(etree.Resolver):
    """Gives every external entity an empty text, so that libxml2 never looks for it."""

    def resolve(self, system_url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string(" ", context)  # type: ignore[call-arg]


@lru_cache(maxsize=4096)
def _split_name(tag: str) -> tuple[str, str]:
    """Return the name and the namespace in "{namespace}Name" or "prefix:Name"."""
    namespace, _, name = tag.lstrip("{").rpartition("}" if tag.startswith("{") else ":")
    return name.lower(), namespace


def _end_of(pattern: re.Pattern[str], text: str) -> int:
    return found.end() if (found := pattern.match(text)) else 0
