"""Which format a file is in, from its name and its first bytes."""

import io
import re

import orjson

from senseir.formats.io.files import InputFile
from senseir.formats.io.tables import read_table
from senseir.formats.readers.jsonl import BLANKS
from senseir.formats.records.columns import RecordError, known_names, layout_of, lift_nested
from senseir.formats.records.options import ReadContext, ReadOptions

_SUFFIXES = {
    "jsonl": ".jsonl .ndjson .jsonlines",
    "json": ".json",
    "csv": ".csv .tsv .tab .psv",
    "parquet": ".parquet .pq",
    "trec": ".trec .trectext .trecweb",
    "text": ".txt .text .log .tex .org .adoc",
    "rst": ".rst .rest",
    "markdown": ".md .markdown .mdx",
    "html": ".html .htm .xhtml",
    "docx": ".docx",
    "pdf": ".pdf",
    "epub": ".epub",
    "ipynb": ".ipynb",
    "eml": ".eml",
    "mbox": ".mbox .mbx",
}
FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
RECORD_FORMATS = (
    "jsonl",
    "json",
    "csv",
    "parquet",
    "trec",
    "smart",
    "mbox",
)

_TREC = re.compile(r"(?:<[^<>]*+>\s*+)*?<doc(?:\s[^<>]*\b(?:id|docno)\s*=|[\s>].*?<docno)", re.I | re.DOTALL)
_SMART = re.compile(r"\.I\s+\S+\s*\n\.[A-Z]\s")
_HTML = re.compile(r"(?:<[!?][^<>]*+>\s*+)*?<(?:!doctype\s+)?html", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_OPEN_OBJECT = re.compile(r"\{[ \t]*[\r\n]|\{[^\r\n]*[\[{,][ \t]*[\r\n]+[ \t]+[\"{]")


def detect_format(file: InputFile, suffix: str, context: ReadContext) -> str | None:
    """Return one of FORMATS, or None. `suffix` is as `format_suffix` gives it."""
    named = FORMAT_OF_SUFFIX.get(suffix)
    if named not in (None, "text", "json", "jsonl"):
        return named
    if file.head.startswith((b"%PDF-", b"PAR1")) and not named:
        return "pdf" if file.head.startswith(b"%") else "parquet"
    start = file.preview().lstrip(BLANKS)
    if named == "jsonl":
        return "json" if re.match(r"\[\s*[{\]]", start) or _OPEN_OBJECT.match(start) else "jsonl"
    if named == "json":
        return _json_kind(start, context.options)
    if len(_CONTROLS.findall(start[:2000])) > 2 + len(start[:2000]) // 50:
        return None
    if _TREC.match(start):
        return "trec"
    if _SMART.match(start.replace("\r", "\n")):
        return "smart"
    has_no_suffix = not suffix[1:] or suffix[1:].isdigit()
    if context.in_folder and (named or not has_no_suffix or not start):
        return named
    if re.match(r'(?:\[\s*)?\{\s*"', start):
        return _json_kind(start, context.options)
    if not named and _HTML.match(start):
        return "html"
    if not context.in_folder and _is_table(start, context.options):
        return "csv"
    return "text" if named or has_no_suffix else None


def _json_kind(start: str, options: ReadOptions) -> str:
    """Choose the faster line reader where the first line is a whole record."""
    try:
        record = orjson.loads(re.split(r"[\r\n]", start, maxsplit=1)[0])
        layout_of(tuple(lift_nested(record, options)) if isinstance(record, dict) else (), options)
    except (orjson.JSONDecodeError, RecordError):
        return "json"
    return "jsonl"


def _is_table(start: str, options: ReadOptions) -> bool:
    """Tell a header with an id and a text, or MS MARCO's rows, from prose."""
    sample = InputFile("", start.encode(), io.BytesIO(), "utf-8")
    table = read_table(sample, known_names(options), lambda _: None)
    if table.header is None:
        lines = [line for line in start.splitlines() if line.strip()]
        rows = [
            re.match(r"\S*\d\S*\t", line) for line in (lines[:-1] if len(start) > 8000 else lines) or lines
        ]
        return bool(rows) and all(rows)
    try:
        layout_of(tuple(table.header), options)
    except RecordError:
        return bool(options.id_column or options.text_columns)
    return True
