"""Decide's one answer: how Proposed follows, what is said of it, and what stands beside it."""

import io
import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import binomtest

from cutoff_app.projects.plan_edits import pin_policy, set_cutoff, unpin
from cutoff_app.views.decide import answer_section, headline, limit_notes
from metrics_core import InputError, Study
from metrics_core.intake import Source
from metrics_core.wording import Nouns, typed_factors
from tests.dated import year
from tests.support import ROOT, calibrated, changed, csv_source, edited, study_of

Y, P = calibrated(4, 6000)
P = P.round(4)
BOOK = csv_source("book.csv", default=Y, pd=P)
MARGIN, LOSS, TODAY = "Margin on a repaid loan (%)", "Loss on a default (%)", "Today’s cutoff"


def profit(cutoff, margin=1500, loss=6000, times=1):
    defaults, repaid = (((cutoff > P) & (outcome == Y)).sum() for outcome in (1, 0))
    return round(-loss * times * defaults + margin * (repaid - (times - 1) * defaults))


def written(money, sign=""):
    return f"{money:{sign},}".replace("-", "−")


@pytest.fixture
def lender(visit):
    return visit().upload(BOOK).go("decide").set(MARGIN, "15").set(LOSS, "60").set(TODAY, "0.35")


def recommended(margin, loss):
    return Study.from_predictions(Y, P).evaluate(payoff={"fn": -loss, "tn": margin}).threshold


def test_the_line_its_gain_and_the_downturn_take_three_numbers_and_one_click(lender):
    cutoff = lender.widget("Current cutoff").value
    gain = profit(float(cutoff)) - profit(0.35)
    about, shares = float(f"{gain:.2g}"), [100 * np.mean(at > P) for at in (float(cutoff), 0.35)]
    assert f"Decline at {cutoff} or more: about {about:,.0f} more than today." in lender.text
    assert "approve {:.0f} in 100 (today {:.0f})".format(*shares) in lender.text
    assert "times the defaults" not in lender.text
    lender.open("stress")
    for times in (1.25, 1.5, 2):
        old, new = profit(0.35, times=times), profit(float(cutoff), times=times)
        row = f"{times} times the defaults {written(old)} {written(new)} {written(new - old, '+')}"
        assert row in lender.text


def test_no_answer_rests_on_a_figure_that_was_never_typed(visit):
    visitor = visit().upload(BOOK).go("decide").set(LOSS, "50")
    assert (visitor.study.payoff, visitor.widget(LOSS).value) == (None, "50")
    assert "not 300%" in visitor.set(MARGIN, "300").text
    terms = visitor.set(LOSS, "40").set(MARGIN, "20").study.plan.money
    assert (terms.margin, terms.loss) == (0.2, 0.4)


def test_a_share_under_one_is_asked_about(lender):
    assert "15% or 0.15%?" in lender.set(MARGIN, "0.15").text
    assert lender.study.plan.money.margin == 0.15
    assert lender.set(MARGIN, "0.5%").study.plan.money.margin == 0.005
    assert lender.widget(MARGIN).value == "0.5%"


def test_what_is_refused_under_more_is_said_on_the_page(lender):
    assert "“lots” was not used." in lender.set("Volume", "lots").text
    assert "was not used" not in lender.set("Volume", "500").set(MARGIN, "lots").text


def test_proposed_follows_until_it_is_moved_and_can_go_back(lender):
    first = lender.study.plan.threshold
    assert first == recommended(1500, 6000)
    again = type(lender)(project=lender.visit.session.head.id).go("decide")
    assert again.set(LOSS, "30").study.plan.threshold == recommended(1500, 3000) != first
    again.set("Current cutoff", "0.1").set(LOSS, "60")
    assert again.study.plan.threshold == 0.1
    assert f"would add about {float(f'{profit(first) - profit(0.1):.2g}'):,.0f}." in again.text
    assert again.click("Use the recommendation").study.plan.threshold == first
    assert again.set(LOSS, "30").study.plan.threshold == recommended(1500, 3000)
    assert again.click("Undo").study.plan.threshold == first


