"""The server and the browsers for the tests of the page."""

import os

import pytest

from eval.speed.serving import serving
from senseir import Index
from tests.web.page.site import documents


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    return Index.build(documents(), tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="session")
def address(index):
    with serving(index.path, "--edit") as address:
        yield address


def pytest_generate_tests(metafunc):
    """All tests run in Chromium. Firefox is slow, so it runs some modules unless SENSEIR_FIREFOX=all."""
    if "browser" in metafunc.fixturenames:
        in_firefox = (
            getattr(metafunc.module, "IN_FIREFOX", False) or os.environ.get("SENSEIR_FIREFOX") == "all"
        )
        metafunc.parametrize(
            "browser", ["chromium", *["firefox"] * in_firefox], indirect=True, scope="module"
        )


@pytest.fixture(scope="module")
def browser(request):
    from playwright.sync_api import expect

    import eval.browser

    expect.set_options(timeout=30_000)
    with getattr(eval.browser, request.param)() as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser, address):
    """A module that tests another collection has its own fixture `address`."""
    with browser.new_context(base_url=address, has_touch=True) as context:
        yield context.new_page()


@pytest.fixture
def page(tab, address):
    """Any script error, breach of the content security policy or outside request fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda said: "Failed to load resource" in said.text or faults.append(said.text),
        "request": lambda request: request.url.startswith((address, "data:")) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 900})
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    return page


@pytest.fixture
def machine(index):
    """The number of the sense of "crane" that lifts steel."""
    return index.search("crane steel hoist").senses[0].sense
