"""Compiled SIMD loads and stores check no bounds. As Python they raise, so these tests run uncompiled."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

TRAIN_AND_TAG = """
import json, sys
import numpy as np
from senseir.indexing.in_memory import tokenize
from senseir.senses.corpus import NO_CLUSTER, InMemory
from senseir.senses.induction.training import Induction
from senseir.senses.settings import SenseSettings
from senseir.senses.word_space import learn_word_space

settings, chance = SenseSettings(**json.loads(sys.argv[1])), np.random.default_rng(0)
words = [f"word{number}" for number in range(70)]
texts = [f"{' '.join(chance.choice(words, 2))} the crane" for _ in range(int(sys.argv[2]))]
vocabulary, batch = tokenize(["", *texts, "the of", "crane", "", " ".join([*words, "crane"]), ""])
batches, crane = InMemory([batch]), vocabulary.words.index("crane")
vectors = learn_word_space(vocabulary, batches, settings)
model = Induction(vocabulary, batches, vectors, settings).run(only=np.array([crane]))
tags = model.tag(batch)[batch.words == crane]
assert (tags != NO_CLUSTER).any() and ((tags < len(model.centroids)) | (tags == NO_CLUSTER)).all()
for blank in ([], [""]):
    assert not len(model.tag(tokenize(blank, vocabulary=vocabulary)[1]))
print(len(model.centroids))
"""
MANY = {"occurrences_per_cluster": 1, "covered_percent": 100, "restarts": 1, "rounds": 1}
CASES = {
    "one dimension": ({"dimensions": 1, "centre": False}, 30, 1),  # centring would leave only zeros
    "one dimension past a load": ({"dimensions": 65, "seeding": "buckshot"}, 31, 2),
    "no svd": ({"svd": False, "features": 67, "windows_count_stop_words": True}, 30, 2),
    "one cluster": ({"dimensions": 7, "max_clusters": 1}, 30, 1),
    "one cluster past a load": (MANY | {"max_clusters": 17, "sharpening_rounds": 0}, 63, 17),
    "sharpened clusters past a load": (MANY | {"max_clusters": 33, "sharpening_rounds": 1}, 430, 17),
    "a window past a load": ({"context_windows": [[32, 1]], "discourse_length": 71}, 30, 2),
    "stretches of one word": ({"context_windows": [[1, 1], [1_000, 1]], "discourse_length": 1}, 30, 2),
}


@pytest.mark.parametrize(("settings", "documents", "fewest_clusters"), CASES.values(), ids=CASES)
def test_no_vector_load_or_store_passes_the_end_of_a_row(settings, documents, fewest_clusters):
    command = [sys.executable, "-c", TRAIN_AND_TAG, json.dumps(settings), str(documents)]
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert (
        int(subprocess.check_output(command, env=uncompiled, cwd=Path(__file__).parents[2]))
        >= fewest_clusters
    )
