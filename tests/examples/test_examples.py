"""Every example in the README and in docs/ runs as it stands. pages.py says how to mark one."""

from contextlib import ExitStack

import pytest

from senseir import Index
from tests.examples.pages import PAGES, ROOT, examples_in
from tests.examples.samples import DOCUMENTS
from tests.examples.session import Session
from tests.integrations.conftest import opensearch_url  # noqa: F401


@pytest.fixture(scope="session")
def sample_index(tmp_path_factory):
    return Index.build(DOCUMENTS, tmp_path_factory.mktemp("sample"))


@pytest.fixture
def run(request, tmp_path, sample_index, monkeypatch):
    def run_page(text, name="page", needs=None):
        if needs == "data":
            request.getfixturevalue("data_dir")
        url = request.getfixturevalue("opensearch_url") if needs == "server" else None
        with ExitStack() as stack:
            session = Session(tmp_path, sample_index, monkeypatch, stack, url)
            for example in examples_in(text, name):
                if example.needs in (None, needs):
                    session.run(example)

    return run_page


def pages():
    """A page is run again, as a marked test, with the examples that need data or a server."""
    for page in PAGES:
        name, text = page.relative_to(ROOT).as_posix(), page.read_text("utf-8")
        yield pytest.param(name, text, None, id=name)
        try:
            marks = sorted({example.needs for example in examples_in(text)} - {None})
        except AssertionError:  # which the test above reports
            continue
        for needs in marks:
            yield pytest.param(name, text, needs, id=f"{name}-{needs}", marks=getattr(pytest.mark, needs))


@pytest.mark.parametrize(("name", "text", "needs"), list(pages()))
def test_a_pages_examples_run(run, name, text, needs):
    run(text, name, needs)


@pytest.mark.parametrize(
    "page",
    [
        "```python\nassert not index.search('crane')\n```",
        "```sh\nsenseir search crane --no-such-option\n```",
        "```sh\nmkdir new && senseir add no-such-folder\n```",
        "```sh\ncat > a.txt <<END\nplum\nEND\ngrep pear a.txt\n```",
        "```sh\nfrobnicate\n```",
        "```sh\npip install '.[nothing]'\n```",
        "```sh\npython -m eval.nothing\n```",
        "```sh\ncurl http://127.0.0.1:8000/api/nothing\n```",
        "```console\n$ senseir search crane\nnever printed\n```",
        "```\nsenseir search crane\n```",
        "- In a list:\n\n  ```python\n  assert False\n  ```",
        "<!-- example: skip -->\n```python\npass\n```",
    ],
)
def test_an_example_that_is_wrong_or_that_nothing_runs_fails(run, page):
    with pytest.raises(AssertionError):
        run(page)
