"""How much a few edits mend, with a simulated reader who knows the meaning of each line that they read."""

import argparse
import csv
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from eval.datasets import folder, read_records
from eval.tables import markdown_table, publish
from senseir import Index, Use
from senseir.lexicon.concordance import Line

PAGE = "experiments/edits.md"
_MOVES, _EXAMPLES = 10, 3
_EDITS, _PAGE, _CHECKED = 5, 50, 10  # the reader reads a page before each edit, and some lines of a preview
_SEMCOR_NOUNS, _SENTENCES = 20, 1_000  # the sentences are for each word

Labels = dict[Use, str]


class Collection(NamedTuple):
    documents: list[dict[str, Any]]
    words: dict[str, Labels]
    otherwise: str | None = None  # the meaning of a use without a label, if all uses are judged


def _sentences(name: str) -> Collection:
    by_word = defaultdict[str, list[dict[str, Any]]](list)
    for record in read_records(folder(name) / "instances.jsonl.gz"):
        by_word[record["word"]].append(record)
    samples = {w: random.Random(0).sample(own, min(len(own), _SENTENCES)) for w, own in by_word.items()}
    words = {word: {Use(r["id"], r["start"]): r["sense"] for r in own} for word, own in samples.items()}
    return Collection([{"id": r["id"], "text": r["text"]} for own in samples.values() for r in own], words)


def _semcor() -> Collection:
    """Take the nouns whose second sense is commonest."""
    words = defaultdict[str, Labels](dict)
    for record in read_records(folder("semcor") / "instances.jsonl.gz"):
        if record["pos"] == "n" and record["word"].isalpha():
            words[record["word"]][Use(record["doc"], record["doc_start"])] = record["sense"]
    second = {word: sorted([0, *Counter(labels.values()).values()])[-2] for word, labels in words.items()}
    documents = [
        {"id": r["_id"], "text": r["text"]} for r in read_records(folder("semcor") / "corpus.jsonl.gz")
    ]
    return Collection(
        documents, {w: words[w] for w in sorted(second, key=lambda w: -second[w])[:_SEMCOR_NOUNS]}
    )


