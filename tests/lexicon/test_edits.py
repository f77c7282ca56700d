import pickle
import random
from datetime import date

import pytest
from click.testing import CliRunner

from senseir import Index, SenseSettings, UsageError, Use
from senseir.cli import command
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


def test_an_edit_reaches_added_documents_and_outlives_retraining(index):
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


def test_encoders_see_an_edit(index, tmp_path):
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
        (lambda index: index.move_uses("crane", index.concordance("nest"), 1), "No match of 'nest' holds"),
        (lambda index: index.move_uses("crane", index.concordance("crane \ud800"), 1), "cannot be stored"),
        (lambda index: index.move_clusters("crane", [99], 1), "numbered from 0"),
        (lambda index: index.create_sense("crane", texts=["folded paper"]), "does not have the word"),
        (lambda index: index.create_sense("crane", texts=["zzz crane"]), "no other word"),
        (lambda index: index.undo_sense_edit("crane"), "no edit to undo"),
    ],
)
def test_a_faulty_edit_is_refused_and_changes_nothing(crane_papers, call, message):
    manifest = crane_papers.snapshot.manifest
    with pytest.raises(UsageError, match=message):
        call(crane_papers)
    assert Index.open(crane_papers.path).snapshot.manifest == manifest


@pytest.fixture(scope="module")
def crane_papers(tmp_path_factory):
    documents = ambiguous_documents() + paper_documents(3) + paper_documents(3, "crane")
    return Index.build(documents, tmp_path_factory.mktemp("papers"))


def test_edited_segments_answer_as_freshly_written_ones_do(index):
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
    with index._writer() as writer:
        writer.merge()
    assert not any(entry.retagged for entry in index.snapshot.manifest.segments)
    assert answers() == overlaid


def by_use(index, word="crane"):
    return {(line.id, line.start, line.in_title): line.sense for line in index.concordance(word)}


def moved(before, after):
    return {use[0] for use in before if before[use] != after[use]}


def test_a_move_moves_only_what_was_named(index):
    before = by_use(index)
    index.move_uses("crane", ["paper-1-0", "paper-1-1"], None)
    assert moved(before, by_use(index)) == {"paper-1-0", "paper-1-1"}


def test_a_preview_lists_the_followers_and_changes_nothing(index):
    before, files = by_use(index), sorted(index.path.iterdir())
    named, followers, notes = index.preview_move("crane", ["paper-1-0", "paper-1-1"], None, follow=True)
    assert (sorted(index.path.iterdir()), index.senses("crane").edits) == (files, [])
    assert (len(named), len(followers)) == (2, 10)
    index.move_uses("crane", ["paper-1-0", "paper-1-1"], None, follow=True)
    assert (moved(before, by_use(index)), index.notes) == ({line.id for line in [*named, *followers]}, notes)


def test_followers_leave_alone_a_labelled_use_and_the_clusters_of_their_sense(index):
    [source] = {line.sense for line in index.concordance("crane") if line.id.startswith("paper")}
    target = index.concordance(f"crane#{3 - source}")[:]
    index.move_uses("crane", ["paper-1-11"], source)
    index.move_uses("crane", [f"paper-1-{n}" for n in range(4)], 3 - source, follow=True)
    assert ids(index, f"+crane#{source} +(paper fold square sheet craft)") == {"paper-1-11"}
    assert set(target) <= set(index.concordance("crane"))


def test_a_labelled_use_does_not_follow_with_the_rest_of_its_document(index):
    index.add([{"id": "two", "text": f"crane {PAPER} crane"}])
    index.move_uses("crane", [("two", 0)], 1)
    number = index.create_sense("crane", uses=["paper-1-0", "paper-1-1"])
    assert [line.sense for line in index.concordance("crane") if line.id == "two"] == [1, number]


def test_a_line_of_a_phrase_stands_for_the_use_inside_it(index):
    index.add([{"id": "two", "text": "crane nest egg, and a tall\n      crane by the marsh"}])
    number = index.move_uses("crane", index.concordance('"tall crane"')[:], None)
    assert [line.start for line in index.concordance(f"crane#{number}")] == [33]


