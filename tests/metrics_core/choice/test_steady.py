"""The steady cutoff: its laws, how it is rounded, and what it earns on new cases."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.steady import paying_from, populations
from metrics_core import Cells, Goal, Payoff, Sweep, advise, choose
from metrics_core.choice import advice_on, recommend
from metrics_core.choice.advice import optimism
from metrics_core.choice.steady import near_best, steady_cutoff
from metrics_core.money import profit
from metrics_core.numeric import digits
from tests.support import calibrated

POPULATIONS = {one.name: one for one in populations()}
CALLS = Payoff(tp=75, fp=-25)
LOANS = Payoff(per_amount=Cells(0, 0, -0.45, 0.12))


def sweeps(name, rows, files):
    for outcome, score, amount in POPULATIONS[name].files(rows, files, seed=26):
        yield Sweep.from_predictions(outcome, score, amount=amount)


def earned(sweep, cutoff, payoff):
    return profit(sweep.at(cutoff).points, payoff).item()


def columns(seed, rows=3000):
    """Ties, weights and amounts, so that the order of adding shows in the last digit."""
    (outcome, score), random = calibrated(seed, rows), np.random.default_rng([seed, 1])
    return {
        "y_true": outcome,
        "y_score": score.round(4),
        "sample_weight": random.choice([0.1, 0.3, 0.7], rows),
        "amount": random.lognormal(5, 1, rows),
    }


@pytest.fixture(params=["rounded", "unrounded"])
def _either_way(request, monkeypatch):
    """Rounding would hide a small breach of a law."""
    if request.param == "unrounded":
        monkeypatch.setattr("metrics_core.choice.steady._LEEWAY", 0)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("payoff", [CALLS, LOANS])
@pytest.mark.parametrize("event_rate", [None, 0.1])
def test_it_is_the_same_however_the_cases_and_the_money_are_put(payoff, event_rate):
    def swept(given):
        sweep = Sweep.from_predictions(**given)
        return sweep.restate(event_rate) if event_rate else sweep

    smaller = Payoff(*(Cells(*(x / 7e9 for x in c)) for c in (payoff.fixed, payoff.per_amount)))
    for seed in range(8):
        given = columns(seed)
        sweep = swept(given)
        others = [
            (swept({name: column[::-1] for name, column in given.items()}), payoff),
            (sweep.scaled_to(77), payoff),
            (sweep.scaled_to(1e9 / 7), payoff),
            (sweep, smaller),
            (sweep.swapped(), payoff.swapped()),
        ]
        assert {steady_cutoff(*other) for other in others} == {steady_cutoff(sweep, payoff)}


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("rows", [40, 5000])
def test_counts_are_repeated_rows(rows):
    for seed in range(8):
        given, count = columns(seed, rows), np.random.default_rng(seed).integers(0, 6, rows)
        counted = Sweep.from_predictions(**given, sample_count=count)
        repeated = Sweep.from_predictions(**{k: v.repeat(count) for k, v in given.items()})
        assert steady_cutoff(counted, LOANS) == steady_cutoff(repeated, LOANS)


def test_weights_and_a_restated_rate_move_it_to_their_own_break_even():
    outcome, score = calibrated(1, 40_000)
    weighted = Sweep.from_predictions(outcome, score, sample_weight=np.where(outcome, 1, 2))
    plain = Sweep.from_predictions(outcome, score)
    assert steady_cutoff(plain, CALLS) == pytest.approx(0.25, abs=0.02)
    for sweep in (weighted, plain.restate(weighted.event_rate)):  # 75 p = 2 × 25 (1 − p)
        assert steady_cutoff(sweep, CALLS) == pytest.approx(0.4, abs=0.03)


def test_float32_and_negative_scores_give_as_short_a_number():
    for seed in range(8):
        outcome, score = calibrated(seed, 3000)
        cutoff = steady_cutoff(Sweep.from_predictions(outcome, score), CALLS)
        narrow = Sweep.from_predictions(outcome, score.astype(np.float32))
        assert steady_cutoff(narrow, CALLS) == cutoff
        negative = steady_cutoff(Sweep.from_predictions(outcome, -score, 1, "lower"), CALLS)
        assert negative == pytest.approx(-cutoff, abs=0.011)
        assert digits(negative) <= 2


@pytest.mark.parametrize(
    ("outcome", "score", "payoff", "rule"),
    [
        ([1, 0, 0], [0.3] * 3, CALLS, "everyone"),
        ([1, 0, 0, 0, 0], [0.3] * 5, CALLS, "nobody"),
        ([1, 1, 1], [0.1, 0.2, 0.3], CALLS, "everyone"),
        ([0, 0, 0], [0.1, 0.2, 0.3], CALLS, "nobody"),
        (*calibrated(0, 500), Payoff(tp=-1, fp=-5), "nobody"),
        (*calibrated(0, 500), Payoff(tp=0, fp=-5), "nobody"),
        (*calibrated(0, 500), Payoff(tp=5, fp=1), "everyone"),
        (*calibrated(0, 500), Payoff(tp=5, fp=0), "everyone"),
    ],
)
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_where_no_cutoff_can_help_everyone_is_treated_alike(
    outcome, score, payoff, rule, direction
):
    sweep = Sweep.from_predictions(outcome, score, direction=direction)
    assert recommend(sweep, Goal(), payoff).point.rule == rule


@pytest.mark.parametrize(("pays_from", "rule"), [(0.3, "nobody"), (0.12, "everyone")])
def test_a_useless_score_is_seldom_cut(pays_from, rule):
    random, payoff = np.random.default_rng(0), paying_from(pays_from)
    files = [
        Sweep.from_predictions(random.random(2000) < 0.2, random.random(2000)) for _ in range(100)
    ]
    steady, peak = (
        sum(way(sweep, Goal(), payoff).point.rule == rule for sweep in files)
        for way in (recommend, choose)
    )
    assert peak < 60
    assert steady >= 90


def test_a_good_score_is_not_cut_for_three_lucky_cases():
    outcome, score = calibrated(0, 2000)
    outcome[np.argsort(score)[-8:]] = [0, 0, 0, 0, 0, 1, 1, 1]
    sweep, payoff = Sweep.from_predictions(outcome, score), paying_from(0.9)
    assert choose(sweep, Goal(), payoff).point.flagged == 3
    assert steady_cutoff(sweep, payoff) == math.inf


@pytest.mark.parametrize("events", [1, 4, 5, 50])
def test_a_perfect_score_flags_just_the_events(events):
    sweep = Sweep.from_predictions(np.arange(200) < events, -np.arange(200))
    assert recommend(sweep, Goal(), paying_from(0.5)).point.counts == Cells(
        events, 0, 0, 200 - events
    )


@pytest.mark.parametrize("name", POPULATIONS)
def test_it_is_near_best_and_beats_treating_everyone_alike(name):
    payoff = POPULATIONS[name].payoff
    for sweep in (*sweeps(name, 60, 10), *sweeps(name, 3000, 5)):
        cutoff = steady_cutoff(sweep, payoff)
        assert near_best(sweep, payoff).holds(cutoff)
        assert cutoff == sweep.cutoff(sweep.split_of(cutoff))
        alike = max(earned(sweep, end, payoff) for end in (sweep.nobody, sweep.everyone))
        assert math.isinf(cutoff) or earned(sweep, cutoff, payoff) > alike


def test_of_two_equal_humps_it_takes_the_top_of_one():
    random = np.random.default_rng(0)
    for _ in range(30):
        score = random.random(2000)
        outcome = random.random(2000) < 0.4 - 0.3 * np.sin(4 * np.pi * score)
        cutoff = steady_cutoff(Sweep.from_predictions(outcome, score), paying_from(0.4))
        assert min(abs(cutoff - 0.25), abs(cutoff - 0.75)) < 0.05


def test_with_bands_it_is_an_edge():
    edges = tuple(np.arange(257) / 256)
    for seed in range(8):
        outcome, score = calibrated(seed, 3000)
        sweep = replace(Sweep.from_predictions(outcome, np.floor(score * 256) / 256), edges=edges)
        assert steady_cutoff(sweep, CALLS) in edges


def test_it_is_a_number_that_a_person_can_say():
    credit, smooth, points = (
        POPULATIONS[name] for name in ("The credit sample", "Smooth", "Scorecard points")
    )
    whole = Sweep.from_predictions(credit.chance, credit.score, amount=credit.amount)
    assert steady_cutoff(whole, LOANS) in (0.23, 0.24)
    chances = [steady_cutoff(one, smooth.payoff) for one in sweeps(smooth.name, 10_000, 20)]
    assert sum(digits(cutoff) <= 2 for cutoff in chances) >= 17
    scores = [steady_cutoff(one, points.payoff) for one in sweeps(points.name, 2000, 20)]
    assert sum(cutoff % 5 == 0 for cutoff in scores) >= 17


def test_a_sharp_peak_is_not_rounded_away():
    score = np.arange(10_000) / 10_000
    assert steady_cutoff(Sweep.from_predictions(score >= 0.7137, score), CALLS) == 0.7137


def test_it_loses_less_than_the_peak_and_its_optimism_is_about_right():
    """Luck at the true best cutoff averages nothing, so taking it off only removes noise."""
    smooth, rows, found = POPULATIONS["Smooth"], 500, []
    payoff, gains = smooth.payoff, smooth.gain(smooth.chance, None)
    for sweep in sweeps(smooth.name, rows, 200):
        advice = advice_on(recommend(sweep, Goal(), payoff), sweep, Goal(), payoff)
        own, peak = advice.choice.point.threshold, choose(sweep, Goal(), payoff).point.threshold
        luck = [
            earned(sweep, cutoff, payoff) - rows * np.mean(gains * (smooth.score >= cutoff))
            for cutoff in (own, 0.17)
        ]
        found.append([*map(smooth.loss, (own, peak)), advice.optimism["profit"], luck[0] - luck[1]])
    own_loss, peak_loss, said, excess = np.mean(found, axis=0)
    assert own_loss < 0.75 * peak_loss
    assert said == pytest.approx(excess, rel=0.25)


@pytest.mark.parametrize("seed", range(6))
def test_a_limit_is_met_and_one_that_binds_sets_the_cutoff(seed):
    sweep = Sweep.from_predictions(*calibrated(seed, 2000))
    steady, peak = (way(sweep, Goal(), CALLS).point for way in (recommend, choose))
    few, many = sorted((steady.flagged, peak.flagged))
    for bound in (few - 40, few - 1, (few + many) // 2, many + 1, many + 40):
        for goal in (Goal(limits=f"flagged<={bound}"), Goal(limits=f"flagged>={bound}")):
            (limit,), point = goal.limits, recommend(sweep, goal, CALLS).point
            assert limit.met(point.flagged)
            if limit.met(steady.flagged):
                assert point.threshold == steady.threshold
            elif not limit.met(peak.flagged):
                assert point.threshold == choose(sweep, goal, CALLS).point.threshold
    point = recommend(sweep, Goal(limits=("precision>=0.38", "recall>=0.1")), CALLS).point
    assert point.precision >= 0.38
    assert point.recall >= 0.1


@pytest.mark.parametrize("goal", [Goal(exact=True), Goal("f1")])
def test_an_exact_goal_and_other_aims_keep_the_peak_and_its_optimism(goal):
    sweep = Sweep.from_predictions(*calibrated(0, 2000))
    own, public = (
        advice_on(recommend(sweep, goal, CALLS), sweep, goal, CALLS),
        advise(sweep, goal, CALLS),
    )
    assert own.choice.point.threshold == public.choice.point.threshold
    assert own.optimism == public.optimism == optimism(sweep, goal, CALLS, own.choice.split)


def test_a_limit_never_costs_less_than_nothing():
    for seed in range(6):
        sweep = Sweep.from_predictions(*calibrated(seed, 2000))
        goal = Goal(limits=f"flagged<{recommend(sweep, Goal(), CALLS).point.flagged}")
        (report,) = recommend(sweep, goal, CALLS).limits
        assert report.binds
        assert report.cost >= 0
