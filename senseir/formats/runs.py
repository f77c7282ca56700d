"""TREC runs: reading other people's in trec_eval's order, and writing ours so that it keeps their order."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, InputFile, open_file, require_decoded
from senseir.formats.io.json_values import is_json, json_records
from senseir.formats.io.output import open_output
from senseir.formats.io.tables import Row
from senseir.formats.trec.ids import escape_id, unescape_id
from senseir.formats.trec.rows import COMMENT, DOCUMENT_NAMES, TOPIC_NAMES, column, read_rows, sample_lines
from senseir.formats.values import AmbiguousValueError, comparable

Ranking = tuple[str, Sequence[str], ArrayLike]  # a topic, its documents from best to worst, and their scores

_SCORE_NAMES = ("score", "sim", "similarity")
_NAMES = (*TOPIC_NAMES, *DOCUMENT_NAMES, *_SCORE_NAMES, "rank")
_TREC_LINE = re.compile(r"[^\s,;\"]+\s+\S+\s+\S+\s+[0-9]+\s+[-+.0-9eE]+\s+\S")
_REMEDY = "Write each result as: TOPIC Q0 DOCUMENT RANK SCORE NAME."


@dataclass(slots=True)
class _Hits:
    """One topic's results, packed: a string for each would take ten times the memory."""

    ids: bytearray = field(default_factory=bytearray)  # escaped, each followed by a space
    scores: "array[float]" = field(default_factory=lambda: array("f"))
    lines: "array[int]" = field(default_factory=lambda: array("I"))

    def add(self, document: bytes, score: float, line: int) -> None:
        self.ids += document + b" "
        self.scores.append(score)
        self.lines.append(line)

    def documents(self) -> list[str]:
        return self.ids.decode("utf-8", "surrogateescape").split(" ")[:-1]


class Run(Mapping[str, list[str]]):
    """Each topic's documents, from best to worst."""

    def __init__(self, hits: dict[str, _Hits]) -> None:
        self._hits = hits

    def __getitem__(self, topic: str) -> list[str]:
        hits = self._hits[topic]
        documents = in_trec_order(hits.documents(), hits.scores)
        return [*map(unescape_id, documents)] if b"%" in hits.ids else documents

    def scored(self, topic: str) -> list[tuple[str, float]]:
        """Return a topic's documents with their scores, from best to worst."""
        return list(zip(self[topic], sorted(self._hits[topic].scores, reverse=True), strict=True))

    def __contains__(self, topic: object) -> bool:
        return topic in self._hits

    def __iter__(self) -> Iterator[str]:
        return iter(self._hits)

    def __len__(self) -> int:
        return len(self._hits)


def in_trec_order(documents: Sequence[str], scores: ArrayLike) -> list[str]:
    """Sort as trec_eval does: by score as a 32-bit float, then by id, both descending."""
    with np.errstate(over="ignore"):
        narrow = np.asarray(scores, np.float32)
    if (narrow[1:] < narrow[:-1]).all():
        return list(documents)
    return [document for _, document in sorted(zip(narrow.tolist(), documents, strict=True), reverse=True)]


def read_run(path: FilePath) -> Run:
    """Read TREC's six columns, MS MARCO's three, a table with a header, or {topic: {document: score}}."""
    hits: defaultdict[bytes, _Hits] = defaultdict(_Hits)
    with open_file(path) as file:
        sample = sample_lines(file)
        if is_json(file):
            _read_json(file, hits)
        elif sample and _TREC_LINE.match(sample[0]):
            _read_trec(file, hits)
        else:
            _read_table(file, hits)
    if not hits:
        raise DataError.at(file.name, None, "there are no results", _REMEDY)
    topics = {}
    for key, found in hits.items():
        topic = require_decoded(
            unescape_id(key.decode("utf-8", "surrogateescape")), file.name, found.lines[0]
        )
        _check(topic, found, file.name)
        topics[topic] = found
    return Run(topics)


def write_run(path: FilePath, rankings: Iterable[Ranking], name: str = "senseir") -> int:
    """Write a run, or print it for "-", and count its lines. A failure leaves an old file whole."""
    count, tag = 0, escape_id(name) or "senseir"
    with open_output(path) as file:
        for topic, documents, scores in rankings:
            if topic.startswith("#") or not topic:
                fault = f"a line for topic {topic!r} would not be read as a result"
                raise DataError.at(path, None, fault, "Start each topic's id with a letter or a digit.")
            joined = "".join(documents)
            ids = map(escape_id, documents) if re.search(r"[\s%]", joined) else documents
            rows = enumerate(zip(ids, strictly_falling(scores).tolist(), strict=True), 1)
            start = f"{escape_id(topic)} Q0"
            lines = [f"{start} {document} {rank} {score:.9g} {tag}\n" for rank, (document, score) in rows]
            file.write("".join(lines).encode())
            count += len(lines)
    return count


def strictly_falling(scores: ArrayLike) -> NDArray[np.float32]:
    """Break ties: lower each score that is not below the one before it, by the smallest 32-bit step."""
    bits = np.ascontiguousarray(scores, np.float32).view(np.int32).astype(np.int64)
    sign = np.iinfo(np.int32).min
    steps = np.where(bits < 0, sign - bits, bits)  # consecutive floats are consecutive integers here
    ranks = np.arange(len(steps))
    steps = np.minimum.accumulate(steps + ranks) - ranks
    return np.where(steps < 0, sign - steps, steps).astype(np.int32).view(np.float32)


