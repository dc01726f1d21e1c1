"""Review bands and cutoffs by group: the held-out gain, the advice on it, and their limits."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

import numpy as np

from benchmarks.refine import posed, refine
from benchmarks.verdicts.kinds import KINDS, Kind, Sample, campaign, loans
from benchmarks.verdicts.rows import alarm, found, interval, misses
from benchmarks.verdicts.subjects.limits import LIMITS, binding, nine_in_ten
from metrics_core import METRICS, Cells, Goal, Payoff
from metrics_core.choice import (
    Grouping,
    GroupSweeps,
    Members,
    Policy,
    Refinement,
    Searches,
    TimeLimit,
)
from metrics_core.choice.policy.held_out import Judged, paired_gain
from metrics_core.money import Review
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset

RUNS, _LIMIT_RUNS = 400, 120
_OVERSTATED = np.array([1.0, 0.5, 2.0])
"""What equally common groups have their scores multiplied by, in turn."""
_AMPLE = tuple(replace(kind, rows=20_000) for kind in KINDS if kind.name not in ("Small", "Rare"))
Random = np.random.Generator


@cache
def _groups(rows: int, groups: int = 3) -> tuple[Array, Members]:
    """Rows are drawn independently, so dealing them in turn is dealing them at random."""
    place = np.arange(rows) % groups
    return place, Members.of(place.astype(str))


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


def _distorted(sample: Sample, groups: int = 3) -> Dataset:
    factors = np.resize(_OVERSTATED, groups)
    return sample.dataset(score=sample.score * factors[_groups(sample.kind.rows, groups)[0]])


def _review(kind: Kind) -> Review:
    return Review(25 * kind.event_rate, 0.8, 0.2)


def _truth(kind: Kind, policy: Policy, groups: int = 3) -> tuple[Cells[Array], float]:
    """The population's share in each cell after review, and the share that is reviewed."""
    rules = (policy.of(str(group)) for group in range(groups))
    cutoffs = np.array([(own.threshold, own.reach("higher")) for own in rules])
    outright, reach = np.mean([*kind.cells(cutoffs.T / np.resize(_OVERSTATED, groups))], axis=2).T
    band, review = (reach - outright)[:2], _review(kind)
    flagged = band * (review.catch, review.false_alarm)
    return Cells(*(outright + np.append(flagged, -flagged))), float(band.sum())


def _true_profit(kind: Kind, policy: Policy) -> float:
    cells, reviewed = _truth(kind, policy)
    return float(np.dot([*cells], [*campaign(kind).fixed]) - reviewed * _review(kind).cost)


@dataclass(frozen=True)
class _Found:
    refinement: Refinement
    single: Policy
    truth: float
    """What the policy really gains over the single cutoff, on the file's volume."""


@lru_cache(1)
def _found(sample: Sample) -> _Found:
    kind, data = sample.kind, _distorted(sample)
    best = _refined(sample, data, campaign(kind), _review(kind))
    single = Policy.at(best.single.point.threshold)
    gain = _true_profit(kind, best.policy) - _true_profit(kind, single)
    return _Found(best, single, gain * data.sweep("score").total)


def gain_by_folds(sample: Sample, _: Random) -> bool | None:
    return misses(_found(sample).refinement.gain_held_out, _found(sample).truth)


def gain_on_holdout(sample: Sample, random: Random) -> bool | None:
    best, kind, holdout = _found(sample), sample.kind, sample.kind.draw(random)
    policy = best.refinement.policy
    rows = GroupSweeps.of(_distorted(holdout), "score", _groups(kind.rows)[1], policy.names)
    gain = paired_gain([Judged(rows, policy, best.single)], campaign(kind), _review(kind))
    return misses(gain, best.truth / sample.sweep.total)


def gain_is_found(sample: Sample, _: Random) -> bool:
    return _found(sample).refinement.gain_held_out.sign > 0


def groups_that_differ(sample: Sample, _: Random) -> bool:
    """They are rightly named if the group whose scores are too high gets the highest cutoff."""
    refined = _refined(sample, _distorted(sample), campaign(sample.kind), None)
    low, high = (refined.policy.of(group).threshold for group in ("1", "2"))
    return refined.recommended and low < high


def band_that_pays(sample: Sample, _: Random) -> bool:
    review, payoff = Review(10 * sample.kind.event_rate, 0.9, 0.1), campaign(sample.kind)
    return refine(sample.dataset(), "score", Goal(), payoff, review=review).recommended


def breaks_a_limit(groups: int, band: bool, sample: Sample, random: Random) -> bool | None:
    """One of the three limits at random. None where a group is too small for its own cutoff."""
    kind, data = sample.kind, _distorted(sample, groups)
    limit = binding(kind, str(random.choice([*LIMITS])))
    grouping = Grouping.of("group", _groups(kind.rows, groups)[1], data, "score")
    if grouping.too_small:
        return None
    goal, review = Goal(limits=(limit,)), _review(kind) if band else None
    problem = posed(data, "score", goal, campaign(kind), review, grouping if groups > 1 else None)
    if not (policy := Searches(problem, TimeLimit()).exactly(goal).chosen.best):
        return None
    return not limit.met(METRICS[limit.key].compute(_truth(kind, policy, groups)[0]))


ROWS = [
    interval("Interval: a policy’s held-out gain, on proof rows", gain_on_holdout, RUNS),
    interval("Interval: a policy’s held-out gain, by five folds", gain_by_folds, RUNS),
    found("A band and three groups do gain, on files of the usual sizes", gain_is_found, 0, RUNS),
    found(
        "Two groups in three have scores halved or doubled",
        groups_that_differ,
        0.8,
        200,
        _AMPLE,
        ("Weighted",),
    ),
    found("Reviews are right 9 times in 10, and cheap", band_that_pays, 0.9, 200, _AMPLE),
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
    *(
        nine_in_ten(what, partial(breaks_a_limit, groups, band), _LIMIT_RUNS)
        for what, groups, band in (
            ("a review band", 1, True),
            ("2 groups", 2, False),
            ("5 groups", 5, False),
            ("15 groups", 15, False),
            ("5 groups with bands", 5, True),
        )
    ),
]
