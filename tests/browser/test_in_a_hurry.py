"""Type and click with no Enter and no pause, and compare what is downloaded with the screen."""

import io
import json

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect
from pptx import Presentation

from benchmarks.browser import type_into
from tests.pictures import LOGO, SVG
from tests.support import INPUTS, SAMPLES

CREDIT = pd.read_csv(SAMPLES / "credit_default.csv")
BANK = pd.read_csv(SAMPLES / "bank_marketing.csv")
SCREENS = {
    "laptop": {"viewport": {"width": 1280, "height": 720}},
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
}
on_both = pytest.mark.parametrize("screen", SCREENS.values(), ids=SCREENS)


def saved_plan(one):
    return json.loads(one.go("Hand over").download("Save the decision"))["plan"]


@on_both
def test_a_typed_cutoff_reaches_the_next_page_and_the_rule(visit, screen):
    one = visit(**screen).settle()
    type_into(one.page.get_by_label("Exact cutoff"), "0.35")
    assert saved_plan(one)["threshold"] == 0.35
    one.page.get_by_text("The rule as code").click()
    assert b'"boosted" >= 0.35' in one.download("Download the SQL")
    expect(one.page.get_by_test_id("answer")).to_contain_text("Decline at 0.35 or more")


def workbook_text(data):
    return str([list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(data))])


def slides_text(data):
    shapes = (shape for slide in Presentation(io.BytesIO(data)).slides for shape in slide.shapes)
    return " ".join(shape.text for shape in shapes if shape.has_text_frame)


@on_both
def test_what_was_just_typed_is_in_every_download(visit, screen):
    one = visit("hand_over?sample=trap", **screen).settle()
    one.page.get_by_text("Add a title").click()
    for box, button, read in (
        ("Reasons", "Save the decision", bytes.decode),
        ("Reasons", "Download the memo", bytes.decode),
        ("Owner", "Download the workbook", workbook_text),
        ("Prepared for", "Download the memo", bytes.decode),
        ("Title", "Download the slides", slides_text),
    ):
        type_into(one.page.get_by_label(box, exact=True), typed := f"Typed before {button}")
        assert typed in read(one.download(button))


@on_both
def test_a_limit_just_typed_is_the_one_answered_and_listed(visit, screen):
    one = visit("decide?sample=bank", **screen).settle()
    more, limit = one.page.get_by_role("button", name="More"), "Contacts, at most"
    more.click()
    type_into(box := one.settle().page.get_by_label(limit, exact=True), "5,000")
    assert box.input_value() == "5,000"
    one.page.keyboard.press("Escape")
    listed = pd.read_csv(io.BytesIO(one.download("Download whom to contact")))
    assert len(listed) == (BANK["boosted"] >= 0.0842).sum() == 4983
    expect(one.page.get_by_test_id("answer")).to_contain_text("Contact at 0.0842 or more")
    more.click()
    type_into(one.settle().page.get_by_label(limit, exact=True), "3,000")
    one.page.get_by_role("heading", name="Decide").click()
    assert len(pd.read_csv(io.BytesIO(one.download("Download whom to contact")))) <= 3000


def test_three_numbers_and_one_click_give_the_line_its_gain_and_the_downturn(visit):
    one = visit("decide", viewport={"width": 1280, "height": 720}).settle()
    type_into(one.page.get_by_label("Margin on a repaid loan (%)"), "15")
    for typed in ("60", "0.3"):
        one.page.keyboard.press("Tab")
        one.page.keyboard.type(typed)
    one.page.get_by_text("If defaults rise").click()
    expect(one.page.get_by_role("rowheader", name="2 times the defaults")).to_be_visible()
    cutoff = one.settle().page.get_by_label("Current cutoff", exact=True).input_value()
    rows = pd.read_csv(SAMPLES / "credit_default.csv")
    pay = rows["credit_limit"] * (0.15 - 0.75 * rows["default"])
    gain = pay[rows["boosted"] < float(cutoff)].sum() - pay[rows["boosted"] < 0.3].sum()
    headline = f"Decline at {cutoff} or more: about NT${gain / 1e6:.2g}M more than today."
    expect(one.page.get_by_test_id("answer")).to_have_text(headline)
    expect(one.page.locator(".js-plotly-plot").first).to_be_in_viewport(ratio=1)


def test_tab_goes_from_one_cells_money_to_the_next(visit):
    one = visit("decide").upload(INPUTS / "clean.csv")
    one.page.locator(".st-key-stakes input").first.click()
    for typed in ("100", "-10", "-200", "1"):
        one.page.keyboard.type(typed, delay=150)
        one.page.keyboard.press("Tab")
    assert saved_plan(one)["money"]["fixed"] == {"tp": 100, "fp": -10, "fn": -200, "tn": 1}


