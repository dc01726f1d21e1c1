"""The best cutoff for an aim, under limits. Every split is scanned: few measures are monotone."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from numbers import Real
from typing import Literal, cast, get_args

import numpy as np

from metrics_core.base import InputError, msg, quoted
from metrics_core.money import (
    Payoff,
    better_sign,
    check_measure,
    check_payoff,
    estimate,
    interval,
    measure,
    profit_error,
)
from metrics_core.numeric import PERIODS, Z95, Z_NINE_IN_TEN, Array, Estimate, Period, ratio
from metrics_core.sweep import METRICS, Point, Points, Sweep, mirrored, takes_sweep

Operator = Literal[">=", "<=", ">", "<"]
PER_PERIOD = ("flagged", "reviewed", "passed", "budget")
"""What a limit per period can be on."""
ROUNDING = 1e-12
"""Differences this small, in proportion, come from floating point and count as ties."""


@dataclass(frozen=True)
class Limit:
    """A condition that a cutoff must meet: `key comparison bound`.

    Args:
        key: A key of `METRICS`, or "flagged", "passed", "profit" or "budget". Or "roc_auc",
            which holds the model itself to a bound: every cutoff meets it, or none does.
        comparison: ">=", "<=", ">" or "<". An undefined value meets none of them.
        bound: A rate runs from 0 to 1. A value within one part in 10¹² of it counts as equal.
        per: "day", "week", "month" or "quarter", for a count or a budget that must hold in at
            least 95% of the periods that have cases. Only a study, which has dates, can judge it.

    >>> bool(Limit("recall", ">=", 0.8).met(0.8)), bool(Limit("recall", ">", 0.8).met(0.8))
    (True, False)
    """

    key: str
    comparison: Operator
    bound: float
    per: Period | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.bound, Real):
            raise _not_a_limit(f"{self.key}{self.comparison}{self.bound!r}")

    @classmethod
    def parse(cls, text: str) -> "Limit":
        """Read a limit as it is typed, or raise `InputError`.

        >>> Limit.parse("recall >= 80%")
        Limit(key='recall', comparison='>=', bound=0.8)
        >>> Limit.parse("flagged<=120/day").per
        'day'
        """
        number = r"(-?\d*\.?\d+(?:e[-+]?\d{1,3})?)\s*(%?)"
        period = rf"(?:/\s*({'|'.join(PERIODS)}))?"
        match = re.fullmatch(rf"\s*(\w+)\s*([<>]=?)\s*{number}\s*{period}\s*", text.lower())
        if not match:
            raise _not_a_limit(text)
        bound = float(Decimal(match[3]) / (100 if match[4] else 1))
        return cls(match[1], cast(Operator, match[2]), bound, cast(Period | None, match[5]))

    def __str__(self) -> str:
        return f"{self.key}{self.comparison}{self.bound:.10g}{f'/{self.per}' if self.per else ''}"

    @property
    def is_floor(self) -> bool:
        """Whether the bound is a minimum."""
        return self.comparison.startswith(">")

    @property
    def is_on_ranking(self) -> bool:
        """Whether it is about the model, whatever the cutoff."""
        return self.key == "roc_auc"

    @property
    def is_uncertain(self) -> bool:
        """Whether the measure depends on outcomes, as a volume does not."""
        return self.key == "profit" or (self.key in METRICS and METRICS[self.key].needs_outcomes)

    @property
    def is_possible(self) -> bool:
        """Whether the bound lies within the measure's range."""
        most = 1 if self.key in ("reviewed_share", "roc_auc") else math.inf
        other = (-math.inf if self.key == "profit" else 0, most)
        low, high = METRICS[self.key].bounds if self.key in METRICS else other
        return math.isfinite(self.bound) and low <= self.bound <= high

    def check(self, payoff: Payoff | None) -> None:
        """Raise `InputError` if any part of it is not allowed."""
        if self.comparison not in get_args(Operator) or self.per not in (None, *PERIODS):
            raise _not_a_limit(str(self))
        if not self.is_on_ranking:
            check_measure(self.key, payoff)
        if self.per and self.key not in PER_PERIOD:
            raise InputError(
                msg("Only a count or a budget can be limited per period, not {key}.", key=self.key)
            )
        if self.is_possible:
            return
        if self.key == "reviewed_share" or (self.key in METRICS and METRICS[self.key].out_of):
            raise InputError(
                msg(
                    "A limit on {key} cannot be {percent:,.10g}%. "
                    "A rate runs from 0 to 1, or from 0% to 100%.",
                    key=self.key,
                    percent=self.bound * 100,
                )
            )
        raise InputError(
            msg("A limit on {key} cannot be {bound:,.10g}.", key=self.key, bound=self.bound)
        )

    def load(self, points: Points) -> Array:
        """For a limit per period: what is reached in all but the worst twentieth of them."""
        raise InputError(
            msg("The limit {limit} needs cases with dates.", limit=quoted(self)), asks="date"
        )

    def met(self, values: Array | float) -> Array:
        """Whether each value meets the limit. An undefined one does not."""
        excess = np.subtract(values, self.bound) * (1 if self.is_floor else -1)
        slack = ROUNDING * abs(self.bound)
        return excess >= -slack if "=" in self.comparison else excess > slack

    def chance(self, points: Points, payoff: Payoff | None) -> float:
        """About how often a limit that one matrix meets would hold on new cases."""
        from scipy.special import betainc, ndtr  # slow to import

        value = measure(points, self.key, payoff).item()
        if (metric := METRICS.get(self.key)) and metric.out_of and not points.restated:
            size = points.size(metric.part, metric.out_of).item()
            seen, bound = (value, self.bound) if self.is_floor else (1 - value, 1 - self.bound)
            return float(betainc((1 - seen) * size + 1, seen * size, 1 - bound)) if bound else 1.0
        noise = self.noise(points, payoff).item()
        return float(ndtr(Z_NINE_IN_TEN * abs(value - self.bound) / noise)) if noise else 1.0

    def noise(self, points: Points, payoff: Payoff | None, z: float = Z_NINE_IN_TEN) -> Array:
        """How far the measure's interval reaches the worse way."""
        edge = interval(points, self.key, payoff, z)[not self.is_floor]
        return np.abs(measure(points, self.key, payoff) - edge)

    def miss(self, values: Array) -> Array:
        """How far each value is from meeting the limit, in proportion to it."""
        unit = abs(self.bound) if abs(self.bound) > ROUNDING else 1
        gap = np.abs(values - self.bound) / unit + ROUNDING
        return np.where(self.met(values), 0, np.nan_to_num(gap, nan=1e30))


