"""Topics: the queries of a test collection, in any of the forms that the field ships them in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from senseir.errors import DataError, UsageError, place
from senseir.formats.io.files import BLANKS, FilePath, InputFile, display_name, open_file, require_decoded
from senseir.formats.io.json_values import is_json, json_records
from senseir.formats.io.tables import read_table, without_units_and_totals
from senseir.formats.readers.smart import smart_records
from senseir.formats.records.columns import fold_name
from senseir.formats.topics.markup import Fields, record_tag, tagged_topics
from senseir.formats.trec.datasets import DEFAULT_TEXT, dataset_records, is_dataset
from senseir.formats.trec.ids import topic_number
from senseir.formats.trec.rows import COMMENT, sample_lines

Topics = dict[str, str]  # id -> query, in the order of the file
Placed = tuple[int, Fields]  # with its line

# Column names after `fold_name`, in order of preference.
_ID_NAMES = ("id", "queryid", "qid", "topicid", "questionid", "topicnumber", "number", "num", "no", "topic")
_QUERY_NAMES = ("query", "querytext", "text", "title", "question", "contents", "topic", "description", "desc")
_SYNONYMS = (
    ("title", "query", "querytext", "text"),
    ("description", "desc", "question"),
    ("narrative", "narr"),
    ("summary", "smry"),
    ("concepts", "con"),
    ("subtopics", "subtopic"),
)
_SMART = re.compile(r"(?im)^\.I[ \t]+\S+\s*^\.[A-Z]\s*$")
_SMART_FIELDS = {"T": "title", "W": "text", "A": "authors", "B": "source", "K": "keywords"}
_DELIMITED = re.compile(r'"?[^\s,;|]*[0-9][^\s,;|]*+ ?[,;|]|"[^"]*"[,;|\t]')
_TYPED = re.compile(r"([^\s:]*?[0-9][^\s:]*?)(?:[.)]?\s+|\s*:\s*|$)(.*)")  # "7 text", "7. text", "7:text"
_PRIORITY = re.compile(r"[0-9]+:[1-4]:")  # the Million Query track writes "20001:1:river otters"
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_LAST_BARE_MICROBLOG = 225  # from 2015 on, the judgments write "MB226" too
_READ_AS_COMMENT = "{} starts with #, so it was read as a comment."
_REMEDY = "Write each topic as an id, a tab and the query."


def read_topics(
    path: FilePath,
    fields: str | Sequence[str] | None = None,
    *,
    by_position: bool | None = None,
    notes: list[str] | None = None,
) -> Topics:
    """Return each topic's query, from a file, a BEIR folder or "irds:NAME".

    `fields` are joined to make the query, as in "title,description"; the default is the short form.
    `by_position` numbers the topics from 1 in place of their ids; None does so for Cranfield's file alone.
    `notes` receives what had to be interpreted.
    """
    source, notes = display_name(path), [] if notes is None else notes
    if is_dataset(path):
        placed = list(_from_records(dataset_records(path, "queries")))
        fields = fields or (DEFAULT_TEXT if all(DEFAULT_TEXT in topic for _, topic in placed) else None)
    else:
        with open_file(Path(path, "queries.jsonl") if Path(path).is_dir() else path) as file:
            placed = list(_from_file(_as_utf8(file, notes), by_position, notes))
    if not placed:
        raise DataError.at(source, None, "there are no topics", _REMEDY)
    wanted = _wanted(fields, {name for _, topic in placed for name in topic}, source)
    topics: Topics = {}
    lines: dict[str, int] = {}
    for position, (line, topic) in enumerate(placed, 1):
        id_name = next((name for name in _ID_NAMES if name in topic), "")
        identifier = str(position) if by_position else topic.pop(id_name, "").strip()
        if not identifier:
            remedy = "Give it one, or number the topics with --topic-ids position."
            raise DataError.at(source, line, "the topic has no id", remedy)
        if not wanted and topic.keys().isdisjoint(_QUERY_NAMES):
            fault = f"topic {identifier!r} has no query among its fields ({', '.join(topic)[:200]})"
            raise DataError.at(source, line, fault, "Add one, or name the field with --fields.")
        parts = (next(filter(None, map(topic.get, names)), "") for names in wanted or [_QUERY_NAMES])
        query = require_decoded(" ".join(" ".join(parts).split()), source, line)
        if topics.setdefault(require_decoded(identifier, source, line), query) != query:
            fault = f"topic {identifier!r} is also on line {lines[identifier]}, with another query"
            raise DataError.at(source, line, fault, "Give each topic its own id.")
        lines[identifier] = line
    return topics


def _as_utf8(file: InputFile, notes: list[str]) -> InputFile:
    """Return the file in UTF-8. Topics come from query logs, where one line may be in Latin-1 among UTF-8."""

    def decode(stray: re.Match[str]) -> str:
        return stray[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace")

    text = file.text(strict=False)
    if first := _STRAY_BYTES.search(text):
        line = text.count("\n", 0, first.start()) + 1
        notes.append(f"{place(file.name, line)}: bytes that are not UTF-8 were read as Latin-1.")
    return InputFile(file.name, _STRAY_BYTES.sub(decode, text).encode(), encoding="utf-8")


def _wanted(fields: str | Sequence[str] | None, present: set[str], source: str) -> list[tuple[str, ...]]:
    """Return the names to try for each field that was asked for."""
    asked = re.split(r"[,+]", fields if isinstance(fields, str) else ",".join(fields or ()))
    wanted = []
    for name in filter(None, map(fold_name, asked)):
        names = (name, *next((group for group in _SYNONYMS if name in group), ()))
        if present.isdisjoint(names):
            choices = ", ".join(sorted(present - {"id"}))[:300]
            raise UsageError(f"{source}: the topics have no field {name!r}. Choose from: {choices}.")
        wanted.append(names)
    return wanted


def _from_file(file: InputFile, by_position: bool | None, notes: list[str]) -> Iterable[Placed]:
    preview = file.preview().replace("\r", "\n")
    if is_json(file):
        return _from_records(json_records(file))
    if tag := record_tag(preview):
        placed = list(tagged_topics(file.text(), tag, file.name))
    elif _SMART.search(preview):
        placed = list(_smart_topics(file))
        if by_position is None and _is_cranfield([topic["id"] for _, topic in placed]):
            notes.append(
                f"{file.name}: the queries were numbered by position, as Cranfield's judgments are. "
                "To keep the .I numbers, use --topic-ids given."
            )
            for position, (_, topic) in enumerate(placed, 1):
                topic["id"] = str(position)
    else:
        return _from_lines(file, bool(by_position), notes)
    return (
        (line, {fold_name(name): text for name, text in topic.items()} | {"id": _judged_id(topic["id"])})
        for line, topic in placed
    )


def _smart_topics(file: InputFile) -> Iterator[Placed]:
    """A query's text starts with its title, where it has one."""
    for line, identifier, sections in smart_records(file, any_case=True):
        if identifier is not None:
            sections["W"] = sections.get("T", []) + sections.get("W", [])
            fields = {_SMART_FIELDS.get(name, name): " ".join(lines) for name, lines in sections.items()}
            yield line, fields | {"id": identifier}


