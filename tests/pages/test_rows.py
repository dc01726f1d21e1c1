"""Choosing rows, proving on others, and answering doubts, on screen."""

import io

import numpy as np
import pandas as pd
import pytest

from cutoff_app.render.csv import shortlist_rows
from cutoff_app.ui.show import literal
from metrics_core.choice import Action
from tests.support import ROOT, SAMPLES, calibrated, csv_source

FIELD = ROOT / "tests" / "field"
Y, P = calibrated(0, 900)
BOOK = csv_source(
    default=Y,
    score=P,
    product=np.resize(["card", "loan", "car"], 900),
    day=np.repeat(["2026-01-15", "2026-02-15", "2026-03-15"], 300),
)


def test_every_page_says_which_rows_it_shows(visit):
    visitor = visit().upload(FIELD / "train-valid-test.csv")
    for page in ("threshold", "decide", "risk_tiers", "segments", "hand_over", "data"):
        text = visitor.go(page).text
        assert "Training rows left out: 30. These are the rows that choose; 30 others" in text
    assert visitor.set("Use the training rows too", True).study.sweep.total == 60
    assert "30 others are held out to prove" in visitor.text


def test_strays_are_counted_and_can_be_picked(visit):
    visitor = visit().upload(FIELD / "split-strays.csv")
    assert "Left out 20 rows of no known part, where “split” is blank." in visitor.text
    assert "Left out: in no known part of the split 20" in visitor.go("data").text
    rows = pd.read_csv(io.BytesIO(visitor.download("Download the rows left out").data))
    assert rows["split"].isna().eq(rows["left out because"].str.contains("no known part")).all()
    visitor.set("Add a filter on", "split").set("Value of “split”", ["test", ""])
    assert visitor.study.sweep.total == 100


def test_the_list_holds_the_rows_of_the_model_that_is_chosen(visit):
    other = (P + Y / 4) / 2
    file = csv_source(model=np.repeat(["a", "b"], 900), y=np.tile(Y, 2), p=np.append(P, other))
    visitor = visit().upload(file).set("Model", "b").set("Current cutoff", "0.2")
    rows = shortlist_rows(Action.FLAGGED, visitor.study)
    assert set(rows["model"]) == {"b"}
    assert sorted(rows.index) == (np.flatnonzero(other >= 0.2) + 902).tolist()


def test_a_filter_and_a_date_to_prove_from(visit):
    visitor = visit().upload(BOOK).go("data").set("Add a filter on", "product")
    visitor.set("Value of “product”", ["card", "loan"]).set("Hold rows out by", "day")
    visitor.set("Value of “day”", "soon")
    assert ("“soon”" in visitor.text, visitor.study.sweep.total) == (True, 600)
    visitor.set("Value of “day”", "2026-03-01")
    assert visitor.study.sweep.total == 400
    assert "200 held-out applicants" in visitor.go("decide").text


def test_one_click_proves_the_bank_sample_and_its_decision_reopens_so(visit):
    visitor = visit(sample="bank").go("decide").click("Prove it on the later file")
    later = pd.read_csv(SAMPLES / "bank_marketing_later.csv")
    assert f"{len(later):,} held-out customers" in visitor.text
    assert (visitor.study.sweep.total, visitor.study.plan.threshold) == (
        32_003,
        visit(sample="bank").study.plan.threshold,
    )
    saved = visitor.go("hand_over").download("Save the decision")
    again = visit().upload(saved)
    assert "restored, on the data it was made on" in again.text
    assert again.visit.session.decision().promise.proof_rows == len(later)


@pytest.mark.parametrize("file", ["weak-model.csv", "third-value.csv", "unlabelled-code.csv"])
def test_a_doubt_is_put_before_any_figure_and_takes_one_click(visit, file):
    visitor = visit().upload(FIELD / file)
    asked = visitor.visit.session.question
    assert not [one for one in visitor.components if "content" in one]
    visitor.click(literal(asked.error.doubts[0].candidates[0].title) if asked else "Yes, go on")
    assert (visitor.visit.title, visitor.study.predictions.doubts) == (file, ())
    assert visitor.frame["tp"]


def test_the_id_picker_joins_again(visit):
    order = np.arange(900)[::-1]
    scores = csv_source("scores.csv", account_id=order, customer_id=np.arange(900), score=P)
    outcomes = csv_source(
        "outcomes.csv", account_id=np.arange(900), customer_id=np.arange(900), y=Y
    )
    visitor = visit().upload(scores, outcomes).go("data")
    for name, y in (("customer_id", Y), ("account_id", Y[order])):
        visitor.set("Id", name).set("Current cutoff", "0.3")
        assert visitor.study.point.tp == y[P >= 0.3].sum()


def test_the_rows_behind_a_cell_and_those_that_change_sides_are_the_chosen_models(visit):
    other = (P + Y / 4) / 2
    file = csv_source(model=np.repeat(["a", "b"], 900), y=np.tile(Y, 2), p=np.append(P, other))
    visitor = visit().upload(file).set("Model", "b").set("Current cutoff", "0.2")
    visitor.open("cases")
    rows = pd.read_csv(io.BytesIO(visitor.download("Download these rows").data))
    assert set(rows["model"]) == {"b"}
    assert sorted(rows["p"]) == pytest.approx(sorted(other[(other < 0.2) & (Y == 1)]))
    saved = visitor.go("compare_models").open("switch").download("Download the newly flagged")
    assert set(pd.read_csv(io.BytesIO(saved.data))["model"]) == {"b"}


@pytest.mark.parametrize(
    ("own", "later", "says"),
    [
        ({"sample_weight": 2}, {}, "“later.csv” has nothing in “sample_weight”"),
        ({}, {"n": 3}, "“later.csv” has the column “n”"),
    ],
)
def test_a_file_to_prove_on_needs_the_same_sizes(visit, own, later, says):
    y, p = calibrated(0, 300)
    visitor = visit().upload(csv_source(y=y, p=p, **own)).go("data")
    visitor.upload(csv_source("later.csv", y=y, p=p, **later), into="Or prove it on a later file")
    assert (says in visitor.text, visitor.study.predictions.holdout) == (True, None)


def test_a_remedy_is_the_same_button_in_every_run(visit):
    """Otherwise a click is lost if a run replaces the button, or if the page is reloaded."""
    visitor = visit().upload(FIELD / "train-test.csv").go("data")
    key = visitor.widget("Use them anyway").key
    assert visitor.run().widget("Use them anyway").key == key


def test_the_data_page_opens_with_what_the_line_by_its_title_does_not_say(visit):
    visitor = visit().upload(BOOK).go("data")
    assert "Rows used: 900 of 900. Nothing is in doubt." in visitor.text
    assert visitor.text.count("A higher “score” means") == 1
    few = visit().upload(csv_source(default=Y[:40], score=P[:40])).go("data")
    assert "Rows used: 40 of 40. Read the warnings" in few.text


def test_the_later_file_of_the_loans_is_no_campaign(visit):
    button = visit(sample="loans").go("data").widget("Prove it on the later file")
    assert "campaign" not in button.help
