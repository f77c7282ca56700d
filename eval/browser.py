"""Headless Chromium and Firefox as the system installs them, for the page's tests and its screenshot."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

_OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_FIREFOX_SETTINGS: dict[str, str | float | bool] = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.download.alwaysOpenPanel": False,  # the panel would take the focus
    "general.smoothScroll": False,
}


def _program(*names: str) -> str:
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        raise RuntimeError(f"There is no {names[0]} on PATH. On Debian, run: apt-get install {names[0]}")
    return path


@contextmanager
def chromium() -> Iterator[Browser]:
    path = _program("chromium", "chromium-browser", "google-chrome")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", *_OFFLINE_CHROMIUM]
        ) as browser,
    ):
        yield browser


@contextmanager
def firefox() -> Iterator[Browser]:
    """The channel makes Playwright speak WebDriver BiDi, which needs no patched build of Firefox."""
    path = _program("firefox-esr", "firefox")
    with (
        sync_playwright() as playwright,
        playwright.firefox.launch(
            channel="moz-firefox", executable_path=path, firefox_user_prefs=_FIREFOX_SETTINGS
        ) as browser,
    ):
        yield browser
