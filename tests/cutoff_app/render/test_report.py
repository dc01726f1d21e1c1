"""The memo, the workbook and the slides tell one report, in the language spoken."""

import html
import io
import json
import re
import sqlite3

import numpy as np
import openpyxl
import pytest
from PIL import Image
from pptx import Presentation

from cutoff_app.live.panel import app_panel
from cutoff_app.live.present import stage
from cutoff_app.render.formats import FORMATS, format_for
from cutoff_app.render.rules import RuleText
from cutoff_app.theme.brand import Brand, Logo
from cutoff_app.views.hand_over import Handover
from cutoff_app.views.threshold import chance_section
from metrics_core import InputError, Roles, Score
from metrics_core.base import speaking
from metrics_core.choice import Goal, Limit
from metrics_core.intake import Source
from metrics_core.money import CampaignTerms, CreditTerms
from metrics_core.wording import Nouns
from tests.policies import BOOK, matrix, refined_study
from tests.pseudo import PSEUDO, bypassing
from tests.support import INPUTS, calibrated, changed, pin, study_of

Y, P = calibrated(0, 600)
P = P.round(2)
NOT_WORDS = {"flagged", "action", "tier", "approve", "decline", "flag", "pass", "score", "rival"}
"""Models' names, and the columns that the rule adds with their values."""


@pytest.fixture(scope="module")
def studies():
    loans = changed(
        study_of(y=Y, score=P, rival=(P**2 + Y / 50).round(2), g=np.resize(["a", "b"], 600)),
        threshold=0.3,
        trade="credit",
        money=CreditTerms(0.15, 0.6, 1000),
        volume=6000,
        goal=Goal("profit", (Limit.parse("recall>=0.6"),)),
        pinned=(pin("=1+1", "score", 0.1),),
        sections=("tiers", "comparison", "segments"),
        segment="g",
    )
    points = Roles("y", "1", scores=(Score("score", "lower"),))
    return {
        "money": loans.completed(),
        "no money": changed(study_of(y=Y, score=P), threshold=0.3),
        "points": changed(
            study_of(points, y=Y, score=700 - 400 * P), trade="credit", threshold=581
        ),
        "classes": study_of(y=Y, predicted=(P >= 0.3) * 1),
    }


def export(study, suffix):
    return FORMATS[suffix].write(Handover(study, study.evaluate().decision))


def deck(study):
    return list(Presentation(io.BytesIO(export(study, ".pptx"))).slides)


def tables(slides):
    frames = (shape for slide in slides for shape in slide.shapes if shape.has_table)
    return [[[cell.text for cell in row.cells] for row in one.table.rows] for one in frames]


def charts(slides):
    return [shape.chart for slide in slides for shape in slide.shapes if shape.has_chart]


def slide_text(study):
    slides = deck(study)
    texts = [s.text_frame.text for slide in slides for s in slide.shapes if s.has_text_frame]
    texts += [one.notes_slide.notes_text_frame.text for one in slides if one.has_notes_slide]
    texts += [cell for table in tables(slides) for row in table for cell in row]
    for chart in charts(slides):
        texts += [chart.chart_title.text_frame.text, chart.category_axis.axis_title.text_frame.text]
        texts += [series.name for series in chart.series]
    return texts


def book(study):
    return openpyxl.load_workbook(io.BytesIO(export(study, ".xlsx")))


def workbook_text(study):
    sheets = book(study)
    cells = (cell for sheet in sheets for row in sheet.values for cell in row)
    return [*sheets.sheetnames, *(cell for cell in cells if isinstance(cell, str))]


def memo_text(study):
    """With the panel's frames, Present, the calculator's sentences and the hidden labels."""
    page = export(study, ".html").decode()
    data = json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])
    markup = re.sub(r"<(script|style).*?</\1>", "", page, flags=re.DOTALL)
    markup += data["panel"]["strip"] + data["stage"]["html"]
    texts = [html.unescape(re.sub(r"<[^>]*>", " ", markup))]
    texts += re.findall(r'(?:aria-label|title|data-refusal)="([^"]*)"', markup)
    texts += [text for frames in data["panel"]["text"].values() for text in frames]
    sentences = (one for one in data["calculator"]["words"].values() if not isinstance(one, bool))
    texts += ["".join(map(str, parts)) for parts in sentences]
    return texts


def test_the_workbook_keeps_remarks_and_says_which_volume(studies):
    sheets = book(studies["money"])
    header, *rows = sheets["Options"].values
    (current,) = (row for row in rows if row[0] == "Proposed")
    assert Y[P >= 0.3].sum() / Y.sum() < 0.6
    assert current[header.index("Remarks")] == "breaks a limit"
    assert current[header.index("Approved")] == 10 * (P < 0.3).sum()
    assert rows[-1][0] == "The figures are for the planned 6,000 applicants."
    assert list(sheets["Thresholds"].values)[-1][0].endswith("the 600 applicants in the data.")