def _judged_id(identifier: str) -> str:
    """Spell a topic's id as NIST's judgments do, since trec_eval compares the two as text."""
    number = topic_number(identifier)
    is_spelled_out = (
        identifier.upper().startswith("MB") and number.isdigit() and int(number) > _LAST_BARE_MICROBLOG
    )
    return identifier if is_spelled_out else number


def _is_cranfield(ids: list[str]) -> bool:
    """Tell Cranfield's numbering: three digits from 001, with gaps."""
    padded = all(re.fullmatch("[0-9]{3}", identifier) for identifier in ids)
    return padded and ids[:1] == ["001"] and int(ids[-1]) > len(ids)


def _from_records(records: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Placed]:
    for line, record in records:
        fields = {fold_name(name): value for name, value in record.items()}
        if fields.keys().isdisjoint((*_ID_NAMES, *_QUERY_NAMES)):  # {id: query} or {id: {field: text}}
            for identifier, value in record.items():
                named = value if isinstance(value, dict) else {"text": value}
                yield line, _texts(named) | {"id": identifier}
        else:
            metadata = fields.get("metadata")  # where BEIR keeps the other fields
            extra = _texts(metadata) if isinstance(metadata, dict) else {}
            own = _texts(record)
            if own.keys() & _QUERY_NAMES:  # the record's own query stays the default
                extra = {name: text for name, text in extra.items() if name not in _QUERY_NAMES[:3]}
            yield line, {name: text for name, text in extra.items() if name not in _ID_NAMES} | own


