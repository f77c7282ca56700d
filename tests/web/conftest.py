import pytest
from starlette.testclient import TestClient

from senseir.web.app import create_app


@pytest.fixture(scope="session")
def client_of():
    """The client calls the application directly, with no socket."""
    return lambda index, *hosts: TestClient(create_app(index, *hosts), base_url="http://localhost")


@pytest.fixture(scope="session")
def client(client_of, crane_index):
    return client_of(crane_index)


@pytest.fixture(scope="session")
def ask(client):
    def answer(operation, **parameters):
        response = client.get(f"/api/{operation}", params=parameters)
        assert response.status_code == 200, response.text
        return response.json()

    return answer
