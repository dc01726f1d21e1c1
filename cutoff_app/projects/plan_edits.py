"""Edits to the plan that do more than set a field. Nonsense is refused, so a plan holds none.

Each is worked out as it is applied, so a figure typed just before a click on Adopt counts.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Concatenate, Literal

from cutoff_app.projects.edits import Edit, P, set_field
from metrics_core.analysis import Basis, Method, TierPlan, checked_edges
from metrics_core.base import InputError, Trade, msg, quoted, say
from metrics_core.choice import Cutoffs, Kind, Limit, Operator, Pin, Policy, Step, checked_factors
from metrics_core.decision import Binning, Plan, TierMethod, Topic
from metrics_core.intake import likely_event
from metrics_core.money import CellTerms, CreditTerms, FraudTerms, Terms, mean_amount
from metrics_core.numeric import Period, checked_volume
from metrics_core.study import PolicyResult, Study
from metrics_core.sweep import POSITIVE, check_at_edges
from metrics_core.wording import TRADES, roughly

MOST_PINS = 12

ReviewTerm = Literal["cost", "catch", "false_alarm"]
Noun = Literal["cases", "events", "others", "act", "leave", "review"]


def _plan_edit(work: Callable[Concatenate[Study, P], Plan]) -> Callable[P, Edit]:
    """Makes a function of a study into one that takes its other arguments and gives an edit."""
    return lambda *args, **kwargs: Edit("plan", lambda draft: work(draft.study, *args, **kwargs))


def _in_view(plan: Plan, **choices: Any) -> Plan:
    return replace(plan, view=replace(plan.view, **choices))


def _one_line(text: str) -> str:
    return " ".join(text.split())


# The policy, and the model that it runs on


@_plan_edit
def set_cutoff(study: Study, model: str, threshold: float, group: str | None = None) -> Plan:
    """Move a model's cutoff for one group, or with None for everyone else."""
    old = study.plan.of(model).policy
    direction = study.data.models[study.check_model(model)].direction
    check_at_edges(study.data.models[model].edges, threshold)
    if group is not None and group not in old.names:
        raise InputError(msg("That group no longer has a cutoff of its own."))
    return study.plan.with_policy(model, old.with_threshold(group, threshold, direction))


@_plan_edit
def use_model(study: Study, model: str) -> Plan:
    """Make a model current, with the policy that it had or else one of equal volume."""
    return study.with_model(model).plan


@_plan_edit
def adopt_policy(study: Study, model: str, policy: Policy) -> Plan:
    """Make this the current model and its policy."""
    return study.with_policy(policy, model).plan


@_plan_edit
def adopt_suggestion(study: Study, kind: Kind) -> Plan:
    """Adopt the option of this kind, as it stands when the edit is applied."""
    found = next((one for one in study.evaluate().options if one.kind == kind), None)
    if found is None:
        raise InputError(msg("That option is no longer on offer, so nothing was adopted."))
    follows = kind == "best" and study.recommendation.feasible
    return study.with_policy(found.pin.policy, found.pin.model, follows=follows).plan


@_plan_edit
def follow_recommendation(study: Study, model: str) -> Plan:
    """Make this the current model, at a cutoff that goes with the recommendation from here on."""
    return study.with_model(model).following().plan


@_plan_edit
def recalibrate(study: Study, column: str, method: Method) -> Plan:
    """Add a score column's recalibration as a further model, and make that current."""
    added, fits = study.recalibration(column, method), study.plan.recalibrations
    if all(one.name != added.name for one in fits):
        study = study.with_choices(recalibrations=(*fits, added))
    return study.with_model(added.name).plan


# The rules that are set beside it


@_plan_edit
def set_today(study: Study, model: str | None, threshold: float | None) -> Plan:
    """Set today's cutoff, by default on `today_model`. None takes today's rule away."""
    model = study.check_model(model or study.today_model)
    if threshold is None:
        return _in_view(replace(study.plan, today=None), today_model=model)
    return study.with_today(model, threshold).plan


