import numpy as np
from pytest import approx
from scipy.stats import binom

from metrics_core import Sweep, calibrate
from metrics_core.analysis.recalibration import IsotonicMapping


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
