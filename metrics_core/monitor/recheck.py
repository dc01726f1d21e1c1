"""Did a decision get what it promised, on some later cases? And what would restore it?"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg
from metrics_core.choice import Action, Limit, advice_on, nearest, recommend
from metrics_core.decision import Promise, Record, shares
from metrics_core.money import MONEY, ZONES, better_sign
from metrics_core.monitor.cases import Cases
from metrics_core.monitor.estimate import ScoreEstimate, estimate_cases
from metrics_core.monitor.limits import PeriodLoads, dated_limit
from metrics_core.monitor.periods import NEED_NO_OUTCOME, PENDING, Actual, Tally
from metrics_core.monitor.shortfall import FEWEST, Drift, drift
from metrics_core.numeric import Array, Estimate, z_for
from metrics_core.sweep import CELLS, FEW_EVENTS, FLAGGED, METRICS, PASSED, Cells, Point, Sweep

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
    """A figure as it was promised, and as it turned out."""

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
        """Whether it is on the wrong side of a limit, beyond noise."""
        at_bound = Check(self.promised.shifted(limit.bound - self.promised.value), self.actual)
        return at_bound.moved == (-1 if limit.is_floor else 1)


@dataclass(frozen=True, eq=False)
class Recheck:
    """The verdict on some cases taken together, and the figures behind it."""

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
    from_scores: ScoreEstimate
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
    def main_keys(self) -> list[str]:
        """The figures worth reporting, of those checked or estimated. The aim is first."""
        decision, wording = self.cases.decision, self.cases.decision.wording
        usual = (f"{wording.words.bold}_share", "precision", "recall", "false_omission_rate")
        limits = (limit.key for limit in decision.plan.goal.limits)
        keys = [self.aim or decision.promise.aim, "profit", *limits, *map(wording.key, usual)]
        keys += ["reviewed_share", *self.shifted, "event_rate", "roc_auc"]
        if "passed_share" in keys and "reviewed_share" not in self.checks:
            keys = ["passed_share" if key == "flagged_share" else key for key in keys]
        return [key for key in dict.fromkeys(keys) if key in self.checks or key in self.estimated]

    @property
    def moved(self) -> list[str]:
        """The `main_keys` that moved beyond noise."""
        return [key for key in self.main_keys if key in self.checks and self.checks[key].moved]

    @property
    def unpromised(self) -> list[str]:
        """Of the aim and the limits, what the promise has no figure for."""
        return unpromised(self.cases.decision)

    @property
    def side_known(self) -> Known:
        """As `known`, with the event as the positive class."""
        event = self.cases.decision.wording.event
        flagged, passed = event.first("flagged", "passed")
        sides: dict[str, Known] = {flagged: "flagged", passed: "passed"}
        return sides.get(self.known, self.known)

    @property
    def expected_cells(self) -> dict[str, Estimate]:
        """The matrix from the scores alone, at the cases' own volume, in the event's order."""
        cells = map(self.cases.decision.wording.key, CELLS)
        return {cell: self.from_scores.series(cell)[0] for cell in cells}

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
        """The limits on totals that are broken beyond noise."""
        limits, checks = self.cases.decision.plan.goal.limits, self.checks
        return tuple(
            x for x in limits if not x.per and x.key in checks and checks[x.key].breaches(x)
        )

    @property
    def has_moved(self) -> bool:
        """Whether the scores, a volume or the event rate moved, or a limit is broken."""
        return bool(self.shifted or self.drift.alarm or self.breached)

    @property
    def period_loads(self) -> list[PeriodLoads]:
        return self.cases.period_loads

    @property
    def breaks_period_limit(self) -> bool:
        return any(one.is_clearly_broken for one in self.period_loads)

    @property
    def status(self) -> Status:
        """Broken by a limit, or by missing the aim by over a tenth. Any lesser move is "watch"."""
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
        """The estimate from scores alone, which holds all the noise, against what happened."""
        if key not in self.checks or key not in self.estimated:
            return None
        seen = self.checks[key].actual.value
        return Check(self.estimated[key], Estimate(seen, seen, seen))

    @property
    def level(self) -> Check | None:
        """The event rate that the scores imply, against the one that was seen."""
        return self.surprise("event_rate")

    @property
    def event_level(self) -> tuple[int, float, float] | None:
        """The `level` of the event: how it moved (1, 0 or −1), the implied rate, and that seen."""
        if (level := self.level) is None:
            return None
        event = self.cases.decision.wording.event
        moved, _ = event.first(level.moved, -level.moved)
        return moved, event.rate(level.promised.value), event.rate(level.actual.value)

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


def check_promise(decision: Record) -> None:
    """Raises `InputError` unless it has each side's share, by which a file of one side is known."""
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


def unpromised(decision: Record) -> list[str]:
    """Of the aim and the limits, what has no figure in the promise, and so cannot be judged."""
    plan, promise = decision.plan, decision.promise
    idle = () if plan.policy.has_band else ("reviewed", "reviewed_share")
    limits = (x.key for x in plan.goal.limits if not x.per and x.key not in idle)
    return [key for key in dict.fromkeys((promise.aim, *limits)) if key not in promise.figures]


