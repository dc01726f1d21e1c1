"""Hand over, with a saved decision and none of its data."""

import io

import pandas as pd

from metrics_core import Study
from metrics_core.intake import Source
from tests.cutoff_app.render.rules.cases import CASES
from tests.support import SAMPLES, csv_source

APPLY = "Apply to new scores"


def on_tab(visitor, label):
    """AppTest forgets the open tab at each run."""
    state = visitor.app.session_state
    state[next(key for key in state if key.startswith("hand over "))] = label
    return visitor


def with_decision(visit, case):
    saved = Source("d.json", CASES[case].study.evaluate().decision.to_bytes())
    visitor = on_tab(visit().go("hand_over"), "Load a decision").run()
    return visitor.upload(saved, into="Saved decision")


def actions(visitor):
    listed = on_tab(visitor, APPLY).download("Download the decided list")
    return [line.split(",")[3] for line in listed.data.decode().split("\r\n")[1:-1]]


def test_a_loaded_decision_is_exported_and_applied(visit):
    visitor = with_decision(visit, "numbered groups")
    on_tab(visitor, "The rule").run().set("Database", "mysql")
    assert b"CAST(`g` AS CHAR(255))" in visitor.download("Download the SQL").data

    new = csv_source(s=[0.3, 0.9, 0.3, 0.3, None], g=[3, 4, 3, 4, 3])
    on_tab(visitor, APPLY).run()
    on_tab(visitor, APPLY).upload(new, into="New scores")
    on_tab(visitor, APPLY).set("The most rows to mark “decline”", "2")
    assert actions(visitor) == ["decline", "decline", "approve", "review", ""]
    assert "2 rows tie at 0.30" in visitor.text


def test_rows_outside_the_population_are_decided_only_when_ticked(visit):
    visitor = with_decision(visit, "a population")
    new = csv_source(s=[0.9, 0.9, 0.01], g=["card", "loan", "loan"])
    on_tab(visitor, APPLY).run()
    on_tab(visitor, APPLY).upload(new, into="New scores")
    assert actions(visitor) == ["decline", "", ""]
    on_tab(visitor, APPLY).set("Decide every row, outside the population too", True)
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
    on_tab(visitor, APPLY).run()
    on_tab(visitor, APPLY).upload(
        Source("new.csv", "s,g,é\n0.9,card,ř\n".encode("cp1250")), into="New scores"
    )
    on_tab(visitor, APPLY).set("Encoding", "cp1250")
    assert "ř" in on_tab(visitor, APPLY).download("Download the decided list").data.decode()

    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for sheet, score in (("May", 0.9), ("June", 0.01)):
            pd.DataFrame({"s": [score] * 2, "g": "card"}).to_excel(
                writer, sheet_name=sheet, index=False
            )
    on_tab(visitor, APPLY).upload(Source("new.xlsx", book.getvalue()), into="New scores")
    assert "Which sheet holds the predictions?" in visitor.text
    assert "Download the decided list" not in [one.label for one in visitor.app.button]
    on_tab(visitor, APPLY).click("“June”")
    assert actions(visitor) == ["approve", "approve"]
