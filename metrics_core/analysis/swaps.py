"""What is gained by treating some cases differently. Only those cases add to the noise."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.money import Payoff
from metrics_core.numeric import Array, Estimate
from metrics_core.sweep import Cells, Dataset

CAUGHT = Payoff(Cells(1.0, 0.0, 0.0, 0.0))
SPARED = Payoff(Cells(0.0, 0.0, 0.0, 1.0))
"""Payoffs that count the positives flagged, and the negatives passed."""


@dataclass(frozen=True, eq=False)
class Swaps:
    """The rows that change sides, wholly or in part."""

    is_positive: Array
    count: Array
    moved: Array
    """The weight of each of the row's cases that is newly flagged; negative if newly passed."""
    amount: Array

    @classmethod
    def of(cls, data: Dataset, rows: Array, change: Array, scale: tuple[float, float]) -> "Swaps":
        """`change` is how much more of each of `rows` is flagged. `scale` weights the classes."""
        count, weight, amount = (
            np.ones(len(rows)) if column is None else column[rows]
            for column in (data.count, data.weight, data.amount)
        )
        is_positive = data.outcome[rows] == 1
        return cls(is_positive, count, change * weight * np.where(is_positive, *scale), amount)

    @property
    def cells(self) -> Cells[float]:
        """By the cell that they end in."""
        size, sides = np.abs(self.moved) * self.count, (self.moved > 0, self.moved < 0)
        classes = self.is_positive, ~self.is_positive
        return Cells(*(float(size[side & own].sum()) for side in sides for own in classes))

    def gain(self, payoff: Payoff, *, same_volume: bool = False) -> Estimate:
        """The change in what the cases pay, with its paired interval.

        At the same volume each case let in puts another out, so what varies is its worth beyond
        the average of those that move.
        """
        if not len(self.moved):
            return Estimate(0.0, 0.0, 0.0)
        flagging, size = payoff.of_flagging(), np.abs(self.moved) * self.count
        if_positive, if_negative = (
            flagging.fixed[cell] + flagging.per_amount[cell] * self.amount for cell in ("tp", "fp")
        )
        worth = np.where(self.is_positive, if_positive, if_negative)
        usual = np.average(worth, weights=size) if same_volume else 0
        variance = self.count @ (self.moved * (worth - usual)) ** 2
        # Room for one more case to have gone the other way, or a few lucky ones would look sure.
        # A real cutoff may have been set just at a lucky case, which makes it two.
        one_case = np.average(np.abs(self.moved * (if_positive - if_negative)), weights=size)
        variance += (1 if same_volume else 2) * one_case**2
        return Estimate.normal(float(self.count @ (self.moved * worth)), math.sqrt(variance))
