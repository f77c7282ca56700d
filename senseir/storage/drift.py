"""Detecting that the stemmer has changed since an index was built, so that queries would miss its terms."""

from collections.abc import Iterable
from pathlib import Path
from weakref import WeakSet

import numpy as np
import Stemmer
from xxhash import xxh3_64_hexdigest

from senseir.errors import StorageError
from senseir.storage.segment.reader import Segment
from senseir.text.analyzer import Analyzer
from senseir.text.strings import pack, unpack

# A distribution may link PyStemmer to another Snowball than its version says, so these are stemmed too.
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
    """Say whether each of the segment's forms, stemmed now, has the term that it was given."""
    terms = analyzer.normalise(unpack(segment.tokens.forms))[1]
    return np.array_equal(segment.terms.find(pack(terms)), segment.tokens.form_terms)


def refuse_drift(folder: Path, segments: Iterable[Segment], analyzer: Analyzer) -> None:
    """Raise StorageError if any stored word now has another stem. Most releases of Snowball change none."""
    for segment in segments:
        if segment not in _agreeing and not _agrees(segment, analyzer):
            raise StorageError(
                f"The index in {folder} was made with another release of the Snowball stemmer, which stems "
                "some of its words differently. To index the stored text again, run: senseir retrain"
            )
        _agreeing.add(segment)
