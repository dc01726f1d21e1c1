"""`cutoff report --logo --colour --template`."""

from pathlib import Path

import pytest

from cutoff_app.render.formats import Format
from cutoff_app.theme.brand import Logo
from metrics_core import Study
from tests.pictures import LOGO, SVG, TEMPLATE
from tests.policies import counted
from tests.sessions import OTHER


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source in (LOGO, SVG, TEMPLATE, OTHER):
        Path(source.name).write_bytes(source.data)


def test_each_part_reaches_the_writer(cutoff, monkeypatch):
    Study.read(OTHER.name).evaluate().decision.save("d.json")
    calls = counted(monkeypatch, Format, "write")
    parts = ["--logo", LOGO.name, "--colour", "05A", "--template", TEMPLATE.name]
    assert cutoff("report", "d.json", OTHER.name, "-o", "deck.pptx", *parts).status == 0
    brand = calls[0][1].brand
    assert (brand.logo, brand.colour) == (Logo.of(LOGO), "#0055aa")
    assert brand.template.data == TEMPLATE.data


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        (
            "m.html --template house.pptx",
            "--template is for a file that ends in .pptx, not",
        ),
        ("r.sql --logo logo.png", "--logo is for a file that ends in .html or .pptx, not “r.sql”"),
        ("t.xlsx --colour 05a", "--colour is for a file that ends in .html or .pptx"),
        ("m.html --logo logo.svg", "An SVG is not taken"),
        ("m.html --logo gone.png", "Cannot read “gone.png”"),
        ("m.html --colour navy", "“navy” is not a colour code"),
        ("s.pptx --template logo.png", "“logo.png” cannot be read as a PowerPoint"),
        ("house.pptx --template house.pptx", "“house.pptx” is also an input"),
    ],
)
def test_a_refusal_comes_before_the_decision_and_the_data_are_read(asked, says, cutoff):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cutoff("report", "unread.json", "unread.csv", "-o", *asked.split())
    assert result.status == 2 and says in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
