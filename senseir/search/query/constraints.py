"""Finding the documents that meet a query's required, excluded and alternative clauses."""

from collections.abc import Iterator, Sequence
from functools import cached_property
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

_MOST_LABELS = 10


class Condition(NamedTuple):
    occur: Occur
    what: "Operand"


Operand = Leaf | tuple[Condition, ...]


def needs_tokens(leaf: Leaf) -> bool:
    """One ordinary word is found in the postings. Anything else must be searched for in the tokens."""
    return len(leaf.phrase.slots) > 1 or not leaf.rows or not leaf.phrase.slots[0].terms


def _is_free(condition: Condition) -> bool:
    """Say whether a condition needs no mask, since every document that its terms score meets it."""
    return condition.occur is Occur.OPTIONAL and (
        isinstance(condition.what, Leaf) or all(map(_is_free, condition.what))
    )


def _alternatives(conditions: Sequence[Condition]) -> list[Operand]:
    """Flatten the brackets that hold only alternatives."""
    found: list[Operand] = []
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


def _label(what: Operand) -> str:
    if isinstance(what, Leaf):
        return f"{what.label!r:.200}{f' in the {what.phrase.field}' if what.phrase.field else ''}"
    labels = ["NOT " * (occur is Occur.EXCLUDED) + _label(inner) for occur, inner in what]
    return labels[0] if len(what) == 1 else f"({_listed(labels)})"


def _listed(labels: list[str]) -> str:
    return ", ".join(labels[:_MOST_LABELS]) + " and more" * (len(labels) > _MOST_LABELS)


def _by_occur(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """Return the distinct required, excluded and optional conditions."""
    kinds = Occur.REQUIRED, Occur.EXCLUDED, Occur.OPTIONAL
    return [[one for one in dict.fromkeys(conditions) if one.occur is kind] for kind in kinds]


def _joined(by_segment: list[Bools]) -> Bools:
    return np.concatenate(by_segment) if by_segment else np.zeros(0, np.bool_)


class Constraints:
    """Turns conditions into masks. It reads the visible snapshot, so no note reveals a hidden document.

    Within this class, a mask is one array over the documents of all segments in turn.
    """

    def __init__(self, snapshot: Snapshot, overlay: Overlay, notes: list[str]) -> None:
        self._snapshot, self._overlay, self._notes = snapshot, overlay, notes

    @cached_property
    def _live(self) -> Bools:
        return _joined([live.live for live in self._snapshot.segments])

    def narrow(
        self, conditions: Sequence[Condition], terms: WeightedTerms, allowed: list[Bools] | None
    ) -> list[Bools] | None:
        """Return each segment's allowed documents that meet the conditions, and note why none is left."""
        if all(map(_is_free, conditions)):
            return allowed
        required, excluded, optional = _by_occur(conditions)
        if not required and not all(map(_is_free, optional)):
            required = [Condition(Occur.REQUIRED, tuple(optional))]
        mask = self._live if allowed is None else _joined(allowed)
        for condition in required:
            before, mask = mask, mask & self._holding([condition])
            if not mask.any():
                self._note_unmet(condition.what, before)
                break
        else:
            is_emptied = False
            if excluded:
                hits, mask = mask & _joined(terms.holding()), mask & ~self._holding(excluded)
                is_emptied = bool(hits.any() and not (hits & mask).any())
            if labels := list(dict.fromkeys(_excluded_labels(conditions))):
                self._note_excluded(labels, is_emptied)
        return np.split(mask, np.cumsum([len(live.live) for live in self._snapshot.segments], dtype=int))[:-1]

    def _meeting(self, conditions: Sequence[Condition]) -> Bools:
        required, excluded, optional = _by_occur(conditions)
        mask = self._holding(optional) if optional and not required else self._live
        for condition in required:
            mask = mask & self._holding([condition])
        return mask & ~self._holding(excluded)

    def _holding(self, conditions: Sequence[Condition]) -> Bools:
        """Mark the documents that match the operand of any of these conditions."""
        words, phrases, mask = [], [], np.zeros_like(self._live)
        for what in dict.fromkeys(_alternatives(conditions)):
            if not isinstance(what, Leaf):
                mask |= self._meeting(what)
                continue
            for leaf in (what, *what.stand_ins):
                if needs_tokens(leaf):
                    phrases.append(leaf.phrase)
                    continue
                words.append(leaf)
                if leaf.rows[0].clusters is None:
                    phrases += compounds_holding(self._snapshot, leaf.text, leaf.phrase.field)
        for phrase in phrases:
            mask |= _joined(self._overlay.holding(phrase))
        return mask | self._holding_words(words) if words else mask

    def _holding_words(self, leaves: list[Leaf]) -> Bools:
        terms, tables = list[str](), []
        for leaf in leaves:
            [slot], field = leaf.phrase.slots, leaf.phrase.field
            own = [(field_prefix(field) if field else "") + term for term in slot.terms]
            table = np.full(TABLE_SIZE, slot.clusters is None, np.float32)
            table[list(slot.clusters or ())] = 1
            terms += own
            tables += [table] * len(own)
        postings, spans, by_row = self._snapshot.table, self._snapshot.locate(terms)[0], np.array(tables)
        return _joined([holding_any(postings, segment, spans, by_row) for segment in range(len(postings))])

    def _note_unmet(self, what: Operand, among: Bools) -> None:
        """Note a required clause that no document meets. Unknown words and senses are noted elsewhere."""
        if not among.any():
            return
        is_narrowed = np.count_nonzero(among) < self._snapshot.document_count
        which = "No document that meets the other conditions" if is_narrowed else "No document"
        if not isinstance(what, Leaf):
            self._notes.append(scoped(self._snapshot, f"{which} has what any of the alternatives asks for."))
            return
        terms, slots = [row.term for row in what.rows], what.phrase.slots
        is_known = self._snapshot.locate(terms)[1].all() and all(
            slot.clusters != frozenset() for slot in slots
        )
        if is_known and (
            len(slots) > 1
            or slots[0].terms
            or (self._live & _joined(self._overlay.holding(what.phrase))).any()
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
