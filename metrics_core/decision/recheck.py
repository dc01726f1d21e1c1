"""Did a decision get what it promised, on some later cases taken together?"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg
from metrics_core.choice import Action, Limit
from metrics_core.decision.cases import Cases
from metrics_core.decision.decision import Decision
from metrics_core.decision.drift import Drift, drift, shares
from metrics_core.decision.foresight import foretold
from metrics_core.decision.promise import Promise
from metrics_core.money import MONEY, ZONES, better_sign
from metrics_core.numeric import Array, Estimate, z_for
from metrics_core.periods.figures import NEED_NO_OUTCOME, Actual
from metrics_core.periods.foretold import ScoreEstimate
from metrics_core.periods.pace import PeriodLoads
from metrics_core.periods.shortfall import FEWEST
from metrics_core.periods.tally import PENDING, Tally
from metrics_core.sweep import FEW_EVENTS, FLAGGED, METRICS, PASSED, Cells, Point, Sweep

Status = Literal["holds", "watch", "broken", "unknown"]
Known = Literal["all", "flagged", "passed", "some", "none"]
Cause = Literal["mix", "outcomes"]
STAND_INS: dict[Known, str] = {"flagged": "precision", "passed": "npv"}
"""What is judged in place of the aim, when only one side's outcomes are known."""
TOTALS = (*MONEY, *ZONES)
"""The figures that grow with the volume."""
_Z = z_for(0.01)
"""Beyond noise. Several figures are tested at once, so each is held to 99%."""


@dataclass(frozen=True)
class Check:
    promised: Estimate
    actual: Estimate

    @property
    def moved(self) -> int:
        """1 or −1 if it rose or fell beyond the noise in both files, else 0."""
        gap = self.actual.minus(self.promised)
        return gap.widened(_Z).sign if abs(gap.value) > 1e-9 * abs(self.promised.value) else 0

    @property
    def by_over_a_tenth(self) -> bool:
        return abs(self.actual.value - self.promised.value) > abs(self.promised.value) / 10

    def breaches(self, limit: Limit) -> bool:
        at_bound = Check(self.promised.shifted(limit.bound - self.promised.value), self.actual)
        return at_bound.moved == (-1 if limit.is_floor else 1)


