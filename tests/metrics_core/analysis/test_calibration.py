import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import beta, binom
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from metrics_core import Sweep, calibrate, tier_table
from metrics_core.analysis import (
    brier_score,
    cross_validated,
    fit_mapping,
)
from metrics_core.analysis.calibration import IsotonicMapping
from tests.support import Rows, calibrated, rows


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


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_recalibration_mends_probabilities_and_turns_points_into_them(method):
    y, p = calibrated(0, 8000)
    for data in (Rows(y, expit(logit(p) + 1.5)), Rows(y, 500 - 40 * logit(p), "lower")):
        assert np.abs(fit_mapping(data.sweep, method)(data.s) - p).mean() < 0.015
        after = cross_validated(data.sweep, method)
        assert (after.total, after.positives) == (8000, y.sum())
        assert brier_score(after) == approx(sk.brier_score_loss(y, p), abs=1e-3)


def test_where_scores_lie_far_apart_the_band_is_the_binomial_95_percent_range():
    p, cases = np.arange(1, 10) / 10, 10_000
    counts = np.round([*p * cases, *(1 - p) * cases])
    band = calibrate(Sweep.from_predictions([1] * 9 + [0] * 9, [*p, *p], sample_count=counts)).band
    low, high = np.divide(binom.interval(0.95, cases, band["predicted"]), cases)
    assert np.mean((band["high"] - band["low"]) / (high - low)) == approx(1, abs=0.08)


def test_a_score_on_an_edge_takes_the_step_above_it():
    mapping = IsotonicMapping((0.3, 0.7), (0.1, 0.4, 0.9))
    for dtype in (np.float32, np.float64):
        assert mapping(np.array([0.29, 0.3, 0.69, 0.7], dtype)).tolist() == [0.1, 0.4, 0.4, 0.9]
