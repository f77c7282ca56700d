"""Judged queries, from topics and qrels or from a log of choices."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from senseir.errors import DataError, UsageError
from senseir.formats.clicks import read_clicks
from senseir.formats.io.files import FilePath, display_name
from senseir.formats.qrels import as_qrels
from senseir.formats.topics.reading import read_topics
from senseir.formats.trec.ids import escape_id
from senseir.formats.trec.matching import QrelsLike, judgments_by_topic, match_topics
from senseir.storage.snapshot import Snapshot

Topics = Mapping[str, str] | FilePath
Log = Iterable[tuple[str, str]] | FilePath

MOST_QUERIES = 5_000  # more add nothing to so few weights


class Judged(NamedTuple):
    query: str
    gains: dict[int, float]  # by address, of the relevant documents


def judged_queries(
    snapshot: Snapshot, topics: Topics | None, qrels: QrelsLike | None, log: Log | None, notes: list[str]
) -> list[Judged]:
    """Return each distinct query that has a relevant document in the index."""
    if log is not None and topics is None and qrels is None:
        graded = _from_log(read_clicks(log) if isinstance(log, str | os.PathLike) else log)
    elif log is None and topics is not None and qrels is not None:
        graded = _from_qrels(topics, qrels, notes)
    else:
        raise UsageError("Give topics and qrels, or else a log of queries and chosen ids.")
    merged: dict[str, dict[int, float]] = defaultdict(dict)  # a repeated query must not be its own test
    absent = set[str]()
    for query, grades in graded:
        for name, grade in grades.items():
            if grade > 0 and (address := _address(snapshot, name)) is not None:
                merged[" ".join(query.split())][address] = grade
            elif grade > 0:
                absent.add(name)
    if not merged:
        example = f" One is {min(absent)!r}." if absent else ""
        raise DataError(f"No relevant document is in the index.{example} Check how the ids are written.")
    if absent:
        notes.append(f"Relevant documents that the index lacks: {len(absent):,}, such as {min(absent)!r}.")
    if len(merged) > MOST_QUERIES:
        notes.append(f"Of {len(merged):,} queries, {MOST_QUERIES:,} were used, evenly spread.")
    judged = [Judged(*pair) for pair in sorted(merged.items())]
    size = min(len(judged), MOST_QUERIES)
    return [judged[place * len(judged) // size] for place in range(size)]


def _address(snapshot: Snapshot, name: str) -> int | None:
    """Judgments cannot tell "%20" from an escaped space, and may name a passage as ID#NUMBER."""
    document, _, number = name.rpartition("#")
    names = (name, escape_id(name), *([document] if number.isdecimal() else []))
    return next((address for one in names if (address := snapshot.address_of(one)) is not None), None)


def _from_qrels(topics: Topics, qrels: QrelsLike, notes: list[str]) -> list[tuple[str, Mapping[str, float]]]:
    source, judged = "The topics", judgments_by_topic(qrels)
    if isinstance(topics, str | os.PathLike):
        source, topics = display_name(topics), read_topics(topics, notes=notes)
    own_names = match_topics(topics, judged, source)
    return [(topics[own], as_qrels(judged[topic])[topic]) for topic, own in own_names.items()]


def _from_log(clicks: Iterable[tuple[str, str]]) -> list[tuple[str, Mapping[str, float]]]:
    """A document's grade is how often it was chosen, as a share of the query's likeliest choice."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for click in clicks:
        if not (isinstance(click, tuple | list) and len(click) == 2 and isinstance(click[0], str)):
            raise UsageError(f"A log holds pairs of a query and a chosen id, not {click!r:.100}.")
        counts[" ".join(click[0].split())][str(click[1])] += 1
    return [
        (query, {name: count / max(chosen.values()) for name, count in chosen.items()})
        for query, chosen in counts.items()
    ]
