"""A part of a stored document, with its ambiguous words and the use that a link leads to."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from senseir.formats.document import Document, Outline
from senseir.lexicon.annotation import Tag
from senseir.lexicon.distinctness import notable_words
from senseir.search.results.stored_passages import Passage
from senseir.text.cutting import cut_place
from senseir.web.api.parameters import MAX_TEXT, Excerpt
from senseir.web.filters import days_of
from senseir.web.latest import ServedIndex

_TAGGED_WHOLE = 5 * MAX_TEXT  # a longer text is tagged an excerpt at a time, which keeps a request short
_LONGEST_MARKUP = 8
_LEAD = 0.2  # of an excerpt's length, kept before a use that lies deep in a long text


def _bounds(text: str, asked: Excerpt, shown: int) -> tuple[int, int]:
    """Return the start and end of the excerpt that was asked for, or else of one that has this offset."""
    lead = int(_LEAD * asked.length)
    if asked.offset is not None:
        start = min(asked.offset, len(text))
    else:
        start = 0 if shown + lead <= asked.length else cut_place(text, shown - lead, 0)
    return start, cut_place(text, start + asked.length, start + 1)


def _shifted(tag: Tag, by: int) -> Tag:
    return tag if tag.in_title else replace(tag, start=tag.start + by, end=tag.end + by)


def _sought(index: ServedIndex, tags: list[Tag], asked: Excerpt) -> Tag | None:
    """Return the use at `at`, or else the first use of `word` from `near` on, or else any use of it."""
    if (at := asked.at) is not None:
        return next((t for t in tags if t.in_title == asked.in_title and t.start <= at < t.end), None)
    if asked.word is None:
        return None
    term = index.reader.inventory.term
    wanted = term(asked.word)
    forms = {form for form in {tag.word for tag in tags} if term(form) == wanted}
    uses = [tag for tag in tags if tag.word in forms and asked.sense in (None, tag.sense)]
    return min(uses, key=lambda tag: (tag.in_title, tag.start < asked.near), default=None)


def _notable(index: ServedIndex, tags: list[Tag]) -> set[Tag]:
    """Return the first use of each of the most ambiguous words. Marking all would mark half of a text."""
    inventory = index.reader.inventory
    ids = {form: inventory.word_id(form) for form in {tag.word for tag in tags if tag.ambiguous}}
    first = {ids[tag.word]: tag for tag in reversed(tags) if tag.ambiguous}
    spellings = {word: tag.word for word, tag in first.items()}
    return {first[word] for word in notable_words(inventory.distinctness, spellings, len(tags))}


def _heading_spans(text: str, outline: Outline) -> Iterator[tuple[int, int]]:
    """A heading may follow markup such as "## ", and one that a PDF page inherits is not in its text."""
    for start, _, heading, _ in outline.sections:
        if (found := text.find(heading, start, start + _LONGEST_MARKUP + len(heading))) >= 0:
            yield start, found + len(heading)


def excerpt(
    index: ServedIndex, document: Document, asked: Excerpt, passage: Passage | None
) -> dict[str, Any]:
    start, end = _bounds(document.text, asked, (not asked.in_title and asked.at) or asked.near)
    if passage is not None and asked.offset is None:
        start, end = passage.start, min(passage.end, passage.start + asked.length)
    if not asked.tags:
        tags = []
    elif len(document.text) <= _TAGGED_WHOLE:
        tags = index.tag_document(document.id)
    else:
        tags = [_shifted(tag, start) for tag in index.tag(document.text[start:end], document.title)]
    sought = _sought(index, tags, asked)
    if asked.sense and sought and not sought.in_title and not start <= sought.start < sought.end <= end:
        start, end = _bounds(document.text, asked, sought.start)
    text, outline = document.text[start:end], document.outline or Outline()

    def within(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and b > start]

    results = index.search(
        asked.q, 0, filter=asked.conditions(), as_you_type=asked.as_you_type, synonyms=index.synonyms
    )
    answer = {
        "id": document.id,
        "title": document.title,
        "text": text,
        "fields": document.fields or {},
        "days": days_of(document.fields or {}),
        "offset": start,
        "next_offset": end if end < len(document.text) else None,
        "length": len(document.text),
        "highlights": results.highlights(document.id, start, end),
        "headings": within(_heading_spans(document.text, outline)),
        "code": within(outline.blocks),
    }
    if asked.tags:
        tags = [tag for tag in tags if tag.in_title or (start <= tag.start and tag.end <= end)]
        notable = _notable(index, tags)
        answer["tags"] = [
            vars(_shifted(tag, -start)) | {"notable": tag in notable, "sought": tag is sought}
            for tag in tags
            if tag.ambiguous or tag is sought
        ]
    return answer
