"""What one rule gains over another on the same cases. Only those treated apart add noise."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.choice.policy.policy import Action
from metrics_core.choice.policy.search import pay_form
from metrics_core.money import Payoff, Review
from metrics_core.numeric import Array, Estimate, ratio
from metrics_core.sweep import Dataset, Event, Sweep

_ROOM = 1.5
"""Unseen cases that might have gone the other way. Without them, a few lucky ones look sure."""
_FEW = 100
"""With this many cases of a class, their own sizes count for half of what it adds in noise."""


@dataclass(frozen=True, eq=False)
class Swaps:
    """The rows that two rules treat differently."""

    sweep: Sweep
    """Of all the cases, at the volume that the gain is for."""
    old: Array
    new: Array
    """Each row's `Action`."""
    is_positive: Array
    count: Array
    weight: Array
    amount: Array

    @classmethod
    def of(cls, data: Dataset, model: str, volume: float, old: Array, new: Array) -> "Swaps":
        """Among a model's rows, scaled to a volume. `old` and `new` hold every row's action."""
        sweep = data.sweep(model).scaled_to(volume)
        rows = np.flatnonzero(data.used(model) & (old != new))
        count, weight, amount = (
            np.ones(len(rows)) if column is None else column[rows]
            for column in (data.count, data.weight, data.amount)
        )
        is_positive = data.outcome[rows] == 1
        weight = weight * np.where(is_positive, *sweep.scale)
        return cls(sweep, old[rows], new[rows], is_positive, count, weight, amount)

    def _gains(self, payoff: Payoff, review: Review | None, amount: Array) -> Array:
        """What a case of each row gains if it is positive, and under that if it is negative."""
        form = pay_form(payoff, review)
        fixed, rate = (form[:, None] - form[None, :])[self.new, self.old].transpose(1, 2, 0)
        return fixed + rate * amount

    def gain(self, payoff: Payoff, review: Review | None) -> Estimate:
        """The new rule's profit less the old one's, with its paired 95% interval.

        A sum of a few large losses looks steadiest just when it has missed the largest. So a class
        with few cases here takes some of its noise from the sizes of all these rows.
        """
        if not len(self.old):
            return Estimate(0.0, 0.0, 0.0)
        classes, mass = np.array([self.is_positive, ~self.is_positive]), self.count * self.weight
        each = self.weight * np.where(self.is_positive, *self._gains(payoff, review, self.amount))
        own = classes @ (self.count * each**2)
        weight, amount = self._as_either_class()
        gains = self._gains(payoff, review, amount)
        # Heavy rows have less than their full say: a sample is thin where its events are scarce.
        say = self.count * self.weight**0.75
        pooled = (classes @ mass) * np.average(weight * gains**2, axis=1, weights=say)
        variance = (own + (pooled - own) * _FEW / (_FEW + classes @ self.count)).sum()
        # A restated event rate is taken as known, so each class then varies about its own mean.
        strata = np.eye(2) if self.sweep.restated else np.ones((1, 2))
        within = strata @ classes * self.count * each
        mean = within.sum(axis=1) / (strata @ self._totals(1))
        variance += mean**2 @ strata @ self._totals(2) - 2 * mean @ within @ self.weight
        one_case = np.average(np.abs(np.subtract(*(weight * gains))), weights=mass)
        error = math.sqrt(max(variance, 0) + _ROOM * one_case**2)
        return Estimate.normal(float(self.count @ each), error)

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