def _not_a_limit(text: str) -> InputError:
    return InputError(
        msg(
            "{text} is not a limit. Write one as recall>=0.8, flagged<=5000 or flagged<=120/day.",
            text=quoted(text),
        )
    )


def as_limits(given: object) -> tuple[Limit, ...]:
    """The limits that a caller means: none, one or several, each a `Limit` or its text."""
    if given is None or (isinstance(given, str) and not given):
        return ()
    each = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return tuple(one if isinstance(one, Limit) else Limit.parse(str(one)) for one in each)


@dataclass(frozen=True)
class Goal:
    """What to make the best of, and under which limits.

    Args:
        aim: A measure, as in `Limit`. It is made least where less is better, and else greatest.
            None means profit if there is money, and else Youden's J.
        limits: All must be met. Text such as "recall>=80%" is parsed.
        safe: Each limit must be met by its whole 95% interval: `low >= bound` for a floor, and
            `high <= bound` for a ceiling.
        exact: Take the file's own best cutoff, and meet limits on the file alone, so that one that
            binds holds on new cases about half of the time. `choose` and `advise` always do. A
            study by default takes the steady cutoff, and leaves a margin on outcomes.

    >>> Goal("recall", (Limit.parse("precision >= 60%"),), safe=True).aim_given(None)
    'recall'
    """

    aim: str | None = None
    limits: tuple[Limit, ...] = ()
    safe: bool = False
    exact: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "limits", as_limits(self.limits))

    def aim_given(self, payoff: Payoff | None) -> str:
        """The aim, or its default: profit with a payoff, and else Youden's J."""
        return self.aim or ("profit" if payoff else "youden")

    def check(self, payoff: Payoff | None) -> None:
        """Raise `InputError` if the aim or a limit is not allowed with this payoff."""
        check_measure(self.aim_given(payoff), payoff)
        for limit in self.limits:
            limit.check(payoff)

    def merit(self, points: Points, payoff: Payoff | None) -> Array:
        """The aim, signed so that more is better."""
        aim = self.aim_given(payoff)
        return measure(points, aim, payoff) * better_sign(aim)

    def margin(self, limit: Limit) -> float:
        """By how many standard errors a limit must be met."""
        if limit.per:
            return 0
        if self.safe:
            return Z95
        return Z_NINE_IN_TEN if limit.is_uncertain and not self.exact else 0

    @property
    def limits_with_margin(self) -> tuple[Limit, ...]:
        """The limits that carry the usual margin, which gives way where it cannot be had."""
        return tuple(x for x in self.limits if self.margin(x) != self.on_file.margin(x))

    def reached(self, limit: Limit, points: Points, payoff: Payoff | None) -> Array:
        """What is held against a limit: its measure, moved the worse way by any margin."""
        if limit.per:
            return limit.load(points)
        if z := self.margin(limit):
            return interval(points, limit.key, payoff, z)[not limit.is_floor]
        return measure(points, limit.key, payoff)

    def allows(self, points: Points, payoff: Payoff | None) -> Array:
        """A mask of the matrices that meet every limit, with its margin."""
        allowed = np.ones(np.shape(points.cells.tp), dtype=bool)
        for limit in self.limits:
            allowed &= limit.met(self.reached(limit, points, payoff))
        return allowed

    def lack(self, points: Points, payoff: Payoff | None, z: float = Z_NINE_IN_TEN) -> Array:
        """How unsafe each matrix is: the share of each usual margin that it lacks, squared, summed.

        Shares make limits in different units alike, and squares spread what margin there is.
        """
        total = np.zeros(np.shape(points.cells.tp))
        for limit in self.limits_with_margin:
            value, noise = measure(points, limit.key, payoff), limit.noise(points, payoff, z)
            edge = value - noise if limit.is_floor else value + noise
            total += np.where(limit.met(edge), 0, ratio(edge - limit.bound, noise)) ** 2
        return total

    def broken(self, points: Points, payoff: Payoff | None) -> dict[Limit, float]:
        """The limits that one matrix does not meet even on the file, and what it reaches."""
        reached = {x: self.on_file.reached(x, points, payoff).item() for x in self.limits}
        return {limit: value for limit, value in reached.items() if not limit.met(value)}

    @property
    def on_file(self) -> "Goal":
        """Without the usual margin, and for the file's own peak. A safe goal stays safe."""
        return replace(self, exact=True)

    @property
    def of_cutoffs(self) -> "Goal":
        """Less any limit on the ranking, which no search can help."""
        return replace(self, limits=tuple(x for x in self.limits if not x.is_on_ranking))

    def broken_by_ranking(self, sweep: Sweep) -> dict[Limit, float]:
        """The limits on the AUC that a model does not meet, and what it reaches."""
        reached = {}
        for limit in (one for one in self.limits if one.is_on_ranking):
            auc = sweep.ranking.auc
            reached[limit] = auc.interval[not limit.is_floor] if self.safe else auc.value
        return {limit: value for limit, value in reached.items() if not limit.met(value)}

    def mirrored(self) -> "Goal":
        """The same goal once the other class is the positive one."""
        limits = (Limit(mirrored(x.key), x.comparison, x.bound, x.per) for x in self.limits)
        return replace(self, aim=self.aim and mirrored(self.aim), limits=tuple(limits))