def judge_whole(cases: Cases) -> Recheck:
    """Judge the frozen policy on all these cases together."""
    check_promise(cases.decision)
    decided, promise, plan = cases.decided, cases.decision.promise, cases.decision.plan
    together = np.zeros(len(decided.scores), dtype=np.int8)
    seen = replace(decided.tally(together, 1), restated=decided.data.prevalence is not None)
    is_one_side = one_sided(promise, seen) & ((seen.outcomes_known > 0) | cases.is_book)
    tally = seen.filled_out(zone_shares(promise), is_one_side)
    fair = _fair_zones(tally.coverage)
    known = _known_side(fair[0])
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
    expected, factor = estimate_cases(cases, together, 1), promise.cases / tally.cases.item()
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
        from_scores=expected,
        estimated={key: one for key, one in estimated.items() if not math.isnan(one.value)},
        drift=drift(promise.drift, volumes, *stretch),
        tier_shares=shares(volumes, plan.tiers.edges) if plan.tiers and not is_one_side else (),
        sweep=sweep if "roc_auc" in checks else None,
    )


def zone_shares(promise: Promise) -> Array:
    """The promised shares that are flagged, reviewed and passed."""
    return np.array([promise.figures.get(f"{zone}_share", Estimate(0)).value for zone in ZONES])


def one_sided(promise: Promise, tally: Tally) -> Array:
    """A mask of the periods with no row on one side, where the promise says many should be."""
    cases = tally.sums(0, 0).sum(axis=2)
    missed = zone_shares(promise) * cases.sum(axis=1, keepdims=True) >= FEW_EVENTS
    return ((cases == 0) & missed)[:, [Action.FLAGGED, Action.PASSED]].any(axis=1)


def is_of_one_side(cases: Cases, book: Tally, key: str) -> Array:
    """A mask of the periods whose figure needs nothing of the side that a book lacks."""
    payoff, by_side = cases.payoff, []
    for side, other in ((FLAGGED, PASSED), (PASSED, FLAGGED)):
        if key == "profit" and payoff:
            by_side.append(not any(payoff.fixed[c] or payoff.per_amount[c] for c in other))
        else:
            by_side.append(key in METRICS and METRICS[key].out_of == side)
    return np.where(book.volumes[:, Action.FLAGGED] > 0, *by_side) & (book.review is None)


def has_enough(tally: Tally) -> Array:
    """A mask of the periods with enough rows of each outcome, and no few weights that dominate."""
    rarer = tally.sums(0, 0)[..., :PENDING].sum(axis=1).min(axis=1)
    return (rarer >= FEW_EVENTS) & (tally.size() >= FEWEST)


def _fair_zones(coverage: Array) -> Array:
    """A zone known less than half as often as another is not a fair sample of itself."""
    best = np.nanmax(coverage, axis=1, keepdims=True)
    return (best > 0) & ~(coverage < best / 2)


def _known_side(fair: Array) -> Known:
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


# What would restore the promise


@dataclass(frozen=True)
class Remedy:
    """The cutoff that would do best on the cases of a re-check."""

    threshold: float
    """One cutoff for everyone."""
    key: str
    """The aim or, with no outcomes to go by, the share flagged."""
    expected: Estimate
    """At the promised volume, after the optimism of tuning again is taken off."""
    gain: float
    restores: bool
    """It meets every limit, and comes within noise and within a tenth of the promise."""
    helps: bool
    """It does better than the policy in force, or meets limits which that breaks."""


def remedy(result: Recheck) -> Remedy | None:
    """None if the decision holds, no cutoff meets the limits, or nothing can choose one."""
    if result.status == "holds" or result.cases.decision.score.form == "class":
        return None
    if result.sweep:
        return _retuned(result)
    volume = result.checks.get("flagged_share")
    if volume is None or not volume.moved or not result.cases.decided.policy.is_one_cutoff:
        return None
    # Where money is the aim and no limit binds, more risky cases are a reason to flag more.
    if result.cases.payoff and not (result.breached or result.breaks_period_limit):
        return None
    decided = result.cases.decided
    volumes = decided.data.volumes(decided.model)
    point = volumes.at(nearest(volumes, "flagged_share", volume.promised.value))
    share = point.estimate("flagged_share")
    if point.threshold == decided.policy.cutoffs.threshold or Check(volume.promised, share).moved:
        return None
    return Remedy(point.threshold, "flagged_share", share, 0.0, restores=True, helps=True)


def _retuned(result: Recheck) -> Remedy | None:
    cases, payoff = result.cases, result.cases.payoff
    plan, promise = cases.decision.plan, cases.decision.promise
    aim, goal = promise.aim, plan.goal
    if result.sweep is None or aim not in result.checks or (plan.money and not payoff):
        return None
    limits = tuple(
        dated_limit(limit, cases.decided, result.sweep, cases.days, payoff) if limit.per else limit
        for limit in goal.limits
        if not limit.per or limit.per in cases.days.periods
    )
    asked = result.sweep.scaled_to(promise.cases), replace(goal, limits=limits), payoff
    advice = advice_on(recommend(*asked), *asked)
    if not advice.choice.feasible:
        return None
    point, sign, now = advice.choice.point, better_sign(aim), result.checks[aim]
    after = Check(now.promised, advice.expected(point, aim, payoff))
    is_worse = (after.actual.value - now.promised.value) * sign < 0
    gain = (after.actual.value - now.actual.value) * sign
    return Remedy(
        point.threshold,
        aim,
        after.actual,
        gain,
        restores=not (is_worse and (after.moved or after.by_over_a_tenth)),
        helps=gain > 0 or bool(result.breached) or result.breaks_period_limit,
    )
