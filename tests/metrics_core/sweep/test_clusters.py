"""Intervals on repeated cases, against sums over each cluster that are written out plainly."""

import math
import pickle

import numpy as np
import pytest
from pytest import approx

from metrics_core import METRICS, Cells, Payoff, Sweep
from metrics_core.money import estimate, profit_error, zone
from metrics_core.numeric import design_effect, wilson
from metrics_core.sweep import CELLS, ClusterSums

RANDOM = np.random.default_rng(3)
ROWS, PATIENTS = 600, 50
ID = RANDOM.integers(0, PATIENTS, ROWS)
SCORE = (RANDOM.normal(size=PATIENTS)[ID] + RANDOM.normal(size=ROWS) / 2).round(1)
Y = RANDOM.logistic(size=PATIENTS)[ID] < SCORE
WEIGHT, AMOUNT = RANDOM.uniform(1, 3, PATIENTS)[ID], RANDOM.uniform(1, 9, PATIENTS)[ID]
COUNT = RANDOM.integers(1, 4, ROWS)
PAYOFF = Payoff(Cells(2, -1, 0, 0), Cells(0, 0, -0.6, 0.2))


def cells_of(flagged):
    return np.where(flagged, np.where(Y, "tp", "fp"), np.where(Y, "fn", "tn"))


def over_clusters(contributions):
    sums = [contributions[one == ID].sum() for one in np.unique(ID)]
    return np.var(sums, ddof=1) * len(sums)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("key", [key for key, metric in METRICS.items() if metric.out_of])
def test_a_rate_has_wilsons_interval_on_the_size_that_its_clusters_give(key, direction):
    sweep = Sweep.from_predictions(Y, SCORE, True, direction, WEIGHT, COUNT, cluster=ID)
    cutoffs, metric = [0.3, -0.5, 0.3, 0.8, 0.0, 0.1], METRICS[key]
    found = sweep.at_each(cutoffs).estimates(key)
    for cutoff, one in zip(cutoffs, found, strict=True):
        cell = cells_of((cutoff <= SCORE) == (direction == "higher"))
        mass, hit = WEIGHT * COUNT * np.isin(cell, metric.out_of), np.isin(cell, metric.part)
        rate = np.average(hit, weights=mass)
        variance = over_clusters(mass * (hit - rate) / mass.sum())
        # With under 30 effective cases on the rarer side, it leans to clusters that wholly agree.
        rarer = rate * (1 - rate) / variance * min(rate, 1 - rate)
        apart = (mass * WEIGHT) @ (hit - rate) ** 2 / mass.sum() ** 2
        agreeing = np.sum(np.bincount(ID, mass) ** 2) * PATIENTS / (PATIENTS - 1) / (mass @ WEIGHT)
        variance += 2 / (2 + rarer) * max(1 - rarer / 30, 0) * max(apart * agreeing - variance, 0)
        assert one.interval == approx([*map(float, wilson(rate, rate * (1 - rate) / variance))])
        assert one.interval == approx(sweep.at(cutoff).estimate(key).interval)


