"""Each trade's words, questions and leading figures, against counts made row by row."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.projects.plan_edits import set_loss_by_amount, set_term, set_trade
from cutoff_app.projects.starting import CHURN, FRAUD, SCREENING
from cutoff_app.render.formats import FORMATS
from cutoff_app.views.decide import answer_section
from cutoff_app.views.hand_over import Handover
from metrics_core import Study, decision_curve, read_predictions
from metrics_core.money import FraudTerms, Review
from tests.support import calibrated, changed, csv_source, edited, pin, sample_study

Y, P = calibrated(3, 3000, a=1)
P = P.round(3)
AMOUNT = np.random.default_rng(3).lognormal(4, 1, 3000).round()
DAYS = pd.date_range("2026-01-01", periods=30).repeat(100)
WORTH = "Needless work-ups worth one found case"


def flagged_by(visitor):
    return float(visitor.widget("Current cutoff").value) <= P


@pytest.mark.parametrize(
    ("columns", "trade", "event"),
    [
        ({"churned": Y, "propensity": P}, "retention", "1"),
        ({"subscription_cancelled": Y, "p": P}, "retention", "1"),
        ({"status": np.where(Y, "churned", "stayed"), "p": P}, "retention", "churned"),
        ({"解約": Y, "p": P}, "retention", "1"),
        ({"isFraud": Y, "p": P}, "fraud", "1"),
        ({"not_fraud": 1 - Y, "p": 1 - P}, "fraud", "0"),
        ({"label": Y, "fraud_score": P}, "fraud", "1"),
        ({"diagnosis": np.where(Y, "benign", "malignant"), "p": 1 - P}, "screening", "malignant"),
        ({"label": 1 - Y, "sepsis_risk": 1 - P}, "screening", "1"),
        ({"disease_free": 1 - Y, "p": 1 - P}, "screening", "0"),
        ({"y": np.where(Y, "cancer-free", "cancer"), "p": 1 - P}, "screening", "cancer"),
        ({"non_small_cell_cancer": Y, "p": P}, "screening", "1"),
        ({"churn_current_month": Y, "p": P}, "retention", "1"),
        ({"renewed": 1 - Y, "churn_prob": P}, "retention", "0"),
        ({"card_not_present_fraud": Y, "p": P}, "fraud", "1"),
        ({"flight_cancelled": Y, "p": P}, "general", "1"),
        ({"不正解": Y, "p": P}, "general", "1"),
        ({"default": Y, "fraud_score": P}, "credit", "1"),
        ({"subscribed": Y, "p": P}, "campaign", "1"),
        ({"toxic": Y, "p": P}, "general", "1"),
    ],
)
def test_the_trade_and_its_event_are_guessed_from_the_names(columns, trade, event):
    plan = Study.read(pd.DataFrame(columns), yes=True).plan
    assert (plan.trade, plan.event) == (trade, event)


def test_an_offer_earns_only_from_the_leavers_that_it_keeps(visit):
    visitor = visit().upload(csv_source(churned=Y, p=P)).go("decide")
    visitor.set("A customer’s value", "800").set("Cost of an offer", "40")
    assert visitor.study.payoff is None
    offered = flagged_by(visitor.set("Leavers an offer keeps (%)", "25"))
    leavers, wasted = (offered & (Y == 1)).sum(), (offered & (Y == 0)).sum()
    profit = leavers * (0.25 * 800 - 40) - wasted * 40
    assert f"Customers kept 0 {leavers * 0.25:,.0f} " in visitor.text
    assert f"Offers wasted 0 {wasted:,} +{wasted:,} Profit 0 {profit:,.0f} " in visitor.text
    same = Study.from_predictions(Y, P).evaluate(payoff={"tp": 160, "fp": -40})
    assert visitor.study.plan.threshold == same.threshold


def test_fraud_leads_with_value_alerts_a_day_and_the_false_positive_rate(visit):
    visitor = visit().upload(csv_source(fraud=Y, p=P, amount=AMOUNT, date=DAYS)).go("decide")
    visitor.set("Share of a fraud that is lost (%)", "80").set("Cost of a false alarm", "5")
    blocked = flagged_by(visitor.set("False-positive rate, at most (%)", "3"))
    value, alarms = AMOUNT[blocked & (Y == 1)].sum(), blocked[Y == 0]
    assert 0.02 < alarms.mean() < 0.03
    for row in (
        f"Value caught 0 {value:,.0f}",
        f"Alerts a day 0 {blocked.sum() / 30:.1f}",
        f"False-positive rate 0% {alarms.mean():.1%}",
        f"Profit 0 {0.8 * value - 5 * alarms.sum():,.0f}",
    ):
        assert row in visitor.text
    a_day = flagged_by(visitor.set("Alerts a day, at most", "4")).reshape(30, 100).sum(axis=1)
    assert np.sort(a_day)[-2] == 4


def test_the_value_caught_is_handed_over_only_where_the_profit_shows_it():
    study = Study.read(pd.DataFrame({"fraud": Y, "p": P, "amount": AMOUNT}))
    by_amount, lone = FraudTerms(1, 5, True), np.sort(P[Y == 1])[-1]
    cases = (None, 0.3), (FraudTerms(90, 5), 0.3), (by_amount, lone), (by_amount, 0.3)
    for (terms, cutoff), is_told in zip(cases, (False, False, False, True), strict=True):
        result = changed(study, money=terms).evaluate(threshold=cutoff)
        on_screen, in_files = (
            "Value caught" in answer_section(result, disclosed=one).grids[0].frame().to_string()
            for one in (False, True)
        )
        assert (on_screen, in_files) == (True, is_told)


def test_screening_needs_no_money_and_gives_predictive_values_at_both_prevalences(visit):
    visitor = visit().upload(csv_source(disease=Y, risk=P)).go("decide")
    visitor.set("Sensitivity, at least (%)", "90").set("Your prevalence (%)", "2")
    referred = flagged_by(visitor)
    sensitivity, specificity = referred[Y == 1].mean(), (~referred[Y == 0]).mean()
    assert 0.9 < sensitivity < 0.95

    def by_bayes(rate):
        found, missed = rate * sensitivity, rate * (1 - sensitivity)
        cleared, needless = (1 - rate) * specificity, (1 - rate) * (1 - specificity)
        return found / (found + needless), cleared / (cleared + missed)

    for name, own, yours in zip(("PPV", "NPV"), by_bayes(Y.mean()), by_bayes(0.02), strict=True):
        assert re.search(rf"{name} {own:.1%} \S+ to \S+ {yours:.1%} ", visitor.text)
    assert not re.search("(?i)profit|money|earn|youden", visitor.text)


def test_a_found_cases_worth_is_a_payoff_whose_profit_is_the_net_benefit(visit):
    visitor = visit().upload(csv_source(disease=Y, risk=P)).go("decide")
    assert "must be over 0" in visitor.set(WORTH, "0").text
    referred = flagged_by(visitor.set(WORTH, "4"))
    same = Study.from_predictions(Y, P).evaluate(payoff={"tp": 4, "fp": -1})
    assert visitor.study.plan.threshold == same.threshold
    net = (referred & (Y == 1)).sum() - (referred & (Y == 0)).sum() / 4
    plot = answer_section(visitor.study.evaluate()).charts[0].draw()
    line, mark = (next(x for x in plot.series if x.mark == kind) for kind in ("line", "points"))
    assert (mark.x, mark.y) == ([0.2], [approx(net / 3000)])
    assert line.y == approx(decision_curve(same.study.sweep, line.x)["net_benefit"].tolist())
    assert not re.search("(?i)profit|money|earn", visitor.text)


@pytest.mark.parametrize("made_for", [0.05, None])
def test_at_the_users_prevalence_the_curve_reads_scores_as_risks_there(made_for):
    """Scores that suit the file have their odds moved by Bayes' rule, and others stay."""
    y, p = calibrated(1, 60_000)
    factor = 0.05 / 0.95 / (y.mean() / (1 - y.mean()))
    scores = p * factor / (p * factor + 1 - p) if made_for else p
    study = Study.read(pd.DataFrame({"disease": y, "risk": scores}), prevalence=0.05)
    found = study.evaluate(threshold=0.1).screening.odds_factor
    assert found == approx(1 if made_for else factor, rel=0.02)


