"""The figures behind the slider.

One cutoff of a policy moves while the others are held. For Present, a thousand dots and some pairs
drawn at random stand for the cases.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.choice import GroupSweeps, Policy, further
from metrics_core.money import ZONES, Payoff, Review, Zone, estimates, measure, profit, zone
from metrics_core.numeric import Array, Estimate
from metrics_core.study.scenario import Scenario
from metrics_core.sweep import (
    CELLS,
    FLAGGED,
    METRICS,
    ClassScores,
    Points,
    Sweep,
    add,
    cutoffs_in_order,
)


@dataclass(frozen=True)
class Slider:
    """A policy with one group's cutoff left free.

    It does not hold where that cutoff stands, so what is cached on it outlasts a move.
    """

    parts: GroupSweeps
    policy: Policy
    review: Review | None
    group: str | None
    unpooled: tuple[tuple[float, float], ...] = ()
    """Over bins: cutoffs whose profit is told exactly, each with what the bins leave out of it."""

    @classmethod
    def of(cls, study: Scenario, group: str | None) -> "Slider":
        """For a group of the policy in force. None is everyone else."""
        policy = study.plan.policy
        held = policy.with_cutoffs(group, replace(policy.of(group), threshold=0.0))
        review = study.plan.review if policy.has_band else None
        return cls(study.parts(), held, review, group)

    @property
    def sweep(self) -> Sweep:
        """Of the cases that the moving cutoff applies to."""
        return self.parts.sweeps[self.policy.place(self.group)]

    @property
    def review_threshold(self) -> float | None:
        return self.policy.of(self.group).review_threshold

    def at(self, cutoffs: ArrayLike, volume: float | None = None) -> Points:
        """The whole policy's matrix at each position."""
        return self.parts.scaled_to(volume).along(self.policy, self.review, self.group, cutoffs)

    def profits(self, cutoffs: Array, payoff: Payoff, volume: float | None = None) -> Array:
        """The whole policy's at each position."""
        return np.add(profit(self.at(cutoffs, volume), payoff), self._left_out(cutoffs, volume))

    def profit_estimates(self, cutoffs: Array, payoff: Payoff, volume: float) -> list[Estimate]:
        """As `profits`, with their intervals."""
        found = estimates(self.at(cutoffs, volume), "profit", payoff)
        return list(map(Estimate.shifted, found, self._left_out(cutoffs, volume)))

    def _left_out(self, cutoffs: Array, volume: float | None) -> list[float]:
        more, scale = dict(self.unpooled), volume / self.parts.total if volume else 1
        return [more.get(at, 0) * scale for at in cutoffs.tolist()]

    def reach(self, cutoffs: Array) -> Array:
        """The band's other edge at each position, or the cutoff itself where there is no band."""
        other = self.review_threshold
        return cutoffs if other is None else further(self.parts.direction, cutoffs, other)


def table_along(study: Scenario, slider: Slider, stops: Array) -> pd.DataFrame:
    """The whole policy's figures at these stops and at its own cutoff, the fewest flagged first.

    With a band, the cells and metrics are those expected after review, and the zones are before it.
    """
    policy, group = study.plan.policy, slider.group
    cutoffs = cutoffs_in_order(study.sweep, [*stops, policy.of(group).threshold])
    points = slider.at(cutoffs)
    keys = [*(ZONES if policy.has_band else ()), *METRICS]
    moved = {"group": group or ""} if policy.groups else {}
    cells = dict(zip(CELLS, points.cells, strict=True))
    figures = {key: measure(points, key) for key in keys}
    if study.payoff:
        figures["profit"] = slider.profits(cutoffs, study.payoff)
    return pd.DataFrame({**moved, "threshold": cutoffs, **cells, **figures})


DOTS = 1000
_FEW, _ENOUGH = 15, 50
PAIRS = 5000
"""Enough for the share ranked rightly to come within about a point of the AUC."""


