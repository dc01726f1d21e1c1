"""Hand over: what it leads with, and the sender's own look."""

import json
from unittest.mock import patch

import pytest

from cutoff_app.render.formats import Format
from cutoff_app.render.rules import RuleText
from cutoff_app.theme.brand import Brand, Logo
from metrics_core.intake import Source
from tests.pictures import LOGO, SVG, TEMPLATE
from tests.policies import counted

LOGO_BOX, TEMPLATE_BOX = "Logo (PNG or JPEG)", "Slide template (.pptx or .potx)"


@pytest.fixture
def sender(visit):
    visitor = visit(sample="trap").go("hand_over").set("Colour", "0B5FA5")
    return visitor.upload(LOGO, into=LOGO_BOX).upload(TEMPLATE, into=TEMPLATE_BOX)


def test_the_memo_and_the_slides_lead_and_the_code_waits_to_be_opened(visit, monkeypatch):
    written = counted(monkeypatch, RuleText, "sql")
    visitor = visit(sample="trap").go("hand_over").set("Prepared for", "Acme")
    files = [one for one in visitor.app.main.button if one.label.startswith(("Download", "Save"))]
    assert [(one.label, one.proto.type) for one in files] == [
        ("Download the memo", "primary"),
        ("Download the slides", "primary"),
        ("Save the decision", "secondary"),
        ("Download the workbook", "secondary"),
    ]
    assert (
        json.loads(visitor.download("Save the decision").data)["plan"]["notes"]["client"] == "Acme"
    )
    assert not written
    assert visitor.open("code").app.code and written


def test_the_brand_is_shown_and_handed_to_the_files_until_it_is_removed(sender, monkeypatch):
    shown = "".join(one.proto.body for one in sender.app.main.get("html"))
    assert Logo.of(LOGO).address in shown and "--co-fill:#0b5fa5" in shown
    calls = counted(monkeypatch, Format, "write")
    sender.download("Download the memo")
    brand = calls[-1][1].brand
    assert (brand.logo, brand.colour) == (Logo.of(LOGO), "#0b5fa5")
    assert brand.template.data == TEMPLATE.data
    sender.click("Remove “logo.png”").click("Remove “house.pptx”").set("Colour", "")
    sender.download("Download the memo")
    assert calls[-1][1].brand == Brand()


def test_what_is_refused_changes_nothing(sender):
    before = sender.visit.session.head
    assert "“logo.svg” cannot be read as a picture" in sender.upload(SVG, into=LOGO_BOX).text
    wrong = Source("house.potx", LOGO.data)
    assert "“house.potx” cannot be read" in sender.upload(wrong, into=TEMPLATE_BOX).text
    assert "“navy” is not a colour code" in sender.set("Colour", "navy").text
    assert sender.visit.session.head == before


def test_a_pick_that_arrives_with_a_click_counts_in_the_download(visit):
    visitor = visit().go("hand_over")
    click = {"id": "1", "at": "", "control": visitor.widget("Save the decision").key, "value": None}
    with patch("cutoff_app.ui.outbox._state", return_value={"edits": [click]}):
        (saved,) = visitor.set("Model", "logistic").visit.downloads
    assert json.loads(saved.data)["plan"]["model"] == "logistic"
