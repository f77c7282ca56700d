import sys
from collections import namedtuple
from types import SimpleNamespace

import pytest

from senseir.errors import DataError
from senseir.formats.sources.reading import read_documents
from senseir.formats.topics import read_topics


def test_an_ir_datasets_collection_is_a_source(save, tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path / "home"))
    ir_datasets = pytest.importorskip("ir_datasets")
    dataset = ir_datasets.create_dataset(docs_tsv=str(save("docs.tsv", "d1\triver bank\nd2\tloan\n")))
    monkeypatch.setitem(ir_datasets.registry._registered, "tiny-documents", dataset)
    found = [
        (document.id, document.text, document.fields) for document in read_documents("irds:tiny-documents")
    ]
    assert found == [("d1", "river bank", None), ("d2", "loan", None)]
    with pytest.raises(DataError, match="no dataset of this name"):
        list(read_documents("irds:nothing-of-the-kind"))


@pytest.fixture
def whoosh_folder(tmp_path):
    index, fields = pytest.importorskip("whoosh.index"), pytest.importorskip("whoosh.fields")
    schema = fields.Schema(
        path=fields.ID(stored=True, unique=True), content=fields.TEXT(stored=True), year=fields.STORED
    )
    created = index.create_in(str(tmp_path), schema)
    with created.writer() as writer:
        writer.add_document(path="/a", content="river bank", year=1998)
        writer.add_document(path="/b", content="deleted")
        writer.add_document(path="/c", content="loan")
    created.delete_by_term("path", "/b")
    return tmp_path


def test_a_whoosh_index_gives_its_live_stored_documents(whoosh_folder):
    found = [(d.id, d.text, d.fields) for d in read_documents(f"whoosh:{whoosh_folder}")]
    assert found == [("/a", "river bank", {"year": 1998}), ("/c", "loan", None)]


def test_a_whoosh_index_is_never_unpickled_unless_named_as_one(whoosh_folder, monkeypatch, report):
    monkeypatch.setattr("whoosh.index.open_dir", lambda *_, **__: pytest.fail("opened"))
    assert list(read_documents(whoosh_folder, report=report)) == []
    assert report.not_indexed


def test_a_folder_without_a_whoosh_index_is_an_error(tmp_path):
    pytest.importorskip("whoosh")
    with pytest.raises(DataError, match="no readable Whoosh index"):
        list(read_documents(f"whoosh:{tmp_path}"))


def test_ir_datasets_give_their_default_text_and_the_first_of_a_repeated_id(monkeypatch, report):
    class Paper(namedtuple("Paper", "doc_id title abstract remark")):
        def default_text(self):
            return f"{self.title} {self.abstract}"

    class Topic(namedtuple("Topic", "query_id text query")):
        def default_text(self):
            return self.text

    papers = [Paper("a", "Mud", "wet", "this is not searched at all"), Paper("a", "Mud", "", "")]
    dataset = SimpleNamespace(
        has_docs=lambda: True,
        has=lambda part: True,
        docs_cls=lambda: Paper,
        docs_iter=lambda: iter(papers),
        queries_iter=lambda: iter([Topic("1", "what is mud", "mud")]),
    )
    monkeypatch.setitem(sys.modules, "ir_datasets", SimpleNamespace(load=lambda name: dataset))
    (document,) = read_documents("irds:x", report=report)
    assert (document.title, document.text, document.searched) == ("Mud", "wet", ())
    assert "1 left out" in report.notes[0]
    assert read_topics("irds:x") == {"1": "what is mud"}
    assert read_topics("irds:x", "query") == {"1": "mud"}
