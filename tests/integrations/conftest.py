import os
import secrets

import pytest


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
