"""The structure of a text: finding Markdown's headings in plain text, and the headings above a place."""

import re
from bisect import bisect_right
from itertools import pairwise

from senseir.formats.document import Outline, Section

_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(```+|~~~+)[^`\n]*|(#{1,6})[ \t]+(\S[^\n]{0,200}))$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*(?:\n|\Z)")
_HEADING_MARKUP = 16  # characters, besides an underline


def find_outline(text: str) -> Outline | None:
    """Find headings and fenced code. One "#" may open a comment, so it must open the text or stand alone."""
    if "#" not in text and "`" not in text and "~" not in text:  # one character is found far faster than two
        return None
    sections, blocks, fence, opened = [], [], "", 0
    for match in _FENCE_OR_HEADING.finditer(text):
        start, end = match.span()
        if fence:
            if (match[1] or "").startswith(fence):
                blocks.append((opened, end))
                fence = ""
        elif match[1]:
            fence, opened = match[1], start
        elif len(match[2]) > 1 or not start or _stands_alone(text, start, end):
            sections.append(Section(start, len(match[2]), re.sub(r"\s#+$", "", match[3].rstrip()).rstrip()))
    return Outline(tuple(sections), tuple(blocks)) if sections or blocks else None


def _stands_alone(text: str, start: int, end: int) -> bool:
    return text.endswith(("\n\n", "\n\r\n"), 0, start) and bool(_BLANK_LINE.match(text, end))


def passage_openers(outline: Outline) -> list[tuple[int, int]]:
    """Return (start, section) for each run of headings with no text between them; the section is the last."""
    sections = outline.sections
    openers = [(sections[0].start, 0)] if sections else []
    for number, (before, section) in enumerate(pairwise(sections), start=1):
        if section.level > before.level and section.start - before.start <= _heading_room(before):
            openers[-1] = (openers[-1][0], number)
        else:
            openers.append((section.start, number))
    return openers


def _heading_room(section: Section) -> int:
    return len(section.heading) + _HEADING_MARKUP


class Headings:
    """Finds the headings above a passage."""

    def __init__(self, outline: Outline) -> None:
        self._sections, self._openers = outline.sections, passage_openers(outline)
        self._paths: list[tuple[str, ...]] = []
        above: list[Section] = []
        for section in outline.sections:
            above = [*(outer for outer in above if outer.level < section.level), section]
            self._paths.append(tuple(outer.heading for outer in above))

    def at(self, start: int) -> tuple[tuple[str, ...], str]:
        """Return the path of headings, outermost first, and the anchor of the innermost."""
        place = bisect_right(self._openers, start, key=lambda opener: opener[0]) - 1
        if place < 0:
            return (), ""
        section = self._openers[place][1]
        return self._paths[section], self._sections[section].anchor