@_plan_edit
def set_today_model(study: Study, model: str) -> Plan:
    """Say which model today's cutoff is on. One that cannot be on that model is taken away."""
    today, study = study.plan.today, study.under(_in_view(study.plan, today_model=model))
    try:
        return study.with_today(model, today.threshold).plan if today else study.plan
    except InputError:
        return replace(study.plan, today=None)


@_plan_edit
def pin_policy(study: Study, model: str, name: str) -> Plan:
    """Keep a model's policy as an option with a name that no other has.

    Keeping it again renames it, unless the name is empty.
    """
    plan, policy = study.plan, study.plan.of(model).policy
    others = _other_pins(plan, study.check_model(model), policy)
    if not (name := _one_line(name)) and others != plan.pinned:
        return plan
    if len(others) >= MOST_PINS:
        raise InputError(msg("At most {n} options can be kept. Remove one.", n=MOST_PINS))
    numbers = range(2, MOST_PINS + 3)
    numbered = (f"{name} ({n})" if name else say(msg("Option {n}", n=n - 1)) for n in numbers)
    taken = {"", *(pin.name for pin in others)}
    name = next(one for one in (name, *numbered) if one not in taken)
    return replace(plan, pinned=(*others, Pin(name, model, policy)))


@_plan_edit
def unpin(study: Study, model: str, policy: Policy) -> Plan:
    """Take a kept option away."""
    return replace(study.plan, pinned=_other_pins(study.plan, model, policy))


def _other_pins(plan: Plan, model: str, policy: Policy) -> tuple[Pin, ...]:
    return tuple(pin for pin in plan.pinned if (pin.model, pin.policy) != (model, policy))


@_plan_edit
def dismiss_suggestion(study: Study, kind: Kind) -> Plan:
    """Stop offering the option of this kind."""
    return _in_view(study.plan, dismissed=tuple(dict.fromkeys((*study.plan.view.dismissed, kind))))


# Money and limits

set_volume = set_field("plan.volume", checked_volume)
set_stress = set_field("plan.stress", checked_factors)
set_step = set_field("plan.view.step", checked_volume)


@_plan_edit
def set_money_kind(study: Study, kind: Trade | None) -> Plan:
    """Change the kind of money, keeping the figures typed for the others.

    A trade's own money brings its words.
    """
    if kind == (study.plan.money and study.plan.money.kind):
        return study.plan
    plan = _with_money_of(study, kind, assumes=True)
    return plan if kind in (None, "general") else _in_trade(study, plan, kind)


def _with_money_of(study: Study, kind: Trade | None, *, assumes: bool) -> Plan:
    """With the figures typed for that kind before, or else with placeholders if it `assumes`."""
    old, review = study.plan, study.plan.review
    typed = {terms.kind: terms for terms in old.other_money}
    if old.money and not old.money_is_assumed:
        typed[old.money.kind] = old.money
    earlier = typed.pop(kind, None) if kind else None
    assumed = _placeholders(study, kind) if kind and assumes and not earlier else None
    was_money = (old.money or study.trade_terms).is_money
    if review and kind and _placeholders(study, kind).is_money != was_money:
        review = replace(review, cost=0.0)  # it was in the other unit
    return replace(
        old,
        money=earlier or assumed,
        money_is_assumed=bool(assumed),
        other_money=tuple(typed.values()),
        review=review,
    )


def _placeholders(study: Study, kind: Trade) -> Terms:
    if kind == "general" and study.payoff:
        return CellTerms.like(study.payoff, mean_amount(study.sweep))
    return TRADES[kind].terms(bool(study.predictions.roles.amount))