def _speeches(meanings: set[str]) -> Collection:
    with Path(__file__).with_name("union_labels.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["meaning"] in meanings]
    labels = {Use(row["id"], int(start)): row["meaning"] for row in rows for start in row["starts"].split()}
    records = read_records(folder("speeches") / "speeches.jsonl.xz")
    return Collection([{"id": r["id"], "text": r["text"]} for r in records], {"union": labels}, "nation")


def _use(line: Line) -> Use:
    return Use(line.id, line.start)


class Word:
    """A labelled word of an index. Each sense stands for the meaning that most of its uses had at first."""

    def __init__(self, index: Index, word: str, labels: Labels, otherwise: str | None) -> None:
        self.index, self.word, self.chance = index, word, random.Random(0)
        uses = map(_use, index.concordance(word))
        self.labels = {use: label for use in uses if (label := labels.get(use, otherwise))}
        tallies: dict[int | None, Counter[str]] = defaultdict(Counter)
        for use, sense in self.senses().items():
            tallies[sense][self.labels[use]] += 1
        self.meanings = {sense: tally.most_common(1)[0][0] for sense, tally in tallies.items()}
        by_size = sorted(filter(None, tallies), key=lambda sense: max(tallies[sense].values()))
        self.targets = {self.meanings[sense]: sense for sense in by_size}

    def senses(self) -> dict[Use, int | None]:
        return {
            _use(line): line.sense for line in self.index.concordance(self.word) if _use(line) in self.labels
        }

    def wrong(self) -> set[Use]:
        return {use for use, sense in self.senses().items() if self.meanings.get(sense) != self.labels[use]}

    def undo_all(self) -> None:
        with self.index.editing_senses(self.word) as editor:
            while editor.last_edit:
                editor.undo()

    def moving(self) -> tuple[int, int, int]:
        """Move wrong uses one at a time. Return how many, and the followers that became right and wrong."""
        before, moved = self.wrong(), set()
        for _ in range(_MOVES):
            if wrong := sorted(use for use in self.wrong() if self.labels[use] in self.targets):
                moved.add(use := self.chance.choice(wrong))
                self.index.move_uses(self.word, [use], self.targets[self.labels[use]], follow=True)
        after = self.wrong()
        self.undo_all()
        return len(moved), len(before - after - moved), len(after - before)

    def creating(self) -> Iterator[tuple[float, float]]:
        """For each meaning that no sense finds well, yield the best F1 and that of a sense made for it."""

        def f1(senses: dict[Use, int | None], sense: int | None, wanted: set[Use]) -> float:
            found = {use for use, own in senses.items() if own == sense}
            return 2 * len(found & wanted) / (len(found) + len(wanted))

        before = self.senses()
        for label in sorted(set(self.labels.values())):
            wanted = {use for use in before if self.labels[use] == label}
            best = max(f1(before, sense, wanted) for sense in set(before.values()))
            if best < 0.5 and len(wanted) >= 5 * _EXAMPLES:
                examples = self.chance.sample(sorted(wanted), _EXAMPLES)
                sense = self.index.create_sense(self.word, uses=examples)
                others = {use: own for use, own in self.senses().items() if use not in examples}
                yield best, f1(others, sense, wanted - set(examples))
                self.undo_all()


class Reader:
    """Reads a page of a word's concordance, and makes the edit that seems to mend most. It sees no more."""

    def __init__(self, word: Word, by_doubt: bool) -> None:
        self._word, self._index, self._by_doubt = word, word.index, by_doubt
        self._meanings, self._targets = dict(word.meanings), dict(word.targets)
        self._chance = random.Random(0)
        self.read: set[Use] = set()

    def _judged(self, lines: Iterable[Line]) -> list[Line]:
        return [line for line in lines if _use(line) in self._word.labels]

    def _is_wrong(self, line: Line) -> bool:
        return self._meanings.get(line.sense) != self._word.labels[_use(line)]

    def errors_on_next_page(self) -> list[Line]:
        lines = self._judged(
            self._index.concordance(self._word.word, sort="doubt" if self._by_doubt else None)
        )
        page = lines[:_PAGE] if self._by_doubt else self._chance.sample(lines, min(_PAGE, len(lines)))
        self.read.update(map(_use, page))
        return list(filter(self._is_wrong, page))

    def _gain(self, moving: list[Line], meaning: str) -> float:
        """Estimate from a few of the lines that would move how many more would be right."""
        moving = [line for line in self._judged(moving) if self._meanings.get(line.sense) != meaning]
        checked = self._chance.sample(moving, min(_CHECKED, len(moving)))
        self.read.update(map(_use, checked))
        changes = [
            (self._word.labels[_use(line)] == meaning) - (not self._is_wrong(line)) for line in checked
        ]
        return len(moving) * mean(changes or [0])

    def _phrases(self, errors: list[Line], meaning: str) -> tuple[float, str]:
        """Return the gain and the query of the phrases, of the word and a neighbour, that seem safe."""
        found: dict[str, list[Line]] = defaultdict(list)
        for line in self._judged(self._index.concordance(self._word.word)):
            for phrase in _phrases_of(line, self._word.word):
                found[phrase].append(line)
        chosen, covered, total = list[str](), set[Use](), 0.0
        for phrase in sorted(
            {own for line in errors for own in _phrases_of(line, self._word.word)},
            key=lambda own: (-len(found[own]), own),
        ):
            # A phrase is given up at the first line of another meaning.
            for line in self._chance.sample(found[phrase], min(_CHECKED, len(found[phrase]))):
                self.read.add(_use(line))
                if self._word.labels[_use(line)] != meaning:
                    break
            else:
                fresh = [
                    own
                    for own in found[phrase]
                    if self._meanings.get(own.sense) != meaning and _use(own) not in covered
                ]
                chosen, total = chosen + [phrase] * bool(fresh), total + len(fresh)
                covered.update(map(_use, fresh))
        return total, " OR ".join(f'"{phrase}"' for phrase in chosen[:30])

    def edit(self) -> None:
        by_meaning, choices = defaultdict(list), list[tuple[float, str, Any, bool]]()
        for line in self.errors_on_next_page():
            by_meaning[self._word.labels[_use(line)]].append(line)
        for meaning, errors in sorted(by_meaning.items()):
            preview = self._index.preview_move(
                self._word.word, errors, self._targets.get(meaning), follow=True
            )
            gain, query = self._phrases(errors, meaning)
            choices += [(len(errors), meaning, errors, False), (gain, meaning, query, False)]
            choices.append(
                (len(errors) + self._gain(list(preview.followers), meaning), meaning, errors, True)
            )
        if choices:
            _, meaning, uses, follow = max(choices, key=lambda choice: choice[0])
            uses = self._index.concordance(uses) if isinstance(uses, str) else uses
            sense = self._index.move_uses(self._word.word, uses, self._targets.get(meaning), follow=follow)
            self._meanings[sense], self._targets[meaning] = meaning, sense

    def accuracy(self) -> float:
        return 1 - mean(map(self._is_wrong, self._judged(self._index.concordance(self._word.word))))


def _phrases_of(line: Line, word: str) -> list[str]:
    before, after = re.search(r"(\w+)\W*$", line.left), re.match(r"\W*(\w+)", line.right)
    return [
        *([f"{before[1]} {word}".lower()] if before else []),
        *([f"{word} {after[1]}".lower()] if after else []),
    ]


def _reading(word: Word, by_doubt: bool) -> tuple[float, ...]:
    """Return the errors on the first page, the share right before and after the edits, and the lines read."""
    errors, reader = len(Reader(word, by_doubt).errors_on_next_page()), Reader(word, by_doubt)
    before = reader.accuracy()
    for _ in range(_EDITS):
        reader.edit()
    result = errors, before, reader.accuracy(), len(reader.read)
    word.undo_all()
    return result


COLLECTIONS = {
    '"union" in the speeches, 3 meanings': lambda: _speeches({"soviet", "labor"}),
    '"union" in the speeches, 4 meanings': lambda: _speeches({"soviet", "labor", "body"}),
    "CoarseWSD-20": lambda: _sentences("coarsewsd20"),
    "line, hard, serve, interest": lambda: _sentences("senseval"),
    "SemCor nouns": _semcor,
}


def tables(titles: Iterable[str]) -> dict[str, str]:
    reading, following = [], []
    for title in titles:
        collection = COLLECTIONS[title]()
        with tempfile.TemporaryDirectory() as path:
            index = Index.build(collection.documents, path, threads=1)
            words = [
                Word(index, word, labels, collection.otherwise)
                for word, labels in sorted(collection.words.items())
            ]
            words = [word for word in words if word.targets]
            for order, by_doubt in (("doubt", True), ("random", False)):
                errors, before, after, read = map(
                    mean, zip(*(_reading(own, by_doubt) for own in words), strict=True)
                )
                reading.append([title, order, f"{errors:.1f}", f"{before:.1%}", f"{after:.1%}", round(read)])
            if not collection.otherwise:
                moves, created = (
                    [word.moving() for word in words],
                    [f1 for word in words for f1 in word.creating()],
                )
                following.append(
                    [
                        title,
                        *map(sum, zip(*moves, strict=True)),
                        len(created),
                        *map(mean, zip(*created, strict=True)),
                    ]
                )
    reading_header = ["Order", "Errors on the first page", "Right before", "After five edits", "Lines read"]
    following_header = [
        "Uses moved",
        "Others mended",
        "Others broken",
        "Hidden meanings",
        "Best F1 before",
        "F1 of the new sense",
    ]
    return {
        "reading": markdown_table(["Words", *reading_header], reading),
        "following": markdown_table(["Words", *following_header], following, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", help="measure the collections whose titles hold this text")
    choice.add_argument("--publish", action="store_true", help=f"rewrite the tables in docs/{PAGE}")
    arguments = parser.parse_args()
    for name, made in tables(title for title in COLLECTIONS if arguments.only in title).items():
        print(made, end="\n\n")
        if arguments.publish:
            publish(PAGE, name, made)


if __name__ == "__main__":
    main()
