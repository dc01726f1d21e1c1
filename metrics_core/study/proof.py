"""A policy on the rows held out of every choice, and what to expect of it on new cases."""

from dataclasses import dataclass, replace

from metrics_core.base import Finding, msg
from metrics_core.choice import Goal, Limit, Outcome, Policy, advise
from metrics_core.money import better_sign, estimate
from metrics_core.numeric import Estimate
from metrics_core.study.choosing import advice_of
from metrics_core.study.pace import broken_by
from metrics_core.study.policy import outcome_of
from metrics_core.study.searching import refined_optimism
from metrics_core.study.study import Study, recalibrated
from metrics_core.sweep import Dataset, Sweep


@dataclass(frozen=True, eq=False)
class Holdout:
    rows: int
    sweep: Sweep
    outcome: Outcome
    """On the proof rows as they are."""
    planned: Outcome
    """At the planned volume, as the figures below are."""
    aim: str
    chosen: Estimate
    """The aim on the rows that chose, less its optimism."""
    proved: Estimate
    broken: dict[Limit, float]
    """The limits that the proof rows do not meet, with what they reach."""

    @property
    def verdict(self) -> int:
        """−1 if the aim is worse on the proof rows beyond the noise of both parts, 1 if better."""
        return compared(self.chosen, self.proved, self.aim)


def compared(chosen: Estimate, proved: Estimate, aim: str) -> int:
    return proved.minus(chosen).sign * better_sign(aim)


def holdout_data(study: Study) -> Dataset | None:
    """None unless some proof rows have an outcome and a score from the current model."""
    holdout, positive = study.predictions.holdout, study.predictions.roles.positive
    if holdout is None or not study.cached(_used_rows, holdout, study.plan.column):
        return None
    return study.cached(recalibrated, holdout, positive, study.plan.recalibrations)


def _used_rows(data: Dataset, column: str) -> int:
    return int(data.used(column).sum())


def holdout_of(study: Study, policy: Policy | None = None) -> Holdout | None:
    if (data := holdout_data(study)) is None:
        return None
    aim, payoff = study.goal.aim_given(study.payoff), study.payoff
    planned = outcome_of(study, policy, data=data, volume=study.planned().total)
    return Holdout(
        study.cached(_used_rows, study.predictions.holdout or data, study.plan.column),
        data.sweep(study.plan.model),
        outcome_of(study, policy, data=data),
        planned,
        aim,
        less_optimism(study, aim, policy),
        estimate(planned.points, aim, payoff),
        broken_by(study, planned, replace(study.goal, safe=False), data=data),
    )


def less_optimism(study: Study, key: str, policy: Policy | None) -> Estimate:
    """A measure on the rows that chose, less what choosing on them added."""
    seen, payoff = outcome_of(study, policy, volume=study.planned().total), study.payoff
    if not seen.policy.is_one_cutoff:
        optimism = refined_optimism(study, seen.policy) if key == "profit" else 0
        return estimate(seen.points, key, payoff).shifted(-optimism)
    advice = advice_of(study)
    if not (key == advice.choice.aim == "profit" and study.has_scores):
        return advice.expected(seen, key, payoff)
    if broken_by(study, seen):
        advice = study.cached(advise, study.planned(), Goal("profit"), payoff)
    # A cutoff picked by hand near the peak has the peak's luck, so it cannot promise more.
    own, best = (advice.expected(point, key, payoff) for point in (seen, advice.choice.point))
    return own.shifted(min(best.value - own.value, 0))


def expected(study: Study, key: str, policy: Policy | None = None) -> Estimate:
    """A measure on new cases at the planned volume: the proof rows' own figure, where there are
    any, and otherwise that of the rows that chose, less the optimism of choosing."""
    if holdout := holdout_of(study, policy):
        return estimate(holdout.planned.points, key, study.payoff)
    return less_optimism(study, key, policy)


def holdout_findings(study: Study) -> list[Finding]:
    holdout = holdout_of(study)
    if holdout is None or holdout.verdict >= 0:
        return []
    message = msg(
        "The rule does worse on the rows held out to prove it than on the rows that chose it, by "
        "more than noise. Go by the held-out figures."
    )
    return [Finding("holdout_falls_short", message)]
