"""The interval of one estimate over another, as the Segments page gives for approval rates."""

import math

import numpy as np
from pytest import approx
from scipy.stats import binomtest

from metrics_core.numeric import Estimate


def rate(events, cases):
    return Estimate(events / cases, *binomtest(events, cases).proportion_ci(method="wilson"))


def test_each_end_pairs_the_top_with_the_opposite_end_of_the_bottom():
    # In logs the top reaches 3 down and 5 up, and the bottom 12 down and 4 up: 3-4-5 and 5-12-13.
    top = Estimate(6, 6 * math.exp(-0.3), 6 * math.exp(0.5))
    bottom = Estimate(2, 2 * math.exp(-1.2), 2 * math.exp(0.4))
    ratio = top.over(bottom)
    assert (ratio.value, *ratio.interval) == approx((3, 3 * math.exp(-0.5), 3 * math.exp(1.3)))


def test_in_large_samples_it_is_the_usual_interval_of_a_relative_risk():
    error = math.sqrt(1 / 3000 - 1 / 10_000 + 1 / 2500 - 1 / 5000)
    ends = 0.6 * np.exp([-1.96 * error, 1.96 * error])
    assert rate(3000, 10_000).over(rate(2500, 5000)).interval == approx(ends, rel=1e-3)


def test_nothing_over_something_starts_at_zero_and_reaches_above_it():
    ratio = rate(0, 20).over(rate(500, 1000))
    assert (ratio.value, ratio.low) == (0, 0)
    assert ratio.high == approx(rate(0, 20).high / 0.5, rel=0.05)


def test_something_over_nothing_is_undefined():
    assert math.isnan(rate(5, 20).over(rate(0, 20)).value)
