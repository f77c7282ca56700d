"""Putting matches in the order of the words beside them, or of a field of their documents."""

import numpy as np

from senseir.arrays import Longs
from senseir.filtering.fields import Fields
from senseir.filtering.sorting import first_in_order
from senseir.lexicon.matches import OUTSIDE, Matches, token_facts
from senseir.lexicon.occurrences import marks_of
from senseir.storage.segment.tokens import FIELD
from senseir.storage.snapshot import Snapshot
from senseir.text.folding import fold

SIDES = ("left", "right")

_NEIGHBOURS = 3  # the nearest decides, then the next


def _by_neighbours(snapshot: Snapshot, matches: Matches, side: str) -> Longs:
    """Return the order by the words on one side, without case or accents. A match with none comes first."""
    places, words = np.zeros((_NEIGHBOURS, len(matches.starts)), np.int64), [""]
    for segment, rows in matches.by_segment(snapshot):
        edges = matches.starts[rows] if side == "left" else matches.ends[rows] - 1
        steps = np.arange(_NEIGHBOURS + 1) * (-1 if side == "left" else 1)
        facts = [token_facts(segment, matches.addresses[rows], edges + step) for step in steps]
        passages, forms, _ = np.stack(facts, axis=1)
        sources = segment.passages[passages, FIELD]
        is_beside = (forms[1:] != OUTSIDE) & (sources[1:] == sources[0])
        distinct = np.unique(forms[1:][is_beside])
        places[:, rows] = np.where(is_beside, len(words) + distinct.searchsorted(forms[1:]), 0)
        words += [fold(form.casefold()) for form in segment.forms.strings(distinct)]
    ranks = {word: rank for rank, word in enumerate(sorted(set(words)))}
    return np.lexsort(np.array([ranks[word] for word in words])[places[::-1]])


def sort_matches(
    snapshot: Snapshot, fields: Fields, matches: Matches, sort: str, notes: list[str]
) -> Matches:
    """`sort` is "left", "right", "doubt", or a field as first_in_order takes it. Ties keep their order."""
    if sort == "doubt":
        from senseir.lexicon.concordance.doubt import by_doubt  # imports all that indexing needs

        return matches.where(by_doubt(snapshot, matches, notes))
    if sort in SIDES:
        return matches.where(_by_neighbours(snapshot, matches, sort))
    marks = marks_of(snapshot, matches.addresses)
    documents = first_in_order(fields, sort, marks, len(matches.starts), notes)
    order = documents.argsort()
    return matches.where(order[documents[order].searchsorted(matches.addresses)].argsort(kind="stable"))
