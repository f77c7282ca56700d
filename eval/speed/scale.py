"""Ten times the passages: the same text under new ids, each copy with rare words of its own."""

from collections import Counter
from pathlib import Path

import orjson

from eval.cache import cache_path, completing
from eval.datasets import wikipedia_passages
from eval.speed.building import build_once, disk_bytes
from eval.speed.engines import DEFAULT, OURS
from eval.speed.peers import (
    SINGLE,
    TOP_10,
    TOP_1000,
    against_fastest_peer,
    index_folders,
    query_sets,
    ratio_table,
    search_table,
)
from eval.speed.searching import time_searches

COPIES = 10
RARE_COUNT = 2
QUERIES = 500
PEER = "PISA"  # the others are several times slower at this size, and take long to build

_SUFFIX = "\x01"


def repeated_passages() -> Path:
    path = cache_path("wikipedia", f"passages-{COPIES}-times.jsonl")
    if path.exists():
        return path
    passages = list(map(orjson.loads, wikipedia_passages().read_bytes().splitlines()))
    counts: Counter[str] = Counter()
    for passage in passages:
        counts.update(passage["text"].split(" "))
    marked = {
        word: word + _SUFFIX for word, count in counts.items() if count <= RARE_COUNT and word.isalpha()
    }
    texts = [
        " ".join([marked.get(word, word) for word in passage["text"].split(" ")]) for passage in passages
    ]
    with completing(path) as partial, partial.open("wb") as file:
        for copy in range(COPIES):
            suffix = f"x{chr(ord('a') + copy)}x" if copy else ""
            for passage, text in zip(passages, texts, strict=True):
                record = passage | {"_id": f"{passage['_id']}-{copy}", "text": text.replace(_SUFFIX, suffix)}
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    return path


def build_peer(folder: Path) -> None:
    """Its build is not timed, so an earlier one is kept."""
    if not (finished := folder.with_suffix(".finished")).exists():
        build_once(PEER, repeated_passages(), folder)
        finished.touch()


def measure() -> dict[str, str]:
    folders = index_folders("repeated")
    build_peer(folders[PEER])
    build = build_once(OURS, repeated_passages(), folders[OURS])
    tasks = {"Top 10": TOP_10, "Top 1,000": TOP_1000, "Single calls": SINGLE}
    wanted = {DEFAULT: [TOP_10, SINGLE], OURS: list(tasks.values()), PEER: list(tasks.values())}
    rates = time_searches(wanted, folders, {"short": query_sets()["short"][:QUERIES]}, 3)
    ratios = [
        against_fastest_peer(rates, name, what, task)
        for name in (DEFAULT, OURS)
        for what, task in tasks.items()
        if (name, task) in rates
    ]
    facts = (
        f"The build took {build.seconds:.0f} s and {build.peak_bytes / 1e6:,.0f} MB of memory, "
        f"and the index takes {disk_bytes(folders[OURS]) / 1e6:,.0f} MB."
    )
    return {"scale": "\n\n".join([facts, ratio_table(ratios), search_table(rates, tasks)])}
