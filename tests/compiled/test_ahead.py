import json
import sys
from importlib import import_module

import numba
import numpy as np
import psutil
import pytest

from senseir.compiled import ahead, kernel, on_first_compilation
from senseir.compiled.cache import callees
from senseir.compiled.signatures import decode_type, encode_type
from senseir.search.scoring import similarity
from senseir.storage.segment.postings import seek

KERNELS = """
from senseir.compiled import kernel

@kernel
def first(values):
    return values[0]

@kernel
def last(values):
    return values[-1]
"""
LISTED = [
    ["words", "listed:first", ["uint8 1C const"]],
    ["words", "listed:first", ["int64", "int64"]],
    ["words", "listed:renamed", ["int64"]],
    ["search", "listed:last", ["int64 1C"]],
    ["other", "listed:last", ["float32 1C"]],
]


@pytest.fixture
def listed(tmp_path, monkeypatch):
    """A module of kernels that nothing has compiled, with a list of signatures that is partly out of date."""
    (tmp_path / "listed.py").write_text(KERNELS)
    (tmp_path / "signatures.jsonl").write_text("".join(json.dumps(line) + "\n" for line in LISTED))
    monkeypatch.setattr(ahead, "SIGNATURES", tmp_path / "signatures.jsonl")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("CACHE_LOCATOR_CLASSES", "CACHE_DIR"):
        monkeypatch.setattr(numba.core.config, name, "")
        monkeypatch.delenv(f"NUMBA_{name}", raising=False)
    on_first_compilation(lambda: ahead.compile_ahead(["words", "search"], 2))
    yield import_module("listed")
    del sys.modules["listed"]


def test_helpers_compile_the_stages_asked_for_and_then_end(listed):
    children = psutil.Process().children()
    assert listed.first(np.frombuffer(b"ab", np.uint8)) == 97 and listed.last(np.arange(3)) == 2
    assert not listed.first.stats.cache_misses and not listed.last.stats.cache_misses
    assert listed.last(np.ones(1, np.float32)) == 1 and listed.last.stats.cache_misses
    assert psutil.Process().children() == children


@pytest.mark.parametrize("python", ["/no/such/python", "false"])
def test_when_helpers_fail_a_kernel_is_compiled_by_its_caller(listed, monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    assert listed.last(np.arange(3)) == 2 and listed.last.stats.cache_misses


def test_every_listed_type_can_be_read_back():
    listed = [kind for line in ahead.SIGNATURES.read_text().splitlines() for kind in json.loads(line)[2]]
    assert listed and [encode_type(decode_type(kind)) for kind in listed] == listed


def test_callees_are_found_through_modules_and_through_each_other():
    caller = kernel(lambda *arguments: similarity.count_and_sense_weight(*arguments))
    assert {similarity.count_and_sense_weight, seek} <= callees(caller)
