"""What one rule gains over another on the same cases. Only those treated apart add noise."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.choice.policy.policy import Action
from metrics_core.choice.policy.search import pay_form
from metrics_core.money import Payoff, Review
from metrics_core.numeric import Array, Estimate, design_effect, ratio
from metrics_core.sweep import Cells, Dataset, Event, Sweep

_ROOM, _ROOM_AT_SAME_VOLUME = 1.5, 1.0
"""Unseen cases that might have gone the other way. Without them, a few lucky ones look sure.

A real cutoff needs more, since it may have been set just at a lucky case."""
_FEW = 100
"""With this many cases of a class, their own sizes count for half of what it adds in noise."""


@dataclass(frozen=True, eq=False)
class Swaps:
    """The rows that two rules treat differently."""

    data: Dataset
    model: str
    sweep: Sweep
    """Of all the model's cases, at the volume that the gain is for."""
    rows: Array
    old: Array
    new: Array
    """Each row's `Action`."""
    is_positive: Array
    count: Array
    weight: Array
    """Of each of a row's cases, or of the part of it that moves."""
    amount: Array

    @classmethod
    def of(
        cls,
        data: Dataset,
        model: str,
        volume: float,
        old: Array,
        new: Array,
        part: Array | None = None,
    ) -> "Swaps":
        """Among a model's rows, scaled to a volume. `old` and `new` hold every row's action."""
        sweep = data.sweep(model).scaled_to(volume)
        rows = np.flatnonzero(data.used(model) & (old != new))
        count, weight, amount, part = (
            np.ones(len(rows)) if column is None else column[rows]
            for column in (data.count, data.weight, data.amount, part)
        )
        is_positive = data.outcome[rows] == 1
        weight = part * weight * np.where(is_positive, *sweep.scale)
        return cls(
            data, model, sweep, rows, old[rows], new[rows], is_positive, count, weight, amount
        )

    @classmethod
    def of_flags(cls, data: Dataset, model: str, volume: float, old: Array, new: Array) -> "Swaps":
        """As `of`, from how much of each row is flagged: all or none, or a share of it in a tie."""
        change = np.subtract(new, old, dtype=float)
        sides = (
            np.where(moves, np.int8(Action.FLAGGED), np.int8(Action.PASSED))
            for moves in (change < -1e-12, change > 1e-12)
        )
        return cls.of(data, model, volume, next(sides), next(sides), np.abs(change))

    @property
    def cells(self) -> Cells[float]:
        """The weighted cases that end up flagged or passed, by the cell that they end in."""
        sides = self.new == Action.FLAGGED, self.new == Action.PASSED
        mass, classes = self.count * self.weight, (self.is_positive, ~self.is_positive)
        return Cells(*(float(mass[side & own].sum()) for side in sides for own in classes))

    def _gains(self, payoff: Payoff, review: Review | None, amount: Array) -> Array:
        """What a case of each row gains if it is positive, and under that if it is negative."""
        form = pay_form(payoff, review)
        fixed, rate = (form[:, None] - form[None, :])[self.new, self.old].transpose(1, 2, 0)
        return fixed + rate * amount

    def gain(
        self, payoff: Payoff, review: Review | None = None, *, same_volume: bool = False
    ) -> Estimate:
        """The new rule's profit less the old one's, with its paired 95% interval.

        At the `same_volume` each case let in puts another out, so what varies is its worth beyond
        the average of those that move.
        """
        if not len(self.old):
            return Estimate(0.0, 0.0, 0.0)
        mass, (weight, amount) = self.count * self.weight, self._as_either_class()
        if_positive, if_negative = self._gains(payoff, review, self.amount)
        worth = np.where(self.is_positive, if_positive, if_negative)
        way = np.where(self.new < self.old, 1, -1)
        usual = way * np.average(way * worth, weights=mass) if same_volume else 0
        either = self._gains(payoff, review, amount) - usual
        variance, effect = self._variance(self.weight * (worth - usual), weight * either**2)
        one_case = effect * np.average(np.abs(np.subtract(*(weight * either))), weights=mass)
        room = _ROOM_AT_SAME_VOLUME if same_volume else _ROOM
        return Estimate.normal(float(mass @ worth), math.sqrt(variance + room * one_case**2))

    def _variance(self, each: Array, squares: Array) -> tuple[float, float]:
        """Of the sum of what `each` case gains; and the design effect that is part of it.

        A sum of a few large losses looks steadiest just when it has missed the largest. So a class
        with few cases here takes some of its noise from the `squares` of all these rows.
        """
        classes = np.array([self.is_positive, ~self.is_positive])
        # A restated event rate is taken as known, so each class then varies about its own mean.
        strata = np.eye(2) if self.sweep.restated else np.ones((1, 2))
        within = strata @ classes * self.count * each
        mean = within.sum(axis=1) / (strata @ self._totals(1))
        effect = self._design_effect(each, mean @ strata)
        own = classes @ (self.count * each**2)
        # Heavy rows have less than their full say: a sample is thin where its events are scarce.
        say = self.count * self.weight**0.75
        pooled = classes @ (self.count * self.weight) * np.average(squares, axis=1, weights=say)
        variance = (own + (pooled - own) * _FEW / (_FEW + classes @ self.count / effect)).sum()
        variance += mean**2 @ strata @ self._totals(2) - 2 * mean @ within @ self._whole(self.rows)
        return effect * max(variance, 0), effect

    def _whole(self, rows: Array) -> Array:
        """The weight of a case in each of these rows of the data."""
        scale = np.where(self.data.outcome[rows] == 1, *self.sweep.scale)
        return scale if self.data.weight is None else scale * self.data.weight[rows]

    def _design_effect(self, each: Array, means: Array) -> float:
        """`means` is the gain for a unit of weight, among positives and among negatives."""
        data = self.data
        if data.cluster is None:
            return 1.0
        used = np.flatnonzero(data.used(self.model))
        centred = -self._whole(used) * np.where(data.outcome[used] == 1, *means)
        centred[np.searchsorted(used, self.rows)] += each
        count = None if data.count is None else data.count[used]
        return float(design_effect(centred, data.cluster[used], count).item())

    def _totals(self, weight: int, amount: int = 0) -> Array:
        """Σ weightⁱ · amountʲ over all the positives, and over all the negatives."""
        flagged = self.sweep.at_each([self.sweep.everyone]).sums(weight, amount)
        return np.concatenate([flagged.tp, flagged.fp])

    def _as_either_class(self) -> tuple[Array, Array]:
        """Each row's weight and amount had it been positive, and had it been negative.

        One class may have been sampled more thinly than the other, or may borrow more.
        """
        tops = [1 if c.weight is None else c.weight.max(initial=0) for c in self.sweep.classes]
        usual = np.multiply(tops, self.sweep.scale), ratio(self._totals(1, 1), self._totals(1))
        weight, amount = (
            np.nan_to_num(np.outer(size, ratio(column, np.where(self.is_positive, *size))))
            for column, size in zip((self.weight, self.amount), usual, strict=True)
        )
        return weight, amount

    def break_even(self, payoff: Payoff, review: Review | None, event: Event) -> float:
        """How many times their events the newly passed could have, before the gain is gone.

        Passing is the side away from the event. NaN if there is no gain, or nothing could undo it.
        """
        acted = event.first(Action.FLAGGED, Action.PASSED)[0]
        passed = (self.old == acted) & (self.new == Action.PASSED - acted)
        if_event, if_other = event.first(*self._gains(payoff, review, self.amount))
        mass, is_event = self.count * self.weight, self.is_positive == event.is_positive
        cases, events = mass * passed, mass * passed * is_event
        gain, cost = mass @ np.where(is_event, if_event, if_other), events @ (if_other - if_event)
        if not (gain > 0 and cost > 0):
            return math.nan
        factor = float(1 + gain / cost)
        return factor if factor * events.sum() <= cases.sum() else math.nan
