"""The converter for Wikipedia articles, from WikiExtractor's output, and for the queries that time them."""

import html
import re
from itertools import islice
from pathlib import Path

from eval.conversion import find, write_lines, write_records
from senseir.formats.io.files import read_lines, read_text

_ARTICLE = re.compile(r'(?s)<doc id="([0-9]+)"[^\n]* title="([^\n]*)">\n(.*?)</doc>')


def articles(raw: Path, out: Path, last_page: int, fewest_words: int, queries: int) -> None:
    pages = {}
    for path in raw.rglob("text/*/wiki_*"):
        for page, title, body in _ARTICLE.findall(read_text(path, "utf-8")):
            text = html.unescape(body.partition("\n")[2]).strip()  # the first line repeats the title
            if int(page) <= last_page and len(text.split()) >= fewest_words:
                pages[int(page)] = {"_id": f"wiki-{page}", "title": html.unescape(title), "text": text}
    write_records(out / "articles-0.jsonl.xz", (pages[page] for page in sorted(pages)))
    listed = read_lines(find(raw, "queries.dev.tsv"), "utf-8")
    write_lines(out / "timing-queries.tsv", (line for _, line in islice(listed, queries)))
