"""Markdown, as it is rendered, with its front matter."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import cmarkgfm

from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.prose.html import add_html
from senseir.formats.records.columns import stored_name
from senseir.formats.records.options import ReadContext
from senseir.formats.records.survey import is_prose

_YAML = re.compile(r"\s*---[ \t]*\n(.{0,16384}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TOML = re.compile(r"\s*\+\+\+[ \t]*\n(.{0,16384}?)\n\+\+\+[ \t]*(?:\n|\Z)", re.DOTALL)
_SEARCHED = (
    *("subtitle", "description", "summary", "abstract", "excerpt"),
    *("tags", "tag", "keywords", "categories", "category", "aliases"),
)

# A noncharacter. Put inside a piece of syntax, it makes the renderer take that for text.
_ESCAPE = "\ufdd0"
_FOOTNOTE = re.compile(r"(\[\^[^\[\]\n]{1,100}\])(?=:)")
_TAG = re.compile(r"<(?:\?|(/?)([A-Za-z][A-Za-z0-9-]*+)(?=[\s/>])([^<>]{0,2000}+))")
_CLOSING_TAG = re.compile(r"</([A-Za-z][A-Za-z0-9-]*+)\s*+>")
_VOID = frozenset(("br", "hr", "img", "wbr"))
# The HTML parser hides the content of these and, if one is not closed, the rest of the page.
_RAW_TEXT = frozenset(
    ("script", "style", "template", "textarea", "title", "iframe", "xmp", "plaintext", "noembed", "noframes")
)
_HEADING = re.compile(r"<h([1-6])>(.{0,2000}?)(?: ?\{:? ?#([\w.:-]+) ?\})?</h\1>")


def read_markdown(file: InputFile, context: ReadContext) -> Iterator[Document]:
    fields, body = _front_matter(file.text())
    add_markdown(builder := TextBuilder(), body, file.name)
    key = next((name for name in fields if name.lower() == "title" and isinstance(fields[name], str)), None)
    title = fields.pop(key) if key else ""
    stored = {stored_name(name, tuple(fields)): value for name, value in fields.items()}
    searched = tuple(name for name, value in stored.items() if name.lower() in _SEARCHED or is_prose(value))
    yield builder.document(file, context, title or builder.first_heading(), stored, searched)


def add_markdown(builder: TextBuilder, markdown: str, source: str) -> None:
    """Append the rendered text. A heading's anchor is the one that it names, or else the one GitHub gives."""
    # "Unsafe" keeps the words inside embedded HTML. The page is never shown, only reduced to its text.
    html = cmarkgfm.markdown_to_html_with_extensions(
        _escaped(markdown), cmarkgfm.Options.CMARK_OPT_UNSAFE, ["table", "strikethrough"]
    )
    html = html.replace(_ESCAPE, "")
    if "{" in html:
        html = _HEADING.sub(lambda h: f'<h{h[1]} id="{h[3]}">{h[2]}</h{h[1]}>' if h[3] else h[0], html)
    first = len(builder.sections)
    add_html(builder, html, source)
    seen: Counter[str] = Counter()
    for place, section in enumerate(builder.sections[first:], first):
        if not section.anchor:
            slug = re.sub(r"[^\w\- ]", "", section.heading.lower()).replace(" ", "-")
            builder.sections[place] = section._replace(anchor=f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1


def _escaped(markdown: str) -> str:
    """Protect what the renderer would drop: footnotes, and words such as List<Widget> that are no HTML."""
    closed = {name.lower() for name in _CLOSING_TAG.findall(markdown)}
    open_scripts = 0

    def escape(tag: re.Match[str]) -> str:
        nonlocal open_scripts
        name = (tag[2] or "").lower()
        if name in ("script", "style") and tag[1]:
            is_html, open_scripts = open_scripts > 0, 0
        elif name in ("script", "style"):
            is_html = name in closed and markdown[tag.start() - 1 : tag.start()] in ("", "\n")
            open_scripts += is_html
        elif not name or (name in _RAW_TEXT and "=" not in tag[3]):
            is_html = bool(tag[1]) and name == "iframe"
        elif name in _RAW_TEXT:
            is_html = name == "iframe" and name in closed
        else:
            is_html = name in closed or name in _VOID or tag[3].endswith("/") or '="' in tag[3]
        return tag[0] if is_html else f"<{_ESCAPE}{tag[0][1:]}"

    return _FOOTNOTE.sub(rf"\1{_ESCAPE}", _TAG.sub(escape, markdown))


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Return the flat values of a YAML or TOML header, and the text. A nested one stays in the text too."""
    if not (found := _YAML.match(text) or _TOML.match(text)):
        return {}, text
    import yaml

    try:
        # BaseLoader gives strings only: 007 and "no" stay as typed.
        header = yaml.load(found[1], yaml.BaseLoader) if found.re is _YAML else tomllib.loads(found[1])
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return {}, text
    if not isinstance(header, dict):
        return {}, text
    flat = {name: value for name, value in header.items() if _is_flat(value)}
    rest = text[found.end() :]
    return flat, rest if len(flat) == len(header) else f"{found[1]}\n\n{rest}"


def _is_flat(value: object) -> bool:
    return not any(isinstance(item, list | dict) for item in (value if isinstance(value, list) else [value]))