def test_a_pick_a_tick_and_a_tier_name_count_before_the_next_click(visit):
    one = visit("risk_tiers").settle()
    one.page.get_by_text("Name and price the tiers").click()
    type_into(one.page.get_by_label("Margin for A (%)"), "oops")
    type_into(one.page.get_by_label("Name for scores under"), "Prime")
    type_into(one.page.get_by_label("Margin for B (%)"), "20")
    one.go("Hand over")
    one.page.get_by_text("Include the segments").click()
    plan = json.loads(one.download("Save the decision"))["plan"]
    offers = [(offer["name"], offer["margin"]) for offer in plan["tiers"]["offers"][:2]]
    assert (offers, plan["sections"]) == ([("Prime", None), ("B", 0.2)], ["tiers", "segments"])
    one.page.get_by_role("combobox", name="Model").click()
    one.page.get_by_role("option", name="logistic").click()
    assert json.loads(one.download("Save the decision"))["plan"]["model"] == "logistic"


def test_something_invalid_is_said_once_and_blocks_nothing(visit):
    one = visit("decide").settle()
    type_into(one.page.get_by_label("Margin on a repaid loan (%)"), "a lot")
    type_into(one.page.get_by_label("Current cutoff", exact=True), "high")
    assert saved_plan(one)["money"]["margin"] == 0.12
    one.go("Segments").go("Decide")
    expect(one.page.get_by_role("alert")).to_have_count(0)
    expect(one.page.get_by_label("Current cutoff", exact=True)).to_have_value("0.24")


def test_a_double_click_counts_once(visit):
    one = visit("decide").settle()
    one.page.get_by_text("Other options").click()
    for name, cutoff in (("First", "0.11"), ("Second", "0.12")):
        type_into(one.page.get_by_label("Current cutoff", exact=True), cutoff)
        type_into(one.page.get_by_label("Name the proposed rule"), name)
        one.page.get_by_role("button", name="Keep it as an option").click()
    one.settle().type("Current cutoff", "0.3")
    one.page.get_by_role("button", name="Remove First").dblclick(delay=150)
    assert [pin["name"] for pin in saved_plan(one)["pinned"]] == ["Second"]
    one.choose("Model", "boosted_balanced").go("Risk tiers")
    one.page.get_by_text("Recalibrate these probabilities").click()
    one.settle().page.get_by_role("button", name="Add it as a model").dblclick()
    assert len(saved_plan(one)["recalibrations"]) == 1


def test_text_never_entered_survives_a_reload_and_can_be_undone_and_redone(visit):
    one = visit("hand_over").settle()
    one.page.get_by_text("Add a title").click()
    reasons = one.page.get_by_label("Reasons", exact=True)
    type_into(reasons, "Half a thought")
    one.page.reload()
    expect(reasons).to_have_value("Half a thought", timeout=30_000)
    one.settle().page.get_by_text("Add a title").click()
    type_into(one.page.get_by_label("Owner"), "Risk")
    one.page.get_by_role("button", name="Undo").dblclick()
    expect(reasons).to_have_value("", timeout=30_000)
    one.page.get_by_role("button", name="Redo").click()
    notes = json.loads(one.download("Save the decision"))["plan"]["notes"]
    assert (notes["reasons"], notes["owner"]) == ("Half a thought", "")


