"""The top of the profit curve: the cutoffs that are near-best, and the steady one among them.

The curve is flat there, so the file's own peak is mostly noise.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from metrics_core.choice.search import Choice, Goal, best_cutoff, best_index
from metrics_core.money import (
    Payoff,
    check_payoff,
    pay_moment,
    profit,
    profit_error,
    squared_pay,
    volume,
)
from metrics_core.numeric import SEED, Array, draw_cases, ratio
from metrics_core.sweep import FLAGGED, Cells, Points, Sweep, spread_splits

_Z_ONE_SIDED = 1.645
_FEW = 5
_LEEWAY = 0.25
"""How far rounding may move the steady cutoff, in standard deviations of the peaks' ranks."""


def recommend(sweep: Sweep, goal: Goal, payoff: Payoff | None) -> Choice:
    """The cutoff to take: within the limits and their margins, and for profit the steady one."""
    check_payoff(sweep, payoff)
    is_steady = goal.aim_given(payoff) == "profit" and not goal.exact
    return best_cutoff(
        sweep, goal, payoff, steady_cutoff(sweep, payoff) if payoff and is_steady else None
    )


def steady_cutoff(sweep: Sweep, payoff: Payoff) -> float:
    """The mean of the peaks of many resamples, kept near-best and rounded."""
    if sweep.direction == "lower":  # so that the draws do not depend on which class is positive
        return steady_cutoff(sweep.swapped(), payoff.swapped())
    profits = sweep.scan(partial(profit, payoff=payoff))
    peak, near = near_best_splits(sweep.splits, profits, np.ones(len(profits), dtype=bool), payoff)
    grid = sweep.splits(np.union1d(spread_splits(sweep, 600), [peak]))
    peaks = volume(grid, "flagged")[best_index(profit(resampled(grid), payoff))]
    ranks = volume(sweep.splits(near), "flagged")
    place = int(np.abs(ranks - peaks.mean()).argmin())
    close = near[np.abs(ranks - ranks[place]) <= _LEEWAY * peaks.std()]
    first, last = max(close[0], 1), min(close[-1], sweep.last_split - 1)
    if first <= near[place] <= last and not sweep.edges:
        rounded = sweep.cutoff_between(sweep.distinct[-last - 1], sweep.distinct[-first])
        if sweep.split_of(rounded) in close:
            return rounded
    return sweep.cutoff(int(near[place]))


def resampled(grid: Points) -> Points:
    """The same splits in each resample: every cell has one row for each draw.

    Each bin of score and class keeps its Σw², so the draws have the linearised variance.
    """
    random = np.random.default_rng(SEED)

    def bins(weight: int, amount: int) -> Array:
        sums = grid.sums(weight, amount)
        return np.maximum(np.diff([sums.tp, sums.fp]), 0)

    mass = bins(1, 0)
    cases, each = draw_cases(random, mass, bins(2, 0), by_class=grid.restated)

    @cache
    def amounts(power: int) -> Array:
        """Σ amountʲ over the cases drawn."""
        mean = np.nan_to_num(ratio(bins(1, power), mass))
        if power != 1:
            return cases * mean
        spread = np.sqrt(np.maximum(amounts(2) - cases * mean**2, 0))
        return cases * mean + spread * random.standard_normal(cases.shape)

    def sums(weight: int, amount: int) -> Cells[Array]:
        drawn = (amounts(amount) if amount else cases) * each**weight
        flagged = np.cumulative_sum(drawn, axis=-1, include_initial=True)
        passed = flagged[..., -1:] - flagged
        return Cells(flagged[:, 0], flagged[:, 1], passed[:, 0], passed[:, 1])

    return Points(sums, restated=grid.restated)


@dataclass(frozen=True)
class NearBest:
    """The range of cutoffs whose profit the data cannot tell from the best."""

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
        """The shortfall as a share of the best profit. NaN unless that is positive."""
        return self.shortfall / self.best_profit if self.best_profit > 0 else math.nan

    def holds(self, threshold: float) -> bool:
        """Whether a cutoff lies in the range."""
        return self.cutoffs[0] <= threshold <= self.cutoffs[1]


def near_best(sweep: Sweep, payoff: Payoff, goal: Goal | None = None) -> NearBest:
    """The range around the best profit, among the cutoffs that the goal's limits allow."""
    profits = sweep.scan(partial(profit, payoff=payoff))
    allowed = np.ones(len(profits), dtype=bool)
    if goal and goal.limits:
        allowed = sweep.scan(partial(goal.allows, payoff=payoff)) > 0
    best, near = near_best_splits(sweep.splits, profits, allowed, payoff)
    first, last = int(near[0]), int(near[-1])
    shortfall = profits[best] - profits[first : last + 1].min()
    return NearBest(sweep.cutoff(first), sweep.cutoff(last), float(profits[best]), float(shortfall))


def near_best_splits(
    splits: Callable[[Array], Points], profits: Array, allowed: Array, payoff: Payoff
) -> tuple[int, Array]:
    """The best index, and in order all whose shortfall is within 1.645 standard errors."""
    best = int(best_index(profits, allowed))
    shortfall, gain = profits[best] - profits, payoff.of_flagging()
    everyone = splits(np.array([len(profits) - 1]))
    steps = _gain_per_case(everyone, gain)
    # No band of rows is noisier than all the rows together, which rules most splits out cheaply.
    largest_error = math.sqrt(max(squared_pay(everyone, gain).item(), 0))
    widest = _Z_ONE_SIDED * largest_error + _Z_ONE_SIDED**2 * max(map(abs, steps.values()))
    near = np.flatnonzero(allowed & (shortfall <= widest * (1 + 1e-9)))
    band = splits(near).between(splits(np.array([best])))
    variance = profit_error(band, gain) ** 2
    for cell, step in steps.items():
        # A band that has seen few of a class takes on the noise of those that would close the gap.
        closing = np.maximum(step * np.sign(near - best), 0)
        variance += (band.sums(0)[cell] < _FEW) * closing * np.maximum(shortfall[near], 0)
    near = near[shortfall[near] <= _Z_ONE_SIDED * np.sqrt(variance) + 1e-12 * abs(profits[best])]
    return best, np.union1d(near, [best])


def _gain_per_case(everyone: Points, gain: Payoff) -> dict[str, float]:
    """What flagging a positive ("tp") or a negative ("fp") gains, large cases counting more."""
    steps = {}
    for cell in FLAGGED:
        squares, total = (pay_moment(everyone, gain, j, j, (cell,)).item() for j in (2, 1))
        steps[cell] = squares / total if total else 0.0
    return steps