def test_the_memo_points_to_no_page_of_the_app():
    y, p = calibrated(0, 4000)
    study = changed(
        study_of(y=y, score=(p / 4).round(3)), trade="credit", money=CreditTerms(0.15, 0.6, 1000)
    )
    text = memo_text(study)[0]
    assert "may not be true probabilities" in text
    assert "Risk tiers" not in text


@pytest.mark.parametrize("read", [memo_text, workbook_text, slide_text])
@pytest.mark.parametrize("kind", ["money", "classes"])
def test_no_text_bypasses_the_catalogue(studies, read, kind):
    with speaking(PSEUDO):
        texts = read(changed(studies[kind], sections=("tiers",)))
    assert set().union(*map(bypassing, texts)) - NOT_WORDS == set()


@pytest.mark.parametrize("command", ["evaluate", "tiers"])
def test_no_text_of_a_command_bypasses_the_catalogue(cutoff, command, monkeypatch):
    monkeypatch.setattr("cutoff_app.cli.app._language", lambda _: PSEUDO)
    result = cutoff(command, INPUTS / "clean.csv")
    assert "⟦" in result.out
    assert bypassing(result.out) == set()


@pytest.mark.parametrize("read", [memo_text, workbook_text, slide_text])
def test_the_users_nouns_reach_every_export(studies, read):
    nouns = Nouns("transactions", "frauds", "genuine transactions", "block", "allow")
    text = " ".join(read(changed(studies["money"], nouns=nouns, sections=()))).lower()
    assert "frauds you block" in text
    assert re.findall(r"applicant\w*|declin\w*|approv\w*|good loans", text) == []


def test_a_suffix_chooses_the_format_and_the_rule_needs_no_study(studies):
    assert format_for("Deck.PPTX") is FORMATS[".pptx"]
    with pytest.raises(InputError, match=r"\.html, \.pptx, \.xlsx, \.sql or \.py, not “a\.pdf”"):
        format_for("a.pdf")
    assert ">= 0.30" in RuleText(studies["money"].evaluate().decision).sql()


def test_the_rule_on_two_logits_flags_the_rows_that_their_softmax_does():
    own, other = np.random.default_rng(0).normal(size=(2, 600)).round(3)
    roles = Roles("y", "1", scores=(Score("b", form="logits", about="1", against="a"),))
    text = RuleText(
        changed(study_of(roles, y=Y, a=other, b=own), threshold=0.3).evaluate().decision
    )
    expected = (np.exp(own) / (np.exp(own) + np.exp(other)) >= 0.3).tolist()
    with sqlite3.connect(":memory:") as database:
        database.execute("CREATE TABLE predictions (a, b)")
        database.executemany("INSERT INTO predictions VALUES (?, ?)", zip(other, own, strict=True))
        assert [row[2] for row in database.execute(text.sql())] == expected
    exec(text.python(), names := {})
    assert [names["decide"](*row)["flagged"] for row in zip(own, other, strict=True)] == expected


def test_a_band_is_set_against_picking_as_many_as_it_declines_after_review():
    cells, section = matrix(), chance_section(refined_study().evaluate())
    stopped = cells["tp"] + 0.9 * cells["reviewed_positives"]
    share = (stopped + cells["fp"] + 0.2 * cells["reviewed_negatives"]) / len(BOOK)
    assert section.conclusion.endswith(f"picked at random would hold {share:.1%}.")
    *_, mark = section.charts[0].draw().series
    assert [*mark.x, *mark.y] == pytest.approx([share, stopped / BOOK["y"].sum()])


@pytest.mark.parametrize("read", [memo_text, workbook_text, slide_text])
def test_every_file_gives_the_terms_of_a_review(read):
    text = " ".join(read(refined_study(goal=Goal("profit", (Limit.parse("reviewed<=500"),)))))
    assert "Cost of a review: 2." in text
    assert "decline 90.0% of the defaults that they see, and 20.0% of the good loans" in text
    assert "Review capacity: 500 of 1,500 applicants." in text


@pytest.mark.parametrize("read", [memo_text, workbook_text, slide_text])
def test_a_price_keeps_every_digit(studies, read):
    text = " ".join(read(changed(studies["no money"], money=CampaignTerms(0.004, 125.5))))
    assert ("0.004" in text, "125.50" in text) == (True, True)


def test_the_memo_and_present_wear_the_logo_and_the_colour(studies):
    Image.new("RGB", (90, 30), "#123456").save(picture := io.BytesIO(), "PNG")
    brand = Brand(Logo.of(Source("logo.png", picture.getvalue())), "#0b6e4f")
    result = studies["money"].evaluate()
    page = FORMATS[".html"].write(Handover(result.study, result.decision, brand=brand)).decode()
    played = stage(result, app_panel(result, ()), brand=brand)["html"]
    for markup in (page, played):
        assert (markup.count(brand.logo.address), "--co-fill:#0b6e4f" in markup) == (1, True)
