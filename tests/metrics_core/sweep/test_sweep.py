import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from metrics_core import InputError, Sweep, choose, gains_curve, lift_curve, pr_curve, roc_curve
from metrics_core.choice import youden_cutoff
from metrics_core.numeric import complement, from_percent, shortest_between
from metrics_core.sweep import (
    cutoff_findings,
    histogram,
    private_stops,
    sample_findings,
    score_findings,
    slider_stops,
    spread_cutoffs,
)
from tests.support import Rows, calibrated, delong_variance, outranks, rows

sweep_of = Sweep.from_predictions


def test_everyone_called_repaid():
    point = sweep_of(["repaid"] * 980 + ["default"] * 20, [1] * 1000, "repaid").at(0.5)
    assert [*point.counts] == [980, 20, 0, 0]
    assert (point.accuracy, point.specificity) == (0.98, 0)


def test_the_cutoff_itself_is_on_the_high_side():
    sweep = sweep_of([1, 0, 1, 0], [0.51, 0.41, 0.9, 0.1])
    assert [sweep.at(t).flagged for t in (0.5, 0.4, 0.41)] == [2, 3, 3]


def test_three_against_three():
    sweep = sweep_of([1, 1, 1, 0, 0, 0], [0.9, 0.6, 0.4, 0.6, 0.3, 0.1])
    found = sweep.ranking
    figures = [found.roc_auc, found.roc_auc_variance, found.average_precision, found.ks, found.gini]
    assert figures == approx([5 / 6, 1 / 27, 29 / 36, 2 / 3, 2 / 3])
    assert (sweep.at(0.6).tp, sweep.at(0.6).fp) == (2, 1)
    assert 0.95 < found.auc.high < 1


def test_average_precision_is_not_a_trapezoid():
    sweep = sweep_of([1] + [0] * 9, [0.5] * 10)
    assert (sweep.roc_auc, sweep.average_precision) == approx((0.5, 0.1))


def test_ties_in_every_row_order():
    for order in itertools.permutations([(1, 0.7), (1, 0.7), (0, 0.7), (0, 0.2)]):
        sweep = sweep_of(*zip(*order, strict=True))
        assert (sweep.roc_auc, sweep.average_precision) == approx((0.75, 2 / 3))


def test_a_bad_ranking_is_not_flipped():
    assert sweep_of([1, 1, 0, 0], [0.1, 0.6, 0.4, 0.9]).roc_auc == 0.25


def test_undefined_is_not_zero():
    point = sweep_of([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4]).at(0.5)
    assert point.recall == 0
    assert math.isnan(point.precision)
    assert point.why_undefined("precision") == "nobody is flagged"
    assert math.isnan(sweep_of([1, 1], [0.4, 1]).roc_auc)


@pytest.mark.parametrize(("rate", "precision"), [(0.3, 0.60), (0.0015, 0.0052)])
def test_restating_moves_precision_and_not_roc(rate, precision):
    sweep = sweep_of([1, 1, 0, 0], [1, 0, 1, 0], sample_count=[70, 30, 20, 80]).restate(rate)
    point = sweep.at(0.5)
    assert (point.recall, point.fpr, sweep.total) == approx((0.7, 0.2, 200))
    assert point.precision == approx(precision, abs=5e-5)


@given(rows())
def test_every_split_matches_brute_force(data):
    sweep = data.sweep
    assert sweep.last_split == len(data.cutoffs) - 1
    for split, cutoff in enumerate(data.cutoffs):
        expected = approx(data.cells(cutoff))
        assert [*sweep.at(cutoff).counts] == expected
        assert [*sweep.at(sweep.cutoff(split)).counts] == expected
        assert [cell[split] for cell in sweep.splits().cells] == expected


@given(rows())
def test_ranking_and_curves_match_scikit_learn(data):
    sweep, given_ = (
        data.sweep,
        {"y_true": data.y, "y_score": data.oriented, "sample_weight": data.mass},
    )
    fpr, tpr, _ = sk.roc_curve(**given_, drop_intermediate=False)
    precision, recall, _ = sk.precision_recall_curve(**given_)
    assert sweep.roc_auc == approx(sk.roc_auc_score(**given_))
    assert sweep.average_precision == approx(sk.average_precision_score(**given_))
    assert sweep.ranking.ks == approx(np.abs(tpr - fpr).max())
    assert roc_curve(sweep)[["fpr", "recall"]].to_numpy() == approx(np.c_[fpr, tpr])
    assert pr_curve(sweep)["precision"].to_numpy()[1:] == approx(precision[-2::-1])
    share = tpr * sweep.event_rate + fpr * (1 - sweep.event_rate)
    assert gains_curve(sweep)["flagged_share"].to_numpy() == approx(share)
    assert lift_curve(sweep)["lift"].to_numpy()[1:] == approx(recall[-2::-1] / share[1:])


