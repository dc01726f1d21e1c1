"""The cutoffs that the data cannot tell from the most profitable one, and how far that holds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from metrics_core.base import InputError
from metrics_core.choice.search import Goal, best_index
from metrics_core.money import Payoff, Terms, pay_moment, profit, profit_error, squared_pay
from metrics_core.numeric import Array
from metrics_core.sweep import FLAGGED, Points, Sweep, spread_splits

_ERRORS = 1.645
_FEW = 5
_STEP, _REACH = 1.02, 70
"""A what-if moves a figure by 2% at a time, up to four times or down to a quarter."""


@dataclass(frozen=True)
class NearBest:
    fewest: float
    """The cutoff at the end of the range that flags fewest."""
    most: float
    best_profit: float
    shortfall: float
    """The most that any cutoff inside the range earns less than the best."""

    @property
    def cutoffs(self) -> tuple[float, float]:
        """Lowest, then highest."""
        return min(self.fewest, self.most), max(self.fewest, self.most)

    @property
    def shortfall_share(self) -> float:
        return self.shortfall / self.best_profit if self.best_profit > 0 else math.nan

    def holds(self, threshold: float) -> bool:
        return self.cutoffs[0] <= threshold <= self.cutoffs[1]


def _steps(everyone: Points, gain: Payoff) -> dict[str, float]:
    """What flagging a positive ("tp") or a negative ("fp") gains, large cases counting more."""
    steps = {}
    for cell in FLAGGED:
        squares, total = (pay_moment(everyone, gain, j, j, (cell,)).item() for j in (2, 1))
        steps[cell] = squares / total if total else 0.0
    return steps


def _span(
    splits: Callable[[Array], Points], profits: Array, allowed: Array, payoff: Payoff
) -> tuple[int, int, int]:
    """The best index, and the first and last whose shortfall is within 1.645 standard errors."""
    best = int(best_index(profits, allowed))
    shortfall, gain = profits[best] - profits, payoff.of_flagging()
    everyone = splits(np.array([len(profits) - 1]))
    steps = _steps(everyone, gain)
    # No band of rows is noisier than all the rows together, which rules most splits out cheaply.
    loudest = math.sqrt(max(squared_pay(everyone, gain).item(), 0))
    widest = _ERRORS * loudest + _ERRORS**2 * max(map(abs, steps.values()))
    near = np.flatnonzero(allowed & (shortfall <= widest * (1 + 1e-9)))
    band = splits(near).between(splits(np.array([best])))
    variance = profit_error(band, gain) ** 2
    for cell, step in steps.items():
        # A band that has seen few of a class takes on the noise of those that would close the gap.
        closing = np.maximum(step * np.sign(near - best), 0)
        variance += (band.sums(0)[cell] < _FEW) * closing * np.maximum(shortfall[near], 0)
    near = near[shortfall[near] <= _ERRORS * np.sqrt(variance) + 1e-12 * abs(profits[best])]
    return best, int(near.min(initial=best)), int(near.max(initial=best))


def near_best(sweep: Sweep, payoff: Payoff, goal: Goal | None = None) -> NearBest:
    """The range around the best profit, among the cutoffs that the goal's limits allow."""
    profits = sweep.scan(partial(profit, payoff=payoff))
    allowed = np.ones(len(profits), dtype=bool)
    if goal and goal.limits:
        allowed = sweep.scan(partial(goal.allows, payoff=payoff)) > 0
    best, first, last = _span(sweep.splits, profits, allowed, payoff)
    shortfall = profits[best] - profits[first : last + 1].min()
    return NearBest(sweep.cutoff(first), sweep.cutoff(last), float(profits[best]), float(shortfall))


@dataclass(frozen=True)
class Sensitivity:
    """How far one assumption can move, alone, while a cutoff stays near-best."""

    lever: str
    value: float
    low: float
    high: float


def sensitivity(
    sweep: Sweep, threshold: float, terms: Terms, goal: Goal, event_is_positive: bool = True
) -> list[Sensitivity]:
    """For each figure in the terms, and for the event rate. Empty if it is not near-best now."""
    chosen = int(sweep.split_of(threshold))
    grid = np.union1d(spread_splits(sweep, 400), [chosen])
    place = int(np.searchsorted(grid, chosen))
    points = sweep.splits(grid)

    def holds(table: Points, under: Terms) -> bool:
        try:
            payoff = under.payoff(event_is_positive)
        except InputError:  # a share has passed 100%
            return False
        allowed = goal.allows(table, payoff)
        if not allowed[place]:
            return False
        _, first, last = _span(table.take, profit(table, payoff), allowed, payoff)
        return first <= place <= last

    def holds_with(lever: str, value: float) -> bool:
        if lever != "event_rate":
            return holds(points, terms.with_lever(lever, value))
        rate = value if event_is_positive else 1 - value
        return value < 1 and holds(sweep.restate(rate).splits(grid), terms)

    def reach(lever: str, value: float, step: float) -> float:
        # Near-best holds over an interval, so the edge can be found by halving.
        good, bad = 0, _REACH + 1
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if holds_with(lever, value * step**middle) else (good, middle)
        return value * step**good

    if not holds(points, terms):
        return []
    event_rate = sweep.event_rate if event_is_positive else 1 - sweep.event_rate
    return [
        Sensitivity(
            lever, value, *sorted((reach(lever, value, 1 / _STEP), reach(lever, value, _STEP)))
        )
        for lever, value in (terms.levers() | {"event_rate": event_rate}).items()
        if value
    ]
