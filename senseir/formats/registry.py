"""The formats of documents: each one's reader and file suffixes."""

from typing import NamedTuple


class Format(NamedTuple):
    reader: str  # "module:function" inside senseir.formats; it is imported on first use
    suffixes: str


RECORD_FORMATS = {
    "jsonl": Format("readers.jsonl:read_jsonl", ".jsonl .ndjson .jsonlines"),
    "json": Format("readers.json_records:read_json", ".json"),
    "csv": Format("readers.tables:read_csv", ".csv .tsv .tab .psv"),
    "xlsx": Format("readers.xlsx:read_xlsx", ".xlsx .xlsm"),
    "parquet": Format("readers.parquet:read_parquet", ".parquet .pq"),
    "xml": Format("readers.xml_records:read_xml", ".xml .sgm .sgml .rss .atom .nxml"),
    "trec": Format("readers.trec:read_trec", ".trec .trectext .trecweb"),
    "smart": Format("readers.smart:read_smart", ""),
    "ris": Format("readers.references:read_references", ".ris .nbib"),
    "mbox": Format("prose.message:read_mbox", ".mbox .mbx"),
}
FORMATS = RECORD_FORMATS | {
    "text": Format("prose.plain:read_plain_text", ".txt .text .log .tex .org .adoc"),
    "rst": Format("prose.plain:read_restructured_text", ".rst .rest"),
    "markdown": Format("prose.markdown:read_markdown", ".md .markdown .mdx"),
    "html": Format("prose.html:read_html", ".html .htm .xhtml"),
    "docx": Format("prose.docx:read_docx", ".docx"),
    "pdf": Format("prose.pdf:read_pdf", ".pdf"),
    "epub": Format("prose.epub:read_epub", ".epub"),
    "ipynb": Format("prose.notebook:read_notebook", ".ipynb"),
    "eml": Format("prose.message:read_message", ".eml"),
}
FORMAT_OF_SUFFIX = {suffix: name for name, known in FORMATS.items() for suffix in known.suffixes.split()}
