import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from pytest import approx

from app import PAGES
from benchmarks.browser import Visit
from cutoff_app.projects.starting import CREDIT
from cutoff_app.render.memo import memo
from cutoff_app.views.hand_over import Handover
from tests.policies import BOOK, matrix, refined_study
from tests.support import INPUTS, SAMPLES, Rows, calibrated, changed, sample_study

TABLE = pd.read_csv(SAMPLES / "credit_default.csv")
ROWS = Rows(TABLE["default"].to_numpy(), TABLE["boosted"].to_numpy())
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}
TOO_SMALL = """([least, within]) => {
  const walker = document.createTreeWalker(document.querySelector(within), NodeFilter.SHOW_TEXT);
  const found = new Set();
  while (walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    const size = parseFloat(getComputedStyle(parentElement).fontSize);
    const isSeen = data.trim() && parentElement.checkVisibility({ visibilityProperty: true });
    if (isSeen && size < least - 0.01) found.add(`${size}px: ${data.trim().slice(0, 30)}`);
  }
  return [...found];
}"""


def assert_legible(page, least=12, within="body"):
    assert page.evaluate(TOO_SMALL, [least, within]) == []


def assert_fits(page):
    box = page.locator(".co-panel").bounding_box()
    assert box["y"] + box["height"] <= page.viewport_size["height"]


def shown_matrix(page):
    texts = {cell: page.get_by_test_id(f"count-{cell}").inner_text() for cell in matrix()}
    return {cell: int(text.replace(",", "")) for cell, text in texts.items()}


def assert_true_to(rows, visit):
    """The counts are those of the rows, and the markers stand where the counts put them."""
    tp, fp, fn, tn = rows.cells(float(visit.cutoff))
    assert visit.counts == [tp, fp, fn, tn]
    recall = tp / (tp + fn)
    for curve, expected in (("roc", (fp / (fp + tn), recall)), ("pr", (recall, tp / (tp + fp)))):
        plot, dot = (
            visit.page.get_by_test_id(f"{part}-{curve}").bounding_box()
            for part in ("curve", "point")
        )
        x = (dot["x"] + dot["width"] / 2 - plot["x"]) / plot["width"]
        y = (dot["y"] + dot["height"] / 2 - plot["y"]) / plot["height"]
        assert (x, 1 - y) == approx(expected, abs=0.006)


def test_everything_follows_during_a_drag_and_the_cutoff_survives(visit):
    one, seen = visit().settle(), []
    one.page.mouse.move(*one.along_slider(0.206))
    one.page.mouse.down()
    for share in np.linspace(0.25, 0.7, 10):
        one.page.mouse.move(*one.along_slider(share))
        assert_true_to(ROWS, one)
        seen.append(one.cutoff)
    one.page.mouse.up()
    assert len(set(seen)) == 10
    assert one.settle().go("Segments").go("Threshold").cutoff == seen[-1]
    assert visit("?" + one.page.url.split("?")[1]).settle().cutoff == seen[-1]


def test_touch(visit):
    one = visit(viewport=PHONE, has_touch=True, is_mobile=True).settle()
    touch, seen = one.page.context.new_cdp_session(one.page), []
    for kind, share in [("touchStart", 0.22), *(("touchMove", s) for s in (0.35, 0.5, 0.65))]:
        x, y = one.along_slider(share)
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        one.page.wait_for_timeout(60)
        seen.append(float(one.cutoff))
    assert_true_to(ROWS, one)
    assert seen[1] < seen[2] < seen[3]


def test_arrow_keys_are_never_pulled_back_and_reach_both_ends(visit):
    one = visit().settle()
    for _ in range(12):
        one.slider.press("ArrowRight")
        one.page.wait_for_timeout(230)  # long enough for Python to be told, and to answer late
    assert one.settle().cutoff == "0.252"
    assert_true_to(ROWS, one)
    one.slider.press("End")
    assert (one.cutoff, one.counts[:2]) == ("approve everyone", [0, 0])
    one.slider.press("Home")
    assert one.settle().counts[2:] == [0, 0]
    assert "threshold=everyone" in one.page.url