@pytest.mark.parametrize("restated", [False, True])
def test_the_error_of_a_profit_is_that_of_each_clusters_sum(restated):
    sweep = Sweep.from_predictions(Y, SCORE, True, sample_weight=WEIGHT, amount=AMOUNT, cluster=ID)
    sweep = (sweep.restate(0.1) if restated else sweep).scaled_to(5000)
    cell, weight = cells_of(SCORE >= 0.2), WEIGHT * np.where(Y, *sweep.scale)
    pay = np.array([PAYOFF.fixed[c] for c in cell]) + AMOUNT * [PAYOFF.per_amount[c] for c in cell]
    for stratum in (Y, ~Y) if restated else (Y | ~Y,):
        pay[stratum] -= np.average(pay[stratum], weights=weight[stratum])
    expected = math.sqrt(over_clusters(weight * pay))
    points, other_way = sweep.at(0.2).points, sweep.swapped().splits()
    assert profit_error(points, PAYOFF).item() == approx(expected)
    assert profit_error(points.swapped(), PAYOFF.swapped()).item() == approx(expected)
    split = int(sweep.swapped().split_of(0.2))
    assert profit_error(other_way.take(split), PAYOFF.swapped()).item() == approx(expected)
    assert profit_error(pickle.loads(pickle.dumps(points)), PAYOFF).item() == approx(expected)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_auc_has_obuchowskis_variance(direction):
    beats = (np.sign(SCORE[Y][:, None] - SCORE[~Y]) * (1 if direction == "higher" else -1) + 1) / 2
    auc, sums, variance = beats.mean(), [], 0
    for placements, ids in ((beats.mean(axis=1), ID[Y]), (beats.mean(axis=0), ID[~Y])):
        own = np.array([(placements - auc)[ids == one].sum() for one in range(PATIENTS)]) / len(ids)
        variance += len(set(ids)) / (len(set(ids)) - 1) * own @ own
        sums.append(own)
    variance += 2 * PATIENTS / (PATIENTS - 1) * sums[0] @ sums[1]
    labels = [f"p{one}" for one in ID]
    ranking = Sweep.from_predictions(Y, SCORE, True, direction, cluster=labels).ranking
    assert ranking.roc_auc_variance * ranking.design_effect == approx(variance)
    assert ranking.delong == Sweep.from_predictions(Y, SCORE, True, direction).ranking.auc


@pytest.mark.parametrize("cutoff", [0.2, -9.0, 2.0])
@pytest.mark.parametrize("key", [*METRICS, "profit", "passed"])
def test_copies_of_every_row_tell_no_more_than_the_rows(key, cutoff):
    once = Sweep.from_predictions(Y, SCORE, True, amount=AMOUNT)
    y, score, amount, row = (np.tile(x, 6) for x in (Y, SCORE, AMOUNT, np.arange(ROWS)))
    copied = Sweep.from_predictions(y, score, True, amount=amount, cluster=row).scaled_to(ROWS)
    found, expected = (estimate(one.at(cutoff).points, key, PAYOFF) for one in (copied, once))
    slack = 0.03 * np.nan_to_num(expected.high - expected.low) + 1e-9
    assert found.interval == approx(expected.interval, abs=slack, nan_ok=True)
    assert copied.ranking.auc.interval == approx(once.ranking.auc.interval)


def test_matrices_that_share_no_row_each_have_their_own_clusters():
    part, cell = RANDOM.integers(0, 3, ROWS), cells_of(SCORE >= 0.2)
    places = np.array([CELLS.index(one) for one in cell])
    sums = ClusterSums.of_rows(3, part, places, ID, COUNT, WEIGHT, AMOUNT)
    for at in range(3):
        y, score, weight, count, amount, ids = (
            x[part == at] for x in (Y, SCORE, WEIGHT, COUNT, AMOUNT, ID)
        )
        own = Sweep.from_predictions(
            y, score, True, "higher", weight, count, amount=amount, cluster=ids
        )
        points = own.at(0.2).points
        other = points.clustered(sums.take(at))
        assert profit_error(other, PAYOFF) == approx(profit_error(points, PAYOFF))
        rates = (zone(one, "passed").estimates("precision")[0] for one in (other, points))
        assert next(rates).interval == approx(next(rates).interval)


def test_the_design_effect_of_rows_is_by_label_and_never_under_one():
    each = Y - Y.mean()
    assert design_effect(each, ID) == approx(over_clusters(each) / (each @ each))
    twins, signs = np.array([0, 0, 1, 1, 0, 0, 1, 1, 5, 5]), np.array([1, 1, -1, -1, *[1, -1] * 3])
    by = np.array([0, 0, 0, 0, 1, 1, 1, 1, 2, 2])
    assert design_effect(signs, twins, by=by, size=4).tolist() == [4, 1, 2, 1]
