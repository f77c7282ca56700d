"""Finding an edited word's senses again in a retrained model, by a sample of the uses that they had."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Longs
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.correction.tagging import AddedCluster
from senseir.senses.correction.teaching import mean_direction
from senseir.senses.correction.uses import UseTable

NO_PARENT = -1

_SAME_SUBJECT = 0.6  # the cosine of a new cluster with an old one, at which it has that sense
_RELATED = 0.35  # the same, if the clusters that it is grouped with all have that sense
_FEWEST_ANCHORS = 3  # that give a cluster a direction


class Anchors(NamedTuple):
    """Uses as the new model reads them, with what they were in the old one."""

    uses: UseTable
    old_clusters: Longs
    weights: Doubles  # how many uses each stands for; 0 for a user's own example


def find_parents(anchors: Anchors, old_senses: Longs, vectors: Floats, sizes: Floats, groups: Longs) -> Longs:
    """Return the old cluster that each new one carries on, or NO_PARENT.

    A cluster made mostly of anchored text takes the sense that most of it had. One made mostly of text added
    since must lie close to an old cluster as a whole, so a few stray anchors cannot give it a sense.
    """
    old_count, parents = len(old_senses), np.full(len(vectors), NO_PARENT)
    prototypes = [
        mean_direction(anchors.uses.contexts[anchors.old_clusters == old]) for old in range(old_count)
    ]
    cosines = vectors @ np.array(prototypes).T
    cosines *= np.bincount(anchors.old_clusters, minlength=old_count) >= _FEWEST_ANCHORS
    for new in range(len(vectors)):
        inside = anchors.uses.clusters == new
        mass = np.bincount(anchors.old_clusters[inside], anchors.weights[inside], old_count)
        # One anchor may be there by chance, so the heaviest counts only for itself.
        if mass.sum() - anchors.weights[inside].max(initial=1) + 1 >= sizes[new] / 2 and mass.any():
            parents[new] = (mass * (old_senses == np.bincount(old_senses, mass).argmax())).argmax()
        elif cosines[new].max() >= _SAME_SUBJECT:
            parents[new] = cosines[new].argmax()
    found = parents.copy()
    for new in np.flatnonzero(found == NO_PARENT).tolist():
        beside = set(old_senses[found[(groups == groups[new]) & (found != NO_PARENT)]].tolist())
        if cosines[new].max() >= _RELATED and beside == {old_senses[cosines[new].argmax()]}:
            parents[new] = cosines[new].argmax()
    return parents


def rebuilt_cluster(
    anchors: Anchors, members: Bools, sense: int, sources: tuple[int, ...], targets: Floats | None
) -> AddedCluster:
    """Return a cluster for anchors whose own has no heir. It divides the one that swallowed them, if any.

    `targets` has the vectors of their sense's clusters, if the anchors were moved there as single uses.
    """
    own, examples = anchors.uses.where(members), anchors.uses.where(members & (anchors.weights == 0))
    size = max(float(anchors.weights[members].sum()), 1.0)
    cluster = AddedCluster(mean_direction(own.contexts), sense, sources, size)
    if targets is not None and len(targets):
        centroid = mean_direction((examples if len(examples.keys) else own).contexts)
        return replace(cluster, centroid=centroid, support=targets[(targets @ centroid).argmax()])
    host = int(np.bincount(own.clusters).argmax())
    others = ~members & (anchors.uses.clusters == host)
    is_swallowed = np.mean(own.clusters == host) > 2 / 3 and others.sum() >= _FEWEST_ANCHORS
    if is_swallowed and host != NO_CLUSTER and not len(examples.keys):
        return replace(cluster, sources=(host,), rival=mean_direction(anchors.uses.contexts[others]))
    return cluster