def test_a_saved_decisions_cutoff_never_moves_by_itself(lender, visit):
    saved = lender.go("hand_over").download("Save the decision").data
    again = visit().upload(BOOK, Source("d.json", saved)).go("decide").set(LOSS, "30")
    assert again.study.plan.threshold == lender.study.plan.threshold


@pytest.mark.parametrize("version", [1, 2])
def test_nor_does_that_of_an_earlier_release(visit, version):
    saved = ROOT / "tests" / "decisions" / f"version-{version}.json"
    visitor = visit().upload(saved).go("decide")
    policy = visitor.study.plan.policy
    assert visitor.set(LOSS, "20").study.plan.policy == policy


def test_swapping_the_classes_changes_nothing_in_the_answer(lender):
    before = answer_section(lender.study.evaluate())
    after = answer_section(lender.set("Positive class", "0").study.evaluate())
    assert (after.conclusion, after.sentences[0]) == (before.conclusion, before.sentences[0])
    assert after.grids[0].frame().equals(before.grids[0].frame())


def test_a_model_that_earns_more_is_one_click_away_and_today_stays_on_its_own(visit):
    visitor = visit(sample="credit", model="logistic").go("decide").set(TODAY, "0.3")
    before = visitor.study.evaluate().profit.value
    name, said = re.search(r"“(\w+)” would earn about NT\$([\d.]+)M more", visitor.text).groups()
    result = visitor.click(f"Use “{name}”").study.evaluate()
    assert float(f"{result.profit.value - before:.2g}") == float(said) * 1e6
    assert ("0.30 on “logistic”" in visitor.text, "would earn" in visitor.text) == (True, False)


def test_today_on_another_scale(visit):
    points = (600 - 60 * np.log(P / (1 - P))).round()
    visitor = visit().upload(csv_source(default=Y, pd=P, score=points)).click("Yes, go on")
    visitor.go("decide").set("Model", "pd")
    assert "cannot be 620" in visitor.set(TODAY, "620").text
    visitor.set("Today’s model", "score").set(TODAY, "640")
    assert f"Approved {(points >= 640).sum():,}" in visitor.text


def test_the_stress_is_saved_and_handed_over(lender):
    lender.open("stress").set("Your own factors", "+10%, 3x").go("hand_over")
    assert json.loads(lender.download("Save the decision").data)["plan"]["stress"] == [1.1, 3]
    book = openpyxl.load_workbook(io.BytesIO(lender.download("Download the workbook").data))
    earned = [row[2] for row in book["If defaults rise"].values][1:-2]
    cutoff = lender.study.plan.threshold
    assert earned == pytest.approx([profit(cutoff, times=times) for times in (1, 1.1, 3)], abs=1)


def test_a_share_with_no_sign_is_not_taken_for_a_factor():
    with pytest.raises(InputError, match="“25%” mean a rise or a fall"):
        typed_factors("1.5, 25%")


def test_a_stress_that_would_give_a_few_amounts_away_is_not_handed_over():
    study = Study.from_predictions(Y, P, amount=100 + np.arange(6000))
    asked = {"payoff_per_amount": {"fn": -0.6, "tn": 0.15}, "threshold": 0.2}
    assert 0 < Y[(P >= 0.2) & (P < 0.2005)].sum() < 10
    shown = [study.evaluate(**asked, today=today).may_show_stress for today in (0.3, 0.2005)]
    assert shown == [True, False]


def test_the_nearest_cutoff_can_be_adopted(lender):
    kept = lender.study.plan.threshold
    lender.set("Approval rate, at least (%)", "50").set("Defaults stopped, at least (%)", "99")
    assert ("No cutoff gives" in lender.text, lender.study.plan.threshold) == (True, kept)
    (table,) = (one["html"] for one in lender.open("other options").components if "html" in one)
    token = re.search(r'value="(\w+)"\s+aria-label="Adopt Nearest', table)[1]
    lender.visit.session.apply(lender.visit.controls[token].act(None))
    assert lender.study.plan.threshold == lender.study.recommendation.point.threshold != kept
    assert not lender.study.plan.follows


