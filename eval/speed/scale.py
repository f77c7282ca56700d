"""Ten times the passages: the same text under new ids, each copy with rare words of its own."""

import resource
import sys
from collections import Counter
from pathlib import Path

import orjson

from eval.cache import cache_path, completing
from eval.datasets import wikipedia_passages
from eval.speed.building import build_once, disk_bytes
from eval.speed.engines import OURS, PEERS
from eval.speed.peers import (
    TOP_10,
    TOP_1000,
    against_fastest_peer,
    available,
    goal_row,
    goal_table,
    index_folders,
    query_sets,
    search_table,
)
from eval.speed.processes import median_cost
from eval.speed.searching import time_searches
from senseir.indexing.resources import default_memory

COPIES = 10
RARE_COUNT = 2
QUERIES = 500
PEER_MEMORY = 12 << 30  # half of the machine that the published figures come from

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


def build_peer(name: str, folder: Path) -> bool:
    """Say whether the peer finishes within PEER_MEMORY. Its build is not timed, so an earlier one is kept."""
    outcome = folder.with_suffix(".outcome")
    if not outcome.exists():
        limits = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (PEER_MEMORY, limits[1]))  # its process inherits this
        try:
            build_once(name, repeated_passages(), folder)
            outcome.write_text("")
        except RuntimeError as error:
            outcome.write_text(str(error))
        finally:
            resource.setrlimit(resource.RLIMIT_DATA, limits)
    if failure := outcome.read_text():
        print(f"{name} did not finish: {failure}", file=sys.stderr)
    return not failure


def measure() -> dict[str, str]:
    corpus, folders, once = repeated_passages(), index_folders("repeated"), index_folders("passages")[OURS]
    peers = available(list(PEERS))
    finished = [name for name in peers if build_peer(name, folders[name])]
    before = build_once(OURS, wikipedia_passages(), once)
    large = build_once(OURS, corpus, folders[OURS])
    small = median_cost([before, build_once(OURS, wikipedia_passages(), once)])
    tasks = {"Top 10": TOP_10, "Top 1,000": TOP_1000}
    queries = {"short": query_sets()["short"][:QUERIES]}
    rates = time_searches({name: list(tasks.values()) for name in (OURS, *finished)}, folders, queries, 3)
    goals = [
        goal_row("Build time", "one copy", large.seconds / small.seconds, most=COPIES + 1),
        goal_row("Peak build memory", "`--memory`", large.peak_bytes / default_memory(), most=1),
        *(
            goal_row(f"Rate: {what.lower()}", *against_fastest_peer(rates, task), 1)
            for what, task in tasks.items()
        ),
    ]
    facts = (
        f"The build took {large.seconds:.0f} s and {large.peak_bytes / 1e6:,.0f} MB of memory, "
        f"and the index takes {disk_bytes(folders[OURS]) / 1e6:,.0f} MB."
    )
    if failed := [name for name in peers if name not in finished]:
        facts += f" Did not finish in {PEER_MEMORY >> 30} GB: {', '.join(failed)}."
    return {"scale": "\n\n".join([facts, goal_table(goals), search_table(rates, tasks)])}
