import subprocess
import sys

CALLER = """
from callee import step
from senseir.compiled import kernel
from senseir.compiled import on_first_compilation

on_first_compilation(lambda: print("compiling"))

@kernel
def twice(x):
    return step(step(x))

print(twice(0))
"""
CALLEE = """
from senseir.compiled import inner_kernel

SIZE = {}

@inner_kernel
def step(x):
    return x + SIZE
"""


def test_the_cache_is_used_until_a_kernel_in_another_file_changes(tmp_path):
    def run_with(size):
        (tmp_path / "callee.py").write_text(CALLEE.format(size))
        return subprocess.check_output([sys.executable, tmp_path / "caller.py"], text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run_with(1), run_with(1), run_with(10)] == [["compiling", "2"], ["2"], ["compiling", "20"]]
