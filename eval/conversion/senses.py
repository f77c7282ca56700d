"""Converters for sense-labelled text, parallel text and the thesaurus."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from eval.conversion import find, tidy, write_lines, write_records
from senseir.formats.io.files import read_text

_SEMCOR_TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)<")
_SEMCOR_PARTS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}  # by a sense key's first digit


def coarsewsd20(raw: Path, out: Path) -> None:
    def instances(words: Path) -> Iterator[dict[str, Any]]:
        senses = orjson.loads((words / "classes_map.txt").read_bytes())
        for split in ("train", "test"):
            lines = read_text(words / f"{split}.data.txt", "utf-8").rstrip("\n").split("\n")
            labels = read_text(words / f"{split}.gold.txt").split()
            for number, (line, label) in enumerate(zip(lines, labels, strict=True)):
                position, sentence = line.split("\t")
                yield _instance(
                    f"{words.name}.{split}.{number}",
                    words.name,
                    senses[label],
                    split,
                    sentence.split(),
                    int(position),
                )

    folders = sorted(path.parent for path in raw.rglob("CoarseWSD-20/*/classes_map.txt"))
    write_records(out / "instances.jsonl.gz", (one for words in folders for one in instances(words)))


def senseval(raw: Path, out: Path, words: list[str]) -> None:
    """NLTK's files are not well-formed XML, so their tags are matched one by one."""

    def tokens(markup: str) -> list[str]:
        return [html.unescape(token) for token in re.findall(r"<wf [^\n]*?>([^<]+)</wf>", markup)]

    def instances(word: str) -> Iterator[dict[str, Any]]:
        pattern = r'(?s)<instance id="([^"]*)".*?senseid="([^"]*)".*?<context>(.*?)<head>(.*?)</context>'
        for number, found in enumerate(re.findall(pattern, read_text(find(raw, f"{word}.pos"), "latin-1"))):
            source, sense, before, rest = found
            sentence = tokens(before) + tokens(rest)
            yield _instance(f"{word}.{number}", word, sense, "all", sentence, len(tokens(before))) | {
                "source_id": source
            }

    write_records(out / "instances.jsonl.gz", (one for word in words for one in instances(word)))


def semcor(raw: Path, out: Path) -> None:
    documents, instances = [], []
    for path in sorted(raw.rglob("tagfiles/br-*.xml")):
        text, count = "", 0
        for paragraph in read_text(path, "utf-8").split("</p>"):
            gap = "\n"
            for sentence in paragraph.split("</s>"):
                found = _SEMCOR_TOKEN.findall(sentence)
                tokens = [html.unescape(token).replace("_", " ") for _, token in found]
                if not tokens:
                    continue
                text, gap = text and text + gap, " "
                for position, (attributes, _) in enumerate(found):
                    tags = dict(re.findall(r'(\w+)="([^"]*)"', attributes))
                    if tags.keys() >= {"lemma", "lexsn"} and not tags.keys() & {"pn", "rdf"}:
                        word = html.unescape(tags["lemma"]).lower()
                        keys = [f"{word}%{key}" for key in tags["lexsn"].split(";")]
                        one = _instance(
                            f"{path.stem}.{count}", word, keys[0], path.parts[-3], tokens, position
                        )
                        one |= {"doc": path.stem, "doc_start": len(text) + one["start"]}
                        one["pos"] = _SEMCOR_PARTS.get(tags["lexsn"][:1])
                        instances.append(one | {"senses": keys} if len(keys) > 1 else one)
                        count += 1
                text += " ".join(tokens)
        documents.append({"_id": path.stem, "title": "", "text": text})
    write_records(out / "corpus.jsonl.gz", documents)
    write_records(out / "instances.jsonl.gz", instances)


def comtrans(raw: Path, out: Path) -> None:
    lines = [line.strip() for line in read_text(find(raw, "alignment-en-fr.txt"), "latin-1").split("\n")]
    triples = zip(lines[0::3], lines[1::3], lines[2::3], strict=False)
    write_records(
        out / "en-fr.jsonl.gz", ({"en": en, "fr": fr, "alignment": links} for en, fr, links in triples)
    )


def roget(raw: Path, out: Path) -> None:
    rows = []
    for path in sorted(raw.rglob("heads/head*.txt"), key=lambda path: int(path.stem[4:])):
        markup = read_text(path, "latin-1")
        name = tidy(re.findall(r"#([^#]*)#</b>#</headword>", markup)[0])
        groups = ",".join(re.findall(r"<sg>(.*?)</sg>", markup))
        entries = re.sub(r"<cref>.*?</cref>|\([^()]*\)|<[^<>]*>", "", groups).split(",")
        rows += [f"{path.stem[4:]}\t{name}\t{entry}" for entry in dict.fromkeys(map(tidy, entries)) if entry]
    write_lines(out / "categories.tsv.gz", rows)


def _instance(
    key: str, word: str, sense: str, split: str, tokens: list[str], position: int
) -> dict[str, Any]:
    start = sum(len(token) + 1 for token in tokens[:position])
    place = {"text": " ".join(tokens), "start": start, "end": start + len(tokens[position])}
    return {"id": key, "word": word, "sense": sense, "split": split, "doc": None, **place}


def speeches(raw: Path, out: Path) -> None:
    """Each address is a JSON file whose name begins with its year."""

    def address(path: Path) -> dict[str, Any]:
        record: dict[str, Any] = orjson.loads(path.read_bytes())
        return record | {"id": path.stem, "decade": record["year"] // 10 * 10}

    write_records(out / "speeches.jsonl.xz", map(address, sorted(raw.rglob("data/[12]*.json"))))
