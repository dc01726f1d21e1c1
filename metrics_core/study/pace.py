"""A study's limits per period, held against its own dated rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from metrics_core.base import InputError, msg
from metrics_core.choice import (
    SEARCHING,
    Chooser,
    Found,
    Goal,
    Limit,
    Members,
    Outcome,
    Policy,
    Searches,
)
from metrics_core.intake import Column
from metrics_core.money import Payoff, Review, measure
from metrics_core.numeric import Period
from metrics_core.periods.calendar import Days
from metrics_core.periods.pace import PeriodLoads, dated_limit, loosest_total, pace
from metrics_core.periods.tally import Decided
from metrics_core.study.policy import members_of
from metrics_core.sweep import Dataset

if TYPE_CHECKING:
    from metrics_core.study.study import Study

_ROUNDS = 10


def _days(column: Column, data: Dataset, model: str) -> Days:
    return Days.of(column.dates, data.scored(model))


def days_of(study: "Study", model: str | None = None, data: Dataset | None = None) -> Days:
    """By default of the rows that choose. Raises `InputError` if they have no dates."""
    name, days = study.predictions.roles.date, None
    if name:
        column = study.predictions.table.column(name)
        days = study.cached(_days, column, data or study.data, model or study.plan.model)
    if days is None or not len(days.distinct):
        raise InputError(
            msg("Periods need a column of dates, and none is in use. Name one as the date."),
            asks="date",
        )
    return days


def limits_period(study: "Study") -> Period:
    """The period of the limits that have one, or else the last chosen, or the shortest there is."""
    plan, possible = study.plan, days_of(study).periods
    known = (*(limit.per for limit in plan.assumptions.goal.limits), plan.view.limits_period)
    return next((one for one in known if one and one in possible), possible[0])


def check_period(study: "Study", limit: Limit) -> None:
    """Raises `InputError` unless the dates can tell one of the limit's periods from the next."""
    if limit.per and limit.per not in days_of(study).periods:
        raise InputError(msg("The dates name only months or quarters, so choose a longer period."))
    if limit.per:
        study.cached(Days.calendar, days_of(study), limit.per)


def _dated_limit(
    limit: Limit, data: Dataset, model: str, days: Days, payoff: Payoff | None
) -> Limit:
    return dated_limit(limit, Decided(data, model, Policy.at(0)), data.sweep(model), days, payoff)


def with_data(study: "Study", limit: Limit, model: str | None = None) -> Limit:
    """The limit in a form that a model's cutoffs can be held to."""
    if not limit.per:
        return limit
    model = model or study.plan.model
    return study.cached(_dated_limit, limit, study.data, model, days_of(study, model), study.payoff)


def _pace(
    limit: Limit,
    rows: tuple[Dataset, str, Policy, Review | None, Members | None],
    days: Days,
    payoff: Payoff | None,
) -> PeriodLoads:
    return pace(limit, Decided(*rows), days, payoff)


def period_loads_of(
    study: "Study", policy: Policy | None = None, *, data: Dataset | None = None
) -> list[PeriodLoads]:
    """How a policy, by default the current one, fares against each limit per period."""
    plan, data = study.plan, data or study.data
    policy, limits = policy or plan.policy, [x for x in study.goal.limits if x.per]
    try:
        days = days_of(study, data=data)
    except InputError:
        return []
    rows = data, plan.model, policy, plan.assumptions.review, members_of(study, policy.by)
    return [study.cached(_pace, limit, rows, days, study.payoff) for limit in limits]


def broken_by(
    study: "Study", outcome: Outcome, goal: Goal | None = None, *, data: Dataset | None = None
) -> dict[Limit, float]:
    """As `Goal.broken`, but limits per period are counted on the rows, which suits any policy."""
    goal = goal or study.goal
    totals = replace(goal, limits=tuple(x for x in goal.limits if not x.per))
    period_loads = period_loads_of(study, outcome.policy, data=data) if totals != goal else []
    return totals.broken(outcome.points, study.payoff) | {
        one.limit: one.reached for one in period_loads if not one.met
    }


