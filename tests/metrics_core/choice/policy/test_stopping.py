"""A search that is cut short, or is not exact, against brute force."""

import itertools
import math

import numpy as np
import pytest

from metrics_core.choice import Limit, TimeLimit, time_limited
from metrics_core.choice.policy import knapsack
from tests.metrics_core.choice.policy.books import Book, figure
from tests.metrics_core.choice.policy.test_policy_search import best_of, check, refined
from tests.policies import after


def between(every, key, share):
    """A value that lies this share of the way through those of all policies."""
    return float(f"{np.nanquantile(figure(every, key), share):.3g}")


def tight(every):
    """Two limits that pull against each other, and that some policy only just meets."""
    flagged = Limit("flagged", "<=", between(every, "flagged", 0.1))
    recall = figure(every, "recall")[flagged.met(figure(every, "flagged"))].max()
    return [flagged, Limit("recall", ">=", float(0.99 * recall))]


def is_bounded(found, best):
    return found.bound >= best or found.bound == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("band", [False, True])
def test_wherever_time_runs_out_the_answer_is_allowed_and_claims_no_more_than_is_true(seed, band):
    book = Book.random(seed, groups=3, distinct=6 if band else 25)
    every = book.every_policy(band=band, by_group=True)
    limits = tight(every)
    best, fell_short = best_of(every, limits), 0
    for checks in itertools.count():
        with time_limited(after(checks)):
            found = refined(book, limits, band=band)
        profit = check(book, found, limits)
        assert is_bounded(found, best) and not found.is_impossible
        if profit != pytest.approx(best):
            fell_short += 1
            assert found.stopped_early and not found.is_best
        if found.feasible:
            assert profit + found.may_earn_more >= best - 1e-6
        if found.tested:
            break
    assert fell_short and found.is_best and not found.stopped_early
    assert (profit, found.may_earn_more) == (pytest.approx(best), 0)


def test_with_no_time_at_all_the_best_single_cutoff_is_kept_and_no_gain_is_claimed():
    book, limits = Book.random(0, groups=3, distinct=12), [Limit("flagged", "<=", 40)]
    with time_limited(TimeLimit(0)):
        found = refined(book, limits, band=False, holdout=None)
    single = best_of(book.every_policy(band=False, by_group=False), limits)
    assert check(book, found, limits) == pytest.approx(single)
    assert math.isnan(found.gain_held_out.value)
    assert not (found.tested or found.recommended or found.step_is_needed)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("band", [False, True])
def test_the_bound_allows_for_picks_that_no_shortlist_held(seed, band, monkeypatch):
    for name in ("_FEW_PICKS", "_PICKS"):
        monkeypatch.setattr(knapsack, name, 2)
    book = Book.random(seed, groups=3, distinct=6 if band else 25)
    every = book.every_policy(band=band, by_group=True)
    limits = tight(every)
    found, best = refined(book, limits, band=band), best_of(every, limits)
    assert is_bounded(found, best)
    assert not found.is_best or check(book, found, limits) == pytest.approx(best, rel=1e-3)


def test_an_integer_program_that_runs_out_of_time_is_not_taken_for_the_best(monkeypatch):
    monkeypatch.setattr(knapsack, "_BEAM", 1)
    fell_short = 0
    for seed in range(6):
        book = Book.random(seed, groups=4, distinct=16)
        every = book.every_policy(band=False, by_group=True)
        with time_limited(
            TimeLimit(1e-12, clock=lambda: 0)
        ):  # never spent, but no use to the solver
            found = refined(book, limits := tight(every), band=False)
        best = best_of(every, limits)
        assert is_bounded(found, best)
        if check(book, found, limits) != pytest.approx(best):
            fell_short += 1
            assert found.stopped_early and not found.is_best
    assert fell_short


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_holds_under_a_limit_on_mcc(seed):
    book = Book.random(seed, groups=3, distinct=12)
    every = book.every_policy(band=False, by_group=True)
    limits = [Limit("mcc", ">=", np.nanmax(figure(every, "mcc")) - 0.005)]
    found = refined(book, limits, band=False)
    assert found.is_approximate and not found.is_impossible
    assert best_of(every, limits) - 1e-6 <= found.bound <= best_of(every, []) + 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_limits_that_no_policy_meets_are_proved_so(seed):
    book = Book.random(seed, groups=3, distinct=25)
    every = book.every_policy(band=False, by_group=True)
    flagged, recall = tight(every)
    limits = [flagged, Limit("recall", ">=", recall.bound / 0.99 + 1e-4)]
    assert best_of(every, limits) == -np.inf
    assert refined(book, limits, band=False).is_impossible
