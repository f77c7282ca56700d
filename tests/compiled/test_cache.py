import json
import os
import runpy
import subprocess
import sys
import tempfile

import numba
import pytest

from senseir.compiled import ahead, cache
from tests.corpora import ambiguous_documents

CALLER = """
from callee import step
from senseir.compiled import kernel

@kernel
def twice(x):
    return step(step(x))
"""
CALLEE = """
import numpy as np
from senseir.compiled import inner_kernel

SIZE, TABLE = {size}, np.array([{entry}])

@inner_kernel
def step(x):
    return x + SIZE + TABLE[0] + {literal}
"""
SEARCH = """
import json, sys
from senseir import Index

index = Index.open(sys.argv[1])
tiny = Index.build([{"id": "a", "text": "Łódź by the river"}], sys.argv[2], senses=False)
found = [index.search("crane nest", 3), index.search('"crane nest" wi*', 3), tiny.search("lodz")]
print(json.dumps([[(hit.id, round(hit.score, 2), hit.snippet) for hit in hits] for hits in found]))
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import and call a kernel afresh. Return its answer, and whether it had to be compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.core.config, "CACHE_LOCATOR_CLASSES", "")
    monkeypatch.setattr(numba.core.config, "CACHE_DIR", "")
    cache._warn_once.cache_clear()
    (tmp_path / "caller.py").write_text(CALLER)

    def call(size=1, entry=0, literal=0):
        (tmp_path / "callee.py").write_text(CALLEE.format(size=size, entry=entry, literal=literal))
        twice = runpy.run_path(str(tmp_path / "caller.py"))["twice"]
        try:
            return twice(0), bool(twice.stats.cache_misses)
        finally:
            del sys.modules["callee"]

    return call


def make_every_folder_read_only(monkeypatch):
    """Permissions would not stop root. numba tries a folder by making a temporary file in it."""

    def refuse(**_):
        raise PermissionError

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)


def test_the_cache_is_used_until_anything_in_another_file_changes(run):
    assert [run(), run()] == [(2, True), (2, False)]
    assert [run(10), run(10, 5), run(10, 5, 1)] == [(20, True), (30, True), (32, True)]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-99], lambda b: b[:900] + b"?" * 9 + b[909:]])
def test_a_damaged_cache_file_is_replaced(run, tmp_path, damage):
    run()
    for path in tmp_path.glob("__pycache__/*.kernel"):
        path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(2, True), (2, False)]


def test_with_no_writable_folder_kernels_run_and_a_warning_gives_the_remedy(run, monkeypatch):
    make_every_folder_read_only(monkeypatch)
    with pytest.warns(RuntimeWarning, match="NUMBA_CACHE_DIR"):
        assert run() == (2, True)


@pytest.mark.parametrize("is_named", [False, True])
def test_a_cache_that_has_become_read_only_is_still_read(run, monkeypatch, tmp_path, is_named):
    monkeypatch.setattr(numba.core.config, "CACHE_DIR", str(tmp_path / "kernels") if is_named else "")
    run()
    make_every_folder_read_only(monkeypatch)
    assert run() == (2, False)


def test_kernels_still_run_if_numbas_private_interface_changes(run, monkeypatch):
    run()
    monkeypatch.delattr(numba.core.compiler.CompileResult, "_rebuild")
    monkeypatch.delattr(numba.core.compiler.CompileResult, "_reduce")
    with pytest.warns(RuntimeWarning, match="with numba"):
        assert run() == (2, True)


def test_without_the_compiler_kernels_give_the_same_answers(crane_index, tmp_path):
    def answers(disabled):
        command = [sys.executable, "-c", SEARCH, crane_index.path, tmp_path / disabled]
        return json.loads(subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": disabled}))

    assert all(compiled := answers("0")) and answers("1") == compiled


EVERYDAY_USE = """
import sys
from senseir.cli import command
from senseir.compiled.cache import KERNELS

def run(*words):
    command([*words], standalone_mode=False)
    return {f"{kernel.__name__}{signature}" for kernel in KERNELS for signature in kernel.signatures}

compiled, index = run("compile", "--list"), ["--index", sys.argv[2]]
run("build-index", sys.argv[1], *index)
run("senses", "bank", *index)
run("search", 'bank loan -"river mud"', "--filter", "topic=money", *index)
sys.exit("\\n".join(run("search", "Which crane has a feather?", *index) - compiled) or 0)
"""


def test_senseir_compile_covers_everyday_commands_and_its_signatures_are_listed(tmp_path):
    (tmp_path / "news.json").write_text(json.dumps(ambiguous_documents()))
    command = [sys.executable, "-c", EVERYDAY_USE, tmp_path / "news.json", tmp_path / "index"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    used = [line for line in done.stdout.splitlines() if line.startswith('["')]
    remedy = "Run: senseir compile --list > senseir/compiled/signatures.jsonl"
    assert ahead.SIGNATURES.read_text().splitlines() == used, remedy
