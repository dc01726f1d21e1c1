"""What one rule gains over another on the same cases. Only those treated apart add noise."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.choice.policy.policy import Action
from metrics_core.choice.policy.search import pay_form
from metrics_core.money import Payoff, Review
from metrics_core.numeric import Array, Estimate
from metrics_core.sweep import Dataset, Event, Sweep

_ROOM = 2
"""Unseen cases that might have gone the other way. Without them, a few lucky ones look sure."""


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

    def _gains(self, payoff: Payoff, review: Review | None) -> tuple[Array, Array]:
        """What a case of each row gains if it is positive, and if it is negative."""
        form = pay_form(payoff, review)
        change = (form[:, None] - form[None, :])[self.new, self.old]
        if_positive, if_negative = (change[:, 0] + change[:, 1] * self.amount[:, None]).T
        return if_positive, if_negative

    def gain(self, payoff: Payoff, review: Review | None) -> Estimate:
        """The new rule's profit less the old one's, with its paired 95% interval."""
        if not len(self.old):
            return Estimate(0.0, 0.0, 0.0)
        if_positive, if_negative = self._gains(payoff, review)
        each = self.weight * np.where(self.is_positive, if_positive, if_negative)
        variance, everyone = self.count @ each**2, self.sweep.at_each([self.sweep.everyone])
        mass, squares = (np.concatenate([*everyone.sums(i)][:2]) for i in (1, 2))
        # A restated event rate is taken as known, so each class then varies about its own mean.
        strata = [[0], [1]] if self.sweep.restated else [[0, 1]]
        for classes in strata:
            own = self.count * np.isin(~self.is_positive, classes)
            mean = own @ each / mass[classes].sum()
            variance += mean**2 * squares[classes].sum() - 2 * mean * own @ (self.weight * each)
        one_case = np.average(
            self.weight * np.abs(if_positive - if_negative), weights=self.count * self.weight
        )
        error = math.sqrt(max(variance, 0) + _ROOM * one_case**2)
        return Estimate.normal(float(self.count @ each), error)

    def break_even(self, payoff: Payoff, review: Review | None, event: Event) -> float:
        """How many times their events the newly passed could have, before the gain is gone.

        Passing is the side away from the event. NaN if there is no gain, or nothing could undo it.
        """
        acted = event.first(Action.FLAGGED, Action.PASSED)[0]
        passed = (self.old == acted) & (self.new == Action.PASSED - acted)
        if_event, if_other = event.first(*self._gains(payoff, review))
        cases = self.count * self.weight * passed
        events = cases * (self.is_positive == event.is_positive)
        gain, cost = self.gain(payoff, review).value, events @ (if_other - if_event)
        if not (gain > 0 and cost > 0):
            return math.nan
        factor = float(1 + gain / cost)
        return factor if factor * events.sum() <= cases.sum() else math.nan
