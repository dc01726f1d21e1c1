"""The top of the profit curve: the cutoffs that are near-best, and the steady one among them.

The curve is flat there, so the file's own peak is mostly noise.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice.resampling import resampled
from metrics_core.choice.search import ROUNDING, Choice, Goal, best_cutoff, best_index
from metrics_core.money import (
    Payoff,
    check_payoff,
    pay_moment,
    profit,
    profit_error,
    squared_pay,
    volume,
)
from metrics_core.numeric import DRAWS, SEED, Z95, Array
from metrics_core.sweep import FLAGGED, Points, Sweep, add, spread_splits

_Z_ONE_SIDED = 1.645
_FEW = 5
_Z_OUT_OF_REACH = 3.09
"""A split so many standard errors short of the best is hardly ever a resample's best."""
_CONTENDERS = 500
_NOISE = 0.9
"""A resample's share of the file's noise. More suits a smooth curve, and less a sharp peak."""
_VALLEY = -math.log(0.05) / 2
"""Between two points, a straight curve with noise of variance v dips a and b below them with a
chance of exp(−2ab / v). Where ab / v is over this, the dip is taken for a valley."""
_LEEWAY = 0.5
"""How far rounding may move the steady cutoff, in standard deviations of the peaks' ranks."""


def recommend(sweep: Sweep, goal: Goal, payoff: Payoff | None) -> Choice:
    """The cutoff to take: within the limits and their margins, and for profit the steady one."""
    check_payoff(sweep, payoff)
    is_steady = goal.aim_given(payoff) == "profit" and not goal.exact
    return best_cutoff(
        sweep, goal, payoff, steady_cutoff(sweep, payoff) if payoff and is_steady else None
    )


def steady_cutoff(sweep: Sweep, payoff: Payoff) -> float:
    """The mean of the peaks of many resamples, kept near-best and rounded.

    Unless it treats everyone alike, it earns more on the file than doing so.
    """
    if sweep.direction == "lower":  # so that the draws do not depend on which class is positive
        return steady_cutoff(sweep.swapped(), payoff.swapped())
    profits, gain = sweep.scan(partial(profit, payoff=payoff)), payoff.of_flagging()
    peak, alike = int(best_index(profits)), sweep.last_split * int(best_index(profits[[0, -1]]))
    pays = profits > profits[alike] + ROUNDING * np.abs(profits).max()
    if not pays[peak]:
        return sweep.cutoff(alike)

    def rank(splits: Array) -> Array:
        return volume(sweep.splits(splits), "flagged")

    grid = Splits(sweep, _contenders(sweep, gain, profits, peak))
    allowed = np.ones(len(grid.splits), dtype=bool)
    near = grid.splits[grid.near_best(profits[grid.splits], allowed, payoff)[1]]
    peaks, choices = rank(_peaks(grid, gain, profits, peak)), near[pays[near]]
    split = int(choices[np.abs(rank(choices) - peaks.mean()).argmin()])
    if alike in near and _is_luck(sweep, gain, split, alike):
        return sweep.cutoff(alike)
    rounded = sweep.split_of([] if sweep.edges else _roundings(sweep.cutoff(split)))
    close = np.abs(rank(rounded) - rank(np.array([split]))) <= _LEEWAY * peaks.std()
    fit = close & pays[rounded] & (near[0] <= rounded) & (rounded <= near[-1])
    return sweep.cutoff(rounded[fit][0] if fit.any() else split)


