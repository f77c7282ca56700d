"""A disk that keeps only what was synced, and one that fills up, put under senseir.storage.files."""

import errno
import random
from dataclasses import dataclass
from pathlib import Path

from senseir.storage import files
from senseir.storage.manifest import MANIFEST
from senseir.storage.transaction import LOCK

OPERATIONS = ("make_folder", "write", "sync", "rename", "remove")


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*") if path.name != LOCK}


@dataclass(eq=False)
class _Inode:
    content: bytes
    is_synced: bool

    def after_power_loss(self, chance):
        if self.is_synced:
            return self.content
        kept = self.content[: chance.randrange(len(self.content))]
        return chance.choice([b"", kept, kept.ljust(len(self.content), b"\0")])


class VolatileDisk:
    """Watches one index folder. `images` collects what a power loss could leave after each operation.

    Bytes that were not synced are lost or torn. Each name in the folder may have any value that it has
    had since the folder was synced, whatever happened to the other names. So may the folder's own name.
    """

    def __init__(self, folder, monkeypatch, ignores_sync=lambda path: False):
        self._folder, self._ignores_sync, self._chance = folder, ignores_sync, random.Random(0)
        self._histories = {name: [_Inode(content, True)] for name, content in files_in(folder).items()}
        self._folder_is_synced = folder.exists()
        self.images, self.operation_count = [], 0
        for name in OPERATIONS:
            monkeypatch.setattr(files, name, self._watching(name, getattr(files, name)))

    def _watching(self, name, operation):
        def watched(*arguments):
            if name != "sync":
                operation(*arguments)
            getattr(self, f"_{name}")(*arguments)
            now = {name: history[-1].content for name, history in self._histories.items() if history[-1]}
            assert now == files_in(self._folder), "something wrote without going through storage.files"
            self.operation_count += 1
            self.images += self.possible_images()

        return watched

    def _set(self, path, inode):
        self._histories.setdefault(path.name, [None]).append(inode)

    def _make_folder(self, path):
        pass

    def _write(self, path, chunks):
        self._set(path, _Inode(path.read_bytes(), False))

    def _rename(self, source, target):
        self._set(target, self._histories[source.name][-1])
        self._set(source, None)

    def _remove(self, path):
        self._set(path, None)

    def _sync(self, path):
        if self._ignores_sync(path):
            return
        if path == self._folder:
            self._histories = {name: history[-1:] for name, history in self._histories.items()}
        elif path == self._folder.parent:
            self._folder_is_synced = True
        else:
            self._histories[path.name][-1].is_synced = True

    def possible_images(self):
        """Return folders as {name: bytes}: the extremes, the manifest against all else, and one at random."""
        choices = [
            lambda name, history: history[0],
            lambda name, history: history[-1],
            lambda name, history: history[-(name == MANIFEST)],
            lambda name, history: history[-(name != MANIFEST)],
            lambda name, history: self._chance.choice(history),
        ]
        chosen = [{name: choose(name, h) for name, h in self._histories.items()} for choose in choices]
        distinct = dict.fromkeys(tuple(item for item in inodes.items() if item[1]) for inodes in chosen)
        images = [{name: inode.after_power_loss(self._chance) for name, inode in items} for items in distinct]
        return images if self._folder_is_synced else [{}, *images]


class FullDisk:
    """Fails at one operation, and then at every write. A write that fails leaves half of its bytes."""

    def __init__(self, monkeypatch, failing):
        self._left, self.has_failed = failing, False
        for name in OPERATIONS:
            monkeypatch.setattr(files, name, self._filling(name, getattr(files, name)))

    def _filling(self, name, operation):
        def filling(path: Path, *arguments):
            self._left -= 1
            if self._left == -1 or (self.has_failed and name == "write"):
                self.has_failed = True
                if name == "write":
                    content = b"".join(*arguments)
                    operation(path, [content[: len(content) // 2]])
                raise OSError(errno.ENOSPC, "No space left on device")
            if name != "sync":
                operation(path, *arguments)

        return filling
