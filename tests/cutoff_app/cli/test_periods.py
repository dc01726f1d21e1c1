import re

import numpy as np
import pandas as pd
from openpyxl import load_workbook
from pytest import approx

from tests.dated import year


def test_recheck_by_period(cutoff, tmp_path):
    then, now, saved = (tmp_path / name for name in ("then.csv", "now.csv", "decision.json"))
    later = year(1, 6000, days=90)
    later.loc[later["day"] >= "2025-03", "y"] = None
    later.loc[:4, "day"] = ""
    year(0, 6000).to_csv(then, index=False)
    later.to_csv(now, index=False)
    assert (
        cutoff("evaluate", then, "--threshold", 0.2, "--payoff", "tp=9", "--save", saved).status
        == 0
    )

    result = cutoff("recheck", saved, now, "--period", "month", "--json").json
    periods, months = result["periods"], later.groupby(later["day"].str[:7])
    assert [(one["start"], one["status"]) for one in periods] == [
        ("2025-01-01", "holds"),
        ("2025-02-01", "holds"),
        ("2025-03-01", "unknown"),
    ]
    for one in periods:
        rows = months.get_group(one["start"][:7])
        flagged = rows[rows["score"] >= 0.2]
        assert (one["cases"], one["flagged"]) == (len(rows), len(flagged))
        assert (one["outcomes_known"], one["counts"]["tp"]) == (
            rows["y"].count(),
            flagged["y"].sum(),
        )
        assert one["money"]["profit"] == 9 * one["counts"]["tp"]
        assert one["estimated"]["counts"]["tp"] == approx(flagged["score"].sum(), rel=0.1)
    assert sum(result["estimated"]["counts"].values()) == approx(6000)
    assert any("5 rows have no date" in one["message"] for one in result["findings"])

    later.drop(columns="day").to_csv(now, index=False)
    refused = cutoff("recheck", saved, now, "--period", "month")
    assert (refused.status, "--date" in refused.err) == (2, True)


def test_the_report_has_the_files_periods(cutoff, tmp_path):
    file, saved, memo = (tmp_path / name for name in ("year.csv", "decision.json", "memo.html"))
    year(0, 3000).to_csv(file, index=False)
    flags = "--payoff", "fn=-600,tn=150", "--period", "quarter"
    result = cutoff("evaluate", file, *flags, "--save", saved, "--json").json
    assert [one["start"][5:7] for one in result["periods"]] == ["01", "04", "07", "10"]
    assert sum(one["counts"]["tp"] for one in result["periods"]) == result["counts"]["tp"]
    assert cutoff("report", saved, file, "-o", memo).status == 0
    assert "The figures were steady across 12 months" in memo.read_text(encoding="utf-8")

    later = tmp_path / "later.csv"
    year(1, 3000, start="2026-01-01", days=90, level=1.5).to_csv(later, index=False)
    assert cutoff("report", saved, file, "--later", later, "-o", memo).status == 0
    assert "has fallen short since Jan 2026" in memo.read_text(encoding="utf-8")


def test_the_memo_lists_the_last_36_periods_and_the_workbook_all(cutoff, tmp_path):
    names = "years.csv", "decision.json", "memo.html", "tables.xlsx"
    file, saved, memo, book = (tmp_path / name for name in names)
    rows = year(0, 12_000, start="2015-01-01", days=3653, level=0.8, since="2022-01-01")
    rows.to_csv(file, index=False)
    flags = "--threshold", 0.2, "--payoff", "fn=-600,tn=150"
    assert cutoff("evaluate", file, *flags, "--save", saved).status == 0
    assert [cutoff("report", saved, file, "-o", one).status for one in (memo, book)] == [0, 0]

    rows["pay"] = np.where(rows["score"] >= 0.2, 0, np.where(rows["y"] == 1, -600, 150))
    quarters = rows.groupby(pd.PeriodIndex(rows["day"], freq="Q"))["pay"]
    expected = [
        (f"Q{quarter.quarter} {quarter.year}", len(pay), 1000 * pay.mean())
        for quarter, pay in quarters
    ]
    assert len(expected) == 40

    top, *listed = load_workbook(book)["By period"].iter_rows(values_only=True)
    profit = next(at for at, name in enumerate(top) if name.startswith("Profit per 1,000"))
    in_book = [(row[0], row[top.index("Cases")], row[profit]) for row in listed[:40]]
    assert in_book == [(name, cases, approx(pay)) for name, cases, pay in expected]

    (table,) = re.findall(r'aria-label="By period".*?</table>', memo.read_text("utf-8"), re.DOTALL)
    in_memo = re.findall(
        r'scope="row">(Q\d \d+).*?"num">(\d+).*?%.*?"num">([^<]+)', table, re.DOTALL
    )
    assert [(name, int(cases)) for name, cases, _ in in_memo] == [row[:2] for row in expected[4:]]
    written = [float(pay.replace(",", "").replace("−", "-")) for _, _, pay in in_memo]
    assert written == approx([pay for _, _, pay in expected[4:]], abs=0.5)


def test_evaluate_by_period_says_since_when_its_own_months_changed(cutoff, tmp_path):
    year(1, 6000, days=181, level=0.8, since="2025-04-01").to_csv(
        file := tmp_path / "half.csv", index=False
    )
    asked = "evaluate", file, "--payoff", "fn=-600,tn=150", "--period", "month"
    assert cutoff(*asked, "--json").json["over_time"] == {"status": "broken", "since": "2025-04-01"}
    assert "Broken. Changed since April 2025" in cutoff(*asked).out