def _scores_at(one: ClassScores, shares: Array) -> Array:
    """The score under which each share of the class's weight lies."""
    terms, last = one.terms(), len(one.scores) - 1
    if terms is None:
        return one.scores[np.minimum((shares * len(one.scores)).astype(int), last)]
    running = np.cumsum(terms)
    return one.scores[np.minimum(np.searchsorted(running, shares * running[-1], "right"), last)]


@dataclass(frozen=True, eq=False)
class Dots:
    """Each class's scores at evenly spaced quantiles, the first to be flagged first."""

    positives: Array
    negatives: Array
    in_proportion: tuple[int, int]
    """How many of each class's dots make up the file's own mix. A class has at least one."""

    @classmethod
    def of(cls, sweep: Sweep) -> "Dots":
        """A class too rare to show a shape gets further dots, as far as it has cases for them."""
        cases = [round(one.total(0)) for one in sweep.classes]
        least = [int(weight > 0) for weight in (sweep.positives, sweep.negatives)]
        total = max(min(DOTS, sum(cases)), sum(least))
        positives = min(max(round(total * sweep.event_rate), least[0]), total - least[1])
        mix, order = (positives, total - positives), -1 if sweep.direction == "higher" else 1
        sizes = [
            n if n >= _FEW else max(n, min(own, _ENOUGH)) for n, own in zip(mix, cases, strict=True)
        ]
        first, second = (
            _scores_at(one, (np.arange(size) + 0.5) / size)[::order]
            for one, size in zip(sweep.classes, sizes, strict=True)
        )
        return cls(first, second, mix)

    @property
    def total(self) -> int:
        """Of the dots that are in proportion."""
        return sum(self.in_proportion)

    @property
    def is_enlarged(self) -> bool:
        """Whether a class has more than its share of dots."""
        return len(self.positives) + len(self.negatives) > self.total

    def swapped(self) -> "Dots":
        return Dots(self.negatives[::-1], self.positives[::-1], self.in_proportion[::-1])

    def sent(self, points: Points) -> dict[tuple[Zone, bool], Array]:
        """How many dots go each way at each of the points, by zone and by whether positive."""
        found = {}
        for dots, key in ((self.positives, "recall"), (self.negatives, "fpr")):
            shares = np.nan_to_num([zone(points, name).value(key) for name in ZONES])
            # Rounding the running total keeps every dot in exactly one zone.
            ends = np.rint(shares.cumsum(axis=0) * len(dots)).astype(int)
            for name, each in zip(ZONES, np.diff(ends, axis=0, prepend=0), strict=True):
                found[name, key == "recall"] = each
        return found


@dataclass(frozen=True, eq=False)
class Pairs:
    """The scores of a positive and of a negative, drawn by weight again and again."""

    positives: Array
    negatives: Array
    credit: Array
    """1 where the positive would be flagged first, 0 where the negative would, and ½ for a tie."""

    @classmethod
    def of(cls, sweep: Sweep, size: int = PAIRS, seed: int = 0) -> "Pairs":
        random = np.random.default_rng(seed)
        positives, negatives = (_scores_at(one, random.random(size)) for one in sweep.classes)
        ahead = positives > negatives if sweep.direction == "higher" else positives < negatives
        return cls(positives, negatives, ahead + (positives == negatives) / 2)

    @property
    def share_right(self) -> Array:
        """After each pair. It tends to the AUC."""
        return np.divide(self.credit.cumsum(), np.arange(1, len(self.credit) + 1))


def profit_at_random(sweep: Sweep, points: Points, payoff: Payoff) -> Array:
    """What flagging as large a share of the sweep's cases earns on average, with no model."""
    none, everyone = profit(sweep.at_each([sweep.nobody, sweep.everyone]), payoff)
    share = add(points.cells, FLAGGED) / add(points.cells)
    return np.asarray(none + share * (everyone - none))
