"""What people come to do."""

import numpy as np
import pandas as pd
import pytest

from metrics_core.intake import Source
from tests.support import CASES, INPUTS, ROOT, SAMPLES, calibrated, csv_source

CREDIT = pd.read_csv(SAMPLES / "credit_default.csv")
BANK = pd.read_csv(SAMPLES / "bank_marketing.csv")


def counts(visitor):
    return [int(visitor.frame[cell].replace(",", "")) for cell in ("tp", "fp", "fn", "tn")]


def test_it_opens_on_a_sample(visit):
    declined, bad = CREDIT["boosted"] >= 0.24, CREDIT["default"] == 1
    expected = [(side & outcome).sum() for side in (declined, ~declined) for outcome in (bad, ~bad)]
    assert counts(visit()) == expected


def test_the_accuracy_trap_is_obvious(visit):
    frame = visit(sample="trap").frame
    assert (frame["accuracy"], frame["recall"], frame["precision"]) == ("98.0%", "0%", "–")
    assert "approve everyone" in frame["effect"]
    assert "flatters" in frame["trap"]


def test_swapping_the_positive_class_swaps_the_cells_and_keeps_the_credit_words(visit):
    visitor = visit()
    before, sentence = counts(visitor), visitor.frame["effect"]
    visitor.set("Positive class", "0")
    assert (counts(visitor), visitor.frame["effect"]) == (before[::-1], sentence)


def test_a_bad_link_says_so(visit):
    assert "no sample “other”" in visit(sample="other").text
    assert "not a number" in visit(sample="bank", threshold="x").text
    assert "is gone" in visit(project="0" * 32).text
    assert "withdrawn" in visit(share="0" * 32).text


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_files_as_people_save_them(visit, case):
    _, file, *rest = case["run"]
    options = dict(zip(rest[::2], rest[1::2], strict=True))
    files = [INPUTS / name for name in (file, options.get("--outcomes")) if name]
    visitor = visit().upload(*files).go("data")
    if "--label" in options:  # a name is picked from a list here, so it cannot be mistyped
        assert case["says"] in visitor.widget("Outcome").options
        return
    if "--direction lower" in case.get("says", ""):
        assert "rank them backwards" in visitor.text
        return
    if "exit" in case:
        assert case["says"] in str(visitor.visit.session.question.error)
        assert (case["says"] in visitor.text, visitor.visit.title) == (True, "Credit default")
        return
    if visitor.study.predictions.doubts:
        visitor.click("Yes, go on")
    for option, label in (
        ("--positive", "Positive value"),
        ("--direction", "Direction of score 1"),
    ):
        if option in options:
            visitor.set(label, options[option])
    if "finding" in case:
        messages = {
            finding.code: finding.message for finding in visitor.study.evaluate().rule_findings
        }
        assert messages[case["finding"]] in visitor.text
    if "--threshold" in options:
        visitor.set("Current cutoff", options["--threshold"])
    frame = visitor.go("threshold").frame
    for path, expected in case.get("expect", {}).items():
        if path.startswith("counts."):
            assert frame[path.removeprefix("counts.")] == str(expected)


def test_a_bad_file_leaves_everything_in_place(visit):
    visitor = visit().upload(INPUTS / "clean.csv").set("Current cutoff", "0,4")
    visitor.upload(Source("broken.xlsx", b"PK\x03\x04 cut short"))
    assert "cannot be opened" in visitor.text
    assert counts(visitor) == [7, 7, 1, 9]
    assert "cannot be opened" not in visitor.click("Cancel").text


def test_one_question_then_the_answer(visit):
    visitor = visit().upload(INPUTS / "three-classes.csv").set("Positive value", "high")
    assert sum(counts(visitor)[::2]) == 8
    visitor.upload(INPUTS / "scores.csv")
    visitor.upload(INPUTS / "outcomes.csv", into="Add a file of outcomes, or of more scores")
    assert counts(visitor.set("Current cutoff", "0.4")) == [7, 7, 1, 9]


def test_one_click_reads_a_scorecard_rightly(visit):
    visitor = visit().upload(INPUTS / "points.csv").click("Yes, go on")
    assert counts(visitor.set("Current cutoff", "605")) == [7, 7, 1, 9]
    assert "backwards" not in visitor.text


def test_we_can_make_5000_calls(visit):
    visitor = visit(sample="bank").go("decide").set("Contacts, at most", "5,000")
    called = BANK[BANK["boosted"] >= visitor.study.plan.threshold]
    assert 4500 < len(called) <= 5000
    sales = (called["subscribed"] == "yes").sum()
    assert f"Contacts 0 {len(called):,} +{len(called):,} Sales 0 {sales:,}" in visitor.text
    assert f"Profit €0 €{100 * sales - 6 * len(called):,}" in visitor.text


def test_keep_defaults_among_the_approved_under_10_percent(visit):
    visitor = visit().go("decide").set("Bad rate among the approved, at most (%)", "10")
    assert "so that 10.0% should hold" in visitor.text
    visitor.set("Allowance for noise", "exact")
    by_score = CREDIT.groupby("boosted")["default"].agg(["sum", "count"]).cumsum()
    most = by_score["count"][by_score["sum"] / by_score["count"] <= 0.1].max()
    assert f"The most you can approve within the limits is {most:,}" in visitor.text
    assert f"Approved 30,000 {most:,}" in visitor.set("Aim", "passed").text


