"""The cutoff that would do best on the cases of a re-check, and whether it restores the promise."""

from dataclasses import dataclass, replace

from metrics_core.choice import advise, nearest
from metrics_core.decision.recheck import Check, Recheck
from metrics_core.money import better_sign
from metrics_core.numeric import Estimate
from metrics_core.periods.pace import dated_limit


@dataclass(frozen=True)
class Remedy:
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
    aim, goal = promise.aim, plan.assumptions.goal
    if result.sweep is None or aim not in result.checks or (plan.assumptions.money and not payoff):
        return None
    limits = tuple(
        dated_limit(limit, cases.decided, result.sweep, cases.days, payoff) if limit.per else limit
        for limit in goal.limits
        if not limit.per or limit.per in cases.days.periods
    )
    advice = advise(result.sweep.scaled_to(promise.cases), replace(goal, limits=limits), payoff)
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
