import json
import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

from senseir import Index
from senseir.errors import DataError
from senseir.indexing.in_memory import tokenize
from senseir.indexing.supervision.training import Supervision, extend_vocabulary, read_supervision, supervise
from senseir.senses.corpus import NO_CLUSTER, InMemory
from senseir.senses.discourse import discourse_agreement
from senseir.senses.induction.training import train
from senseir.senses.settings import SenseSettings
from senseir.text.analyzer import Analyzer
from tests.corpora import TINY, ambiguous_documents

ANALYZER = Analyzer()
CRANES = "crane,wading bird,A crane at its nest\nCranes,machine,The crane has a steel cable\n"
BANKS = "bank,shore,The muddy bank of a river\nbank,money,The bank gave a loan\n"
THESAURUS = "Animals: heron, flock, crane\nTools: winch, hoist, crane, lifting gear\nFinance: loan, debt\n"
DOCUMENTS = {record["id"]: record["text"] for record in ambiguous_documents()}
MIXED = {"mixed": "crane nest " + "word " * 60 + "steel cable crane"}


@pytest.fixture
def saved(tmp_path):
    def save(rows, header="word,sense,text,document,start\n"):
        (path := tmp_path / "file.csv").write_text(header + rows)
        return path

    return save


def supervised(documents, labelled=None, thesaurus=None, settings=None):
    """Return the model, the notes, the tokens, and the model as it was induced."""
    settings, supervision = settings or SenseSettings(), read_supervision(labelled, thesaurus, ANALYZER)
    vocabulary = extend_vocabulary(tokenize(list(documents.values()))[0], supervision, ANALYZER)
    batch = tokenize(list(documents.values()), list(documents), vocabulary=vocabulary)[1]
    induced = train(vocabulary, InMemory([batch]), settings)
    model, notes = supervise(induced, vocabulary, InMemory([batch]), ANALYZER, supervision, settings)
    return pickle.loads(pickle.dumps(model)), notes, batch, induced  # as a cluster's worker gets it


def tags(model, batch, term):
    return model.tag(batch)[batch.words == model.vocabulary.terms.index(term)].tolist()


def topics(index, query):
    return {name.partition("-")[0] for name in index.search(query, k=1000).ids}


def test_named_senses_replace_the_induced_ones_and_leave_other_words_alone(saved):
    model, _, batch, induced = supervised(DOCUMENTS, saved(CRANES))
    crane = model.vocabulary.terms.index("crane")
    assert model.names.of(crane) == {1: "wading bird", 2: "machine"}
    assert model.cluster_senses[model.clusters_of(crane)].tolist() == [1, 2]
    truth = [
        name.startswith("machine") for name, text in DOCUMENTS.items() for _ in range(text.count("crane"))
    ]
    assert tags(model, batch, "crane") == truth
    shares = model.cluster_sizes[model.clusters_of(crane)] / len(truth)
    assert shares == pytest.approx([1 - np.mean(truth), np.mean(truth)], abs=0.001)
    others = batch.words != crane
    assert np.array_equal(model.tag(batch)[others], induced.tag(batch)[others])


def test_a_name_pins_a_sense_in_any_spelling(build, saved):
    index = build(DOCUMENTS, labelled=saved(CRANES))
    for query in ("crane#wading-bird", "Cranes#Wading_Bird", "crane#1"):
        assert topics(index, query) == {"bird"}
    assert topics(index, "crane#machine") == {"machine"}


def test_named_senses_work_in_a_collection_too_small_for_induced_ones(build, saved):
    index = build(TINY, labelled=saved(BANKS))
    assert [index.search(f"bank#{name}").ids for name in ("shore", "money")] == [["d1"], ["d2"]]
    # No document has these cues: one stands in an example, and one is a sense's name.
    assert [index.search(query).ids[0] for query in ("muddy bank", "bank money")] == ["d1", "d2"]


def test_later_documents_are_tagged_and_retraining_keeps_the_labels(build, saved):
    path = saved(BANKS + "bank,shore,,d1\n")
    index = build(TINY, labelled=path)
    path.unlink()
    index.add([{"id": "d4", "text": "a muddy bank"}])
    assert sorted(index.search("bank#shore").ids) == ["d1", "d4"]
    index.delete(["d1"])
    index.retrain()
    assert Index.open(index.path).search("bank#shore").ids == ["d4"]


