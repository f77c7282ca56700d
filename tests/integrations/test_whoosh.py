import pytest

from senseir import UsageError
from tests.corpora import TINY, ambiguous_documents

pytest.importorskip("whoosh")

from whoosh import fields, index, qparser

from senseir.integrations.whoosh import SenseAnalyzer, sense_query


def create(folder, encoder, documents):
    encoder.save(folder / "encoder")
    text = fields.TEXT(analyzer=SenseAnalyzer(folder / "encoder"), stored=True)
    schema = fields.Schema(id=fields.ID(stored=True), text=text, other=fields.TEXT)
    with index.create_in(str(folder), schema).writer() as writer:
        for name, content in documents.items():
            writer.add_document(id=name, text=content)
    return index.open_dir(str(folder))


@pytest.fixture(scope="module")
def searcher(crane_index, tmp_path_factory):
    documents = {document["id"]: document["text"] for document in ambiguous_documents(40, seed=1)}
    documents["sentence"] = "Ééé: the Cranes of the marsh"
    with create(tmp_path_factory.mktemp("whoosh"), crane_index.encoder(), documents).searcher() as opened:
        yield opened


def test_a_sense_token_stands_at_its_words_position(crane_index, searcher):
    text = "The crane lifted steel"
    cluster = next(tag.cluster for tag in crane_index.tag(text) if tag.word == "crane")
    tokens = searcher.schema["text"].analyzer(text, positions=True, chars=True, mode="index")
    found = [(token.text, token.pos, text[token.startchar : token.endchar]) for token in tokens]
    assert found[:3] == [("crane", 0, "crane"), (f"crane@{cluster}", 0, "crane"), ("lift", 1, "lifted")]


@pytest.mark.parametrize(("clue", "topic"), [("nest", "bird"), ("winch", "machine")])
def test_a_clue_favours_its_sense_among_documents_that_lack_the_clue(searcher, clue, topic):
    hits = searcher.search(sense_query(searcher, "text", f"crane {clue}"), limit=None)
    without = [hit["id"] for hit in hits if clue not in hit["text"] and hit["id"] != "sentence"]
    assert {name.partition("-")[0] for name in without[:8]} == {topic}
    assert {name.partition("-")[0] for name in without} == {"bird", "machine"}


def test_the_top_ten_are_the_first_of_all_hits(searcher):
    for text in ("crane nest", "bank loan river steel", "crane bank tower"):
        query = sense_query(searcher, "text", text)
        best, every = ([hit.score for hit in searcher.search(query, limit=limit)] for limit in (10, None))
        assert best == pytest.approx(every[:10])


def test_a_pin_matches_one_sense(searcher):
    hits = searcher.search(sense_query(searcher, "text", "bank#1"), limit=None)
    assert len({hit["id"].partition("-")[0] for hit in hits}) == 1


def test_whooshs_own_parser_phrases_and_highlights_still_work(searcher):
    query = qparser.QueryParser("text", searcher.schema).parse('eee "cranes of the marsh"')
    [hit] = searcher.search(query)
    assert hit.highlights("text").count("</b>") == 3
    [hit] = searcher.search(sense_query(searcher, "text", "crane marsh") & query)
    assert hit.highlights("text").count("Cranes</b>") == hit.highlights("text").count("Cranes") == 1


def test_no_words_find_nothing_and_a_field_without_senses_is_refused(searcher):
    assert not searcher.search(sense_query(searcher, "text", "the of?"))
    with pytest.raises(UsageError, match="has no senses"):
        sense_query(searcher, "other", "crane")


def test_an_encoder_with_other_senses_is_noticed(crane_index, build, tmp_path):
    created = create(tmp_path, crane_index.encoder(), TINY)
    build(TINY).encoder().save(tmp_path / "encoder")
    with created.searcher() as searcher, pytest.raises(UsageError, match="no longer"):
        sense_query(searcher, "text", "bank")


@pytest.mark.parametrize("senses", [True, False])
def test_words_without_clusters_are_found(build, tmp_path, senses):
    documents = {document["id"]: document["text"] for document in ambiguous_documents(40)}
    documents |= {"rare": "A crane and a zeppelin", "rarer": "A zeppelin over the quay"}
    own = build(documents, senses=senses)
    (tmp_path / "whoosh").mkdir()
    with create(tmp_path / "whoosh", own.encoder(), documents).searcher() as opened:
        for text in ("quay", "zeppelin", "crane quay"):
            hits = opened.search(sense_query(opened, "text", text), limit=None)
            expected = own.search(text, len(documents), mode="combined").ids
            assert {hit["id"] for hit in hits} == set(expected) >= {"rarer"}
