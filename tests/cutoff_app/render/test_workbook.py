"""The workbook holds the whole policy, and each sheet says which cases it is for."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.render.workbook import workbook
from cutoff_app.views.hand_over import Handover
from metrics_core import Roles, Score
from metrics_core.choice import Cutoffs, Policy
from tests.dated import year
from tests.policies import BOOK, EDGES, REVIEW, earned, refined_study, zones
from tests.support import calibrated, changed, study_of

CHANNELS = {"web": "web", "shop": "shop", "Everyone else": "post"}


def sheets_in(file):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(file)}


def sheets(study):
    return sheets_in(io.BytesIO(workbook(Handover(study, study.evaluate().decision))))


def thresholds(study):
    top, *rows, _, (note, *_) = sheets(study)["Thresholds"]
    return pd.DataFrame(rows, columns=top), note


def test_each_groups_cutoff_moves_in_turn_with_the_others_held():
    table, note = thresholds(refined_study())
    assert "The other groups are held as decided, and the figures are the whole policy’s" in note
    groups = table.groupby("channel (the group that moves)")
    assert set(groups.groups) == set(CHANNELS)
    for name, own in groups:
        channel, inner = CHANNELS[name], own.iloc[1:-1]
        assert len(inner) > 20 and EDGES[channel][0] in inner["Cutoff"].tolist()
        for cutoff, reviewed, profit in inner[["Cutoff", "Sent to review", "Profit"]].to_numpy():
            assert reviewed == (zones(**{channel: cutoff}) == "reviewed").sum()
            assert profit == approx(earned(**{channel: cutoff}))
        scores = BOOK["p"][BOOK["channel"] == channel]
        assert np.diff([0, *((scores >= at).sum() for at in inner["Cutoff"]), 500]).min() >= 10
        assert own["Cutoff"].iloc[-1] == "decline everyone (in this group)"


@pytest.mark.parametrize(
    ("positive", "cutoffs", "ends"),
    [
        ("1", Cutoffs(0.4, 0.2), ["review 0.20 or more", "decline everyone"]),
        (
            "0",
            Cutoffs(0.2, 0.4),
            ["decline 0.40 or more and review under 0.40", "approve everyone"],
        ),
    ],
)
def test_an_end_at_which_cases_are_reviewed_says_so(positive, cutoffs, ends):
    score = Score("p", "higher" if positive == "1" else "lower")
    study = study_of(Roles(label="y", positive=positive, scores=(score,)), **BOOK)
    study = changed(study, policy=Policy(cutoffs), review=REVIEW, trade="credit", event="1")
    table = thresholds(study)[0].iloc[[0, -1]]
    assert table["Cutoff"].tolist() == ends
    assert (table["Sent to review"] > 0).tolist() == [True, False]


def test_many_groups_share_the_rows_and_each_keeps_its_ends_and_its_cutoff():
    y, p = calibrated(0, 100_000)
    names = [f"g{n}" for n in range(50)]
    policy = Policy(Cutoffs(0.3), "channel", tuple((name, Cutoffs(0.2)) for name in names[1:]))
    book = pd.DataFrame({"y": y, "p": p, "channel": np.resize(names, len(y))})
    result = refined_study(book, policy=policy).evaluate()
    assert sum(map(len, result.disclosure.stops.values())) > 6000
    table = result.disclosed_slider_table()
    assert len(table) <= 5050 and table["group"].nunique() == 50
    for group, own in table.groupby("group")["threshold"]:
        assert {-np.inf, 0.2 if group else 0.3, np.inf} <= set(own)


def test_every_sheet_says_which_volume_it_is_for():
    study = refined_study(volume=6000, sections=("tiers", "segments"))
    view = replace(study.plan.view, segment="channel")
    found = sheets(study.under(replace(study.plan, view=view)).completed())
    planned = "The figures are for the planned 6,000 applicants."
    own = "The figures are for the 1,500 applicants in the data."
    summary = [(item, detail) for item, detail in found.pop("Decision")]
    assert {("Decision", planned), ("What it does", own)} <= set(summary)
    notes = {name: rows[-1][0] for name, rows in found.items()}
    assert all(not any(rows[-2]) for rows in found.values())
    assert {notes[name] for name in ("Today and Proposed", "The policy", "Options")} == {planned}
    assert {notes[name] for name in ("Confusion matrix", "Metrics", "Tiers", "Segments")} == {own}
    top, *rows = found["Segments"]
    assert sum(row[top.index("Size")] or 0 for row in rows) == 1500


def test_a_saved_policy_gives_the_reviews_terms_once_each(cutoff, tmp_path):
    rows, decision, book = (tmp_path / name for name in ("rows.csv", "d.json", "t.xlsx"))
    year(0, 3000, days=12).to_csv(rows, index=False)
    asked = ["--payoff", "tp=100,fp=-20", "--review", "cost=4,catch=0.9,false_alarm=0.1"]
    asked += ["--require", "reviewed<=30/day", "--save", decision]
    assert cutoff("policy", rows, *asked).status == 0
    assert cutoff("report", decision, rows, "-o", book).status == 0
    found = sheets_in(book)
    said = str(found)
    for term in (
        "Cost of a review: 4",
        "90.0% of the positives that they see, and 10.0%",
        "capacity: 30",
    ):
        assert said.count(term) == 1, term
    assert found["By period"][-1][0] == "The figures are for each period’s own cases."