def _contenders(sweep: Sweep, gain: Payoff, profits: Array, peak: int) -> Array:
    """The two ends, the peak, and a few hundred of the splits that noise could put ahead of it."""
    largest_error = _largest_error(sweep.splits(np.array([-1])), gain)
    splits = np.flatnonzero(profits >= profits[peak] - _Z_OUT_OF_REACH * largest_error)
    return np.union1d(splits[:: len(splits) // _CONTENDERS + 1], [0, peak, sweep.last_split])


def _largest_error(everyone: Points, gain: Payoff) -> float:
    """No band of rows is noisier than all the rows together, which rules most splits out."""
    plain = math.sqrt(abs(squared_pay(everyone, gain).item()))
    return max(plain, profit_error(everyone, gain).item())


def _peaks(contenders: "Splits", gain: Payoff, profits: Array, peak: int) -> Array:
    """The file's best split, and that of each resample unless a valley lies between the two.

    Each stretch of the grid gets normal noise, by its variance. Drawn counts would not do: they
    jump at the last digit of a sum, and so would depend on the rows' order and on the volume.
    Clusters are drawn whole, which depends on nothing but their number.
    """
    grid = contenders.splits
    if contenders.sweep.clusters:
        again = profit(contenders.resampled, gain)
        variance = np.var(again - again[:, grid == peak], axis=0)
        noise = _NOISE * (again - again.mean(axis=0))
    else:
        variance = squared_pay(contenders.points, gain)
        errors = _NOISE * np.sqrt(np.abs(np.diff(variance, prepend=0)))
        noise = (np.random.default_rng(SEED).standard_normal((DRAWS, len(grid))) * errors).cumsum(1)
    best = best_index(profits[grid] + np.vstack([noise, -noise]))
    fewer, more = (np.minimum.accumulate(side) for side in (profits[peak::-1], profits[peak:]))
    lowest = np.concatenate([fewer[:0:-1], more])[grid]
    dip = (profits[peak] - lowest) * (profits[grid] - lowest)
    same_hump = dip <= _VALLEY * np.abs(variance - variance[grid == peak])
    return np.append(grid[best[same_hump[best]]], peak)


def _is_luck(sweep: Sweep, gain: Payoff, split: int, alike: int) -> bool:
    """Whether one side plainly loses, and only a handful or a useless score says otherwise."""
    sizes, everyone = [one.independent_size for one in sweep.classes], sweep.splits(np.array([-1]))
    if min(sizes) < _FEW or abs(profit(everyone, gain)) <= Z95 * profit_error(everyone, gain):
        return False
    apart = np.ptp(add(sweep.splits(np.array([split, alike])).sums(0), FLAGGED))
    by_chance = math.sqrt((1 / sizes[0] + 1 / sizes[1]) / 12)  # the error of a useless score's AUC
    return apart < _FEW or sweep.roc_auc - 0.5 < _Z_ONE_SIDED * by_chance


def _roundings(cutoff: float) -> list[float]:
    """To two significant digits, then to a third that is a five, then to three, and so on."""
    exact = Decimal(str(cutoff))
    steps = (Decimal(unit).scaleb(exact.adjusted() - n) for n in range(2, 18) for unit in (10, 5))
    return [float(round(exact / step) * step) for step in steps]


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
    best, near = Splits(sweep, np.arange(len(profits))).near_best(profits, allowed, payoff)
    first, last = int(near[0]), int(near[-1])
    shortfall = profits[best] - profits[first : last + 1].min()
    return NearBest(sweep.cutoff(first), sweep.cutoff(last), float(profits[best]), float(shortfall))


@dataclass(frozen=True, eq=False)
class Splits:
    """Some of a sweep's splits, rising from its first to its last."""

    sweep: Sweep
    splits: Array

    @cached_property
    def points(self) -> Points:
        return self.sweep.splits(self.splits)

    @cached_property
    def _drawn(self) -> Array:
        if len(self.splits) <= 2 * _CONTENDERS:
            return self.splits
        return spread_splits(self.sweep, _CONTENDERS)

    @cached_property
    def resampled(self) -> Points:
        """Of every split or, if they are many, of a few hundred."""
        return resampled(self.sweep, self._drawn)

    def near_best(self, profits: Array, allowed: Array, payoff: Payoff) -> tuple[int, Array]:
        """The best index, and in order all whose shortfall is within 1.645 standard errors."""
        best, sweep = int(best_index(profits, allowed)), self.sweep
        shortfall, gain = profits[best] - profits, payoff.of_flagging()
        everyone = sweep.splits(self.splits[-1:])
        steps, largest_error = _gain_per_case(everyone, gain), _largest_error(everyone, gain)
        widest = _Z_ONE_SIDED * largest_error + _Z_ONE_SIDED**2 * max(map(abs, steps.values()))
        near = np.flatnonzero(allowed & (shortfall <= widest * (1 + 1e-9)))
        band = sweep.splits(self.splits[near]).between(sweep.splits(self.splits[[best]]))
        variance = profit_error(band.clustered(None), gain) ** 2
        if sweep.clusters:
            again = profit(self.resampled, gain)
            at_best = again[:, [np.abs(self._drawn - self.splits[best]).argmin()]]
            drawn = np.interp(self.splits[near], self._drawn, np.var(again - at_best, axis=0))
            variance = np.maximum(variance, drawn)
        for cell, step in steps.items():
            # A band with few of a class takes on the noise of those that would close the gap.
            closing = np.maximum(step * np.sign(near - best), 0)
            variance += (band.sums(0)[cell] < _FEW) * closing * np.maximum(shortfall[near], 0)
        reach = _Z_ONE_SIDED * np.sqrt(variance) + 1e-12 * abs(profits[best])
        return best, np.union1d(near[shortfall[near] <= reach], [best])


def _gain_per_case(everyone: Points, gain: Payoff) -> dict[str, float]:
    """What flagging a positive ("tp") or a negative ("fp") gains, large cases counting more."""
    steps = {}
    for cell in FLAGGED:
        squares, total = (pay_moment(everyone, gain, j, j, (cell,)).item() for j in (2, 1))
        steps[cell] = squares / total if total else 0.0
    return steps
