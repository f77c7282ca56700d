"""Converters for the kinds of text that applications search: rules, code, chat, products and news.

Line breaks and spacing are kept, since the engine meets them in such text.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from eval.conversion import find, write_lines
from senseir.formats.io.files import read_lines

_UNANSWERABLE = 5  # a category of LoCoMo's questions


def obliqa(raw: Path, out: Path, questions: int) -> None:
    corpus, ids = list[dict[str, str]](), {}
    for path in sorted(raw.rglob("[0-9]*.json")):
        for clause in _read(path):
            if text := clause["Passage"].strip():
                ids[clause["DocumentID"], clause["PassageID"]] = f"r{len(corpus)}"
                corpus.append({"_id": f"r{len(corpus)}", "text": text})
    asked = []
    for question in _read(find(raw, "ObliQA_dev.json"))[:questions]:
        places = [(clause["DocumentID"], clause["PassageID"]) for clause in question["Passages"]]
        asked.append((question["Question"], {ids[place] for place in places if place in ids}))
    _write_collection(out, corpus, asked)


def cosqa(raw: Path, out: Path) -> None:
    numbers = _read(find(raw, "code_idx_map.txt"))
    corpus = [{"_id": f"f{numbers[code]}", "text": code} for code in sorted(numbers, key=numbers.get)]
    queries = _read(find(raw, "cosqa-retrieval-dev-500.json"))
    _write_collection(out, corpus, [(query["doc"], {f"f{query['retrieval_idx']}"}) for query in queries])


def locomo(raw: Path, out: Path) -> None:
    corpus, asked = [], []
    for path in sorted(raw.rglob("[!.]*.json"))[::2]:
        sample, name = _read(path), "c" + re.sub(r"\D", "", path.stem)
        turns = [
            {
                "_id": f"{name}-{turn['dia_id']}",
                "text": f"{turn['speaker']}: {turn['text']}",
                "thread": f"{name}-{key}",
            }
            for key, sitting in sample.get("conversation", sample).items()
            if re.fullmatch(r"session_\d+", key)
            for turn in sitting
        ]
        corpus += turns
        ids = {turn["_id"] for turn in turns}
        asked += [
            (question["question"], ids & {f"{name}-{turn}" for turn in question["evidence"]})
            for question in sample["qa"]
            if question["category"] != _UNANSWERABLE
        ]
    _write_collection(out, corpus, asked)


def walmart_amazon(raw: Path, out: Path) -> None:
    """Each line has Walmart's product, Amazon's product, and 1 if they are the same."""
    corpus, matches = dict[str, dict[str, str]](), defaultdict(set)
    for split in ("train", "valid", "test"):
        for _, line in read_lines(find(raw, f"{split}.txt"), "utf-8"):
            walmart, amazon, label = line.split("\t")
            cells = _cells(amazon)
            text = " ".join(cells[column] for column in ("category", "brand", "modelno"))
            corpus.setdefault(amazon, {"_id": f"p{len(corpus)}", "title": cells["title"], "text": text})
            if int(label):
                matches[_cells(walmart)["title"]].add(corpus[amazon]["_id"])
    _write_collection(out, corpus.values(), matches.items())


def reuters(raw: Path, out: Path) -> None:
    stories = (story for path in sorted(raw.rglob("reuters_json/*.json")) for story in _read(path))
    write_lines(out / "reuters.jsonl.xz", map(json.dumps, stories))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _cells(product: str) -> dict[str, str]:
    pieces = re.split(r"COL (\w+) VAL", product)
    return dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True))


def _write_collection(
    out: Path, corpus: Iterable[Mapping[str, str]], asked: Iterable[tuple[str, set[str]]]
) -> None:
    """A query without a relevant document is left out, and its number stays unused."""
    judged = [(f"q{number}", query, ids) for number, (query, ids) in enumerate(asked, 1) if ids]
    write_lines(out / "corpus.jsonl", map(json.dumps, corpus))
    write_lines(out / "queries.jsonl", (json.dumps({"_id": key, "text": query}) for key, query, _ in judged))
    write_lines(out / "qrels.txt", (f"{key} 0 {one} 1" for key, _, ids in judged for one in sorted(ids)))