@pytest.mark.parametrize(
    ("query", "conditions", "matching", "other"),
    [
        ('"karate crane"', None, {"text": "nest Karate cranes egg"}, {"text": "karate nest crane"}),
        ("+crane +kara* -dojo", None, {"text": "crane nest karateka"}, {"text": "crane nest karate dojo"}),
        ("=Cranes", None, {"text": "Cranes nest"}, {"text": "crane nest"}),
        ("title:crane -bird -machine", {"kind": {"x"}}, {"title": "Crane", "text": "nest", "kind": "x"},
            {"text": "crane nest", "kind": "x"}),
        ("crane", {"day": {"gte": date(2020, 1, 1)}}, {"text": "crane nest", "day": "2021-05-05"},
            {"text": "crane nest", "day": "2019-05-05"}),
    ],
)  # fmt: skip
def test_a_query_holds_for_later_documents_and_after_merging_and_retraining(
    index, query, conditions, matching, other
):
    index.add([matching | {"id": "first"}, matching | {"id": "replaced"}])
    index.move_uses("crane", index.concordance(query, filter=conditions), None, name="taught")
    index.add([matching | {"id": "later"}, other | {"id": "other"}, other | {"id": "replaced"}])
    assert ids(index, "crane#taught") == {"first", "later"}
    with index._writer() as writer:
        writer.add([matching | {"id": "merged"}])
        writer.merge()
    index.retrain()
    index.add([matching | {"id": "last"}])
    assert ids(Index.open(index.path), "crane#taught") == {"first", "later", "merged", "last"}
    index.undo_sense_edit("crane")
    assert 3 not in by_use(index).values()


def test_a_query_can_pin_the_sense_that_an_earlier_query_made(index):
    index.add([{"id": "a", "text": "karate crane kick"}, {"id": "b", "text": "karate crane nest"}])
    index.create_sense("crane", "karate", uses=index.concordance('"karate crane"'))
    index.create_sense("crane", "kick", uses=index.concordance("+crane#karate +kick"))
    index.add([{"id": "c", "text": "kick of the karate crane"}, index.get("a")])
    assert (ids(index, "crane#karate"), ids(index, "crane#kick")) == ({"b"}, {"a", "c"})


def test_a_query_reaches_tagged_text_and_saved_encoders(index, tmp_path):
    index.add([{"id": "a", "text": "karate crane"}])
    number = index.create_sense("crane", "karate", uses=index.concordance('"karate crane"'))
    index.create_sense("bank", texts=["A secret bank of mud by the river"])
    tags = index.tag("karate crane, and a crane nest", "Crane egg")
    assert [tag.sense == number for tag in tags if tag.word.lower() == "crane"] == [False, True, False]
    index.encoder().save(tmp_path / "encoder")
    index.add([{"id": "b", "text": "karate crane"}])
    encoder = Encoder.load(tmp_path / "encoder")
    scores = encoder.rerank("crane#karate", ["the karate crane nest", "karate nest crane"])
    assert scores[0] > 0 == scores[1] and encoder.fingerprint == index.encoder().fingerprint
    assert encoder.encode_query("crane#karate").keys() & encoder.encode_document("karate crane").keys()
    assert not any(b"secret" in path.read_bytes() for path in (tmp_path / "encoder").iterdir())


def test_an_undone_example_is_gone_from_the_files_and_teaches_nothing_at_retraining(index):
    index.rename_sense("crane", 1, "first")
    before = by_use(index)
    index.create_sense("crane", "origami", texts=["Zebras fold a square sheet of paper into a crane."])
    index.undo_sense_edit("crane")
    assert not any(b"Zebras" in path.read_bytes() for path in index.path.iterdir())
    index.retrain()
    assert 3 not in by_use(index).values() and by_use(index).keys() == before.keys()


@pytest.mark.parametrize("kind", EDITS)
def test_undo_after_retraining_leaves_what_retraining_alone_does(build, kind):
    index, twin = (build(ambiguous_documents() + paper_documents(4, "crane")) for _ in range(2))
    for own in (index, twin):
        own.rename_sense("crane", 2, "second")
    EDITS[kind](index)
    for own in (index, twin):
        own.add([d | {"id": f"{d['id']}+"} for d in ambiguous_documents(30, seed=1)])
        own.retrain()
    index.undo_sense_edit("crane")
    assert by_use(index) == by_use(twin)


def test_moved_clusters_keep_most_of_their_uses_through_retraining(index):
    bird, machine = sense_of(index, "bird"), sense_of(index, "machine")
    index.move_clusters("crane", index.senses("crane").pinned(bird)[0].clusters[:1], machine)
    before = by_use(index)
    index.add([d | {"id": f"{d['id']}+"} for d in ambiguous_documents(60, seed=1)])
    index.retrain()
    after = by_use(index)
    taken = [use for use in before if use[0].startswith("bird") and before[use] == machine]
    assert sum(after[use] == machine for use in taken) >= len(taken) / 2
    assert {after[use] for use in after if use[0].startswith("machine")} == {machine}


