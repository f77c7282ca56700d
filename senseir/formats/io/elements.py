"""The elements of XML and SGML, and the words that a reader sees in them."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

# These mark up a part of a word as readily as a whole one, so their tags never divide words.
INLINE = frozenset(
    (
        *("b", "i", "u", "em", "strong", "span", "sub", "sup", "emphasis", "bold", "italic", "underline"),
        *("sc", "hi", "c", "g", "add", "ins", "choice", "subst", "app", "ex", "supplied", "unclear"),
    )
)
# These always divide words, even inside a sentence.
_APART = frozenset(
    (
        *("br", "break", "lb", "pb", "cb", "p", "para", "li", "l", "item", "list-item", "td", "th", "cell"),
        *("xref", "label", "fn", "note", "footnote", "head", "speaker", "stage", "gap", "space", "email"),
    )
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_JOINT = "\0"  # stands for a line break inside a word; XML cannot hold this character
_JOINED = re.compile(rf"[-¬\u00ad\u2010]?(?<!\s)\s*+{_JOINT}[\s{_JOINT}]*+")


@dataclass(slots=True)
class Element:
    """Names are in lower case and have no prefix."""

    name: str
    attributes: dict[str, str]
    line: int
    namespace: str = ""
    content: list["Element | str"] = field(default_factory=list)

    def children(self, *names: str) -> list["Element"]:
        return [one for one in self.content if isinstance(one, Element) and (not names or one.name in names)]

    def descendants(self, *names: str) -> Iterator["Element"]:
        """Yield the outermost elements of these names, in order."""
        for child in self.content:
            if isinstance(child, Element):
                yield from [child] if child.name in names else child.descendants(*names)

    def find(self, *path: str) -> list["Element"]:
        """Return the descendants that have the last name and lie inside elements of the earlier names."""
        found = [self]
        for name in path:
            found = [inner for outer in found for inner in outer.descendants(name)]
        return found

    def own_text(self) -> str:
        return "".join([one for one in self.content if isinstance(one, str)]).strip()

    def text(self) -> str:
        """Return all the text inside. Where a tag stands inside a sentence, it does not divide words."""
        text = self._text()
        return (_JOINED.sub("", text) if _JOINT in text else text).strip()

    def first_text(self, *names: str) -> str:
        """Try each name in turn, and return the text of the first descendant that has it."""
        return next((text for name in names for text in texts_of(islice(self.descendants(name), 1))), "")

    def _text(self) -> str:
        if self.attributes.get("break") == "no" and not self.content:
            return _JOINT
        pieces, is_after_element = [], False
        for one in self.content:
            if isinstance(one, str):
                pieces.append(one)
                is_after_element = False
            else:  # elements that touch, such as a surname and a forename, are separate words
                pieces += " " * (is_after_element and one.name not in INLINE), one._text()
                is_after_element = one.name not in INLINE
        return f" {''.join(pieces)} " if self.name in _APART else "".join(pieces)


def texts_of(elements: Iterable[Element]) -> list[str]:
    """Return the text of each element that has any, on one line."""
    return [text for element in elements if (text := " ".join(element.text().split()))]


def unescape_entities(text: str) -> str:
    """Resolve HTML's entities, except the forms without a semicolon, which would spoil "R&reg"."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text
