"""What becomes of a plan when its file is read in another way. Every choice is kept that can be."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial

from metrics_core.choice import Pin, Policy
from metrics_core.intake import Predictions, Roles, likely_event
from metrics_core.money import CellTerms, CreditTerms, Terms
from metrics_core.study.edits.rules import UseModel
from metrics_core.study.plan import ModelPlan, Plan
from metrics_core.study.study import Study, starting_policy


def swapped_plan(study: Study) -> Plan:
    """For the other class as positive. The event, the cutoff and the money mean what they did."""

    def turned(terms: Terms) -> Terms:
        return terms.swapped() if isinstance(terms, CellTerms) else terms

    plan = _each_policy(study.plan, lambda _, policy: policy.swapped())
    old = plan.assumptions
    assumptions = replace(
        old,
        money=old.money and turned(old.money),
        other_money=tuple(map(turned, old.other_money)),
        goal=old.goal.mirrored(),
        review=old.review and old.review.swapped(),
    )
    event = plan.speech.event or study.predictions.roles.positive
    return replace(plan, assumptions=assumptions, speech=replace(plan.speech, event=event))


def reread_plan(study: Study, new: Predictions, names: Mapping[str, str] | None = None) -> Plan:
    """The plan for the same file under other roles. `names` gives columns that a join renamed."""
    old = study.predictions.roles
    untouched = study.plan.policy == starting_policy(study.data, study.plan.model)
    plan = _renamed(_without_stale_fits(study, new), names or {})
    for score in old.scores:
        column = (names or {}).get(score.column, score.column)
        forms = (score.form, *(s.form for s in new.roles.scores if s.column == column))
        if forms in (("plain", "percent"), ("percent", "plain")):
            plan = _rescaled(plan, column, -2 if forms[1] == "percent" else 2)
    plan = _each_policy(plan, partial(_still_sound, study, new, names or {}))
    if (old.label, old.positive) != (new.roles.label, new.roles.positive):
        event = likely_event(new, plan.speech.trade)
        plan = replace(plan, speech=replace(plan.speech, event=event))
    if new.roles.amount and not old.amount:
        plan = _by_own_amounts(plan)
    if plan.column not in new.data.models:
        plan = replace(plan, model=next(iter(new.data.models)))
        untouched = not plan.find(plan.model)
    elif _ranks_alike(old, new.roles, plan.column) and new.data.models[plan.column].is_class == (
        not study.has_scores
    ):
        untouched = False
    if untouched and not plan.recalibration:
        own = plan.find(plan.model)
        fresh = starting_policy(new.data, plan.model)
        plan = plan.with_model_plan(ModelPlan(plan.model, fresh, own.tiers if own else None))
    return plan


def _ranks_alike(old: Roles, new: Roles, column: str) -> bool:
    """Whether the same scores still point to the same outcome, on the same rows."""
    scores = [[s for s in roles.scores if s.column == column] for roles in (old, new)]
    rest = (replace(r, id="", amount="", date="", segments=(), scores=()) for r in (old, new))
    return len(set(rest)) == 1 and (not all(scores) or scores[0] == scores[1])


def _without_stale_fits(study: Study, new: Predictions) -> Plan:
    """A recalibration holds only for the scores, the outcomes and the mix that it was fitted to."""
    plan = study.plan
    stale = [
        one
        for one in plan.recalibrations
        if not _ranks_alike(study.predictions.roles, new.roles, one.source)
    ]
    if plan.recalibration in stale:
        plan = UseModel(plan.column).applied(study)
    gone = [one.name for one in stale]
    return replace(
        plan,
        recalibrations=tuple(one for one in plan.recalibrations if one not in stale),
        models=tuple(one for one in plan.models if one.model not in gone),
        pinned=tuple(pin for pin in plan.pinned if pin.model not in gone),
        today=None if plan.today and plan.today.model in gone else plan.today,
    )


def _each_rule(plan: Plan, change: Callable[[ModelPlan], ModelPlan]) -> Plan:
    def pin(old: Pin) -> Pin:
        new = change(ModelPlan(old.model, old.policy))
        return Pin(old.name, new.model, new.policy)

    return replace(
        plan,
        models=tuple(sorted(map(change, plan.models), key=lambda one: one.model)),
        pinned=tuple(map(pin, plan.pinned)),
        today=plan.today and pin(plan.today),
    )


def _each_policy(plan: Plan, change: Callable[[str, Policy], Policy]) -> Plan:
    return _each_rule(plan, lambda one: replace(one, policy=change(one.model, one.policy)))


def _still_sound(
    study: Study, new: Predictions, names: Mapping[str, str], model: str, policy: Policy
) -> Policy:
    """Groups need their column, and a band lies on the passed side, which a flip moves."""
    by = policy.by and names.get(policy.by, policy.by)
    policy = replace(policy, by=by) if by in new.table.columns else Policy(policy.cutoffs)
    before, after = study.data.models.get(model), new.data.models.get(model)
    if before and after and before.direction != after.direction:
        return policy.swapped()
    return policy


def _renamed(plan: Plan, columns: Mapping[str, str]) -> Plan:
    fits = {x.name: replace(x, source=columns.get(x.source, x.source)) for x in plan.recalibrations}
    names = {**columns, **{old: fit.name for old, fit in fits.items()}}
    plan = _each_rule(plan, lambda one: replace(one, model=names.get(one.model, one.model)))
    model = names.get(plan.model, plan.model)
    return replace(plan, model=model, recalibrations=tuple(fits.values()))


def _rescaled(plan: Plan, model: str, places: int) -> Plan:
    """Scores read as percentages, or no longer so, keep the same cases on each side."""

    def moved(cutoff: float) -> float:
        return float(Decimal(str(cutoff)).scaleb(places))

    def change(one: ModelPlan) -> ModelPlan:
        if one.model != model:
            return one
        tiers = one.tiers and replace(one.tiers, edges=tuple(map(moved, one.tiers.edges)))
        return ModelPlan(model, one.policy.moved(moved), tiers)

    return _each_rule(plan, change)


def _by_own_amounts(plan: Plan) -> Plan:
    """An amount column, once chosen, takes the place of the typical loan."""
    if not isinstance(terms := plan.assumptions.money, CreditTerms):
        return plan
    return replace(plan, assumptions=replace(plan.assumptions, money=replace(terms, amount=None)))
