import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from senseir.cli import command
from tests.corpora import ambiguous_documents

pytestmark = pytest.mark.parametrize("page", ["reference/named-senses.md", "reference/schutze.md"])


def blocks(page, kind):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(rf'^```{kind}(?: title="(.*?)")?\n(.*?)^```', text, re.MULTILINE | re.DOTALL)
    assert found or kind == "csv"
    return found


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_commands_print_what_the_page_shows(page):
    for name, content in blocks(page, "csv"):
        Path(name).write_text(content, encoding="utf-8")
    Path("articles.jsonl").write_text("\n".join(map(json.dumps, ambiguous_documents())))
    for _, session in blocks(page, "console"):
        for typed, *shown in map(str.splitlines, session.split("$ senseir ")[1:]):
            result = CliRunner().invoke(command, shlex.split(typed))
            assert result.exit_code == 0, result.output
            assert [line for line in shown if line not in result.stdout] == []
            if typed.startswith("search"):
                assert set(re.findall(r"\bd\d\b", result.stdout)) == set(shown)


def test_the_python_examples_hold(page):
    exec("\n".join(code for _, code in blocks(page, "python")), {})
