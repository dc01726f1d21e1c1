from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import quad
from scipy.stats import beta

from metrics_core import Cells, Goal, Limit, Payoff, Sweep, advise, choose
from metrics_core.choice import extend, sensitivity
from metrics_core.choice.advice import near_best
from metrics_core.intake import predictions_from
from metrics_core.money import CampaignTerms, CreditTerms, estimate, payoff_findings, profit_error
from metrics_core.study import Study, swapped_plan
from tests.support import Rows, calibrated, changed, rows, study_of

cells = st.builds(Cells, *[st.integers(-9, 9).map(float)] * 4)
payoffs = st.builds(Payoff, cells, cells)
CAMPAIGN = CampaignTerms(cost=20, margin=100)


def first_best(values):
    return int(np.flatnonzero(values >= np.nanmax(values) - 1e-9)[0])


@given(rows(), payoffs, st.sampled_from([0, 0.3, 0.8]))
def test_the_most_profitable_cutoff_equals_brute_force(data, payoff, floor):
    profits = np.array([data.pay(t, payoff) @ data.mass for t in data.cutoffs])
    recalls = np.array([tp / (tp + fn) for tp, _, fn, _ in map(data.cells, data.cutoffs)])
    best = first_best(np.where(recalls >= floor - 1e-12, profits, np.nan))
    choice = choose(data.sweep, Goal("profit", (Limit("recall", ">=", floor),)), payoff)
    assert choice.split == best
    assert data.cells(choice.point.threshold) == approx([*choice.point.counts])
    assert estimate(choice.point.points, "profit", payoff).value == approx(profits[best])
    assert choice.limits[0].cost == approx(profits.max() - profits[best])


@given(rows(), st.sampled_from([0.3, 0.5, 0.7]))
def test_limits_on_precision_are_scanned_not_bisected(data, floor):
    found = np.array([data.cells(t) for t in data.cutoffs[1:]])
    tp, fp, fn, _ = found.T
    allowed = tp / (tp + fp) >= floor - 1e-12
    choice = choose(data.sweep, Goal("f1", (Limit("precision", ">=", floor),)))
    assert choice.feasible == allowed.any()
    if allowed.any():
        assert choice.split == 1 + first_best(
            np.where(allowed, 2 * tp / (2 * tp + fp + fn), np.nan)
        )
    else:
        assert choice.point.precision == approx((tp / (tp + fp)).max())


def test_of_equally_good_splits_the_one_that_flags_fewest():
    sweep = Sweep.from_predictions([0, 1, 0, 0, 1], [0.1, 0.4, 0.6, 0.6, 0.9])
    point = choose(sweep, Goal("f1")).point
    assert (point.f1, point.flagged, point.threshold) == (approx(2 / 3), 1, 0.8)


def test_ties_leave_the_count_that_can_be_had():
    sweep = Sweep.from_predictions([1, 0, 1, 0, 0], [0.9, 0.5, 0.5, 0.5, 0.1])
    choice = choose(sweep, Goal("flagged", (Limit("flagged", "<=", 3),)))
    assert (choice.point.flagged, choice.limits[0].binds) == (1, True)


def test_only_the_tighter_limit_binds():
    limits = (Limit("flagged", "<=", 300), Limit("budget", "<=", 2000))
    choice = choose(Rows(*calibrated(0, 3000)).sweep, Goal("flagged", limits), CAMPAIGN.payoff())
    assert (choice.point.flagged, [report.binds for report in choice.limits]) == (
        100,
        [False, True],
    )


def test_a_limit_met_only_within_noise():
    sweep = Rows(*calibrated(0, 3000)).sweep
    limits = (Limit("false_omission_rate", "<=", 0.12), Limit("recall", ">=", 0.05))
    assert [r.within_noise for r in choose(sweep, Goal("passed", limits)).limits] == [True, False]


def test_the_safe_option_is_the_most_that_meets_the_limit_beyond_noise():
    sweep = Rows(*calibrated(0, 3000)).sweep
    advice = advise(sweep, Goal("passed", (Limit("false_omission_rate", "<=", 0.12),)))
    points = sweep.splits()
    most = (points.cells.fn + points.cells.tn)[
        points.interval("false_omission_rate")[1] <= 0.12
    ].max()
    assert advice.safe.passed == most < advice.choice.point.passed


@given(rows(weights=False, counts=False), payoffs)
def test_near_best_range_equals_its_definition(data, payoff):
    pay = np.array([data.pay(t, payoff) for t in data.cutoffs])
    best = first_best(pay.sum(axis=1))
    d = pay[best] - pay
    variance = np.maximum((d**2).sum(axis=1) - d.sum(axis=1) ** 2 / len(data.y), 0)
    moved = np.array([data.flagged(t) != data.flagged(data.cutoffs[best]) for t in data.cutoffs])
    for own in (data.y == 1, data.y == 0):
        gain = (pay[-1] - pay[0])[own]
        step = (gain**2).sum() / gain.sum() if gain.sum() else 0
        closing = np.maximum(step * np.sign(np.arange(len(d)) - best), 0)
        variance += (moved[:, own].sum(axis=1) < 5) * closing * d.sum(axis=1)
    error = np.sqrt(np.maximum(variance, 0))
    inside = np.flatnonzero(d.sum(axis=1) <= 1.645 * error + 1e-9)
    found = near_best(data.sweep, payoff)
    assert data.sweep.split_of([found.fewest, found.most]).tolist() == [inside[0], inside[-1]]
    assert found.shortfall == approx(d.sum(axis=1)[inside[0] : inside[-1] + 1].max())


