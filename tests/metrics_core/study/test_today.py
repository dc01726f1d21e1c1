"""Proposed against today's rule, against acting on nobody, and against other models."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from metrics_core import InputError, Study
from metrics_core.choice import Cutoffs, Pin, Policy
from metrics_core.money import CampaignTerms
from tests.books import BOOKS, LENDER, Book, loans
from tests.support import calibrated

TODAY = 0.4505
PAYOFF = {"fn": -300, "tn": 100}


def beside_today(book):
    return book.study().evaluate(today={book.today_model: book.cutoff(TODAY)})


def profits(book, rows):
    """Today's, then Proposed's."""
    rules = book.today(rows, TODAY), book.proposed(rows)
    return [rows["mass"] @ book.pay(rows, zones) for zones in rules]


@pytest.mark.parametrize("book", BOOKS, ids=str)
def test_each_profit_is_the_sum_over_the_rows_and_the_gain_their_difference(book):
    result, rows = beside_today(book), book.rows()
    old, new = profits(book, rows)
    versus = result.versus
    assert versus.figures("profit") == approx((old, new, new - old))
    assert (result.gain.value, versus.total) == approx((new - old, rows["mass"].sum()))
    assert (versus.is_today, versus.is_held_out) == (True, book.held_out)
    assert versus.is_partial == (book.today_model == "old")


@pytest.mark.parametrize("book", BOOKS, ids=str)
def test_the_json_has_today_and_the_gain_as_each_part_s_own_totals(book):
    content, own = beside_today(book).to_dict(), book.unscaled
    parts = {"choose": content} | ({"prove": content["holdout"]} if book.held_out else {})
    for part, found in parts.items():
        rows = own.rows(part)
        zones, (old, new) = own.today(rows, TODAY), profits(own, rows)
        cells = [
            rows["mass"][(zones == zone) & (rows["default"] == bad)].sum()
            for zone in ("decline", "approve")
            for bad in (1, 0)
        ]
        counts = [found["today"]["counts"][cell] for cell in ("tp", "fp", "fn", "tn")]
        assert counts == approx(cells[::-1] if book.repaid_is_positive else cells)
        assert found["today"]["threshold"] == book.cutoff(TODAY)
        assert found["today"]["money"]["profit"] == approx(old)
        assert found["money"]["gain"] == approx(new - old)
        assert found["money"]["gain_ci"][0] < new - old < found["money"]["gain_ci"][1]


@pytest.mark.parametrize("book", BOOKS, ids=str)
def test_on_a_large_file_the_interval_is_the_normal_paired_one(book, monkeypatch):
    monkeypatch.setattr(Book, "frame", loans(2, 20_000))
    rows = book.rows()
    gains = book.pay(rows, book.proposed(rows)) - book.pay(rows, book.today(rows, TODAY))
    strata = rows["default"] if book.prevalence else np.zeros(len(rows))
    variance = 0
    for own in (strata == 0, strata == 1):
        mass, gain = rows["mass"][own], gains[own]
        spread = gain - (mass @ gain / mass.sum() if own.any() else 0)
        variance += ((mass * spread) ** 2 / rows["cases"][own]).sum()
    found, half = beside_today(book).gain, 1.96 * math.sqrt(variance)
    assert (found.value - found.low, found.high - found.value) == approx((half, half), rel=0.05)


def test_a_balanced_sample_of_a_rare_event_is_not_given_the_noise_of_its_heavy_class():
    """An unseen event would weigh what the other events do."""
    bad, risk = calibrated(3, 4000, 2, 2)
    study = Study.from_predictions(bad, risk, prevalence=0.01, yes=True)
    gain = study.evaluate(threshold=0.5, payoff={"fn": -100, "tn": 1}, today=0.7).gain
    moved, variance = (risk >= 0.5) & (risk < 0.7), 0
    for own, share, pay in ((bad == 1, 0.01, 100), (bad == 0, 0.99, 1)):
        variance += (4000 * share * pay) ** 2 * moved[own].var() / own.sum()
    assert gain.high - gain.value == approx(1.96 * math.sqrt(variance), rel=0.02)


@pytest.mark.parametrize("larger", [1, 5])
def test_a_few_small_losses_are_given_the_noise_of_those_that_might_have_been(larger):
    """Of the loans between the cutoffs the three defaults are small, and elsewhere they are not."""
    risk = np.repeat([0.1, 0.5, 0.9], 300)
    bad = np.concatenate([np.zeros(300), np.arange(300) < 3, np.ones(300)]).astype(int)
    amount = np.resize([10, 10, 10, 1000], 900) * np.where(bad, larger, 1)
    study = Study.from_predictions(bad, risk, amount=amount, yes=True)
    gain = study.evaluate(threshold=0.7, payoff_per_amount={"fn": -1}, today=0.3).gain
    assert gain.value == -30 * larger
    assert -3000 * larger < gain.low < -1000 * larger


def test_policy_gives_today_and_the_gain_of_the_rule_that_it_found():
    book = Book(weight=True)
    review = {"cost": 12, "catch": 0.8, "false_alarm": 0.15}
    content = book.study().policy(by="channel", review=review, today=TODAY).to_dict()
    rows, rules = book.rows(), {rule["segment"]: rule for rule in content["rules"]}

    def zone(risk, channel):
        rule = rules.get(channel, rules[None])
        if rule["threshold"] is not None and risk >= rule["threshold"]:
            return "decline"
        reviews = rule["review_threshold"] is not None and risk >= rule["review_threshold"]
        return "review" if reviews else "approve"

    new = rows["mass"] @ book.pay(rows, list(map(zone, rows["new"], rows["channel"])))
    old, money = profits(book, rows)[0], content["money"]
    assert content["today"]["money"]["profit"] == approx(old)
    assert (money["profit"], money["gain"]) == approx((new, new - old))


@pytest.mark.parametrize("book", [Book(), Book(lender=True, repaid_is_positive=True)], ids=str)
def test_without_today_the_gain_is_over_declining_nobody(book):
    result, rows = book.study().evaluate(), book.rows()
    gains = book.pay(rows, book.proposed(rows)) - book.pay(rows, ["approve"] * len(rows))
    content = result.to_dict()
    assert (content["money"]["gain"], "today" in content) == (approx(gains.sum()), False)


def test_a_campaign_s_gain_over_nobody_is_its_profit():
    study = Study.from_predictions(*calibrated(0, 500)).with_choices(money=CampaignTerms(2, 10))
    result = study.evaluate(threshold=0.2)
    assert result.gain.value == approx(result.profit.value)


@pytest.mark.parametrize("volume", [None, 777])
def test_a_rule_that_treats_every_case_alike_gains_exactly_nothing(volume):
    """Groups are summed in another order, which rounds otherwise."""
    study = Book(lender=True, weight=True, prevalence=0.13, volume=volume).study()
    for cutoff in (0.2, 0.25, 0.3, 0.35):
        same = Policy(Cutoffs(cutoff), "channel", (("web", Cutoffs(cutoff)),))
        versus = study.with_policy(same).evaluate(today=cutoff).versus
        assert (versus.gain.value, versus.gain.sign, versus.is_same) == (0, 0, True)
        assert versus.figures("profit")[2] == versus.under(1.5).gain == 0
        assert math.isnan(versus.break_evens.gain)


def test_the_same_counts_of_other_cases_are_not_the_same_rule():
    scores = {"a": [0.9, 0.1, 0.2, 0.3] * 20, "b": [0.1, 0.9, 0.2, 0.3] * 20}
    study = Study.from_predictions([1, 1, 0, 0] * 20, scores, amount=[5, 4, 1, 1] * 20, yes=True)
    result = study.evaluate(threshold=0.5, payoff_per_amount={"fn": -1}, today={"b": 0.5})
    assert (result.gain.value, result.versus.is_same) == (20, False)


@pytest.mark.parametrize("book", [one for one in BOOKS if one.today_model == "new"], ids=str)
def test_declining_everyone_earns_a_lender_exactly_nothing(book):
    study = replace(book, lender=True).study()
    everyone = Policy.at(book.cutoff(-math.inf))
    kept = study.with_choices(pinned=(Pin("Shut", "new", everyone),))
    # With such a loss it is the recommendation too, and the better rule without a model.
    ruinous = study.with_choices(money=replace(LENDER, margin=0.0001, loss=1), stress=(2.0,))
    for result in (
        kept.evaluate(today=everyone.cutoffs.threshold),
        study.with_policy(everyone).evaluate(),
        ruinous.evaluate(),
    ):
        shut = [one for one in result.options if one.pin.policy == everyone]
        assert shut and {one.profit.value for one in shut} == {0}
    result = study.with_policy(everyone).evaluate()
    money, promised = result.to_dict()["money"], result.decision.promise.figures["profit"]
    assert (money["profit"], money["profit_corrected"], promised.value) == (0, 0, 0)


def test_it_earns_nothing_as_the_file_s_own_peak_too():
    """Resamples of so few good loans find a cutoff that seems to pay."""
    random = np.random.default_rng(3)
    risk = random.uniform(0.22, 0.6, 400)
    bad = (random.random(400) < risk) | (risk <= np.sort(risk)[2])
    study = Study.from_predictions(bad.astype(int), risk, direction="higher", yes=True)
    result = study.evaluate(payoff={"fn": -400, "tn": 100}, exact=True)
    money, promised = result.to_dict()["money"], result.decision.promise.figures["profit"]
    assert result.point.passed == 0
    assert (money["profit"], money["profit_corrected"], promised.value) == (0, 0, 0)
    assert result.profit_optimism == 0


@pytest.mark.parametrize(
    ("today", "says"),
    [
        ("0.3", "takes a cutoff"),
        ([0.3], "takes a cutoff"),
        ({}, "takes a cutoff"),
        ({"new": 0.3, "old": 0.3}, "takes a cutoff"),
        ({"new": None}, "takes a cutoff"),
        (math.nan, "must be a number"),
        (30, "runs from 0 to 1"),
        ({"newest": 0.3}, "no model “newest”"),
        ({"old": 0.3}, "too few of the same rows"),
    ],
)
def test_a_today_that_cannot_be_used_is_refused(today, says):
    frame = loans(1)
    frame.loc[:299, "new"] = frame.loc[300:, "old"] = np.nan
    study = Study.read(frame, score=["new", "old"], yes=True)
    for ask in (study.evaluate, study.policy):
        with pytest.raises(InputError, match=says):
            ask(payoff=PAYOFF, today=today)


# Another model


def rivals(**options):
    """The first is blurred. "good" is the true risk, which held-out rows may turn round."""
    random = np.random.default_rng(5)
    bad, risk = calibrated(5, 4000, 1, 3)
    blurred = [(risk + random.normal(0, 0.4, 4000)).clip(0, 1) for _ in range(2)]
    frame = loans(5, 4000).assign(default=bad, new=blurred[0], twin=blurred[1], good=risk)
    frame["fickle"] = np.where(frame["part"] == "prove", random.permutation(risk), risk)
    plain = {"label": "default", "direction": "higher", "weight": "", "count": "", "yes": True}
    return frame, Study.read(frame, **plain, **options)


def test_the_model_that_earns_more_is_named_with_its_gain_at_its_own_cutoff():
    frame, study = rivals(score=["new", "twin", "good"])
    result = study.evaluate(payoff=PAYOFF)
    own = rivals(score="good")[1].evaluate(payoff=PAYOFF).threshold
    pay = np.where(frame["default"], PAYOFF["fn"], PAYOFF["tn"])
    gain = pay[frame["good"] < own].sum() - pay[frame["new"] < result.threshold].sum()
    better = result.better_model
    assert (better.study.plan.model, better.study.plan.threshold) == ("good", own)
    assert better.gain.value == approx(gain)


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({"score": ["twin", "new"]}, {"payoff": PAYOFF}),
        ({"score": ["new", "twin"]}, {"payoff": PAYOFF, "threshold": 0.99}),
        ({"score": ["good", "new"]}, {"payoff": PAYOFF}),
        ({"score": ["new", "good"]}, {}),
        ({"score": ["new", "good"]}, {"payoff": PAYOFF, "require": "roc_auc<=0.7"}),
        ({"score": ["new", "fickle"], "prove_on": "part=prove"}, {"payoff": PAYOFF}),
    ],
    ids=["as good", "a poor cutoff", "worse", "no money", "breaks a limit", "loses held out"],
)
def test_no_other_is(options, asked):
    assert rivals(**options)[1].evaluate(**asked).better_model is None
