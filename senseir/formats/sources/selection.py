"""Which of a folder's files are wanted: the user's patterns, and the known layouts of folders."""

import os
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from senseir.errors import UsageError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SPHINX_EXTRAS = ("_sources", "_static", "genindex", "py-modindex", "search.html")


def compile_patterns(patterns: Iterable[str]) -> "GitIgnoreSpec":
    """Patterns are those of .gitignore. A leading "./", which people often type, means the folder itself."""
    from pathspec import GitIgnoreSpec

    lines = [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(f"\\{line}" if line.startswith("#") else line for line in lines)
    except ValueError as error:
        raise UsageError(f"{error}. Write patterns as in .gitignore, such as '*.md' or 'drafts/'.") from None


class Selection:
    """Leaves files out on purpose, and keeps their paths in `left_out`.

    A folder's patterns hold for everything inside it, wherever the walk began.
    """

    def __init__(self) -> None:
        self._includes: list[tuple[str, GitIgnoreSpec]] = []
        self._excludes: list[tuple[str, GitIgnoreSpec]] = []
        self.left_out: set[str] = set()

    def add_patterns(self, folder: str, include: list[str], exclude: list[str]) -> None:
        for rules, patterns in ((self._includes, include), (self._excludes, exclude)):
            if patterns:
                rules.append((folder.rstrip(os.sep) + os.sep, compile_patterns(patterns)))

    def reason_to_leave(self, entry: os.DirEntry[str], siblings: Container[str]) -> str | None:
        if reason := self._reason(entry, siblings):
            self.left_out.add(entry.path)
        return reason

    def _reason(self, entry: os.DirEntry[str], siblings: Container[str]) -> str | None:
        if "searchindex.js" in siblings and "_static" in siblings and entry.name.startswith(_SPHINX_EXTRAS):
            return "a Sphinx site's copies and indexes of its pages (name one as a source to index it)"
        if not (self._includes or self._excludes):
            return None
        path = entry.path + os.sep * entry.is_dir()
        for folder, patterns in self._excludes:
            if _is_inside(path, folder) and patterns.match_file(path[len(folder) :]):
                return "left out by --exclude"
        for folder, patterns in () if entry.is_dir() else self._includes:
            if _is_inside(path, folder) and not patterns.match_file(path[len(folder) :]):
                return "not matched by --include"
        return None


def _is_inside(path: str, folder: str) -> bool:
    return path != folder and path.startswith(folder)
