"""Matching the ids of topics with those of their judgments."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from senseir.errors import DataError
from senseir.formats.io.files import FilePath
from senseir.formats.qrels import Judgment, read_judgments
from senseir.formats.trec.ids import topic_number, unescape_id

QrelsLike = FilePath | Mapping[str, Mapping[str, int]] | Sequence[Judgment]


def match_topics(
    topics: Iterable[str], judged: Iterable[str], source: str, noun: str = "judged topic"
) -> dict[str, str]:
    """Return the name in `topics` of each judged topic that is there. "051" matches "51"."""
    exact, judged = {str(topic): topic for topic in topics}, dict.fromkeys(judged)
    loose = {_loosely(text): topic for text, topic in exact.items() if text not in judged}
    names = {
        topic: exact[topic] if topic in exact else loose[_loosely(topic)]
        for topic in judged
        if topic in exact or _loosely(topic) in loose
    }
    if not names:
        fault = f"none of its {listed(list(exact), 'topic')} is among the {listed(list(judged), noun)}"
        raise DataError.at(source, None, fault, "Check that the files belong together.")
    return names


def _loosely(topic: str) -> str:
    return topic_number(unicodedata.normalize("NFKC", unescape_id(topic))).casefold()


def listed(topics: Sequence[str], noun: str) -> str:
    shown = ", ".join(str(topic)[:40] for topic in topics[:5]) + ", ..." * (len(topics) > 5)
    return f"{len(topics):,} {noun}{'s' * (len(topics) != 1)} ({shown})"


def judgments_by_topic(qrels: QrelsLike) -> dict[str, list[Judgment]]:
    if isinstance(qrels, str | os.PathLike):
        qrels = read_judgments(qrels)
    elif isinstance(qrels, Mapping):
        qrels = [
            Judgment(str(topic), str(document), int(grade))
            for topic, grades in qrels.items()
            for document, grade in grades.items()
        ]
    if not qrels:
        raise DataError("There are no judgments. Pass each topic's grades by document.")
    judged = defaultdict(list)
    for judgment in qrels:
        judged[judgment.topic].append(judgment)
    return dict(judged)