@_plan_edit
def set_term(study: Study, kind: Trade, lever: str, value: float | None) -> Plan:
    """Set one figure of the money, which must still be of this kind. None is 0.

    Without money, a trade's first figures wait for the rest, so that no answer rests on one that
    was never typed.
    """
    plan, value = study.plan, value or 0.0
    if plan.money or kind != plan.trade:
        return _with_terms(plan, _terms(plan, kind).with_lever(lever, value))
    terms = CellTerms() if kind == "general" else study.trade_terms
    waiting = dict(plan.view.first_term or ()) | {waiting_name(terms, lever): value}
    own = {one.key: waiting_name(terms, one.key) for one in terms.asks}
    for key, name in own.items():
        terms = terms.with_lever(key, waiting.get(name, terms.value_of(key)))
    typed = _with_terms(plan, terms)
    if not all(own[key] in waiting for key in terms.levers()):
        return _in_view(plan, first_term=tuple(waiting.items()))
    others = tuple(one for one in waiting.items() if one[0] not in own.values())
    return _in_view(typed, first_term=others or None)


def waiting_name(terms: Terms, lever: str) -> str:
    """What a first figure is kept under, so that it waits for its own trade and unit."""
    return f"{terms.kind} {lever} {terms.lever(lever).unit}"


@_plan_edit
def set_share(study: Study, kind: Trade, lever: str, share: float) -> Plan:
    """The part of a figure that grows with each row's amount."""
    return _with_terms(study.plan, _terms(study.plan, kind).with_share(lever, share))


@_plan_edit
def set_loss_by_amount(study: Study, by_amount: bool) -> Plan:
    """Let a fraud lose its own amount, or else one sum: what the average fraud lost before."""
    terms = _terms(study.plan, "fraud")
    assert isinstance(terms, FraudTerms)
    if by_amount == terms.by_amount:
        return study.plan
    each = mean_amount(study.facing(study.sweep, study.money_event), POSITIVE)
    loss = 1 if by_amount else roughly(terms.loss * each)
    return replace(study.plan, money=FraudTerms(loss, terms.cost, by_amount))


@_plan_edit
def set_typical_loan(study: Study, amount: float | None) -> Plan:
    """Set the size of every loan, or with None use each row's own."""
    terms = _terms(study.plan, "credit")
    assert isinstance(terms, CreditTerms)
    return _with_terms(study.plan, replace(terms, amount=amount))


def _terms(plan: Plan, kind: Trade) -> Terms:
    if plan.money is None or plan.money.kind != kind:
        raise InputError(msg("The money is now of another kind, so that figure was not set."))
    return plan.money


def _with_terms(plan: Plan, terms: Terms) -> Plan:
    terms.payoff()
    return replace(plan, money=terms, money_is_assumed=False)


@_plan_edit
def set_margin(study: Study, margin: Literal["usual", "safe", "exact"]) -> Plan:
    """Say how much the choice allows for noise."""
    goal = replace(study.plan.goal, safe=margin == "safe", exact=margin == "exact")
    return replace(study.plan, goal=goal)


@_plan_edit
def set_limit(
    study: Study, key: str, comparison: Operator, bound: float | None, per: Period | None = None
) -> Plan:
    """Set a limit, or with a bound of None lift it."""
    return _with_limit(study, key, comparison, bound, per)


def _with_limit(
    study: Study, key: str, comparison: Operator, bound: float | None, per: Period | None
) -> Plan:
    goal = study.plan.goal
    limits, place = {(x.key, x.comparison, x.per): x for x in goal.limits}, (key, comparison, per)
    if bound is None:
        limits.pop(place, None)
    else:
        limits[place] = Limit(key, comparison, bound, per)
        study.check_limit(limits[place])
    return replace(study.plan, goal=replace(goal, limits=tuple(limits.values())))


@_plan_edit
def set_limit_per_period(study: Study, key: str, comparison: Operator, bound: float | None) -> Plan:
    """Set a limit per period. It keeps its period, or takes the one shown on Decide."""
    limits = (x for x in study.plan.goal.limits if (x.key, x.comparison) == (key, comparison))
    per = next((limit.per for limit in limits if limit.per), None)
    return _with_limit(study, key, comparison, bound, per or study.limits_period)


