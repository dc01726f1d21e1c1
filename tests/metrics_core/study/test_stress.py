"""Today and Proposed if the event were some times as common, and where their money runs out."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

from metrics_core import InputError, Study
from metrics_core.money import CampaignTerms
from tests.books import BOOKS, Book
from tests.support import calibrated

TODAY, TIGHTER = 0.4505, 0.1205
FACTORS = [0.5, 1.25, 3, 20]
"""At 3 the declined run out of good loans, and at 20 every zone does."""
PAYOFF = {"fn": -300, "tn": 100}


def stressed(book, today=TODAY, **asked):
    return book.study().evaluate(today={book.today_model: book.cutoff(today)}, **asked)


@pytest.mark.parametrize("book", BOOKS, ids=str)
def test_the_profits_under_stress(book):
    result = stressed(book, stress=FACTORS)
    content = result.to_dict()
    for place, factor in enumerate(FACTORS):

        def expected(rows, factor=factor):
            rules = book.proposed(rows), book.today(rows, TODAY)
            return approx([book.profit(rows, zones, factor) for zones in rules])

        found = result.versus.under(factor)
        assert [found.profit, found.other_profit] == expected(book.rows())
        parts = {"choose": content} | ({"prove": content["holdout"]} if book.held_out else {})
        for part, keys in parts.items():
            one = keys["stress"][place]
            assert one["factor"] == factor
            assert [one["profit"], one["today_profit"]] == expected(book.unscaled.rows(part))


def test_a_lender_with_fixed_prices_follows_the_formula():
    study = Study.from_predictions(*calibrated(0, 2000))
    content = study.evaluate(payoff=PAYOFF, stress=1.5).to_dict()
    (found,), counts = content["stress"], content["counts"]
    profit = -300 * 1.5 * counts["fn"] + 100 * (counts["tn"] - 0.5 * counts["fn"])
    assert (found["profit"], found["today_profit"]) == (approx(profit), None)


def test_policy_takes_a_stress_too():
    book = Book(lender=True)
    content = book.study().policy(by="channel", today=TODAY, stress=[1, 2]).to_dict()
    rows, (now, later) = book.rows(), content["stress"]
    assert now["profit"] == approx(content["money"]["profit"])
    assert later["today_profit"] == approx(book.profit(rows, book.today(rows, TODAY), 2))


@pytest.mark.parametrize("book", [one for one in BOOKS if one.today_model == "new"], ids=str)
def test_the_exact_best_cutoff_under_stress_is_the_best_of_all(book):
    rows, versus = book.rows("choose"), stressed(book, exact=True).versus
    rules = [book.today(rows, risk) for risk in (*np.unique(rows["new"]), math.inf)]
    for factor in (0.5, 1.25, 3):
        scores, cutoff = book.cutoff(rows["new"]), versus.under(factor).best.point.threshold
        zones = np.where((scores >= cutoff) != book.points, "decline", "approve")
        most = max(book.profit(rows, one, factor) for one in rules)
        assert book.profit(rows, zones, factor) == approx(most)


def test_the_steady_cutoff_under_stress_is_that_of_the_dearer_default():
    study = Study.from_predictions(*calibrated(1, 5000))
    result = study.evaluate(payoff=PAYOFF, stress=[1, 1.5])
    dearer = study.evaluate(payoff={"fn": -300 * 1.5 - 100 * 0.5, "tn": 100})
    found = [one["threshold"] for one in result.to_dict()["stress"]]
    assert found == [result.threshold, dearer.threshold]


def test_a_limit_holds_under_the_stress_or_there_is_no_cutoff():
    bad, risk = calibrated(1, 5000)
    study = Study.from_predictions(bad, risk)
    limits = ["false_omission_rate<=12%", "passed_share>=10%"]
    result = study.evaluate(payoff=PAYOFF, require=limits, exact=True, stress=[1.5, 10])
    mild, severe = (one["threshold"] for one in result.to_dict()["stress"])
    assert (1.5 * bad[risk < mild].mean() <= 0.12, severe) == (True, None)


def root(figure):
    """The first as defaults rise or, failing that, as they fall."""
    for factors in (np.linspace(1, 20, 77), np.linspace(1, 0, 21)):
        if other := [k for k in factors if figure(k) * figure(1) < 0]:
            return brentq(figure, 1, other[0])
    return math.nan


@pytest.mark.parametrize("today", [TODAY, TIGHTER])
@pytest.mark.parametrize("book", BOOKS, ids=str)
def test_the_three_break_evens(book, today):
    rows, found = book.rows(), stressed(book, today).versus.break_evens
    old, new = book.today(rows, today), book.proposed(rows)
    newly = (old == "decline") & (new == "approve")

    def gain(factor, among=slice(None)):
        after, before = (book.profit(rows[among], zones[among], factor) for zones in (new, old))
        return after - before

    among_the_newly_passed = math.nan
    if gain(1) > 0 and newly.any():
        among_the_newly_passed = root(lambda k: gain(1) + gain(k, newly) - gain(1, newly))
    expected = root(lambda k: book.profit(rows, new, k)), root(gain), among_the_newly_passed
    assert (found.profit, found.gain, found.newly_passed) == approx(expected, rel=2e-3, nan_ok=True)


@pytest.mark.parametrize("sale_is_positive", [True, False])
def test_a_campaign_fears_fewer_sales(sale_is_positive):
    sale, chance = calibrated(0, 2000)
    study = Study.from_predictions(sale, chance, positive=int(sale_is_positive), yes=True)
    study = study.with_choices(trade="campaign", event="1", money=CampaignTerms(2, 10))
    versus, contacted = study.evaluate(threshold=0.25).versus, chance >= 0.25
    revenue, cost = 10 * sale[contacted].sum(), 2 * contacted.sum()
    assert max(versus.factors) < 1
    assert versus.under(0.5).profit == approx(revenue / 2 - cost)
    assert versus.break_evens.profit == approx(cost / revenue)


def test_the_factors_are_kept_once_each_and_saved_with_the_decision():
    result = stressed(Book(lender=True), stress=np.array([2, 1.5, 2]))
    assert result.decision.plan.stress == result.versus.factors == (2, 1.5)


@pytest.mark.parametrize(
    ("stress", "payoff", "says"),
    [
        *((factor, PAYOFF, "over 0 and at most 20") for factor in (0, -1, 150, math.nan, math.inf)),
        (list(range(1, 10)), PAYOFF, "at most 8"),
        ("1.25,1.5", PAYOFF, "list of numbers"),
        ([1.5, None], PAYOFF, "list of numbers"),
        (1.5, None, "worked out in money"),
    ],
)
def test_a_stress_that_cannot_be_used_is_refused(stress, payoff, says):
    study = Study.from_predictions(*calibrated(0, 200))
    for ask in (study.evaluate, study.policy):
        with pytest.raises(InputError, match=says):
            ask(payoff=payoff, stress=stress)
