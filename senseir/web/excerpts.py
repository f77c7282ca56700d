"""A stretch of a stored document, with its ambiguous words."""

from dataclasses import replace
from typing import Any

from senseir.index import Index
from senseir.lexicon.annotation import Tag
from senseir.search.results.snippets import highlights
from senseir.web.parameters import MAX_TEXT, Reading

_TAGGED_WHOLE = 5 * MAX_TEXT  # a longer text is tagged an excerpt at a time, which keeps a request short
_LONGEST_WORD = 100


def _end(text: str, start: int, length: int) -> int:
    """Stop after a space, if there is one close by."""
    end = start + length
    if end >= len(text):
        return len(text)
    places = range(end, max(end - _LONGEST_WORD, start), -1)
    return next((place for place in places if text[place - 1].isspace()), end)


def _tags(index: Index, document: dict[str, Any], start: int, end: int) -> list[Tag]:
    if len(document["text"]) > _TAGGED_WHOLE:
        return index.tag(document["text"][start:end], document["title"])
    return [
        tag if tag.in_title else replace(tag, start=tag.start - start, end=tag.end - start)
        for tag in index.tag_document(document["id"])
        if tag.in_title or (start <= tag.start and tag.end <= end)
    ]


def excerpt(index: Index, document: dict[str, Any], asked: Reading) -> dict[str, Any]:
    whole = document["text"]
    start = min(asked.offset, len(whole))
    end = _end(whole, start, asked.length)
    text = whole[start:end]
    terms = index.search(asked.q, 0, mode="word").report.shown
    answer = {
        "id": document["id"],
        "title": document["title"],
        "text": text,
        "fields": {name: value for name, value in document.items() if name not in ("id", "title", "text")},
        "offset": start,
        "next_offset": end if end < len(whole) else None,
        "length": len(whole),
        "highlights": highlights(index.snapshot.analyzer, text, terms),
    }
    if asked.tags:
        answer["tags"] = [tag for tag in _tags(index, document, start, end) if tag.ambiguous]
    return answer
