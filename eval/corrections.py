"""How well uses follow a correction, with a simulated user who knows the labels."""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from statistics import mean

from eval.datasets import folder, read_records
from eval.tables import markdown_table, publish
from senseir import Index, Use

PAGE = "experiments/corrections.md"
_COLLECTIONS = {"CoarseWSD-20": "coarsewsd20", "line, hard, serve, interest": "senseval"}
_MOVES, _EXAMPLES = 10, 3

Labels = dict[Use, str]


def _senses(index: Index, word: str, labels: Labels) -> dict[Use, int | None]:
    shown = {Use(line.id, line.start): line.sense for line in index.senses(word).lines()}
    return {use: shown[use] for use in labels if use in shown}


def _undo_all(index: Index, word: str) -> None:
    with index.editing_senses(word) as editor:
        for _ in index.senses(word).edits:
            editor.undo()


def moving(index: Index, word: str, labels: Labels, chance: random.Random) -> tuple[int, int, int]:
    """Move mistagged uses one at a time. Return how many, and the other uses that became right and wrong."""
    now = before = _senses(index, word, labels)
    tallies: dict[int | None, Counter[str]] = defaultdict(Counter)
    for use, sense in before.items():
        tallies[sense][labels[use]] += 1
    meaning = {sense: tally.most_common(1)[0][0] for sense, tally in tallies.items()}
    target = {
        label: sense for sense, label in sorted(meaning.items(), key=lambda pair: tallies[pair[0]][pair[1]])
    }
    moved = set()
    for _ in range(_MOVES):
        if wrong := [use for use in now if meaning[now[use]] != labels[use] and labels[use] in target]:
            moved.add(use := chance.choice(wrong))
            index.move_uses(word, [use], target[labels[use]])
            now = _senses(index, word, labels)
    _undo_all(index, word)
    changes = Counter(
        (meaning[now[u]] == labels[u]) - (meaning[before[u]] == labels[u]) for u in now.keys() - moved
    )
    return len(moved), changes[1], changes[-1]


def _f1(senses: dict[Use, int | None], sense: int | None, wanted: set[Use]) -> float:
    found = {use for use, own in senses.items() if own == sense}
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def creating(index: Index, word: str, labels: Labels, chance: random.Random) -> Iterator[tuple[float, float]]:
    """For each meaning that no sense finds well, yield the best F1 and that of a sense made for it."""
    before = _senses(index, word, labels)
    for label in sorted(set(labels.values())):
        wanted = {use for use in before if labels[use] == label}
        best = max(_f1(before, sense, wanted) for sense in set(before.values()))
        if best < 0.5 and len(wanted) >= 5 * _EXAMPLES:
            examples = chance.sample(sorted(wanted), _EXAMPLES)
            sense = index.create_sense(word, uses=examples)
            others = {use: own for use, own in _senses(index, word, labels).items() if use not in examples}
            yield best, _f1(others, sense, wanted - set(examples))
            _undo_all(index, word)


def table() -> str:
    rows = []
    for title, name in _COLLECTIONS.items():
        records, chance = list(read_records(folder(name) / "instances.jsonl.gz")), random.Random(0)
        moves = []
        created: list[tuple[float, float]] = []
        with tempfile.TemporaryDirectory() as path:
            index = Index.build(({"id": r["id"], "text": r["text"]} for r in records), path)
            for word, own in groupby(sorted(records, key=lambda r: r["word"]), lambda r: r["word"]):
                labels = {Use(r["id"], r["start"]): r["sense"] for r in own}
                moves.append(moving(index, word, labels, chance))
                created += creating(index, word, labels, chance)
        rows.append(
            [title, *map(sum, zip(*moves, strict=True)), len(created), *map(mean, zip(*created, strict=True))]
        )
    header = [
        "Uses moved",
        "Others mended",
        "Others broken",
        "Hidden meanings",
        "Best F1 before",
        "F1 of the new sense",
    ]
    return markdown_table(["Collection", *header], rows, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--publish", action="store_true", help=f"rewrite the table in docs/{PAGE}")
    arguments = parser.parse_args()
    print(made := table())
    if arguments.publish:
        publish(PAGE, "corrections", made)


if __name__ == "__main__":
    main()