def test_one_click_changes_the_trade_and_loses_no_figure(visit):
    visitor = visit().upload(csv_source(subscribed=Y, p=P)).go("decide")
    campaign = visitor.set("Cost of a contact", "5").set("Margin on a sale", "50").study.plan
    visitor.set("Trade", "retention")
    assert (visitor.widget("Cost of an offer").value, visitor.study.payoff) == ("", None)
    visitor.set("Cost of an offer", "7").set("Trade", "campaign")
    assert visitor.study.plan.money == campaign.money
    assert visitor.set("Trade", "retention").widget("Cost of an offer").value == "7"


def test_money_by_the_cell_does_not_say_which_outcome_is_the_default():
    study = Study.open(read_predictions(pd.DataFrame({"y": 1 - Y, "p": 1 - P})))
    assert edited(study, set_term("general", "tp", 5), set_trade("credit")).plan.event == "0"


def test_a_figure_typed_in_one_unit_is_never_read_in_another():
    study = Study.open(read_predictions(pd.DataFrame({"fraud": Y, "p": P, "amount": AMOUNT})))
    waiting = edited(study, set_term("fraud", "loss", 0.8)).plan
    no_amounts = Study.read(pd.DataFrame({"fraud": Y, "p": P})).under(waiting)
    assert edited(no_amounts, set_term("fraud", "cost", 5)).plan.money is None
    priced = changed(study, money=FraudTerms(0.5, 5, True), review=Review(5, 0.9, 0.1))
    fixed = edited(priced, set_loss_by_amount(False)).plan.money
    assert fixed == FraudTerms(approx(AMOUNT[Y == 1].mean() / 2, rel=0.05), 5)
    assert edited(priced, set_trade("screening")).plan.review == Review(0, 0.9, 0.1)


