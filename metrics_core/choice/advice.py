"""A recommended cutoff and how far to trust it: optimism, the near-best range and what-ifs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from metrics_core.base import InputError
from metrics_core.choice.search import (
    Choice,
    Goal,
    LimitReport,
    as_goal,
    best_index,
    choose,
    choose_safely,
    nearest,
)
from metrics_core.money import (
    Payoff,
    Terms,
    better_sign,
    break_even_probability,
    estimate,
    measure,
    pay_moment,
    profit,
    profit_error,
    profit_estimates,
    squared_pay,
)
from metrics_core.numeric import DRAWS, SEED, Array, Estimate, draw_cases, ratio
from metrics_core.sweep import (
    FLAGGED,
    METRICS,
    Cells,
    Point,
    Points,
    Sweep,
    spread_splits,
    takes_sweep,
)

_Z_ONE_SIDED = 1.645
_FEW = 5
_STEP, _REACH = 1.02, 70
"""A what-if moves a figure by 2% at a time, up to four times or down to a quarter."""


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


@dataclass(frozen=True, eq=False)
class Advice:
    """What `advise` returns: a choice, and how far to trust it."""

    choice: Choice
    optimism: dict[str, float]
    """For the aim and for profit: how much choosing on these rows overstates it."""
    near_best: NearBest | None
    """None without money, or when no cutoff meets the limits."""
    break_even: float
    """The cutoff that the costs imply if the scores are true probabilities; else NaN."""
    safe: Point | None = None
    """If a limit is met only within noise, the best cutoff that meets them all beyond it."""

    def expected(self, point: Point, key: str, payoff: Payoff | None) -> Estimate:
        """What to expect on new cases: less than was seen, if this is the cutoff tuned here.

        The optimism is itself uncertain, and resampling tends to find too little of it. So the
        interval's worse end is moved by a quarter more than it, and the better end by half of it.
        """
        tuned = point.counts == self.choice.point.counts
        gap = self.optimism.get(key, 0.0) if tuned else 0.0
        seen, (least, most) = estimate(point.points, key, payoff), sorted((gap / 2, gap * 1.25))
        found = Estimate(seen.value - gap, seen.low - most, seen.high - least)
        return found.clipped(*METRICS[key].bounds) if key in METRICS else found


@takes_sweep
def advise(sweep: Sweep, goal: Goal | str | None = None, payoff: Payoff | None = None) -> Advice:
    """`choose` a cutoff, and say how far to trust it.

    Args:
        sweep: The model to cut.
        goal: The aim and the limits, as for `choose`.
        payoff: What each cell pays. It adds the near-best range and the break-even cutoff.

    Returns:
        The `choice`; the `optimism` of the aim and of profit, which `expected` takes off; the
        `near_best` range, where `shortfall <= 1.645 × its standard error`; and the `safe` cutoff,
        if a limit is met only within noise.

    >>> sweep = Sweep.from_predictions([1, 1, 0, 1, 0, 0] * 5, range(30), direction="lower")
    >>> advice = advise(sweep, "youden")
    >>> point = advice.choice.point
    >>> advice.expected(point, "youden", None).value < point.youden
    True
    """
    goal = as_goal(goal)
    choice = choose(sweep, goal, payoff)
    if not choice.feasible:
        return Advice(choice, {}, None, math.nan)
    goal = goal.of_cutoffs
    # Tuning cannot hurt on the rows it saw, so a gap the other way is the bootstrap's own noise.
    gaps = {
        key: max(gap * better_sign(key), 0.0) * better_sign(key)
        for key, gap in optimism(sweep, goal, payoff, choice.split).items()
    }
    is_close = any(report.within_noise for report in choice.limits)
    safe = choose_safely(sweep, goal, payoff) if is_close else None
    if payoff is None:
        return Advice(choice, gaps, None, math.nan, safe)
    chance = break_even_probability(sweep, payoff) if sweep.is_probability else math.nan
    break_even = chance if sweep.direction == "higher" else 1 - chance
    return Advice(choice, gaps, near_best(sweep, payoff, goal), break_even, safe)


def is_toss_up(report: LimitReport) -> bool:
    """Whether a limit is met so narrowly that on new cases it holds about half the time.

    It must set the cutoff, and be met by under half a standard error. A step of tied scores can
    leave more room than that.
    """
    reached, limit = report.reached, report.limit
    reach = reached.value - reached.low if limit.is_floor else reached.high - reached.value
    return report.binds and report.within_noise and abs(reached.value - limit.bound) < reach / 4


def optimism(sweep: Sweep, goal: Goal, payoff: Payoff | None, split: int) -> dict[str, float]:
    """How much the aim, and profit, are overstated by having chosen `split` on these very rows.

    The choice is made again in each resample. The optimism is the mean gap between what that
    choice scores on its resample and on the original.
    """
    splits = np.union1d(spread_splits(sweep, 600), [split])
    original = sweep.splits(splits)
    again = _resample(original)
    allowed = goal.allows(again, payoff)
    picks = best_index(goal.merit(again, payoff), allowed)
    gaps = {}
    for key in {goal.aim_given(payoff), *(["profit"] if payoff else [])}:
        luck = measure(again, key, payoff) - measure(original, key, payoff)
        # Luck at a fixed split averages zero, so taking it off removes noise and nothing else.
        gap = luck[np.arange(DRAWS), picks] - np.nan_to_num(luck[:, np.searchsorted(splits, split)])
        gap = gap[allowed.any(axis=-1) & ~np.isnan(gap)]
        gaps[key] = float(gap.mean()) if len(gap) else 0.0
    return gaps


def _resample(grid: Points) -> Points:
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


def near_best(sweep: Sweep, payoff: Payoff, goal: Goal | None = None) -> NearBest:
    """The range around the best profit, among the cutoffs that the goal's limits allow."""
    profits = sweep.scan(partial(profit, payoff=payoff))
    allowed = np.ones(len(profits), dtype=bool)
    if goal and goal.limits:
        allowed = sweep.scan(partial(goal.allows, payoff=payoff)) > 0
    best, first, last = _near_best_range(sweep.splits, profits, allowed, payoff)
    shortfall = profits[best] - profits[first : last + 1].min()
    return NearBest(sweep.cutoff(first), sweep.cutoff(last), float(profits[best]), float(shortfall))