def test_a_word_too_rare_for_the_vocabulary_can_be_labelled(build, saved):
    documents = DOCUMENTS | {"a": "mole in the marsh", "b": "mole with cash"}
    labels = saved("mole,animal,A mole in wetland\nmole,spy,The mole took money\n")
    index = build(documents, labelled=labels, senses=SenseSettings(vocabulary_size=51))
    assert [index.search(f"mole#{name}").ids for name in ("animal", "spy")] == [["a"], ["b"]]


def test_one_judgment_labels_every_use_in_its_document_and_teaches_the_rest(saved):
    documents = MIXED | {"bare": "crane", "unjudged": "crane", "m": "crane harbour", "new": "harbour crane"}
    rows = CRANES + "crane,wading bird,,mixed\ncrane,machine,,bare\ncrane,machine,,m\n"
    model, _, batch, _ = supervised(documents, saved(rows), settings=SenseSettings(min_frequency=1000))
    assert tags(model, batch, "crane") == [0, 0, 1, NO_CLUSTER, 1, 1]


def test_one_sense_per_discourse_can_be_switched_off_and_the_statistic_ignores_it(saved):
    documents = MIXED | {"same": "crane nest crane"}
    model, _, batch, _ = supervised(documents, saved(CRANES), settings=SenseSettings(min_frequency=1000))
    assert tags(model, batch, "crane") == [1, 1, 0, 0]
    free = replace(model, settings=replace(model.settings, one_sense_per_discourse=False))
    assert tags(free, batch, "crane") == [0, 1, 0, 0]
    assert discourse_agreement(model, batch, model.vocabulary.terms.index("crane")) == (1, 2)


def test_a_text_without_the_word_describes_a_sense_and_a_start_marks_one_use(saved):
    far = "word " * 60
    rows = f"bank,shore,mud and reeds\nbank,money,bank mud {far}loan bank,,{len(far) + 14}\n"
    model, _, batch, _ = supervised(TINY, saved(rows))
    assert tags(model, batch, "bank") == [0, 1]


def test_a_query_without_a_content_cue_has_no_posterior(saved):
    model, *_ = supervised(TINY, saved(BANKS))

    def posterior(query, position):
        return model.labelled.posterior(tokenize([query], vocabulary=model.vocabulary)[1].words, position)

    assert posterior("river bank", 1)[0] > 0.99
    assert [posterior(*query) for query in [("bank", 0), ("the bank of zzz", 1), ("river bank", 0)]] == [
        None
    ] * 3


def test_senses_numbered_from_one_keep_their_numbers(saved):
    model, *_ = supervised(TINY, saved("bank,2,bank loan\nbank,1,river bank\n"))
    assert model.names.of(model.vocabulary.terms.index("bank")) == {1: "1", 2: "2"}


def test_a_labelled_word_that_no_document_holds_is_noted(saved):
    assert supervised(TINY, saved(BANKS + CRANES))[1] == ["No document holds these labelled words: crane."]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("crane,bird,A crane\ncrane,Bird,The crane\n", "line 2: 'crane' has only one sense"),
        ("tower crane,a,x\n", "line 2: 'tower crane' is indexed as 2 words"),
        ("the,a,x\n", "line 2: 'the' is a stop word"),
        ("code,C,code x\ncode,C++,code y\n", "line 3: a query could not tell"),
        ("crane,0,crane x\ncrane,1,crane y\n", "line 2: the sense named 0 would be number 1"),
        ("crane,?,crane x\n", "line 2: the sense '[?]' cannot be typed"),
        (CRANES + "crane,machine,A tall crane,,2\n", "line 4: 'crane' does not stand at character 2"),
        (CRANES + f"crane,machine,{'word ' * 200}\n", "line 4: the text does not hold 'crane'"),
        (BANKS + "bank,shore,,d1\nbank,money,,d1\n", "line 5: line 4 gives 'bank' another sense"),
    ],
)
def test_faulty_labels_are_refused_before_the_build(saved, rows, message):
    with pytest.raises(DataError, match=message):
        read_supervision(saved(rows), None, ANALYZER)


@pytest.mark.parametrize(("document", "fault"), [("d9", "does not exist"), ("d3", "does not hold 'bank'")])
def test_a_label_for_a_wrong_document_is_refused(saved, document, fault):
    with pytest.raises(DataError, match=f"file.csv, line 4: the document '{document}' {fault}"):
        supervised(TINY, saved(f"{BANKS}bank,shore,,{document}\n"))


