import importlib
import subprocess
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from senseir.cli import command
from senseir.errors import MissingExtraError

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]

EXTRAS = {  # the distribution, and what it is imported as
    "cluster": ("distributed", "distributed"),
    "irds": ("ir-datasets", "ir_datasets"),
    "langchain": ("langchain-core", "langchain_core"),
    "mcp": ("mcp", "mcp"),
    "opensearch": ("opensearch-py", "opensearchpy"),
    "pyterrier": ("pyterrier", "pyterrier"),
    "qdrant": ("qdrant-client", "qdrant_client"),
    "whoosh": ("whoosh", "whoosh"),
}

EVERYDAY_USE = """
import sys
from senseir import Index
from senseir.cli import command

for name in command.list_commands(None):
    command.get_command(None, name)
index = Index.build([{"id": "1", "text": "bank"}], sys.argv[1])
assert index.search("bank") and index.rerank("bank", ["bank"])
command(["export", "--index", sys.argv[1]], standalone_mode=False)
print(*sys.modules)
"""


def installed_with(requirements):
    found, waiting = set(), [(Requirement(line), "") for line in requirements]
    while waiting:
        needed, extra = waiting.pop()
        if needed.marker is None or needed.marker.evaluate({"extra": extra}):
            for key in {(canonicalize_name(needed.name), one) for one in ("", *needed.extras)} - found:
                found.add(key)
                waiting += [(Requirement(line), key[1]) for line in requires(key[0]) or ()]
    return {name for name, _ in found}


@pytest.fixture
def uninstall(monkeypatch):
    def hide(extra):
        library = EXTRAS[extra][1]
        for name in [library, *(name for name in sys.modules if name.startswith(f"{library}."))]:
            monkeypatch.setitem(sys.modules, name, None)
        monkeypatch.delitem(sys.modules, f"senseir.integrations.{extra}", raising=False)

    return hide


def test_a_plain_install_pulls_in_none_of_the_libraries():
    plain = installed_with(PROJECT["dependencies"])
    assert "llvmlite" in plain  # which only numba asks for
    assert not plain & {"dask", "pandas", *(distribution for distribution, _ in EXTRAS.values())}


def test_everyday_use_imports_none_of_the_libraries(tmp_path):
    done = subprocess.run([sys.executable, "-c", EVERYDAY_USE, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    imported = set(done.stdout.split())
    assert "senseir.integrations.export" in imported
    assert not imported & {"dask", "pandas", *(library for _, library in EXTRAS.values())}


@pytest.mark.parametrize("extra", EXTRAS)
def test_the_extra_installs_its_library(extra):
    listed = PROJECT["optional-dependencies"][extra]
    assert EXTRAS[extra][0] in {canonicalize_name(Requirement(line).name) for line in listed}


@pytest.mark.parametrize("extra", ["langchain", "mcp", "opensearch", "pyterrier", "qdrant", "whoosh"])
def test_importing_an_adapter_without_its_library_gives_the_install_command(uninstall, extra):
    uninstall(extra)
    with pytest.raises(MissingExtraError, match=rf"pip install 'senseir\[{extra}\]'"):
        importlib.import_module(f"senseir.integrations.{extra}")


@pytest.mark.parametrize(
    ("extra", "line"),
    [
        ("mcp", "mcp"),
        ("opensearch", "export --opensearch unused"),
        ("cluster", "build-index notes.txt --cluster unused"),
        ("irds", "build-index irds:unused"),
        ("whoosh", "build-index whoosh:."),
    ],
)
def test_a_command_without_its_library_gives_the_install_command(
    uninstall, tmp_path, monkeypatch, extra, line
):
    uninstall(extra)
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("bank")
    result = CliRunner().invoke(command, line.split(), catch_exceptions=False)
    assert result.exit_code == 1 and f"pip install 'senseir[{extra}]'" in result.stderr
