"""Many short strings as arrays, so that compiled code can number, store and find them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bytes, Hashes, Ints, Longs, UInts, check_types
from senseir.compiled import inner_kernel, kernel, leaf_kernel, signed, unsigned

_FIRST_SLOTS = 1 << 18
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


def as_array(data: bytes) -> Bytes:
    """View bytes as a read-only array, as mapped files are, so that kernels compile once for both."""
    return np.frombuffer(data, np.uint8)


def pack(strings: Iterable[str]) -> Bytes:
    """Join strings, none of which holds a NUL, ending each with one."""
    return as_array("\0".join([*strings, ""]).encode("utf-8", "surrogatepass"))


def unpack(packed: Bytes) -> list[str]:
    strings = str(packed.data, "utf-8", "replace").split("\0")
    strings.pop()  # what follows the last NUL; a slice would copy the list
    return strings


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


@inner_kernel
def hash_bytes(data: Bytes, start: int, end: int) -> np.uint64:
    """FNV-1a with a final mix. Stored tables and samples depend on it, so it is part of the index format."""
    value = np.uint64(0xCBF29CE484222325)
    for at in range(np.uint64(start), np.uint64(end)):
        value = (value ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ (value >> np.uint64(29))


@inner_kernel
def _same(left: Bytes, left_start: int, right: Bytes, right_start: int, size: int) -> bool:
    differences = 0
    for step in range(unsigned(size)):
        differences |= left[unsigned(left_start) + step] ^ right[unsigned(right_start) + step]
    return differences == 0


@kernel
def _slots_for(hashes: Hashes, least_size: int) -> UInts:
    """Return an open-addressed table that holds each string's number plus one."""
    size = 4
    while size < least_size:
        size *= 2
    slots = np.zeros(size, np.uint32)
    for number in range(len(hashes)):
        slot = first_slot(slots, hashes[number])
        while slots[slot]:
            slot = (slot + 1) & (size - 1)
        slots[slot] = number + 1
    return slots


@inner_kernel
def eight_bytes(data: Bytes, at: int) -> np.uint64:
    """Return data[at : at + 8] as a little-endian number. The compiler makes this one load."""
    value = np.uint64(0)
    for step in range(8):
        value |= np.uint64(data[unsigned(at + step)]) << np.uint64(8 * step)
    return value


@inner_kernel
def _chunk(data: Bytes, at: int, end: int) -> np.uint64:
    """Return the first eight bytes of data[at:end], padded with zeros."""
    size = min(max(end - at, 0), 8)
    if at + 8 <= len(data):
        return eight_bytes(data, at) & np.uint64(_LOW_BYTES[size])
    value = np.uint64(0)
    for step in range(size):
        value |= np.uint64(data[at + step]) << np.uint64(8 * step)
    return value


@inner_kernel
def _mix(value: np.uint64, chunk: np.uint64) -> np.uint64:
    value = (value ^ chunk) * np.uint64(0x9E3779B97F4A7C15)
    return value ^ (value >> np.uint64(32))


_SeenStrings = tuple[Hashes, Hashes, UInts]
"""Each distinct string's key (its first 15 bytes and its size), hash and span.

Searches call this too, and numba takes a plain tuple from Python far faster than a named one.
"""


@leaf_kernel
def _number_until_full(
    data: Bytes, spans: UInts, item: int, count: int, slots: UInts, known: _SeenStrings, numbers: Ints
) -> tuple[int, int]:
    """Number spans from `item` on, until `slots` must grow. Return the next item and the count of strings.

    Nearly every word fits in its key, and is compared without a loop or a look at the text.
    """
    keys, hashes, distinct = known
    while item < len(spans) and 3 * count < len(slots):
        start, end = signed(spans[unsigned(item), 0]), signed(spans[unsigned(item), 1])
        first, second = _chunk(data, start, end), _chunk(data, start + 8, end)
        # The key's last byte is the size, which tells a final NUL from padding.
        second = second & np.uint64(_LOW_BYTES[7]) | np.uint64(min(end - start, 16)) << np.uint64(56)
        value = _mix(_mix(np.uint64(0), first), second)
        for at in range(start + 15, end, 8):
            value = _mix(value, _chunk(data, at, end))
        slot = first_slot(slots, value)
        while slots[unsigned(slot)]:
            number = unsigned(slots[unsigned(slot)] - 1)
            if (keys[number, 0] == first) & (keys[number, 1] == second):
                if end - start < 16:
                    break
                seen = signed(distinct[number, 0])
                if distinct[number, 1] - seen == end - start and _same(data, start, data, seen, end - start):
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[unsigned(slot)]:
            distinct[count, 0], distinct[count, 1] = start, end
            keys[count, 0], keys[count, 1], hashes[count] = first, second, value
            count += 1
            slots[slot] = count
        numbers[unsigned(item)] = slots[unsigned(slot)] - 1
        item += 1
    return item, count


def number_spans(data: Bytes, spans: UInts) -> tuple[Ints, UInts]:
    """Number distinct strings in order of first sight. Return each span's number, and a span of each."""
    size = len(spans)
    keys, hashes = np.empty((size, 2), np.uint64), np.empty(size, np.uint64)
    distinct, numbers = np.empty((size, 2), np.uint32), np.empty(size, np.int32)
    item = count = 0
    while item < size:
        slots = _slots_for(hashes[:count], max(8 * count, min(3 * size, _FIRST_SLOTS)))
        item, count = _number_until_full(data, spans, item, count, slots, (keys, hashes, distinct), numbers)
    return numbers, distinct[:count]


