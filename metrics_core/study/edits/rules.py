"""Edits to the policy, the model that it runs on, and the rules set beside it."""

from dataclasses import dataclass, replace

from metrics_core.analysis import Method, equal_volume, fit_mapping
from metrics_core.base import InputError, msg, quoted
from metrics_core.choice import Kind, Pin, Policy
from metrics_core.study.options import options_of
from metrics_core.study.plan import ModelPlan, Plan, Recalibration
from metrics_core.study.study import HARD_CUTOFF, Edit, Study

MOST_PINS = 12


def check_model(study: Study, model: str) -> None:
    if model not in study.data.models:
        raise InputError(msg("There is no model {model} in this data.", model=quoted(model)))


@dataclass(frozen=True)
class SetCutoff(Edit):
    model: str
    threshold: float
    group: str | None = None

    def applied(self, study: Study) -> Plan:
        own = study.plan.of(self.model)
        check_model(study, self.model)
        if self.group is not None and self.group not in own.policy.names:
            raise InputError(msg("That group no longer has a cutoff of its own."))
        direction = study.data.models[self.model].direction
        policy = own.policy.with_threshold(self.group, self.threshold, direction)
        return study.plan.with_model_plan(replace(own, policy=policy))


@dataclass(frozen=True)
class UseModel(Edit):
    """A model takes up the policy that it had, or the first time a cutoff of equal volume."""

    model: str

    def applied(self, study: Study) -> Plan:
        check_model(study, self.model)
        plan = study.plan
        if not plan.find(self.model):
            threshold = HARD_CUTOFF
            if not study.data.models[self.model].is_class:
                threshold = equal_volume(study.sweep, plan.threshold, study.data.sweep(self.model))
            plan = plan.with_model_plan(ModelPlan(self.model, Policy.at(threshold)))
        return replace(plan, model=self.model)


@dataclass(frozen=True)
class Adopt(Edit):
    """Make this the current model and its policy."""

    model: str
    policy: Policy

    def applied(self, study: Study) -> Plan:
        check_model(study, self.model)
        return replace(study.plan.with_policy(Pin("", self.model, self.policy)), model=self.model)


@dataclass(frozen=True)
class AdoptSuggestion(Edit):
    """The suggestion is worked out as this is applied, so a limit typed just before it counts."""

    kind: Kind

    def applied(self, study: Study) -> Plan:
        found = next((one for one in options_of(study) if one.kind == self.kind), None)
        if found is None or (self.kind == "best" and not found.within_limits):
            raise InputError(msg("That option is no longer on offer, so nothing was adopted."))
        return Adopt(found.pin.model, found.pin.policy).applied(study)


@dataclass(frozen=True)
class SetToday(Edit):
    model: str
    threshold: float | None
    """None takes today's rule away."""

    def applied(self, study: Study) -> Plan:
        check_model(study, self.model)
        today = None if self.threshold is None else Pin("", self.model, Policy.at(self.threshold))
        return replace(study.plan, today=today)


@dataclass(frozen=True)
class PinPolicy(Edit):
    """Keep a model's policy as an option. Pinning it again renames it."""

    model: str
    name: str

    def applied(self, study: Study) -> Plan:
        policy = study.plan.of(self.model).policy
        others = Unpin(self.model, policy).applied(study).pinned
        if len(others) >= MOST_PINS:
            raise InputError(msg("At most {n} options can be kept. Remove one.", n=MOST_PINS))
        return replace(study.plan, pinned=(*others, Pin(self.name, self.model, policy)))


@dataclass(frozen=True)
class Unpin(Edit):
    model: str
    policy: Policy

    def applied(self, study: Study) -> Plan:
        kept = (p for p in study.plan.pinned if (p.model, p.policy) != (self.model, self.policy))
        return replace(study.plan, pinned=tuple(kept))


@dataclass(frozen=True)
class Recalibrate(Edit):
    """Add a score column's recalibration as a further model, and make that current."""

    column: str
    method: Method

    def applied(self, study: Study) -> Plan:
        check_model(study, self.column)
        roles, plan = study.predictions.roles, study.plan
        about, _ = study.event.first(roles.positive, roles.negative)
        sweep = study.facing(study.data.sweep(self.column))
        added = Recalibration(
            self.column, str(about), study.cached(fit_mapping, sweep, self.method)
        )
        if all(one.name != added.name for one in plan.recalibrations):
            plan = replace(plan, recalibrations=(*plan.recalibrations, added))
        return UseModel(added.name).applied(study.under(plan))
