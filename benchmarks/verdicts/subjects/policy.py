"""Review bands and cutoffs by group: the held-out gain, and the advice that rests on it."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from benchmarks.refine import refine
from benchmarks.verdicts.kinds import Kind, Sample, campaign, loans
from benchmarks.verdicts.rows import Row, alarm, interval, misses
from metrics_core import Goal, Payoff, choose
from metrics_core.choice import Grouping, GroupSweeps, Members, Policy, Refinement
from metrics_core.choice.policy.held_out import Judged, paired_gain
from metrics_core.money import Review
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset

RUNS = 400
_OVERSTATED = {"a": 1.0, "b": 0.5, "c": 2.0}
"""What each of three equally common groups has its scores multiplied by."""
Random = np.random.Generator


@cache
def _groups(rows: int) -> tuple[Array, Members]:
    """Rows are drawn independently, so dealing them in turn is dealing them at random."""
    place = np.arange(rows) % len(_OVERSTATED)
    return place, Members.of(np.array([*_OVERSTATED])[place])


def _refined(sample: Sample, data: Dataset, payoff: Payoff, review: Review | None) -> Refinement:
    grouping = Grouping.of("group", _groups(sample.kind.rows)[1], data, "score")
    return refine(data, "score", Goal(), payoff, review=review, grouping=grouping)


def groups_that_are_alike(sample: Sample, _: Random) -> bool:
    return _refined(sample, sample.dataset(), loans(sample.kind), None).recommended


def band_that_adds_nothing(sample: Sample, _: Random) -> bool:
    """A review costs just what it is worth at the break-even score, where it is worth most."""
    rate, payoff = sample.kind.event_rate, campaign(sample.kind)
    review = Review((0.8 - 0.2) * rate * payoff.fixed.tp, 0.8, 0.2)
    return refine(sample.dataset(), "score", Goal(), payoff, review=review).recommended


def _distorted(sample: Sample) -> Dataset:
    factors = np.array([*_OVERSTATED.values()])
    return sample.dataset(score=sample.score * factors[_groups(sample.kind.rows)[0]])


def _review(kind: Kind) -> Review:
    return Review(25 * kind.event_rate, 0.8, 0.2)


def _true_profit(kind: Kind, policy: Policy) -> float:
    review, pay, each = _review(kind), campaign(kind).fixed, []
    for group, factor in _OVERSTATED.items():
        own = policy.of(group)
        cells = kind.cells(np.array([own.threshold, own.reach("higher")]) / factor)
        (tp, tp_reached), (fp, fp_reached) = cells.tp, cells.fp
        reviewed = (tp_reached - tp) * (review.catch * pay.tp - review.cost)
        reviewed += (fp_reached - fp) * (review.false_alarm * pay.fp - review.cost)
        each.append(tp * pay.tp + fp * pay.fp + reviewed)
    return float(np.mean(each))


@dataclass(frozen=True)
class _Found:
    refinement: Refinement
    single: Policy
    truth: float
    """What the policy really gains over the single cutoff, on the file's volume."""


@lru_cache(1)
def _found(sample: Sample) -> _Found:
    kind, data = sample.kind, _distorted(sample)
    found = _refined(sample, data, campaign(kind), _review(kind))
    single = Policy.at(choose(data.sweep("score"), Goal(), campaign(kind)).point.threshold)
    gain = _true_profit(kind, found.policy) - _true_profit(kind, single)
    return _Found(found, single, gain * data.sweep("score").total)


def gain_by_folds(sample: Sample, _: Random) -> bool | None:
    return misses(_found(sample).refinement.gain_held_out, _found(sample).truth)


def gain_on_holdout(sample: Sample, random: Random) -> bool | None:
    found, kind, holdout = _found(sample), sample.kind, sample.kind.draw(random)
    policy = found.refinement.policy
    rows = GroupSweeps.of(_distorted(holdout), "score", _groups(kind.rows)[1], policy.names)
    gain = paired_gain([Judged(rows, policy, found.single)], campaign(kind), _review(kind))
    return misses(gain, found.truth / sample.sweep.total)


def gain_is_found(sample: Sample, _: Random) -> bool:
    return _found(sample).refinement.gain_held_out.sign > 0


ROWS = [
    interval("Interval: a policy’s held-out gain, on proof rows", gain_on_holdout, RUNS),
    interval("Interval: a policy’s held-out gain, by five folds", gain_by_folds, RUNS),
    Row("To compare: that gain, which is real, is found", gain_is_found, None, runs=RUNS),
    alarm(
        "False alarm: cutoffs by group, where groups are alike",
        groups_that_are_alike,
        RUNS // 2,
        should=0.025,
    ),
    alarm(
        "False alarm: a review band, where it adds nothing",
        band_that_adds_nothing,
        RUNS // 2,
        should=0.025,
    ),
]
