"""A policy on the rows held out of every choice, and what to expect of it on new cases."""

import math
from dataclasses import dataclass, replace

from metrics_core.base import Finding, msg
from metrics_core.choice import Goal, Limit, Outcome
from metrics_core.money import better_sign, estimate
from metrics_core.numeric import Estimate
from metrics_core.study.scenario import Scenario
from metrics_core.study.search import refined_optimism
from metrics_core.sweep import Sweep


@dataclass(frozen=True, eq=False)
class Holdout:
    """What a policy did on the held-out rows, beside what it did on those that chose it."""

    rows: int
    sweep: Sweep
    is_later: bool
    """Whether the held-out rows come after those that chose."""
    outcome: Outcome
    """On the held-out rows as they are."""
    event_outcome: Outcome
    """The same with the event as the positive class."""
    planned: Outcome
    """At the planned volume, as the figures below are."""
    aim: str
    chosen: Estimate
    """The aim on the rows that chose."""
    expected: Estimate
    """The same, less its optimism."""
    held_out: Estimate
    broken: dict[Limit, float]
    """The limits that the held-out rows do not meet, with what they reach."""

    @property
    def verdict(self) -> int:
        """−1 if the aim is worse when held out, beyond the noise of both parts; 1 if better."""
        return compared(self.expected, self.held_out, self.aim)

    @property
    def is_judged(self) -> bool:
        """Whether both parts have rows enough for an interval."""
        return not math.isnan(self.held_out.low + self.chosen.low)

    @property
    def holds(self) -> bool:
        """Whether the policy neither falls short nor breaks a limit."""
        return self.verdict >= 0 and not self.broken


def compared(chosen: Estimate, held_out: Estimate, aim: str) -> int:
    """−1, 0 or 1, as the held-out figure is worse, within noise, or better."""
    return held_out.minus(chosen).sign * better_sign(aim)


def holdout_of(study: Scenario) -> Holdout | None:
    """What the policy in force did on the held-out rows. None if there are none."""
    if (data := study.holdout_data) is None:
        return None
    aim, payoff = study.goal.aim_given(study.payoff), study.payoff
    outcome, planned = study.outcome(data=data), study.outcome(data=data, planned=True)
    return Holdout(
        study.holdout_rows,
        data.sweep(study.plan.model),
        bool(study.row_use.by_date or study.row_use.by_file),
        outcome,
        study.event.as_positive(outcome),
        planned,
        aim,
        estimate(study.outcome(planned=True).points, aim, payoff),
        less_optimism(study, aim),
        estimate(planned.points, aim, payoff),
        study.broken_limits(planned, replace(study.goal, safe=False), data=data),
    )


def less_optimism(study: Scenario, key: str) -> Estimate:
    """A measure on the rows that chose, less what choosing on them added."""
    seen, payoff = study.outcome(planned=True), study.payoff
    if not seen.policy.is_one_cutoff:
        optimism = refined_optimism(study) if key == "profit" else 0
        return estimate(seen.points, key, payoff).shifted(-optimism)
    advice, is_tuned = study.advice, study.has_scores and math.isfinite(seen.threshold)
    if not (key == advice.choice.aim == "profit" and is_tuned):
        return advice.expected(seen, key, payoff)
    is_chosen = study.sweep.split_of(seen.threshold) == advice.choice.split
    if not (is_chosen or study.goal.allows(seen.points, payoff).all()):
        advice = study.with_choices(goal=Goal(exact=study.goal.exact)).advice
    # A cutoff picked by hand near the peak has the peak's luck, so it cannot promise more.
    own, best = (advice.expected(point, key, payoff) for point in (seen, advice.choice.point))
    return own.shifted(min(best.value - own.value, 0))


def expected(study: Scenario, key: str) -> Estimate:
    """A measure on new cases at the planned volume: as held out, or else less its optimism."""
    if holdout := holdout_of(study):
        return estimate(holdout.planned.points, key, study.payoff)
    return less_optimism(study, key)


def holdout_findings(study: Scenario) -> list[Finding]:
    """A warning, if the policy does worse on the held-out rows beyond noise."""
    holdout = holdout_of(study)
    if holdout is None or holdout.verdict >= 0:
        return []
    message = msg(
        "The rule does worse on the rows held out to prove it than on the rows that chose it, by "
        "more than noise. Go by the held-out figures."
    )
    return [Finding("holdout_falls_short", message)]
