"""The intervals of metrics, volumes and money, where a quarter of the cases are flagged."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from benchmarks.verdicts import rows
from benchmarks.verdicts.kinds import Money, Sample, campaign, loans
from benchmarks.verdicts.rows import misses
from metrics_core import METRICS, Cells, Payoff, Point
from metrics_core.choice import Cutoffs, GroupSweeps, Policy, extend
from metrics_core.money import Review, estimate

_SHARE = 0.25
_COMPLEMENTS = ("fpr", "fnr", "npv", "false_discovery_rate", "passed_share", "balanced_accuracy")
"""Each is a straight line in another metric, and so misses in the very same files."""


@lru_cache(2)
def _point(sample: Sample, restated: bool) -> Point | None:
    sweep = sample.sweep
    if restated and not 0 < sweep.event_rate < 1:
        return None
    sweep = sweep.restate(sample.kind.event_rate) if restated else sweep
    return sweep.at(sample.kind.cutoff(_SHARE))


def of_measure(
    key: str,
    sample: Sample,
    _random: np.random.Generator,
    money: Money | None = None,
    restated: bool = False,
) -> bool | None:
    kind, total = sample.kind, sample.sweep.total
    if not (point := _point(sample, restated)):
        return None
    payoff, cells = money(kind) if money else Payoff(), kind.cells(point.threshold)
    if key in METRICS:
        truth = METRICS[key].compute(cells)
    elif key == "flagged":
        truth = total * (cells.tp + cells.fp)
    else:
        paid = payoff if key == "profit" else Payoff(payoff.outlay)
        truth = total * kind.profit(point.threshold, paid)
    return misses(estimate(point.points, key, payoff), float(truth))


def of_going_further(sample: Sample, _random: np.random.Generator) -> bool | None:
    kind, total = sample.kind, sample.sweep.total
    cutoff, payoff = kind.cutoff(_SHARE), loans(kind)
    more = extend(sample.sweep, cutoff, "passed", total / 8, payoff)
    truth = total * (kind.profit(more.threshold, payoff) - kind.profit(cutoff, payoff))
    return misses(more.profit, float(truth)) if more.profit else None


def of_larger_defaults(sample: Sample, _random: np.random.Generator) -> bool | None:
    kind, cutoff, payoff = sample.kind, sample.kind.cutoff(_SHARE), loans(sample.kind)
    sweep = replace(sample, amount=sample.amount * np.where(sample.outcome, 3, 1)).sweep
    tripled = Payoff(per_amount=replace(payoff.per_amount, fn=3 * payoff.per_amount.fn))
    truth = sweep.total * kind.profit(cutoff, tripled)
    return misses(estimate(sweep.at(cutoff).points, "profit", payoff), float(truth))


def after_review(key: str, sample: Sample, _random: np.random.Generator) -> bool | None:
    """An eighth of the cases are flagged outright, and the next eighth reviewed."""
    kind, total, payoff = sample.kind, sample.sweep.total, campaign(sample.kind)
    cutoffs = kind.cutoff(_SHARE / 2), kind.cutoff(_SHARE)
    review = Review(10 * kind.event_rate, catch=0.8, false_alarm=0.2)
    cut, reach = map(kind.cells, cutoffs)
    caught, alarms = review.catch * (reach.tp - cut.tp), review.false_alarm * (reach.fp - cut.fp)
    cells = Cells(cut.tp + caught, cut.fp + alarms, cut.fn - caught, cut.tn - alarms)
    if key in METRICS:
        truth = METRICS[key].compute(cells)
    else:
        truth = total * (np.dot([*cells], [*payoff.fixed]) - review.cost * _SHARE / 2)
    outcome = GroupSweeps((sample.sweep,)).outcome(Policy(Cutoffs(*cutoffs)), review)
    return misses(estimate(outcome.points, key, payoff), float(truth))


interval = partial(rows.interval, runs=1000)
_RESTATED = "Interval, restated to the real event rate"
ROWS = [
    *(
        interval(f"Interval: {metric.name}", partial(of_measure, key))
        for key, metric in METRICS.items()
        if key not in _COMPLEMENTS
    ),
    interval("Interval: cases flagged", partial(of_measure, "flagged")),
    interval("Interval: budget spent", partial(of_measure, "budget", money=campaign)),
    interval("Interval: profit of a campaign", partial(of_measure, "profit", money=campaign)),
    interval("Interval: profit on loans", partial(of_measure, "profit", money=loans)),
    interval("Interval: profit on loans whose defaults are thrice as large", of_larger_defaults),
    interval("Interval: profit on an eighth more loans", of_going_further),
    *(
        interval(f"Interval, as expected after review: {key}", partial(after_review, key), runs=500)
        for key in ("precision", "recall", "profit")
    ),
    *(
        interval(f"{_RESTATED}: {name}", partial(of_measure, key, money=money, restated=True))
        for name, key, money in (
            ("precision", "precision", None),
            ("false omission rate", "false_omission_rate", None),
            ("F1", "f1", None),
            ("cases flagged", "flagged", None),
            ("profit of a campaign", "profit", campaign),
            ("profit on loans", "profit", loans),
        )
    ),
]
