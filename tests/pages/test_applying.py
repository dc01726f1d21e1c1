"""Hand over, with a saved decision and none of its data."""

import io

import pandas as pd

from metrics_core import Study
from metrics_core.intake import Source
from tests.cutoff_app.render.rules.cases import CASES
from tests.dated import year
from tests.support import SAMPLES, csv_source


def with_decision(visit, case):
    saved = Source("d.json", CASES[case].study.evaluate().decision.to_bytes())
    return visit().go("hand_over").open("load").upload(saved, into="Saved decision").open("apply")


def actions(visitor):
    listed = visitor.download("Download the decided list")
    return [line.split(",")[3] for line in listed.data.decode().split("\r\n")[1:-1]]


def test_a_loaded_decision_is_exported_and_applied(visit):
    visitor = with_decision(visit, "numbered groups")
    visitor.open("code").set("Database", "mysql")
    assert b"CAST(`g` AS CHAR(255))" in visitor.download("Download the SQL").data

    new = csv_source(s=[0.3, 0.9, 0.3, 0.3, None], g=[3, 4, 3, 4, 3])
    visitor.upload(new, into="New scores")
    visitor.set("The most rows to mark “decline”", "2")
    assert actions(visitor) == ["decline", "decline", "approve", "review", ""]
    assert "2 rows tie at 0.30" in visitor.text


def test_rows_outside_the_population_are_decided_only_when_ticked(visit):
    visitor = with_decision(visit, "a population")
    new = csv_source(s=[0.9, 0.9, 0.01], g=["card", "loan", "loan"])
    visitor.upload(new, into="New scores")
    assert actions(visitor) == ["decline", "", ""]
    visitor.set("Decide every row, outside the population too", True)
    assert actions(visitor) == ["decline", "decline", "approve"]


def test_a_decision_from_python_opens_with_its_limit_on_the_auc(visit):
    file = SAMPLES / "simulated_loans.csv"
    result = Study.read(file).evaluate(
        threshold=0.2, payoff={"fn": -6, "tn": 1}, require="roc_auc>=0.99"
    )
    visitor = visit().upload(Source("d.json", result.decision.to_bytes()), file)
    assert visitor.visit.study.evaluate().decision.plan == result.decision.plan
    for page in ("threshold", "decide", "hand_over", "recheck"):
        assert "ranking (AUC) at least 0.990" in visitor.go(page).text, page


def test_new_scores_can_be_told_their_encoding_and_are_asked_their_sheet(visit):
    visitor = with_decision(visit, "a population")
    visitor.upload(Source("new.csv", "s,g,é\n0.9,card,ř\n".encode("cp1250")), into="New scores")
    visitor.set("Encoding", "cp1250")
    assert "ř" in visitor.download("Download the decided list").data.decode()

    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for sheet, score in (("May", 0.9), ("June", 0.01)):
            pd.DataFrame({"s": [score] * 2, "g": "card"}).to_excel(
                writer, sheet_name=sheet, index=False
            )
    visitor.upload(Source("new.xlsx", book.getvalue()), into="New scores")
    assert "Which sheet holds the predictions?" in visitor.text
    assert "Download the decided list" not in [one.label for one in visitor.app.button]
    visitor.click("“June”")
    assert actions(visitor) == ["approve", "approve"]


def test_each_page_says_whether_it_shows_the_decision_or_the_sample(visit):
    saved = Source("d.json", CASES["a population"].study.evaluate().decision.to_bytes())
    visitor = visit(sample="bank").upload(saved)
    for page in ("hand_over", "recheck"):
        text = visitor.go(page).text
        assert "The saved decision “d.json”, without its data" in text, page
        assert "Bank marketing" not in text and "on the data" not in text, page
        labels = [one.label for one in (*visitor.app.text_input, *visitor.app.button)]
        assert not {"Current cutoff", "What is scored", "Add this sample’s later file"} & {*labels}
    for page in ("threshold", "decide", "data"):
        assert "shows “Bank marketing”, and not the saved decision" in visitor.go(page).text, page
    visitor.go("hand_over").click("Hand over this project’s own rule instead")
    assert (
        "Bank marketing" in visitor.text and "d.json" not in visitor.text + visitor.go("data").text
    )


def test_a_list_over_a_daily_limit_comes_with_a_warning(visit):
    result = Study.read(year(0, 3000)).evaluate(threshold=0.2, require=["flagged<=10/day"])
    saved = Source("d.json", result.decision.to_bytes())
    visitor = visit().go("hand_over").open("load").upload(saved, into="Saved decision")
    new = csv_source(score=[0.9] * 12, day=["2026-01-13"] * 11 + ["2026-01-14"])
    visitor.open("apply").upload(new, into="New scores")
    assert "is broken in 1 of 2 days. The worst is 2026-01-13, at 11." in visitor.text
    assert visitor.set("Put the clearest cases for “flag” first", True)