@given(rows(weights=False))
def test_delong_matches_its_quadratic_definition(data):
    y, s = (np.repeat(column, data.mass.astype(int)) for column in (data.y, data.oriented))
    expected = delong_variance(outranks(s[y == 1], s[y == 0]))
    assert data.sweep.ranking.roc_auc_variance == approx(expected, abs=1e-12)


@given(rows(counts=False))
def test_weighted_auc_has_the_linearised_variance_of_its_placements(data):
    classes = data.y == 1, data.y == 0
    pairs = outranks(*(data.oriented[own] for own in classes))
    weights = [data.mass[own] for own in classes]
    expected = 0
    for w, other, table in zip(weights, weights[::-1], (pairs, pairs.T), strict=True):
        placed = table @ other / other.sum()
        size = w.sum() ** 2 / (w @ w)
        spread = w**2 @ (placed - np.average(placed, weights=w)) ** 2 / w.sum() ** 2
        expected += spread * size / (size - 1)
    assert data.sweep.ranking.roc_auc_variance == approx(expected, abs=1e-12)


def test_a_perfect_ranking_of_few_cases_is_not_certain():
    y = np.repeat([0, 1], 10)
    perfect, one_wrong = (
        sweep_of(y, [*range(9), s, *range(10, 20)]).ranking.auc for s in (9, 10.5)
    )
    assert one_wrong.low < perfect.low < 0.95 < perfect.high == 1


def test_scan_covers_every_chunk():
    sweep = sweep_of(*calibrated(0, 70_000))
    assert (sweep.scan(lambda p: p.cells.tp + p.cells.fp) == np.arange(70_001)).all()


def test_float32_meets_its_own_decimal():
    sweep = sweep_of([1, 0], np.array([0.7, 0.69999], dtype=np.float32))
    assert (sweep.at(0.7).flagged, sweep.cutoff(1)) == (1, 0.7)


def test_conversions_give_the_decimal_a_person_would_write():
    hundredths = np.array([float(f"{n}e-2") for n in range(101)])
    for dtype in (np.float64, np.float32):
        assert (complement(hundredths.astype(dtype)) == hundredths[::-1].astype(dtype)).all()
    tenths = np.array([float(f"{n}e-1") for n in range(1001)])
    assert from_percent(tenths).tolist() == [float(f"{n}e-3") for n in range(1001)]


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.41, 0.51, 0.5),
        (0.4, 0.5, 0.5),
        (0.11, 0.19, 0.15),
        (585, 600, 600),
        (-3, 2, 0),
        (-0.52, -0.45, -0.5),
    ],
)
def test_shortest_decimal(low, high, expected):
    assert shortest_between(np.float64(low), np.float64(high)) == expected


@given(st.floats(-1e300, 1e300), st.integers(1, 3))
def test_a_decimal_is_found_between_neighbouring_floats(low, steps):
    high = math.nextafter(low, math.inf)
    for _ in range(steps - 1):
        high = math.nextafter(high, math.inf)
    assert low < shortest_between(np.float64(low), np.float64(high)) <= high


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"y_true": [0, 1, 2]}, "one other"),
        ({"y_true": ["a", "b", "a"]}, "positive class"),
        ({"y_true": [0, 1, None]}, "missing"),
        ({"y_true": pd.Series([0, 1, None], dtype="Int64")}, "missing"),
        ({"y_true": [0, 1]}, "Expected 3"),
        ({"y_score": [0.1, np.nan, 0.3]}, "finite"),
        ({"y_score": ["a", "b", "c"]}, "numbers"),
        ({"y_score": [[0.1, 0.9]] * 3}, "one column"),
        ({"sample_weight": [1, -1, 1]}, "weight"),
        ({"sample_weight": [0, 0, 0]}, "above zero"),
        ({"sample_count": [1, 1.5, 1]}, "whole"),
        ({"direction": "up"}, "direction"),
    ],
)
def test_bad_input_is_refused(arguments, says):
    with pytest.raises(InputError, match=says):
        sweep_of(**({"y_true": [0, 1, 1], "y_score": [0.1, 0.2, 0.3]} | arguments))


def test_zero_weight_drops_the_row_and_its_score():
    sweep = sweep_of([0, 1, 1], [0.1, 0.2, 7], sample_weight=[1, 1, 0])
    assert (sweep.distinct.tolist(), sweep.is_probability) == ([0.1, 0.2], True)


def codes(findings):
    return [finding.code for finding in findings]


