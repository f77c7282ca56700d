"""Relevance judgments: TREC's four columns, BEIR's three, SMART's, JSON, and ir_datasets."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, InputFile, open_file
from senseir.formats.io.json_values import is_json, json_records
from senseir.formats.io.tables import Row
from senseir.formats.records.columns import fold_name
from senseir.formats.trec.datasets import dataset_records, is_dataset
from senseir.formats.trec.ids import plain_number, unescape_id
from senseir.formats.trec.rows import DOCUMENT_NAMES, TOPIC_NAMES, column, read_rows

Qrels = dict[str, dict[str, int]]  # topic -> document -> grade

MAX_GRADE = 1000  # trec_eval allocates a counter for every grade up to the highest

_GRADE_NAMES = ("relevance", "rel", "grade", "label", "judgment", "judgement", "score", "relevant")
_SUBTOPIC_NAMES = ("subtopicid", "subtopic", "iteration", "iter", "q0")
_NAMES = (*TOPIC_NAMES, *DOCUMENT_NAMES, *_GRADE_NAMES, *_SUBTOPIC_NAMES)
_CRANFIELD_GRADES = {1: 4, 2: 3, 3: 2, 4: 1, 5: 0, -1: 0}
_REMEDY = "Write each judgment as: TOPIC 0 DOCUMENT GRADE."


class Judgment(NamedTuple):
    topic: str
    document: str
    grade: int
    subtopic: str = "0"  # TREC's "iteration" column


def read_qrels(path: FilePath, notes: list[str] | None = None) -> Qrels:
    """Return each topic's grades by document. `notes` receives what had to be interpreted."""
    return as_qrels(read_judgments(path, notes))


def as_qrels(judgments: Iterable[Judgment]) -> Qrels:
    """Group judgments by topic. A document that was judged for several subtopics gets its best grade."""
    qrels: Qrels = {}
    for topic, document, grade, _ in judgments:
        grades = qrels.setdefault(topic, {})
        grades[document] = max(grade, grades.get(document, grade))
    return qrels


def read_judgments(path: FilePath, notes: list[str] | None = None) -> list[Judgment]:
    """Return the judgments with their subtopics, from a file, a BEIR folder or "irds:NAME"."""
    if is_dataset(path):
        return _distinct(_from_records(dataset_records(path, "qrels"), str(path)), str(path))
    if Path(path).is_dir():
        path = Path(path, "qrels", "test.tsv")
    with open_file(path) as file:
        if is_json(file):
            return _distinct(_from_records(json_records(file), file.name), file.name)
        return _distinct(_from_rows(file, [] if notes is None else notes), file.name)


def _distinct(placed: Iterable[tuple[int, Judgment]], source: str) -> list[Judgment]:
    """Return each judgment once, or raise DataError if one is incomplete or two disagree."""
    first: dict[tuple[str, str, str], tuple[int, Judgment]] = {}
    for line, judgment in placed:
        if not judgment.topic or not judgment.document:
            raise DataError.at(source, line, "the topic or the document is missing", _REMEDY)
        key = judgment.topic, judgment.document, judgment.subtopic
        first_line, earlier = first.setdefault(key, (line, judgment))
        if earlier.grade != judgment.grade:
            fault = (
                f"document {judgment.document!r} has grade {judgment.grade} for topic {judgment.topic!r}, "
                f"but grade {earlier.grade} on line {first_line}"
            )
            raise DataError.at(source, line, fault, "Keep one of the two.")
    if not first:
        raise DataError.at(source, None, "there are no judgments", _REMEDY)
    return [judgment for _, judgment in first.values()]


def _from_records(
    records: Iterable[tuple[int, dict[str, Any]]], source: str
) -> Iterator[tuple[int, Judgment]]:
    for line, record in records:
        if all(isinstance(grades, dict) for grades in record.values()):  # {topic: {document: grade}}
            for topic, grades in record.items():
                for document, grade in grades.items():
                    yield line, Judgment(topic, document, _grade(str(grade), source, line))
        else:
            cells = ["" if value is None else str(value) for value in record.values()]
            yield from _by_header([*map(fold_name, record)], [(line, cells)], source)


