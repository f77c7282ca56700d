import os
import secrets

import pytest

from senseir import Files, Index
from tests.corpora import TOPICS, ambiguous_documents


@pytest.fixture
def opensearch_url():
    """The address of an index that does not exist yet, and is deleted afterwards."""
    server = os.environ.get("SENSEIR_OPENSEARCH")
    if not server:
        pytest.fail("Tests marked 'server' need SENSEIR_OPENSEARCH=$(.ci/opensearch start).")
    from senseir.integrations.opensearch import connect

    url = f"{server}/senseir-test-{secrets.token_hex(4)}"
    yield url
    client, name = connect(url)
    for index in client.indices.get(index=f"{name}*"):
        client.indices.delete(index=index)


@pytest.fixture(scope="session")
def manual(tmp_path_factory):
    """An index of long pages with headings. Each section is about one topic."""
    folder, documents = tmp_path_factory.mktemp("manual"), ambiguous_documents(120)
    for page in range(3):
        sections = (
            f"## {topic.title()} notes\n\n"
            + " ".join(one["text"] for one in documents[160 * page + n : 160 * page + 160 : 4])
            for n, topic in enumerate(TOPICS)
        )
        (folder / f"{page}.md").write_text(
            f"---\ntags: [zebra{page}]\n---\n# Page {page}\n\n" + "\n\n".join(sections)
        )
    return Index.build(Files(folder), tmp_path_factory.mktemp("index"))
