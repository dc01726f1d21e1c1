"""A recommended cutoff and how far to trust it: optimism, the near-best range and what-ifs."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.base import InputError
from metrics_core.choice.resampling import resampled
from metrics_core.choice.search import (
    Choice,
    Goal,
    as_goal,
    best_index,
    choose,
    choose_safely,
    nearest,
)
from metrics_core.choice.steady import NearBest, Splits, near_best
from metrics_core.money import (
    Payoff,
    Terms,
    better_sign,
    break_even_probability,
    estimate,
    measure,
    profit,
    profit_estimates,
)
from metrics_core.numeric import DRAWS, Estimate
from metrics_core.sweep import METRICS, Point, Sweep, spread_splits, takes_sweep

_STEP, _REACH = 1.02, 70
"""A what-if moves a figure by 2% at a time, up to four times or down to a quarter."""
_UNDERSTATED = 1.3
"""Resampling finds too little of a peak's luck. In simulation, this many times as much leaves
the steady cutoff's profit about unbiased."""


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
        tuned = np.allclose([*point.counts], [*self.choice.point.counts], rtol=1e-12, atol=0)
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
    goal = as_goal(goal).on_file
    return advice_on(choose(sweep, goal, payoff), sweep, goal, payoff)


def advice_on(choice: Choice, sweep: Sweep, goal: Goal, payoff: Payoff | None) -> Advice:
    """How far to trust what `recommend` chose for this sweep, goal and payoff."""
    if not choice.feasible:
        return Advice(choice, {}, None, math.nan)
    is_steady, goal = choice.aim == "profit" and not goal.exact, goal.of_cutoffs
    if not goal.allows(choice.point.points, payoff).all():  # the margins could not be had
        goal = goal.on_file
    near = near_best(sweep, payoff, goal) if payoff else None
    gaps = optimism(sweep, goal, payoff, choice.split)
    if near and is_steady:  # a cutoff beside the peak has given up some of its luck
        given_up = near.best_profit - measure(choice.point.points, "profit", payoff).item()
        gaps["profit"] = _UNDERSTATED * gaps["profit"] - given_up
    # Tuning cannot hurt on the rows it saw, so a gap the other way is the bootstrap's own noise.
    # Treating everyone alike is not tuned to any row.
    is_tuned = math.isfinite(choice.point.threshold)
    gaps = {
        k: is_tuned * max(gap * better_sign(k), 0.0) * better_sign(k) for k, gap in gaps.items()
    }
    is_close = any(report.within_noise for report in choice.limits)
    safe = choose_safely(sweep, goal, payoff) if is_close else None
    if payoff is None:
        return Advice(choice, gaps, None, math.nan, safe)
    chance = break_even_probability(sweep, payoff) if sweep.is_probability else math.nan
    break_even = chance if sweep.direction == "higher" else 1 - chance
    return Advice(choice, gaps, near, break_even, safe)


def optimism(sweep: Sweep, goal: Goal, payoff: Payoff | None, split: int) -> dict[str, float]:
    """How much the aim, and profit, are overstated by having chosen `split` on these very rows.

    The choice is made again in each resample. The optimism is the mean gap between what that
    choice scores on its resample and on the original.
    """
    splits = np.union1d(spread_splits(sweep, 600), [split])
    original = sweep.splits(splits)
    again = resampled(sweep, splits)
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
    """The range of each lever. Empty if the cutoff is not near-best."""
    chosen = int(sweep.split_of(threshold))
    grid = Splits(sweep, np.union1d(spread_splits(sweep, 400), [chosen]))
    place, points = int(np.searchsorted(grid.splits, chosen)), grid.points

    def standing(under: Terms) -> tuple[bool, float, float]:
        """Whether the cutoff is near-best, what it gives up, and the most that such a one does."""
        payoff = under.payoff(event_is_positive)
        allowed, profits = goal.allows(points, payoff), profit(points, payoff)
        if not allowed[place]:
            return False, math.inf, 0
        best, near = grid.near_best(profits, allowed, payoff)
        shortfall = profits[best] - profits
        return (
            near[0] <= place <= near[-1],
            shortfall[place],
            shortfall[near[0] : near[-1] + 1].max(),
        )

    is_near_best, _, most = standing(terms)

    def holds(under: Terms) -> bool:
        try:
            is_near, shortfall, _ = standing(under)
        except InputError:  # a share has passed 100%
            return False
        # The range's ends jump with one lucky case, so a shortfall that it allowed still counts.
        return is_near or shortfall <= most

    def reach(lever: str, value: float, step: float) -> float:
        # Near-best holds over an interval, so the edge can be found by halving.
        good, bad = 0, _REACH + 1
        while bad - good > 1:
            middle = (good + bad) // 2
            moved = terms.with_lever(lever, value * step**middle)
            good, bad = (middle, bad) if holds(moved) else (good, middle)
        return value * step**good

    if not is_near_best:
        return []
    return [
        Sensitivity(
            lever, value, *sorted((reach(lever, value, 1 / _STEP), reach(lever, value, _STEP)))
        )
        for lever, value in terms.levers().items()
        if value
    ]