@pytest.mark.parametrize(
    ("label", "typed", "says"),
    [
        ("Volume", "-5", "volume must be"),
        ("Volume", "5.000", "5,000 or 5"),
        ("Approval rate, at least (%)", "150", "Approval rate must be from 0% to 100%"),
        ("Loss on a default (%)", "300", "not 300%"),
        ("Margin on a repaid loan (%)", "a lot", "not a number"),
        ("Loss on a default (%)", "0", "always wins"),
    ],
)
def test_nonsense_gets_a_message_and_stays_in_its_box(visit, label, typed, says):
    visitor = visit().go("decide").set(label, typed).run()
    assert says in visitor.text
    assert visitor.widget(label).value == typed


def test_the_balanced_model_ranks_as_well_and_overstates_risk(visit):
    visitor = visit(sample="credit", model="boosted_balanced").go("risk_tiers")
    assert "These probabilities overstate risk" in visitor.text
    assert "AUC, at 0.783, measures ranking" in visitor.open("calibration figures").text
    visitor.go("compare_models").open("over all cutoffs")
    assert "This data cannot tell “boosted” from “boosted_balanced”" in visitor.text


def test_a_saved_decision_restores_every_page(visit):
    first = visit().go("decide").set("Volume", "50,000").set("Today’s cutoff", "0.3")
    first.go("risk_tiers").set("Edges", "0.1, 0.3")
    first.go("segments").set("Group by", "age_band").go("hand_over").set("Owner", "Credit risk")
    saved = Source("decision.json", first.download("Save the decision").data)
    second = visit(sample="bank").upload(saved).click("Dismiss")
    for page in ("threshold", "decide", "risk_tiers", "compare_models", "segments", "hand_over"):
        assert second.go(page).text == first.go(page).text


def test_a_decision_waits_for_its_data_and_a_damaged_one_changes_nothing(visit):
    first = visit().upload(INPUTS / "clean.csv").set("Current cutoff", "0.4")
    saved = first.go("hand_over").download("Save the decision").data
    second = visit().upload(Source("d.json", saved[:-30]))
    assert "damaged or cut short" in second.text
    assert second.visit.session.head.id == ""
    assert "upload “clean.csv”" in second.upload(Source("d.json", saved)).text
    assert (
        b'"score" >= 0.40' in second.go("hand_over").open("code").download("Download the SQL").data
    )
    second.go("threshold")
    assert counts(second.upload(INPUTS / "clean.csv")) == [7, 7, 1, 9]


def test_a_decision_that_fits_a_sample_by_chance_still_follows_its_own_data(visit):
    mine = Source("mine.csv", CREDIT[:500].to_csv(index=False).encode())
    saved = visit().upload(mine).go("hand_over").set("Title", "Client")
    visitor = visit().upload(Source("d.json", saved.download("Save the decision").data))
    assert visitor.study.plan.notes.title == ""
    assert visitor.upload(mine).study.plan.notes.title == "Client"


def test_a_version_1_decision_opens_on_every_page(visit):
    visitor = visit().upload(ROOT / "tests" / "decisions" / "version-1.json")
    assert "Board proposal" in visitor.go("decide").open("other options").text
    assert "cross-validated" in visitor.go("risk_tiers").text
    assert visitor.go("compare_models").study.plan.view.basis == "bad_rate"
    assert "Tier B (review)" in visitor.go("hand_over").open("code").text


def scorecard():
    y, p = calibrated(4, 600)
    return (
        csv_source(
            "card.csv",
            status=np.where(y, "A", "B"),
            rating=(800 - 500 * p).round(),
            weight=3 + np.arange(600) % 37,
        ),
        y,
        p,
    )


def test_one_card_settles_every_doubt_and_the_answers_are_kept_and_undone(visit):
    source, y, p = scorecard()
    visitor = visit().upload(source)
    for page in ("decide", "present", "hand_over", "threshold"):
        assert "card.csv, 600 rows. Is this right?" in visitor.go(page).text
        assert not [one for one in visitor.components if "content" in one]
    assert len(visitor.study.predictions.doubts) == 3

    visitor.click("Yes, go on").set("Current cutoff", "700")
    assert counts(visitor)[0] == (y & ((800 - 500 * p).round() < 700)).sum()
    roles = visitor.visit.session.decision().roles
    assert (roles.positive, roles.scores[0].direction, roles.weight) == ("A", "lower", "")
    assert "Is this right?" not in visit(**visitor.app.query_params).text
    assert "Is this right?" in visitor.click("Undo").click("Undo").text


def test_what_is_left_to_say_is_one_closed_line(visit):
    assert not [one for one in visit().app.main.expander if "on the data" in one.label]
    (line,) = (
        x for x in visit().upload(INPUTS / "typed.csv").app.main.expander if "data" in x.label
    )
    assert (line.label, line.proto.expanded) == ("2 notes on the data: there are few events", False)