def test_a_band_has_its_list_keeps_to_the_daily_capacity_and_is_not_called_second_best(visit):
    rows = year(0, 6000, days=30).rename(columns={"y": "default"})
    visitor = visit().upload(Source("days.csv", rows.to_csv(index=False).encode())).go("decide")
    visitor.set(MARGIN, "15").set(LOSS, "60").open("band").set("Cost of a review", "20")
    visitor.set("Reviews a day, at most", "40").click("Adopt this band")
    (limit,) = visitor.study.plan.goal.limits
    listed = pd.read_csv(io.BytesIO(visitor.download("Download whom to review").data))
    cutoffs, scores = visitor.study.plan.policy.cutoffs, listed[visitor.study.plan.model]
    assert (limit.per, len(listed)) == ("day", visitor.study.point.reviewed)
    assert (listed["day"].value_counts() > 40).sum() <= 1
    assert len(listed) > 6000 / 10
    assert scores.between(cutoffs.review_threshold, cutoffs.threshold, "left").all()
    text = visitor.open("other options").text
    assert ("With one cutoff" in text, "Recommend" in text) == (True, False)


def test_each_kept_rule_has_one_name_of_its_own(lender):
    def keep(study, cutoff, name=""):
        return edited(study, set_cutoff("pd", cutoff), pin_policy("pd", name))

    study = keep(keep(lender.study, 0.1), 0.2)
    study = keep(edited(study, unpin("pd", study.plan.pinned[0].policy)), 0.3)
    study = keep(keep(keep(study, 0.4, "Board"), 0.4), 0.5, "Board")
    assert [pin.name for pin in study.plan.pinned] == ["Option 2", "Option 1", "Board", "Board (2)"]
    lender.open("other options").set("Name the proposed rule", "Mine").click("Keep it as an option")
    assert lender.text.count("Mine") == 1


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"trade": "campaign"}, "it wins 1 more sale than today"),
        ({"nouns": Nouns(events="frauds")}, "it catches 1 more of the frauds than today"),
    ],
)
def test_one_case_is_not_counted_in_the_plural(choices, said):
    study = changed(study_of(y=[1, 1, 0, 0], score=[0.9, 0.6, 0.4, 0.1]), **choices)
    assert said in headline(study.evaluate(threshold=0.5, today=0.7))


def test_a_limit_says_its_margin_or_how_often_it_would_hold():
    study, asked = study_of(y=Y, score=P), {"maximize": "recall", "require": "precision>=40%"}
    usual, exact = (study.evaluate(**asked, exact=exact) for exact in (False, True))
    here = Y[usual.threshold <= P].mean()
    assert limit_notes(usual)[-1].endswith(f"{here:.1%} here, so that 40.0% should hold.")
    assert limit_notes(exact)[-1].endswith("only about 5 times in 10.")


def test_a_limit_on_outcomes_sets_the_cutoff_at_its_edge_and_not_at_a_lucky_split():
    study, moved = study_of(y=Y, score=P), 0
    for floor in (0.74, 0.76, 0.78, 0.8, 0.82):
        result = study.evaluate(payoff={"fn": -600, "tn": 150}, require=f"recall>={floor}")
        one_fewer = Y[P[result.threshold <= P].min() < P].sum()
        low = binomtest(int(one_fewer), int(Y.sum())).proportion_ci(0.8, "wilson").low
        assert low < floor
        moved += result.threshold != recommended(150, 600)
    assert moved == 5


@pytest.mark.parametrize("today", [0.3, 6200])
def test_today_off_the_scale_of_points_is_refused_and_just_beyond_it_is_not(today):
    study = Study.from_predictions(Y, (700 - 200 * P).round(), direction="lower")
    with pytest.raises(InputError, match="Give it on that scale"):
        study.evaluate(threshold=660, today=today)
    assert study.evaluate(threshold=660, today=480).versus.outcomes[0].flagged == 0


def test_no_stress_moves_the_best_cutoff_where_one_side_always_wins():
    result = study_of(y=Y, score=P).evaluate(payoff={"fn": 10, "tn": 100}, stress=2)
    assert result.versus.under(2).best.point.flagged == 0


def test_the_recommendation_is_known_as_such_at_any_volume(lender):
    less = lender.study.evaluate().profit_optimism / 6000
    for volume in (7, 1234, 5555, 77_777, 1e6 + 1):
        result = changed(lender.study, volume=volume).following().evaluate()
        assert (result.recommended, result.profit_optimism / volume) == (None, pytest.approx(less))
