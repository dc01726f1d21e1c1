import io
import json
import re

import pandas as pd
import pytest
from openpyxl import load_workbook

from cutoff_app.projects import later
from cutoff_app.render.formats import FORMATS
from cutoff_app.ui.forms.reading import batch_key
from cutoff_app.views.hand_over import Handover
from metrics_core.intake import Source
from tests.dated import year
from tests.sessions import OTHER_KEY
from tests.support import ROOT


def csv(name, rows):
    return Source(name, "\n".join(rows).encode())


@pytest.fixture
def loans(visit):
    return visit().go("recheck").click("Show me with simulated loans")


def test_the_sample_tells_its_story_and_says_what_the_estimate_cannot_see(loans, monkeypatch):
    assert "It has fallen short since Oct 2025." in loans.text
    assert "cannot see a model that has stopped working" in loans.open("waiting").text
    assert "Outcomes are known for 29,631 of 34,246" in loans.text
    own = pd.read_csv(ROOT / "sample_data" / "simulated_loans.csv")["applied"].str[:7].nunique()
    assert f"This includes {own} months of the rows that the decision itself" in loans.text

    with monkeypatch.context() as patch:
        patch.setattr("metrics_core.monitor.gathered.match", pytest.fail)
        loans.set("Period", "quarter").set("Period", "month")

    session = loans.visit.session
    handover = Handover(session.study, session.decision(), later=later.handed_history(session))
    book = load_workbook(io.BytesIO(FORMATS[".xlsx"].write(handover)))
    assert "Mar 2026" in [cell.value for cell in book["By period"]["A"]]
    assert b"has fallen short since Oct 2025" in FORMATS[".html"].write(handover)

    loans.click("Add the outcomes that came late")
    assert "known for 34,246 of 34,246" in loans.text
    assert "Before outcomes arrive" not in [one.label for one in loans.app.expander]


def test_the_offered_cutoff_goes_to_decide_with_its_rows(loans, visit):
    first = loans.visit.session.head
    (gain,) = re.findall(r"about (\$[\d,.M]+) (?:of|in) profit", loans.text)
    loans.click("Offer 0.126 on Decide")
    later = pd.read_csv(ROOT / "sample_data" / "simulated_loans_later.csv").dropna()
    for visitor in (loans, visit(project=loans.visit.session.head.id).go("decide")):
        plan = visitor.study.plan
        assert (plan.today.threshold, plan.threshold) == (0.2, 0.126)
        assert visitor.study.row_counts.used == len(later)
        assert "These are only the applicants of Oct 2025 to Jan 2026" in visitor.text
        assert f"about {gain} more than today" in visitor.text

    stranger = visit(OTHER_KEY, project=loans.visit.session.head.id).go("decide")
    assert "Back to all the periods" not in [one.label for one in stranger.app.button]
    loans.go("decide").click("Back to all the periods")
    assert (loans.visit.project, "since Oct 2025" in loans.text) == (first.project, True)
    projects = len(loans.visit.session.browser.entries())
    loans.go("recheck").click("Offer 0.126 on Decide")
    assert len(loans.visit.session.browser.entries()) == projects


def test_a_loaded_decision_chosen_again_is_named_for_its_own_data_and_keeps_the_brand(visit):
    then, now = year(0, 6000, start="2024-01-01"), year(1, 6000, days=120, level=1.0)
    then, now = (
        Source(name, rows.to_csv(index=False).encode())
        for name, rows in (("then.csv", then), ("now.csv", now))
    )
    result = visit().upload(then).study.evaluate(threshold=0.2, payoff={"fn": -4, "tn": 1})
    visitor = visit().go("hand_over").set("Colour", "05a").go("recheck")
    visitor.upload(Source("d.json", result.decision.to_bytes()), now, into="Later files")
    (label,) = (one.label for one in visitor.app.button if one.label.startswith("Offer"))
    assert visitor.click(label).visit.title.startswith("then.csv (")
    assert visitor.visit.session.brand().colour == "#0055aa"


def test_an_offer_that_rests_on_no_outcomes_gives_its_list_and_no_gain(visit):
    then, now = year(0, 3000, start="2024-01-01"), year(1, 3000, days=60, mix=0.8)
    visitor = visit().upload(Source("then.csv", then.to_csv(index=False).encode())).go("recheck")
    scores = Source("now.csv", now.drop(columns="y").to_csv(index=False).encode())
    visitor.upload(scores, into="Later files").open("waiting")
    assert "Decide cannot weigh this cutoff" in visitor.text
    (label,) = (one.label for one in visitor.app.button if one.label.startswith("Download whom"))
    listed = pd.read_csv(io.BytesIO(visitor.download(label).data))
    assert listed["id"].tolist() == now["id"][now["score"] >= float(label.split()[-1])].tolist()


