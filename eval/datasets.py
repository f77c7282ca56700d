"""The collections of data_manifests/: found in SENSEIR_DATA, or else downloaded and converted."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from eval.cache import cache_path, completing
from eval.manifests import changed_files, download, manifest_names, miscounts, read_manifest
from senseir.formats.document import Document
from senseir.formats.io.files import read_lines
from senseir.formats.qrels import Qrels, read_qrels
from senseir.formats.sources.reading import read_documents
from senseir.formats.topics.reading import Topics, read_topics

THE_SEVEN = ("cranfield", "cisi", "medline", "cacm", "npl", "nfcorpus", "scifact")
AMBIGUOUS = ("homonyms", "ambient")
EVERYDAY = ("rules", "code", "chat", "products")
WIKI_ENTITIES, WIKI_QUESTIONS, PYTHON_DOCS = LARGE = ("wiki-entities", "wiki-questions", "python-docs")
PASSAGE_WORDS = 40


@dataclass(frozen=True)
class Collection:
    """A test collection. Its parts are read when first used."""

    name: str
    folder: Path
    split: str = "test"

    @property
    def corpus(self) -> Path:
        return wikipedia_passages() if self.name == WIKI_QUESTIONS else self.folder / "corpus.jsonl"

    @cached_property
    def documents(self) -> list[dict[str, str]]:
        """Each has "id", "title" and "text". Authors and keywords are left out."""
        return [{"id": one.id, "title": one.title, "text": one.text} for one in self.read()]

    def read(self) -> Iterator[Document]:
        """Yield the documents, with their headings if they have any."""
        if self.name == PYTHON_DOCS:
            site = Path(read_manifest(PYTHON_DOCS).settings["site"])
            return (page for page in read_documents(site) if page.id.endswith(".html"))
        records = wikipedia_articles() if self.name == WIKI_ENTITIES else read_records(self.corpus)
        return (Document(one["_id"], one.get("title", ""), one["text"], None, self.name) for one in records)

    @cached_property
    def ids(self) -> list[str]:
        return [document["id"] for document in self.documents]

    @cached_property
    def texts(self) -> list[str]:
        """Each document's title and text together, for engines that take one string."""
        return [f"{document['title']} {document['text']}".strip() for document in self.documents]

    @cached_property
    def qrels(self) -> Qrels:
        return read_qrels(self._file("qrels", "txt"))

    @cached_property
    def topics(self) -> Topics:
        """The topics that have judgments."""
        topics = read_topics(self._file("queries", "jsonl"))
        return {topic: query for topic, query in topics.items() if topic in self.qrels}

    def _file(self, stem: str, suffix: str) -> Path:
        return self.folder / (f"{stem}.{suffix}" if self.split == "test" else f"{stem}.{self.split}.{suffix}")


def load(name: str, split: str = "test") -> Collection:
    """Return a retrieval collection. nfcorpus and scifact also have the split "train"."""
    return Collection(name, folder(name), split)


def folder(name: str) -> Path:
    """Return the folder of any collection that has a manifest, downloading it if need be."""
    manifest = read_manifest(name)
    if (root := os.environ.get("SENSEIR_DATA")) and Path(root, manifest.place).is_dir():
        return Path(root, manifest.place)
    downloaded = cache_path("data", manifest.place)
    if not downloaded.is_dir():
        download(manifest, downloaded)
    return downloaded


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    """Yield the objects of a JSON Lines file, plain or compressed."""
    return (orjson.loads(line) for _, line in read_lines(path, "utf-8") if line)


def wikipedia_articles() -> Iterator[dict[str, Any]]:
    """Yield each article's "_id", "title" and "text"."""
    for shard in sorted(folder("wikipedia").glob("articles-*.jsonl.xz")):
        yield from read_records(shard)


def wikipedia_passages() -> Path:
    """Return a JSON Lines file of the articles cut into passages, making it on first use."""
    path = cache_path("wikipedia", "passages.jsonl")
    if not path.exists():
        with completing(path) as partial, partial.open("wb") as file:
            for article in wikipedia_articles():
                for number, text in enumerate(cut_into_passages(article["text"])):
                    passage = {"_id": f"{article['_id']}-{number}", "title": article["title"], "text": text}
                    file.write(orjson.dumps(passage, option=orjson.OPT_APPEND_NEWLINE))
    return path


def cut_into_passages(article: str) -> list[str]:
    """Return passages of whole paragraphs. Each but the last has at least PASSAGE_WORDS words."""
    passages: list[str] = []
    for paragraph in article.split("\n"):
        if not paragraph.strip():
            continue
        if passages and len(passages[-1].split(maxsplit=PASSAGE_WORDS)) < PASSAGE_WORDS:
            passages[-1] += f" {paragraph}"
        else:
            passages.append(paragraph)
    return passages


def timing_queries() -> list[str]:
    """Return the queries that go with the Wikipedia passages. They have no judgments."""
    return list(read_topics(folder("wikipedia") / "timing-queries.tsv").values())


def main(names: list[str]) -> None:
    """Find or fetch collections, and say whether each is the copy that the published figures come from."""
    for name in names or manifest_names():
        manifest, found = read_manifest(name), folder(name)
        if changed_files(manifest, found):
            verdict = "; ".join(miscounts(manifest, found)) or "the same counts, in other bytes"
        else:
            verdict = "the measured copy"
        print(f"{name}: {verdict} ({found})")


if __name__ == "__main__":
    main(sys.argv[1:])
