import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import beta
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from metrics_core import InputError, calibrate, suggested_edges, tier_table
from metrics_core.analysis import (
    Offer,
    brier_score,
    checked_edges,
    cross_validated,
    equal_edges,
    fit_mapping,
    price_tiers,
    unclear_neighbours,
)
from metrics_core.money import CreditTerms
from metrics_core.study.probabilities import calibration_of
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


@given(rows())
def test_scores_and_their_decomposition_match_scikit_learn(data):
    found, by = calibrate(data.sweep), {"sample_weight": data.mass}
    p = data.s if data.direction == "higher" else 1 - data.s
    fitted = IsotonicRegression().fit(p, data.y, **by).predict(p).clip(0, 1)
    assert found.brier == approx(sk.brier_score_loss(data.y, p, **by))
    assert found.log_loss == approx(sk.log_loss(data.y, p, **by))
    assert found.miscalibration == approx(
        found.brier - sk.brier_score_loss(data.y, fitted, **by), abs=1e-9
    )
    assert found.brier == approx(found.miscalibration - found.discrimination + found.uncertainty)
    assert found.clipped == approx(data.mass[p == 1 - data.y].sum())


def test_worked_values():
    assert brier_score(Rows(np.array([1, 1]), np.array([0.4, 1])).sweep) == approx(0.18)
    (tier,) = tier_table(
        Rows(np.array([1, 0]), np.array([0.1, 0.1]), count=np.array([36, 365])).sweep, []
    )
    assert (
        tier.jeffreys_p
        == approx(0.748739, abs=1e-6)
        == approx(beta.cdf(0.1, 36.5, 365.5), abs=1e-6)
    )


@pytest.mark.parametrize("n", [500, 30_000])
def test_slope_and_intercept_match_a_fit_on_the_rows(n):
    y, p = calibrated(0, n)
    s = expit(0.5 + 1.7 * logit(p)).clip(1e-5)
    model = LogisticRegression(C=np.inf, tol=1e-10).fit(logit(s)[:, None], y)
    found = calibrate(Rows(y, s).sweep)
    assert (found.intercept, found.slope) == approx(
        (model.intercept_[0], model.coef_[0, 0]), abs=1e-4
    )


def test_the_alarm_is_rare_when_calibrated_and_catches_halved_or_doubled_risk():
    def verdicts(factor, files):
        samples = (calibrated(seed, 2000, 2, 18) for seed in range(files))
        return [calibrate(Rows(y, (p * factor).clip(0, 1)).sweep) for y, p in samples]

    assert np.mean([one.is_off for one in verdicts(1, 300)]) <= 0.06
    assert {one.verdict for one in verdicts(0.5, 20)} == {"understated"}
    assert {one.verdict for one in verdicts(2, 20)} == {"overstated"}


def test_errors_that_cancel_in_total_are_found_along_the_scale():
    y, p = calibrated(0, 20_000, 4, 4)
    found = calibrate(Rows(y, expit(2 * logit(p))).sweep)
    assert found.verdict == "consistent"
    assert [light for light, _ in found.zones] == ["understated", "overstated"]


def test_the_band_holds_a_calibrated_curve_and_not_a_wrong_one():
    y, p = calibrated(0, 20_000)

    def inside(s):
        found = calibrate(Rows(y, s).sweep)
        curve = np.interp(
            found.band["predicted"], found.curve["predicted"], found.curve["observed"]
        )
        return np.mean((found.band["low"] <= curve) & (curve <= found.band["high"]))

    assert inside(p) > 0.8 > 0.2 > inside(p / 2)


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


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_recalibration_mends_probabilities_and_turns_points_into_them(method):
    y, p = calibrated(0, 8000)
    for data in (Rows(y, expit(logit(p) + 1.5)), Rows(y, 500 - 40 * logit(p), "lower")):
        assert np.abs(fit_mapping(data.sweep, method)(data.s) - p).mean() < 0.015
        after = cross_validated(data.sweep, method)
        assert (after.total, after.positives) == (8000, y.sum())
        assert brier_score(after) == approx(sk.brier_score_loss(y, p), abs=1e-3)


def test_a_recalibration_is_judged_on_held_out_rows():
    y, _ = calibrated(0, 300)
    study = recalibrated(study_of(y=y, score=np.random.default_rng(1).random(300)), "isotonic")
    assert list(study.data.models) == ["score", "score (recalibrated, isotonic)"]
    assert calibrate(study.sweep).miscalibration == approx(0, abs=1e-9)
    assert calibration_of(study).miscalibration > 1e-3
