import pickle
import random
from contextlib import suppress

import pytest

from senseir import Index, UsageError, Use
from senseir.search.encoding.encoder import Encoder
from tests.corpora import ambiguous_documents

PAPER = "paper fold origami crease square craft wish thousand pleat sheet corner diagonal"


def paper_documents(count, word="", seed=1):
    chance = random.Random(seed)
    texts = (" ".join([word, *chance.choices(PAPER.split(), k=10), "wing"]).strip() for _ in range(count))
    return [
        {"id": f"{'paper' if word else 'craft'}-{seed}-{n}", "text": text} for n, text in enumerate(texts)
    ]


@pytest.fixture
def index(build):
    """Paper cranes came after training, so they have no sense of their own."""
    built = build(ambiguous_documents() + paper_documents(60))
    built.add(paper_documents(12, "crane"))
    return built


def ids(index, query):
    return set(index.search(query, k=10_000, mode="combined").ids)


def topics(index, query):
    return {name.partition("-")[0] for name in ids(index, query)}


def sense_of(index, topic, word="crane"):
    return max(
        index.senses(word), key=lambda s: sum(topic in name for name in ids(index, f"{word}#{s.number}"))
    ).number


def state(index):
    senses = index.senses("crane")
    return (
        [(s.number, s.name, s.count, s.uses) for s in senses],
        list(senses.lines()),
        index.search("crane nest", 50),
    )


def test_a_sense_made_from_a_few_uses_takes_the_similar_ones_and_no_others(index):
    number = index.create_sense("crane", "origami", uses=["paper-1-0", Use("paper-1-1", 0)])
    assert index.notes[0].startswith("Moved 2 uses, and similar uses, to a new sense, #3 'origami': \"crane ")
    assert index.notes[1] == "10 similar uses followed."
    reopened = Index.open(index.path)
    assert ids(reopened, "crane#origami") == ids(reopened, "crane#3") == {f"paper-1-{n}" for n in range(12)}
    assert topics(reopened, "crane#1") | topics(reopened, "crane#2") == {"bird", "machine"}
    assert (reopened.senses("crane")[2].uses, number) == (12, 3)
    assert reopened.tag("a crane of folded paper")[1].sense == 3
    assert reopened.search("crane origami", mode="combined").senses[0].name == "origami"
    reopened.check()


def test_a_sense_can_be_made_from_sentences(index):
    index.create_sense("crane", "origami", texts=["Fold a square sheet of paper into a crane."])
    assert topics(index, "crane#origami") == {"paper"}


def test_a_correction_reaches_added_documents_and_outlives_retraining(index):
    index.create_sense("crane", "origami", uses=["paper-1-0", "paper-1-1"])
    index.add(paper_documents(5, "crane", seed=2))
    expected = ids(index, "+crane +origami") | ids(index, "crane#origami")
    assert len(expected) == 17 and ids(index, "crane#origami") == expected
    for _ in range(2):
        index.retrain()
        assert ids(index, "crane#origami") == expected
        assert [sense.number for sense in index.senses("crane")] == [1, 2, 3]


def test_a_sense_outlives_the_deletion_of_its_examples(index):
    index.create_sense("crane", "origami", uses=["paper-1-0"])
    index.delete(["paper-1-0"], purge=True)
    assert ids(index, "crane#origami") == {f"paper-1-{n}" for n in range(1, 12)}


def test_one_use_can_be_moved_against_all_evidence_and_stays_there(index):
    bird, machine = sense_of(index, "bird"), sense_of(index, "machine")
    before = ids(index, f"crane#{machine}")
    line = next(line for line in index.senses("crane").lines(bird) if line.id.startswith("bird"))
    index.move_uses("crane", [line], machine)
    for change in (lambda: None, lambda: index.add([index.get(line.id)]), index.retrain, index.retrain):
        change()
        [tag] = [
            t for t in index.tag_document(line.id) if (t.start, t.in_title) == (line.start, line.in_title)
        ]
        assert tag.sense == machine
        birds = {name for name in ids(index, f"crane#{machine}") - before if name.startswith("bird")}
        assert line.id in birds and len(birds) < 15


