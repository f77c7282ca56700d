import pytest

from senseir.formats.sources.reading import ReadOptions, ReadReport, read_documents


@pytest.fixture
def save(tmp_path):
    """Write text (as UTF-8) or bytes under a temporary folder, and return the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def report():
    return ReadReport()


@pytest.fixture
def read(save, report):
    """Save one file and return its documents as (id, title, text, fields)."""

    def read(name, content, **options):
        documents = read_documents(save(name, content), ReadOptions(**options), report)
        return [(d.id, d.title, d.text, d.fields) for d in documents]

    return read


@pytest.fixture
def read_one(save, report):
    """Save a file that is one document, and return that document."""

    def read_one(name, content, **options):
        (document,) = read_documents(save(name, content), ReadOptions(**options), report)
        return document

    return read_one
