"""Finding an id that stands twice, on disk and before the commit."""

from collections.abc import Iterator, Sequence

import numpy as np

from senseir.errors import DataError, place
from senseir.indexing.segments.staging import Staged
from senseir.storage.array_file import ArrayFile
from senseir.text.strings import StringTable

_KEYS_PER_PASS = 8_000_000


def _repeated_keys(staged: Sequence[Staged]) -> Iterator[np.uint64]:
    """Each pass sorts the ids' hashes in one range."""
    passes = -(-sum(batch.document_count for batch in staged) // _KEYS_PER_PASS)
    for share in range(passes):
        lowest, highest = np.uint64((share << 64) // passes), np.uint64(((share + 1) << 64) // passes - 1)
        parts = []
        for batch in staged:
            keys = ArrayFile(batch.path).unchecked("sorted_keys")
            parts.append(keys[keys.searchsorted(lowest) : keys.searchsorted(highest, "right")].copy())
        keys = np.sort(np.concatenate(parts))
        yield from keys[1:][keys[1:] == keys[:-1]]


def refuse_duplicate_ids(staged: Sequence[Staged]) -> None:
    for key in _repeated_keys(staged):
        places: dict[str, str] = {}
        for batch in staged:
            file = ArrayFile(batch.path)
            for number in np.flatnonzero(file["keys"] == key).tolist():
                document_id = StringTable.from_arrays(file, "ids").string(number)
                source, line = file["places"][number].tolist()
                here = place(file.json()[source], line)
                if document_id in places:
                    raise DataError(
                        f"{here}: the id {document_id!r} was already used at {places[document_id]}. "
                        "Give each document its own id; to replace a document, add it afterwards."
                    )
                places[document_id] = here
