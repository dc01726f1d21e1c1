"""Limits that must hold across their whole interval, and the optimism of any aim."""

from dataclasses import replace

import pytest
from scipy.stats import binomtest

from metrics_core import Goal, Limit, advise, choose
from metrics_core.money import CampaignTerms, estimate
from tests.support import Rows, calibrated

DATA = Rows(*calibrated(0, 400))
PAYOFF = CampaignTerms(cost=20, margin=100).payoff()


def least_precision(t):
    tp, fp, _, _ = map(int, DATA.cells(t))
    return binomtest(tp, tp + fp).proportion_ci(method="wilson").low


def test_the_safe_choice_has_the_most_recall_of_those_whose_interval_clears_the_floor():
    goal = Goal("recall", (Limit("precision", ">=", 0.25),))
    most = max(DATA.cells(t)[0] for t in DATA.cutoffs[1:] if least_precision(t) >= 0.25)
    safe, plain = choose(DATA.sweep, replace(goal, safe=True)), advise(DATA.sweep, goal)
    assert safe.point.tp == most < plain.choice.point.tp
    assert plain.safe.counts == safe.point.counts
    assert not safe.limits[0].within_noise


def test_with_none_safe_the_nearest_is_the_best_end_of_an_interval():
    goal = Goal("recall", (Limit("precision", ">=", 0.6),), safe=True)
    choice = advise(DATA.sweep, goal).choice
    assert choose(DATA.sweep, replace(goal, safe=False)).feasible
    assert (choice.feasible, choice.limits[0].met) == (False, False)
    best = max(map(least_precision, DATA.cutoffs[1:]))
    assert goal.broken(choice.point.points, None) == {goal.limits[0]: pytest.approx(best)}


@pytest.mark.parametrize("text", ["flagged<=100", "budget<=2000", "profit>=500", "fpr<=20%"])
def test_every_kind_of_limit_is_met_by_its_whole_interval(text):
    limit = Limit.parse(text)
    goal = Goal("recall", (limit,), safe=True)
    safe = advise(DATA.sweep, goal, PAYOFF).choice
    assert limit.met(estimate(safe.point.points, limit.key, PAYOFF).interval).all()
    assert safe.point.tp < choose(DATA.sweep, replace(goal, safe=False), PAYOFF).point.tp
    assert goal.mirrored().safe


@pytest.mark.parametrize("aim", ["youden", "f1", "mcc", "accuracy"])
def test_optimism_is_taken_off_the_tuned_cutoff_alone(aim):
    advice = advise(DATA.sweep, Goal(aim))
    tuned, other = advice.choice.point, DATA.sweep.at(0.1)
    assert advice.expected(tuned, aim, None).value < getattr(tuned, aim)
    assert advice.expected(other, aim, None) == other.estimate(aim)
