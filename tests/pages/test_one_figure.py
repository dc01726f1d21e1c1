"""The same figure reads the same on every page and in every export."""

import io
import json
import re

import openpyxl
import pytest
from pptx import Presentation

from metrics_core.intake import Source
from metrics_core.wording import count
from metrics_core.wording.figures import money
from tests.support import SAMPLES


def one_cutoff(visitor):
    visitor.set("Current cutoff", "0.3")


def the_best(visitor):
    visitor.set("Current cutoff", "0.3").go("decide").click("Use the recommendation")


def with_a_band(visitor):
    visitor.go("decide").open("band").click("Adopt this band")


def slides(data):
    shapes = [shape for slide in Presentation(io.BytesIO(data)).slides for shape in slide.shapes]
    cells = [cell for shape in shapes if shape.has_table for cell in shape.table.iter_cells()]
    return " ".join(cell.text for cell in cells)


@pytest.mark.parametrize("choose", [one_cutoff, the_best, with_a_band])
def test_the_volume_and_the_profit(visit, choose, cutoff, tmp_path):
    visitor = visit(sample="credit")
    choose(visitor)
    files = {
        name: visitor.go("hand_over").download(button).data
        for name, button in (
            ("decision", "Save the decision"),
            ("memo", "Download the memo"),
            ("slides", "Download the slides"),
            ("workbook", "Download the workbook"),
        )
    }
    promise = json.loads(files["decision"])["promise"]["figures"]
    approved, profit = promise["passed"]["value"], visitor.study.evaluate().profit.value
    written = [count(approved), f"NT${profit:,.0f}"]
    for text in (visitor.go("decide").text, files["memo"].decode(), slides(files["slides"])):
        assert [figure for figure in written if figure not in text] == []

    header, proposed, *_ = openpyxl.load_workbook(io.BytesIO(files["workbook"]))["Options"].values
    cells = {
        re.sub(r" \(.*", "", name): value
        for name, value in list(zip(header, proposed, strict=True))[::-1]
    }
    assert (cells["Approved"], cells["Profit"]) == pytest.approx((approved, profit))

    (tmp_path / "d.json").write_bytes(files["decision"])
    cutoff("apply", tmp_path / "d.json", SAMPLES / "credit_default.csv", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").count(",approve") == approved
    listed = visitor.go("decide").download("Download whom to approve").data
    assert listed.count(b"\n") - 1 == approved

    frame = visitor.go("threshold").frame
    assert sum(int(frame[cell].replace(",", "")) for cell in ("fn", "tn")) == approved
    earned = visitor.study.evaluate().profit.value
    assert frame["profit"] == money(earned, "TWD")
    assert (earned == pytest.approx(promise["profit"]["value"])) == (choose is one_cutoff)
    assert (
        visit().upload(Source("d.json", files["decision"])).study.evaluate().profit.value == earned
    )


def test_the_command_opens_with_the_headline_of_decide_and_the_memo(visit, cutoff):
    file = SAMPLES / "credit_default.csv"
    visitor = (
        visit().upload(file).go("decide").set("Bad rate among the approved, at most (%)", "10")
    )
    printed = cutoff("evaluate", file, "--require", "false_omission_rate<=10%").out
    headline = printed.splitlines()[0]
    assert headline.startswith("Decline at ")
    assert headline in visitor.text
    assert headline in visitor.go("hand_over").download("Download the memo").data.decode()
