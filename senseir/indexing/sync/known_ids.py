"""Giving incoming records the ids that the index already has for them."""

import pickle
from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice
from operator import itemgetter
from tempfile import SpooledTemporaryFile

from senseir.formats.document import Document
from senseir.formats.records.ids import key_of, suffixed_id
from senseir.indexing.migration.earlier_ids import EarlierIds
from senseir.indexing.segments.duplicates import Version
from senseir.indexing.sync.history import History, known_versions
from senseir.storage.snapshot import Snapshot

_CHUNK = 256  # records that are looked up at once
_SPOOL_BYTES = 2**24
_DIFFERENT, _SAME_TEXT, _IDENTICAL = range(3)


def with_known_ids(
    documents: Iterator[Document], snapshot: Snapshot, history: History, origins: Collection[int] = (),
    prefix_of: Callable[[Document], str] = lambda document: "",
) -> Iterator[Document]:  # fmt: skip
    """Rename the records of one call, or of the file that has or had these `origins`."""
    if history.is_migrated:
        documents = EarlierIds(snapshot, history, origins, prefix_of).restore(documents)
    return _with_stable_keys(documents, snapshot, history, prefix_of)


def _with_stable_keys(
    documents: Iterator[Document], snapshot: Snapshot, history: History, prefix_of: Callable[[Document], str]
) -> Iterator[Document]:
    """Keep ids stable where several records share a public key, such as a DOI.

    A reader gives the bare key to the first such record, and a suffix to the others, so a new row could take
    an old row's id. Here a key that the index knows goes to the record most like the stored one, or the first
    of equals. That is known only at the end of the file, so such records are spooled until then.
    """
    holders: dict[str, tuple[int, str]] = {}  # by key, the best likeness so far and that record's suffixed id
    for first in documents:
        if first.has_key:
            break
        yield first
    else:
        return
    with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        spooled, documents = 0, chain([first], documents)
        while chunk := list(islice(documents, _CHUNK)):
            yield from (document for document in chunk if not document.has_key)
            keyed = [(d, prefix_of(d), key := key_of(d), suffixed_id(d, key)) for d in chunk if d.has_key]
            ids = [prefix + name for _, prefix, *names in keyed for name in names]
            known = known_versions(snapshot.segments, history, ids)
            for document, prefix, key, suffixed in keyed:
                if prefix + suffixed in known:
                    document.id = suffixed
                elif prefix + key in known:
                    claim = _likeness(Version.of(document), known[prefix + key]), suffixed
                    holders[prefix + key] = max(holders.get(prefix + key, claim), claim, key=itemgetter(0))
                    pickle.dump((document, prefix, key, suffixed), spool)
                    spooled += 1
                    continue
                yield document
        spool.seek(0)
        for _ in range(spooled):
            document, prefix, key, suffixed = pickle.load(spool)
            document.id = key if holders[prefix + key][1] == suffixed else suffixed
            yield document


def _likeness(version: Version, known: list[Version]) -> int:
    if any(version.digest == old.digest for old in known):
        return _IDENTICAL
    return _SAME_TEXT if any(version.text_hash == old.text_hash for old in known) else _DIFFERENT