@on_both
def test_the_memo_and_the_slides_are_in_the_first_screen(visit, screen):
    one = visit("hand_over", **screen).settle()
    for name in ("Download the memo", "Download the slides"):
        expect(one.page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_a_logo_and_a_colour_never_entered_survive_a_refusal_a_reload_and_undo(visit):
    one = visit("hand_over?sample=trap").settle()
    section, logo = one.page.get_by_text("Your logo, colour"), one.page.get_by_alt_text("Your logo")
    section.click()
    for file, shown in ((LOGO, logo), (SVG, one.page.get_by_role("alert"))):
        sent = {"name": file.name, "mimeType": "image/png", "buffer": file.data}
        one.settle().page.locator(".st-key-brand input[type=file]").first.set_input_files(sent)
        expect(shown).to_be_visible(timeout=20_000)
    type_into(one.settle().page.get_by_label("Colour", exact=True), "fc0")
    one.page.reload()
    one.settle()
    section.click()
    band = one.page.get_by_text("Text on your colour")
    expect(band).to_have_css("background-color", "rgb(255, 204, 0)", timeout=20_000)
    expect(band).to_have_css("color", "rgb(0, 0, 0)")
    one.page.get_by_role("button", name="Remove “logo.png”").dblclick()
    expect(logo).to_have_count(0, timeout=20_000)
    one.settle().page.get_by_role("button", name="Undo").click()
    expect(logo).to_be_visible(timeout=20_000)


def test_the_enter_of_an_input_method_submits_nothing(visit):
    one = visit("hand_over").settle()
    one.page.get_by_text("Add a title").click()
    title = one.page.get_by_label("Title", exact=True)
    type_into(title, "いきち")
    title.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    assert "project=" not in one.settle().page.url
    title.press("Enter")
    assert "project=" in one.settle().page.url


def test_back_goes_back_a_page_and_edits_add_no_history(visit):
    one = visit().settle()
    entries = one.page.evaluate("history.length")
    one.type("Exact cutoff", "0.3").type("Exact cutoff", "0.31").go("Decide")
    one.type("Today’s cutoff", "0.4")
    assert one.page.evaluate("history.length") == entries + 1
    one.page.go_back()
    assert one.settle().cutoff == "0.31"
    one.page.reload()
    assert saved_plan(one.settle())["today"]["threshold"] == 0.4


def test_pickers_whose_script_loads_late_change_nothing(visit):
    one, held = visit("?sample=trap").settle(), []
    one.page.route("**/Selectbox*", lambda route: held.append(route))
    one.page.reload()
    one.settle().type("Exact cutoff", "0.3")
    assert held
    for route in held:
        route.continue_()
    expect(one.page.get_by_role("combobox", name="Data")).to_have_value("Sample: The accuracy trap")
    expect(one.go("Segments").page.get_by_test_id("readback")).to_contain_text("The accuracy trap")


def test_text_boxes_whose_script_loads_late_show_their_values(visit):
    one, held = visit().settle(), []
    one.page.route("**/TextInput*", lambda route: held.append(route))
    one.page.reload()
    one.settle().type("Exact cutoff", "0.3")
    one.page.get_by_role("button", name="Redo").click()  # a run that leaves the value alone
    one.settle()
    assert held
    for route in held:
        route.continue_()
    expect(one.page.get_by_label("Current cutoff", exact=True)).to_have_value("0.30")


@pytest.mark.parametrize("label", ["Exact cutoff", "Current cutoff"])
def test_undo_takes_back_a_refused_entry_before_the_last_edit(visit, label):
    one = visit().settle().type(label, "0.3")
    box, undo = (
        one.page.get_by_label(label, exact=True),
        one.page.get_by_role("button", name="Undo"),
    )
    type_into(box, "high")
    undo.hover()
    one.page.get_by_role("tooltip", name="Undo: the refused entry “high”").wait_for()
    undo.click()
    assert (one.settle().cutoff, box.input_value()) == ("0.30", "0.30")
    type_into(box, "low")
    undo.click()
    assert (one.settle().cutoff, box.input_value()) == ("0.30", "0.30")
    expect(one.page.get_by_text("is not a number").filter(visible=True)).to_have_count(0)
    undo.click()
    assert (one.settle().cutoff, box.input_value()) == ("0.24", "0.24")


@on_both
def test_a_scorecard_takes_one_click_and_a_refusal_is_in_view(visit, screen, tmp_path):
    points = (800 - 500 * CREDIT["boosted"]).round()
    pd.DataFrame({"bad": CREDIT["default"], "points": points}).to_csv(file := tmp_path / "card.csv")
    one = visit(**screen).upload(file)
    assert one.slider.count() == 0
    one.page.reload()
    yes = one.settle().page.get_by_role("button", name="Yes, go on")
    expect(yes).to_be_in_viewport(ratio=1)
    yes.dblclick()
    one.slider.wait_for()
    declined = points < float(one.settle().cutoff)
    assert one.counts[:2] == [(declined & (CREDIT["default"] == bad)).sum() for bad in (1, 0)]
    assert 0.1 < declined.mean() < 0.5

    one.go("Data").page.get_by_text("Next: move the cutoff").scroll_into_view_if_needed()
    (picture := tmp_path / "chart.png").write_bytes(b"\x89PNG")
    one.send(picture)
    expect(one.page.get_by_role("alert")).to_be_in_viewport(ratio=1, timeout=20_000)


@on_both
def test_a_refusal_of_new_scores_is_in_view(visit, screen, tmp_path):
    one = visit(**screen).settle().go("Hand over")
    one.page.get_by_text("Apply to new scores").click()
    (junk := tmp_path / "junk.csv").write_bytes(bytes(range(256)) * 9)
    uploader = one.settle().page.get_by_test_id("stFileUploader").filter(has_text="New scores")
    uploader.evaluate("element => element.scrollIntoView(false)")
    uploader.locator("input").set_input_files(junk)
    expect(one.page.get_by_role("alert")).to_be_in_viewport(ratio=1, timeout=20_000)
