"""The columns of a record of XML or SGML."""

from collections.abc import Container
from typing import Any

from senseir.formats.io.elements import Element
from senseir.formats.records.columns import PROSE_NAMES, TEXT_NAMES, TITLE_NAMES
from senseir.formats.records.survey import is_prose

PARTS = frozenset(("p", "para", "div", "sec", "section", "sect1", "chapter", "part", "li", "line", "sp"))
ROLES = frozenset((*TITLE_NAMES, *TEXT_NAMES, *PROSE_NAMES))

_NAMED_BY_ATTRIBUTE = ("field", "column", "str")  # as Solr and MySQL write them
_FOR_PARSERS = ("space", "nil", "schemalocation", "nonamespaceschemalocation")


def columns_of(record: Element) -> tuple[dict[str, Any], dict[str, Any]]:
    """Flatten a record into two dicts: its attributes and elements, and the attributes of those elements.

    The outermost elements of a name get that name as their column, and deeper ones their dotted path. The
    attribute of <author name="Ann"/> is the column "author.name".
    """
    values: dict[str, list[str]] = {}
    inner: dict[str, list[str]] = {}
    path_of_name: dict[str, str] = {}
    lists = set()
    pending = [("", record)] if record.own_text() and not record.children(*ROLES) else []
    pending = pending or [("", child) for child in record.children()]
    for path, element in pending:
        name = "text" if element is record else element.name
        if name in _NAMED_BY_ATTRIBUTE and "name" in element.attributes:
            name = element.attributes["name"]
        elif element.attributes and element is not record:
            _add_attributes(inner, element)
        children = element.children()
        if not children:
            texts = [element.text()]
        elif name not in ROLES and not element.own_text() and _is_list(children):
            texts = [child.text() for child in children]
            lists.add(name)
            for child in children:
                _add_attributes(inner, child)
        elif element is not record and _has_parts(element, name):
            pending += ((f"{path}{name}.", child) for child in children)
            texts = [element.own_text()] if is_prose(element.own_text()) else []
        elif element.own_text():
            texts = [element.text()]
        else:
            texts = ["\n\n".join(filter(None, (child.text() for child in children)))]
        if texts := [*filter(None, texts)]:
            key = name if path_of_name.setdefault(name, path) == path else path + name
            values.setdefault(key, []).extend(texts)
    # An element, even if empty, wins over an attribute of its name: Reuters has TOPICS="YES" and <TOPICS>.
    taken = {*values, *(child.name for child in record.children())}
    own = {name: value for name, value in record.attributes.items() if name not in taken}
    _add_attributes(inner, record, but=own)
    columns = own | {name: v if len(v) > 1 or name in lists else v[0] for name, v in values.items()}
    return columns, {name: v if len(v) > 1 else v[0] for name, v in inner.items() if name not in columns}


def _add_attributes(columns: dict[str, list[str]], element: Element, but: Container[str] = ()) -> None:
    for name, value in element.attributes.items():
        if value and name not in but and name not in _FOR_PARSERS:
            columns.setdefault(f"{element.name}.{name}", []).append(value)


def _is_list(children: list[Element]) -> bool:
    """Tell the children of <tags><tag>a</tag></tags> from those of <author><name>A</name></author>."""
    name = children[0].name
    is_item = len(children) > 1 or len(name) == 1 or name in ("item", "value", "tag", "keyword", "category")
    return is_item and name not in PARTS and all(one.name == name and not one.children() for one in children)


def _has_parts(element: Element, name: str) -> bool:
    """Tell an element that groups columns from one whose children mark up its text."""
    if name in ROLES or element.own_text():
        return bool(element.children(*ROLES)) and not element.children(*PARTS)
    return not element.children(*PARTS)
