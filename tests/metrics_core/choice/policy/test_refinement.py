"""Small groups, the worth of a review, and the gain on held-out cases."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from benchmarks.refine import refine
from metrics_core.choice import Goal, Grouping, GroupSweeps, Limit, recommend
from metrics_core.choice.policy.held_out import folds
from metrics_core.numeric import Z95
from metrics_core.sweep import Dataset, Model
from tests.metrics_core.choice.policy.books import Book


def by_group(book, goal=Goal(), data=None, **options):  # noqa: B008
    data = data or book.data
    grouping = Grouping.of("g", book.members, data, "m")
    return refine(data, "m", goal, book.payoff, grouping=grouping, **options)


def test_small_and_blank_groups_keep_the_best_rule_for_everyone():
    book, goal = (
        Book.random(0, groups=4, distinct=20, rows=200),
        Goal(None, (Limit("flagged", "<=", 300),)),
    )
    book.group[:20], book.group[20:30] = "z", ""
    found = by_group(book, goal)
    assert found.policy.names == ("a", "b", "c", "d")
    single = recommend(book.data.sweep("m"), goal, book.payoff).point
    assert found.policy.cutoffs.threshold == single.threshold
    assert found.outcome.flagged == book.zones_of(found.policy)[0].sum() <= 300
    assert Grouping.of("g", book.members, book.data, "m").too_small == 1


@pytest.mark.parametrize("seed", range(4))
def test_held_out_rows_judge_by_their_paired_differences(seed):
    book = Book.random(seed, groups=3, distinct=20, rows=2000)
    held = np.arange(len(book.group)) % 2 == 0
    data, holdout = book.data.within(~held), book.data.within(held)
    found = by_group(book, data=data, review=book.review, holdout=holdout, volume=1000)
    single = recommend(data.sweep("m"), Goal(), book.payoff).point.threshold
    pays = (
        book.by_case(*book.zones_of(found.policy))[6] - book.by_case(*book.zones(single, None))[6]
    )
    gains, weight = pays[held], book.weight[held]
    mean = np.average(gains, weights=weight)
    error = math.sqrt(np.sum((weight * (gains - mean)) ** 2)) / weight.sum()
    assert found.gain_held_out.value == approx(1000 * mean)
    assert 1 < (found.gain_held_out.high / 1000 - mean) / (Z95 * error) < 1.03
    assert found.policy == by_group(book, data=data, review=book.review).policy


@pytest.mark.parametrize("seed", range(4))
def test_each_fold_is_judged_by_what_the_others_choose(seed):
    book = Book.random(seed, groups=2, distinct=8, rows=300)
    goal, expected = Goal(None, (Limit("flagged", "<=", 150),), exact=True), 0
    whole = book.data.sweep("m")
    dealt = list(folds(GroupSweeps((whole,))))
    for fold in dealt:
        amounts = np.concatenate([one.amount for one in fold.sweeps[0].classes])
        held = np.isin(book.data.amount, amounts)
        data, holdout = book.data.within(~held), book.data.within(held)
        one = refine(
            data, "m", goal, book.payoff, review=book.review, holdout=holdout, volume=whole.total
        )
        expected += one.gain_held_out.value * fold.total / whole.total
    found = refine(book.data, "m", goal, book.payoff, review=book.review)
    assert found.gain_held_out.value == approx(expected)
    assert sum(fold.total for fold in dealt) == approx(whole.total)


def test_rows_that_stand_for_many_cases_are_shared_among_the_folds():
    data = Dataset(np.array([1, 0]), {"m": Model(np.array([0.9, 0.1]))}, count=np.array([5e3, 5e3]))
    sizes = [fold.sweeps[0].positives for fold in folds(GroupSweeps.of(data, "m"))]
    assert sum(sizes) == 5000
    assert sizes == approx([1000] * 5, rel=0.1)


def test_groups_are_not_credited_with_what_the_band_gains():
    book = Book.random(0, groups=1, distinct=30, rows=6000)
    book.group[::2], review = "b", replace(book.review, cost=1, catch=1, false_alarm=0)
    groups, band = (by_group(book, review=review, step=step) for step in ("groups", "band"))
    assert groups.gain_held_out.sign == 1
    assert (groups.recommended, band.recommended) == (False, True)


def test_one_more_review_is_worth_the_slope_of_the_best_profit():
    book = Book.random(0, groups=1, distinct=2000, rows=60_000)
    book.review = replace(book.review, cost=3)

    def at(capacity):
        goal = Goal(None, (Limit("reviewed", "<=", capacity),))
        return refine(book.data, "m", goal, book.payoff, review=book.review, holdout=book.data)

    slope = (at(14_000).profit - at(6_000).profit) / 8000
    assert at(10_000).review_price == approx(slope, rel=0.15)
    assert at(60_000).review_price == 0


def test_limits_that_only_a_band_meets_and_those_that_nothing_does():
    book = Book.random(0, rows=300)
    limits = (Limit("recall", ">=", 0.6), Limit("flagged", "<=", 0))
    found = refine(book.data, "m", Goal(None, limits), book.payoff, review=book.review)
    assert found.step_is_needed and math.isnan(found.gain_held_out.value)
    assert not by_group(book, Goal(None, limits)).feasible
