"""Limits per period, such as 120 reviews a day, which must hold in 95% of periods with cases."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from metrics_core.base import msg
from metrics_core.choice import PENDING, POSITIVE, Limit, Policy, nearest, zone_points
from metrics_core.money import ZONES, Payoff, Review, measure
from metrics_core.monitor.periods import Days, Decided, Span, counted_periods
from metrics_core.numeric import Array
from metrics_core.sweep import Points, Sweep
from metrics_core.wording import Wording

_ONE_IN = 20
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class PeriodLoads:
    """What a policy asks for in each period, against a limit. Cases with no outcome count too."""

    limit: Limit
    spans: list[Span]
    loads: Array

    @property
    def broken(self) -> Array:
        """A mask of the periods that break the limit."""
        return ~self.limit.met(self.loads)

    @property
    def allowed(self) -> int:
        """How many periods may break it."""
        return len(self.loads) // _ONE_IN

    @property
    def reached(self) -> float:
        """The worst load, once the periods that may break the limit are set aside."""
        return float(
            np.sort(self.loads)[self.allowed if self.limit.is_floor else -1 - self.allowed]
        )

    @property
    def worst(self) -> int:
        """The place of the period that comes nearest to the limit, or goes furthest past it."""
        return int(self.loads.argmin() if self.limit.is_floor else self.loads.argmax())

    @property
    def met(self) -> bool:
        return bool(self.limit.met(self.reached))

    @property
    def is_clearly_broken(self) -> bool:
        """In more than one period in twenty, by more than chance would give one time in a hundred.

        A limit that was just met on one stretch of days is just missed on half of all others.
        """
        from scipy.special import bdtrc  # slow to import

        broken = int(self.broken.sum())
        return broken > 0 and bool(bdtrc(broken - 1, len(self.loads), 1 / _ONE_IN) < 0.01)

    def note(self, wording: Wording) -> str:
        """A sentence on how often the limit is broken, and on the worst period."""
        limit, broken = self.limit, int(self.broken.sum())
        blanks = {
            "limit": wording.limit(limit),
            "periods": counted_periods(limit.per, len(self.spans)),
            "when": self.spans[self.worst].in_sentence(limit.per),
            "worst": wording.style(limit.key).write(self.loads[self.worst]),
        }
        if not broken:
            return msg(
                "The limit “{limit}” is kept throughout the {periods}. The nearest is {when}, at "
                "{worst}.",
                **blanks,
            )
        if self.met:
            return msg(
                "The limit “{limit}” is broken in {n:,} of {periods}, within the one in twenty "
                "that is allowed. The worst is {when}, at {worst}.",
                n=broken,
                **blanks,
            )
        return msg(
            "The limit “{limit}” is broken in {n:,} of {periods}. The worst is {when}, at {worst}.",
            n=broken,
            **blanks,
        )


def loads_of(limit: Limit, decided: Decided, days: Days, payoff: Payoff | None) -> PeriodLoads:
    """What the decided rows ask of a limit in each of its periods."""
    assert limit.per, "the limit must name its period"
    spans, places = days.calendar(limit.per)
    tally = decided.tally(places, len(spans))
    return PeriodLoads(limit, spans, measure(tally.everyone(), limit.key, payoff))


def load_of_a_case(limit: Limit, review: Review | None, payoff: Payoff | None) -> Array:
    """How much of a limit one case uses up, by zone and then by class."""
    one_case = zone_points(lambda *_: np.eye(6).reshape(6, len(ZONES), 2), review)
    return measure(one_case, limit.key, payoff).reshape(len(ZONES), 2)


def reached_along(
    limit: Limit,
    decided: Decided,
    days: Days,
    payoff: Payoff | None,
    group: str | None,
    stops: Array,
) -> Array:
    """What `PeriodLoads.reached` would be with one group's cutoff at each of the rising stops."""
    assert limit.per, "the limit must name its period"
    (spans, places), policy = days.calendar(limit.per), decided.policy
    each = load_of_a_case(limit, decided.review, payoff)
    bins, is_negative = decided.bins(tuple(stops.tolist())), decided.classes != POSITIVE

    def up_to_each_stop(threshold: float) -> Array:
        moved = policy.with_cutoffs(group, replace(policy.of(group), threshold=threshold))
        actions = replace(decided, policy=moved).actions
        by = (bins, len(stops) + 1), (actions, len(ZONES)), (is_negative, 2)
        return np.tensordot(decided.added_up(places, len(spans), *by)(1, 0), each).cumsum(axis=1)

    under, over = up_to_each_stop(math.inf), up_to_each_stop(-math.inf)
    loads = (under + over[:, -1:] - over)[:, :-1]
    return np.array([PeriodLoads(limit, spans, one).reached for one in loads.T])


