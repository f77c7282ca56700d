import asyncio

import pytest

from senseir import StorageError

standard = pytest.importorskip("langchain_tests.integration_tests.retrievers")

from senseir.integrations.langchain import SenseirRetriever  # noqa: E402


class TestLangChainsStandardSuite(standard.RetrieversIntegrationTests):
    retriever_constructor = SenseirRetriever
    retriever_query_example = "crane nest"
    pytestmark = pytest.mark.usefixtures("with_index")

    @pytest.fixture
    def with_index(self, crane_index):
        self.path = crane_index.path

    @property
    def retriever_constructor_params(self):
        return {"index": self.path}

    # The suite expects pytest-asyncio's auto mode.
    pytest.mark.asyncio(standard.RetrieversIntegrationTests.test_ainvoke_returns_documents)


def test_documents_are_passages_with_their_source_heading_and_offsets(manual):
    found, hits = SenseirRetriever(index=manual).invoke("winch"), manual.search("winch", 4, unit="passage")
    assert [(one.id, one.metadata["score"]) for one in found] == [(hit.id, hit.score) for hit in hits]
    for one in found:
        about, text = one.metadata, manual.get(one.metadata["source"])["text"]
        assert one.page_content == text[about["start"] : about["end"]] != text
        assert (about["heading"], about["anchor"]) == (f"{about['title']} > Machine notes", "machine-notes")
    [whole] = SenseirRetriever(index=manual, k=1, search_kwargs={"unit": "document"}).invoke("winch")
    assert whole.page_content == manual.get(whole.id)["text"]


def test_options_reach_the_search_and_fields_the_metadata(crane_index):
    retriever = SenseirRetriever(index=crane_index, search_kwargs={"filter": {"year": 1995}})
    assert [one.metadata["year"] for one in retriever.invoke("crane nest")] == [1995] * 4
    found = asyncio.run(retriever.ainvoke("crane nest", k=7, mode="word"))
    expected = crane_index.search("crane nest", 7, mode="word", filter={"year": 1995})
    assert [document.id for document in found] == expected.ids


def test_a_question_is_plain_words_unless_asked_otherwise(crane_index):
    retriever = SenseirRetriever(index=crane_index)
    assert retriever.invoke("crane -nest") == retriever.invoke("crane nest")
    assert retriever.invoke("crane -nest", plain=False) != retriever.invoke("crane nest")


def test_a_missing_index_is_reported_at_once(tmp_path):
    with pytest.raises(StorageError, match="index"):
        SenseirRetriever(index=tmp_path)


def test_a_field_named_score_is_kept_apart_from_the_hits_score(build):
    index = build([{"id": "a", "text": "bank", "score": 5, "field_score": 6, "source": "wire"}])
    [found] = SenseirRetriever(index=index).invoke("bank")
    assert found.metadata["score"] == index.search("bank", unit="passage")[0].score
    assert (found.metadata["field_score"], found.metadata["field_field_score"]) == (6, 5)
    assert found.metadata["source"] == "wire" and "field_source" not in found.metadata


@pytest.mark.parametrize("fixed", [{"filter": {"year": 1995}}, {"search_kwargs": {"filter": {"year": 1995}}}])
def test_a_filter_given_to_invoke_narrows_the_retrievers_own(crane_index, fixed):
    retriever = SenseirRetriever(index=crane_index, k=50, **fixed)
    for asked, topics in (
        (None, {"bird", "machine"}),
        ({"topic": "bird"}, {"bird"}),
        ({"year": 1996}, set()),
    ):
        found = {
            (one.metadata["year"], one.metadata["topic"]) for one in retriever.invoke("crane", filter=asked)
        }
        assert found == {(1995, topic) for topic in topics}
