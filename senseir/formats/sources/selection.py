"""Which of a folder's files are wanted: the user's patterns, and the known layouts of folders."""

import os
import re
from collections.abc import Callable, Container, Iterable

from senseir.errors import UsageError

_SPHINX_EXTRAS = ("_sources", "_static", "genindex", "py-modindex", "search.html")
_WITHOUT_END_SPACES = re.compile(r"((?:\\.|[^\\])*?) *", re.DOTALL)


class Patterns:
    """Patterns as in .gitignore. A leading "./", which people often type, means the folder itself."""

    def __init__(self, patterns: Iterable[str]) -> None:
        from wcmatch import glob

        self._rules: list[tuple[Callable[[str], bool], bool, bool]] = []
        for pattern in patterns:
            if not (trimmed := _WITHOUT_END_SPACES.fullmatch(pattern)):
                raise UsageError(
                    f"The pattern {pattern!r} ends with a backslash. Write patterns as in .gitignore, such "
                    "as '*.md' or 'drafts/'."
                )
            path = trimmed[1].removeprefix("!").removesuffix("/")
            path = path.removeprefix("./").removeprefix("/") if "/" in path else f"**/{path}"
            # To git, "docs/**" is what lies in the folder, and not the folder itself.
            path = re.sub(r"(?<![^/])\*{2,}(?![^/])", "**", path) + "/*" * path.endswith("/**")
            matcher = glob.compile(path, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX)
            self._rules.append((matcher.match, trimmed[1].endswith("/"), not pattern.startswith("!")))

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Return whether the last pattern that matches the path itself is positive, or None if none does."""
        for match, only_folders, is_positive in reversed(self._rules):
            if (is_folder or not only_folders) and match(path):
                return is_positive
        return None

    def excludes(self, path: str, is_folder: bool) -> bool:
        """Say whether git would ignore the path. Nothing comes back from inside an ignored folder."""
        parent = path.rpartition("/")[0]
        return bool(self.verdict(path, is_folder) or (parent and self.excludes(parent, True)))

    def includes(self, path: str, is_folder: bool = False) -> bool:
        """Say whether the patterns select the path, or else its nearest parent that any of them matches."""
        verdict, parent = self.verdict(path, is_folder), path.rpartition("/")[0]
        return bool(parent and self.includes(parent, True)) if verdict is None else verdict


class Selection:
    """Applies --include and --exclude, and collects the paths that they skip in `left_out`.

    A folder's patterns hold for everything inside it, wherever the walk began.
    """

    def __init__(self) -> None:
        self._includes: list[tuple[str, Patterns]] = []
        self._excludes: list[tuple[str, Patterns]] = []
        self.left_out: set[str] = set()

    def add_patterns(self, folder: str, include: list[str], exclude: list[str]) -> None:
        for rules, patterns in ((self._includes, include), (self._excludes, exclude)):
            if patterns:
                rules.append((folder.rstrip(os.sep) + os.sep, Patterns(patterns)))

    def reason_to_skip(self, entry: os.DirEntry[str], siblings: Container[str]) -> str | None:
        if reason := self._reason(entry, siblings):
            self.left_out.add(entry.path)
        return reason

    def _reason(self, entry: os.DirEntry[str], siblings: Container[str]) -> str | None:
        if "searchindex.js" in siblings and "_static" in siblings and entry.name.startswith(_SPHINX_EXTRAS):
            return "a Sphinx site's copies and indexes of its pages (name one as a source to index it)"
        for folder, patterns in self._excludes:
            if (path := _path_inside(entry, folder)) and patterns.excludes(path, entry.is_dir()):
                return "left out by --exclude"
        for folder, patterns in self._includes:
            if (path := _path_inside(entry, folder)) and not (entry.is_dir() or patterns.includes(path)):
                return "not matched by --include"
        return None


def _path_inside(entry: os.DirEntry[str], folder: str) -> str:
    return entry.path[len(folder) :].replace(os.sep, "/") if entry.path.startswith(folder) else ""