def test_one_of_two_uses_in_a_document_can_have_another_sense(index):
    index.add([{"id": "both", "text": "crane nest egg wing heron marsh beak flock feather crane"}])
    bird, machine = sense_of(index, "bird"), sense_of(index, "machine")
    index.move_uses("crane", [Use("both", 0)], machine)
    index.move_uses("crane", [("both", 52)], bird)
    assert [tag.sense for tag in index.tag_document("both") if tag.word == "crane"] == [machine, bird]
    assert "both" in ids(index, f"crane#{bird}") & ids(index, f"crane#{machine}")
    lines = [line for line in index.senses("crane").lines() if line.id == "both"]
    assert [line.sense for line in lines] == [machine, bird]


def test_a_split_parts_a_merged_sense_along_its_meanings(index):
    index.merge_senses("bank", 1, 2)
    number = index.split_sense("bank", 1, "other")
    for _ in range(2):
        assert sorted(map(sorted, [topics(index, "bank#1"), topics(index, f"bank#{number}")])) == [
            ["money"],
            ["river"],
        ]
        index.retrain()


def test_a_single_cluster_can_be_split(index):
    index.create_sense("crane", "mixed", uses=[f"paper-1-{n}" for n in range(12)])
    everything = ids(index, "crane#mixed")
    number = index.split_sense("crane", "mixed")
    rest, part = ids(index, "crane#mixed"), ids(index, f"crane#{number}")
    assert rest and part and rest | part == everything and not rest & part
    with pytest.raises(UsageError, match="Edit 2 builds on edit 1"):
        index.undo_sense_edit("crane", 1)


def test_a_moved_cluster_changes_the_pins_and_no_segment(index):
    segments, source = index.snapshot.manifest.segments, index.senses("crane")[0]
    moved = {line.id for line in index.senses("crane").lines() if line.cluster == source.clusters[0].cluster}
    expected = ids(index, "crane#2") | moved
    index.move_clusters("crane", [source.clusters[0].cluster], 2)
    assert (ids(index, "crane#2"), index.snapshot.manifest.segments) == (expected, segments)


EDITS = {
    "rename": lambda index: index.rename_sense("crane", 1, "first"),
    "merge": lambda index: index.merge_senses("crane", 1, 2),
    "split": lambda index: index.split_sense("crane", 1),
    "cluster": lambda index: index.move_clusters("crane", [0], None),
    "use": lambda index: index.move_uses("crane", ["paper-1-3"], sense_of(index, "machine")),
    "new": lambda index: index.create_sense("crane", "origami", uses=["paper-1-0"]),
}


def test_undo_restores_everything(index):
    before, fingerprint = state(index), index.encoder().fingerprint
    for edit in EDITS.values():
        edit(index)
        assert state(index)[:2] != before[:2]
        index.undo_sense_edit("crane")
        assert (state(index), index.senses("crane").edits) == (before, [])
        assert index.encoder().fingerprint == fingerprint
    assert index.split_sense("crane", 1) == 6  # numbers that were undone are not used again


def test_an_early_merge_can_be_undone_after_later_edits_and_retraining(index):
    shore = sense_of(index, "river", "bank")
    index.merge_senses("bank", 3 - shore, shore)
    index.rename_sense("bank", 3 - shore, "lender")
    index.retrain()
    assert [edit.number for edit in index.senses("bank").edits] == [1, 2]
    index.undo_sense_edit("bank", 1)
    assert (topics(index, f"bank#{shore}"), topics(index, "bank#lender")) == ({"river"}, {"money"})


def test_a_word_too_rare_for_senses_can_be_given_some(build):
    rare = {
        "a": "boom nest egg wing",
        "b": "boom heron marsh egg",
        "c": "boom loan credit",
        "d": "boom debt cash",
    }
    documents = [d | {"text": d["text"].replace("boom", ""), "title": ""} for d in ambiguous_documents()]
    index = build(documents + [{"id": name, "text": text} for name, text in rare.items()])
    assert not index.senses("boom")
    index.create_sense("boom", "economic", uses=["c"])
    for _ in range(2):
        assert (ids(index, "boom#1"), ids(index, "boom#economic")) == ({"a", "b"}, {"c", "d"})
        index.retrain()
    index.undo_sense_edit("boom")
    assert not index.senses("boom")


