"""Results can be pickled, copied and printed."""

import copy
import pickle

import numpy as np
import pytest

from metrics_core import Cells, Goal, Limit, Payoff, Sweep, advise, choose
from metrics_core.choice import Cutoffs, GroupSweeps, Policy
from metrics_core.money import MEASURES, estimate
from tests.metrics_core.choice.policy.books import Book
from tests.support import calibrated

PAYOFF = Payoff(Cells(30, -10, -5, 2), Cells(0.1, 0, -0.6, 0.15), Cells(7, 7, 0, 0))
GOAL = Goal("profit", tuple(map(Limit.parse, ["recall>=0.5", "precision>=0.5", "flagged<=9000"])))


@pytest.fixture(params=["pickle", "deepcopy"])
def copied(request):
    return copy.deepcopy if request.param == "deepcopy" else lambda x: pickle.loads(pickle.dumps(x))


def sweep_of(rows):
    y, p = calibrated(0, rows)
    amount = np.random.default_rng(0).lognormal(5, 1.5, rows)  # skewed, so the cubes count
    return Sweep.from_predictions(y, p, sample_weight=1 + p, amount=amount)


def figures(point):
    """As text, in which NaN equals NaN."""
    each = [estimate(point.points, key, PAYOFF) for key in MEASURES]
    return repr([point, point.counts, point.flagged, point.swapped().counts, each])


@pytest.mark.parametrize("threshold", [0.2, np.inf])
def test_a_point_and_a_sweep_keep_every_figure_and_interval(copied, threshold):
    for sweep in (sweep_of(200), sweep_of(200).restate(0.02).scaled_to(5000)):
        point = copied(copied(sweep.at(threshold)))
        assert figures(point) == figures(sweep.at(threshold))
        assert figures(point) == figures(copied(sweep).at(threshold))
        assert sweep.ranking == copied(sweep).ranking


def test_an_outcome_keeps_its_band_and_its_groups(copied):
    book = Book.random(2, groups=3, distinct=10)
    policy = Policy(Cutoffs(0.7, 0.4), "g", (("a", Cutoffs(0.5, 0.2)),))
    outcome = GroupSweeps.of(book.data, "m", book.members, policy.names).outcome(
        policy, book.review
    )
    again = copied(outcome)
    assert figures(again) == figures(outcome)
    assert (again.policy, again.zone("reviewed")) == (policy, outcome.zone("reviewed"))
    assert again.reviewed > 0


def test_a_choice_and_advice_keep_what_they_say(copied):
    advice = advise(sweep_of(400), GOAL, PAYOFF)
    choice, again = copied(advice.choice), copied(advice)
    assert choice.limits == advice.choice.limits
    assert figures(choice.free) == figures(advice.choice.free)
    assert figures(again.choice.point) == figures(advice.choice.point)
    assert again.near_best == advice.near_best
    expected = advice.expected(advice.choice.point, "profit", PAYOFF)
    assert again.expected(choice.point, "profit", PAYOFF) == expected


def test_a_pickled_point_holds_no_rows():
    small, large = (len(pickle.dumps(sweep_of(rows).at(0.2))) for rows in (100, 20_000))
    assert small == large < 3000


def test_a_pickled_sweep_leaves_out_its_running_sums():
    sweep = sweep_of(2000)
    size = len(pickle.dumps(sweep))
    figures(sweep.at(0.2))
    assert len(pickle.dumps(sweep)) == size


def test_what_is_printed_is_short():
    sweep, data = sweep_of(900), Book.random(2, rows=400).data
    values = [sweep, sweep.scores, sweep.at(0.2), sweep.ranking, data, data.models["m"]]
    values += [choose(sweep, GOAL, PAYOFF), advise(sweep, GOAL, PAYOFF)]
    assert [type(value).__name__ for value in values if len(repr(value)) > 400] == []
