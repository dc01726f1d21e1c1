"""What becomes of a plan when its data is read in another way, or for a saved decision."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.choice import Pin, Policy
from metrics_core.decision import Fingerprint, ModelPlan, Plan, Record
from metrics_core.intake import (
    FROM_FILE,
    IN_HOLDOUT_FILE,
    Predictions,
    Roles,
    Table,
    likely_currency,
    likely_event,
    predictions_from,
)
from metrics_core.money import CellTerms, CreditTerms, Terms
from metrics_core.study.scenario import Scenario, starting_policy


def swapped_plan(study: Scenario) -> Plan:
    """For the other class as positive. The event, the cutoff and the money mean what they did."""

    def turned(terms: Terms) -> Terms:
        return terms.swapped() if isinstance(terms, CellTerms) else terms

    plan = _each_policy(study.plan, lambda _, policy: policy.swapped())
    return replace(
        plan,
        money=plan.money and turned(plan.money),
        other_money=tuple(map(turned, plan.other_money)),
        goal=plan.goal.mirrored(),
        review=plan.review and plan.review.swapped(),
        event=plan.event or study.predictions.roles.positive,
    )


def reread_plan(study: Scenario, new: Predictions, names: Mapping[str, str] | None = None) -> Plan:
    """The plan for the same file under other roles. `names` gives columns that a join renamed."""
    old = study.predictions.roles
    untouched = study.plan.follows
    plan = _renamed(_without_stale_fits(study, new), names or {})
    for score in old.scores:
        column = (names or {}).get(score.column, score.column)
        forms = (score.form, *(s.form for s in new.roles.scores if s.column == column))
        if forms in (("plain", "percent"), ("percent", "plain")):
            plan = _rescaled(plan, column, -2 if forms[1] == "percent" else 2)
    plan = _each_policy(plan, partial(_still_sound, study, new, names or {}))
    if (old.label, old.positive) != (new.roles.label, new.roles.positive):
        plan = replace(plan, event=likely_event(new, plan.trade))
    if new.roles.amount and not old.amount:
        plan = replace(_by_own_amounts(plan), currency=plan.currency or likely_currency(new))
    if plan.column not in new.data.models:
        plan = replace(plan, model=next(iter(new.data.models)))
        untouched = (own := plan.find(plan.model)) is None or own.follows
    elif _ranks_alike(old, new.roles, plan.column) and new.data.models[plan.column].is_class == (
        not study.has_scores
    ):
        untouched = False
    if untouched and not plan.recalibration:
        plan = plan.with_policy(plan.model, starting_policy(new.data, plan.model), follows=True)
    return plan


def _ranks_alike(old: Roles, new: Roles, column: str) -> bool:
    """Whether the same scores still point to the same outcome, on the same rows."""
    scores = [[s for s in roles.scores if s.column == column] for roles in (old, new)]
    rest = (replace(r, id="", amount="", date="", segments=(), scores=()) for r in (old, new))
    return len(set(rest)) == 1 and (not all(scores) or scores[0] == scores[1])


def _without_stale_fits(study: Scenario, new: Predictions) -> Plan:
    """A recalibration holds only for the scores, the outcomes and the mix that it was fitted to."""
    plan = study.plan
    stale = [
        one
        for one in plan.recalibrations
        if not _ranks_alike(study.predictions.roles, new.roles, one.source)
    ]
    if plan.recalibration in stale:
        plan = study.with_model(plan.column).plan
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
    study: Scenario, new: Predictions, names: Mapping[str, str], model: str, policy: Policy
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
        return replace(one, policy=one.policy.moved(moved), tiers=tiers)

    return _each_rule(plan, change)


def _by_own_amounts(plan: Plan) -> Plan:
    """An amount column, once chosen, takes the place of the typical loan."""
    if not isinstance(terms := plan.money, CreditTerms):
        return plan
    return replace(plan, money=replace(terms, amount=None))


def reopen(decision: Record, table: Table) -> tuple[Predictions, list[str]]:
    """A table read as a decision's data was, and how it differs from that data."""
    roles, plan = decision.roles, decision.plan
    lacks_holdout = IN_HOLDOUT_FILE in (roles.prove_on or ()) and not table.find(FROM_FILE)
    roles = replace(roles, prove_on=()) if lacks_holdout else roles
    needed: list[str | None] = [roles.label, roles.weight, roles.count, plan.policy.by]
    needed += [*decision.score.columns, *roles.row_columns]
    if missing := [name for name in needed if name and not table.find(name)]:
        raise InputError(
            msg(
                "The decision was made on {original} and needs {missing}, which {file} does not "
                "have. Its columns are {columns}.",
                original=quoted(decision.data.file),
                missing=listing(missing),
                file=quoted(table.name),
                columns=listing(table.columns),
            )
        )
    decision.check_bands(table)
    optional: list[str | None] = [name for score in roles.scores for name in score.columns]
    optional += [roles.amount, roles.id, roles.date, roles.cluster, plan.view.segment]
    absent = [name for name in dict.fromkeys(optional) if name and not table.find(name)]
    present = replace(
        roles,
        scores=tuple(score for score in roles.scores if not {*score.columns} & {*absent}),
        date="" if roles.date in absent else roles.date,
        amount="" if roles.amount in absent else roles.amount,
        id="" if roles.id in absent else roles.id,
        cluster=None if roles.cluster in absent else roles.cluster,
    )
    predictions = predictions_from(table.renamed([*needed, *optional]), present)
    differences = _differences(decision, Fingerprint.of(predictions, plan.column), absent)
    if lacks_holdout:
        differences.append(msg("the later file that proved it is not with it"))
    return predictions, differences


def _differences(decision: Record, now: Fingerprint, absent: list[str]) -> list[str]:
    then = decision.data
    found: list[str] = [msg("it has no {columns}", columns=listing(absent))] if absent else []
    if now.rows != then.rows:
        found.append(msg("it has {now:,} usable rows, not {then:,}", now=now.rows, then=then.rows))
    if now.positives != then.positives:
        found.append(
            msg(
                "it has {now:,.0f} cases of {positive}, not {then:,.0f}",
                now=now.positives,
                positive=quoted(decision.roles.positive),
                then=then.positives,
            )
        )
    if now.digest != then.digest and not found:
        found.append(msg("its scores, weights or amounts are not the same"))
    return found
