"""One entry in `METRICS` is all that a new metric needs."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from metrics_core import METRICS, Goal, Limit, advise, choose, threshold_table
from metrics_core.numeric import ratio
from metrics_core.sweep import Event, Metric
from tests.metrics_core.choice.policy.books import Book, figure
from tests.metrics_core.choice.policy.test_policy_search import best_of, check, refined


def g_mean(c):
    return np.sqrt(ratio(c.tp, c.tp + c.fn) * ratio(c.tn, c.tn + c.fp))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    metric = Metric(
        "g_mean", "G-mean", "Both rates in one.", "√(TPR·TNR)", "higher", "one class", g_mean
    )
    monkeypatch.setitem(METRICS, metric.key, metric)


@pytest.mark.parametrize("seed", range(2))
def test_it_is_an_aim_and_a_limit_for_one_cutoff(seed):
    book = Book.random(seed, distinct=30, rows=200)
    sweep, every = book.data.sweep("m"), book.every_policy(band=False, by_group=False)
    most = figure(every, "g_mean").max()
    assert threshold_table(sweep)["g_mean"].max() == approx(most)
    advice = advise(sweep, Goal("g_mean"))
    assert advice.choice.point.g_mean == approx(most)
    expected = advice.expected(advice.choice.point, "g_mean", None)
    assert expected.low < expected.value < most < expected.high

    limit = Limit.parse(f"g_mean>={most - 0.01:.3f}")
    point = choose(sweep, Goal("flagged", (limit,))).point
    assert point.flagged == figure(every, "flagged")[limit.met(figure(every, "g_mean"))].max()
    assert limit.is_uncertain


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("band", "by_group"), [(True, False), (False, True), (True, True)])
def test_it_limits_a_search_at_little_cost(seed, band, by_group):
    book = Book.random(seed, groups=3, distinct=6 if band and by_group else 12)
    every = book.every_policy(band=band, by_group=by_group)
    values = figure(every, "g_mean")
    limits = [Limit("g_mean", ">=", (values[figure(every, "profit").argmax()] + values.max()) / 2)]
    found, best = refined(book, limits, band=band, by_group=by_group), best_of(every, limits)
    assert check(book, found, limits) == approx(best, rel=0.05)
    assert found.is_approximate and found.bound >= best - 1e-6


def test_it_limits_a_search_among_many_scores_that_no_single_cutoff_satisfies():
    book = Book.random(0, groups=3, distinct=2000, rows=2000)
    book.review = replace(book.review, cost=20)
    limits = [
        Limit("g_mean", ">=", choose(book.data.sweep("m"), Goal("g_mean")).point.g_mean + 0.05)
    ]
    found = refined(book, [*limits, Limit("reviewed", "<=", 3000)], holdout=None)
    assert found.feasible and found.tested and np.isnan(found.profit_one_cutoff)
    assert check(book, found, limits) < refined(book).profit
    assert found.outcome.g_mean == approx(limits[0].bound, abs=0.005)


def test_it_keeps_its_name_when_the_classes_swap_unless_it_names_a_twin(monkeypatch):
    event, goal = Event(is_positive=False), Goal("g_mean", (Limit("g_mean", ">=", 0.5),))
    assert (event.key("g_mean"), goal.mirrored()) == ("g_mean", goal)
    twin = replace(
        METRICS["g_mean"],
        key="f1_of_negatives",
        compute=lambda cells: METRICS["f1"].compute(cells.swapped()),
        twin="f1",
    )
    monkeypatch.setitem(METRICS, twin.key, twin)
    assert (event.key("f1"), event.key(twin.key)) == (twin.key, "f1")


def test_each_metric_says_how_it_is_written():
    others = {key: metric.scale for key, metric in METRICS.items() if metric.scale != "rate"}
    decimals = dict.fromkeys(["f1", "mcc", "kappa", "youden"], "decimal")
    assert others.items() >= (decimals | {"lift": "times"}).items()
    assert {METRICS[key].scale for key in ("recall", "balanced_accuracy", "g_mean")} == {"rate"}
