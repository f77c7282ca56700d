"""Leaving Markdown's heading marks out of a snippet, for texts that were indexed with them."""

import re

from senseir.text.outline import find_outline

_MARK = re.compile(r"(?<!\S)(#{1,6}) (?=(\S+))")


def without_heading_marks(
    snippet: str, highlights: list[tuple[int, int]], passage: str, opens_text: bool
) -> tuple[str, list[tuple[int, int]]]:
    """Return the snippet and its highlights. A "#" that starts no heading, as in a code comment, stays."""
    if not (outline := find_outline(passage if opens_text else f"\n\n{passage}")):
        return snippet, highlights
    # The snippet may end just after a mark, with an ellipsis in place of the heading.
    headings = {(one.level, word) for one in outline.sections for word in (*one.heading.split()[:1], "…")}
    for mark in reversed(list(_MARK.finditer(snippet))):
        if (len(mark[1]), mark[2]) in headings:
            start, end = mark.span()
            snippet = snippet[:start] + snippet[end:]
            moved = [at - (min(max(at, start), end) - start) for span in highlights for at in span]
            highlights = list(zip(moved[::2], moved[1::2], strict=True))
    return snippet, highlights
