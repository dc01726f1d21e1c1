"""A figure for each period, as far as the known outcomes settle it."""

from dataclasses import dataclass, field

import numpy as np

from metrics_core.base import cached_property
from metrics_core.money import Payoff, interval, measure
from metrics_core.numeric import Array, Estimate
from metrics_core.periods.tally import NEGATIVE, POSITIVE, Tally
from metrics_core.sweep import CELLS, Cells, Points

NEED_NO_OUTCOME = (
    "flagged",
    "reviewed",
    "passed",
    "flagged_share",
    "reviewed_share",
    "passed_share",
    "budget",
)


@dataclass(frozen=True, eq=False)
class Series:
    """A figure and its 95% interval, for each period. What is not known is NaN."""

    value: Array
    low: Array
    high: Array

    def __getitem__(self, period: int) -> Estimate:
        return Estimate(*(float(one[period]) for one in (self.value, self.low, self.high)))

    @property
    def known(self) -> Array:
        return ~np.isnan(self.value)

    def where(self, periods: Array) -> "Series":
        return Series(*(np.where(periods, x, np.nan) for x in (self.value, self.low, self.high)))

    def times(self, factor: Array | float) -> "Series":
        return Series(self.value * factor, self.low * factor, self.high * factor)


def _everyone(points: Points) -> Points:
    return points.derive(lambda c: Cells(c.tp + c.fn, c.fp + c.tn, 0 * c.fn, 0 * c.tn))


def value_of(points: Points, key: str, payoff: Payoff | None) -> Array:
    """Any measure or cell, or "event_rate"."""
    if key in CELLS:
        return points.cells[key]
    if key == "event_rate":
        return _everyone(points).value("precision")
    return measure(points, key, payoff)


def series_of(points: Points, key: str, payoff: Payoff | None) -> Series:
    if key == "event_rate":
        return series_of(_everyone(points), "precision", None)
    return Series(measure(points, key, payoff), *interval(points, key, payoff))


@dataclass(frozen=True, eq=False)
class Actual:
    """What happened, where only the `fair` zones' outcomes are a fair sample of themselves."""

    tally: Tally
    fair: Array
    payoff: Payoff | None
    _known: dict[str, Series] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def completed(self) -> Tally:
        return self.tally.completed(self.fair, NEGATIVE)

    @cached_property
    def _guesses(self) -> tuple[Points, Points]:
        return self.completed.points, self.tally.completed(self.fair, POSITIVE).points

    @cached_property
    def _everyone(self) -> Points:
        if self.tally.restated:
            return self.completed.points
        return self.tally.everyone

    def series(self, key: str) -> Series:
        """NaN where the figure hangs on outcomes that are not known."""
        if key not in self._known:
            self._known[key] = self._series(key)
        return self._known[key]

    def _series(self, key: str) -> Series:
        if key in NEED_NO_OUTCOME and not (key == "budget" and self.tally.review):
            return series_of(self._everyone, key, self.payoff)
        found = series_of(self._guesses[0], key, self.payoff)
        other = value_of(self._guesses[1], key, self.payoff)
        settled = np.isclose(found.value, other, rtol=1e-9, atol=0)
        return found.where(settled & (self.fair.any(axis=1) | (key in NEED_NO_OUTCOME)))
