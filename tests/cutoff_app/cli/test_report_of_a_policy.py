"""A report on a saved policy searches for none, and gives the figures that a search would."""

import openpyxl
import pytest
from pytest import approx

from cutoff_app.projects.plan_edits import set_limit
from cutoff_app.views.holdout import holdout_verdict
from metrics_core import read_predictions
from metrics_core.choice import PolicyProblem, Searches
from metrics_core.study import Decision, Study
from metrics_core.study.holdout import expected
from tests.dated import year
from tests.policies import counted
from tests.support import ROOT, SAMPLES, edited

ASKED = ["--payoff", "tp=100,fp=-20", "--review", "cost=4,catch=0.9,false_alarm=0.1"]
ASKED += ["--by", "channel", "--require", "reviewed<=30/day", "--require", "flagged<=40/day"]


@pytest.fixture
def save(cutoff, tmp_path):
    def saved(*more):
        rows, decision = tmp_path / "rows.csv", tmp_path / "d.json"
        year(0, 3000, days=12).assign(half=["a", "b"] * 1500).to_csv(rows, index=False)
        assert cutoff("policy", rows, *ASKED, *more, "--save", decision).status == 0
        return decision, rows

    return saved


def reopened(decision, rows):
    return Study.of_decision(
        Decision.from_bytes(decision.read_bytes()), read_predictions(rows).table
    )[0]


def text_of(workbook):
    cells = (cell for sheet in openpyxl.load_workbook(workbook) for row in sheet for cell in row)
    return " ".join(str(cell.value) for cell in cells)


@pytest.mark.parametrize("name", ["memo.html", "slides.pptx", "tables.xlsx"])
def test_a_report_runs_no_search_and_no_fold(name, save, cutoff, tmp_path, monkeypatch):
    saved = save()
    calls = [
        counted(monkeypatch, *one) for one in ((Searches, "exactly"), (PolicyProblem, "quickly"))
    ]
    assert cutoff("report", *saved, "-o", tmp_path / name).status == 0
    assert calls == [[], []]


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_decision_is_reported_as_it_was_saved(version, cutoff, tmp_path, monkeypatch):
    saved, out = ROOT / "tests" / "decisions" / f"version-{version}.json", tmp_path / "t.xlsx"
    searches = counted(monkeypatch, Searches, "exactly")
    assert cutoff("report", saved, SAMPLES / "credit_default.csv", "-o", out).status == 0
    assert reopened(saved, SAMPLES / "credit_default.csv").plan == Decision.load(saved).plan
    result = reopened(saved, SAMPLES / "credit_default.csv").evaluate()
    assert str(int(result.planned_profit.value)) in text_of(out)
    assert not searches


@pytest.mark.parametrize("holdout", [(), ("--prove-on", "half=b")])
def test_the_figures_are_those_that_a_search_would_give(holdout, save, monkeypatch):
    def figures(study):
        return study.evaluate().profit_optimism, holdout_verdict(study.evaluate())

    study = reopened(*save(*holdout))
    searches = counted(monkeypatch, Searches, "exactly")
    optimism, verdict = figures(study)
    assert not searches
    assert (approx(optimism), verdict) == figures(study.under(study.plan))
    assert searches and bool(verdict) == bool(holdout)


def test_a_promise_is_not_taken_for_other_rows_or_other_choices(save, monkeypatch):
    decision, rows = save()
    promised = approx(Decision.from_bytes(decision.read_bytes()).promise.figures["profit"].value)
    study = reopened(decision, rows)
    assert expected(study, "profit").value == promised
    assert expected(edited(study, set_limit("recall", ">=", 0.99)), "profit").value != promised
    year(1, 1000, days=12).to_csv(rows, index=False)
    searches = counted(monkeypatch, Searches, "exactly")
    other = reopened(decision, rows)
    assert expected(other, "profit").value <= other.evaluate().profit.value < promised.expected / 2
    assert not searches
