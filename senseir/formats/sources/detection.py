"""Which format a file is in, from its name and its first bytes."""

import re

import orjson

from senseir.formats.io.files import BLANKS, InputFile
from senseir.formats.io.json_values import is_json, without_leading_comments
from senseir.formats.io.tables import read_table
from senseir.formats.records.columns import fold_name, known_names, roles_of
from senseir.formats.records.options import ReadContext, ReadOptions
from senseir.formats.records.survey import is_record
from senseir.formats.registry import FORMAT_OF_SUFFIX

_HEADER = r"(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)"
# The formats that come under any file name, and whose first lines leave no doubt.
_SIGNATURES = {
    "trec": r"(?is:(?:<[^<>]*+>\s*+)*?<doc(?:\s[^<>]*\b(?:id|docno)\s*=|[\s>].*?<docno))",
    "smart": r"\.I\s+\S+\s*\n\.[A-Z]\s",
    # Some providers put a few lines about themselves before the first reference.
    "ris": r"(?:.*+\n){0,30}?(?:(?:TY {1,2}- +\w[\w ]{1,30}|PMID- \d+) *\n+[A-Z][A-Z0-9]{1,3} {0,2}- "
    r"|Record #\d+ of \d+\s+[A-Z]{2}: )|(?:FN .*+\s+VR .*+\s+)?PT [A-Z] *\n[A-Z]{2} ",
    "csv": r"PT\tAU\t",  # Web of Science's table
    "mbox": rf"From \S.*+\n{_HEADER}{{2}}",
    # A person may type From, To and Subject at the top of a memo, but not these.
    "eml": rf"(?={_HEADER}{{2}}){_HEADER}*?(?i:message-id|received|mime-version|return-path):.*+\n",
}
_SIGNATURE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SIGNATURES.items()))
_HTML = re.compile(r"(?:<[!?][^<>]*+>\s*+)*?<(?:!doctype\s+)?html", re.IGNORECASE)
_XML = re.compile(r"<\?xml\s|<!doctype\s|<(?:rss|feed|reuters|pubmedarticle(?:set)?)[\s>]", re.IGNORECASE)
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1A)])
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
    if _is_binary(start[:2000]) and (context.in_folder or named not in ("json", "jsonl")):
        return None
    if named == "jsonl":
        start = without_leading_comments(start)
        return "json" if _ARRAY.match(start) or _OPEN_OBJECT.match(start) else "jsonl"
    if named == "json":
        return _json_kind(start, context.options)
    signature = _SIGNATURE.match(start.replace("\r\n", "\n").replace("\r", "\n") if "\r" in start else start)
    kind = signature.lastgroup if signature else None
    # XML may call its records <doc> too. TREC's have a DOCNO, or no root element around them.
    is_xml = (named == "xml" or start.startswith("<?xml")) and not re.search(r"(?i)^<doc\s|<docno", start)
    if kind and not (kind == "trec" and is_xml):
        return kind
    if named == "xml" or kind:
        return "html" if _HTML.match(start) else "xml"
    has_no_suffix = not suffix[1:] or suffix[1:].isdigit()
    if context.in_folder and (named or not has_no_suffix or not start):
        return named
    # Without a JSON suffix, a leading "#" or fence is more likely prose with an example than a comment.
    if start.startswith(("{", "[")) and is_json(file):
        return _json_kind(start, context.options)
    if not named and (_HTML.match(start) or _XML.match(start)):
        return "html" if _HTML.match(start) else "xml"
    if not context.in_folder and _is_table(start, context.options):
        return "csv"
    return "text" if named or has_no_suffix else None


def _is_binary(start: str) -> bool:
    """Tell whether over 2% of the characters are controls, or could not be decoded."""
    encoded = start.encode(errors="replace")
    return (
        len(encoded) - len(encoded.translate(None, _CONTROLS)) + start.count("\ufffd") > 2 + len(start) // 50
    )


def _json_kind(start: str, options: ReadOptions) -> str:
    """Choose the faster line reader where the first line is a whole record."""
    try:
        record = orjson.loads(re.split(r"[\r\n]", without_leading_comments(start), maxsplit=1)[0])
    except orjson.JSONDecodeError:
        return "json"
    return "jsonl" if isinstance(record, dict) and is_record(record, options) else "json"


def _is_table(start: str, options: ReadOptions) -> bool:
    """Tell a header with known names, or MS MARCO's rows, from prose."""
    sample = InputFile("", start.encode(), encoding="utf-8")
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
    has_id = roles_of(tuple(table.header), options).id is not None
    return has_id or 2 * widths.count(len(table.header)) > len(widths)
