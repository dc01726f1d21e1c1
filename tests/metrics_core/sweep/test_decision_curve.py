import numpy as np
import pytest
from hypothesis import given
from pytest import approx

from metrics_core import InputError, Sweep, decision_curve
from tests.support import calibrated, rows

RISKS = [0.5, 0, 0.05, 0.95, 0.2]


@given(rows())
def test_net_benefit_is_that_of_the_definition_in_the_order_given(some):
    some.direction = "higher"
    curve = decision_curve(some.sweep, RISKS)
    assert curve.columns.tolist() == ["threshold", "net_benefit", "flag_everyone"]
    for t, (threshold, own, everyone) in zip(RISKS, curve.to_numpy(), strict=True):
        (tp, fp, fn, tn), n, odds = some.cells(t), some.mass.sum(), t / (1 - t)
        assert (threshold, own) == (t, approx(tp / n - fp / n * odds))
        assert everyone == approx((tp + fn) / n - (fp + tn) / n * odds)


def test_a_restated_sweep_gives_the_curve_at_that_prevalence():
    y, p = calibrated(0, 500)
    recall, fpr = ((p[y == outcome] >= 0.2).mean() for outcome in (1, 0))
    curve = decision_curve(Sweep.from_predictions(y, p).restate(0.03), 0.2)
    assert curve["net_benefit"].item() == approx(0.03 * recall - 0.97 * fpr / 4)


@pytest.mark.parametrize(
    ("scores", "direction", "thresholds", "says"),
    [
        ([700, 500], "higher", [0.1], "needs probabilities"),
        ([0.1, 0.9], "lower", [0.1], "needs probabilities"),
        ([0.9, 0.1], "higher", [0.1, 1], "under 1, not 1"),
        ([0.9, 0.1], "higher", [np.nan], "under 1, not nan"),
    ],
)
def test_what_has_no_net_benefit_is_refused(scores, direction, thresholds, says):
    with pytest.raises(InputError, match=says):
        decision_curve(Sweep.from_predictions([1, 0], scores, direction=direction), thresholds)
