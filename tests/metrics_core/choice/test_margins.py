"""The usual margin on one cutoff, the safest cutoff without it, and the chance that it holds."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest, norm

from metrics_core import Goal, Limit, Sweep
from metrics_core.choice import best_cutoff
from metrics_core.money import CampaignTerms
from metrics_core.sweep import Event
from metrics_core.wording import Wording, no_cutoff
from tests.support import Rows, calibrated

DATA = Rows(*calibrated(0, 400))
PAYOFF = CampaignTerms(cost=20, margin=100).payoff()


def ninety(part, rest):
    """Each end is a one-sided 90% bound."""
    return binomtest(int(part), int(part + rest)).proportion_ci(0.8, "wilson")


def chosen(sweep, aim, *limits, **how):
    return best_cutoff(sweep, Goal(aim, limits, **how), PAYOFF)


def steps(*counts):
    """Positives and negatives at each of a few scores, highest first."""
    scores = np.repeat(np.arange(len(counts), 0, -1), 2)
    return Sweep.from_predictions([1, 0] * len(counts), scores, sample_count=np.ravel(counts))


@pytest.mark.parametrize(
    ("aim", "limit", "holds"),
    [
        ("recall", "precision>=0.25", lambda tp, fp, fn, tn: ninety(tp, fp).low >= 0.25),
        ("specificity", "recall>=0.7", lambda tp, fp, fn, tn: ninety(tp, fn).low >= 0.7),
        ("specificity", "false_omission_rate<=0.15", lambda *c: ninety(*c[2:]).high <= 0.15),
    ],
)
def test_a_limit_on_outcomes_is_held_to_its_one_sided_bound(aim, limit, holds):
    allowed = [cells for t in DATA.cutoffs[1:-1] if holds(*(cells := DATA.cells(t)))]
    cell, place = ("tp", 0) if aim == "recall" else ("tn", 3)
    usual, exact = (chosen(DATA.sweep, aim, limit, exact=x).point for x in (False, True))
    assert getattr(usual, cell) == max(c[place] for c in allowed) < getattr(exact, cell)


@pytest.mark.parametrize("limit", ["flagged<=100", "flagged_share<=0.25", "budget<=2000"])
def test_volumes_and_budgets_carry_no_margin(limit):
    usual, exact = (chosen(DATA.sweep, "recall", limit, exact=x) for x in (False, True))
    assert usual.split == exact.split


def test_without_room_for_the_margin_the_cutoff_likeliest_to_hold_is_taken():
    sweep = steps((2, 1), (30, 17), (29, 22), (5, 100))
    counts = [(2, 3), (32, 50), (61, 101)]
    _, safest = min((binomtest(k, n, 0.6, "greater").pvalue, n) for k, n in counts)
    choice = chosen(sweep, "recall", "precision>=0.6")
    assert (choice.feasible, choice.point.flagged) == (True, safest)
    assert chosen(sweep, "recall", "precision>=0.6", exact=True).point.flagged == 101


def test_limits_in_different_units_share_what_margin_there_is():
    # Flagging 110, 115 or 120 leaves the spare to the first limit, to both, or to the second.
    sweep = steps((91, 19), (2, 3), (1, 4), (6, 874))
    choice = chosen(sweep, "f1", "recall>=0.909", "fpr<=0.029")
    assert choice.point.flagged == 115


def test_a_limit_that_moves_a_steady_cutoff_towards_the_peak_costs_nothing():
    sweep = steps((50, 10), (20, 10), (5, 100))
    choice = best_cutoff(sweep, Goal(limits="flagged>=70"), PAYOFF, steady=2.5)
    assert (choice.point.flagged, choice.limits[0].cost) == (90, 0)


@pytest.mark.parametrize(
    ("text", "seen", "size", "side"),
    [
        ("precision>=0.55", 60, 100, "greater"),
        ("recall>0.8", 60, 70, "greater"),
        ("false_omission_rate<=0.12", 10, 100, "less"),
    ],
)
def test_the_chance_of_a_rate_is_that_of_the_exact_binomial_test(text, seen, size, side):
    limit, points = Limit.parse(text), steps((60, 40), (10, 90)).at(2).points
    expected = 1 - binomtest(seen, size, limit.bound, side).pvalue
    assert limit.chance(points, None) == approx(expected)


def test_the_chance_of_a_sum_is_that_of_its_normal_error():
    pays = np.repeat([80, -20, 0], [6000, 4000, 10_000])
    limit = Limit("profit", ">=", pays.sum() - 0.5 * pays.std() * len(pays) ** 0.5)
    points = steps((6000, 4000), (1000, 9000)).at(2).points
    assert limit.chance(points, PAYOFF) == approx(norm.cdf(0.5), abs=0.01)


def test_a_value_that_misses_only_by_its_interval_says_so():
    choice = chosen(steps((60, 40), (10, 90)), "recall", "precision>=0.55", safe=True)
    low = binomtest(60, 100).proportion_ci(method="wilson").low
    text = no_cutoff(Wording("general", Event(), "higher", "USD"), choice)
    assert f" 60.0% (but {low:.1%} at the end" in text