def _read_trec(file: InputFile, hits: defaultdict[bytes, _Hits]) -> None:
    """Read six columns. A run has millions of lines, so well-formed ones are split without decoding."""
    for first_line, lines in file.line_blocks():
        for number, line in enumerate(lines, first_line):
            try:
                topic, _, document, rank, score, _ = line.split()
                if rank.isdigit() and topic[0] not in b"#\xef":  # a comment, or a byte-order mark
                    hits[topic].add(document, float(score), number)
                    continue
            except ValueError:
                pass
            _add_unusual(line.decode("utf-8", "surrogateescape"), number, file.name, hits)


def _add_unusual(line: str, number: int, source: str, hits: defaultdict[bytes, _Hits]) -> None:
    line = line.strip().strip("\ufeff\x1a\0")
    if line and not line.startswith(COMMENT):
        cells = line.split("\t") if line.count("\t") == 5 else line.split()
        _add_rows([(number, [*map(str.strip, cells)])], (0, 2, 4, 3), source, hits)


def _read_table(file: InputFile, hits: defaultdict[bytes, _Hits]) -> None:
    header, rows = read_rows(file, _NAMES)
    if header is not None:
        topic, document = column(header, TOPIC_NAMES), column(header, (*DOCUMENT_NAMES, "id"))
        score, rank = column(header, _SCORE_NAMES), column(header, ("rank",))
        if topic is None or document is None or (score is None and rank is None):
            fault = "the header does not name a topic, a document and a score"
            raise DataError.at(file.name, None, fault, "Name them qid, docno and score.")
        _add_rows(rows, (topic, document, score, rank), file.name, hits)
    elif first := next(rows, None):
        columns: tuple[int, int, int | None, int | None] = (0, 2, 4, 3)
        if len(first[1]) == 3:  # MS MARCO's third column is a rank; other people put a score there
            columns = (0, 1, 2, None)
        _add_rows([first], columns, file.name, hits)
        _add_rows(rows, columns, file.name, hits)
        if columns[3] is None and all(map(_holds_ranks, hits.values())):
            for found in hits.values():
                found.scores = array("f", [-rank for rank in found.scores])


def _holds_ranks(hits: _Hits) -> bool:
    values = np.sort(hits.scores)
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _add_rows(
    rows: Iterable[Row],
    columns: tuple[int, int, int | None, int | None],
    source: str,
    hits: defaultdict[bytes, _Hits],
) -> None:
    topic, document, score, rank = columns
    width = 1 + max(topic, document, score or 0, rank or 0)
    for line, cells in rows:
        if len(cells) < width or not cells[topic] or not cells[document]:
            count = sum(map(bool, cells))
            fault = f"the line has {count} column{'s' * (count != 1)}"
            raise DataError.at(source, line, fault + (", as judgments have" * (len(cells) == 4)), _REMEDY)
        order = 0.0 if rank is None else _number(cells[rank], "rank", source, line)
        value = -order if score is None else _number(cells[score], "score", source, line)
        hits[_packed(unescape_id(cells[topic]))].add(_packed(unescape_id(cells[document])), value, line)


def _read_json(file: InputFile, hits: defaultdict[bytes, _Hits]) -> None:
    for line, record in json_records(file):
        for topic, scores in record.items():
            if not isinstance(scores, dict):
                remedy = 'Write a run in JSON as {"TOPIC": {"DOCUMENT": SCORE}}.'
                raise DataError.at(file.name, line, f"{topic[:40]!r} has no scores", remedy)
            for document, score in scores.items():
                hits[_packed(topic)].add(
                    _packed(document), _number(str(score), "score", file.name, line), line
                )


def _packed(identifier: str) -> bytes:
    return escape_id(identifier).encode("utf-8", "surrogatepass")


def _number(cell: str, what: str, source: str, line: int) -> float:
    try:
        return float(cell)
    except ValueError:
        fault, remedy = f"the {what} {cell[:40]!r} is not a number", _REMEDY
    try:
        if isinstance(value := comparable(cell, codes=False), int | float):  # as a spreadsheet spells it
            return float(value)
    except AmbiguousValueError:
        fault, remedy = f"the {what} {cell[:40]!r} can be read in two ways", "Write it with a decimal point."
    except OverflowError:
        pass
    raise DataError.at(source, line, fault, remedy)


def _check(topic: str, hits: _Hits, source: str) -> None:
    documents = hits.documents()
    if len(set(documents)) == len(documents) and hits.ids.isascii() and not np.isnan(hits.scores).any():
        return
    first: dict[str, int] = {}
    for document, score, line in zip(documents, hits.scores, hits.lines, strict=True):
        require_decoded(document, source, line)
        if math.isnan(score):
            raise DataError.at(source, line, "the score is not a number", _REMEDY)
        if document in first:
            fault = f"topic {topic!r} has document {document!r} here and on line {first[document]}"
            raise DataError.at(source, line, fault, "List a document once for each topic.")
        first[document] = line