@_plan_edit
def set_limits_period(study: Study, period: Period) -> Plan:
    """Move every limit that has a period to this one."""
    for limit in study.plan.goal.limits:
        if limit.per:
            study = study.under(_with_limit(study, limit.key, limit.comparison, None, limit.per))
            study = study.under(
                _with_limit(study, limit.key, limit.comparison, limit.bound, period)
            )
    return _in_view(study.plan, limits_period=period)


# The review band, and cutoffs by group


@_plan_edit
def set_review_term(study: Study, term: ReviewTerm, value: float) -> Plan:
    """Set what a review costs, or how well it does."""
    return replace(study.plan, review=replace(study.review, **{term: value}))


@_plan_edit
def adopt_band(study: Study, model: str) -> Plan:
    """Adopt the model's best review band."""
    study = study.with_model(model)
    return _adopted(study, study.best_band())


@_plan_edit
def adopt_groups(study: Study, model: str, column: str) -> Plan:
    """Adopt the model's best cutoffs by the groups of a column."""
    study = study.with_model(model)
    return _adopted(study, study.best_groups(column))


@_plan_edit
def drop_refinement(study: Study, model: str, step: Step) -> Plan:
    """Go to the best policy without a band, or without groups. Failing one, just drop them."""
    study = study.with_model(model)
    old = study.plan.policy
    policy = old.without_band() if step == "band" else Policy(old.cutoffs)
    if policy.is_one_cutoff and policy != old:
        return _in_view(study.with_policy(policy).following().plan, group=None)
    if study.payoff and policy != old:
        best = study.best_policy(band=policy.has_band, by=policy.by)
        policy = best.policy if best.found.feasible else policy
    return _using(study, model, policy)


@_plan_edit
def set_review_cutoff(
    study: Study, model: str, threshold: float | None, group: str | None = None
) -> Plan:
    """Move the far edge of a review band. None closes it, and so does the cutoff itself."""
    policy = study.plan.of(model).policy
    check_at_edges(study.data.models[model].edges, threshold)
    cutoffs = replace(policy.of(group), review_threshold=threshold)
    reach = cutoffs.reach(study.data.models[model].direction)
    if threshold not in (None, reach):
        raise InputError(
            msg(
                "Reviews must end on the other side of the cutoff {cutoff:,.10g}, and not at "
                "{found:,.10g}. Move that cutoff first.",
                cutoff=cutoffs.threshold,
                found=threshold,
            )
        )
    cutoffs = Cutoffs(cutoffs.threshold) if reach == cutoffs.threshold else cutoffs
    return _using(study, model, policy.with_cutoffs(group, cutoffs))


def _adopted(study: Study, best: PolicyResult) -> Plan:
    if not best.found.feasible:
        raise InputError(
            msg("No such policy was found that meets all the limits, so nothing was adopted.")
        )
    return _using(study, study.plan.model, best.policy)


def _using(study: Study, model: str, policy: Policy) -> Plan:
    """A band comes with the review that it assumed, and the slider with a group that exists."""
    plan = study.plan.with_policy(model, policy)
    plan = replace(plan, review=study.review) if policy.has_band else plan
    return plan if plan.view.group in plan.policy.names else _in_view(plan, group=None)


# Tiers, the comparison and segments. Each joins the hand-over once the user has worked on it.


@_plan_edit
def set_tier_edges(study: Study, model: str, edges: tuple[float, ...]) -> Plan:
    """Move the edges. The tiers keep their names, notes and margins."""
    tiers = study.with_model(model).tiers().moved_to(checked_edges(edges))
    return _in_view(_with_tiers(study, model, tiers), tier_method="typed", tier_count=None)


@_plan_edit
def draw_tiers(study: Study, model: str, method: TierMethod, count: int) -> Plan:
    """Work the edges out afresh, by this method."""
    tiers = study.with_model(model).tiers().redrawn(method, count)
    return _in_view(_with_tiers(study, model, tiers), tier_method=method, tier_count=count)


