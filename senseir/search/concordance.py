"""From a query to its concordance."""

import numpy as np

from senseir.errors import UsageError
from senseir.filtering.advice import filter_notes
from senseir.filtering.conditions import Filter
from senseir.lexicon.concordance import Concordance
from senseir.lexicon.concordance.sorting import sort_matches
from senseir.lexicon.matches import Matches
from senseir.limits import MAX_QUERY_CHARACTERS, MAX_QUERY_CONSTRAINTS
from senseir.search.options import SearchOptions
from senseir.search.query.interpretation import Interpretation
from senseir.search.query.parser import parse
from senseir.search.reader import Reader
from senseir.search.scoring import phrases
from senseir.storage.segment.addresses import address_of


def _matches_of(by_segment: list[phrases.SegmentMatches]) -> Matches:
    return Matches.joined([
        Matches(address_of(place, documents.astype(np.int64)), *np.array([starts, ends], np.int64))
        for place, (documents, _, starts, ends) in enumerate(by_segment)
    ])  # fmt: skip


def _find_matches(reader: Reader, query: str, notes: list[str]) -> Matches:
    """Return the matches of each word and phrase that the query asks for, in the documents that it allows."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"The query is longer than {MAX_QUERY_CHARACTERS:,} characters. Shorten it.")
    read = Interpretation(reader, parse(query, reader.find_field), SearchOptions(mode="word"))
    if len(wanted := set(read.phrases)) > MAX_QUERY_CONSTRAINTS:
        raise UsageError(f"A concordance takes at most {MAX_QUERY_CONSTRAINTS} words and phrases. Use fewer.")
    allowed = read.constrain([segment.live for segment in reader.snapshot.segments])
    found = [_matches_of(phrases.find_phrase(reader.snapshot, phrase, allowed)) for phrase in wanted]
    notes += dict.fromkeys(read.notes)
    matches = Matches.joined(found)
    return matches if len(wanted) < 2 else Matches(*np.unique(matches, axis=1))


def find_matches(reader: Reader, query: str, conditions: Filter | None) -> Matches:
    return _find_matches(reader.under(conditions).visible, query, [])


def concordance(reader: Reader, query: str, conditions: Filter | None, sort: str | None) -> Concordance:
    reader = reader.under(conditions).visible  # nothing is scored, so no other document plays a part
    notes = list(filter_notes(reader.fields))
    matches = _find_matches(reader, query, notes)
    if not (len(matches.starts) or notes):
        notes.append(f"No document{' that passes the filter' * bool(conditions)} has {query!r:.100}.")
    if sort is not None:
        matches = sort_matches(reader.snapshot, reader.fields, matches, sort, notes)
    return Concordance(
        reader.snapshot, reader.inventory, matches, reader.fields.names, notes, query, conditions
    )
