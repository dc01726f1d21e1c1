"""Every page in Japanese, beside a visitor who reads English."""

import re

import pytest
from playwright.sync_api import expect

from app import PAGES
from benchmarks.browser import type_into
from cutoff_app.text.languages import language
from metrics_core.base import say
from tests.japanese import english_in, loans_in_japanese

JAPANESE = language("ja")
TITLES = {key: say(title, JAPANESE) for key, title in PAGES.items()}
LAPTOP = {"width": 1280, "height": 720}
READ = """() => {
  const found = [document.title], walker = document.createTreeWalker(document.body);
  const unread = "style, script, noscript, code, [data-testid=stIconMaterial], " +
    ".st-key-unseen, .st-key-way";
  while (walker.nextNode()) {
    const node = walker.currentNode, element = node.closest ? node : node.parentElement;
    if (element.closest(unread)) continue;
    if (node.nodeType === Node.TEXT_NODE) found.push(node.data);
    for (const name of ["aria-label", "aria-valuetext", "title", "placeholder", "alt"]) {
      found.push(node.getAttribute?.(name) ?? "");
    }
  }
  return found.join("\\n");
}"""
CLIPPED = """() => [...document.querySelectorAll(":is(button, label, a, h1, h2) *")]
  .filter((one) => one.innerText && one.clientWidth > 1 && one.scrollWidth > one.clientWidth + 1)
  .filter((one) => getComputedStyle(one).overflowX !== "visible")
  .map((one) => one.innerText)"""


def unfold(one):
    folded = one.page.locator("details:not([open]) > summary:visible")
    while folded.count():
        folded.first.click()
        one.settle()


def assert_all_japanese(one):
    assert english_in(one.page.evaluate(READ)) == set()
    assert one.page.evaluate(CLIPPED) == []


def pick_language(one, name, code):
    one.page.get_by_role("combobox", name="Language").click()
    one.page.get_by_role("option", name=name).click()
    one.page.wait_for_selector(f"html[lang={code}]", state="attached")
    one.settle()


@pytest.fixture
def loans(tmp_path):
    (path := tmp_path / "融資.csv").write_bytes(loans_in_japanese().encode("cp932"))
    return path


def test_no_page_shows_english_even_with_an_error(visit, loans):
    one = visit(locale="ja-JP", viewport=LAPTOP).upload(loans)
    expect(one.page.locator("html")).to_have_attribute("lang", "ja")
    one.go(TITLES["decide"]).page.get_by_role("button", name="詳細").click()
    one.page.get_by_role("combobox", name="損益", exact=True).click()
    one.page.get_by_role("option", name="与信").click()
    one.settle().choose("通貨", "JPY")
    assert_all_japanese(one)
    one.page.keyboard.press("Escape")
    for title in TITLES.values():
        unfold(one.go(title))
        assert_all_japanese(one)
    one.go(TITLES["threshold"]).page.set_viewport_size({"width": 390, "height": 844})
    assert_all_japanese(one.settle())
    one.page.get_by_role("button", name="元に戻す").click()  # nothing lies over it
    one.page.set_viewport_size(LAPTOP)
    one.settle().go(TITLES["data"]).type("検討中の閾値", "あいう")
    expect(one.page.get_by_text("「あいう」は数値として読めません")).to_be_visible()
    assert_all_japanese(one)
    one.page.get_by_test_id("stMainMenuButton").click()
    expect(one.page.get_by_text("印刷", exact=True)).to_be_visible()
    one.page.keyboard.press("Escape")

    one.go(TITLES["threshold"]).page.get_by_role("button", name="プレゼン").click()
    one.page.get_by_test_id("scene").filter(has_text="推奨案").wait_for()
    for _ in range(10):
        assert_all_japanese(one)
        one.page.keyboard.press("PageDown")


def test_two_visitors_keep_their_languages_and_a_change_keeps_the_work(visit):
    english = visit("?sample=trap").settle()
    one = visit("?sample=trap&language=ja").settle()
    assert one.type("閾値を入力", "０．２５").counts == english.type("Exact cutoff", "0.25").counts
    assert not re.search("[ぁ-ヶ]", english.page.evaluate(READ))
    counts = one.counts

    one.go(TITLES["hand_over"]).page.locator(".st-key-written-notes summary").click()
    type_into(one.page.get_by_label("理由", exact=True), "まだ確定していない文")
    pick_language(one, "English", "en")
    expect(one.page.get_by_label("Reasons", exact=True)).to_have_value("まだ確定していない文")
    expect(one.page.get_by_text("per file").first).to_be_visible()
    one.choose("Language of these files", "日本語")
    memo = one.download("Download the memo").decode()
    assert '<html lang="ja">' in memo
    assert "方針：0.25以上を否決。" in memo
    assert one.go("Threshold").counts == counts
    assert not re.search("[ぁ-ヶ]", one.page.evaluate(READ))
    assert "language=en" in one.page.url


def test_the_enter_that_confirms_an_input_method_submits_nothing(visit):
    one = visit("?sample=trap&language=ja").settle()
    keys = one.page.context.new_cdp_session(one.page)
    enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    for label, typed, before, after in (
        ("閾値を入力", "０。３", "0.50", "0.30"),
        ("検討中の閾値", "０．４", "0.30", "0.40"),
    ):
        one.page.get_by_label(label, exact=True).select_text()
        keys.send(
            "Input.imeSetComposition", {"text": typed, "selectionStart": 3, "selectionEnd": 3}
        )
        keys.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **enter})
        keys.send("Input.insertText", {"text": typed})
        assert one.settle().cutoff == before
        one.page.keyboard.press("Enter")
        one.page.get_by_test_id("threshold-value").filter(has_text=after).wait_for()