@dataclass(frozen=True, eq=False)
class Recheck:
    cases: Cases
    known: Known
    """Where outcomes are known. "some" is any other mix of a review band and the two sides."""
    is_one_side: bool
    """The file holds that side alone, as a loan book does, so volumes cannot be checked."""
    volume: float
    outcomes_known: float
    rows_known: float
    """The same, before any weight."""
    counts: Cells[float] | None
    """Of the cases whose outcome is known."""
    has_enough: bool
    """Whether enough of each outcome is known to say that a decision holds."""
    checks: dict[str, Check]
    """By key of the promise. Counts and money are at the promised volume."""
    foretold: ScoreEstimate
    estimated: dict[str, Estimate]
    """The same figures, from the scores alone."""
    drift: Drift
    tier_shares: tuple[float, ...]
    sweep: Sweep | None
    """With known outcomes standing for the rest, where they can on both sides."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.cases.findings

    @property
    def aim(self) -> str | None:
        """The figure judged: the decision's aim, or the nearest that the known outcomes allow."""
        keys = (self.cases.decision.promise.aim, STAND_INS.get(self.known))
        return next((key for key in keys if key in self.checks), None)

    @property
    def short(self) -> bool:
        """Whether the aim fell short beyond noise. A handful of cases can show no noise at all."""
        if self.rows_known < FEW_EVENTS:
            return False
        return self.aim is not None and self.checks[self.aim].moved == -better_sign(self.aim)

    @property
    def shifted(self) -> tuple[str, ...]:
        """Of event rate and volume, those that moved beyond noise."""
        watched = ("event_rate", "flagged_share", "reviewed_share", STAND_INS.get(self.known, ""))
        return tuple(key for key in watched if key in self.checks and self.checks[key].moved)

    @property
    def breached(self) -> tuple[Limit, ...]:
        limits, checks = self.cases.decision.plan.assumptions.goal.limits, self.checks
        return tuple(
            x for x in limits if not x.per and x.key in checks and checks[x.key].breaches(x)
        )

    @property
    def has_moved(self) -> bool:
        return bool(self.shifted or self.drift.alarm or self.breached)

    @property
    def period_loads(self) -> list[PeriodLoads]:
        return self.cases.period_loads

    @property
    def breaks_period_limit(self) -> bool:
        return any(one.is_clearly_broken for one in self.period_loads)

    @property
    def status(self) -> Status:
        if (
            self.breached
            or self.breaks_period_limit
            or (self.short and self.checks[str(self.aim)].by_over_a_tenth)
        ):
            return "broken"
        if self.short or self.has_moved:
            return "watch"
        return "holds" if self.has_enough and not unpromised(self.cases.decision) else "unknown"

    def surprise(self, key: str) -> Check | None:
        """What the scores foretold, against what happened. The first holds all the noise."""
        if key not in self.checks or key not in self.estimated:
            return None
        seen = self.checks[key].actual.value
        return Check(self.estimated[key], Estimate(seen, seen, seen))

    @property
    def level(self) -> Check | None:
        return self.surprise("event_rate")

    @property
    def failing(self) -> str | None:
        """The figure that fell short, or else broke its limit."""
        return self.aim if self.short else next((limit.key for limit in self.breached), None)

    @property
    def causes(self) -> tuple[Cause, ...]:
        """Why it failed: other scores came, or the same scores turned out otherwise.

        The estimate parts the gap between promise and fact, and a third of it makes a cause.
        """
        if (key := self.failing) is None:
            return ()
        check = self.checks[key]
        gap = check.actual.value - check.promised.value
        if not check.moved or (key not in NEED_NO_OUTCOME and key not in self.estimated):
            return ()
        by_mix = (self.estimated.get(key, check.actual).value - check.promised.value) / gap
        parts: dict[Cause, float] = {"mix": by_mix, "outcomes": 1 - by_mix}
        return tuple(cause for cause, part in parts.items() if part >= 1 / 3)


def check_promise(decision: Decision) -> None:
    """Without the share of each side, a file of one side would be judged as if it held everyone."""
    zones = ZONES if decision.plan.policy.has_band else ("flagged", "passed")
    keys = [f"{zone}_share" for zone in zones]
    if lacking := [key for key in keys if key not in decision.promise.figures]:
        raise InputError(
            msg(
                "The decision cannot be checked, since the figures of its promise lack {keys}. "
                "Save the decision again from its data.",
                keys=listing(lacking),
            )
        )


def unpromised(decision: Decision) -> list[str]:
    """Of the aim and the limits, what has no figure in the promise, and so cannot be judged."""
    plan, promise = decision.plan, decision.promise
    idle = () if plan.policy.has_band else ("reviewed", "reviewed_share")
    limits = (x.key for x in plan.assumptions.goal.limits if not x.per and x.key not in idle)
    return [key for key in dict.fromkeys((promise.aim, *limits)) if key not in promise.figures]


