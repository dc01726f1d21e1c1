"""What is said about a cutoff that was tuned: on the rows that chose it, and on proof rows."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from benchmarks.verdicts.kinds import KINDS, Money, Sample, campaign, loans
from benchmarks.verdicts.rows import Row, alarm, found, interval, misses
from metrics_core import METRICS, Goal, Payoff
from metrics_core.choice import advice_on, recommend
from metrics_core.choice.steady import near_best
from metrics_core.money import estimate
from metrics_core.numeric import Estimate
from metrics_core.study.holdout import compared

_RUNS = 400


@dataclass(frozen=True)
class _Tuned:
    threshold: float
    payoff: Payoff | None
    expected: Estimate
    optimism: float
    truth: float


@lru_cache(3)
def _tuned(aim: str, sample: Sample) -> _Tuned:
    kind, payoff = sample.kind, loans(sample.kind) if aim == "profit" else None
    sweep, goal = sample.sweep, Goal(aim)
    advice = advice_on(recommend(sweep, goal, payoff), sweep, goal, payoff)
    point = advice.choice.point
    if payoff:
        truth = sweep.total * kind.profit(point.threshold, payoff)
    else:
        truth = METRICS[aim].compute(kind.cells(point.threshold))
    expected = advice.expected(point, aim, payoff)
    return _Tuned(point.threshold, payoff, expected, advice.optimism[aim], float(truth))


def of_expected(aim: str, sample: Sample, _random: np.random.Generator) -> bool | None:
    tuned = _tuned(aim, sample)
    return misses(tuned.expected, tuned.truth)


@lru_cache(2)
def _holdout_verdict(aim: str, sample: Sample) -> int:
    """On as many proof rows, which are just like those that chose."""
    tuned = _tuned(aim, sample)
    holdout = sample.another.sweep.scaled_to(sample.sweep.total)
    held_out = estimate(holdout.at(tuned.threshold).points, aim, tuned.payoff)
    return compared(tuned.expected, held_out, aim)


def holdout_differs(aim: str, way: int, sample: Sample, _random: np.random.Generator) -> bool:
    return _holdout_verdict(aim, sample) == way


def proof_falls_short(aim: str, sample: Sample, random: np.random.Generator) -> bool:
    """In half of the proof rows, the score is another case's."""
    tuned, later = _tuned(aim, sample), sample.another
    score = np.where(random.random(len(later.score)) < 0.5, sample.score, later.score)
    holdout = replace(later, score=score).sweep.scaled_to(sample.sweep.total)
    held_out = estimate(holdout.at(tuned.threshold).points, aim, tuned.payoff)
    return compared(tuned.expected, held_out, aim) == -1


def excess(sample: Sample, _random: np.random.Generator, *, corrected: bool) -> float:
    tuned = _tuned("youden", sample)
    return tuned.expected.value + (0 if corrected else tuned.optimism) - tuned.truth


def best_left_out(money: Money, sample: Sample, _random: np.random.Generator) -> bool:
    """The scores are true probabilities, so the best cutoff is the one that breaks even."""
    sweep = sample.sweep
    near = near_best(sweep, money(sample.kind))
    fewest, best, most = sweep.split_of([near.fewest, sample.kind.event_rate, near.most])
    return not fewest <= best <= most


_AFTER = "Interval, less optimism"
ROWS = [
    Row(
        "Mean excess of the best Youden’s J, as seen",
        partial(excess, corrected=False),
        None,
        runs=_RUNS,
    ),
    Row("Mean excess of it, less optimism", partial(excess, corrected=True), None, runs=_RUNS),
    interval(f"{_AFTER}: the best Youden’s J", partial(of_expected, "youden"), _RUNS),
    interval(f"{_AFTER}: the best F1", partial(of_expected, "f1"), _RUNS),
    interval(f"{_AFTER}: the best profit on loans", partial(of_expected, "profit"), _RUNS),
    *(
        alarm(
            f"False alarm: the proof {verdict}, in {name}",
            partial(holdout_differs, aim, way),
            _RUNS,
            should=0.025,
        )
        for verdict, way in (("falls short", -1), ("is better", 1))
        for name, aim in (("Youden’s J", "youden"), ("profit on loans", "profit"))
    ),
    *(
        found(
            f"Half of the proof rows’ scores are mixed up: it falls short in {name}",
            partial(proof_falls_short, aim),
            0.9,
            _RUNS,
            tuple(replace(kind, rows=max(kind.rows, 8000)) for kind in KINDS if kind.rows > 200),
        )
        for name, aim in (("Youden’s J", "youden"), ("profit on loans", "profit"))
    ),
    alarm(
        "Near-best range lacks the true best: a campaign", partial(best_left_out, campaign), 1000
    ),
    alarm("Near-best range lacks the true best: loans", partial(best_left_out, loans), 1000),
]
