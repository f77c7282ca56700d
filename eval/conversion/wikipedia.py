"""The converters for Wikipedia articles, from WikiExtractor's output, and for the queries on them."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from unicodedata import normalize
from zlib import crc32

from eval.conversion import find, write_judged_topics, write_lines, write_records
from eval.datasets import read_records, wikipedia_articles, wikipedia_passages
from senseir.formats.io.files import read_lines, read_text
from senseir.formats.qrels import Qrels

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


def entities(raw: Path, out: Path) -> None:
    """Judge articles by DBpedia-Entity's judgments of the entities that have their titles."""
    ids = {article["title"].replace(" ", "_"): article["_id"] for article in wikipedia_articles()}
    qrels: Qrels = defaultdict(dict)
    for _, line in read_lines(find(raw, "qrels-v2.txt"), "utf-8"):
        topic, _, entity, grade = line.split()
        if name := ids.get(entity.removeprefix("<dbpedia:").removesuffix(">")):
            qrels[topic][name] = int(grade)
    queries = dict(line.split("\t") for _, line in read_lines(find(raw, "queries-v2.txt"), "utf-8"))
    kept = [topic for topic in queries if any(qrels[topic].values()) and crc32(topic.encode()) % 2 == 0]
    write_judged_topics(out, {t: queries[t] for t in kept}, {topic: qrels[topic] for topic in kept})


def _plain_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", normalize("NFKD", text).encode("ascii", "ignore").decode().lower())


class AnswerFinder:
    """Finds the questions whose answers a text holds as whole words, without accents, case or punctuation."""

    def __init__(self, answers: Mapping[str, Iterable[str]]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for topic, texts in answers.items():
            for words in filter(None, map(_plain_words, texts)):
                self._by_first_word[words[0]].append((words, topic))

    def answered_by(self, text: str) -> set[str]:
        words = _plain_words(text)
        return {
            topic
            for place, word in enumerate(words)
            for answer, topic in self._by_first_word.get(word, ())
            if words[place : place + len(answer)] == answer
        }


def questions(raw: Path, out: Path, most_passages: int) -> None:
    """A passage is relevant if it holds an answer. An answer in very many passages is there by chance."""
    asked = {f"nq{n}": record for n, record in enumerate(read_records(find(raw, "NQ-open.dev.jsonl")))}
    finder = AnswerFinder({topic: record["answer"] for topic, record in asked.items()})
    found: Qrels = {topic: {} for topic in asked}
    for passage in read_records(wikipedia_passages()):
        for topic in finder.answered_by(passage["text"]):
            found[topic][passage["_id"]] = 1
    qrels = {topic: passages for topic, passages in found.items() if 0 < len(passages) <= most_passages}
    write_judged_topics(out, {}, qrels)
    records = ({"_id": t, "text": asked[t]["question"], "answers": asked[t]["answer"]} for t in qrels)
    write_records(out / "queries.jsonl", records)