def _near_best_range(
    splits: Callable[[Array], Points], profits: Array, allowed: Array, payoff: Payoff
) -> tuple[int, int, int]:
    """The best index, and the first and last whose shortfall is within 1.645 standard errors."""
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
    return best, int(near.min(initial=best)), int(near.max(initial=best))


def _gain_per_case(everyone: Points, gain: Payoff) -> dict[str, float]:
    """What flagging a positive ("tp") or a negative ("fp") gains, large cases counting more."""
    steps = {}
    for cell in FLAGGED:
        squares, total = (pay_moment(everyone, gain, j, j, (cell,)).item() for j in (2, 1))
        steps[cell] = squares / total if total else 0.0
    return steps


@dataclass(frozen=True)
class Extension:
    """The cases that moving the cutoff further would take in."""

    threshold: float
    cases: float
    positives: float
    negatives: float
    profit: Estimate | None


def extend(
    sweep: Sweep, threshold: float, side: str, cases: float, payoff: Payoff | None = None
) -> Extension:
    """What putting about `cases` more on one side, "flagged" or "passed", would take in."""
    here = sweep.at(threshold).points
    further = nearest(sweep, side, measure(here, side).item() + cases)
    band = sweep.at(further).points.between(here)
    positives, negatives = band.cells.tp.item(), band.cells.fp.item()
    money = None
    if payoff:
        (money,) = profit_estimates(band, payoff.of_flagging())
        if side == "passed":
            money = Estimate(-money.value, -money.high, -money.low)
    return Extension(further, positives + negatives, positives, negatives, money)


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
    """The range of each lever and of the event rate. Empty if the cutoff is not near-best."""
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
        _, first, last = _near_best_range(table.take, profit(table, payoff), allowed, payoff)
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
