"""Two collections that are made here, with kinds of query that the seven lack."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

import orjson

from eval.cache import cache_path, completing
from eval.datasets import Collection, cut_into_passages, load, wikipedia_articles
from senseir.demo.docstrings import collect_docstrings

DOCSTRINGS, XQUAD_IN_WIKIPEDIA = GUARDS = ("docstrings", "xquad-wiki")

_ARTICLES = 1_200


def _write(
    folder: Path, documents: Iterable[Mapping[str, str]], topics: Mapping[str, str],
    qrels: Mapping[str, Mapping[str, int]],
) -> None:  # fmt: skip
    records = {
        "corpus": [{"_id": row["id"], "title": row["title"], "text": row["text"]} for row in documents],
        "queries": [{"_id": topic, "text": text} for topic, text in topics.items()],
    }
    folder.mkdir()
    for name, rows in records.items():
        (folder / f"{name}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    lines = (f"{topic} 0 {name} {grade}\n" for topic, row in qrels.items() for name, grade in row.items())
    (folder / "qrels.txt").write_text("".join(lines), encoding="utf-8")


def _write_xquad_in_wikipedia(folder: Path) -> None:
    """Questions with one right answer, in a collection on every subject. Articles that it quotes stay out."""
    xquad = load("xquad-en")
    quoted = {name.rpartition("-")[0].replace("_", " ") for name in xquad.ids}
    others = [
        {"id": f"{article['_id']}-{number}", "title": "", "text": text}
        for article in islice(wikipedia_articles(), _ARTICLES)
        if article["title"] not in quoted
        for number, text in enumerate(cut_into_passages(article["text"]))
    ]
    _write(folder, xquad.documents + others, xquad.topics, xquad.qrels)


def load_any(name: str) -> Collection:
    """Return a collection of data_manifests/, or one of the GUARDS."""
    if name not in GUARDS:
        return load(name)
    folder = cache_path("guards", name)
    if not folder.exists():
        with completing(folder) as partial:
            if name == DOCSTRINGS:
                found = collect_docstrings()
                _write(partial, found.documents, found.topics, found.qrels)
            else:
                _write_xquad_in_wikipedia(partial)
    return Collection(name, folder)