def _texts(record: dict[str, Any]) -> Fields:
    texts = {}
    for name, value in record.items():
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, str | int | float | None):
            texts[fold_name(name)] = "" if value is None else str(value)
    return texts


def _from_lines(file: InputFile, by_position: bool, notes: list[str]) -> Iterator[Placed]:
    sample = sample_lines(file)
    names = (*_ID_NAMES, *_QUERY_NAMES)
    has_header = any(_is_header(line, names, first=line == sample[0]) for line in sample[:10])
    tabs = sum("\t" in line for line in sample)
    if has_header or (tabs < len(sample) / 2 < sum(bool(_DELIMITED.match(line)) for line in sample)):
        yield from _from_table(file, names if has_header else (), notes)
        return
    started, has_priorities = False, all(map(_PRIORITY.match, sample))
    for number, line in _whole_lines(file, notes):
        if "\t" in line.rstrip() or re.fullmatch(r"\S+\t\s*", line):
            identifier, _, text = line.partition("\t")
            yield number, {"id": identifier.strip('" '), "text": _unquoted(text.strip())}
        elif by_position and not tabs:
            yield number, {"text": line}
        elif has_priorities and (prefix := _PRIORITY.match(line)):
            yield number, {"id": line.partition(":")[0], "text": line[prefix.end() :]}
        elif typed := _TYPED.fullmatch(line[:100]):
            yield number, {"id": typed[1], "text": line[typed.start(2) :]}
        elif tabs and not started:
            notes.append(f"{place(file.name, number)} was read as a title, not a topic.")
            continue
        else:
            remedy = f"{_REMEDY} For a plain list of queries, use --topic-ids position."
            raise DataError.at(file.name, number, "the line does not start with a topic id", remedy)
        started = True


def _whole_lines(file: InputFile, notes: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not empty or comments. A quoted query may go on over several."""
    start, parts, is_open = 0, [], False
    for number, line in file.filled_lines():
        line = line.lstrip(" ").rstrip("\n\x1a\0")
        if is_open and "\t" not in line:
            parts.append(line)
            is_open = line.count('"') % 2 == 0
        elif re.match(r"#[^\s#]+\t", line):
            notes.append(_READ_AS_COMMENT.format(place(file.name, number)))
        elif line.strip(BLANKS) and not line.startswith(COMMENT):
            if parts:
                yield start, " ".join(parts)
            start, parts, is_open = number, [line], '\t"' in line and line.count('"') % 2 == 1
    if parts:
        yield start, " ".join(parts)


def _is_header(line: str, names: Sequence[str], first: bool) -> bool:
    cells = [fold_name(cell) for cell in re.split(r"[\t,;|]", line)]
    known = sum(cell in names for cell in cells)
    return not re.search("[0-9]", cells[0]) and (known > 1 or (first and cells[0] in names))


def _from_table(file: InputFile, names: Sequence[str], notes: list[str]) -> Iterator[Placed]:
    table = read_table(file, names)
    header = [*map(fold_name, table.header or ("id", "text"))]
    for line, cells in without_units_and_totals(table.rows):
        if cells[0].startswith(COMMENT):
            if re.fullmatch(r"#[^\s#]+", cells[0]) and len(cells) > 1:
                notes.append(_READ_AS_COMMENT.format(place(file.name, line)))
            continue
        last = len(header) - 1
        if len(cells) > len(header):  # a query that was typed with commas and no quotes
            if header[last] not in _QUERY_NAMES:
                fault = f"the row has {len(cells)} cells, and the header {len(header)}"
                raise DataError.at(file.name, line, fault, f"Quote any cell that holds {table.separator!r}.")
            cells[last:] = [f"{table.separator} ".join(cells[last:])]
        yield line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _unquoted(text: str) -> str:
    """Undo the quoting that a spreadsheet gives a cell."""
    inside = text[1:-1]
    quoted = len(text) > 1 and text[0] == text[-1] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if quoted else text
