import os
import shutil
import sys

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.browser import STREAMLIT, Visit, installed_chromium, launch, serving
from tests.support import ROOT


@pytest.fixture(scope="session")
def browser():
    """The headless shell is Chromium without its window, which every visit would load anew."""
    if not (path := shutil.which("chromium-headless-shell") or installed_chromium()):
        pytest.skip("needs Chromium on PATH: apt-get install chromium, or your system's package")
    with sync_playwright() as playwright:
        yield launch(playwright, path)


@pytest.fixture(scope="session")
def command():
    """CI points this at a copy installed from the wheel."""
    installed = os.environ.get("CUTOFF_INSTALLED")
    return [installed] if installed else [sys.executable, "-m", "cutoff_app"]


@pytest.fixture(scope="session")
def server(browser):
    with serving([*STREAMLIT, str(ROOT / "app.py")]) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Open the app. No visit may raise in the page, or ask anything of another host."""
    visits = []

    def open_app(path="", at=None, **context):
        visits.append(Visit(browser, (at or server).url + path, **context))
        return visits[-1]

    yield open_app
    for one in visits:
        one.page.context.close()
        assert one.errors == []
        assert [
            url
            for url in one.requests
            if not url.startswith(("http://localhost:", "blob:", "data:"))
        ] == []