def test_a_typed_cutoff_is_never_snapped_and_becomes_a_stop(visit):
    one = visit().settle().type("Exact cutoff", "0,21375")
    assert one.cutoff == "0.21375"
    assert_true_to(ROWS, one)
    one.slider.press("ArrowRight")
    assert one.settle().cutoff == "0.214"
    one.slider.press("ArrowLeft")
    assert one.settle().type("Exact cutoff", "high").cutoff == "0.21375"
    expect(one.page.get_by_role("alert")).to_contain_text("“high” is not a number")


def test_clicking_a_curve_moves_the_cutoff_there(visit):
    one = visit().settle()
    tp, fp, fn, tn = ROWS.cells(0.12)
    curve = one.page.get_by_test_id("curve-roc")
    box = curve.bounding_box()
    curve.click(position={"x": box["width"] * fp / (fp + tn), "y": box["height"] * fn / (tp + fn)})
    assert float(one.settle().cutoff) == approx(0.12, abs=0.003)
    expect(one.page.get_by_label("Current cutoff", exact=True)).to_have_value(one.cutoff)


@pytest.mark.parametrize("n", [1_000, 1_000_000])
def test_an_upload_moves_live_and_outlives_a_reload(visit, tmp_path, n):
    rows = Rows(*calibrated(0, n))
    pd.DataFrame({"outcome": rows.y, "score": rows.s}).to_csv(tmp_path / "mine.csv", index=False)
    one = visit().upload(tmp_path / "mine.csv")
    one.slider.press("PageUp")
    assert_true_to(rows, one)
    cutoff = one.settle().cutoff
    one.page.reload()
    assert one.settle().cutoff == cutoff
    assert_true_to(rows, one)


def test_home_fits_a_laptop_even_with_the_accuracy_warning(visit):
    one = visit("?sample=trap", viewport=LAPTOP).settle()
    expect(one.page.get_by_test_id("accuracy-trap")).to_contain_text("flatters")
    assert_fits(one.page)


def test_no_page_has_text_under_12_px(visit):
    one = visit(viewport=LAPTOP).settle()
    assert_fits(one.page)
    for title in PAGES.values():
        assert_legible(one.go(title).page)


def test_on_a_phone_nothing_lies_over_the_page(visit):
    one = visit(viewport=PHONE, has_touch=True, is_mobile=True).settle()
    sidebar = one.page.get_by_test_id("stSidebarNav")
    expect(sidebar).not_to_be_in_viewport()
    bar, main = (one.page.get_by_test_id(part).bounding_box() for part in ("stHeader", "stMain"))
    assert bar["y"] + bar["height"] <= main["y"]
    assert_legible(one.page)
    one.go("Decide")
    expect(sidebar).not_to_be_in_viewport()


def test_the_picker_chooses_whose_cutoff_moves(visit, tmp_path):
    BOOK.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "decision.json").write_bytes(refined_study().evaluate().decision.to_bytes())
    one = visit(viewport=LAPTOP).upload(tmp_path / "data.csv")
    one.send(tmp_path / "decision.json")
    one.page.get_by_label("Cutoff for", exact=True).select_option("web")
    expect(one.page.get_by_test_id("sentence")).to_contain_text("“web” at 0.30")
    assert shown_matrix(one.settle().page) == matrix()
    assert_fits(one.page)
    band, track = (one.page.locator(f".co-scores .{x}").bounding_box() for x in ("band", "picture"))
    assert band["width"] / track["width"] == approx(0.1, abs=0.002)
    one.slider.press("PageUp")
    web = float(one.settle().cutoff)
    one.page.get_by_label("Cutoff for", exact=True).select_option("shop")
    one.type("Exact cutoff", "0.5").page.reload()
    assert shown_matrix(one.settle().page) == matrix(web=web, shop=0.5)


def test_the_memo_has_the_picker_too(browser, tmp_path):
    study, file = refined_study(), tmp_path / "memo.html"
    file.write_bytes(memo(Handover(study, study.evaluate().decision)))
    one = Visit(browser, file.as_uri(), offline=True)
    for group in ("web", "shop"):
        one.page.get_by_label("Cutoff for", exact=True).select_option(group)
        one.slider.press("ArrowLeft")
        assert shown_matrix(one.page) == matrix(**{group: float(one.cutoff)}) != matrix()
        one.page.get_by_role("button", name="Return to the agreed figures").click()
        assert shown_matrix(one.page) == matrix()
    assert one.errors == []
    one.page.context.close()