@given(rows(weights=False), payoffs)
def test_profit_error_is_that_of_a_sum_and_scales_with_volume(data, payoff):
    pay = np.repeat(data.pay(0.5, payoff), data.mass.astype(int))
    error = pay.std() * np.sqrt(len(pay))
    for factor in (1, 100):
        points = data.sweep.scaled_to(len(pay) * factor).at(0.5).points
        assert profit_error(points, payoff) == approx(error * factor, rel=1e-6, abs=0.1)


def test_range_covers_the_true_best_and_correction_removes_half_the_bias():
    """The scores are true probabilities, so the best cutoff is cost / margin = 0.2."""
    n, payoff = 1000, CAMPAIGN.payoff()
    covered, raw, left = [], [], []

    def true_profit(t):
        return n * quad(lambda p: (100 * p - 20) * beta.pdf(p, 2, 8), t, 1)[0]

    for seed in range(200):
        sweep = Rows(*calibrated(seed, n)).sweep
        advice = advise(sweep, payoff=payoff)
        seen, at_truth = (
            estimate(sweep.at(t).points, "profit", payoff).value - true_profit(t)
            for t in (advice.choice.point.threshold, 0.2)
        )
        covered.append(advice.near_best.holds(0.2))
        raw.append(seen - at_truth)  # luck at a fixed cutoff averages zero; this steadies the mean
        left.append(raw[-1] - advice.optimism["profit"])
    assert np.mean(covered) >= 0.88
    assert abs(np.mean(left)) < np.mean(raw) / 2


def test_break_even_cutoffs():
    y, p = calibrated(0, 500)
    credit = CreditTerms(margin=0.15, loss=0.6).payoff()
    amount = np.linspace(1, 900, 500)
    assert advise(Rows(y, p).sweep, payoff=CAMPAIGN.payoff()).break_even == approx(0.2)
    assert advise(Rows(y, p, amount=amount).sweep, payoff=credit).break_even == approx(0.2)
    assert advise(Rows(y, 1 - p, "lower", amount=amount).sweep, payoff=credit).break_even == approx(
        0.8
    )
    assert np.isnan(advise(Rows(y, 600 * p, amount=amount).sweep, payoff=credit).break_even)


def test_a_declined_loan_pays_nothing():
    sweep = Rows(
        np.array([1, 0, 1, 0]), np.array([0.9, 0.8, 0.2, 0.1]), amount=np.array([1, 10, 100, 1000])
    ).sweep
    assert estimate(sweep.at(0.5).points, "profit", CreditTerms(0.1, 0.5).payoff()).value == 50


@pytest.mark.parametrize("side", ["flagged", "passed"])
def test_the_next_hundred(side):
    data, payoff = Rows(*calibrated(0, 2000)), CAMPAIGN.payoff()
    more = extend(data.sweep, 0.2, side, 100, payoff)
    moved = data.flagged(more.threshold) != data.flagged(0.2)
    assert (moved.sum(), more.cases, more.positives) == (100, 100, data.y[moved].sum())
    assert (more.threshold < 0.2) == (side == "flagged")
    assert more.profit.value == approx(
        (data.pay(more.threshold, payoff) - data.pay(0.2, payoff)).sum()
    )


def test_sensitivity_ends_where_the_cutoff_stops_being_near_best():
    y, p = calibrated(0, 20_000)
    sweep = Rows(y, p.round(2)).sweep
    cutoff = choose(sweep, payoff=CAMPAIGN.payoff()).point.threshold
    cost, _ = sensitivity(sweep, cutoff, CAMPAIGN, Goal())

    def holds(value):
        near = near_best(sweep, replace(CAMPAIGN, cost=value).payoff())
        earned = (CAMPAIGN.margin * y - value)[p.round(2) >= cutoff].sum()
        allowed = near_best(sweep, CAMPAIGN.payoff()).shortfall
        return near.holds(cutoff) or near.best_profit - earned <= allowed

    assert cost.low < 20 < cost.high
    assert [*map(holds, (cost.low / 1.021, cost.low, cost.high, cost.high * 1.021))] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("terms", "says"),
    [
        (CampaignTerms(10, 5), "nobody"),
        (CampaignTerms(0, 5), "everyone"),
        (CampaignTerms(0, 0), "the same"),
    ],
)
def test_costs_under_which_one_side_always_wins(terms, says):
    sweep = Rows(*calibrated(0, 50)).sweep
    assert says in payoff_findings(sweep, terms.payoff())[0].message
    assert payoff_findings(sweep, CAMPAIGN.payoff()) == []


def test_swapping_the_positive_class_changes_no_decision():
    y, p = calibrated(0, 2000)
    goal = Goal(None, (Limit("false_omission_rate", "<=", 0.13),))
    study = changed(
        study_of(y=y, score=p), trade="credit", money=CreditTerms(0.15, 0.6, 100), goal=goal
    )
    table, roles = study.predictions.table, study.predictions.roles
    swapped = Study(predictions_from(table, roles.swapped()), swapped_plan(study))
    assert swapped.evaluate().profit.value == approx(study.evaluate().profit.value)
    assert swapped.advice.near_best.best_profit == approx(study.advice.near_best.best_profit)
    assert swapped.tiers().calibration.brier == approx(study.tiers().calibration.brier)
