import os
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import HealthCheck, settings

from senseir import Index
from senseir.cli.compilation import Stage
from senseir.compiled.ahead import compile_ahead
from tests.corpora import ambiguous_documents

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(specs):
    """Fill the cache first, or each worker would compile the same kernels."""
    compile_ahead(get_args(Stage), len(specs))


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("SENSEIR_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.fail(
            "Tests marked 'data' need SENSEIR_DATA to name the data folder; see docs/experiments/data.md."
        )
    return Path(folder)


@pytest.fixture(scope="session")
def crane_index(tmp_path_factory):
    """An index with real senses. Shared, so tests must not change it."""
    return Index.build(ambiguous_documents(), tmp_path_factory.mktemp("cranes"))


@pytest.fixture
def build(tmp_path):
    """Build an index in a new folder, from records or from {id: text}."""

    def build_index(documents, **options):
        if isinstance(documents, dict):
            documents = [{"id": name, "text": text} for name, text in documents.items()]
        return Index.build(documents, tmp_path / f"index-{len(list(tmp_path.iterdir()))}", **options)

    return build_index