def test_supervision_survives_json_without_the_files_path(saved):
    path = saved(BANKS + "bank,shore,,d1\n")
    supervision = read_supervision(path, None, ANALYZER)
    text = json.dumps(supervision.to_json())
    assert Supervision.from_json(json.loads(text)).labels == supervision.labels
    assert path.name not in text


def test_a_thesaurus_names_induced_senses_without_changing_them(build, saved):
    path = saved(THESAURUS, header="")
    model, _, batch, induced = supervised(DOCUMENTS, thesaurus=path)
    assert np.array_equal(model.tag(batch), induced.tag(batch))
    assert model.names.of(model.vocabulary.terms.index("bank")) == {}  # the thesaurus does not list it
    index = build(DOCUMENTS, thesaurus=path)
    assert [topics(index, f"crane#{name}") for name in ("animals", "tools")] == [{"bird"}, {"machine"}]


def test_a_sense_that_no_category_fits_stays_unnamed(saved):
    model, *_ = supervised(DOCUMENTS, thesaurus=saved("Finance: loan, debt, bank\n", header=""))
    bank = model.vocabulary.terms.index("bank")
    assert set(model.names.of(bank).values()) == {"Finance"}
    assert len(model.names.of(bank)) < model.cluster_senses[model.clusters_of(bank)].max()


def test_a_thesaurus_that_names_nothing_says_so(saved):
    model, notes, *_ = supervised(TINY, thesaurus=saved(THESAURUS, header=""))
    assert model is None
    assert "named no sense" in notes[0]


@pytest.mark.parametrize("senses", [True, "schutze1998"])
def test_labels_and_categories_keep_their_meanings_through_retraining(build, saved, tmp_path, senses):
    (thesaurus := tmp_path / "thesaurus.txt").write_text(THESAURUS + "Money: bank, loan, cash\n")
    labels = saved("bank,shore,bank of a river with mud\nbank,lender,bank loan and credit\n")
    index = build(DOCUMENTS, labelled=labels, thesaurus=thesaurus, senses=senses)
    more = [record for record in ambiguous_documents(200, seed=1) if record["topic"] in ("bird", "money")]
    index.add({"id": f"{record['id']}+", "text": record["text"]} for record in more)
    index.retrain()
    assert [(sense.number, sense.name) for sense in sorted(index.senses("bank"), key=lambda s: s.number)] == [
        (1, "shore"),
        (2, "lender"),
    ]
    pins = {"bank#shore": "river", "bank#2": "money", "crane#animals": "bird", "crane#tools": "machine"}
    assert {pin: topics(index, pin) for pin in pins} == {pin: {topic} for pin, topic in pins.items()}


def test_a_label_with_a_document_and_a_start_is_for_that_use_alone(build, saved):
    text = ("It is so. " * 40).join(
        ["Ééé, a crane at its nest. ", "One crane stood. ", "A crane at its nest."]
    )
    starts = [match.start() for match in re.finditer("crane", text)]
    documents = [{"id": "long", "title": "Crane nest", "text": text}, {"id": "other", "text": "steel cable"}]
    index = build(documents, labelled=saved(f"{CRANES}crane,machine,,long,{starts[1]}\n"))
    index.add([{"id": "more", "text": "words"}])
    for _ in range(2):
        machines = index.concordance("crane#machine")
        assert [(line.id, line.start) for line in machines] == [("long", starts[1])]
        assert len(index.concordance("crane#wading-bird")) == 3
        index.retrain()
    with pytest.raises(DataError, match=r"line 4: .* does not hold 'crane' at character 1 "):
        build(documents, labelled=saved(f"{CRANES}crane,machine,,long,1\n"))


@pytest.mark.parametrize("columns", [",both", '"{text}",'])
def test_a_use_that_a_start_marks_does_not_learn_its_neighbours_context(build, saved, columns):
    text = "The crane waded through the marsh to its nest. Far away in the harbour, a crane lifted a beam."
    rows = "crane,bird,A crane waded through the marsh to a nest\ncrane,machine,The crane lifted a girder\n"
    marked = f"crane,machine,{columns.format(text=text)},{text.rindex('crane')}\n"
    documents = [{"id": "both", "text": text}, {"id": "bird", "text": text[: text.index(" Far")]}]
    index = build(documents, labelled=saved(rows + marked))
    birds = {(line.id, line.start) for line in index.concordance("crane#bird")}
    assert ("bird", 4) in birds and (("both", 4) in birds or "text" in columns)
