"""Has the stemmer changed under an index? A query's terms would then miss the stored ones."""

from collections.abc import Iterable
from pathlib import Path
from weakref import WeakSet

import numpy as np
import Stemmer
from xxhash import xxh3_64_hexdigest

from senseir.errors import StorageError
from senseir.storage.segment.postings import ENTRY_SIZE, FIRST_POSTING, posting_counts
from senseir.storage.segment.reader import Segment
from senseir.text.analyzer import STOP, Analyzer
from senseir.text.strings import pack

# A distribution may link PyStemmer to another Snowball than its version says, so ask it as well.
_PROBES = """
    added evening organization universities emergency geologists skis running generously pasted
    häuser kindern männerinnen chevaux nationales canciones ragazzi huizen книгами الكتاب
""".split()  # noqa: SIM905

_agreeing: WeakSet[Segment] = WeakSet()


def stemmer_fingerprint(analyzer: Analyzer) -> str:
    if not analyzer.stem:
        return "none"
    return f"{Stemmer.version()} {xxh3_64_hexdigest(pack(analyzer.normalise(_PROBES)[1]).data)}"


def _agrees(segment: Segment, analyzer: Analyzer) -> bool:
    """Say whether the segment's whole words, stemmed now, add up to each stored term's frequency."""
    counted = segment.spellings.commonest(2**31)
    terms = analyzer.normalise([word for word, _ in counted])[1]
    numbers = segment.terms.find(pack(terms))
    if (numbers < 0).any():
        return False
    counts = [0 if term[0] == STOP else count for term, (_, count) in zip(terms, counted, strict=True)]
    firsts = segment.postings.entries[FIRST_POSTING::ENTRY_SIZE]
    stored = np.diff(np.append(0, posting_counts(segment.postings).cumsum())[firsts])
    return np.array_equal(np.bincount(numbers, counts, len(stored))[numbers], stored[numbers])


def refuse_drift(folder: Path, segments: Iterable[Segment], analyzer: Analyzer) -> None:
    """For an index from another stemmer. Most releases change no word that a given index holds."""
    for segment in segments:
        if segment not in _agreeing and not _agrees(segment, analyzer):
            raise StorageError(
                f"The index in {folder} was made with another release of the Snowball stemmer, which stems "
                "some of its words differently. To index the stored text again, run: senseir retrain"
            )
        _agreeing.add(segment)
