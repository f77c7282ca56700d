"""One server and one browser for all tests of the page."""

import pytest

from eval.speed.serving import serving
from senseir import Index
from tests.web.page.site import documents


@pytest.fixture(scope="package")
def index(tmp_path_factory):
    return Index.build(documents(), tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="package")
def site(index):
    from playwright.sync_api import expect

    from eval.browser import chromium

    expect.set_options(timeout=30_000)
    with serving(index.path, "--edit") as address, chromium() as browser:
        yield browser.new_page(base_url=address, has_touch=True), address


@pytest.fixture
def page(site):
    """Any script error, breach of the content security policy or outside request fails the test."""
    (page, address), faults = site, []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda said: "Failed to load resource" in said.text or faults.append(said.text),
        "request": lambda request: request.url.startswith((address, "data:")) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.set_viewport_size({"width": 1280, "height": 900})
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    return page


@pytest.fixture
def machine(index):
    """The number of the sense of "crane" that lifts steel."""
    return index.search("crane steel hoist").senses[0].sense
