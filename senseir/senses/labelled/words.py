"""The words whose senses a user has labelled, as part of a sense model. Their clusters are those senses."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Arrays, Bytes, Doubles, Int8s, Ints, Longs
from senseir.senses.bayes import BayesSettings, Discriminator, WindowReader, pool
from senseir.senses.bayes_windows import RADIUS, documents_at, windows_at
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN, TokenBatch
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import choose_uses, cut_into_stretches
from senseir.senses.tagging.use_keys import use_keys

Judgments = Mapping[int, Mapping[int, int]]
"""By word id, then by the key of a document or of one use: the sense that a user gave to it."""

_PREFIX = "labelled."
_WINDOWS_AT_ONCE = 20_000


def labelled_arrays(discriminators: Mapping[int, Discriminator], judgments: Judgments) -> Arrays:
    """Return the tables that `LabelledWords` reads. The discriminators share their settings."""
    words = sorted(discriminators)
    parts = [discriminators[word] for word in words]
    judged = sorted((word, *pair) for word in judgments for pair in judgments[word].items())
    arrays: Arrays = {
        "settings": np.frombuffer(json.dumps(asdict(parts[0].reader.settings)).encode(), np.uint8),
        "words": np.array(words, np.int64),
        "shapes": np.array([part.log_ratios.shape for part in parts], np.int64),
        "features": np.concatenate([part.features for part in parts]),
        "log_ratios": np.concatenate([part.log_ratios.ravel() for part in parts]),
        "log_priors": np.concatenate([part.log_priors for part in parts]),
        "sense_vectors": np.concatenate([part.sense_vectors for part in parts]),
        "judgments": np.array(judged, np.uint64).reshape(-1, 3),
    }
    return {_PREFIX + name: array for name, array in arrays.items()}


class LabelledWords:
    """A Bayesian discriminator for each labelled word; there may be none."""

    def __init__(self, tables: Mapping[str, NDArray[Any]], word_vectors: Int8s) -> None:
        self.discriminators: dict[int, Discriminator] = {}
        self._is_stop = tables["is_stop"]
        arrays = {name.removeprefix(_PREFIX): tables[name] for name in tables if name.startswith(_PREFIX)}
        self._judgments: dict[int, dict[int, int]] = {}
        if not arrays:
            return
        settings = BayesSettings(**json.loads(arrays["settings"].tobytes()))
        reader = WindowReader(settings, self._is_stop, word_vectors)
        feature = ratio = sense = 0
        for word, (features, senses) in zip(arrays["words"].tolist(), arrays["shapes"].tolist(), strict=True):
            self.discriminators[word] = Discriminator(
                reader,
                arrays["features"][feature : feature + features],
                arrays["log_ratios"][ratio : ratio + features * senses].reshape(features, senses),
                arrays["log_priors"][sense : sense + senses],
                arrays["sense_vectors"][sense : sense + senses],
            )
            feature, ratio, sense = feature + features, ratio + features * senses, sense + senses
        for word, key, judged in arrays["judgments"].tolist():
            self._judgments.setdefault(word, {})[key] = judged

    def __contains__(self, word: int) -> bool:
        return word in self.discriminators

    def retag(self, batch: TokenBatch, clusters: Bytes, settings: SenseSettings) -> None:
        """Overwrite the clusters of the labelled words' tokens. A use with no evidence gets no sense."""
        if not self.discriminators:
            return
        rates = np.zeros(len(self._is_stop))
        rates[list(self.discriminators)] = 1
        stretches = cut_into_stretches(batch, self._is_stop, settings)
        uses = choose_uses(stretches, rates, settings.one_sense_per_discourse).of_place
        places = np.flatnonzero(uses >= 0)
        places = places[np.argsort(stretches.words[places], kind="stable")]
        words, firsts = np.unique(stretches.words[places], return_index=True)
        for word, part in zip(words.tolist(), np.split(places, firsts)[1:], strict=True):
            positions = stretches.positions[part]
            clusters[positions] = self._senses(word, batch, positions, uses[part].astype(np.int64))

    def _senses(self, word: int, batch: TokenBatch, positions: Longs, discourses: Longs) -> Longs:
        discriminator = self.discriminators[word]
        runs = np.split(positions, range(_WINDOWS_AT_ONCE, len(positions), _WINDOWS_AT_ONCE))
        scores = np.concatenate([discriminator.log_likelihoods(windows_at(batch, run)) for run in runs])
        judged = self._judgments.get(word, {})
        own = np.array([judged.get(key, -1) for key in use_keys(batch, positions).tolist()]) if judged else -1
        scores = pool(
            scores * np.less(own, 0)[..., None], discourses
        )  # a judged use does not sway the others
        senses = np.where(scores.any(axis=1), (scores + discriminator.log_priors).argmax(axis=1), NO_CLUSTER)
        if judged:
            keys = batch.keys[documents_at(batch, positions)].tolist()
            return np.where(np.less(own, 0), np.array(list(map(judged.get, keys, senses.tolist()))), own)
        return senses

    def posterior(self, words: Ints, position: int) -> Doubles | None:
        """Return the probability of each sense of a query's word, from the query's other word ids.

        None means that the word is not labelled, or that no other content word tells its senses apart.
        Stop words and priors are left out: neither says what a searcher wants.
        """
        if (discriminator := self.discriminators.get(int(words[position]))) is None:
            return None
        content = np.where(self._is_stop[words], UNKNOWN, words)
        window = np.pad(content, RADIUS, constant_values=UNKNOWN)[position : position + 2 * RADIUS + 1]
        scores = discriminator.log_likelihoods(window[None])[0]
        if np.ptp(scores) == 0:
            return None
        odds: Doubles = np.exp(scores - scores.max())
        return odds / float(odds.sum())
