"""Recognising a source folder that has been renamed or moved, by its files' names and contents."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping

from senseir.formats.sources.folders import SourceFile
from senseir.indexing.sync.ledger import FileEntry, digest_of, is_same_folder, sample_of

_MOST_CANDIDATES = 20  # new files of one name that are compared with an old file


def new_place(entries: Mapping[str, FileEntry], new_files: Iterable[SourceFile]) -> str | None:
    """Return the id prefix under which a sample of a folder's files now lie.

    `entries` are the folder's files by their paths inside it.
    """
    sample = sample_of(entries)
    wanted = {posixpath.basename(name) for name, _ in sample}
    candidates = [file for file in new_files if posixpath.basename(file.id) in wanted]
    votes: Counter[str] = Counter()
    for name, digest in sample:
        namesakes = [file for file in candidates if f"/{file.id}".endswith(f"/{name}")]
        votes.update(
            file.id.removesuffix(name)
            for file in namesakes[:_MOST_CANDIDATES]
            if digest_of(file.path) == digest
        )
    ids = {file.id for file in candidates}
    for prefix, count in votes.most_common(1):
        if is_same_folder(count, sum(prefix + name in ids for name, _ in sample), len(sample)):
            return prefix
    return None
