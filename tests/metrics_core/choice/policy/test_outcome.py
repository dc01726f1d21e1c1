"""What a policy does, against the same worked out case by case."""

import math
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

from metrics_core.base import InputError
from metrics_core.choice import Action, Cutoffs, GroupSweeps, Members, Policy, group_key
from metrics_core.money import MEASURES, estimate, measure, profit_error
from tests.metrics_core.choice.policy.books import Book, figure

SEEDS = range(4)


def problem(seed):
    book = Book.random(seed, groups=3, distinct=10)
    policy = Policy(Cutoffs(0.7, 0.4), "g", (("a", Cutoffs(0.5, 0.2)), ("b", Cutoffs(0.3))))
    policy = policy.swapped() if seed % 2 else policy
    return book, policy, GroupSweeps.of(book.data, "m", book.members, policy.names)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_measure_is_as_case_by_case(seed):
    book, policy, parts = problem(seed)
    outcome, sums = parts.outcome(policy, book.review), book.sums(*book.zones_of(policy))
    for key in MEASURES:
        found = estimate(outcome.points, key, book.payoff)
        assert found.value == approx(figure(sums, key)), key
        assert found.low < found.value < found.high, key
    assert sum(outcome.zone("reviewed")) == approx(outcome.reviewed) == approx(sums[5])
    doubled = parts.scaled_to(2 * parts.total).outcome(policy, book.review)
    assert (doubled.flagged, doubled.recall) == approx((2 * sums[4], outcome.recall))


def test_the_error_of_profit_counts_the_cost_of_reviews():
    book, policy, parts = problem(1)
    book.review = replace(book.review, cost=30, catch=1, false_alarm=0)
    pays = book.by_case(*book.zones_of(policy))[6]
    error = profit_error(parts.outcome(policy, book.review).points, book.payoff)
    assert error.item() == approx(pays.std() * math.sqrt(len(pays)))


@pytest.mark.parametrize("seed", SEEDS)
def test_one_cutoff_is_exactly_the_sweeps_own_point(seed):
    book = Book.random(seed)
    point = book.data.sweep("m").scaled_to(777).at(0.4)
    outcome = GroupSweeps.of(book.data, "m").scaled_to(777).outcome(Policy.at(0.4))
    assert (outcome.counts, outcome.flagged, outcome.reviewed) == (point.counts, point.flagged, 0)
    assert estimate(outcome.points, "profit", book.payoff) == estimate(
        point.points, "profit", book.payoff
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_many_positions_are_each_as_if_moved_by_hand(seed):
    book, policy, parts = problem(seed)
    stops = [-math.inf, 0.1, 0.2, 0.35, 0.5, 0.9, math.inf]
    along = parts.along(policy, book.review, " A", stops)
    moved = [policy.with_threshold("a", stop, parts.direction) for stop in stops]
    expected = [book.sums(*book.zones_of(one))[6] for one in moved]
    assert measure(along, "profit", book.payoff) == approx(expected)
    assert measure(along.take(3), "profit", book.payoff) == approx(expected[3])
    assert {one.of("a").review_threshold is None for one in moved} == {True, False}


@pytest.mark.parametrize("seed", SEEDS)
def test_spans_of_scores(seed):
    book, policy, parts = problem(seed)
    zones, scores = book.zones_of(policy), book.data.models["m"].scores
    spans = parts.within(policy, book.review, [0.3, 0.6])
    for place, rows in enumerate([scores < 0.3, (scores >= 0.3) & (scores < 0.6), scores >= 0.6]):
        for key in ("profit", "reviewed", "flagged_share"):
            expected = figure(book.sums(*zones, rows), key)
            assert measure(spans.take(place), key, book.payoff) == approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_swapping_the_classes_treats_every_case_as_before(seed):
    book, policy, parts = problem(seed)
    model, swapped = book.data.models["m"], GroupSweeps(tuple(s.swapped() for s in parts.sweeps))
    actions = policy.actions(model.scores, model.direction, book.members)
    assert np.array_equal(
        [actions == Action.FLAGGED, actions == Action.REVIEWED], book.zones_of(policy)
    )
    turned = policy.swapped().actions(model.scores, swapped.direction, book.members)
    assert (turned == Action.PASSED - actions).all()
    after = swapped.outcome(policy.swapped(), book.review.swapped())
    assert [*after.counts.swapped()] == approx([*parts.outcome(policy, book.review).counts])


@pytest.mark.parametrize(
    ("cells", "places"),
    [
        ([" WEB ", "web", "w eb", "web\xa0", "", None, "new"], [0, 0, 3, 3, 3, 3, 3]),
        (["3", "3.0", "03", "3.5", "Île", "île", "ÎLE"], [1, 1, 3, 3, 2, 3, 2]),
        ([3.0, math.nan, 4.0], [1, 3, 3]),
        (pa.chunked_array([pa.array(["Web", None]).dictionary_encode()]), [0, 3]),
    ],
)
def test_which_group_a_cell_is_in(cells, places):
    groups = ["Web", "3", "Île"]
    assert Members.of(cells).places(groups).tolist() == places
    policy = Policy(Cutoffs(1), "g", tuple((name, Cutoffs(0)) for name in groups))
    if isinstance(cells, list) and isinstance(cells[0], str):
        assert [policy.place(cell) for cell in cells] == places


def test_a_float32_score_meets_the_cutoff_that_it_was_written_as():
    scores = np.array([0.7, 0.1], dtype=np.float32)
    assert Policy(Cutoffs(0.7, 0.1)).actions(scores, "higher").tolist() == [0, 1]


def test_nonsense_is_refused():
    assert group_key("A ") == group_key("a")
    with pytest.raises(InputError, match="different name"):
        Policy(Cutoffs(1), "g", (("A ", Cutoffs(0)), ("a", Cutoffs(0))))
    with pytest.raises(InputError, match="what a review costs"):
        GroupSweeps.of(Book.random(0).data, "m").outcome(Policy(Cutoffs(0.7, 0.1)))
    with pytest.raises(InputError, match="column is missing"):
        problem(0)[1].actions(np.zeros(1), "higher")
