"""Which documents meet a query's required, excluded and alternative clauses."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools
from senseir.search.query.compounds import compounds_holding
from senseir.search.query.leaves import Leaf
from senseir.search.query.tree import Occur
from senseir.search.scoring.matching import holding_any
from senseir.search.scoring.overlay import Overlay
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.postings import TABLE_SIZE
from senseir.storage.snapshot import Snapshot
from senseir.storage.visible import scoped
from senseir.text.terms import field_prefix

Marks = list[Bools]  # by segment, then by document

_MOST_LABELS = 10


class Condition(NamedTuple):
    occur: Occur
    what: "Leaf | tuple[Condition, ...]"


def needs_tokens(leaf: Leaf) -> bool:
    """Postings settle where one ordinary word stands. Anything else is looked for in the tokens."""
    return len(leaf.phrase.slots) > 1 or not leaf.rows or not leaf.phrase.slots[0].terms


def _is_free(condition: Condition) -> bool:
    """Say whether this holds for every document that its terms give a score."""
    return condition.occur is Occur.OPTIONAL and (
        isinstance(condition.what, Leaf) or all(map(_is_free, condition.what))
    )


def _alternatives(conditions: Sequence[Condition]) -> list["Leaf | tuple[Condition, ...]"]:
    """Open the brackets that hold only alternatives."""
    found: list[Leaf | tuple[Condition, ...]] = []
    for _, what in conditions:
        is_open = not isinstance(what, Leaf) and all(inner.occur is Occur.OPTIONAL for inner in what)
        found += _alternatives(what) if is_open else [what]  # type: ignore[arg-type]
    return found


def _excluded_labels(conditions: Sequence[Condition]) -> Iterator[str]:
    for occur, what in conditions:
        if occur is Occur.EXCLUDED:
            yield _label(what)
        elif not isinstance(what, Leaf):
            yield from _excluded_labels(what)


def _label(what: "Leaf | tuple[Condition, ...]") -> str:
    if isinstance(what, Leaf):
        return f"{what.label!r:.200}{f' in the {what.phrase.field}' if what.phrase.field else ''}"
    labels = ["NOT " * (occur is Occur.EXCLUDED) + _label(inner) for occur, inner in what]
    return labels[0] if len(what) == 1 else f"({_listed(labels)})"


def _listed(labels: list[str]) -> str:
    return ", ".join(labels[:_MOST_LABELS]) + " and more" * (len(labels) > _MOST_LABELS)


def _both(left: Marks, right: Marks) -> Marks:
    return [one & other for one, other in zip(left, right, strict=True)]


def _without(left: Marks, right: Marks) -> Marks:
    return [one & ~other for one, other in zip(left, right, strict=True)]


def _any(marks: Marks) -> bool:
    return any(marked.any() for marked in marks)


class Constraints:
    """The snapshot is the visible one, so that no note depends on a hidden document."""

    def __init__(self, snapshot: Snapshot, overlay: Overlay, notes: list[str]) -> None:
        self._snapshot, self._overlay, self._notes = snapshot, overlay, notes
        self._live = [live.live for live in snapshot.segments]

    def narrow(
        self, conditions: Sequence[Condition], terms: WeightedTerms, allowed: Marks | None
    ) -> Marks | None:
        """Return the allowed documents that meet the conditions, and note which one leaves none."""
        conditions = list(dict.fromkeys(conditions))
        required, excluded, optional = (
            [c for c in conditions if c.occur is o] for o in (Occur.REQUIRED, Occur.EXCLUDED, Occur.OPTIONAL)
        )
        steps = required or (
            [] if all(map(_is_free, optional)) else [Condition(Occur.REQUIRED, tuple(optional))]
        )
        for condition in steps:
            before = allowed or self._live
            allowed = _both(before, self._holding([condition]))
            if not _any(allowed):
                self._note_unmet(condition.what, before)
                return allowed
        is_emptied = False
        if excluded:
            hits, held = _both(allowed or self._live, terms.holding()), self._holding(excluded)
            allowed = _without(allowed or self._live, held)
            is_emptied = _any(hits) and not _any(_without(hits, held))
        if labels := list(dict.fromkeys(_excluded_labels(conditions))):
            self._note_excluded(labels, is_emptied)
        return allowed

    def _meeting(self, conditions: Sequence[Condition]) -> Marks:
        marks, conditions = self._live, list(dict.fromkeys(conditions))
        optional = [condition for condition in conditions if condition.occur is Occur.OPTIONAL]
        if optional and not any(condition.occur is Occur.REQUIRED for condition in conditions):
            marks = self._holding(optional)
        for condition in conditions:
            if condition.occur is not Occur.OPTIONAL:
                marks = (_both if condition.occur is Occur.REQUIRED else _without)(
                    marks, self._holding([condition])
                )
        return marks

    def _holding(self, conditions: Sequence[Condition]) -> Marks:
        """Mark the documents that have what any of these conditions is about."""
        words, marks = [], [np.zeros_like(live) for live in self._live]
        for what in dict.fromkeys(_alternatives(conditions)):
            leaves = [what, *what.stand_ins] if isinstance(what, Leaf) else []
            found = [self._overlay.holding(leaf.phrase) for leaf in leaves if needs_tokens(leaf)]
            for leaf in leaves:
                if not needs_tokens(leaf):
                    words.append(leaf)
                    compounds = compounds_holding(self._snapshot, leaf.text, leaf.phrase.field)
                    found += map(self._overlay.holding, compounds if leaf.rows[0].clusters is None else ())
            for held in found if isinstance(what, Leaf) else [self._meeting(what)]:
                marks = [one | other for one, other in zip(marks, held, strict=True)]
        return (
            [one | other for one, other in zip(marks, self._holding_words(words), strict=True)]
            if words
            else marks
        )

    def _holding_words(self, leaves: list[Leaf]) -> Marks:
        terms, tables = list[str](), []
        for leaf in leaves:
            [slot], field = leaf.phrase.slots, leaf.phrase.field
            own = [(field_prefix(field) if field else "") + term for term in slot.terms]
            table = np.full(TABLE_SIZE, slot.clusters is None, np.float32)
            table[list(slot.clusters or ())] = 1
            terms += own
            tables += [table] * len(own)
        spans, by_row = self._snapshot.locate(terms)[0], np.array(tables)
        return [holding_any(self._snapshot.table, place, spans, by_row) for place in range(len(self._live))]

    def _note_unmet(self, what: "Leaf | tuple[Condition, ...]", among: Marks) -> None:
        """Note a required clause that no document meets. Unknown words and senses are noted elsewhere."""
        if not _any(among):
            return
        is_narrowed = sum(int(marked.sum()) for marked in among) < self._snapshot.document_count
        which = "No document that meets the other conditions" if is_narrowed else "No document"
        if not isinstance(what, Leaf):
            self._notes.append(scoped(self._snapshot, f"{which} has what any of the alternatives asks for."))
            return
        terms, slots = [row.term for row in what.rows], what.phrase.slots
        is_known = self._snapshot.locate(terms)[1].all() and all(
            slot.clusters != frozenset() for slot in slots
        )
        if is_known and (
            len(slots) > 1 or slots[0].terms or _any(_both(self._live, self._overlay.holding(what.phrase)))
        ):
            field = what.phrase.field
            note = f"{which} has {what.label!r:.200}{f' in its {field}' if field else ''}."
            self._notes.append(scoped(self._snapshot, note))

    def _note_excluded(self, labels: list[str], is_emptied: bool) -> None:
        listed = _listed(labels)
        self._notes.append(
            f"Every document that matches also has {'one of ' * (len(labels) > 1)}{listed}, which the query "
            "excludes. To search for it, take away the minus sign or NOT before it."
            if is_emptied
            else f"The query excludes {listed}."
        )