def as_goal(given: Goal | str | None) -> Goal:
    """The goal that a caller means: a string is the aim, and None is the default."""
    if isinstance(given, Goal):
        return given
    if given is None or isinstance(given, str):
        return Goal(given)
    raise InputError(
        msg(
            "The goal must be a Goal or the name of an aim, not {found}. "
            "Limits go in Goal(limits=…), and money in payoff=….",
            found=type(given).__name__,
        )
    )


def best_index(merit: Array, allowed: Array | bool = True) -> Array:
    """Along the last axis, the first of the best allowed entries: the one that flags fewest."""
    defined = allowed & ~np.isnan(merit)
    top = np.max(merit, axis=-1, keepdims=True, initial=-np.inf, where=defined)
    bottom = np.min(merit, axis=-1, keepdims=True, initial=0, where=defined)
    slack = ROUNDING * np.maximum(np.abs(np.nan_to_num(top, neginf=0)), -bottom)
    best = defined & (merit >= top - slack)
    return np.argmax(best | (allowed & np.isneginf(top)), axis=-1)


@dataclass(frozen=True)
class LimitReport:
    """How the chosen cutoff stands against one limit."""

    limit: Limit
    reached: Estimate
    met: bool
    """With its margin, as far as that can be had. Under a safe goal, by the whole interval."""
    binds: bool
    at_edge: bool
    """Whether the very next split would break it."""
    cost: float
    """How much better the aim would be without this limit."""

    @property
    def within_noise(self) -> bool:
        """Met, but its interval crosses the bound."""
        crosses = not self.limit.met(np.array(self.reached.interval)).all()
        return self.met and self.limit.is_uncertain and crosses


