"""Each medium draws a section of any shape, whatever it is about."""

import io
import re

import openpyxl
import pytest
from pptx import Presentation

from cutoff_app.render.formats import FORMATS
from cutoff_app.render.terminal import print_section
from cutoff_app.views import hand_over
from cutoff_app.views.section import Axis, Chart, Grid, Notice, Plot, Row, Section, Series, headings
from tests.support import calibrated, study_of


def chart(title):
    line = Series("line", f"{title} line", [0, 1], [0, 1], "#6f6fd8")
    return Chart(title, lambda: Plot(Axis("Across", "rate"), Axis("Up", "rate"), [line]))


SECTIONS = [
    Section("empty"),
    Section("untitled", sentences=["Alder.", "", "Beech."]),
    Section("table", "Cedar", grids=[Grid("", headings("Tree"), [Row(["Damson"])])]),
    Section("verdict", conclusion="Elm.", tone="warning", alerts=[Notice("error", "Fir.")]),
    Section("charts", charts=[chart("Ginkgo"), chart("Hazel")], method=["Ivy."]),
]
SAID = ["Alder.", "Beech.", "Cedar", "Damson", "Elm.", "Fir.", "Ivy."]


@pytest.fixture
def written(monkeypatch):
    monkeypatch.setattr(hand_over, "SECTIONS", (lambda _: SECTIONS,))
    y, p = calibrated(0, 300)
    result = study_of(y=y, score=p).evaluate()
    return lambda suffix: FORMATS[suffix].write(hand_over.Handover(result.study, result.decision))


def test_the_terminal(capsys):
    for section in SECTIONS:
        print_section(section)
    out = capsys.readouterr().out
    assert ([said for said in SAID if said not in out], "\n\n\n" in out) == ([], False)


def test_the_memo(written):
    page = written(".html").decode()
    body = page[page.index('<section id="empty"') : page.index("</main>")]
    assert [said for said in (*SAID, "Ginkgo line", "Hazel line") if said not in body] == []
    assert re.findall(r"<(h2|p|li)\b[^>]*></\1>", body) == []
    assert re.findall(r"co-alert (\w+)[^>]*>(\w+)", body) == [("warning", "Elm"), ("error", "Fir")]
    assert re.findall(r'role="img" aria-label="(\w+)"', body) == ["Ginkgo", "Hazel"]


def test_the_slides(written):
    slides = list(Presentation(io.BytesIO(written(".pptx"))).slides)
    titles = [slide.shapes.title.text for slide in slides]
    start = titles.index("Appendix") + 1
    assert titles[start:] == ["Alder.", "Cedar", "Elm.", "Ginkgo", "Hazel"]
    words, table, verdict, *charts = slides[start:]
    assert [words.placeholders[15].text, table.placeholders[1].table.cell(1, 0).text] == [
        "What it shows\nBeech.",
        "Damson",
    ]
    assert verdict.placeholders[15].text == "What it shows\nFir."
    names = [slide.placeholders[1].chart.series[0].name for slide in charts]
    assert names == ["Ginkgo line", "Hazel line"]
    assert charts[0].notes_slide.notes_text_frame.text == "Ivy."


def test_the_workbook(written):
    book = openpyxl.load_workbook(io.BytesIO(written(".xlsx")))
    cells = {cell for sheet in book for row in sheet.values for cell in row}
    assert set(SAID) <= cells
    assert ("Cedar", "Elm.") in book["Decision"].values
