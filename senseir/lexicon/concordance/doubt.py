"""Ordering a concordance so that the uses likeliest to have the wrong sense come first."""

import numpy as np

from senseir.arrays import Longs
from senseir.indexing.supervision.stored_uses import StoredUses
from senseir.lexicon.matches import Matches, token_facts
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.labelled.edits import EditedWord
from senseir.senses.labelled.following import doubts
from senseir.senses.labelled.lessons import UNLABELLED, Lesson, look_up
from senseir.storage.segment.tokens import TEXT_FIELD
from senseir.storage.snapshot import Snapshot

_MOST_WORDS = 20  # each needs discriminators of its own


def by_doubt(snapshot: Snapshot, matches: Matches, notes: list[str]) -> Longs:
    """Return the order of the matches. Uses that a person labelled, and matches with no sense, come last."""
    facts = token_facts(snapshot, matches.addresses, matches.starts)
    has_sense = (facts.clusters != NO_CLUSTER) & (matches.ends - matches.starts == 1)
    words = np.where(has_sense & (facts.fields >> 1 <= TEXT_FIELD), facts.words, -1)
    scores = np.full(len(words), -np.inf)
    distinct, counts = np.unique(words[words >= 0], return_counts=True)
    if len(words) and not len(distinct):
        notes.append("Only a single word's senses can be in doubt, so these lines are in the index's order.")
    if len(distinct) > _MOST_WORDS:
        notes.append(f"Only the commonest {_MOST_WORDS} words were ordered by doubt. The others come last.")
    for word in distinct[np.argsort(-counts, kind="stable")[:_MOST_WORDS]].tolist():
        assert snapshot.model is not None
        stored, edited = StoredUses(snapshot, word), snapshot.model.edited.get(word, EditedWord())
        own = doubts(stored.model, stored.uses, stored.senses(edited))
        from_build = stored.model.labelled.lessons.get(word, Lesson())
        for lesson in [from_build, *(edit.lesson for edit in edited.history)]:
            own[look_up(lesson.labels, stored.uses) != UNLABELLED] = -np.inf
        places = (matches.addresses << 32 | matches.starts)[words == word]
        scores[words == word] = own[(stored.addresses << 32 | stored.positions).searchsorted(places)]
    return np.argsort(-scores, kind="stable")
