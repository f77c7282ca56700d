"""Topics in tagged text: TREC's SGML with its unclosed tags, and the XML forms.

One scanner serves SGML and XML, since most topic files that look like XML are not well formed.
"""

import re
from collections.abc import Iterator

from senseir.errors import DataError
from senseir.formats.io.elements import unescape_entities

Fields = dict[str, str]

_RECORD_TAGS = ("top", "topic", "doc", "query")  # the first of these in a file holds its topics
_INLINE_TAGS = frozenset(("a", "b", "br", "em", "i", "p", "span", "strong", "sub", "sup", "u"))
_ID_NAMES = ("num", "number", "docno", "id", "qid", "identifier")
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)|<[!?][^<>]*>"
    r"|<(?P<closing>/?)(?P<name>[A-Za-z][\w.:-]*+)(?P<attributes>(?:\s[^<>=]*=[^<>]*)|\s*/?)>",
    re.DOTALL,
)
_ID_ATTRIBUTE = re.compile(r"""\s(?:number|num|id|qid)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""", re.I)
_LANGUAGE_PREFIX = re.compile(r"^[a-z]{2}-")  # CLEF has <EN-title>
_LABELS = {
    "id": "number",
    "title": "topic|title",
    "desc": "description",
    "narr": "narrative",
    "smry": "summary",
    "dom": "domain",
    "con": r"concept(?:\(s\)|s)?",
    "def": r"definition(?:\(s\)|s)?",
    "fac": r"factor(?:\(s\)|s)?",
    "nat": "nationality",
}


def record_tag(text: str) -> str | None:
    """Return the name of the element that holds one topic, or None if this is not markup."""
    found = (tag for tag in _RECORD_TAGS if re.search(rf"(?im)(?:^|>)[ \t]*<{tag}[\s>]", text))
    return next(found, None)


def tagged_topics(text: str, tag: str, source: str) -> Iterator[tuple[int, Fields]]:
    """Yield each topic's line and fields. A field ends at the next tag, closed or not."""
    pieces: dict[str, list[str]] | None = None
    field, line, position, counted = "", 1, 0, 0
    for markup in _MARKUP.finditer(text):
        if pieces is not None:
            between = unescape_entities(text[position : markup.start()])
            pieces.setdefault(field, []).append(between + (markup["literal"] or ""))
        position = markup.end()
        name = _LANGUAGE_PREFIX.sub("", (markup["name"] or "").lower())
        if name == tag:
            if pieces is not None:
                yield line, _fields(pieces)
            pieces, field = None, ""
            if not markup["closing"]:
                line, counted = line + text.count("\n", counted, markup.start()), markup.start()
                number = _ID_ATTRIBUTE.search(markup["attributes"])
                pieces = {"attribute": [unescape_entities("".join(number.groups("")))]} if number else {}
        elif pieces is None:
            if name in ("num", "title") and tag == "top":
                fault = f"<{name}> stands outside any topic"
                at = text.count("\n", 0, markup.start()) + 1
                raise DataError.at(source, at, fault, "Start each topic with <top>.")
        elif name and name not in _INLINE_TAGS:
            field = "" if markup["closing"] else "id" if name in _ID_NAMES else name
            if field == "id" and name == "num" and field in pieces:
                at = text.count("\n", 0, markup.start()) + 1
                raise DataError.at(source, at, "the topic has a second number", f"Start each with <{tag}>.")
            pieces.setdefault(field, []).append(" ")
        elif name in ("br", "p"):
            pieces[field].append(" ")
    if pieces is not None:
        pieces.setdefault(field, []).append(unescape_entities(text[position:]))
        yield line, _fields(pieces)


def _fields(pieces: dict[str, list[str]]) -> Fields:
    fields = {name: "".join(parts).strip() for name, parts in pieces.items()}
    for name, label in _LABELS.items():
        if name in fields:
            fields[name] = re.sub(rf"(?i)^(?:{label})[ \t]*:", "", fields[name]).strip()
    fields["id"] = fields.pop("attribute", "") or fields.get("id", "")
    loose = fields.pop("", "")
    if loose and not fields.keys() & {"title", "query", "text", "desc", "description"}:
        fields["text"] = loose
    return fields