@_plan_edit
def name_tier(study: Study, model: str, tier: int, name: str) -> Plan:
    """Rename a tier, unless the name is empty. Here and below, `tier` is its id."""
    name, offers = _one_line(name), study.with_model(model).tiers().plan.offers
    if any(offer.name == name and offer.id != tier for offer in offers):
        raise InputError(
            msg("Another tier is called {name}. Give each its own name.", name=quoted(name))
        )
    return _with_offer(study, model, tier, **({"name": name} if name else {}))


@_plan_edit
def note_tier(study: Study, model: str, tier: int, note: str) -> Plan:
    """Write a tier's note."""
    return _with_offer(study, model, tier, note=_one_line(note))


@_plan_edit
def price_tier(study: Study, model: str, tier: int, margin: float | None) -> Plan:
    """Set a tier's margin, or with None go back to the margin of the money's terms."""
    return _with_offer(study, model, tier, margin=margin)


def _with_offer(study: Study, model: str, tier: int, **changes: Any) -> Plan:
    old = study.with_model(model).tiers().plan
    if all(offer.id != tier for offer in old.offers):
        raise InputError(msg("That tier is no longer there."))
    offers = tuple(replace(one, **changes) if one.id == tier else one for one in old.offers)
    return _with_tiers(study, model, replace(old, offers=offers))


def _with_tiers(study: Study, model: str, tiers: TierPlan) -> Plan:
    plan = study.with_model(model).plan.with_tiers(model, tiers)
    return replace(plan, model=study.plan.model).including("tiers")


@_plan_edit
def set_challenger(study: Study, model: str) -> Plan:
    """Choose the model to compare with."""
    return _in_view(study.plan, challenger=model).including("comparison")


@_plan_edit
def set_basis(study: Study, basis: Basis) -> Plan:
    """Choose what the models are held equal on."""
    return _in_view(study.plan, basis=basis).including("comparison")


@_plan_edit
def group_by(study: Study, column: str, reference: str | None = None) -> Plan:
    """Choose the column of Segments. Any reference group goes, unless it is given again."""
    return study.grouped_by(column, reference).plan


@_plan_edit
def set_binning(study: Study, binning: Binning) -> Plan:
    """Say how a column of numbers is grouped."""
    by_column = {one.column: one for one in (*study.plan.view.groupings, binning)}
    return _in_view(study.plan, groupings=tuple(by_column.values())).including("segments")


@_plan_edit
def include_topic(study: Study, topic: Topic, wanted: bool = True) -> Plan:
    """Add a topic to the hand-over, or take it out."""
    plan = study.plan
    if wanted:
        return plan.including(topic)
    return replace(plan, sections=tuple(one for one in plan.sections if one != topic))


# Words


@_plan_edit
def set_trade(study: Study, trade: Trade) -> Plan:
    """Change the words and what is asked. Figures that were typed wait for their own trade."""
    plan = study.plan
    if not (plan.money and plan.money.kind == trade):
        plan = _with_money_of(study, trade, assumes=plan.money_is_assumed)
    return _in_trade(study, plan, trade)


@_plan_edit
def set_wording(study: Study, trade: Trade) -> Plan:
    """Choose whose words are used. No figure changes."""
    plan = study.plan
    return replace(plan, trade=trade) if plan.money else _in_trade(study, plan, trade)


def _in_trade(study: Study, plan: Plan, trade: Trade) -> Plan:
    """The event is guessed again, unless a trade's money has already been paid on it."""
    old = filter(None, (study.plan.money, *study.plan.other_money))
    if trade == "general" or any(terms.kind != "general" for terms in old):
        return replace(plan, trade=trade)
    return replace(plan, trade=trade, event=likely_event(study.predictions, trade))


@_plan_edit
def set_event(study: Study, outcome: str) -> Plan:
    """Say which outcome is the event. Limits keep the names they were set under."""
    new = study.with_choices(event=outcome)
    return (
        new.plan if new.event == study.event else replace(new.plan, goal=new.plan.goal.mirrored())
    )


def set_noun(noun: Noun, word: str) -> Edit:
    """Put the user's own word in place of one of the trade's."""
    return set_field(f"plan.nouns.{noun}", _one_line)(word)