def loosest_total(limit: Limit, decided: Decided, days: Days) -> float:
    """A bound on the total that no policy passes while it keeps to the limit. NaN for a budget.

    The total is of the cases with an outcome, dated or not. The policy of `decided` plays no part.
    """
    assert limit.per, "the limit must name its period"
    if limit.key not in ZONES:
        return math.nan
    spans, places = days.calendar(limit.per)
    tally = decided.tally(np.where(places < 0, len(spans), places), len(spans) + 1)
    by_class, spared = tally.sums(1, 0).sum(axis=1), len(spans) // _ONE_IN
    known, pending = by_class[:, :PENDING].sum(axis=1), by_class[:, PENDING]
    if limit.is_floor:
        least = np.sort(np.maximum(limit.bound - pending[:-1], 0))
        return float(least[: len(spans) - spared].sum())
    over = np.sort(np.maximum(known[:-1] - limit.bound, 0))
    return float(known.sum() - over[: len(spans) - spared].sum())


@dataclass(frozen=True, eq=False, repr=False)
class DatedLimit(Limit):
    """A limit per period that has met its data, so that a sweep's cutoffs can be held to it.

    It equals the plain limit that it stands for.
    """

    loads: Callable[[Array], Array] = field(kw_only=True)
    """From the shares that single cutoffs flag to what each of them reaches."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Limit) and str(self) == str(other) and self.bound == other.bound

    __hash__ = Limit.__hash__

    def __reduce__(self) -> tuple[type[Limit], tuple[object, ...]]:
        return Limit, (self.key, self.comparison, self.bound, self.per)

    def load(self, points: Points) -> Array:
        return self.loads(points.value("flagged_share"))


def dated_limit(
    limit: Limit, decided: Decided, sweep: Sweep, days: Days, payoff: Payoff | None
) -> DatedLimit:
    """A limit per period in the form that a search over single cutoffs can use.

    Whether a cutoff meets it is exact, and so is the load of any one cutoff. The load only rises or
    only falls as more are flagged, so halving finds the split where it crosses the bound. For many
    cutoffs at once, loads lie on a line between the splits tried.
    """

    @cache
    def reached(split: int) -> float:
        cut = replace(decided, policy=Policy.at(sweep.cutoff(split)), members=None)
        return loads_of(limit, cut, days, payoff).reached

    @cache
    def exactly(share: float) -> float:
        return reached(int(sweep.split_of(nearest(sweep, "flagged_share", share))))

    tried = {0, sweep.last_split}

    def has_crossed(split: int) -> bool:
        tried.add(split)
        return bool(limit.met(reached(split)) != limit.met(reached(0)))

    bisect_left(range(sweep.last_split + 1), True, key=has_crossed)
    splits = np.array(sorted(tried))
    known = sweep.splits(splits).value("flagged_share")
    values = np.array([reached(split) for split in splits.tolist()])

    def loads(shares: Array) -> Array:
        if shares.size == 1:
            return np.full(shares.shape, exactly(shares.item()))
        at = np.searchsorted(known, shares - _ROUNDING).clip(max=len(known) - 1)
        is_tried = np.abs(known[at] - shares) <= _ROUNDING
        return np.where(is_tried, values[at], np.interp(shares, known, values))

    return DatedLimit(limit.key, limit.comparison, limit.bound, limit.per, loads=loads)
