"""Finding the uses that a user points to, or gives as text."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from senseir.errors import UsageError
from senseir.formats.document import Document
from senseir.indexing.correction.reading import tokenized_uses, uses_in
from senseir.lexicon.annotation import TaggedDocument
from senseir.lexicon.concordance import Line
from senseir.limits import MAX_QUERY_CHARACTERS
from senseir.senses.correction.uses import UseTable
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack


class Use(NamedTuple):
    """One use of a word in a stored document, or with no `start` all of them there."""

    id: str
    start: int | None = None  # a character of the word, in the text or the title
    in_title: bool = False


Example = Use | Line | tuple[str, int] | str


def _as_use(given: Any) -> Use:
    """Take a Use, a concordance's line, an (id, start) pair, or a document's id or hit."""
    if isinstance(given, str | Integral):
        return Use(str(given))
    if isinstance(given, tuple | list) and 0 < len(given) <= len(Use._fields):
        given = Use(*given)
    start = getattr(given, "start", None)
    if not hasattr(given, "id") or not isinstance(start, Integral | None):
        raise UsageError(
            f"A use is a concordance's line, Use(id, start) or a document's id, not {given!r:.60}."
        )
    if getattr(given, "source", "text") not in ("title", "text"):
        raise UsageError(f"That use is in the field {given.source!r}. Only titles and texts have senses.")
    return Use(str(given.id), None if start is None else int(start), bool(getattr(given, "in_title", False)))


def _listed(values: Any) -> list[Any]:
    is_several = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Use)
    return list(values) if is_several else [values]


def _stored_examples(snapshot: Snapshot, word: str, term: str, document: str, wanted: list[Use]) -> UseTable:
    assert snapshot.model is not None
    if (address := snapshot.address_of(document)) is None:
        raise UsageError(f"The index has no document with the id {document!r}.")
    tagged = TaggedDocument(snapshot, snapshot.document(address))
    uses, positions = uses_in(
        snapshot.model.plain, tagged.batch, int(snapshot.model.lookup.find(pack([term]))[0])
    )
    if not len(positions):
        raise UsageError(f"The document {document!r} does not have the word {word!r}.")
    (starts, ends), in_title = tagged.spans[positions].T, tagged.in_title[positions]
    chosen = np.zeros(len(positions), np.bool_)
    for use in wanted:
        if use.start is None:
            return uses
        if not (found := (in_title == use.in_title) & (starts <= use.start) & (use.start < ends)).any():
            places = [
                f"{start}{' of the title' * titled}"
                for start, titled in zip(starts.tolist(), in_title.tolist(), strict=True)
            ]
            raise UsageError(
                f"{word!r} does not stand at character {use.start}{' of the title' * use.in_title} in "
                f"{document!r}. It starts at: {', '.join(places[:20])}."
            )
        chosen |= found
    return uses.where(chosen)


def _text_examples(snapshot: Snapshot, word: str, term: str, text: Any) -> UseTable:
    assert snapshot.model is not None
    if not isinstance(text, str) or len(text) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"An example is a string of at most {MAX_QUERY_CHARACTERS:,} characters.")
    example = Document("", "", text.encode(errors="replace").decode(), {})
    uses = tokenized_uses(snapshot.analyzer, [example], snapshot.model.plain, snapshot.model.lookup, term)
    if not len(uses.keys):
        raise UsageError(f"The example {text[:60]!r} does not have the word {word!r}.")
    if not uses.contexts.any():
        raise UsageError(
            f"The example {text[:60]!r} has no other word that the index knows well. Give a longer one."
        )
    return uses


def find_examples(
    snapshot: Snapshot, word: str, term: str, uses: Iterable[Any], texts: Iterable[str]
) -> tuple[UseTable, list[str | None]]:
    """Return the examples, and for each the text that it came from, or None for a stored use."""
    by_document: dict[str, list[Use]] = {}
    for use in map(_as_use, _listed(uses)):
        by_document.setdefault(use.id, []).append(use)
    parts = [_stored_examples(snapshot, word, term, name, wanted) for name, wanted in by_document.items()]
    sources: list[str | None] = [None] * sum(len(part.keys) for part in parts)
    for text in _listed(texts):
        parts.append(_text_examples(snapshot, word, term, text))
        sources += [text.encode(errors="replace").decode()] * len(parts[-1].keys)
    if not parts:
        raise UsageError(f"Give at least one use of {word!r}, or a sentence with it.")
    return UseTable.joined(parts), sources
