"""Finding the uses that a user points to."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.errors import UsageError
from senseir.indexing.supervision.stored_uses import StoredUses
from senseir.lexicon.annotation import TaggedDocument
from senseir.lexicon.concordance import Line
from senseir.limits import MAX_QUERY_CHARACTERS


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


def listed(values: Any) -> list[Any]:
    is_several = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Use)
    return list(values) if is_several else [values]


def _chosen(tagged: TaggedDocument, offsets: Longs, word: str, use: Use, length: int) -> Bools:
    """Mark which of a document's uses, at these offsets, are among the `length` tokens from `use` on."""
    if use.start is None:
        return np.ones(len(offsets), np.bool_)
    starts, ends = tagged.spans.T
    tokens = np.flatnonzero((tagged.in_title == use.in_title) & (starts <= use.start) & (use.start < ends))
    chosen = np.isin(offsets, tokens[:, None] + np.arange(length))
    if not chosen.any():
        places = [f"{starts[at]}{' of the title' * int(tagged.in_title[at])}" for at in offsets[:20]]
        raise UsageError(
            f"{word!r} does not stand at character {use.start}{' of the title' * use.in_title} in "
            f"{use.id!r}. It starts at: {', '.join(places)}."
        )
    return chosen


def find_uses(stored: StoredUses, word: str, examples: Iterable[Any]) -> Bools:
    """Mark the uses that the examples point to. A line that matches a phrase marks the uses inside it."""
    snapshot, marked = stored.snapshot, np.zeros(len(stored.offsets), np.bool_)
    by_document: dict[str, list[tuple[Use, int]]] = {}
    for given in listed(examples):
        is_phrase = isinstance(given, Line) and given.cluster is None
        length = len(snapshot.analyzer.spans(given.word)[0]) if is_phrase else 1
        by_document.setdefault((use := _as_use(given)).id, []).append((use, length))
    for document, wanted in by_document.items():
        if (address := snapshot.address_of(document)) is None:
            raise UsageError(f"The index has no document with the id {document!r}.")
        rows = slice(*stored.addresses.searchsorted([address, address + 1]))
        if rows.start == rows.stop:
            raise UsageError(f"The document {document!r} does not have the word {word!r}.")
        tagged = TaggedDocument(snapshot, snapshot.document(address))
        for use, length in wanted:
            marked[rows] |= _chosen(tagged, stored.offsets[rows], word, use, length)
    return marked


def checked_example(stored: StoredUses, word: str, text: Any) -> str:
    if not isinstance(text, str) or len(text) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"An example is a string of at most {MAX_QUERY_CHARACTERS:,} characters.")
    text = text.encode(errors="replace").decode()
    if not len(windows := stored.windows_in(text)):
        raise UsageError(f"The example {text[:60]!r} does not have the word {word!r}.")
    if stored.model.tables["is_stop"][windows[(windows >= 0) & (windows != stored.word)]].all():
        raise UsageError(
            f"The example {text[:60]!r} has no other word that the index knows well. Give a longer one."
        )
    return str(text)
