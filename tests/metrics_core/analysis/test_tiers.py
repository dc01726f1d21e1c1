import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import logit

from metrics_core import InputError, calibrate, suggested_edges, tier_table
from metrics_core.analysis import checked_edges, equal_edges, price_tiers, unclear_neighbours
from metrics_core.analysis.pricing import Offer
from metrics_core.money import CreditTerms
from tests.support import Rows, calibrated, recalibrated, rows, study_of


@given(rows(), st.sets(st.integers(0, 21), min_size=1, max_size=9))
def test_tiers_partition_the_rows_and_agree_with_the_sweep(data, twentieths):
    edges = sorted(n / 20 for n in twentieths)
    tiers = tier_table(data.sweep, edges)
    p = data.s if data.direction == "higher" else 1 - data.s
    for tier in tiers:
        inside = (tier.low <= data.s) & (data.s < tier.high)
        assert (tier.cases, tier.events) == approx(
            (data.mass[inside].sum(), (data.mass * data.y)[inside].sum())
        )
        expected = np.average(p[inside], weights=data.mass[inside]) if inside.any() else math.nan
        assert tier.predicted == approx(expected, nan_ok=True)
    for place, edge in enumerate(edges, start=1):
        flagged = tiers[place:] if data.direction == "higher" else tiers[:place]
        assert sum(tier.events for tier in flagged) == approx(data.sweep.at(edge).tp)


def test_a_light_is_grey_when_events_are_too_few():
    y, p = calibrated(0, 60, 1, 60)
    assert [tier.light() for tier in tier_table(Rows(y, p).sweep, [0.01, 0.9])] == ["too few"] * 3


@pytest.mark.parametrize("shape", [(2, 8), (1, 150)])
@pytest.mark.parametrize("points", [False, True])
def test_suggested_tiers_are_round_and_can_be_told_apart(shape, points):
    y, p = calibrated(0, 40_000, *shape)
    sweep = (Rows(y, (500 - 40 * logit(p)).round(), "lower") if points else Rows(y, p)).sweep
    edges = suggested_edges(sweep)
    assert 2 <= len(edges) <= 4
    assert all(float(f"{edge:.2g}") == edge for edge in edges)
    assert unclear_neighbours(sweep, tier_table(sweep, edges)) == []


def test_neighbours_out_of_order():
    sweep = Rows(
        np.array([1, 0] * 3),
        np.repeat([0.1, 0.2, 0.3], 2),
        count=np.array([30, 70, 10, 90, 11, 89]),
    ).sweep
    pairs = unclear_neighbours(sweep, tier_table(sweep, [0.15, 0.25]))
    assert [(pair.safer, pair.out_of_order) for pair in pairs] == [(0, True), (1, False)]


def test_edges():
    sweep = Rows(*calibrated(0, 1000)).sweep
    assert [tier.cases for tier in tier_table(sweep, equal_edges(sweep, 10))] == [100] * 10
    constant = Rows(np.array([0, 1, 1]), np.full(3, 0.5)).sweep
    assert equal_edges(constant, 4) == suggested_edges(constant) == ()
    assert checked_edges([0.1, 0.1, 0.2]) == (0.1, 0.2)
    for edges in ([0.2, 0.1], [], list(range(10))):
        with pytest.raises(InputError):
            checked_edges(edges)


def test_prices_by_hand():
    data = Rows(
        np.array([0, 1, 0, 1]), np.array([0.1, 0.3, 0.6, 0.6]), amount=np.array([300, 100, 50, 50])
    )
    offers = [Offer("A", 0, margin=0.2), Offer("B", 1, margin=0.9)]
    approved = np.array([100, 0]), np.array([300, 0])
    pricing = price_tiers(tier_table(data.sweep, [0.5]), offers, CreditTerms(0.1, 0.5), approved)
    lent, declined = pricing.prices
    assert (lent.exposure, lent.risk, lent.expected_loss) == approx((400, 0.15, 30))
    assert lent.break_even_margin == approx(0.15 * 0.5 / 0.85)
    assert (lent.lent, declined.lent, pricing.gain) == approx((400, 0, (0.2 - 0.1) * 300))


def test_a_recalibration_is_judged_on_held_out_rows():
    y, _ = calibrated(0, 300)
    study = recalibrated(study_of(y=y, score=np.random.default_rng(1).random(300)), "isotonic")
    assert list(study.data.models) == ["score", "score (recalibrated, isotonic)"]
    assert calibrate(study.sweep).miscalibration == approx(0, abs=1e-9)
    assert study.tiers().calibration.miscalibration > 1e-3