@dataclass(frozen=True)
class Choice:
    """The cutoff that `choose` found, with a report on each limit."""

    aim: str
    split: int
    point: Point
    feasible: bool
    """When False, no cutoff meets all the limits, and this is the nearest."""
    limits: tuple[LimitReport, ...] = field(repr=False)
    free: Point = field(repr=False)
    """The best cutoff if there were no limits."""
    safe: bool = field(default=False, repr=False)
    """Whether each limit had to be met by its whole interval."""

    @property
    def is_bound(self) -> bool:
        """Whether any limit binds."""
        return any(report.binds for report in self.limits)


@takes_sweep
def choose(sweep: Sweep, goal: Goal | str | None = None, payoff: Payoff | None = None) -> Choice:
    """The best of all cutoffs, and of equally good ones the one that flags fewest.

    Args:
        sweep: The model to cut.
        goal: The aim and the limits, or just an aim such as "f1". By default the most profit, or
            without money Youden's J.
        payoff: What each cell pays. The measures "profit" and "budget" need it.

    Returns:
        The `point` chosen, and a report on each limit. If no cutoff meets them all, `feasible` is
        False, and `point` is the one whose misses, each as a share of its bound, add up to least.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> choice = choose(sweep, Goal("precision", (Limit("recall", ">=", 1),)))
    >>> choice.feasible, choice.point.threshold, choice.point.flagged
    (True, 0.3, 3)
    >>> choose(sweep, "f1").point.f1
    0.8
    """
    return best_cutoff(sweep, as_goal(goal).on_file, payoff)


def best_cutoff(
    sweep: Sweep, goal: Goal, payoff: Payoff | None, steady: float | None = None
) -> Choice:
    """As `choose`, with the goal's margins. A `steady` cutoff stands in for the unlimited peak."""
    check_payoff(sweep, payoff)
    goal.check(payoff)
    ranks_well, goal = not goal.broken_by_ranking(sweep), goal.of_cutoffs
    merit = sweep.scan(partial(goal.merit, payoff=payoff))
    met, misses = _meeting(sweep, goal, payoff)
    peak = int(best_index(merit))
    free = peak if steady is None else int(sweep.split_of(steady))

    def best(conditions: list[Array]) -> int:
        if all(ok[free] for ok in conditions):
            return free
        allowed = np.logical_and.reduce(conditions)
        top = int(best_index(merit, allowed))
        if payoff is None or steady is None or not (top == peak or goal.limits_with_margin):
            return top
        # The best allowed split is noise too, so the limit's edge is taken unless plainly worse.
        way = np.linspace(free, top, abs(top - free) + 1).round().astype(np.intp)
        edge = way[allowed[way].argmax()]
        band = sweep.splits(np.array([edge])).between(sweep.splits(np.array([top])))
        is_worse = merit[top] - merit[edge] > Z95 * profit_error(band, payoff.of_flagging()).item()
        return top if is_worse else int(edge)

    def at(split: int) -> Point:
        return sweep.at(sweep.cutoff(split) if steady is None or split != free else steady)

    feasible = misses is None
    split = best(met) if misses is None else best([misses == misses.min()])
    point = at(split)
    relaxed = [best(met[:i] + met[i + 1 :]) if feasible else split for i in range(len(met))]
    # When two limits say the same thing, lifting either alone changes nothing, yet both bind.
    jointly = feasible and all(other == split for other in relaxed)
    reports = tuple(
        LimitReport(
            limit,
            Estimate(limit.load(point.points).item())
            if limit.per
            else estimate(point.points, limit.key, payoff),
            met=bool(ok[split]),
            binds=other != split or (jointly and not ok[free]),
            at_edge=not ok[max(split - 1, 0) : split + 2].all(),
            # On the file, a cutoff that a limit sets can earn more than the steady one.
            cost=max(float(merit[free if jointly and not ok[free] else other] - merit[split]), 0.0),
        )
        for limit, ok, other in zip(goal.limits, met, relaxed, strict=True)
    )
    aim = goal.aim_given(payoff)
    return Choice(aim, split, point, feasible and ranks_well, reports, at(free), goal.safe)