def test_findings_about_scores():
    y, p = calibrated(0, 2000)
    assert codes(score_findings(sweep_of(y, p)) + sample_findings(sweep_of(y, p))) == []
    assert codes(score_findings(sweep_of(y, -p))) == ["direction_looks_reversed"]
    assert codes(score_findings(sweep_of(y, y + p))) == ["too_good"]
    assert codes(score_findings(sweep_of(y, p[::-1]))) == ["no_better_than_chance"]
    assert codes(sample_findings(sweep_of(y[:50], p[:50]))) == ["few_events"]
    assert codes(score_findings(sweep_of([1, 1, 0, 0], [0.1, 0.6, 0.4, 0.9]))) == []


def test_the_trap_is_accuracy_near_its_baseline_and_not_merely_under_it():
    sweep = sweep_of(*calibrated(0, 5000, 1, 30))
    for one in (sweep, sweep.swapped()):
        assert codes(cutoff_findings(one, one.at(0.5))) == ["accuracy_trap"]
        assert one.at(0.04).accuracy < one.baseline_accuracy
        assert codes(cutoff_findings(one, one.at(0.04))) == []


@pytest.mark.parametrize(
    "make",
    [
        lambda r: r.beta(2, 5, 20_000),
        lambda r: np.append(r.beta(1, 600, 19_800), r.random(200)),
        lambda r: r.normal(600, 70, 20_000).round().clip(300, 850),
        lambda r: np.append(r.normal(0, 1, 19_999), 1e6),
        lambda r: r.random(20_000).astype(np.float32),
    ],
    ids=["probabilities", "fraud", "points", "outlier", "float32"],
)
def test_stops_follow_the_scores(make):
    random = np.random.default_rng(0)
    sweep = sweep_of(random.integers(0, 2, 20_000), make(random))
    stops = slider_stops(sweep)
    share = sweep.at_each(stops).value("flagged_share")
    assert 400 < len(stops) < 1700
    assert (share[0], share[-1]) == (1, 0)
    assert np.abs(np.diff(share)).max() < 0.02
    assert all(float(f"{stop:.6g}") == stop for stop in stops)
    bars = histogram(sweep, stops)
    assert (bars.positives.sum(), bars.negatives.sum()) == approx((1, 1))


def test_private_stops_lie_ten_cases_apart():
    data = Rows(*calibrated(0, 600))
    stops = private_stops(data.sweep, slider_stops(data.sweep), 0.2137)
    assert 0.2137 in stops
    assert len(stops) > 30
    assert np.abs(np.diff([data.flagged(t).sum() for t in stops])).min() >= 10


@pytest.mark.parametrize(("light", "cases"), [(1, 2 / 8), (10, 2)])
def test_a_class_may_have_an_unseen_heavy_case_unless_weights_go_by_outcome(light, cases):
    sweep = Sweep.from_predictions([1, 1, 0, 0], [4, 3, 2, 1], sample_weight=[1, 1, light, 10])
    assert sweep.ranking.cases[0] == cases


@given(rows(), st.sampled_from([np.float32, np.float64]), st.sampled_from([None, 0.1]))
def test_the_starting_cutoff_flags_fewest_of_those_with_the_best_youden(data, kind, rate):
    data.s = data.s.astype(kind)
    sweep = data.sweep if rate is None else data.sweep.restate(rate)
    cells = np.array([data.cells(t) for t in data.cutoffs]).T
    j = (cells[0] / (cells[0] + cells[2]) - cells[1] / (cells[1] + cells[3])).round(10)
    start = youden_cutoff(sweep)
    assert (data.flagged(start) == data.flagged(data.cutoffs[j.argmax()])).all()
    assert start == choose(sweep).point.threshold


@pytest.mark.parametrize("distinct", [1, 40, 100, 101, 700, 50_000])
def test_a_sample_of_the_scores_is_all_of_them_or_enough(distinct):
    random = np.random.default_rng(distinct)
    s = np.append(np.arange(distinct), np.zeros(20_000)) / distinct
    sample = sweep_of(random.random(len(s)) < 0.1, s, True).scores.sample(200)
    assert set(sample) <= set(s) and (np.diff(sample) > 0).all()
    assert len(sample) == distinct if distinct <= 200 else 100 < len(sample) < 400
    assert sample[-1] > 0.9 * s.max() or distinct == 1


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("distinct", [30, 3000])
def test_spread_cutoffs_run_from_nobody_to_everyone_and_no_two_flag_alike(direction, distinct):
    s = np.arange(6000) % distinct
    sweep = sweep_of(np.arange(6000) % 7 == 0, s, True, direction)
    flagged = sorted(sweep.at(t).flagged for t in spread_cutoffs(sweep, 100))
    assert (flagged[0], flagged[-1], len(set(flagged))) == (0, 6000, len(flagged))
    assert len(flagged) == 31 if distinct == 30 else 80 < len(flagged) <= 102
