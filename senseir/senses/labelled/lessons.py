"""Lessons: the one way in which users change how a word is tagged.

A lesson is some labelled uses, and perhaps a discriminator that lets similar uses follow them. A file of
labels gives one lesson for each word, and each edit that moves uses gives one more.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays, Bools, Bytes, Hashes, Int8s, Ints, Longs
from senseir.senses.bayes import BayesSettings, Discriminator, WindowReader, pool
from senseir.senses.bayes_windows import windows_at
from senseir.senses.corpus import NO_CLUSTER, TokenBatch
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import choose_uses, cut_into_stretches
from senseir.senses.tagging.use_keys import use_keys

UNLABELLED = -1

_PREFIX = "labelled."
_GUESSED = 256  # kept guesses are stored with the labels, as their cluster plus this


class UseTable(NamedTuple):
    """A row for each use of one word."""

    keys: Hashes
    document_keys: Hashes
    discourses: Longs  # uses with the same number pool their evidence
    windows: Ints


def use_tables(
    batch: TokenBatch, words: Sequence[int], is_stop: Bools, settings: SenseSettings
) -> Iterator[tuple[int, Longs, UseTable]]:
    """Yield each of these words that the batch holds, with the positions and the table of its uses."""
    rates = np.zeros(len(is_stop))
    rates[list(words)] = 1
    stretches = cut_into_stretches(batch, is_stop, settings)
    discourses = choose_uses(stretches, rates, settings.one_sense_per_discourse).of_place.astype(np.int64)
    places = np.flatnonzero(discourses >= 0)
    places = places[np.argsort(stretches.words[places], kind="stable")]
    found, firsts = np.unique(stretches.words[places], return_index=True)
    for word, part in zip(found.tolist(), np.split(places, firsts)[1:], strict=True):
        positions = stretches.positions[part]
        keys, documents = use_keys(batch, positions), batch.keys[batch.documents_at(positions)]
        yield word, positions, UseTable(keys, documents, discourses[part], windows_at(batch, positions))


def look_up(clusters: Mapping[int, int], uses: UseTable) -> Longs:
    """Look up each use's key in `clusters`, and then its document's. A use with neither is UNLABELLED."""
    known, found = np.fromiter(clusters, np.uint64), np.full(len(uses.keys), UNLABELLED)
    for keys in (uses.document_keys, uses.keys) if clusters else ():
        rows = np.flatnonzero(np.isin(keys, known))
        found[rows] = [clusters[key] for key in keys[rows].tolist()]
    return found


@dataclass(frozen=True, eq=False)
class Lesson:
    """Labelled uses and an optional discriminator. A target or guess of NO_CLUSTER leaves a use as it is."""

    labels: Mapping[int, int] = field(default_factory=dict)  # a cluster, by the key of a use or a document
    discriminator: Discriminator | None = None
    targets: tuple[int, ...] = ()  # the cluster for each of the discriminator's senses
    sources: tuple[int, ...] | None = None  # the only clusters from which uses follow
    kept_guesses: Mapping[int, int] = field(default_factory=dict)  # by key: guesses from before retraining

    def clusters(self) -> set[int]:
        """Return the clusters to which it can give uses."""
        return {*self.labels.values(), *self.kept_guesses.values(), *self.targets} - {NO_CLUSTER}

    def draws_from(self, clusters: Bytes | Longs) -> Bools:
        return np.ones(len(clusters), np.bool_) if self.sources is None else np.isin(clusters, self.sources)

    def guesses(self, uses: UseTable, is_labelled: Bools) -> Longs:
        """Return the discriminator's cluster for each use. A stretch pools only its unlabelled uses."""
        if self.discriminator is None:
            return np.full(len(uses.keys), NO_CLUSTER)
        scores = self.discriminator.log_likelihoods(uses.windows) * ~is_labelled[:, None]
        scores = pool(scores, uses.discourses)
        best = np.array(self.targets)[(scores + self.discriminator.log_priors).argmax(axis=1)]
        return np.where(scores.any(axis=1), best, NO_CLUSTER)


def apply_lessons(lessons: Sequence[Lesson], uses: UseTable, clusters: Bytes, settled: Bools) -> Bytes:
    """Return the uses' clusters after the lessons. A later label wins, and no guess overrides a label.

    `settled` marks the uses that were labelled before these lessons.
    """
    for lesson in lessons:
        labels, kept = look_up(lesson.labels, uses), look_up(lesson.kept_guesses, uses)
        settled = settled | (labels != UNLABELLED)
        guesses = np.where(lesson.draws_from(clusters), lesson.guesses(uses, settled), NO_CLUSTER)
        cases = [labels != UNLABELLED, settled, kept != UNLABELLED]
        taught = np.select(cases, [labels, NO_CLUSTER, kept], guesses)
        clusters = np.where(taught == NO_CLUSTER, clusters, taught).astype(np.uint8)
    return clusters


