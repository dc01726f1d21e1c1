import json
import socket
import subprocess

import numpy as np
import pandas as pd
import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app import PAGES
from benchmarks.browser import STREAMLIT, serving, type_into
from tests.support import INPUTS, ODD_TEXT, ROOT, Rows, calibrated


def test_a_cold_deep_link_under_a_base_path(visit):
    with serving([*STREAMLIT, str(ROOT / "app.py"), "--server.baseUrlPath=tools/cutoff"]) as cold:
        one = visit(
            "tools/cutoff/decide?sample=bank&model=logistic&threshold=0.07", at=cold
        ).settle()
        expect(one.page.get_by_test_id("answer")).to_contain_text("Contact at")
        assert one.go("Threshold").cutoff == "0.07"
        assert one.upload(INPUTS / "clean.csv").type("Exact cutoff", "0.4").counts == [7, 7, 1, 9]
        assert b"clean.csv" in one.go("Hand over").download("Download the memo")
        assert all(
            "/tools/cutoff/" in url for url in one.requests if "/static/" in url or "/media/" in url
        )


def test_the_command_serves_a_file_and_the_samples_on_loopback_only(visit, command, tmp_path):
    run = [*command, "evaluate", INPUTS / "clean.csv", "--threshold", "0.4", "--json"]
    assert json.loads(subprocess.check_output(run, cwd=tmp_path))["counts"]["tp"] == 7
    with serving([*command, "serve", str(INPUTS / "points.csv"), "--direction", "lower"]) as served:
        assert visit(at=served).settle().type("Exact cutoff", "605").counts == [7, 7, 1, 9]
        assert visit("?sample=trap", at=served).settle().counts == [0, 0, 20, 980]
        sockets = psutil.Process(served.pid).net_connections()
        listening = {
            c.laddr.ip for c in sockets if c.status == "LISTEN" and c.type == socket.SOCK_STREAM
        }
        assert listening == {"127.0.0.1"}


def test_adopt_pin_and_remove_options(visit):
    one = visit("decide").settle()
    one.page.get_by_text("Other options").click()
    one.page.get_by_role("button", name="Adopt Cautious").press("Enter")
    row = one.settle().page.get_by_role("row", name="Cautious")
    expect(row).to_contain_text("Proposed")
    expect(one.page.get_by_role("region").filter(has=row)).to_be_focused()
    cutoff = row.get_by_role("cell").first.inner_text()
    type_into(one.page.get_by_label("Name the proposed rule"), "<b>Board</b>")
    one.page.get_by_role("button", name="Keep it as an option").click()
    expect(one.settle().page.get_by_role("row", name="<b>Board</b>")).to_contain_text(cutoff)
    one.page.get_by_role("button", name="Remove <b>Board</b>").click()
    expect(one.settle().page.get_by_role("row", name="<b>Board</b>")).to_have_count(0)
    assert one.go("Threshold").cutoff == cutoff


def test_one_click_makes_a_model_current_at_equal_volume(visit):
    one = visit().settle().type("Exact cutoff", "0.2")
    volume = sum(one.counts[:2])
    one.go("Compare models").page.get_by_role("button", name="Make current logistic").click()
    assert sum(one.settle().go("Threshold").counts[:2]) == pytest.approx(volume, abs=15)
    assert "model=logistic" in one.page.url


def test_recalibrate_and_edit_a_tier(visit):
    one = visit("risk_tiers?sample=credit&model=boosted_balanced").settle()
    one.page.get_by_text("Recalibrate these probabilities").click()
    one.settle().page.get_by_role("button", name="Add it as a model").click()
    expect(one.settle().page.get_by_test_id("answer")).to_contain_text("consistent with")
    one.page.get_by_text("Name and price the tiers").click()
    type_into(one.page.get_by_label("Name for scores under"), "Prime")
    one.go("Hand over").page.get_by_text("The rule as code").click()
    expect(one.settle().page.get_by_text("Tier Prime").first).to_be_visible()


def test_odd_text_shows_literally(visit, tmp_path):
    rows = pd.read_csv(INPUTS / "odd-text.csv", keep_default_na=False)
    rows["y_true"] = rows["y_true"].map({1: "<b>x</b>", 0: "![x](/probe.png)"})
    rows = rows.rename(columns={"score": "$a$ %{y} score"}).assign(
        **{"<b>score</b>": rows["score"][::-1].to_numpy()}
    )
    rows.to_csv(tmp_path / "odd.csv", index=False)
    one = visit().upload(tmp_path / "odd.csv")
    for title in PAGES.values():
        expect(one.go(title).page.get_by_test_id("readback")).to_contain_text("= <b>x</b>")
        assert one.page.locator(".katex, b:text-is('x'), b:text-is('score')").count() == 0
    assert set(one.go("Segments").page.locator(".ytick text").all_text_contents()) == set(ODD_TEXT)
    one.go("Compare models").page.get_by_text("For analysts").click()
    legend = one.settle().page.locator(".js-plotly-plot").nth(1).locator(".legendtext")
    expect(legend).to_have_text(["$a$ %{y} score", "<b>score</b>"])
    assert not [url for url in one.requests if "probe" in url]


def test_visitors_see_only_their_own_figures(visit, tmp_path):
    files = {}
    for seed in range(3):  # the benchmark does this with ten, on 100,000 rows each
        (tmp_path / str(seed)).mkdir()
        files[tmp_path / str(seed) / "same-name.csv"] = rows = Rows(*calibrated(seed, 60_000))
        pd.DataFrame({"y": rows.y, "score": rows.s}).to_csv(list(files)[-1], index=False)
    visitors = [visit().settle() for _ in files]
    for one, file in zip(visitors, files, strict=True):
        one.send(file)
    for one, rows in zip(visitors, files.values(), strict=True):
        expect(one.page.get_by_test_id("readback")).to_contain_text("same-name", timeout=60_000)
        assert one.settle().type("Exact cutoff", "0.25").counts == rows.cells(0.25)
    assert sum(visit().settle().counts) == 30_000


def test_uploads_are_let_go(visit, server, tmp_path):
    one = visit()
    for turn in range(3):
        y, p = calibrated(turn, 20_000)
        pd.DataFrame({"y": y, "score": p}).to_csv(tmp_path / f"{turn}.csv", index=False)
        one.upload(tmp_path / f"{turn}.csv")
    report = one.page.request.get(server.url + "_stcore/metrics").text()
    held = [
        float(line.split()[-1]) for line in report.splitlines() if "UploadedFileManager" in line
    ]
    assert "cache_memory_bytes" in report
    assert np.sum(held) == 0


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_our_markup_is_accessible_and_fits(visit, scheme, width):
    one = visit(color_scheme=scheme, viewport={"width": width, "height": 900})
    home = one.settle().page.url.split("?")[0]
    for name in PAGES:
        one.page.goto(home + ("" if name == "threshold" else name))
        found = Axe().run(one.settle().page, '[data-testid=stMain] [class*="co-"]').response
        assert found["passes"]
        assert [
            (v["id"], v["nodes"][0]["html"])
            for v in found["violations"]
            if v["impact"] in ("serious", "critical")
        ] == []
        main = one.page.get_by_test_id("stMain")
        assert main.evaluate("main => main.scrollWidth - main.clientWidth") <= 1, name
