"""Which format a file is in, from its name and its first bytes."""

import io
import re

import orjson

from senseir.formats.io.files import BLANKS, InputFile
from senseir.formats.io.json_values import is_json, without_leading_comments
from senseir.formats.io.tables import read_table
from senseir.formats.records.columns import fold_name, known_names, layout_of
from senseir.formats.records.options import ReadContext, ReadOptions
from senseir.formats.records.survey import is_record

_SUFFIXES = {
    "jsonl": ".jsonl .ndjson .jsonlines",
    "json": ".json",
    "csv": ".csv .tsv .tab .psv",
    "xlsx": ".xlsx .xlsm",
    "parquet": ".parquet .pq",
    "xml": ".xml .sgm .sgml .rss .atom .nxml",
    "ris": ".ris .nbib",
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
RECORD_FORMATS = ("jsonl", "json", "csv", "xlsx", "parquet", "xml", "trec", "smart", "ris", "mbox")

_TREC = re.compile(r"(?:<[^<>]*+>\s*+)*?<doc(?:\s[^<>]*\b(?:id|docno)\s*=|[\s>].*?<docno)", re.I | re.DOTALL)
_SMART = re.compile(r"\.I\s+\S+\s*\n\.[A-Z]\s")
_HTML = re.compile(r"(?:<[!?][^<>]*+>\s*+)*?<(?:!doctype\s+)?html", re.IGNORECASE)
_XML = re.compile(r"<\?xml\s|<!doctype\s|<(?:rss|feed|reuters|pubmedarticle(?:set)?)[\s>]", re.IGNORECASE)
# Some providers put a few lines about themselves before the first reference.
_REFERENCES = re.compile(
    r"(?:.*+\n){0,30}?(?:(?:TY {1,2}- +\w[\w ]{1,30}|PMID- \d+) *\n+[A-Z][A-Z0-9]{1,3} {0,2}- "
    r"|Record #\d+ of \d+\s+[A-Z]{2}: )|(?:FN .*+\s+VR .*+\s+)?PT [A-Z] *\n[A-Z]{2} "
)
_HEADERS = r"(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+){2,}+"
_MBOX = re.compile(rf"From \S.*+\n{_HEADERS}")
_MESSAGE = re.compile(_HEADERS)
# A person may type From, To and Subject at the top of a memo, but not these.
_MAIL_HEADER = re.compile(r"^(?:message-id|received|mime-version|return-path):", re.IGNORECASE | re.MULTILINE)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_ARRAY = re.compile(r"\[\s*[{\]#/]")
_OPEN_OBJECT = re.compile(r"\{[ \t]*[\r\n]|\{[^\r\n]*[\[{,][ \t]*[\r\n]+[ \t]+[\"{]")


def detect_format(file: InputFile, suffix: str, context: ReadContext) -> str | None:
    """Return one of FORMATS, or None. `suffix` is as `format_suffix` gives it."""
    named = FORMAT_OF_SUFFIX.get(suffix)
    if named not in (None, "text", "json", "jsonl", "xml"):
        return named
    if file.head.startswith((b"%PDF-", b"PAR1")) and not named:
        return "pdf" if file.head.startswith(b"%") else "parquet"
    start = file.preview().lstrip(BLANKS)
    is_binary = len(_CONTROLS.findall(start, 0, 2000)) > 2 + min(len(start), 2000) // 50
    if is_binary and (context.in_folder or named not in ("json", "jsonl")):
        return None
    if named == "jsonl":
        start = without_leading_comments(start)
        return "json" if _ARRAY.match(start) or _OPEN_OBJECT.match(start) else "jsonl"
    if named == "json":
        return _json_kind(start, context.options)
    kind = _collection_kind(start.replace("\r\n", "\n").replace("\r", "\n"))
    # XML may call its records <doc> too. TREC's have a DOCNO, or no root element around them.
    is_xml = (named == "xml" or start.startswith("<?xml")) and not re.search(r"(?i)^<doc\s|<docno", start)
    if kind and not (kind == "trec" and is_xml):
        return kind
    if named == "xml" or kind:
        return "html" if _HTML.match(start) else "xml"
    has_no_suffix = not suffix[1:] or suffix[1:].isdigit()
    if context.in_folder and (named or not has_no_suffix or not start):
        return named
    # A note may start with a heading or a fence and go on with an example, so here no comment may lead.
    if start.startswith(("{", "[")) and is_json(file):
        return _json_kind(start, context.options)
    if not named and (_HTML.match(start) or _XML.match(start)):
        return "html" if _HTML.match(start) else "xml"
    if not context.in_folder and _is_table(start, context.options):
        return "csv"
    return "text" if named or has_no_suffix else None


def _collection_kind(start: str) -> str | None:
    """Tell the formats that come under any name, and whose first lines leave no doubt."""
    if _TREC.match(start):
        return "trec"
    if _SMART.match(start):
        return "smart"
    if _REFERENCES.match(start):
        return "ris"
    if start.startswith("PT\tAU\t"):  # Web of Science's table
        return "csv"
    if _MBOX.match(start):
        return "mbox"
    return "eml" if (headers := _MESSAGE.match(start)) and _MAIL_HEADER.search(headers[0]) else None


def _json_kind(start: str, options: ReadOptions) -> str:
    """Choose the faster line reader where the first line is a whole record."""
    try:
        record = orjson.loads(re.split(r"[\r\n]", without_leading_comments(start), maxsplit=1)[0])
    except orjson.JSONDecodeError:
        return "json"
    return "jsonl" if isinstance(record, dict) and is_record(record, options) else "json"


def _is_table(start: str, options: ReadOptions) -> bool:
    """Tell a header with known names, or MS MARCO's rows, from prose."""
    sample = InputFile("", start.encode(), io.BytesIO(), "utf-8")
    table = read_table(sample, known_names(options), lambda _: None)
    if table.header is None:
        lines = [line for line in start.splitlines() if line.strip()]
        rows = [
            re.match(r"\S*\d\S*\t", line) for line in (lines[:-1] if len(start) > 8000 else lines) or lines
        ]
        return bool(rows) and all(rows)
    known = set(map(fold_name, table.header)) & set(map(fold_name, known_names(options)))
    if options.id_column or options.text_columns:
        return True
    if len(known) < 2:
        return is_record(dict.fromkeys(table.header), options) and len(table.header) > 1
    widths = [len(cells) for _, cells in table.rows]
    has_id = layout_of(tuple(table.header), options).id is not None
    return has_id or 2 * widths.count(len(table.header)) > len(widths)
