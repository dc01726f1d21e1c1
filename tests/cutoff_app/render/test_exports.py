import io
import json
import re

import numpy as np
import openpyxl
import pytest

from cutoff_app.projects.starting import CREDIT
from cutoff_app.render.memo import memo
from cutoff_app.render.workbook import workbook
from cutoff_app.views.hand_over import Handover
from metrics_core.decision import Notes
from tests.support import INPUTS, ODD_TEXT, calibrated, changed, pin, sample_study, study_of

EVERYTHING = ("tiers", "comparison", "segments")


def odd_study():
    y, p = calibrated(0, 600)
    study = study_of(
        y=y, score=p, **{"<i>score</i>": p**2 + y / 50, "=group": np.resize(ODD_TEXT, 600)}
    )
    notes = Notes("</script><b>x</b>", "=1+1", "![x](/probe.png)")
    return changed(
        study, sections=EVERYTHING, notes=notes, pinned=(pin("=1+1", "score", 0.3),)
    ).completed()


def test_the_workbook_has_real_numbers_and_no_formula():
    study = odd_study()
    book = openpyxl.load_workbook(io.BytesIO(workbook(Handover(study, study.evaluate().decision))))
    assert {"Options", "Thresholds", "Tiers", "Segments"} <= set(book.sheetnames)
    assert not [
        c for sheet in book for row in sheet for c in row if c.data_type == "f" or c.hyperlink
    ]
    header, *rows, _, _volume = book["Segments"].values
    assert {row[0] for row in rows} == set(ODD_TEXT)
    assert [row[header.index("Size")] for row in rows] == [100] * 6
    assert book["Segments"][2][header.index("Event rate")].number_format == "0.0%"
    ratios = [row[header.index("Event rate")] for row in rows]
    assert all(isinstance(value, float | int) for value in ratios)


def memo_data(study):
    page = memo(Handover(study, study.evaluate().decision)).decode()
    return page, json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])


def test_users_text_is_escaped_in_the_memo():
    page, _ = memo_data(odd_study())
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>x</b>" not in page
    assert "<i>score</i>" not in page


def test_the_memo_holds_aggregates_only_and_does_not_grow_with_the_rows():
    def made(n):
        y, p = calibrated(0, n, 1, 1)
        study = study_of(
            id=[f"ID{i}Z" for i in [1, *range(1, n)]], y=y, score=p, group=["lone", *"ab" * n][:n]
        )
        return memo_data(changed(study, sections=("segments",)).completed())

    page, data = made(500)
    counts = np.array(
        [[int(n.replace(",", "")) for n in data["panel"]["text"][c]] for c in ("tp", "fp")]
    )
    assert np.abs(np.diff(counts.sum(axis=0))).min() >= 10
    assert "ID1Z" not in page
    assert set(re.findall(r'class="num">([^<]*)', page.split(">lone<")[1].split("</tr>")[0])) == {
        "1",
        "–",
    }
    assert len(made(200_000)[0]) < len(made(50_000)[0]) * 1.01


@pytest.mark.parametrize("name", ["memo.html", "tables.xlsx", "rule.sql", "rule.py"])
def test_report(name, cutoff, tmp_path):
    study = changed(sample_study(CREDIT), sections=EVERYTHING).completed()
    (tmp_path / "d.json").write_bytes(study.evaluate().decision.to_bytes())
    data = INPUTS.parent.parent / "sample_data" / CREDIT.file
    result = cutoff("report", tmp_path / "d.json", data, "-o", tmp_path / name)
    content = (tmp_path / name).read_bytes()
    assert (result.status, result.err) == (0, "")
    assert content.startswith(b"PK") if name.endswith("xlsx") else b"0.24 or more" in content
