"""Each section of docs/reference/integrations.md is run as it stands, in a folder with `indexes/news`."""

import os
import re
import shlex
import shutil
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner

from senseir.cli import command

PAGE = (Path(__file__).parents[2] / "docs" / "reference/integrations.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))

LIBRARIES = {
    "Any engine": "senseir",
    "Qdrant": "qdrant_client",
    "Whoosh": "whoosh",
    "PyTerrier": "pyterrier",
    "scikit-learn": "sklearn",
    "LangChain": "langchain_core",
    "MCP": "mcp",
}


@pytest.fixture(autouse=True)
def beside_the_index(crane_index, tmp_path, monkeypatch):
    shutil.copytree(crane_index.path, tmp_path / "indexes" / "news")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def run(section):
    """Return what the last command printed."""
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
    assert blocks
    names, printed = {}, ""
    for kind, code in blocks:
        if kind == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            result = CliRunner().invoke(command, shlex.split(line)[1:])
            assert result.exit_code == 0, result.output
            printed = result.stdout
    return printed


def test_every_section_with_an_example_is_run():
    with_code = {title for title, section in SECTIONS.items() if "```" in section}
    assert with_code == {*LIBRARIES, "OpenSearch", "ir_datasets"}


@pytest.mark.parametrize("title", LIBRARIES)
def test_the_example_holds(title):
    pytest.importorskip(LIBRARIES[title])
    run(SECTIONS[title])


@pytest.mark.server
def test_the_opensearch_example_holds(opensearch_url):
    section, count = re.subn("http://localhost:9200/news", opensearch_url, SECTIONS["OpenSearch"])
    assert count == section.count("http://") == 2
    run(section)


def test_one_ir_datasets_name_gives_documents_topics_and_qrels(tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path / "home"))
    ir_datasets = pytest.importorskip("ir_datasets")
    files = {
        "docs_tsv": "d1\triver bank\nd2\tbank loan\n",
        "queries_tsv": "1\tloan\n",
        "qrels_trec": "1 0 d2 1\n",
    }
    for name, content in files.items():
        Path(name).write_text(content)
    stand_in = ir_datasets.create_dataset(**{name: str(tmp_path / name) for name in files})
    monkeypatch.setitem(ir_datasets.registry._registered, "cranfield", stand_in)  # nothing is downloaded
    assert re.search(r"\bAP +1\.000", run(SECTIONS["ir_datasets"]))
