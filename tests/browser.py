"""Fixtures for tests in a real browser. Import the ones that you need into a test module."""

import os
import shutil

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium: the program that WORKBENCH_CHROMIUM names, else one on PATH."""
    program = os.environ.get("WORKBENCH_CHROMIUM") or next(
        filter(None, map(shutil.which, _NAMES)), None
    )
    if not program:
        pytest.skip("Chromium is not on PATH, and WORKBENCH_CHROMIUM is not set")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def offline_page(browser):
    """A tab with no network. The test fails if its page asks for one, or if a script fails."""
    with browser.new_context(offline=True) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []
    assert errors == []
