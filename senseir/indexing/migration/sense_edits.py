"""Restating the edits of formats 1 and 2 as lessons.

In format 2, an edit added a cluster, and uses joined it by their cosine with its centroid. That rule is run
here once for each edit, and its choices are stored as the lesson's guesses. Clusters keep their numbers, so
ranking does not change.
"""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from senseir.arrays import Bytes, Doubles, Floats
from senseir.indexing.draft import Draft
from senseir.indexing.resources import Resources
from senseir.indexing.supervision.retagging import retaggings, store_edits
from senseir.indexing.supervision.stored_uses import StoredUses
from senseir.senses.bayes import BayesSettings, Discriminator, WindowReader
from senseir.senses.bayes_windows import RADIUS
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN
from senseir.senses.labelled.edits import AddedCluster, Edit, EditedWord
from senseir.senses.labelled.lessons import UNLABELLED, Lesson, look_up
from senseir.senses.tagging.contexts import unit_rows
from senseir.storage.array_file import ArrayFile
from senseir.storage.manifest import Manifest
from senseir.storage.segment.batches import stored_batch
from senseir.storage.segment.reader import reading
from senseir.storage.sense_edits import EDITS, HIGHEST_NUMBERS, edit_key, read_highest_numbers
from senseir.storage.snapshot import Snapshot
from senseir.storage.transaction import Transaction
from senseir.text.strings import pack

# Format 2's metadata files for the clusters that edits added, and for their example texts.
_ADDED, _EXAMPLES = "sense_corrections", "sense_anchors"
_UNIT, _COLLOCATION_BONUS, _CAUTION, _MARGIN = 4_000, 0.25, 0.5, 0.02  # as format 2 had them
_DOCUMENTS_AT_ONCE = 200

Json = dict[str, Any]


class _OldTagger:
    """How format 2 tagged one edited word."""

    def __init__(self, stored: StoredUses, clusters: dict[int, Json]) -> None:
        self._stored, self._clusters, model = stored, clusters, stored.model
        parts, addresses = [np.zeros((0, model.centroids.shape[1]), np.float32)], np.unique(stored.addresses)
        for first in range(0, len(addresses), _DOCUMENTS_AT_ONCE):
            batch = stored_batch(stored.snapshot, addresses[first : first + _DOCUMENTS_AT_ONCE])
            parts.append(np.rint(model.contexts(batch, np.flatnonzero(batch.words == stored.word)) * _UNIT))
        self._contexts, beside = np.vstack(parts), stored.uses.windows[:, [RADIUS - 1, RADIUS + 1]]
        self._beside = np.where(model.tables["is_stop"][beside], UNKNOWN, beside)

    def _cosines(self, directions: Any) -> Floats:
        whole = np.rint(np.array(directions, np.float32).T * _UNIT)
        return np.asarray(np.divide(self._contexts @ whole, _UNIT**2, dtype=np.float32))

    def _closeness(self, cluster: Json) -> Floats:
        left, right = map(np.isin, self._beside.T, cluster["neighbours"])
        cosines, collocated = self._cosines(cluster["centroid"]), left | right
        if cluster["support"] is None:
            bonus: Doubles = _COLLOCATION_BONUS * collocated + cluster["allowance"]
            return np.add(cosines, bonus, dtype=np.float32)
        by_neighbour = (cosines + self._cosines(cluster["support"])) / 2 + _COLLOCATION_BONUS
        by_context = cosines - _CAUTION * (1 - cosines) - _MARGIN
        return np.where(collocated, np.maximum(by_neighbour, by_context), by_context)

    def tags(self, without: set[int], fixed: dict[int, int]) -> Bytes:
        """Return each use's cluster, ignoring added clusters in `without`. `fixed` overrides by use key."""
        stored = self._stored
        tags, best = stored.trained.copy(), np.zeros(len(stored.trained), np.float32)
        rows = np.flatnonzero(tags != NO_CLUSTER)
        best[rows] = self._cosines(stored.model.sense_vectors(stored.word))[rows, tags[rows]]
        for number in sorted(self._clusters.keys() - without):
            cluster = self._clusters[number]
            taken, closeness = np.isin(tags, cluster["sources"]), self._closeness(cluster)
            if cluster["rival"] is not None:
                direction = unit_rows(np.subtract(cluster["centroid"], cluster["rival"], dtype=np.float32))
                taken &= self._cosines(direction) > 0
            elif cluster["sources"] != [NO_CLUSTER]:
                taken &= (closeness > best) & any(cluster["centroid"])
            tags[taken], best[taken] = number, closeness[taken]
        return np.array(list(map(fixed.get, stored.uses.keys.tolist(), tags.tolist())), np.uint8)