def test_an_answer_is_kept_with_its_file_and_can_be_taken_back(loans, visit):
    late = pd.read_csv(ROOT / "sample_data" / "simulated_loans_outcomes.csv")
    defaults = late["loan_id"][late["default"] == 1].to_csv(index=False)
    loans.upload(Source("defaults.csv", defaults.encode()), into="Later files")
    assert ("Did the rest repay?" in loans.text, "29,631 of 34,246" in loans.text) == (True, True)
    assert "known for 34,246 of 34,246" in loans.click("Yes, the rest repaid").text
    again = visit(project=loans.visit.session.head.id).go("recheck")
    assert "known for 34,246 of 34,246" in again.text
    assert "Did the rest repay?" in loans.click("Undo").text
    loans.click("No, it is not known yet")
    assert ("Did the rest repay?" in loans.text, "29,631 of 34,246" in loans.text) == (False, True)
    loans.open(f"later file {batch_key(loans.visit.project.later[-1])}")
    assert "Did the rest repay?" in loans.click("Change my answer").text


def test_a_file_in_doubt_gets_a_question_and_holds_up_no_other(loans):
    rows = [f"{n},0{1 + n % 9}/04/2026,1000,0.{n % 89 + 10}" for n in range(60)]
    loans.upload(csv("april.csv", ["loan_id,applied,amount,risk", *rows]), into="Later files")
    assert "“april.csv” is not counted" in loans.text
    assert "It has fallen short since Oct 2025" in loans.text
    loans.set("Which column holds the score?", "risk").set("Order of dates", "dmy")
    assert "known for 29,631 of 34,306" in loans.text
    assert "Feb 2026, Mar 2026 and Apr 2026" in loans.open("waiting").text


def test_a_decision_of_version_1_is_checked_on_scores_and_outcomes_without_ids(visit):
    saved = Source.from_path(ROOT / "tests" / "decisions" / "version-1-plain.json")
    rows = pd.read_csv(ROOT / "sample_data" / "credit_default.csv", nrows=3000)
    scores, outcomes = (
        Source(f"{name}.csv", rows[columns].to_csv(index=False).encode())
        for name, columns in (("scores", ["boosted", "credit_limit"]), ("outcomes", ["default"]))
    )
    visitor = visit().go("recheck").upload(saved, scores, outcomes, into="Later files")
    assert "Checking the decision in “version-1-plain.json”" in visitor.text
    assert "Outcomes are known for 3,000 of 3,000" in visitor.text


@pytest.mark.parametrize(
    ("kept", "says"),
    [((), "Save the decision again"), (("flagged_share", "passed_share"), "promised no figure")],
)
def test_a_promise_that_lacks_figures(visit, kept, says):
    content = json.loads((ROOT / "tests" / "decisions" / "version-1-plain.json").read_text())
    content["promise"]["figures"] = {key: content["promise"]["figures"][key] for key in kept}
    rows = year(0, 3000, days=90).rename(columns={"score": "boosted", "y": "default"})
    saved = Source("decision.json", json.dumps(content).encode())
    later = Source("later.csv", rows.to_csv(index=False).encode())
    assert says in visit().go("recheck").upload(saved, later, into="Later files").text


def test_a_later_file_that_needs_its_encoding_named_waits_for_it(loans):
    rows = [f"{n},2026-04-{10 + n % 9},1000,0.{n % 89 + 10},Łódź" for n in range(60)]
    text = "\n".join(["loan_id,applied,amount,pd,town", *rows])
    loans.upload(Source("april.csv", text.encode("utf_16_le")), into="Later files")
    assert "“april.csv” is not counted" in loans.text
    assert "It has fallen short since Oct 2025" in loans.text
    assert "known for 29,631 of 34,306" in loans.set("Encoding", "utf_16_le").text


def test_the_rows_that_chose_the_rule_are_no_track_record(visit):
    rows = Source("then.csv", year(0, 3000).to_csv(index=False).encode())
    text = visit().upload(rows).go("recheck").text
    assert "The figures were steady across 12 months" in text
    assert ("It has held" in text, "Keep the rule" in text) == (False, False)
