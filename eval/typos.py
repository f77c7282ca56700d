"""How well a search recovers from typos, and what correction costs the queries that have none.

python -m eval.typos [--indexes NAME]
"""

import re
from collections.abc import Sequence
from random import Random
from string import ascii_lowercase

from eval.ranking.bench import MEASURES, Bench, index_argument, reported_bench
from eval.tables import markdown_table, publish

COLLECTIONS = ("wiki-questions", "wiki-entities", "nfcorpus", "scifact", "cranfield")
_LONG_WORD = re.compile(r"\b[A-Za-z]{5,}\b")


def with_slip(query: str) -> str:
    """Drop, add, replace or swap letters once, anywhere in one word of five letters or more."""
    chance, words = Random(query), list(_LONG_WORD.finditer(query))
    if not words:
        return query
    word = chance.choice(words)
    while True:
        at, letter = chance.randrange(word.start(), word.end()), chance.choice(ascii_lowercase)
        left = min(at, word.end() - 2)
        slipped = chance.choice(
            [
                query[:at] + query[at + 1 :],
                query[:at] + letter + query[at:],
                query[:at] + letter + query[at + 1 :],
                query[:left] + query[left + 1] + query[left] + query[left + 2 :],
            ]
        )
        if slipped.lower() != query.lower():
            return slipped


def quality(bench: Bench, queries: Sequence[str], correct: bool) -> tuple[float, int]:
    """Return the mean nDCG@10, and the number of queries that were corrected."""
    answers = bench.index.search_many(queries, 10, plain=True, correct=correct)
    scores = bench.score([results.addresses for results in answers])
    return float(scores[:, MEASURES.index("nDCG@10")].mean()), sum(bool(one.corrected) for one in answers)


def row(bench: Bench) -> list[object]:
    slipped = list(map(with_slip, bench.queries))
    (clean, _), (checked, changed) = (quality(bench, bench.queries, correct) for correct in (False, True))
    (broken, _), (mended, _) = (quality(bench, slipped, correct) for correct in (False, True))
    return [
        bench.collection.name,
        len(slipped),
        clean,
        checked,
        changed,
        broken,
        mended,
        f"{mended / clean:.1%}",
    ]


def main() -> None:
    version = index_argument(__doc__)
    header = ["Collection", "Queries", "Clean", "Clean, with correction", "Of those, changed"]
    header += ["With a slip", "With a slip and correction", "Share of clean"]
    table = markdown_table(header, [row(reported_bench(name, 0, version)) for name in COLLECTIONS], digits=4)
    print(table)
    publish("experiments/typos.md", "typos", table)


if __name__ == "__main__":
    main()
