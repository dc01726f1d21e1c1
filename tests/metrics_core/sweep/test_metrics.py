"""Laws that every metric in the registry must obey."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest
from sklearn import metrics as sk

from metrics_core import METRICS, Cells, Sweep
from metrics_core.numeric import holm, wilson
from metrics_core.sweep import mirrored
from tests.support import Rows, calibrated, rows

cutoffs = st.integers(0, 21).map(lambda n: n / 20)


def figures(point):
    return [x for key in METRICS for x in (getattr(point, key), *point.estimate(key).interval)]


def same(expected):
    return approx(expected, nan_ok=True, abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_every_metric_matches_scikit_learn(seed):
    y, s = calibrated(seed, 300)
    w = np.random.default_rng(seed).random(300)
    flag, by = (s >= 0.2).astype(int), {"sample_weight": w}
    precision, recall = sk.precision_score(y, flag, **by), sk.recall_score(y, flag, **by)
    npv, specificity = (
        f(y, flag, pos_label=0, **by) for f in (sk.precision_score, sk.recall_score)
    )
    expected = {
        "accuracy": sk.accuracy_score(y, flag, **by),
        "precision": precision,
        "recall": recall,
        "specificity": specificity,
        "f1": sk.f1_score(y, flag, **by),
        "npv": npv,
        "fpr": 1 - specificity,
        "mcc": sk.matthews_corrcoef(y, flag, **by),
        "kappa": sk.cohen_kappa_score(y, flag, **by),
        "balanced_accuracy": sk.balanced_accuracy_score(y, flag, **by),
        "youden": sk.balanced_accuracy_score(y, flag, adjusted=True, **by),
        "lift": precision / np.average(y, weights=w),
        "flagged_share": np.average(flag, weights=w),
        "false_omission_rate": 1 - npv,
        "passed_share": np.average(1 - flag, weights=w),
        "fnr": 1 - recall,
        "false_discovery_rate": 1 - precision,
    }
    point = Rows(y, s, weight=w).sweep.at(0.2)
    assert {key: getattr(point, key) for key in METRICS} == approx(expected)
    unweighted = Rows(y, s).sweep.at(0.2)
    assert all(getattr(unweighted, key) != approx(expected[key], rel=1e-9) for key in METRICS)


@given(rows(), cutoffs)
def test_row_order_and_label_spelling_change_nothing(data, t):
    weight, count = (None if c is None else c[::-1] for c in (data.weight, data.count))
    words = np.where(data.y, "bad", "good")[::-1]
    other = Sweep.from_predictions(words, data.s[::-1], "bad", data.direction, weight, count)
    assert figures(other.at(t)) == same(figures(data.sweep.at(t)))


@given(rows(counts=False), cutoffs)
def test_counts_equal_repeated_rows_intervals_too(data, t):
    count = np.arange(len(data.y)) % 3 + 1
    weight = None if data.weight is None else np.repeat(data.weight, count)
    repeated = Rows(
        np.repeat(data.y, count), np.repeat(data.s, count), data.direction, weight
    ).sweep
    counted = replace(data, count=count).sweep
    assert figures(counted.at(t)) == same(figures(repeated.at(t)))
    assert counted.ranking.auc.interval == same(repeated.ranking.auc.interval)


@given(rows(), cutoffs)
def test_scaling_weights_or_volume_changes_no_rate_or_interval(data, t):
    heavier = replace(
        data, weight=8 * (np.ones(len(data.y)) if data.weight is None else data.weight)
    )
    for other in (heavier.sweep, data.sweep.scaled_to(data.sweep.total * 1024)):
        assert figures(other.at(t)) == same(figures(data.sweep.at(t)))


@given(rows(), cutoffs)
def test_swapping_class_and_direction_only_swaps_the_cells(data, t):
    point, swapped = data.sweep.at(t), data.sweep.swapped().at(t)
    assert [*swapped.counts] == [*point.counts][::-1]
    for key in set(METRICS) - {"f1", "lift"}:
        assert getattr(swapped, mirrored(key)) == same(getattr(point, key))


@given(rows(), cutoffs, st.booleans())
def test_a_value_lies_in_its_interval_and_bounds_or_has_a_reason(data, t, restated):
    point = (data.sweep.restate(0.05) if restated else data.sweep).at(t)
    for key, metric in METRICS.items():
        found = point.estimate(key)
        assert math.isnan(found.value) == bool(point.why_undefined(key))
        if not math.isnan(found.value):
            chain = [metric.bounds[0], found.low, found.value, found.high, metric.bounds[1]]
            assert (np.diff(chain) > -1e-9).all(), key


@pytest.mark.parametrize("key", [key for key, metric in METRICS.items() if metric.better])
def test_a_perfect_rule_is_better_than_a_poor_one(key):
    y = [1, 1, 1, 0, 0, 0]
    perfect, poor = (
        getattr(Sweep.from_predictions(y, s).at(0.5), key) for s in (y, [1, 0, 0, 1, 1, 0])
    )
    assert (perfect > poor) == (METRICS[key].better == "higher")


def test_wilson():
    assert wilson(0, 10) == approx((0, 0.2775), abs=5e-5)
    assert wilson(0.5, 100) == approx((0.4038, 0.5962), abs=5e-5)
    point = Sweep.from_predictions([1, 0, 1, 0], [1, 1, 0, 0], sample_count=[7, 5, 2, 30]).at(0.5)
    for key, hits, out_of in (("precision", 7, 12), ("recall", 7, 9), ("accuracy", 37, 44)):
        expected = binomtest(hits, out_of).proportion_ci(method="wilson")
        assert point.estimate(key).interval == approx(tuple(expected))


@given(rows())
def test_a_weighted_rate_has_wilsons_interval_on_the_linearised_size(data):
    count = np.ones(len(data.y)) if data.count is None else data.count
    weight = data.mass / count
    x = data.flagged(0.5) == data.y
    rate = np.average(x, weights=data.mass)
    variance = np.sum(count * weight**2 * (x - rate) ** 2) / data.mass.sum() ** 2
    kish = data.mass.sum() ** 2 / np.sum(count * weight**2)
    size = kish if x.all() or not x.any() else rate * (1 - rate) / variance
    assert data.sweep.at(0.5).estimate("accuracy").interval == approx(np.array(wilson(rate, size)))


@pytest.mark.parametrize("key", ["mcc", "kappa", "lift"])
def test_large_samples_give_the_width_of_the_delta_method(key):
    counts, weights = np.array([3e4, 9e5, 1e3, 2e5]), np.array([1, 1, 10, 10])
    sweep = Sweep.from_predictions([1, 0, 1, 0], [1, 1, 0, 0], 1, "higher", weights, counts)
    cells = counts * weights
    # What one more case of each cell would do.
    moves = METRICS[key].compute(Cells(*(cells + np.diag(weights)).T)) - getattr(sweep.at(1), key)
    found = sweep.at(1).estimate(key)
    assert found.high - found.low == approx(2 * 1.96 * math.sqrt(counts @ moves**2), rel=0.01)


def test_restated_intervals_cover_and_are_not_too_wide():
    random, covered = np.random.default_rng(0), []
    truth = 0.7 * 0.02 / (0.7 * 0.02 + 0.2 * 0.98)
    for tp, fp in random.binomial(500, [0.7, 0.2], (400, 2)):
        counts = [tp, 500 - tp, fp, 500 - fp]
        sweep = Sweep.from_predictions([1, 1, 0, 0], [1, 0, 1, 0], sample_count=counts)
        found = sweep.restate(0.02).at(0.5).estimate("precision")
        covered.append(found.low <= truth <= found.high)
    assert 0.92 < np.mean(covered) < 0.98


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("key", [key for key, metric in METRICS.items() if metric.as_ratio])
def test_a_metrics_ratio_of_sums_is_the_metric(key):
    shares = np.array([0.1, 0.25, 0.05, 0.6])
    top, bottom = METRICS[key].as_ratio(0.15, 0.85, 0.35)
    assert shares @ [*top] / (shares @ [*bottom]) == approx(METRICS[key].compute(Cells(*shares)))


def test_only_the_shares_on_each_side_need_no_outcomes():
    one, other = (Cells(*np.array(cells)) for cells in ([1, 4, 2, 8], [3, 2, 7, 3]))
    for key, metric in METRICS.items():
        assert metric.needs_outcomes == (metric.compute(one) != metric.compute(other)), key
