"""Today's rule, the proposed one and the options, side by side on the rows that choose."""

from dataclasses import replace

from metrics_core.choice import Kind, Option, Pin, Policy, at_random, suggestions
from metrics_core.money import estimate
from metrics_core.study.holdout import less_optimism
from metrics_core.study.scenario import Scenario
from metrics_core.sweep import Cells


def options_of(study: Scenario) -> list[Option]:
    """At the planned volume. An option that is the proposed rule stands once, in first place."""
    plan = study.plan
    proposed = _option(study, "proposed", Pin("", plan.model, plan.policy))
    today = [_option(study, "today", pin) for pin in [plan.today] if pin and _runs(study, pin)]
    others = _suggested(study)
    others += [_option(study, "pinned", pin) for pin in plan.pinned if _runs(study, pin)]
    if same := next((one for one in others if one.is_proposed), None):
        proposed = replace(proposed, kind=same.kind, pin=same.pin)
    rest = [one for one in others if one is not same]
    found = [proposed, *today, *rest, *_without_a_model(study, proposed)]
    return [_against(one, today[0]) for one in found] if today else found


def _runs(study: Scenario, pin: Pin) -> bool:
    can_review = study.plan.review or not pin.policy.has_band
    return pin.model in study.data.models and bool(can_review)


def _option(study: Scenario, kind: Kind, pin: Pin) -> Option:
    plan = study.plan
    outcome = study.outcome(pin.policy, model=pin.model, planned=True)
    is_own, profit = pin.model == plan.model, None
    if study.payoff and is_own:
        profit = less_optimism(study, "profit", pin.policy)
    elif study.payoff:
        profit = estimate(outcome.points, "profit", study.payoff)
    is_proposed = is_own and outcome.counts == study.outcome(planned=True).counts
    own = study if is_own else study.with_policy(pin.policy, pin.model)
    return Option(kind, pin, outcome, profit, not own.broken_limits(outcome), is_proposed)


def _suggested(study: Scenario) -> list[Option]:
    if not study.has_scores:
        return []
    found = (
        _option(study, kind, Pin("", study.plan.model, Policy.at(threshold)))
        for kind, threshold in study.cached(suggestions, study.planned(), study.advice)
        if kind not in study.plan.view.dismissed
    )
    return [one for one in found if one.within_limits or one.kind in ("best", "unlimited")]


def _without_a_model(study: Scenario, proposed: Option) -> list[Option]:
    """Picking as many at random and, with money, the better way to treat all cases alike."""
    point, sweep = at_random(proposed.point), study.sweep
    profit = estimate(point.points, "profit", study.payoff) if study.payoff else None
    ends = (Pin("", study.plan.model, Policy.at(end)) for end in (sweep.nobody, sweep.everyone))
    alike = [_option(study, "baseline", pin) for pin in ends] if study.payoff else []
    alike.sort(key=lambda one: -one.profit.value if one.profit else 0)
    chance = Option("random", proposed.pin, point, profit, within_limits=True, is_proposed=False)
    return [chance, *(one for one in alike[:1] if not one.is_proposed)]


def _against(option: Option, today: Option) -> Option:
    cells = (new - old for new, old in zip(option.point.counts, today.point.counts, strict=True))
    money = option.profit.value - today.profit.value if option.profit and today.profit else None
    return replace(option, change=Cells(*cells), profit_change=money)
