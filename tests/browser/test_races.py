"""The orders of events that a busy server brings about by chance, each brought about on purpose."""

import json
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.browser import serving, type_into
from tests.support import ROOT

# While `held` is a list, the server's messages wait in it.
WIRE = """
const text = ({ data }) => new TextDecoder().decode(data);
window.wire = {
  held: null,
  find: (pattern) => wire.held.findIndex((event) => new RegExp(pattern).test(text(event))),
  release(count = Infinity) {
    for (const { target, data } of wire.held.splice(0, count)) {
      target.dispatchEvent(new MessageEvent("message", { data }));
    }
    if (count === Infinity) wire.held = null;
  },
};
window.WebSocket = class extends WebSocket {
  constructor(...options) {
    super(...options);
    this.addEventListener("message", (event) => {
      if (!wire.held || !event.isTrusted) return;
      event.stopImmediatePropagation();
      wire.held.push({ target: this, data: event.data });
    });
  }
};"""


class Wire:
    """Holds back what the server sends to a visit."""

    def __init__(self, one):
        self.page = one.page
        self.page.add_init_script(WIRE)
        self.page.reload()
        one.settle().page.evaluate("wire.held = []")

    def wait_for(self, pattern):
        self.page.wait_for_function("pattern => wire.find(pattern) >= 0", arg=pattern)

    def release_up_to(self, pattern):
        self.page.evaluate("pattern => wire.release(wire.find(pattern))", pattern)

    def release(self):
        self.page.evaluate("wire.release()")


class Gate:
    """Holds up a run of its own server in the middle of an edit or a click."""

    def __init__(self, file, server):
        self.file, self.reached, self.server = file, file.with_suffix(".reached"), server

    def close(self):
        self.reached.unlink(missing_ok=True)
        self.file.touch()

    def open(self):
        self.file.unlink(missing_ok=True)


@pytest.fixture(scope="module")
def gate(browser, tmp_path_factory):
    file = tmp_path_factory.mktemp("gate") / "closed"
    command = [sys.executable, "-m", "tests.browser.gated", "run", str(ROOT / "app.py")]
    with serving(command, GATE=str(file)) as server:
        yield Gate(file, server)


def wait_until(one, has_happened):
    for _ in range(400):
        if has_happened():
            return
        one.page.wait_for_timeout(100)
    pytest.fail("it never happened")


def files_saved_by(one):
    files = []
    one.page.on("download", lambda file: files.append(file))
    return files


def test_a_file_that_other_visitors_runs_sweep_away_still_arrives_once(visit, gate):
    one = visit("hand_over", at=gate.server)
    wire, files = Wire(one), files_saved_by(one)
    one.page.get_by_text("Add a title").click()
    type_into(one.page.get_by_label("Owner"), "Before")
    one.page.get_by_role("button", name="Save the decision").click()
    wire.wait_for(r'"files": ?\[[^\]]')
    gate.close()
    type_into(one.page.get_by_label("Owner"), "After")
    one.page.keyboard.press("Enter")
    wait_until(one, gate.reached.exists)
    # The run at the gate has not claimed the file yet, and any two that end meanwhile delete it.
    visit(at=gate.server).settle().go("Data")
    statuses = []
    one.page.on("response", lambda response: statuses.append(response.status))
    wire.release()
    wait_until(one, lambda: files or 404 in statuses)
    gate.open()
    wait_until(one, lambda: files)
    one.settle().go("Data")
    assert [file.failure() for file in files] == [None]
    assert files[0].suggested_filename == "decision.json"
    assert json.loads(files[0].path().read_bytes())["plan"]["notes"]["owner"] == "Before"


def test_a_click_whose_run_is_overtaken_still_gives_its_file_once(visit, gate):
    one = visit("hand_over", at=gate.server).settle()
    one.page.get_by_text("The rule as code").click()
    files = files_saved_by(one.settle())
    gate.close()
    with one.page.expect_download():
        one.page.get_by_role("button", name="Download the SQL").click()
        wait_until(one, gate.reached.exists)
        one.page.get_by_text("Include the segments").click()
        one.page.wait_for_timeout(500)
        gate.open()
    one.settle().go("Data")
    assert [b'"boosted" >= 0.2' in file.path().read_bytes() for file in files] == [True]


def test_files_arrive_from_a_server_under_a_path_of_its_own(visit):
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    with serving([*command, "--server.baseUrlPath=tools/cutoff"]) as server:
        one = visit("tools/cutoff/hand_over", at=server).settle()
        assert json.loads(one.download("Save the decision"))["plan"]["threshold"] == 0.24


def test_an_old_panel_that_arrives_with_a_newer_answer_takes_back_no_key_press(visit):
    one = visit()
    wire = Wire(one)
    for _ in range(2):
        one.slider.press("ArrowRight")
        wire.wait_for(panel := rf'"index": ?{one.slider.input_value()}\b')
    # The first press's panel and the acknowledgement of both, but not yet the second's panel.
    wire.release_up_to(panel)
    one.page.wait_for_function("sessionStorage['cutoff.outbox'] === '[]'")
    one.page.wait_for_timeout(500)
    one.slider.press("ArrowRight")
    wire.release()
    assert one.settle().cutoff == "0.243"
    expect(one.page.get_by_label("Current cutoff", exact=True)).to_have_value("0.243")