def _meeting(sweep: Sweep, goal: Goal, payoff: Payoff | None) -> tuple[list[Array], Array | None]:
    """A mask of the splits that meet each limit and, if none meets all, how far each is from that.

    Where the usual margins cannot be had, they shrink to those of the safest split that meets the
    limits on the file.
    """

    def missing(asked: Goal) -> list[Array]:
        return [x.miss(sweep.scan(partial(asked.reached, x, payoff=payoff))) for x in goal.limits]

    each = missing(goal)
    if not each or np.sum(each, axis=0).min() == 0:
        return [one == 0 for one in each], None
    on_file = missing(goal.on_file) if goal.limits_with_margin else each
    if (misses := np.sum(on_file, axis=0)).min() > 0:
        return [one == 0 for one in on_file], misses
    lacks = [
        sweep.scan(partial(replace(goal, limits=(x,)).lack, payoff=payoff)) for x in goal.limits
    ]
    safest = best_index(-np.sum(lacks, axis=0), misses == 0)
    pairs = zip(lacks, on_file, strict=True)
    return [~(own > own[safest] + ROUNDING) & (plain == 0) for own, plain in pairs], None


def choose_safely(sweep: Sweep, goal: Goal, payoff: Payoff | None) -> Point | None:
    """The best cutoff that meets the limits beyond noise, if there is one."""
    allowed = sweep.scan(partial(replace(goal, safe=True).allows, payoff=payoff)) > 0
    split = int(best_index(sweep.scan(partial(goal.merit, payoff=payoff)), allowed))
    return sweep.at(sweep.cutoff(split)) if allowed.any() else None


def nearest(sweep: Sweep, key: str, target: float) -> float:
    """The cutoff whose measure comes closest to `target`. Ties may put the target out of reach."""
    gaps = sweep.scan(lambda points: -np.abs(measure(points, key) - target))
    return sweep.cutoff(int(best_index(gaps)))


def youden_cutoff(sweep: Sweep) -> float:
    """What `choose` gives with no goal, without waiting for the index of every split.

    Youden's J rises only where a positive is flagged, so no other cutoff need be tried.

    >>> youden_cutoff(Sweep.from_predictions([1, 1, 0, 0], [0.9, 0.64, 0.41, 0.1]))
    0.5
    """
    if not (steps := sweep.roc_steps):
        return sweep.nobody
    merit = steps.youden()
    index = int(best_index(merit))
    if not merit[index] > ROUNDING:  # no better than flagging nobody, or everyone
        return sweep.nobody
    best = steps.score(index)
    if sweep.direction == "lower":
        best = np.nextafter(best, math.inf)
    sides = [np.split(one.scores, [np.searchsorted(one.scores, best)]) for one in sweep.classes]
    under = np.concatenate([low[-1:] for low, _ in sides]).max()
    return sweep.cutoff_between(under, np.concatenate([high[:1] for _, high in sides]).min())
