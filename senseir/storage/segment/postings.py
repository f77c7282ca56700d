"""A segment's postings, and how compiled code reaches them.

A segment holds at most 65,536 documents, so a posting is four plain bytes and needs no decoding: a uint16
document, a code for one of the segment's 255 commonest (count, cluster) pairs, and the term's prominence.
A posting with several clusters or a rare pair has the code SPLIT. The split table then lists its parts,
each with a cluster and a count.

Prominence says where the term first stands. Its two high bits are 0 unless the term is in the title, and
then rise as the title gets shorter. Its six low bits fall as the term's first use in the text gets later.

A term's entry is (first posting, bound). From its high bits down, the bound packs 255 minus the highest
prominence (8 bits), the largest count (8) and the smallest length / count (16). These limit the term's score
for any k1, b and mean length.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bytes, Floats, Hashes, Longs, UInt16s, UInts, check_types
from senseir.compiled import inner_kernel, pointer, signed, unsigned, view_kernel
from senseir.text.strings import frozen

MAX_DOCUMENTS = 65_536
POSTINGS_PER_SEEK = 32  # reading this many in order costs about as much as one binary search
SPLIT = 0
TABLE_SIZE = 256  # a table by cluster has a place for every value of a byte
UNBOUNDED = 0xFF  # as a largest count: this many or more
FIRST_POSTING, BOUND, ENTRY_SIZE = range(3)
EARLIEST, TITLE_SHIFT, SHORTEST_TITLE = 63, 6, 3  # the parts of a prominence
HALF_EARLY = 15  # a use after this many tokens is half as prominent as one that opens the text


class Postings(NamedTuple):
    terms: Bytes  # these three are a StringTable
    term_offsets: UInts
    term_slots: UInts
    entries: UInts  # ENTRY_SIZE numbers a term, and one more entry that marks the ends
    documents: UInt16s
    codes: Bytes
    code_counts: Bytes
    code_clusters: Bytes
    split_postings: UInts
    split_clusters: Bytes
    split_counts: UInts
    lengths: Floats  # by document: its words, without stop words
    norms: Floats  # by document: one over the length of its vector of 1 + log(count)
    keys: Hashes  # by document: a hash of its id, which breaks ties
    ids: Bytes
    id_offsets: UInts
    prominences: Bytes  # by posting
    count_unit: Floats = np.ones(1, np.float32)  # multiplies split counts; below 1 only in an overlay


_STORED_AS = {
    "terms": "terms.packed",
    "term_offsets": "terms.offsets",
    "term_slots": "terms.slots",
    "ids": "ids.packed",
    "id_offsets": "ids.offsets",
}


def rises_to(offsets: UInts, end: int) -> bool:
    return bool(offsets[-1] == end and (offsets[1:] >= offsets[:-1]).all())


def read_postings(arrays: Mapping[str, NDArray[Any]]) -> Postings:
    """Raise ValueError unless kernels can follow every offset, whoever wrote the file."""
    if "prominences" not in arrays:  # the migration reads segments of format 2
        arrays = {**arrays, "prominences": frozen(np.zeros_like(arrays["codes"]))}
    stored = (name for name in Postings._fields if name not in Postings._field_defaults)
    postings = Postings(*(arrays[_STORED_AS.get(name, name)] for name in stored))
    check_types(postings)
    size = len(postings.id_offsets) - 1
    if not (
        len(postings.entries) == ENTRY_SIZE * len(postings.term_offsets)
        and rises_to(postings.entries[FIRST_POSTING::ENTRY_SIZE], len(postings.documents))
        and np.diff(postings.entries[FIRST_POSTING::ENTRY_SIZE]).max(initial=0) <= size
        and len(postings.documents) == len(postings.codes) == len(postings.prominences)
        and len(postings.code_counts) == len(postings.code_clusters) == 256
        and postings.code_counts.all()
        and (postings.split_postings[1:] >= postings.split_postings[:-1]).all()
        and len(postings.split_postings) == len(postings.split_clusters) == len(postings.split_counts)
        and len(postings.lengths) == len(postings.norms) == len(postings.keys) == size
        and postings.documents.max(initial=0) < size <= MAX_DOCUMENTS
        and 0 <= postings.lengths.min() <= postings.lengths.max() < np.inf
        and 0 <= postings.norms.min() <= postings.norms.max() <= 1
    ):
        raise ValueError("its postings are inconsistent")
    return postings


def parts_of(postings: Postings, chosen: Longs) -> tuple[Longs, Bytes, Longs]:
    """Return the chosen postings as parts: each part's place among the chosen, its cluster and its count."""
    codes = postings.codes[chosen]
    whole, split = np.flatnonzero(codes != SPLIT), np.flatnonzero(codes == SPLIT)
    wanted = chosen[split].astype(np.uint32)
    firsts = postings.split_postings.searchsorted(wanted)
    sizes = postings.split_postings.searchsorted(wanted, "right") - firsts
    rows = np.repeat(firsts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
    return (
        np.concatenate([whole, np.repeat(split, sizes)]),
        np.concatenate([postings.code_clusters[codes[whole]], postings.split_clusters[rows]]),
        np.concatenate([postings.code_counts[codes[whole]], postings.split_counts[rows]], dtype=np.int64),
    )


def posting_counts(postings: Postings) -> Longs:
    places, _, counts = parts_of(postings, np.arange(len(postings.codes)))
    return np.bincount(places, counts, len(postings.codes)).astype(np.int64)


def addresses(arrays: tuple[NDArray[Any], ...]) -> list[int]:
    """Return each array's address and size: a row of the table through which a kernel sees all segments.

    The table does not own the arrays, so the caller must keep them alive.
    """
    return [number for array in arrays for number in (array.ctypes.data, array.size)]


@view_kernel
def view(table: Longs, segment: int, place: int, dtype: Any) -> Any:
    """Return array number `place` of a row that addresses() made."""
    return numba.carray(pointer(table[segment, 2 * place]), table[segment, 2 * place + 1], dtype)  # type: ignore[attr-defined]


@inner_kernel
def postings_of(table: Longs, segment: int) -> Postings:
    return Postings(
        view(table, segment, 0, np.uint8),
        view(table, segment, 1, np.uint32),
        view(table, segment, 2, np.uint32),
        view(table, segment, 3, np.uint32),
        view(table, segment, 4, np.uint16),
        view(table, segment, 5, np.uint8),
        view(table, segment, 6, np.uint8),
        view(table, segment, 7, np.uint8),
        view(table, segment, 8, np.uint32),
        view(table, segment, 9, np.uint8),
        view(table, segment, 10, np.uint32),
        view(table, segment, 11, np.float32),
        view(table, segment, 12, np.float32),
        view(table, segment, 13, np.uint64),
        view(table, segment, 14, np.uint8),
        view(table, segment, 15, np.uint32),
        view(table, segment, 16, np.uint8),
        view(table, segment, 17, np.float32),
    )


@inner_kernel
def pack_bound(prominence: int, count: int, ratio: float) -> int:
    return (
        (0xFF - signed(prominence)) << 24 | min(signed(count), UNBOUNDED) << 16 | signed(min(ratio, 0xFFFF))
    )


@inner_kernel
def unpack_bound(bound: int) -> tuple[int, int, int]:
    return 0xFF - (bound >> 24), bound >> 16 & 0xFF, bound & 0xFFFF


@inner_kernel
def seek(rising: UInt16s | UInts, start: int, end: int, target: int) -> int:
    """Return the first place in [start, end) whose value is at least the target, or end."""
    size = end - start
    while size > 1:
        half = size >> 1
        start += half * (rising[unsigned(start + half - 1)] < target)
        size -= half
    return start + int(size == 1 and rising[start] < target)


@inner_kernel
def split_parts(split_postings: UInts, posting: int) -> tuple[int, int]:
    """Return the range of the split table that describes a posting."""
    first = last = seek(split_postings, signed(0), len(split_postings), signed(posting))
    while last < len(split_postings) and split_postings[last] == posting:
        last += 1
    return first, last


@inner_kernel
def main_cluster(postings: Postings, posting: int) -> int:
    """Return the cluster with the most of a posting's uses; of equals, the lowest."""
    code = postings.codes[unsigned(posting)]
    cluster, most = signed(postings.code_clusters[code]), 0
    if code == SPLIT:
        first, last = split_parts(postings.split_postings, posting)
        for part in range(first, last):
            if postings.split_counts[part] > most:
                cluster, most = signed(postings.split_clusters[part]), signed(postings.split_counts[part])
    return cluster


@inner_kernel
def find_posting(postings: Postings, start: int, end: int, document: int) -> int:
    """Return a document's posting in this range, or -1."""
    posting = seek(postings.documents, signed(start), signed(end), signed(document))
    return posting if posting < end and postings.documents[posting] == document else -1
