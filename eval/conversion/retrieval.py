"""Converters for the test collections."""

import html
import random
import re
from collections import defaultdict
from pathlib import Path

import orjson

from eval.conversion import find, tidy, write_corpus, write_judged_topics, write_lines, write_records
from eval.datasets import folder, read_records
from senseir.formats.io.files import read_text
from senseir.formats.qrels import Qrels, read_qrels
from senseir.formats.sources.reading import read_documents
from senseir.formats.topics.reading import read_topics


def smart(raw: Path, out: Path, documents: str, queries: str, qrels: str) -> None:
    write_corpus(out, ((one.id, one.title, one.text) for one in read_documents(find(raw, documents))))
    topics = {key: query for key, query in read_topics(find(raw, queries)).items() if query}
    write_judged_topics(out, topics, read_qrels(find(raw, qrels)))


def npl(raw: Path, out: Path) -> None:
    def records(name: str) -> dict[str, str]:
        """Each is a number, some lines, and a slash on a line of its own."""
        parts = (part.split() for part in re.split(r"(?m)^\s*/\s*$", read_text(find(raw, name))))
        return {words[0]: " ".join(words[1:]) for words in parts if words}

    write_corpus(out, ((key, "", text) for key, text in records("doc-text").items()))
    qrels = {topic: dict.fromkeys(listed.split(), 1) for topic, listed in records("rlv-ass").items()}
    write_judged_topics(out, records("query-text"), qrels)


def beir(raw: Path, out: Path) -> None:
    write_corpus(
        out, ((one["_id"], one["title"], one["text"]) for one in read_records(find(raw, "corpus.jsonl")))
    )
    topics = read_topics(find(raw, "queries.jsonl"))
    for split in ("test", "train"):
        qrels = read_qrels(find(raw, f"qrels/{split}.tsv"))
        write_judged_topics(out, {key: topics[key] for key in qrels}, qrels, split)


def xquad(raw: Path, out: Path) -> None:
    """Each question's one relevant document is the paragraph that it was asked about."""
    paragraphs = {
        f"{article['title']}-{number}": paragraph
        for article in orjson.loads(find(raw, "xquad.*.json").read_bytes())["data"]
        for number, paragraph in enumerate(article["paragraphs"])
    }
    write_corpus(out, ((key, "", paragraph["context"]) for key, paragraph in paragraphs.items()))
    asked = [(question, key) for key, paragraph in paragraphs.items() for question in paragraph["qas"]]
    topics = {question["id"]: question["question"] for question, _ in asked}
    write_judged_topics(out, topics, {question["id"]: {key: 1} for question, key in asked})


def ambient(raw: Path, out: Path, last_topic: int, fewest_results: int) -> None:
    def rows(name: str) -> list[list[str]]:
        cells = (line.split("\t") for line in read_text(find(raw, name), "utf-8").split("\n")[1:] if line)
        return [[*map(_plain, row)] for row in cells if int(row[0].partition(".")[0]) <= last_topic]

    write_corpus(out, ((key, title, snippet) for key, _, title, snippet in rows("results.txt")))
    subtopics, judged = dict(rows("subTopics.txt")), rows("STRel.txt")
    bare = [{"_id": topic, "text": word, "subtopics": {}} for topic, word in rows("topics.txt")]
    for record in bare:
        parts = ((key.split("."), text) for key, text in subtopics.items())
        record["subtopics"] = {number: text for (topic, number), text in parts if topic == record["_id"]}
    write_records(out / "diversity-topics.jsonl", bare)
    write_lines(
        out / "diversity-qrels.txt", (f"{key.replace('.', ' ')} {result} 1" for key, result in judged)
    )
    qrels: Qrels = defaultdict(dict)
    for key, result in judged:
        qrels[key.replace(".", "-")][result] = 1
    qrels = {key: results for key, results in qrels.items() if len(results) >= fewest_results}
    write_judged_topics(out, {key: subtopics[key.replace("-", ".")] for key in qrels}, qrels)


def homonyms(raw: Path, out: Path, most_per_sense: int, queries: dict[str, str]) -> None:
    """Sample CoarseWSD-20's sentences. A query's relevant sentences are those labelled with its sense."""
    sentences = defaultdict(list)
    for instance in read_records(folder("coarsewsd20") / "instances.jsonl.gz"):
        sentences[instance["sense"]].append(instance["text"])
    draw = random.Random(0)
    sample = [
        (f"q{number}", text)
        for number, sense in enumerate(queries, 1)
        for text in draw.sample(sentences[sense], min(most_per_sense, len(sentences[sense])))
    ]
    draw.shuffle(sample)
    write_corpus(out, ((f"d{number}", "", text) for number, (_, text) in enumerate(sample)))
    topics = {f"q{number}": query for number, query in enumerate(queries.values(), 1)}
    qrels: Qrels = {topic: {} for topic in topics}
    for number, (topic, _) in enumerate(sample):
        qrels[topic][f"d{number}"] = 1
    write_judged_topics(out, topics, qrels)


def _plain(cell: str) -> str:
    """AMBIENT's snippets were escaped twice, and some keep the engine's highlighting."""
    return tidy(re.sub(r"</?b>", "", html.unescape(html.unescape(cell))))
