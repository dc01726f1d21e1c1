"""What the commands and the exports say in Japanese, and what they leave alone."""

import io
import json
import re
from itertools import pairwise

import pytest
from openpyxl import load_workbook
from pptx import Presentation

from cutoff_app import show
from cutoff_app.text.languages import language
from cutoff_app.views.charts import canvas, in_readers_units
from metrics_core.base import InputError, msg, say, speaking, together
from metrics_core.wording import figures
from tests.japanese import english_in, loans_in_japanese

JAPANESE = language("ja")
IN_JAPANESE = ("--language", "ja")
STAKES = ("--score", "予測確率", "--payoff-per-amount", "tn=0.1,fn=-0.5", "--amount", "融資額")


@pytest.fixture
def loans(tmp_path, monkeypatch, cutoff):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "融資.csv").write_text(loans_in_japanese(), encoding="utf-8")
    assert cutoff("evaluate", "融資.csv", *STAKES, "--save", "決定.json").status == 0
    return tmp_path


def test_what_programs_read_is_the_same_in_both_languages(cutoff, loans):
    def written(*language):
        cutoff("evaluate", "融資.csv", *STAKES, "--save", "a.json", *language)
        cutoff("apply", "a.json", "融資.csv", "-o", "a.csv", *language)
        cutoff("report", "a.json", "融資.csv", "-o", "a.sql", *language)
        decision = json.loads((loans / "a.json").read_text("utf-8"))
        return {
            "json": cutoff("evaluate", "融資.csv", *STAKES, "--json", *language).json,
            "decision": {key: value for key, value in decision.items() if key != "created"},
            "rows": (loans / "a.csv").read_bytes(),
            "statement": re.sub("--.*", "", (loans / "a.sql").read_text("utf-8")).strip(),
        }

    english, japanese = written(), written(*IN_JAPANESE)
    assert japanese == english
    assert "否決します" in (loans / "a.sql").read_text("utf-8")
    # Without the mark, Japanese Excel reads a CSV file as cp932.
    assert japanese["rows"].decode().startswith("\ufeff申込日,")


def test_the_slides_and_the_workbook_hold_no_english(cutoff, loans):
    for name in ("a.pptx", "a.xlsx"):
        assert cutoff("report", "決定.json", "融資.csv", "-o", name, *IN_JAPANESE).status == 0
    slides = Presentation(loans / "a.pptx").slides
    runs = [run for slide in slides for run in slide.element.xpath("//a:r")]
    assert {run.rPr.get("lang") for run in runs} == {"ja-JP"}
    book = load_workbook(io.BytesIO((loans / "a.xlsx").read_bytes()))
    cells = [
        cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, str)
    ]
    text = " ".join([*(run.text for run in runs), *book.sheetnames, *cells])
    assert "デフォルト率" in text
    assert english_in(text) == set()


def test_a_notebook_panel_keeps_its_language(loans):
    cell = show(loans / "融資.csv", threshold=0.2, language="ja")._repr_html_()
    assert "閾値0.20では" in cell
    assert "At 0.20" not in cell
    with pytest.raises(InputError, match="There is no language “tlh”"):
        show(loans / "融資.csv", language="tlh")


def test_sentences_run_on_without_a_space():
    both = together([msg("One cutoff is enough."), msg("Reviews are not needed.")])
    assert say(both, JAPANESE) == "閾値は1つで十分です。精査は必要ありません。"


@pytest.mark.parametrize(
    ("yen", "written"),
    [
        (4.4, "4円"),
        (987_654, "987,654円"),
        (-1_234_567, "−123.5万円"),
        (72_540_000, "7,254万円"),
        (99_999_999, "1.00億円"),
        (1.5e12, "1.50兆円"),
    ],
)
def test_yen_have_no_decimals_and_count_in_myriads(yen, written):
    assert say(figures.money(yen, "JPY"), JAPANESE) == written


def test_a_chart_of_money_is_marked_in_myriads():
    figure = canvas({}, {"tickprefix": "¥"}).add_scatter(y=[-4e7, 2.4e8])
    assert in_readers_units(figure).layout.yaxis.ticktext[:4] == ("−¥100M", "−¥50M", "¥0", "¥50M")
    with speaking(JAPANESE):
        axis = in_readers_units(figure).layout.yaxis
    names = dict(zip(axis.tickvals, axis.ticktext, strict=True))
    assert [names[at] for at in (-5e7, 0, 2.5e8)] == ["−¥0.5億", "¥0", "¥2.5億"]
    assert {high - low for low, high in pairwise(names)} == {5e7}


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("０。２５", 0.25),
        ("ー１、５００", -1500),
        ("５００万", 5e6),
        ("1.1万円", 11_000),
        ("1億2,000万", 1.2e8),
        ("-3万5000", -35_000),
    ],
)
def test_numbers_can_be_typed_with_the_input_method_on(typed, value):
    assert figures.typed_number(typed) == value


@pytest.mark.parametrize("typed", ["万", "5万万", "1万2億", "1,5万", "5万%"])
def test_a_muddled_sum_is_refused(typed):
    with pytest.raises(InputError, match="is not a number"):
        figures.typed_number(typed)
