"""Today's rule, the proposed one and the options, side by side on the rows that choose."""

from dataclasses import replace

from metrics_core.choice import Kind, Option, Pin, Policy, suggestions
from metrics_core.money import estimate
from metrics_core.study.scenario import Scenario
from metrics_core.study.today import against_today
from metrics_core.sweep import Cells


def options_of(study: Scenario) -> list[Option]:
    """Every option at the planned volume. The proposed rule is first, and is listed once."""
    plan = study.plan
    proposed = _option(study, "proposed", plan.proposed)
    versus = against_today(study, held_out=False)
    # On other rows than the rest, it would give a second gain.
    is_alike = versus.is_today and not versus.is_partial
    today = [_option(study, "today", versus.other)] if is_alike else []
    others = _suggested(study)
    if same := next((one for one in others if one.is_proposed), None):
        proposed = replace(proposed, kind=same.kind)
    rest = [one for one in others if one is not same]
    kept = [_option(study, "pinned", pin) for pin in plan.pinned if study.can_run(pin)]
    found = [proposed, *today, *rest, *kept, *_without_a_model(study)]
    return [_against(one, today[0]) for one in found] if today else found


def _option(study: Scenario, kind: Kind, pin: Pin) -> Option:
    outcome = study.outcome(pin.policy, model=pin.model, planned=True)
    profit = estimate(outcome.points, "profit", study.payoff) if study.payoff else None
    is_own = pin.model == study.plan.model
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


def _without_a_model(study: Scenario) -> list[Option]:
    """With money, the better way to treat all cases alike."""
    sweep = study.sweep
    ends = (Pin("", study.plan.model, Policy.at(end)) for end in (sweep.nobody, sweep.everyone))
    alike = [_option(study, "baseline", pin) for pin in ends] if study.payoff else []
    alike.sort(key=lambda one: -one.profit.value if one.profit else 0)
    return [one for one in alike[:1] if not one.is_proposed]


def _against(option: Option, today: Option) -> Option:
    cells = (new - old for new, old in zip(option.point.counts, today.point.counts, strict=True))
    money = option.profit.value - today.profit.value if option.profit and today.profit else None
    return replace(option, change=Cells(*cells), profit_change=money)