@kernel
def pack_spans(data: Bytes, spans: UInts) -> Bytes:
    size = len(spans)
    for item in range(len(spans)):
        size += signed(spans[item, 1]) - signed(spans[item, 0])
    packed = np.zeros(size, np.uint8)
    end = 0
    for item in range(len(spans)):
        for at in range(spans[item, 0], spans[item, 1]):
            packed[end] = data[at]
            end += 1
        end += 1
    return packed


def offsets_of(packed: Bytes) -> UInts:
    """Return where each packed string starts, and where the last one's NUL ends."""
    return frozen(np.concatenate([[0], np.flatnonzero(packed == 0) + 1]).astype(np.uint32))


def spans_of(offsets: UInts) -> UInts:
    return np.stack([offsets[:-1], offsets[1:] - 1], axis=1)


def number_packed(packed: Bytes) -> tuple[Ints, Bytes]:
    """Return each packed string's place among the distinct ones, and those."""
    numbers, distinct = number_spans(frozen(packed), spans_of(offsets_of(packed)))
    return numbers, frozen(pack_spans(packed, distinct))


def strings_at(packed: Bytes, offsets: UInts, numbers: Longs | Ints) -> list[str]:
    return unpack(pack_spans(packed, np.stack([offsets[numbers], offsets[numbers + 1] - 1], axis=1)))


@kernel
def hash_strings(packed: Bytes, offsets: UInts) -> Hashes:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for number in range(len(hashes)):
        hashes[number] = hash_bytes(packed, signed(offsets[number]), signed(offsets[number + 1]) - 1)
    return hashes


@inner_kernel
def first_slot(slots: UInts, hashed: np.uint64) -> int:
    return signed(hashed >> unsigned(1)) & (len(slots) - 1)


@inner_kernel
def find_string(
    packed: Bytes, offsets: UInts, slots: UInts, data: Bytes, start: int, end: int, hashed: np.uint64
) -> int:
    """Return the number of the string data[start:end] in a table, or -1. `hashed` is its hash_bytes()."""
    slot = first_slot(slots, hashed)
    while slots[slot]:
        number = signed(slots[slot]) - 1
        seen = signed(offsets[number])
        if offsets[number + 1] - 1 - seen == end - start and _same(packed, seen, data, start, end - start):
            return number
        slot = (slot + 1) & (len(slots) - 1)
    return -1


@kernel
def find_strings(packed: Bytes, offsets: UInts, slots: UInts, wanted: Bytes) -> Ints:
    numbers = np.empty(len(wanted), np.int32)
    count = start = 0
    for at in range(len(wanted)):
        if wanted[at] == 0:
            hashed = hash_bytes(wanted, signed(start), signed(at))
            numbers[count] = find_string(packed, offsets, slots, wanted, signed(start), signed(at), hashed)
            count += 1
            start = at + 1
    return numbers[:count]


@dataclass(frozen=True)
class StringList:
    """Strings as spans of an array, so that choosing some copies no text."""

    data: Bytes
    spans: UInts

    @classmethod
    def of(cls, packed: Bytes) -> "StringList":
        return cls(frozen(packed), spans_of(offsets_of(packed)))

    def __add__(self, other: "StringList") -> "StringList":
        spans = np.concatenate([self.spans, other.spans + np.uint32(len(self.data))])
        return StringList(frozen(np.append(self.data, other.data)), spans)

    def take(self, numbers: Longs | Ints) -> "StringList":
        return StringList(self.data, self.spans.take(numbers, axis=0))

    def packed(self) -> Bytes:
        return frozen(pack_spans(self.data, self.spans))


class StringTable(NamedTuple):
    """Numbered strings with a hash table, all of it mappable."""

    packed: Bytes
    offsets: UInts
    slots: UInts

    @classmethod
    def of(cls, packed: Bytes) -> "StringTable":
        offsets = offsets_of(frozen(packed))
        slots = _slots_for(hash_strings(packed, offsets), len(offsets) * 4 // 3 + 1)
        return cls(packed, offsets, frozen(slots))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], name: str) -> "StringTable":
        """Raise ValueError unless every look-up stays inside the arrays and ends."""
        table = cls(*(arrays[f"{name}.{part}"] for part in cls._fields))
        packed, offsets, slots = table
        check_types(table)
        if not (
            len(offsets) > 0
            and (offsets[0], offsets[-1]) == (0, len(packed))
            and (offsets[1:] > offsets[:-1]).all()
            and np.count_nonzero(packed) == len(packed) - table.size
            and not packed[offsets[1:] - 1].any()
            and len(slots).bit_count() == 1
            and slots.min() == 0
            and slots.max() < len(offsets)
        ):
            raise ValueError(f"the {name} table is inconsistent")
        return table

    def to_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return {f"{name}.{part}": getattr(self, part) for part in self._fields}

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def string(self, number: int) -> str:
        return str(self.packed[self.offsets[number] : self.offsets[number + 1] - 1].data, "utf-8", "replace")

    def strings(self, numbers: Longs | Ints) -> list[str]:
        return strings_at(self.packed, self.offsets, numbers)

    def find(self, wanted: Bytes) -> Ints:
        """Return the number of each packed string, or -1."""
        return find_strings(self.packed, self.offsets, self.slots, wanted)

    def hashes(self) -> Hashes:
        return hash_strings(self.packed, self.offsets)
