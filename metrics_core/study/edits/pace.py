"""Edits to the limits per period, which on screen share one period."""

from dataclasses import dataclass, replace

from metrics_core.choice import Operator
from metrics_core.numeric import Period
from metrics_core.study.edits.assumptions import SetLimit
from metrics_core.study.pace import limits_period
from metrics_core.study.plan import Plan
from metrics_core.study.study import Edit, Study


@dataclass(frozen=True)
class SetLimitPerPeriod(Edit):
    """The period is looked up as this is applied, so one chosen just before it counts."""

    key: str
    comparison: Operator
    bound: float | None

    def applied(self, study: Study) -> Plan:
        limits, own = study.plan.assumptions.goal.limits, (self.key, self.comparison)
        per = next((x.per for x in limits if x.per and (x.key, x.comparison) == own), None)
        return SetLimit(*own, self.bound, per or limits_period(study)).applied(study)


@dataclass(frozen=True)
class SetLimitsPeriod(Edit):
    period: Period

    def applied(self, study: Study) -> Plan:
        for limit in study.plan.assumptions.goal.limits:
            if limit.per:
                study = study.edited(
                    SetLimit(limit.key, limit.comparison, None, limit.per),
                    SetLimit(limit.key, limit.comparison, limit.bound, self.period),
                )
        return replace(study.plan, view=replace(study.plan.view, limits_period=self.period))