def _from_rows(file: InputFile, notes: list[str]) -> Iterable[tuple[int, Judgment]]:
    header, lazy_rows = read_rows(file, _NAMES)
    if header is not None:
        return _by_header(header, lazy_rows, file.name)
    rows = list(lazy_rows)
    widths = [len(cells) for _, cells in rows]
    width = max(sorted(set(widths), reverse=True), key=widths.count, default=4)
    for line, cells in rows:
        if len(cells) != width or not 2 <= width <= 4:
            fault = f"the line has {len(cells)} columns"
            fault += ", as a run has" if len(cells) == 6 else f", not {width if 2 <= width <= 4 else 4}"
            raise DataError.at(file.name, line, fault, _REMEDY)
    if width == 4 and _is_smart(rows):
        return ((line, Judgment(plain_number(cells[0]), plain_number(cells[1]), 1)) for line, cells in rows)
    if width == 3 and all(cells[1].upper() in ("0", "Q0") for _, cells in rows):
        raise DataError.at(file.name, rows[0][0], "the grade is missing", _REMEDY)
    header = ["topic", "iteration", "doc", "grade"] if width == 4 else ["topic", "doc", "grade"][:width]
    placed = list(_by_header(header, rows, file.name))
    if width == 3 and _is_cranfield(file.name, {judgment.grade for _, judgment in placed}):
        notes.append(f"{file.name} has Cranfield's codes: 1 to 4 were read as grades 4 to 1, and -1 as 0.")
        return ((line, one._replace(grade=_CRANFIELD_GRADES[one.grade])) for line, one in placed)
    return placed


def _by_header(header: list[str], rows: Iterable[Row], source: str) -> Iterator[tuple[int, Judgment]]:
    topic, document = column(header, TOPIC_NAMES), column(header, (*DOCUMENT_NAMES, "id"))
    grade, subtopic = column(header, _GRADE_NAMES), column(header, _SUBTOPIC_NAMES)
    for line, cells in rows:
        if topic is None or document is None or (grade is None and len(header) > 2):
            fault = f"the columns {', '.join(header)[:200]} do not name a topic, a document and a grade"
            raise DataError.at(source, line, fault, "Name them query-id, corpus-id and score.")
        if not max(topic, document, grade or 0) < len(cells) <= len(header):
            fault = f"the line has {len(cells)} columns, not {len(header)}"
            raise DataError.at(source, line, fault, "Fill in each column, and put tabs between them.")
        judgment = Judgment(
            unescape_id(cells[topic]),
            unescape_id(cells[document]),
            1 if grade is None else _grade(cells[grade], source, line),
            "0" if subtopic is None or subtopic >= len(cells) else cells[subtopic].upper().removeprefix("Q"),
        )
        yield line, judgment


def _grade(cell: str, source: str, line: int) -> int:
    with suppress(ValueError):
        grade = float(re.sub(r"^L|,0{1,2}$", "", cell))  # NTCIR writes L2, and spreadsheets 1,0
        if grade.is_integer() and abs(grade) <= MAX_GRADE:
            return int(grade)
    if cell.lower() in ("true", "false", "yes", "no"):
        return int(cell.lower() in ("true", "yes"))
    fault = f"the grade {cell[:40]!r} is not a whole number from -{MAX_GRADE} to {MAX_GRADE}"
    raise DataError.at(source, line, fault, "Write 0 for not relevant, and 1 or more for relevant.")


def _is_smart(rows: list[Row]) -> bool:
    """Tell SMART's "TOPIC DOCUMENT 0 0.0", in which each line is a relevant pair."""
    return all(
        plain_number(cells[2]) == plain_number(cells[3]) == "0" and cells[1].upper() not in ("0", "Q0")
        for _, cells in rows
    )


def _is_cranfield(name: str, codes: set[int]) -> bool:
    """Tell Cleverdon's scale, which has -1 in place of 0 and counts down from the best."""
    named = name.lower().rpartition(os.sep)[2].startswith("cranqrel")
    return codes <= _CRANFIELD_GRADES.keys() and (named or (-1 in codes and max(codes) > 1))