def test_encoders_see_a_correction(index, tmp_path):
    fingerprint, text = index.encoder().fingerprint, index.get("paper-1-5")["text"]
    index.create_sense("crane", "origami", uses=["paper-1-0"])
    index.encoder().save(tmp_path / "encoder")
    encoder = Encoder.load(tmp_path / "encoder")
    assert fingerprint != encoder.fingerprint == index.encoder().fingerprint
    scores = encoder.rerank("crane#origami", [text, "crane nest egg heron"])
    assert scores[0] > 0 == scores[1]
    model = index.snapshot.model
    assert (pickle.loads(pickle.dumps(model)).senses.centroids == model.senses.centroids).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.move_uses("crane", ["nowhere"], 1), "no document"),
        (lambda index: index.move_uses("crane", ["craft-1-1"], 1), "does not have the word"),
        (lambda index: index.move_uses("crane", [("paper-1-1", 9)], 1), "It starts at: 0"),
        (lambda index: index.move_uses("crane", [None], 1), "A use is"),
        (lambda index: index.move_uses("crane", [], 1), "at least one"),
        (lambda index: index.move_uses("crane", ["paper-1-1"], "nobody"), "no sense 'nobody'"),
        (lambda index: index.move_clusters("crane", [99], 1), "numbered from 0"),
        (lambda index: index.create_sense("crane", texts=["folded paper"]), "does not have the word"),
        (lambda index: index.create_sense("crane", texts=["zzz crane"]), "no other word"),
        (lambda index: index.undo_sense_edit("crane"), "no edit to undo"),
    ],
)
def test_a_faulty_correction_is_refused_and_changes_nothing(crane_papers, call, message):
    manifest = crane_papers.snapshot.manifest
    with pytest.raises(UsageError, match=message):
        call(crane_papers)
    assert Index.open(crane_papers.path).snapshot.manifest == manifest


@pytest.fixture(scope="module")
def crane_papers(tmp_path_factory):
    documents = ambiguous_documents() + paper_documents(3) + paper_documents(3, "crane")
    return Index.build(documents, tmp_path_factory.mktemp("papers"))


def test_corrected_segments_answer_as_freshly_written_ones_do(index):
    more = paper_documents(6, "CRANE", seed=3)
    index.add([d | {"title": "The CRANE " + d["text"], "text": d["text"] * 30, "by": "crane"} for d in more])
    index.create_sense("crane", "origami", uses=["paper-1-0"])
    index.move_uses("crane", [Use("paper-3-0", 4, in_title=True), Use("paper-3-1", 0)], 1)
    index.create_sense(
        "bank", "shore", uses=[line for line in index.concordance("bank +mud")[:3] if line.word == "bank"]
    )
    queries = [
        "crane paper",
        "CRANE#origami",
        "title:crane#1",
        "title:CRANE fold",
        "bank#shore",
        '"the crane"',
    ]

    def answers():
        lines = [sorted(map(repr, index.concordance(query))) for query in queries]
        return lines, [
            [(hit.id, round(hit.score, 4)) for hit in index.search(q, 500, mode="combined")] for q in queries
        ]

    overlaid = answers()
    assert any(entry.retagged for entry in index.snapshot.manifest.segments)
    index.check()
    with index.revision() as revision:
        revision.merge()
    assert not any(entry.retagged for entry in index.snapshot.manifest.segments)
    assert answers() == overlaid


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_postings_agree_with_the_tagger(index, seed):
    chance = random.Random(seed)

    def sense():
        return chance.choice(index.senses("crane")).number

    def uses():
        return chance.sample(list(index.concordance("crane")), chance.randint(1, 3))

    steps = [
        lambda: index.move_uses("crane", uses(), sense()),
        lambda: index.create_sense("crane", uses=uses()),
        lambda: index.split_sense("crane", sense()),
        lambda: index.merge_senses("crane", sense(), sense()),
        lambda: index.move_clusters("crane", [chance.randrange(4)], sense()),
        lambda: index.undo_sense_edit("crane", chance.randint(1, 6)),
        lambda: index.delete([line.id for line in uses()]),
        lambda: index.add(paper_documents(3, "crane", chance.randrange(4))),
        index.retrain,
    ]
    for _ in range(15):
        with suppress(UsageError):
            chance.choice(steps)()
        stored = {(line.id, line.in_title, line.start): line.cluster for line in index.concordance("crane")}
        for name in chance.sample(sorted({name for name, _, _ in stored}), 25):
            tags = [tag for tag in index.tag_document(name) if tag.word.lower() == "crane"]
            assert [stored[name, tag.in_title, tag.start] for tag in tags] == [tag.cluster for tag in tags]
    while index.senses("crane").edits:
        index.undo_sense_edit("crane")
    assert index.snapshot.model.senses is index.snapshot.model.plain
    Index.open(index.path).check()
