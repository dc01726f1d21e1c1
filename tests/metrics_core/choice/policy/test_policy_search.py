"""The search against brute force."""

import numpy as np
import pytest

from benchmarks.refine import refine
from metrics_core.choice import Goal, Grouping, Limit
from metrics_core.choice.policy.knapsack import window_max
from metrics_core.money import MEASURES
from metrics_core.sweep import METRICS
from tests.metrics_core.choice.policy.books import Book, figure

LINEAR = [key for key in MEASURES if key not in METRICS or METRICS[key].is_linear]


def refined(book, limits=(), *, band=True, by_group=True, safe=False, exact=True, **options):
    return refine(
        book.data,
        "m",
        Goal(None, tuple(limits), safe, exact),
        book.payoff,
        review=book.review if band else None,
        grouping=Grouping.of("g", book.members, book.data, "m") if by_group else None,
        # A holdout spares these tests the five folds.
        **{"holdout": book.data} | options,
    )


def binding(every, key, random):
    """A limit that the most profitable policy breaks, if any value of the measure allows one."""
    values = figure(every, key)
    bound = float(f"{random.choice(values[~np.isnan(values)]):.3g}")
    free = values[figure(every, "profit").argmax()]
    return Limit(key, ("<" if bound < free else ">") + random.choice(["=", "=", ""]), bound)


def best_of(every, limits):
    allowed = np.all([limit.met(figure(every, limit.key)) for limit in limits], axis=0)
    return figure(every, "profit").max(where=allowed, initial=-np.inf)


def check(book, found, limits):
    """What the policy earns case by case, once it is seen to meet the limits."""
    if not found.feasible:
        return -np.inf
    sums = book.sums(*book.zones_of(found.policy))
    assert all(limit.met(figure(sums, limit.key)) for limit in limits)
    assert found.profit == pytest.approx(figure(sums, "profit"))
    return found.profit


@pytest.mark.parametrize("seed", range(2 * len(LINEAR)))
@pytest.mark.parametrize(("band", "by_group"), [(True, False), (False, True), (True, True)])
def test_the_search_equals_brute_force(seed, band, by_group):
    book = Book.random(seed, groups=3, distinct=4 if band and by_group else 12)
    every, random = book.every_policy(band=band, by_group=by_group), np.random.default_rng(seed)
    keys = [LINEAR[seed // 2], *random.choice(LINEAR, seed % 3)]
    limits = [limit for key in keys if (limit := binding(every, key, random)).is_possible]
    found = refined(book, limits, band=band, by_group=by_group)
    assert check(book, found, limits) == pytest.approx(best_of(every, limits))


@pytest.mark.parametrize("seed", range(4))
def test_the_best_band_under_a_capacity_is_exact_however_many_the_scores(seed):
    book = Book.random(seed, groups=1, distinct=120, rows=400)
    limits = [Limit("reviewed", "<=", 150), Limit("flagged", "<=", 60)][: 1 + seed // 2]
    found = refined(book, limits, by_group=False)
    every = book.every_policy(band=True, by_group=False)
    assert check(book, found, limits) == pytest.approx(best_of(every, limits))


@pytest.mark.parametrize("seed", range(4))
def test_many_scores_by_group_come_within_a_thousandth(seed):
    book = Book.random(seed, groups=3, distinct=70, rows=300)
    limits = [Limit("flagged_share", "<=", 0.25), Limit("recall", ">=", 0.38)]
    best = best_of(book.every_policy(band=False, by_group=True), limits)
    assert check(book, refined(book, limits, band=False), limits) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_limit_on_mcc_is_met_at_little_cost(seed):
    book = Book.random(seed, groups=3, distinct=12)
    every = book.every_policy(band=False, by_group=True)
    limits = [Limit("mcc", ">=", np.nanmax(figure(every, "mcc")) - 0.02)]
    found = check(book, refined(book, limits, band=False), limits)
    assert found == pytest.approx(best_of(every, limits), rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_a_safe_limit_holds_across_its_interval(seed):
    book, limits = Book.random(seed, groups=3, distinct=30, rows=300), [Limit("recall", ">=", 0.93)]
    found = refined(book, limits, safe=True)
    assert found.outcome.estimate("recall").low >= 0.93
    assert found.profit_one_cutoff < found.profit <= refined(book, limits).profit


def test_window_maxima_equal_those_taken_one_by_one():
    random = np.random.default_rng(0)
    values, starts = random.random(3000), random.integers(3000, size=2000)
    ends = np.minimum(starts + np.exp(random.uniform(0, 8, 2000)).astype(int), 3000)
    expected = [values[start:end].max() for start, end in zip(starts, ends, strict=True)]
    assert window_max(values, starts, ends).tolist() == expected
