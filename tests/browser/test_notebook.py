"""The example notebook: run in a kernel, saved, and opened in JupyterLab. And `open()`."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import CELLS, Visit
from cutoff_app import show
from tests.support import ROOT

EXECUTE = "async (command) => { await jupyterapp.commands.execute(...command) }"


def wait_until(is_so):
    for _ in range(600):
        if is_so():
            return
        time.sleep(0.1)
    pytest.fail("It never happened.")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def environment(folder):
    """This checkout's code, and none of the user's own Jupyter settings or projects."""
    homes = "JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR IPYTHONDIR XDG_DATA_HOME TMPDIR".split()
    own = dict.fromkeys(homes, str(folder)) | {"BROWSER": "true", "CUTOFF_HOME": ""}
    for name, first in (("PATH", Path(sys.executable).parent), ("PYTHONPATH", ROOT)):
        own[name] = os.pathsep.join(filter(None, [str(first), os.environ.get(name)]))
    return os.environ | own


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the example has run. It is saved twice: as one's own, and as a stranger's."""
    pytest.importorskip("jupyterlab", reason="needs JupyterLab, which is in the dev extra")
    import nbclient
    import nbformat
    from nbformat.sign import NotebookNotary

    folder = tmp_path_factory.mktemp("notebook")
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", 4)
    nbclient.NotebookClient(notebook).execute(cwd=folder, env=environment(folder))
    with NotebookNotary(data_dir=str(folder)) as notary:
        notary.sign(notebook)
    nbformat.write(notebook, folder / "own.ipynb")
    notebook.cells[0].source += " Edited elsewhere."
    nbformat.write(notebook, folder / "stranger.ipynb")
    return folder


@contextmanager
def jupyter_lab(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root"]
    options += ["--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True"]
    offline = ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    offline += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options, *offline]
    process = subprocess.Popen(command, cwd=folder, env=environment(folder))
    try:
        wait_until(lambda: is_listening(port))
        yield f"http://localhost:{port}/doc/tree/{{}}.ipynb?token=test"
    finally:
        process.terminate()
        process.wait()


def counts(within):
    return [int(within.get_by_test_id(f"count-{c}").inner_text().replace(",", "")) for c in CELLS]


def test_the_example_ends_in_a_saved_decision(folder, cutoff):
    cells = json.loads((folder / "own.ipynb").read_text(encoding="utf-8"))["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert (folder / "memo.html").exists()
    result = cutoff("apply", folder / "decision.json", folder / "loans.csv", "-o", folder / "o.csv")
    assert result.status == 0


def test_the_saved_panels_work_in_jupyter_lab(folder, browser):
    outcome, score = np.loadtxt(folder / "loans.csv", delimiter=",", skiprows=1, unpack=True)
    flagged, is_event = score >= 0.2, outcome == 1
    expected = [int((f & o).sum()) for f in (flagged, ~flagged) for o in (is_event, ~is_event)]
    with jupyter_lab(folder) as address:
        visit = Visit(browser, address.format("own"), viewport={"width": 1280, "height": 2800})
        page = visit.page
        frames = page.locator(".jp-OutputArea iframe")
        first, second = frames.nth(0).content_frame, frames.nth(1).content_frame
        assert counts(second) == expected
        expect(page.locator("[data-cutoff-still]:visible")).to_have_count(0)
        height = second.locator("main").bounding_box()["height"]
        assert frames.nth(1).bounding_box()["height"] == pytest.approx(height, abs=1)

        logistic = counts(first)
        first.get_by_role("slider").press("End")
        assert (counts(first)[:2], counts(second)) == ([0, 0], expected)
        first.get_by_role("button", name="Return to the starting cutoff").click()
        assert counts(first) == logistic
        first.get_by_label("Model").select_option("tree")
        assert counts(first) != logistic

        page.evaluate(EXECUTE, ["apputils:change-theme", {"theme": "JupyterLab Dark"}])
        expect(page.locator("body")).to_have_attribute(
            "data-jp-theme-light", "false", timeout=30_000
        )
        colour = frames.nth(1).evaluate("frame => getComputedStyle(frame.parentElement).color")
        assert "(255, 255, 255" in colour
        expect(second.get_by_test_id("sentence")).to_have_css("color", colour)

        page.evaluate(EXECUTE, ["docmanager:open", {"path": "stranger.ipynb"}])
        still = page.locator(".jp-RenderedHTML:visible", has_text="At 0.20 ")
        expect(still).to_contain_text("trust this notebook", timeout=30_000)
        assert all(f"{n:,}" in still.inner_text() for n in expected)
        assert len(still.inner_text()) < 1000
        page.context.close()
    assert [
        url for url in visit.requests if url.startswith("http") and "//localhost:" not in url
    ] == []


def test_a_saved_page_works_from_disk_and_asks_for_nothing(browser, tmp_path):
    outcomes, scores = [1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50
    show(y_true=outcomes, y_score=scores, threshold=0.3).save(tmp_path / "panel.html")
    visit = Visit(browser, (tmp_path / "panel.html").as_uri())
    assert counts(visit.page) == [100, 50, 0, 50]
    visit.slider.press("ArrowRight")
    assert counts(visit.page) == [50, 50, 50, 50]
    assert (visit.errors, len(visit.requests)) == ([], 1)
    visit.page.context.close()


def test_the_app_opens_on_the_data_and_leaves_nothing_when_the_kernel_is_killed(browser, tmp_path):
    code = """
import signal, sys
from cutoff_app import show
signal.signal(signal.SIGINT, lambda *_: None)
outcomes, scores = [1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50
print(show(outcomes, scores, threshold=0.5, payoff={"tp": 90, "fp": -10}).open(), flush=True)
sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", code], env=environment(tmp_path), start_new_session=True, **pipes
    ) as kernel:
        address = kernel.stdout.readline().strip()
        port = int(address.rpartition(":")[2])
        assert not is_listening(port)  # `open` did not wait for it
        os.killpg(kernel.pid, signal.SIGINT)  # as the stop button does
        wait_until(lambda: is_listening(port))
        visit = Visit(browser, address).settle()
        assert counts(visit.page) == [50, 50, 50, 50]
        expect(visit.page.locator("[data-text=profit]")).to_have_text("4,000")
        visit.slider.press("End")
        visit.page.wait_for_url("**project=*")
        visit.page.context.close()
        assert list(tmp_path.rglob("*.parquet"))
        kernel.kill()
    wait_until(lambda: not is_listening(port))
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
