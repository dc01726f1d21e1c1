"""The search for a refined policy, as a study sets it up, at the coming period's volume."""

import math
from dataclasses import replace

from metrics_core.base import InputError, msg, quoted
from metrics_core.choice import (
    MOST_GROUPS,
    NEEDS_MONEY,
    SEARCHING,
    Budget,
    Chooser,
    Chosen,
    Found,
    Grouping,
    Parts,
    Policy,
    Refinement,
    Searches,
    Step,
    budgeted,
    judge,
)
from metrics_core.money import Review, estimate, mean_amount, measure
from metrics_core.numeric import round_step
from metrics_core.study.choosing import advice_of
from metrics_core.study.pace import Periods, as_totals, days_of
from metrics_core.study.policy import members_of, outcome_of
from metrics_core.study.study import Study
from metrics_core.sweep import Dataset


def review_of(study: Study) -> Review:
    """The plan's, or to start from: nine in ten right, for a tenth of the cheaper mistake."""
    if review := study.plan.assumptions.review:
        return review
    stakes = map(abs, study.payoff.gains(mean_amount(study.sweep))) if study.payoff else ()
    return Review(float(round_step(min(filter(None, stakes), default=10) / 10)), 0.9, 0.1)


def _taken(study: Study) -> tuple[str | None, ...]:
    roles = study.predictions.roles
    return roles.label, roles.weight, roles.count, *study.data.models


def group_columns(study: Study) -> list[str]:
    """The columns that might have cutoffs by group, likeliest first."""
    table, by = study.predictions.table, study.plan.policy.by
    names = dict.fromkeys((*(study.predictions.roles.segments or ()), *table.columns))
    return [
        name
        for name in names
        if name == by
        or (
            name not in _taken(study)
            and not table.column(name).is_date
            and 1 < table.column(name).distinct_in_sample <= 4 * MOST_GROUPS
        )
    ]


def grouping_of(study: Study, by: str) -> Grouping:
    column = study.predictions.table.column(by).name
    if column in _taken(study):
        raise InputError(
            msg(
                "Cutoffs cannot differ by {column}, which is the outcome, a score, a weight or a "
                "count. Choose a column such as channel or product.",
                column=quoted(column),
            )
        )
    members = members_of(study, column)
    assert members is not None
    return study.cached(Grouping.of, column, members, study.data, study.plan.model)


def searched(
    study: Study, *, band: bool, by: str | None, step: Step | None, holdout: Dataset | None
) -> Refinement:
    """Raises `InputError` without money, or for a model that gives no scores."""
    if not study.has_scores:
        raise InputError(
            msg(
                "{model} holds predicted classes. Reviews and cutoffs by group need scores.",
                model=quoted(study.plan.model),
            )
        )
    chooser = _chooser(study, band, None if by is None else grouping_of(study, by))
    with budgeted():
        # Remembered apart, so that however a policy is judged, it is searched for once.
        found = study.cached(_found, chooser, _periods(study, chooser))
        step = step or ("band" if by is None else "groups")
        return study.cached(judge, chooser, found, step, holdout, study.plan.model)


def _chooser(study: Study, band: bool, grouping: Grouping | None) -> Chooser:
    if study.payoff is None:
        raise InputError(NEEDS_MONEY)
    whole, grouping = study.planned(), grouping if grouping and grouping.names else None
    groups = (grouping.members, grouping.names) if grouping else (None, ())
    parts = study.cached(Parts.of, study.data, study.plan.model, *groups)
    return Chooser(
        whole,
        study.cached(Parts.scaled_to, parts, whole.total),
        replace(study.goal, aim="profit"),
        study.payoff,
        review_of(study) if band else None,
        grouping,
    )


def _periods(study: Study, chooser: Chooser) -> Periods | None:
    """None where no total need stand for them, since one cutoff is held to its periods exactly."""
    if not ((chooser.review or chooser.grouping) and any(x.per for x in chooser.goal.limits)):
        return None
    return Periods(chooser, study.data, study.plan.model, days_of(study))


def _found(chooser: Chooser, periods: Periods | None) -> Found:
    with budgeted() as budget:
        budget.on_step(SEARCHING)
        searches = Searches(chooser, budget)
        return as_totals(searches, periods) if periods else searches.exactly(chooser.goal)


def _taken_as_found(study: Study, policy: Policy) -> Refinement:
    """Judged across folds, as if a search had just given this policy."""
    grouping = grouping_of(study, policy.by) if policy.by else None
    if grouping and grouping.names != policy.names:
        grouping = study.cached(replace, grouping, names=policy.names)
    chooser = _chooser(study, policy.has_band, grouping)
    found = study.cached(_given, chooser, _periods(study, chooser), policy)
    return study.cached(judge, chooser, found, "groups", None, study.plan.model)


def _given(chooser: Chooser, periods: Periods | None, policy: Policy) -> Found:
    single = Searches(chooser, Budget())
    totals = periods.fitted_to(policy) if periods else chooser.goal
    return Found(Chosen(single.one_cutoff, best=policy), single.nearest, totals, math.inf)


def refined_optimism(study: Study, policy: Policy) -> float:
    """How much too well a policy with a band or groups does on the rows that chose. Else 0.

    The best policy of its shape is expected to earn what the best single cutoff is, plus its gain
    across five folds, or none if there was no time for them. What that takes off its profit is
    taken off any policy of that shape. A saved decision's promise already says how much.
    """
    if policy.is_one_cutoff or not (study.payoff and study.has_scores):
        return 0.0
    own = study.plan.policy
    policy = own if (policy.has_band, policy.by) == (own.has_band, own.by) else policy
    if study.promised_profit is not None and policy == own:
        seen = outcome_of(study, volume=study.planned().total)
        return measure(seen.points, "profit", study.payoff).item() - study.promised_profit
    if study.is_decided:
        found = _taken_as_found(study, policy)
    else:
        found = searched(study, band=policy.has_band, by=policy.by, step=None, holdout=None)
    advice, payoff = advice_of(study), study.payoff
    single = advice.choice.point
    of_single = estimate(single.points, "profit", payoff).value
    of_single -= advice.expected(single, "profit", payoff).value
    gain = found.gain_held_out.value if found.tested else 0.0
    of_the_rest = found.profit - found.profit_one_cutoff - gain
    return of_single + (of_the_rest if of_the_rest > 0 else 0.0)
