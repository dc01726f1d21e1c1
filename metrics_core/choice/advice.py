"""A recommendation, with what should be said about it."""

import math
from dataclasses import dataclass

from metrics_core.choice.near_best import NearBest, near_best
from metrics_core.choice.optimism import optimism
from metrics_core.choice.search import Choice, Goal, LimitReport, choose, choose_safely, nearest
from metrics_core.money import (
    Payoff,
    better_sign,
    break_even_probability,
    estimate,
    measure,
    profit_estimates,
)
from metrics_core.numeric import Estimate
from metrics_core.sweep import METRICS, Point, Sweep


@dataclass(frozen=True, eq=False)
class Advice:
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


def advise(sweep: Sweep, goal: Goal | None = None, payoff: Payoff | None = None) -> Advice:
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
    >>> advice = advise(sweep, Goal("youden"))
    >>> point = advice.choice.point
    >>> advice.expected(point, "youden", None).value < point.youden
    True
    """
    goal = goal or Goal()
    choice = choose(sweep, goal, payoff)
    if not choice.feasible:
        return Advice(choice, {}, None, math.nan)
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
    """Put about `cases` more on one side, "flagged" or "passed"."""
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
