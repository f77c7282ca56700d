"""Putting matches in the order of the words beside them, or of a field of their documents."""

import numpy as np

from senseir.arrays import Longs
from senseir.filtering.fields import Fields
from senseir.filtering.sorting import first_in_order
from senseir.lexicon.matches import Matches, token_facts, written_forms
from senseir.lexicon.occurrences import marks_of
from senseir.storage.snapshot import Snapshot
from senseir.text.folding import fold

SIDES = ("left", "right")

_NEIGHBOURS = 3  # the nearest decides, then the next


def _by_neighbours(snapshot: Snapshot, matches: Matches, side: str) -> Longs:
    """Return the order by the words on one side, without case or accents. A match with none comes first."""
    edges, step = (matches.starts, -1) if side == "left" else (matches.ends - 1, 1)
    fields, keys = token_facts(snapshot, matches.addresses, edges).fields, []
    for distance in range(_NEIGHBOURS, 0, -1):
        facts = token_facts(snapshot, matches.addresses, edges + step * distance)
        is_beside, ranks = facts.fields == fields, np.full(len(edges), -1)
        written, rows = written_forms(snapshot, matches.addresses[is_beside], facts.forms[is_beside])
        words = [fold(form.casefold()) for form in written]
        rank_of = {word: rank for rank, word in enumerate(sorted(set(words)))}
        ranks[is_beside] = np.array([rank_of[word] for word in words], np.int64)[rows]
        keys.append(ranks)
    return np.lexsort(keys)


def sort_matches(
    snapshot: Snapshot, fields: Fields, matches: Matches, sort: str, notes: list[str]
) -> Matches:
    """Sort stably by "left", "right", "doubt", or a field as first_in_order takes it."""
    if sort == "doubt":
        from senseir.lexicon.concordance.doubt import by_doubt  # imports all that indexing needs

        return matches.where(by_doubt(snapshot, matches, notes))
    if sort in SIDES:
        return matches.where(_by_neighbours(snapshot, matches, sort))
    marks = marks_of(snapshot, matches.addresses)
    documents = first_in_order(fields, sort, marks, len(matches.starts), notes)
    order = documents.argsort()
    return matches.where(order[documents[order].searchsorted(matches.addresses)].argsort(kind="stable"))
