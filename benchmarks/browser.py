"""Start a server on this machine and drive it in Chromium. The browser tests use this too."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Playwright, sync_playwright

ROOT = Path(__file__).parent.parent
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
CUTOFF = [sys.executable, "-m", "cutoff_app", "serve"]
STREAMLIT = [sys.executable, "-m", "streamlit", "run"]
CELLS = ("tp", "fp", "fn", "tn")


def installed_chromium() -> str | None:
    names = ("chromium", "chromium-browser", "chromium-headless-shell")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright: Playwright, path: str | None = None) -> Browser:
    return playwright.chromium.launch(executable_path=path or installed_chromium(), args=_QUIET)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright)


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextmanager
def serving(command: list[str], port: int = 0, **environment: str) -> Iterator[Server]:
    """Run `streamlit run …` or `cutoff serve …` from an empty folder, on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    options = ["--port", str(port), "--no-browser"]
    if "serve" not in command:
        options = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"]
        options.append("--browser.gatherUsageStats=false")
    with tempfile.TemporaryDirectory() as folder:
        own = {"PYTHONPATH": str(ROOT), "XDG_DATA_HOME": folder}  # never the user's own projects
        if command[0] != sys.executable:
            del own["PYTHONPATH"]
        process = subprocess.Popen(
            [*command, *options],
            cwd=folder,
            env=os.environ | own | environment,
            stdout=subprocess.DEVNULL,
        )
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                        break
                time.sleep(0.1)
            yield Server(f"http://localhost:{port}/", process.pid)
        finally:
            process.kill()
            process.wait()


def type_into(box: Locator, text: str) -> None:
    """Click a box and type over what it holds, with no Enter.

    The keys go wherever the focus is, so a box that does not take it, or loses it, gets none.
    """
    box.click()
    box.page.keyboard.press("ControlOrMeta+A")
    box.page.keyboard.press("Backspace")
    box.page.keyboard.type(text)


class Visit:
    """One visitor, in a browser context of their own."""

    def __init__(self, browser: Browser, url: str, **context: Any) -> None:
        context.setdefault("viewport", {"width": 1440, "height": 900})
        self.page = browser.new_context(**context).new_page()
        self.page.set_default_timeout(40_000)
        self.errors: list[str] = []
        self.requests: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.slider = self.page.get_by_role("slider", name="Threshold", exact=True)

    def settle(self) -> "Visit":
        """Wait until the script has run, and has stayed idle for a moment."""
        self.page.wait_for_selector("[data-testid=readback]")
        self.page.evaluate("window.busyAt = performance.now()")
        self.page.wait_for_function(
            """() => {
              const idle = document.querySelector("[data-test-script-state=notRunning]");
              if (!idle) window.busyAt = performance.now();
              return performance.now() - window.busyAt > 450;
            }"""
        )
        return self

    def go(self, title: str) -> "Visit":
        if (opener := self.page.get_by_test_id("stExpandSidebarButton")).is_visible():
            opener.click()
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        self.page.get_by_role("heading", name=title, exact=True, level=1).wait_for()
        return self.settle()

    def download(self, button: str) -> bytes:
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=button).click()
        return download.value.path().read_bytes()

    def send(self, file: Path) -> None:
        self.page.locator("[data-testid=stSidebar] input[type=file]").first.set_input_files(file)

    def upload(self, file: Path) -> "Visit":
        self.settle().send(file)
        self.page.get_by_test_id("readback").filter(has_text=file.name).wait_for()
        return self.settle()

    def type(self, label: str, text: str) -> "Visit":
        type_into(self.page.get_by_label(label, exact=True), text)
        self.page.keyboard.press("Enter")
        return self.settle()

    def choose(self, label: str, option: str) -> "Visit":
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).click()
        return self.settle()

    def along_slider(self, share: float) -> tuple[float, float]:
        """The point on the screen that lies that share of the way along the track."""
        box = self.slider.bounding_box()
        assert box, "the slider is not on the screen"
        return box["x"] + box["width"] * share, box["y"] + box["height"] - 13

    @property
    def cutoff(self) -> str:
        return self.page.get_by_test_id("threshold-value").inner_text()

    @property
    def counts(self) -> list[int]:
        texts = (self.page.get_by_test_id(f"count-{cell}").inner_text() for cell in CELLS)
        return [int(text.replace(",", "")) for text in texts]