def lesson_arrays(lessons: Mapping[int, Lesson]) -> Arrays:
    """Return the tables that `read_lessons` reads. The discriminators share their settings."""
    numbers = sorted(lessons)
    labels = [(n, key, cluster) for n in numbers for key, cluster in lessons[n].labels.items()]
    labels += [(n, key, _GUESSED + guess) for n in numbers for key, guess in lessons[n].kept_guesses.items()]
    rules = [[number, lessons[number].targets, lessons[number].sources] for number in numbers]
    arrays: Arrays = {
        "judgments": np.array(sorted(labels), np.uint64).reshape(-1, 3),
        "rules": np.frombuffer(json.dumps(rules).encode(), np.uint8),
    }
    if parts := {number: part for number in numbers if (part := lessons[number].discriminator)}:
        settings = asdict(parts[min(parts)].reader.settings)
        arrays |= {
            "settings": np.frombuffer(json.dumps(settings).encode(), np.uint8),
            "words": np.array(list(parts), np.int64),
            "shapes": np.array([part.log_ratios.shape for part in parts.values()], np.int64),
            "features": np.concatenate([part.features for part in parts.values()]),
            "log_ratios": np.concatenate([part.log_ratios.ravel() for part in parts.values()]),
            "log_priors": np.concatenate([part.log_priors for part in parts.values()]),
            "sense_vectors": np.concatenate([part.sense_vectors for part in parts.values()]),
        }
    return {_PREFIX + name: array for name, array in arrays.items()}


def _read_discriminators(arrays: Arrays, is_stop: Bools, word_vectors: Int8s) -> dict[int, Discriminator]:
    reader = WindowReader(BayesSettings(**json.loads(arrays["settings"].tobytes())), is_stop, word_vectors)
    discriminators, feature, ratio, sense = {}, 0, 0, 0
    for number, (features, senses) in zip(arrays["words"].tolist(), arrays["shapes"].tolist(), strict=True):
        part = discriminators[number] = Discriminator(
            reader,
            arrays["features"][feature : feature + features],
            arrays["log_ratios"][ratio : ratio + features * senses].reshape(features, senses),
            arrays["log_priors"][sense : sense + senses],
            arrays["sense_vectors"][sense : sense + senses],
        )
        words = part.features // reader.slot_count
        if not (
            words.dtype == np.int64
            and ((words >= 0) & (words < len(is_stop))).all()
            and (words.shape, part.log_priors.shape) == ((features,), (senses,))
            and part.sense_vectors.shape == (senses, word_vectors.shape[1])
        ):
            raise ValueError("a discriminator's arrays do not fit together")
        feature, ratio, sense = feature + features, ratio + features * senses, sense + senses
    return discriminators


def read_lessons(tables: Mapping[str, NDArray[Any]], is_stop: Bools, vectors: Int8s) -> dict[int, Lesson]:
    """Load the lessons. Raise ValueError if they do not fit these stop words and word vectors."""
    arrays = {name.removeprefix(_PREFIX): tables[name] for name in tables if name.startswith(_PREFIX)}
    discriminators = _read_discriminators(arrays, is_stop, vectors) if "words" in arrays else {}
    # Without a rule, as in older models, a discriminator's senses are the word's clusters.
    rules: dict[int, Any] = {n: [range(len(part.log_priors)), None] for n, part in discriminators.items()}
    if "rules" in arrays:
        rules |= {number: rule for number, *rule in json.loads(arrays["rules"].tobytes())}
    lessons = {}
    for number, (targets, sources) in rules.items():
        part = discriminators.get(number)
        if part and len(targets) != len(part.log_priors):
            raise ValueError("a discriminator does not fit its clusters")
        rows = arrays["judgments"][arrays["judgments"][:, 0] == number, 1:].tolist()
        labels = {key: cluster for key, cluster in rows if cluster < _GUESSED}
        kept = {key: cluster - _GUESSED for key, cluster in rows if cluster >= _GUESSED}
        sources = None if sources is None else tuple(map(int, sources))
        lessons[number] = Lesson(labels, part, tuple(map(int, targets)), sources, kept)
    return lessons
