"""The cutoff that would do best on the cases of a re-check."""

from dataclasses import dataclass, replace

from metrics_core.choice import advice_on, nearest, recommend
from metrics_core.money import better_sign, measure
from metrics_core.monitor.limits import dated_limit
from metrics_core.monitor.recheck import Recheck
from metrics_core.monitor.shortfall import Check
from metrics_core.numeric import Estimate
from metrics_core.sweep import Sweep


@dataclass(frozen=True)
class Remedy:
    """One cutoff for everyone, and what it would do."""

    threshold: float
    key: str
    """The aim or, with nothing else to go by, the share flagged."""
    expected: Estimate
    """At the promised volume, after the optimism of tuning again is taken off."""
    gain: float = 0.0
    """Over the policy in force, on these cases and with nothing taken off, as Decide gives it."""
    restores: bool = True
    """It meets every limit, and comes within noise and within a tenth of the promise."""
    helps: bool = True
    """It does better than the policy in force, or meets limits which that breaks."""
    mends_limits: bool = False


def remedy(result: Recheck) -> Remedy | None:
    """The best cutoff for these cases. None if none meets the limits, or nothing can choose."""
    cases = result.cases
    if cases.decision.score.form == "class":
        return None
    breaks = bool(result.breached) or any(one.is_clearly_broken for one in cases.period_loads)
    if result.sweep and (breaks or cases.decision.promise.aim in result.aims):
        return _retuned(result, result.sweep, breaks)
    decided, volume = cases.decided, result.check("flagged_share")
    # Where money is the aim and no limit binds, more risky cases are a reason to flag more.
    if not (volume and volume.moved and decided.policy.is_one_cutoff) or (
        cases.payoff and not breaks
    ):
        return None
    volumes = decided.data.volumes(decided.model)
    point = volumes.at(nearest(volumes, "flagged_share", volume.promised.value))
    share = point.estimate("flagged_share")
    if point.threshold == decided.policy.cutoffs.threshold or Check(volume.promised, share).moved:
        return None
    return Remedy(point.threshold, "flagged_share", share)


def _retuned(result: Recheck, sweep: Sweep, breaks: bool) -> Remedy | None:
    cases, payoff, plan = result.cases, result.cases.payoff, result.decision.plan
    if not result.aims or (plan.money and not payoff):
        return None
    limits = tuple(
        dated_limit(limit, cases.decided, sweep, cases.days, payoff) if limit.per else limit
        for limit in plan.goal.limits
        if not limit.per or limit.per in cases.days.periods
    )
    asked = (
        sweep.scaled_to(result.decision.promise.cases),
        replace(plan.goal, limits=limits),
        payoff,
    )
    advice = advice_on(recommend(*asked), *asked)
    if not advice.choice.feasible:
        return None
    aim, point = result.aims[0], advice.choice.point
    now, sign = result.checks[aim], better_sign(aim)
    after = Check(now.promised, advice.expected(point, aim, payoff))
    is_worse = (after.actual.value - now.promised.value) * sign < 0
    gain = (measure(point.points, aim, payoff).item() - now.actual.value) * sign
    helps = breaks or (after.actual.value - now.actual.value) * sign > 0
    restores = not (is_worse and (after.moved or after.by_over_a_tenth))
    return Remedy(point.threshold, aim, after.actual, gain, restores, helps, breaks)
