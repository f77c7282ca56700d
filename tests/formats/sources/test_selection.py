"""Patterns choose the files that git would."""

import os
import random
import shutil
import subprocess

import pytest

from senseir.formats.records.options import ReadContext, ReadOptions, ReadReport
from senseir.formats.sources.folders import source_files
from senseir.formats.sources.selection import Selection

FOLDERS = ("", "docs/", "docs/docs/", "docs/a/", "a/", "a/b/", "a/b/docs/", "x.md/")
FILES = [folder + name for folder in FOLDERS for name in ("z.md", "y.txt", "A 1", "[y]", "!z", "{a,b}")]
PARTS = [
    *("*", "*", "**", "**", "***", "docs", "docs", "a", "b", "z.md", "*.md", "?.*", "d**s", "[a-c]", "[!a]*"),
    *("[^z].*", "[[:upper:]]*", "A 1", "A\\ 1", "\\[y]", "\\!z", "{a,b}", "Z.MD", "@(a)", "z.md  ", "-a"),
]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("tree").resolve()
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("moss")
    return root


def chosen(root, include=(), exclude=(), start=""):
    selection, context = Selection(), ReadContext(ReadOptions(base_folder=str(root)), ReadReport())
    selection.add_patterns(str(root), list(include), list(exclude))
    return {file.id for file in source_files([str(root / start)], context, selection)}


def random_pattern(chance):
    path = "/".join(chance.choices(PARTS, k=chance.choice([1, 1, 2, 2, 3])))
    return chance.choice(["", "", "!"]) + chance.choice(["", "", "/"]) + path + chance.choice(["", "", "/"])


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("seed", range(3))
def test_exclude_leaves_the_files_that_git_lists(tree, seed):
    def git(*arguments):
        clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        command = ["git", "-c", "core.ignoreCase=false", *arguments]
        return subprocess.run(command, cwd=tree, env=clean, check=True, capture_output=True, text=True).stdout

    chance = random.Random(seed)
    git("init", "-q")
    cases = [[random_pattern(chance) for _ in range(chance.randint(1, 4))] for _ in range(40)]
    for patterns in [["docs/**", "!docs/z.md"], ["*", "!*/", "!*.md"], ["docs/", "!docs/z.md"], *cases]:
        (tree / ".git" / "patterns").write_text("\n".join(patterns))
        listed = set(git("ls-files", "-z", "--others", "--exclude-from=.git/patterns").split("\0")[:-1])
        assert chosen(tree, exclude=patterns) == listed, patterns
        assert chosen(tree, exclude=patterns, start="a/b") == {n for n in listed if n.startswith("a/b/")}


def test_the_pattern_nearest_to_a_file_decides_whether_it_is_included(tree):
    inside = {name for name in FILES if name.startswith("a/") and not name.startswith("a/b/")}
    assert chosen(tree, include=["./a/", "!a/b", "!a/z.md"]) == inside - {"a/z.md"}
    assert chosen(tree, include=["/z.*", "docs/*/y.txt"]) == {"z.md", "docs/docs/y.txt", "docs/a/y.txt"}