def _follower(stored: StoredUses, clusters: dict[int, Json], own: list[int]) -> Lesson:
    """Return a lesson whose discriminator approximates the old rule of these clusters in later documents."""
    # A cluster with support took hardly any use but its own, and the one for a rare word needs no lesson.
    own = [n for n in own if clusters[n]["support"] is None and clusters[n]["sources"] != [NO_CLUSTER]]
    if not own:
        return Lesson()
    model, first = stored.model, clusters[own[0]]
    is_split = len(own) == 1 and first["rival"] is not None
    others = (
        [first["rival"]]
        if is_split
        else [*model.sense_vectors(stored.word), *(clusters[n]["centroid"] for n in clusters if n < own[0])]
    )
    vectors = np.array([*(clusters[n]["centroid"] for n in own), *others], np.float32)
    reader = WindowReader(BayesSettings(), model.tables["is_stop"], model.word_vectors)
    features = sorted(
        word * reader.slot_count + slot for slot, side in enumerate(first["neighbours"], 1) for word in side
    )
    is_first = reader.settings.vector_weight * (np.arange(len(vectors)) == 0)
    discriminator = Discriminator(
        reader,
        np.array(features, np.int64),
        np.tile(is_first * _COLLOCATION_BONUS, (len(features), 1)).astype(np.float32),
        (is_first * first["allowance"]).astype(np.float32),
        vectors,
    )
    return Lesson(
        {}, discriminator, (*own, *[NO_CLUSTER] * len(others)), tuple(first["sources"]) if is_split else None
    )


def _edit(old: Json, texts: list[list[Any]]) -> Edit:
    """Return an old edit without its lesson. Only its description says what kind of move it was."""
    uses = re.match(r"Moved ([\d,]+) use", old["description"])
    divided = re.match(r"Moved part of #(\d+)", old["description"])
    return Edit(
        number=int(old["number"]),
        sense=int(old["sense"]),
        is_new=bool(old.get("is_new")),
        is_rename=old["description"].startswith(("Named", "Took")),
        name=old.get("name"),
        absorbed=old.get("absorbed"),
        divided=int(divided[1]) if divided else None,
        clusters=tuple(n for n in old.get("clusters", ()) if n not in old.get("added", ())),
        named=int(uses[1].replace(",", "")) if uses else 0,
        texts=tuple(text for text, cluster in texts if cluster in old.get("added", ())),
    )


