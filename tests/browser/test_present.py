import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.test_live_panel import LAPTOP, ROWS, assert_legible

PROJECTOR = {"width": 1920, "height": 1080}
SCENES = [
    "answer",
    "cases",
    "nothing",
    "score",
    "line",
    "curve",
    "pairs",
    "money",
    "choice",
    "tiers",
]
OUTSIDE = """() => [...document.querySelectorAll(".scene *")].filter((one) => {
  const { left, right, top, bottom } = one.getBoundingClientRect();
  const floor = document.querySelector(".co-stage footer").getBoundingClientRect().top;
  return left < 0 || top < 0 || right > innerWidth || bottom > floor + 1;
}).map((one) => one.outerHTML.slice(0, 80))"""


def turn_to(one, key):
    scene = one.page.get_by_test_id("scene")
    scene.wait_for()
    for _ in range(SCENES.index(key) - SCENES.index(scene.get_attribute("data-scene"))):
        one.page.keyboard.press("PageDown")
    expect(scene).to_have_attribute("data-scene", key)
    return scene


@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "light"), (PROJECTOR, "dark")])
def test_every_scene_fits_the_screen_in_large_type(visit, viewport, scheme):
    one = visit("present", viewport=viewport, color_scheme=scheme, reduced_motion="reduce")
    for key in SCENES:
        turn_to(one, key)
        assert one.page.evaluate(OUTSIDE) == []
        assert_legible(one.page, 15 * viewport["height"] / 720, ".co-stage")
    for key, scene in (
        ("PageUp", "choice"),
        ("ArrowLeft", "money"),
        ("Home", "answer"),
        (" ", "cases"),
    ):
        one.page.keyboard.press(key)
        expect(one.page.get_by_test_id("scene")).to_have_attribute("data-scene", scene)


def test_a_moved_line_is_a_what_if_until_it_is_adopted(visit):
    one = visit(viewport=LAPTOP).settle()
    expect(one.page.get_by_test_id("stSidebarNav").get_by_text("Present")).to_have_count(0)
    for adopts in (False, True):
        one.page.get_by_role("button", name="Present", exact=True).click()
        turn_to(one, "line")
        one.page.mouse.click(*one.along_slider(0.4))
        moved = one.cutoff
        assert (moved != "0.24", one.counts) == (True, ROWS.cells(float(moved)))
        turn_to(one, "money")
        assert one.cutoff == moved
        if adopts:
            one.page.get_by_role("button", name="Adopt it").click()
            expect(one.page.get_by_role("button", name="Adopt it")).to_be_hidden()
            expect(turn_to(one, "choice")).to_contain_text(f"Proposed: decline at {moved} or more")
        one.page.keyboard.press("Escape")
        one.page.get_by_label("Exact cutoff").wait_for()
        assert one.settle().cutoff == (moved if adopts else "0.24")


def test_the_pairs_play_unless_motion_is_reduced(visit):
    one = visit("present", viewport=LAPTOP)
    expect(turn_to(one, "pairs")).to_contain_text("Pairs drawn: 2")
    one.page.emulate_media(reduced_motion="reduce")
    one.page.reload()
    scene = one.page.get_by_test_id("scene")
    scene.wait_for()
    assert "Pairs drawn: 5,000" in scene.inner_text()
    share = float(one.page.get_by_test_id("pairs-right").inner_text().rstrip("%"))
    assert share == pytest.approx(78.3, abs=1.5)


def test_the_saved_dots_are_in_the_files_proportions(visit):
    one = visit("present", viewport=LAPTOP, reduced_motion="reduce")
    turn_to(one, "cases")
    pixels = np.asarray(Image.open(io.BytesIO(one.download("Save this scene"))).convert("RGB"))
    events, others = ((pixels == c).all(axis=2).sum() for c in ((217, 119, 30), (91, 141, 184)))
    assert events / (events + others) == pytest.approx(ROWS.y.mean(), abs=0.01)
