"""Random edits, undos, additions, deletions and retrainings, checked against a plain model of each."""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from senseir import UsageError, Use
from tests.corpora import TOPICS, ambiguous_documents

PHRASES = ["crane nest", "crane winch", "steel crane", "heron crane"]
NAMES = ["alpha", "beta", "gamma"]


def lines_of(index, query="crane"):
    return {Use(line.id, line.start, line.in_title): line for line in index.concordance(query)}


def senses_of(index):
    return {use: line.sense for use, line in lines_of(index).items()}


def stored_bytes(index):
    return b"".join(path.read_bytes() for path in index.path.iterdir())


@dataclass
class Made:
    """What the model knows of an edit."""

    sense: int
    absorbed: int | None = None
    uses: list = field(default_factory=list)
    phrase: str | None = None
    text: str | None = None
    before: tuple = ()  # the state that undo must restore, while nothing else has changed


class Session:
    """Changes an index, and a twin that gets the same documents but no edits."""

    def __init__(self, build, seed):
        self.chance, self.added = random.Random(seed), 0
        self.index, self.twin = (build(ambiguous_documents(60)) for _ in range(2))
        self.edits, self.numbers, self.given_senses, self.deleted = {}, [0], set(), set()

    def state(self):
        shown = [(sense.number, sense.name, sense.uses) for sense in self.index.senses("crane")]
        hits = [(hit.id, hit.score) for hit in self.index.search("crane nest", 20)]
        return shown, lines_of(self.index), hits, self.index.encoder().fingerprint

    def sense(self):
        return self.chance.choice(self.index.senses("crane")).number

    def some_uses(self):
        return self.chance.sample(sorted(lines_of(self.index)), self.chance.randint(1, 3))

    def edit(self, change, expected, **known):
        """`expected` gives a use's sense from its old line and the edit's sense, or None for either."""
        state = self.state()
        sense = known.pop("sense", None)
        try:
            sense = change() or sense
        except UsageError:
            assert self.state() == state
            return
        number = self.index.senses("crane").edits[-1].number
        assert number > max(self.numbers)
        self.numbers.append(number)
        if sense not in {shown[0] for shown in state[0]}:
            assert sense not in self.given_senses
        self.edits[number] = Made(sense, before=state, **known)
        for use, now in senses_of(self.index).items():
            wanted = expected(use, state[1][use], sense)
            assert now in ((sense, state[1][use].sense) if wanted is None else (wanted,))

    def move(self):
        uses, target, follow = (
            self.some_uses(),
            self.chance.choice([self.sense(), None]),
            self.chance.random() < 0.4,
        )
        followers = self.index.preview_move("crane", uses, target, follow=follow).followers
        moving = {*uses, *(Use(line.id, line.start, line.in_title) for line in followers)}
        assert follow or not followers
        self.edit(
            lambda: self.index.move_uses("crane", uses, target, follow=follow),
            lambda use, line, sense: sense if use in moving else line.sense,
            uses=uses,
        )

    def matching(self, phrase):
        """Find a phrase's uses in the plain text."""
        for document in self.index.documents():
            text, start = document["text"], -1
            while (start := text.find(phrase, start + 1)) >= 0:
                yield Use(document["id"], start + phrase.index("crane"))

    def move_matching(self):
        phrase, target = self.chance.choice(PHRASES), self.chance.choice([self.sense(), None])
        moving = set(self.matching(phrase))
        self.edit(
            lambda: self.index.move_uses("crane", self.index.concordance(f'"{phrase}"'), target),
            lambda use, line, sense: sense if use in moving else line.sense,
            phrase=phrase,
        )

    def create(self):
        text = " ".join(
            [f"Example{len(self.numbers)}x: crane", *self.chance.sample(TOPICS["bird"].split(), 3)]
        )
        self.edit(lambda: self.index.create_sense("crane", texts=[text]), lambda *_: None, text=text)

    def rename(self):
        sense, name = self.sense(), self.chance.choice(NAMES)
        self.edit(
            lambda: self.index.rename_sense("crane", sense, name), lambda _, line, __: line.sense, sense=sense
        )

    def merge(self):
        kept, absorbed = self.sense(), self.sense()
        self.edit(
            lambda: self.index.merge_senses("crane", kept, absorbed),
            lambda _, line, __: kept if line.sense == absorbed else line.sense,
            sense=kept,
            absorbed=absorbed,
        )

    def move_cluster(self):
        cluster = self.chance.choice(sorted({line.cluster for line in lines_of(self.twin).values()}))
        target = self.chance.choice([self.sense(), None])
        self.edit(
            lambda: self.index.move_clusters("crane", [cluster], target),
            lambda _, line, sense: sense if line.cluster == cluster else line.sense,
        )

    def undo(self):
        number = self.chance.choice([*self.edits, max(self.edits, default=1)])
        try:
            self.index.undo_sense_edit("crane", number)
        except UsageError:
            assert number != max(self.edits, default=None)
            return
        undone = self.edits.pop(number)
        if undone.before and number > max(self.edits, default=0):
            assert self.state() == undone.before
        else:
            self.forget_states()
        assert not undone.text or undone.text.encode() not in stored_bytes(self.index)

    def forget_states(self):
        for made in self.edits.values():
            made.before = ()

    def on_both(self, change):
        self.forget_states()
        for index in (self.index, self.twin):
            change(index)

    def add(self):
        self.added += 1
        documents = [d | {"id": f"{d['id']}+{self.added}"} for d in ambiguous_documents(8, self.added)]
        documents += [self.index.get(use.id) for use in self.some_uses()[:1]]
        before = senses_of(self.index)
        self.on_both(lambda index: index.add(documents))
        assert before.items() <= senses_of(self.index).items()

    def delete(self):
        named = [use for made in self.edits.values() for use in made.uses]
        ids, purge = [use.id for use in [*self.some_uses(), *named[-1:]]], self.chance.random() < 0.2
        self.deleted.update(ids)
        self.on_both(lambda index: index.delete(ids, purge=purge))

    def merge_segments(self):
        before = lines_of(self.index)
        with self.index._writer() as writer:
            writer.merge()
        assert lines_of(self.index) == before

    def retrain(self):
        before = senses_of(self.index)
        self.on_both(lambda index: index.retrain())
        after = senses_of(self.index)
        # Clusters within one topic are arbitrary, so only the topic of each sense must stay for certain.
        was = {(sense, use.id.partition("-")[0]) for use, sense in before.items()}
        assert sum((sense, use.id.partition("-")[0]) in was for use, sense in after.items()) > 0.9 * len(
            after
        )

    def check(self):
        lines, listed = lines_of(self.index), self.index.senses("crane")
        self.given_senses |= {sense.number for sense in listed}
        assert [edit.number for edit in listed.edits] == list(self.edits)
        assert not any(
            f" in {name}{end}" in e.description for e in listed.edits for name in self.deleted for end in ";."
        )
        assert max(Counter(sense.name for sense in listed if sense.name).values(), default=1) == 1
        labelled = {}
        for made in self.edits.values():
            labelled = {
                use: made.sense if sense == made.absorbed else sense for use, sense in labelled.items()
            }
            labelled |= dict.fromkeys(self.matching(made.phrase) if made.phrase else made.uses, made.sense)
        for use in labelled.keys() & lines.keys():
            assert lines[use].sense == listed.pinned(labelled[use])[0].number
        for name in self.chance.sample(sorted({use.id for use in lines}), 10):
            tags = [tag for tag in self.index.tag_document(name) if tag.word.lower() == "crane"]
            assert [lines[Use(name, t.start, t.in_title)].cluster for t in tags] == [t.cluster for t in tags]


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_changes_does_what_a_plain_model_says(build, seed):
    session = Session(build, seed)
    steps = ["move", "move_matching", "undo"] * 2
    steps += [
        "create",
        "rename",
        "rename",
        "merge",
        "move_cluster",
        "add",
        "delete",
        "merge_segments",
        "retrain",
    ]
    for step in session.chance.sample(steps * 2, 2 * len(steps)):
        getattr(session, step)()
        session.check()
    index = session.index
    index.check()
    while index.senses("crane").edits:
        index.undo_sense_edit("crane")
    ours, twins = lines_of(index), lines_of(session.twin)
    assert {use: line.cluster for use, line in ours.items()} == {u: line.cluster for u, line in twins.items()}
    pairs = {(ours[use].sense, twins[use].sense) for use in ours}
    assert len(pairs) == len(dict(pairs)) == len(session.twin.senses("crane"))