def _with_lessons(
    draft: Draft, word: int, history: list[Json], edits: list[Edit], outcome: list[Any]
) -> EditedWord:
    """Give each edit a lesson that reproduces its old tags, and retag the segments where they still differ.

    `outcome` has the clusters that the edits added, and the uses that they fixed to a cluster.
    """
    stored, fixed = StoredUses(draft.snapshot, word), dict(outcome[1])
    numbered = enumerate(outcome[0], len(stored.model.sense_vectors(word)))
    clusters = {number: cluster for number, cluster in numbered if cluster["size"]}
    tagger, pending = _OldTagger(stored, clusters), {n for old in history for n in old["added"]}
    moved = {key for old in history for key, _ in old["uses"]}
    # Clusters and uses that belong to no edit were kept by a retraining, or are the rest of a rare word.
    kept = {
        "added": sorted(clusters.keys() - pending),
        "uses": [(key, fixed[key]) for key in fixed.keys() - moved],
    }
    # In format 2, an edit could capture a use that the build had labelled. That now takes a label too.
    given = look_up(stored.model.labelled.lessons.get(word, Lesson()).labels, stored.uses)
    settled = set(stored.uses.keys[given != UNLABELLED].tolist())
    edited, so_far = EditedWord(), dict[int, int]()

    def including(edit: Edit) -> EditedWord:
        return edited.followed_by(edit) if edit.number else EditedWord(kept=edit)

    for old, edit in zip([kept, *history], [Edit(), *edits], strict=True):
        own, pending = [n for n in old["added"] if n in clusters], pending - set(old["added"])
        so_far |= dict(old["uses"])
        tags = tagger.tags(pending, {key: n for key, n in so_far.items() if n not in pending})
        added = {
            n: AddedCluster(
                edit.sense or clusters[n]["sense"],
                np.array(clusters[n]["centroid"], np.float32),
                clusters[n]["size"],
            )
            for n in own
        }
        changed = tags != stored.tags(including(replace(edit, added=added)))
        guesses = dict(zip(stored.uses.keys[changed].tolist(), tags[changed].tolist(), strict=True))
        labels = {key: n for key, n in old["uses"] if n not in pending}
        labels |= {key: guesses[key] for key in guesses.keys() & settled}
        lesson = replace(_follower(stored, clusters, own), labels=labels, kept_guesses=guesses)
        stamp = xxh3_64_intdigest(repr([word, old]).encode()) if added or lesson.clusters() else 0
        edit = replace(edit, added=added, lesson=lesson, stamp=stamp)
        strays = stored.labels(tags != stored.tags(including(edit)), NO_CLUSTER)
        edited = including(replace(edit, lesson=replace(lesson, kept_guesses=strays | guesses)))
    draft.retag(retaggings(stored, tagger.tags(set(), fixed), stored.tags(edited)))
    return edited


def _histories(data: Any) -> dict[str, list[Json]]:
    """Return the edits by term. Format 1 stored only final names and merges, so edits are made from those."""
    if isinstance(data, dict):
        return data
    histories = {}
    for term, names, merged in data:
        edits: list[Json] = [{"description": "Named", "sense": n, "name": name} for n, name in names]
        edits += [{"description": "Merged", "sense": kept, "absorbed": n} for n, kept in merged]
        histories[str(term)] = [edit | {"number": number} for number, edit in enumerate(edits, 1)]
    return histories


def _with_checksum(edited: dict[int, EditedWord], checksum: int) -> dict[int, EditedWord]:
    """Change one edit's hash so that the XOR of all is the old checksum, which exported vectors carry."""
    stamped = [
        (word, edit) for word, own in edited.items() for edit in (own.kept, *own.history) if edit.stamp
    ]
    for _, edit in stamped[1:]:
        checksum ^= edit.stamp
    for word, edit in stamped[:1]:
        kept, *history = (
            replace(e, stamp=checksum) if e is edit else e for e in (edited[word].kept, *edited[word].history)
        )
        edited[word] = EditedWord(tuple(history), (), kept)
    return edited


def upgrade_sense_edits(change: Transaction, manifest: Manifest) -> Manifest:
    names = {own: name for own, name in manifest.metadata.items() if own in (EDITS, _ADDED, _EXAMPLES)}
    manifest = replace(
        manifest, metadata={own: n for own, n in manifest.metadata.items() if own not in names}
    )
    if EDITS not in names or manifest.model is None:
        return manifest
    files = {own: ArrayFile(change.folder / name) for own, name in names.items()}
    draft = Draft(change, Snapshot(change.folder, manifest), Resources())
    assert draft.snapshot.model is not None
    edited, highest, lookup = {}, read_highest_numbers(draft.snapshot), draft.snapshot.model.lookup
    with reading(files[EDITS]):
        added = {word: rest for word, *rest in files[_ADDED].json()} if _ADDED in files else {}
        examples = files[_EXAMPLES].json() if _EXAMPLES in files else {}
        for term, history in _histories(files[EDITS].json()).items():
            if history and (word := int(lookup.find(pack([term]))[0])) >= 0:
                edits = [_edit(old, examples.get(term, [[], []])[1]) for old in history]
                highest[edit_key(term)] = max(edit.number for edit in edits)
                edited[word] = EditedWord(tuple(edits))
                if word in added:
                    edited[word] = _with_lessons(draft, word, history, edits, added[word])
    checksum = int(re.split(r"[-.]", names[_ADDED])[1], 16) if added else 0
    store_edits(draft, _with_checksum(edited, checksum))
    draft.set_metadata(HIGHEST_NUMBERS, highest)
    return draft.snapshot.manifest
