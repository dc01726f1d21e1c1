"""From the engine's values to their stored form, and back."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from metrics_core.analysis import TierPlan
from metrics_core.choice import Cutoffs, Pin, Policy
from metrics_core.decision import schema
from metrics_core.decision.decision import Decision
from metrics_core.decision.promise import Fingerprint, Promise
from metrics_core.decision.storage import Storage
from metrics_core.intake import Reading, Roles
from metrics_core.study.plan import Assumptions, ModelPlan, Notes, Plan, Recalibration, Speech, View

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def loaded(kind: type[T], stored: schema.Stored, *only: str) -> T:
    """A value whose fields go by their stored names, from all of a model's or just some."""
    value: T = _adapter(kind).validate_python(
        stored.model_dump(include=set(only) or None, by_alias=False)
    )
    return value


def _rule(model: str, policy: Policy) -> dict[str, Any]:
    groups = [{"value": value, **vars(cutoffs)} for value, cutoffs in policy.groups]
    return {"model": model, **vars(policy.cutoffs), "by": policy.by, "groups": groups}


def _policy(rule: schema.Rule) -> Policy:
    groups = ((g.value, Cutoffs(g.threshold, g.review_threshold)) for g in rule.groups)
    return Policy(Cutoffs(rule.threshold, rule.review_threshold), rule.by, tuple(groups))


def stored_plan(plan: Plan) -> schema.Plan:
    def pin(one: Pin) -> dict[str, Any]:
        return _rule(one.model, one.policy) | {"name": one.name}

    models = {x.model: _rule(x.model, x.policy) | {"tiers": x.tiers} for x in plan.models}
    return schema.Plan.model_validate(
        {
            **models.pop(plan.model),
            "other_models": list(models.values()),
            "wording": plan.speech.trade,
            "event": plan.speech.event,
            "nouns": plan.speech.nouns,
            **vars(plan.assumptions),
            "today": plan.today and pin(plan.today),
            "pinned": list(map(pin, plan.pinned)),
            "recalibrations": plan.recalibrations,
            "view": plan.view,
            "sections": plan.sections,
            "notes": plan.notes,
        }
    )


def loaded_plan(stored: schema.Plan) -> Plan:
    def pin(one: schema.Pin) -> Pin:
        return Pin(one.name, one.model, _policy(one))

    models = (
        ModelPlan(one.model, _policy(one), loaded(TierPlan, one.tiers) if one.tiers else None)
        for one in (stored, *stored.other_models)
    )
    money = ("money", "money_is_assumed", "other_money", "currency")
    return Plan(
        stored.model,
        tuple(sorted(models, key=lambda one: one.model)),
        loaded(Assumptions, stored, *money, "volume", "goal", "review"),
        loaded(Speech, stored, "trade", "event", "nouns"),
        pin(stored.today) if stored.today else None,
        tuple(map(pin, stored.pinned)),
        tuple(loaded(Recalibration, one) for one in stored.recalibrations),
        loaded(View, stored.view),
        stored.sections,
        loaded(Notes, stored.notes),
    )


def stored_decision(decision: Decision, version: int) -> schema.Decision:
    parts = vars(decision) | {"format_version": version, "plan": stored_plan(decision.plan)}
    return schema.Decision.model_validate(parts)


def loaded_decision(stored: schema.Decision) -> Decision:
    return Decision(
        loaded_plan(stored.plan),
        loaded(Roles, stored.roles),
        loaded(Reading, stored.reading),
        loaded(Promise, stored.promise),
        loaded(Fingerprint, stored.data),
        loaded(Storage, stored.storage),
    )