def test_retraining_changes_no_follower(index):
    number = index.create_sense("crane", uses=[line.id for line in index.concordance("+crane +heron")[:4]])
    before = {use for use, sense in by_use(index).items() if sense == number}
    index.add(
        paper_documents(200, seed=5) + [{"id": f"h{n}", "text": "heron steel cable"} for n in range(50)]
    )
    index.retrain()
    assert {use for use, sense in by_use(index).items() if sense == number} == before


def test_an_edited_word_stays_in_a_vocabulary_that_would_drop_it(build):
    rare = {"a": "mole nest egg", "b": "mole loan cash"}
    index = build(
        {d["id"]: d["text"] for d in ambiguous_documents()} | rare, senses=SenseSettings(vocabulary_size=55)
    )
    index.move_uses("mole", ["b"], None, name="spy")
    index.add(paper_documents(60))
    index.retrain()
    assert ids(index, "mole#spy") == {"b"}


def test_a_description_quotes_live_documents_only(index):
    index.add([{"id": "gone", "text": "a zanzibar crane nest"}, {"id": "stays", "text": "a timbuktu crane"}])
    index.retrain()  # so that they lie in a large segment, which a deletion does not rewrite
    index.move_uses("crane", ["gone", "stays"], 1)
    [edit] = index.senses("crane").edits
    assert "zanzibar crane" in edit.description and "timbuktu crane" in edit.description
    index.delete("gone")
    assert index.senses("crane").edits == [
        (1, 'Moved 2 uses to #1: "a timbuktu crane" in stays; and 1 more.')
    ]
    index.delete("gone", purge=True)
    assert not any(b"zanzibar" in path.read_bytes() for path in index.path.iterdir())


def test_a_topic_can_be_promoted(index):
    index.merge_senses("crane", 1, 2)
    topic = index.senses("crane").topics[-1]
    expected = ids(index, topic.pin)
    index.promote_topic("crane", topic.pin, "promoted")
    assert ids(index, "crane#promoted") == expected != set()
    with pytest.raises(UsageError, match="no topic"):
        index.promote_topic("crane", "1.99")


def test_doubt_puts_wrong_uses_first_and_labelled_ones_last(index):
    bird, machine = sense_of(index, "bird"), sense_of(index, "machine")
    index.delete([f"paper-1-{n}" for n in range(12)])
    smallest = index.senses("crane").pinned(bird)[0].clusters[-1]
    wrong = {line.id for line in index.concordance("crane") if line.cluster == smallest.cluster}
    index.move_clusters("crane", [smallest], machine)
    labelled = index.concordance(f"crane#{machine} -bird")[-1]
    index.move_uses("crane", [labelled], bird)
    lines = index.concordance("crane", sort="doubt")
    assert {line.id for line in lines[:5]} <= wrong
    assert (lines[-1].id, lines[-1].start) == (labelled.id, labelled.start)
    for query in ('"crane nest"', "topic:bird"):
        assert "single word" in index.concordance(query, sort="doubt").notes[-1]


def test_a_filtered_concordance_is_that_of_an_index_without_the_other_documents(index):
    index.add([{"id": "hidden", "text": "crane nest", "secret": 1}])

    def answers():
        found = [
            index.concordance(q, filter={"year": 1993}, sort="doubt")
            for q in ("crane", "crane#9", "secret:x")
        ]
        return [(b"".join(own.csv()), own.notes) for own in found]

    filtered = answers()
    index.delete([d["id"] for d in index.documents() if d.get("year") != 1993])
    assert answers() == filtered and b"secret" not in filtered[0][0]


def test_the_command_previews_and_gives_a_query_to_a_new_sense(index):
    arguments = [
        "senses",
        "crane",
        "--index",
        str(index.path),
        "--new",
        "art",
        "--move-matching",
        "+crane +origami",
        "art",
    ]
    result = CliRunner().invoke(command, [*arguments, "--follow", "--preview"])
    assert (result.exit_code, index.refresh()) == (0, False) and "Would follow" in result.stdout
    assert CliRunner().invoke(command, arguments).exit_code == 0 and index.refresh()
    assert ids(index, "crane#art") == ids(index, "+crane +origami")