def test_alerts_a_day_are_not_those_of_a_sample_of_each_day():
    frame = pd.DataFrame({"fraud": Y, "p": P, "date": DAYS, "part": np.resize([*"aab"], 3000)})
    result = Study.read(frame, prove_on="part=b").evaluate(threshold=0.3)
    assert result.versus.leads == ["tp", "flagged", "fp", "fpr"]


@pytest.mark.parametrize(
    ("sample", "break_even"), [(CHURN, 50 / 180), (FRAUD, 15 / (15 + 150)), (SCREENING, 0.1)]
)
def test_a_sample_opens_near_the_cutoff_that_its_terms_imply_and_can_be_handed_over(
    sample, break_even
):
    study = changed(sample_study(sample), today=pin("", sample.plan.model, 0.5))
    assert Study.read(sample.path).plan.trade == sample.plan.trade
    assert (study.plan.threshold, study.data_findings) == (approx(break_even, rel=0.35), [])
    handed = Handover(study, study.evaluate().decision)
    assert all(len(one.write(handed)) > 5000 for one in FORMATS.values() if not one.is_rule)


def test_the_rows_that_change_are_named_and_can_be_downloaded(visit):
    notes = [f"<b>note</b> {place}" for place in range(3000)]
    visitor = visit().upload(csv_source(default=Y, pd=P, note=notes)).go("decide")
    visitor.set("Today’s cutoff", "0.3").set("Current cutoff", "0.2").open("moves")
    moved = (P >= 0.2) & (P < 0.3)
    says = f"decline {moved.sum()} applicants that you approve today: {Y[moved].sum()} defaults"
    assert says in visitor.text
    rows = pd.read_csv(io.BytesIO(visitor.download("Download these rows").data))
    assert rows["pd"].tolist() == sorted(P[moved])
    assert rows["note"][0] in visitor.text


def test_screening_says_what_referring_everyone_would_give(visit):
    visitor = visit().upload(csv_source(disease=Y, risk=P)).go("decide").set(WORTH, "20")
    everyone = float(f"{Y.sum() - (1 - Y).sum() / 20:.2g}")
    assert f"“refer everyone” gives about {everyone:.0f} true cases" in visitor.text
    assert "refer everyone" not in visitor.set(WORTH, "2").text


def test_any_trades_table_has_what_is_limited_and_a_loss_to_a_broken_rule_says_so():
    study = Study.read(pd.DataFrame({"toxic": Y, "p": P, "date": DAYS}))
    limits = ["flagged<=4/day", "fpr<=5%"]
    answer = answer_section(study.evaluate(require=limits, payoff={"tp": 9, "fp": -1}, today=0.1))
    rows = answer.grids[0].frame().set_index("figure")["today"]
    assert rows["Flagged a day"] == f"{(P >= 0.1).sum() / 30:.1f}"
    assert rows["False-positive rate"] == f"{(P[Y == 0] >= 0.1).mean():.1%}"
    assert answer.conclusion.endswith("less than today, whose rule breaks a limit.")