def test_charts_are_saved_as_pictures_with_a_title(visit):
    one = visit().settle()
    one.page.get_by_text("Gains, lift and other curves").click()
    saved = [one.settle().download("Save as a picture: ROC")]
    with one.page.expect_download() as download:
        one.page.locator(".modebar-btn").first.click()
    assert download.value.suggested_filename == "Gains curve.png"
    assert one.page.locator(".modebar-btn").count() == 3  # one for each chart, and none for a cloud
    for data in (*saved, download.value.path().read_bytes()):
        pixels = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
        assert (pixels == (111, 111, 216)).all(axis=2).sum() > 500  # the model's curve
        assert (pixels[:80, 110:190].max(axis=2) < 100).any()  # the title's ink


def test_the_memo_works_from_disk_with_no_request(browser, tmp_path):
    study = changed(sample_study(CREDIT), sections=("tiers", "comparison", "segments")).completed()
    file = tmp_path / "memo.html"
    file.write_bytes(memo(Handover(study, study.evaluate().decision)))
    one = Visit(browser, file.as_uri(), offline=True)
    for key in ("PageUp", "ArrowLeft", "PageUp"):
        one.slider.press(key)
        assert one.cutoff != "0.24"
        assert_true_to(ROWS, one)
    one.page.get_by_role("button", name="Return to the agreed figures").click()
    assert one.cutoff == "0.24"
    assert one.page.locator(".co-plotted .column").count() > 0
    for media in ("screen", "print"):
        one.page.emulate_media(media=media)
        assert_legible(one.page)
    assert (one.requests, one.errors) == ([file.as_uri()], [])
    one.page.context.close()


def test_hard_predictions_have_a_matrix_and_no_slider(visit):
    one = visit().upload(INPUTS / "classes-only.csv")
    assert (one.counts, one.slider.count()) == ([7, 7, 1, 9], 0)
    expect(one.page.get_by_text("no cutoff to move")).to_be_visible()


def test_the_details_stay_below_the_fold_while_the_panel_loads(visit):
    one = visit().settle()
    one.page.route("**/BidiComponent*", lambda route: None)  # the panel's code never arrives
    one.page.reload()
    details = one.settle().page.get_by_text("All metrics")
    expect(one.slider).to_have_count(0)
    assert details.bounding_box()["y"] > 800


def test_a_cell_shows_its_rows_to_a_double_click_and_to_the_keyboard(visit, tmp_path):
    y, p = calibrated(2, 400)
    p, file = p.round(4), tmp_path / "comments.csv"
    texts = [f"<i>comment {place}</i>" + " and so on" * 40 for place in range(400)]
    pd.DataFrame({"text": texts, "toxic": y, "score": p}).to_csv(file, index=False)
    one = visit(viewport=LAPTOP).upload(file).type("Exact cutoff", "0.2")
    first = one.page.locator(".st-key-cases td.prose").first
    one.page.get_by_test_id("count-fp").dblclick()
    expect(first).to_have_text(texts[np.where((y == 0) & (p >= 0.2), p, 9).argmin()])
    expect(first).to_be_in_viewport(ratio=0.99)
    one.page.get_by_text("Most confident").click()
    expect(first).to_have_text(texts[np.where(y == 0, p, 0).argmax()])
    one.page.get_by_role("button", name="Show the cases: Missed").focus()
    one.page.keyboard.press("Enter")
    expect(first).to_have_text(texts[np.where(y == 1, p, 9).argmin()])
    expect(first).to_be_in_viewport(ratio=0.99)


def test_the_keyboard_goes_straight_into_more(visit):
    one = visit("decide?sample=fraud").settle()
    one.page.wait_for_function("window.cutoffOutbox")  # its script is what moves the focus
    one.page.get_by_role("button", name="More").focus()
    one.page.keyboard.press("Enter")
    expect(one.page.get_by_label("False-positive rate, at most (%)", exact=True)).to_be_focused()
