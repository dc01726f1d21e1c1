"""Tiers on counts whose answers can be worked by hand."""

import pytest
from pytest import approx
from scipy.stats import beta, binom

from metrics_core import Sweep, tier_table


@pytest.mark.parametrize(
    ("direction", "gains"), [("higher", [1, 0.9, 0.6]), ("lower", [0.1, 0.4, 1])]
)
def test_the_gain_adds_up_from_the_riskiest_tier(direction, gains):
    y, points = [1, 1, 1, 0, 0, 0], [400, 500, 600] * 2
    sweep = Sweep.from_predictions(y, points, 1, direction, sample_count=[10, 30, 60, 50, 50, 50])
    assert [tier.gain for tier in tier_table(sweep, [450, 550])] == approx(gains)


@pytest.mark.parametrize(
    ("events", "light"),
    [(80, "overstated"), (83, "consistent"), (117, "consistent"), (120, "understated")],
)
def test_each_side_of_the_jeffreys_test_has_half_of_five_percent(events, light):
    sweep = Sweep.from_predictions([1, 0], [0.1, 0.1], sample_count=[events, 1000 - events])
    tier = tier_table(sweep, [0.5])[0]
    p = beta.cdf(0.1, events + 0.5, 1000 - events + 0.5)
    assert 0.01 < min(p, 1 - p) < 0.05
    assert (tier.jeffreys_p, tier.light()) == (approx(p), light)


@pytest.mark.parametrize("predicted", [0.013, 0.024, 0.987])
def test_a_tier_that_expects_few_events_has_the_exact_test(predicted):
    for events in {round(500 * predicted) + step for step in range(-5, 6)} | {0, 2, 13, 20, 500}:
        counts = [events, 500 - events]
        (tier,) = tier_table(
            Sweep.from_predictions([1, 0], [predicted] * 2, sample_count=counts), []
        )
        above, below = binom.sf(events - 1, 500, predicted), binom.cdf(events, 500, predicted)
        light = "understated" if above < 0.025 else "overstated" if below < 0.025 else "consistent"
        assert tier.light() == light
