"""The query language on the Wikipedia passages: each kind of query beside the plainer one that it resembles.

`python -m eval.speed.syntax INDEX` times an index of the passages that is already built.
"""

import sys
import tempfile
import time
from collections.abc import Sequence
from statistics import median

from eval.speed.inputs import passages
from eval.tables import markdown_table
from senseir import Index

WORDS = "walking government woman colour organise harbour railway painter festival molecule".split()  # noqa: SIM905
PAIRS = [
    ("river", "bank"), ("civil", "war"), ("red", "wine"), ("solar", "system"), ("prime", "minister"),
    ("black", "hole"), ("film", "director"), ("public", "school"), ("north", "coast"), ("music", "video"),
]  # fmt: skip
COMMON_INITIALS = "taoiwscbphfmdrelnguv"


def _rows() -> dict[str, Sequence[str]]:
    rows = {
        "Prefix of five letters, `walki*`": [f"{word[:5]}*" for word in WORDS],
        "Suffix of five letters, `*lking`": [f"*{word[-5:]}" for word in WORDS],
        "Prefix of two letters, `wa*`": [f"{word[:2]}*" for word in WORDS],
        "Prefix of three letters, `wal*`": [f"{word[:3]}*" for word in WORDS],
        "Suffix of three letters, `*ing`": [f"*{word[-3:]}" for word in WORDS],
        "One unknown letter, `wal?ing`": [f"{word[:3]}?{word[4:]}" for word in WORDS],
        "Star inside, `wal*ng`": [f"{word[:3]}*{word[-2:]}" for word in WORDS],
        "Stars at both ends, `+*alki*`": [f"+*{word[1:5]}*" for word in WORDS],
    }
    for form in ("{} {}", "{} -{}", "{} OR NOT {}", "{} {} -i", '"{} {}"', '"{} {}"~5'):
        rows[f"`{form.format(*PAIRS[0])}`"] = [form.format(*pair) for pair in PAIRS]
    rotations = [COMMON_INITIALS[shift:] + COMMON_INITIALS[:shift] for shift in range(5)]
    return rows | {
        "One stop word, `at`": ["at", "the", "of", "who", "it"],
        "20 prefixes of one letter with `~50`": [f'"{"* ".join(letters)}*"~50' for letters in rotations],
        "One such prefix 20 times with `~50`": [f'"{f"{letter}* " * 20}"~50' for letter in "tasoc"],
    }


def _milliseconds(index: Index, query: str) -> float:
    """Processor time, with the first ten hits written out."""
    start = time.process_time()
    index.search(query).to_json()
    return 1000 * (time.process_time() - start)


def table(index: Index) -> str:
    rows = []
    for name, queries in _rows().items():
        _milliseconds(index, queries[-1])  # compiles, and fills the segments' caches
        times = [_milliseconds(index, query) for query in queries]
        matches = int(median(index.search(query).total for query in queries))
        rows.append([name, matches, median(times), max(times)])
    return markdown_table(["Query", "Median matches", "Median, ms", "Slowest, ms"], rows, 1)


def measure() -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        return {"syntax": table(Index.build(passages(), folder))}


if __name__ == "__main__":
    print(table(Index.open(sys.argv[1])))