@dataclass(frozen=True)
class Periods:
    """A search's limits per period, and the dated rows that they are counted on."""

    chooser: Chooser
    data: Dataset
    model: str
    days: Days

    @property
    def limits(self) -> list[Limit]:
        return [limit for limit in self.chooser.goal.limits if limit.per]

    def goal(self, totals: list[float]) -> Goal:
        """With a limit on its total in place of each limit per period, or for NaN with none."""
        goal, pairs = self.chooser.goal, zip(self.limits, totals, strict=True)
        tried = (Limit(x.key, x.comparison, total) for x, total in pairs if not math.isnan(total))
        return replace(goal, limits=(*(x for x in goal.limits if not x.per), *tried))

    def even_totals(self) -> list[float]:
        """If every period just met its limit."""
        scale = self.chooser.whole.total / self.data.volumes(self.model).total
        return [x.bound * self.days.count(x.per or "day") * scale for x in self.limits]

    def loosest_totals(self) -> list[float]:
        scale = self.chooser.whole.total / self.data.sweep(self.model).total
        decided = Decided(self.data, self.model, Policy.at(0))
        return [scale * loosest_total(limit, decided, self.days) for limit in self.limits]

    def fitted_to(self, policy: Policy) -> Goal:
        """With the totals at which a policy like this one would just keep to its periods."""
        points, payoff = self.chooser.outcome(policy).points, self.chooser.payoff
        totals = [
            measure(points, one.limit.key, payoff).item() * one.limit.bound / one.reached
            if one.reached
            else even
            for one, even in zip(self.period_loads(policy), self.even_totals(), strict=True)
        ]
        return self.goal(totals)

    def period_loads(self, policy: Policy) -> list[PeriodLoads]:
        chooser = self.chooser
        members = chooser.grouping.members if chooser.grouping else None
        decided = Decided(self.data, self.model, policy, chooser.review, members)
        return [pace(limit, decided, self.days, chooser.payoff) for limit in self.limits]

    def allows(self, policy: Policy, period_loads: list[PeriodLoads] | None = None) -> bool:
        """Whether it meets every limit, per period or not."""
        others, points = (
            self.goal([math.nan] * len(self.limits)),
            self.chooser.outcome(policy).points,
        )
        if not others.allows(points, self.chooser.payoff).all():
            return False
        return all(one.met for one in period_loads or self.period_loads(policy))


def as_totals(searches: Searches, periods: Periods) -> Found:
    """The best policy found that keeps to the limits per period.

    A search for bands or groups knows only totals. Rough searches move them until the policy just
    keeps to its periods. One full search follows, whose policy is taken if it does so too.
    """
    chooser, budget = searches.chooser, searches.budget
    totals, kept = _settled(periods, searches)
    was_cut = budget.is_spent
    budget.on_step(SEARCHING)
    found = searches.exactly(periods.goal(totals))
    chosen = found.chosen
    if kept and kept.groups and chosen.for_everyone:
        # Everyone else's rule is still that of the first round.
        renewed = chooser.policy([cutoffs for _, cutoffs in kept.rules], chosen.for_everyone)
        kept = renewed if periods.allows(renewed) else kept
    simpler = (chooser.for_each_group(x) for x in (chosen.for_everyone, chosen.one_cutoff) if x)
    ranked = sorted(filter(None, (chosen.best, kept, *simpler)), key=chooser.profit, reverse=True)
    best = next(filter(periods.allows, ranked), None)
    return replace(
        found,
        chosen=replace(chosen, best=best),
        totals=periods.fitted_to(best) if best else found.totals,
        bound=searches.bound(periods.goal(periods.loosest_totals())),
        stopped_early=found.stopped_early or was_cut,
    )


def _settled(periods: Periods, searches: Searches) -> tuple[list[float], Policy | None]:
    """The totals of the best round that kept to its periods, or else of the last round.

    Also the most profitable policy that met every limit.
    """
    chooser, budget, totals = searches.chooser, searches.budget, periods.even_totals()
    choose: Callable[[Goal], Policy | None] = searches.roughly_for_everyone
    if chooser.grouping and not budget.is_spent:
        choose = partial(searches.roughly_by_group, choose(periods.goal(totals)))
    kept, broke = [math.nan] * len(totals), [math.nan] * len(totals)
    settled, most, allowed, before = None, -math.inf, [], None
    for turn in range(1, _ROUNDS + 1):
        if budget.is_spent:
            break
        budget.on_step(
            msg("Fitting the limits per period, round {n} of {most}…", n=turn, most=_ROUNDS)
        )
        if (policy := choose(periods.goal(totals))) is None:
            if before is None:
                break
            totals = [(old + new) / 2 for old, new in zip(before, totals, strict=True)]
            continue
        points, period_loads = chooser.outcome(policy).points, periods.period_loads(policy)
        if all(one.met for one in period_loads) and (profit := chooser.profit(policy)) > most:
            settled, most = totals, profit
        allowed += [policy] if periods.allows(policy, period_loads) else []
        before, totals = totals, list(totals)
        for at, one in enumerate(period_loads):
            used = measure(points, one.limit.key, chooser.payoff).item()
            (kept if one.met else broke)[at] = totals[at] if one.met else used
            totals[at] = _next_total(one, used, totals[at], (kept[at] + broke[at]) / 2)
        if totals == before:
            break
    return settled or totals, max(allowed, key=chooser.profit, default=None)


def _next_total(found: PeriodLoads, used: float, total: float, halfway: float) -> float:
    """Halfway between a total that kept to the periods and one that did not, given both."""
    if found.met and abs(used - total) > 0.02 * total + 1:
        return total  # it does not bind
    if not math.isnan(halfway):
        return halfway
    if not found.reached:
        return 2 * total
    further = 1.02 if found.met != found.limit.is_floor else 0.98
    return used * found.limit.bound / found.reached * further
