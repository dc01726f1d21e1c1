"""The interval of a sum of money."""

import numpy as np
from pytest import approx

from metrics_core.money import CreditTerms, estimate
from tests.support import Rows, calibrated

LOANS = CreditTerms(margin=0.15, loss=0.6).payoff()


def test_many_cases_give_the_normal_interval():
    data = Rows(*calibrated(0, 5000), amount=np.linspace(1, 900, 5000))
    pay = data.pay(0.2, LOANS)
    half = 1.959964 * pay.std() * np.sqrt(len(pay))
    found = estimate(data.sweep.at(0.2).points, "profit", LOANS)
    assert found.interval == approx((pay.sum() - half, pay.sum() + half))


def test_a_book_that_has_seen_no_default_may_still_have_one():
    data = Rows(np.repeat([0, 1], [50, 5]), np.repeat([0.1, 0.9], [50, 5]), amount=np.full(55, 1e3))
    found = estimate(data.sweep.at(0.5).points, "profit", LOANS)
    assert found.value == approx(7500)
    assert found.low < 7500 - 2 * 750
    assert found.high - found.value < found.value - found.low
    scaled = estimate(data.sweep.scaled_to(5500).at(0.5).points, "profit", LOANS)
    assert scaled.interval == approx(100 * np.array(found.interval))


def test_lending_to_nobody_is_certain():
    data = Rows(*calibrated(0, 50), amount=np.linspace(1, 900, 50))
    assert estimate(data.sweep.at(0).points, "profit", LOANS).interval == (0, 0)