def recheck(cases: Cases) -> Recheck:
    """Judge the frozen policy on all these cases together."""
    check_promise(cases.decision)
    decided, promise, plan = cases.decided, cases.decision.promise, cases.decision.plan
    together = np.zeros(len(decided.scores), dtype=np.int8)
    seen = replace(decided.tally(together, 1), restated=decided.data.prevalence is not None)
    is_one_side = one_sided(promise, seen) & ((seen.outcomes_known > 0) | cases.is_book)
    tally = seen.filled_out(zone_shares(promise), is_one_side)
    fair = _fair_zones(tally.coverage)
    known = known_side(fair[0])
    keys = [
        key for key in promise.figures if key != "roc_auc" and (cases.payoff or key not in MONEY)
    ]
    happened = Actual(tally.scaled_to(promise.cases), fair, cases.payoff)
    actual = {
        key: happened.series(key)[0] for key in keys if not (is_one_side and key in NEED_NO_OUTCOME)
    }
    sweep = _stretched(cases, tally.coverage[0]) if known == "all" else None
    if sweep and "roc_auc" in promise.figures:
        actual["roc_auc"] = sweep.ranking.auc
    checks = {
        key: Check(promised, actual[key])
        for key, promised in promise.figures.items()
        if key in actual and not math.isnan(actual[key].value)
    }
    expected, factor = foretold(cases, together, 1), promise.cases / tally.cases.item()
    estimated = {
        key: expected.series(key, cases.payoff).times(factor if key in TOTALS else 1)[0]
        for key in keys
        if key not in NEED_NO_OUTCOME and (not is_one_side or is_of_one_side(cases, seen, key))
    }
    volumes = decided.data.volumes(plan.model)
    stretch = _side_scores(cases, seen) if is_one_side else (-math.inf, math.inf)
    return Recheck(
        cases,
        known,
        is_one_side=bool(is_one_side),
        volume=seen.cases.item(),
        outcomes_known=seen.outcomes_known.item(),
        rows_known=seen.sums(0, 0)[..., :PENDING].sum(),
        counts=None if known == "none" else Point(math.nan, "higher", seen.points).counts,
        has_enough=bool(has_enough(seen)),
        checks=checks,
        foretold=expected,
        estimated={key: one for key, one in estimated.items() if not math.isnan(one.value)},
        drift=drift(promise.drift, volumes, *stretch),
        tier_shares=shares(volumes, plan.tiers.edges) if plan.tiers and not is_one_side else (),
        sweep=sweep if "roc_auc" in checks else None,
    )


def zone_shares(promise: Promise) -> Array:
    return np.array([promise.figures.get(f"{zone}_share", Estimate(0)).value for zone in ZONES])


def one_sided(promise: Promise, tally: Tally) -> Array:
    """Where no row is on one side, though the promise says that many should be."""
    cases = tally.sums(0, 0).sum(axis=2)
    missed = zone_shares(promise) * cases.sum(axis=1, keepdims=True) >= FEW_EVENTS
    return ((cases == 0) & missed)[:, [Action.FLAGGED, Action.PASSED]].any(axis=1)


def is_of_one_side(cases: Cases, book: Tally, key: str) -> Array:
    """Where a figure needs nothing of the side that a book lacks."""
    payoff, settled = cases.payoff, []
    for side, other in ((FLAGGED, PASSED), (PASSED, FLAGGED)):
        if key == "profit" and payoff:
            settled.append(not any(payoff.fixed[c] or payoff.per_amount[c] for c in other))
        else:
            settled.append(key in METRICS and METRICS[key].out_of == side)
    return np.where(book.volumes[:, Action.FLAGGED] > 0, *settled) & (book.review is None)


def has_enough(tally: Tally) -> Array:
    """Enough rows of each outcome, and no few weights that outweigh all the rest."""
    rarer = tally.sums(0, 0)[..., :PENDING].sum(axis=1).min(axis=1)
    return (rarer >= FEW_EVENTS) & (tally.size() >= FEWEST)


def _fair_zones(coverage: Array) -> Array:
    """A zone known less than half as often as another is not a fair sample of itself."""
    best = np.nanmax(coverage, axis=1, keepdims=True)
    return (best > 0) & ~(coverage < best / 2)


def known_side(fair: Array) -> Known:
    if fair.all() or not fair.any():
        return "all" if fair.all() else "none"
    if fair[Action.FLAGGED] == fair[Action.PASSED]:
        return "some"
    return "flagged" if fair[Action.FLAGGED] else "passed"


def _stretched(cases: Cases, coverage: Array) -> Sweep:
    decided, data = cases.decided, cases.decided.data
    if (coverage < 1).any():
        stretch = 1 / np.append(np.nan_to_num(coverage, nan=1), 1)[decided.actions]
        data = replace(data, weight=stretch if data.weight is None else stretch * data.weight)
    return data.sweep(decided.model)


def _side_scores(cases: Cases, book: Tally) -> tuple[float, float]:
    """The scores that lie on that side under every rule."""
    decided = cases.decided
    direction = decided.data.models[decided.model].direction
    cutoffs = [x for _, c in decided.policy.rules for x in (c.threshold, c.reach(direction))]
    is_high = bool(book.volumes[0, Action.FLAGGED]) == (direction == "higher")
    return (max(cutoffs), math.inf) if is_high else (-math.inf, min(cutoffs))
