"""The search for a policy with a band or groups, at a scenario's planned volume.

Also the columns that it can group by, the optimism of what it finds, and how it keeps to limits per
period.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from metrics_core.base import InputError, msg, quoted
from metrics_core.choice import (
    MOST_GROUPS,
    NEEDS_MONEY,
    SEARCHING,
    BestPolicies,
    Goal,
    Grouping,
    GroupSweeps,
    Limit,
    Policy,
    PolicyProblem,
    Refinement,
    Searches,
    SearchResult,
    Step,
    TimeLimit,
    judge,
    time_limited,
)
from metrics_core.money import Review, estimate, mean_amount, measure
from metrics_core.monitor import Days, Decided, PeriodLoads, loads_of, loosest_total
from metrics_core.numeric import round_step
from metrics_core.study.scenario import Scenario
from metrics_core.sweep import Dataset

_ROUNDS = 10


@dataclass(frozen=True)
class PeriodLimits:
    """A search's limits per period, and the dated rows that they are counted on."""

    problem: PolicyProblem
    data: Dataset
    model: str
    days: Days

    @property
    def limits(self) -> list[Limit]:
        return [limit for limit in self.problem.goal.limits if limit.per]

    def goal(self, totals: list[float]) -> Goal:
        """With a limit on its total in place of each limit per period, or for NaN with none."""
        goal, pairs = self.problem.goal, zip(self.limits, totals, strict=True)
        tried = (Limit(x.key, x.comparison, total) for x, total in pairs if not math.isnan(total))
        return replace(goal, limits=(*(x for x in goal.limits if not x.per), *tried))

    def even_totals(self) -> list[float]:
        """Each limit's total at the planned volume, if every period just met it."""
        scale = self.problem.whole.total / self.data.volumes(self.model).total
        return [x.bound * self.days.count(x.per or "day") * scale for x in self.limits]

    def loosest_totals(self) -> list[float]:
        scale = self.problem.whole.total / self.data.sweep(self.model).total
        decided = Decided(self.data, self.model, Policy.at(0))
        return [scale * loosest_total(limit, decided, self.days) for limit in self.limits]

    def fitted_to(self, policy: Policy) -> Goal:
        """With the totals at which a policy like this one would just keep to its periods."""
        points, payoff = self.problem.outcome(policy).points, self.problem.payoff
        totals = [
            measure(points, one.limit.key, payoff).item() * one.limit.bound / one.reached
            if one.reached
            else even
            for one, even in zip(self.period_loads(policy), self.even_totals(), strict=True)
        ]
        return self.goal(totals)

    def period_loads(self, policy: Policy) -> list[PeriodLoads]:
        problem = self.problem
        members = problem.grouping.members if problem.grouping else None
        decided = Decided(self.data, self.model, policy, problem.review, members)
        return [loads_of(limit, decided, self.days, problem.payoff) for limit in self.limits]

    def allows(self, policy: Policy, period_loads: list[PeriodLoads] | None = None) -> bool:
        """Whether it meets every limit on the file, per period or not."""
        others = self.goal([math.nan] * len(self.limits)).on_file
        if not others.allows(self.problem.outcome(policy).points, self.problem.payoff).all():
            return False
        return all(one.met for one in period_loads or self.period_loads(policy))


def review_of(study: Scenario) -> Review:
    """The plan's, or to start from: nine in ten right, for a tenth of the cheaper mistake."""
    if review := study.plan.review:
        return review
    stakes = map(abs, study.payoff.gains(mean_amount(study.sweep))) if study.payoff else ()
    return Review(float(round_step(min(filter(None, stakes), default=10) / 10)), 0.9, 0.1)


def _barred_columns(study: Scenario) -> tuple[str | None, ...]:
    roles = study.predictions.roles
    return roles.label, roles.weight, roles.count, *study.data.models


def group_columns(study: Scenario) -> list[str]:
    """The columns that might have cutoffs by group, likeliest first."""
    table, by = study.predictions.table, study.plan.policy.by
    names = dict.fromkeys((*(study.predictions.roles.segments or ()), *table.columns))
    return [
        name
        for name in names
        if name == by
        or (
            name not in _barred_columns(study)
            and not table.column(name).is_date
            and 1 < table.column(name).distinct_in_sample <= 4 * MOST_GROUPS
        )
    ]


def grouping_of(study: Scenario, by: str) -> Grouping:
    """The groups of a column that are large enough for cutoffs of their own."""
    column = study.predictions.table.column(by).name
    if column in _barred_columns(study):
        raise InputError(
            msg(
                "Cutoffs cannot differ by {column}, which is the outcome, a score, a weight or a "
                "count. Choose a column such as channel or product.",
                column=quoted(column),
            )
        )
    members = study.members(column)
    assert members is not None
    return study.cached(Grouping.of, column, members, study.data, study.plan.model)


def searched(
    study: Scenario, *, band: bool, by: str | None, step: Step | None, holdout: Dataset | None
) -> Refinement:
    """The best policy of this shape, judged on `holdout`, or without one across five folds.

    Raises `InputError` without money, or for a model that gives no scores.
    """
    if not study.has_scores:
        raise InputError(
            msg(
                "{model} holds predicted classes. Reviews and cutoffs by group need scores.",
                model=quoted(study.plan.model),
            )
        )
    problem = _problem(study, band, None if by is None else grouping_of(study, by))
    with time_limited():
        # Remembered apart, so that however a policy is judged, it is searched for once.
        found = study.cached(_search, problem, _periods(study, problem))
        step = step or ("band" if by is None else "groups")
        return study.cached(judge, problem, found, step, holdout, study.plan.model)


def _problem(study: Scenario, band: bool, grouping: Grouping | None) -> PolicyProblem:
    if study.payoff is None:
        raise InputError(NEEDS_MONEY)
    whole, grouping = study.planned(), grouping if grouping and grouping.names else None
    groups = (grouping.members, grouping.names) if grouping else (None, ())
    parts = study.cached(GroupSweeps.of, study.data, study.plan.model, *groups)
    return PolicyProblem(
        whole,
        study.cached(GroupSweeps.scaled_to, parts, whole.total),
        replace(study.goal, aim="profit"),
        study.payoff,
        review_of(study) if band else None,
        grouping,
    )


def _periods(study: Scenario, problem: PolicyProblem) -> PeriodLimits | None:
    """None where no total need stand for them, since one cutoff is held to its periods exactly."""
    if not ((problem.review or problem.grouping) and any(x.per for x in problem.goal.limits)):
        return None
    return PeriodLimits(problem, study.data, study.plan.model, study.days())


def _search(problem: PolicyProblem, periods: PeriodLimits | None) -> SearchResult:
    with time_limited() as time_limit:
        time_limit.on_step(SEARCHING)
        searches = Searches(problem, time_limit)
        return _search_by_totals(searches, periods) if periods else searches.exactly(problem.goal)


def _taken_as_found(study: Scenario, policy: Policy) -> Refinement:
    """Judged across folds, as if a search had just given this policy."""
    grouping = grouping_of(study, policy.by) if policy.by else None
    if grouping and grouping.names != policy.names:
        grouping = study.cached(replace, grouping, names=policy.names)
    problem = _problem(study, policy.has_band, grouping)
    found = study.cached(_given, problem, _periods(study, problem), policy)
    return study.cached(judge, problem, found, "groups", None, study.plan.model)


def _given(problem: PolicyProblem, periods: PeriodLimits | None, policy: Policy) -> SearchResult:
    searches = Searches(problem, TimeLimit())
    totals = periods.fitted_to(policy) if periods else problem.goal
    return SearchResult(
        BestPolicies(searches.one_cutoff, best=policy), searches.single, totals, math.inf
    )


def refined_optimism(study: Scenario) -> float:
    """How much too well a policy with a band or groups does on the rows that chose. Else 0.

    The best policy of its shape is expected to earn what the best single cutoff is, plus its gain
    across five folds, or none if there was no time for them. What that takes off its profit is
    taken off any policy of that shape. A saved decision's promise already says how much.
    """
    policy = study.plan.policy
    if policy.is_one_cutoff or not (study.payoff and study.has_scores):
        return 0.0
    if study.promised_profit is not None:
        seen = study.outcome(planned=True)
        return measure(seen.points, "profit", study.payoff).item() - study.promised_profit
    if study.is_decided:
        found = _taken_as_found(study, policy)
    else:
        found = searched(study, band=policy.has_band, by=policy.by, step=None, holdout=None)
    advice, payoff = study.advice, study.payoff
    single = advice.choice.point
    of_single = estimate(single.points, "profit", payoff).value
    of_single -= advice.expected(single, "profit", payoff).value
    gain = found.gain_held_out.value if found.tested else 0.0
    of_the_rest = found.profit - found.profit_one_cutoff - gain
    return of_single + (of_the_rest if of_the_rest > 0 else 0.0)


def _search_by_totals(searches: Searches, periods: PeriodLimits) -> SearchResult:
    """The best policy found that keeps to the limits per period.

    A search for bands or groups knows only totals. Rough searches move them until the policy just
    keeps to its periods. One full search follows, whose policy is taken if it does so too.
    """
    problem, time_limit = searches.problem, searches.time_limit
    totals, kept = _fitted_totals(periods, searches)
    was_cut = time_limit.is_spent
    time_limit.on_step(SEARCHING)
    found = searches.exactly(periods.goal(totals))
    chosen = found.chosen
    if kept and kept.groups and chosen.for_everyone:
        # Everyone else's rule is still that of the first round.
        renewed = problem.policy([cutoffs for _, cutoffs in kept.rules], chosen.for_everyone)
        kept = renewed if periods.allows(renewed) else kept
    simpler = (problem.for_each_group(x) for x in (chosen.for_everyone, chosen.one_cutoff) if x)
    rivals = filter(None, (chosen.best, searches.steadied(kept), *simpler))
    ranked = sorted(rivals, key=problem.merit, reverse=True)
    best = next(filter(periods.allows, ranked), None)
    return replace(
        found,
        chosen=replace(chosen, best=best),
        totals=periods.fitted_to(best) if best else found.totals,
        bound=searches.bound(periods.goal(periods.loosest_totals())),
        stopped_early=found.stopped_early or was_cut,
    )


def _fitted_totals(periods: PeriodLimits, searches: Searches) -> tuple[list[float], Policy | None]:
    """The totals of the best round that kept to its periods, or else of the last round.

    Also the best policy that met every limit.
    """
    problem, time_limit, totals = searches.problem, searches.time_limit, periods.even_totals()
    choose: Callable[[Goal], Policy | None] = searches.roughly_for_everyone
    if problem.grouping and not time_limit.is_spent:
        choose = partial(searches.roughly_by_group, choose(periods.goal(totals)))
    kept, broke = [math.nan] * len(totals), [math.nan] * len(totals)
    fitted, most, allowed, before = None, -math.inf, [], None
    for turn in range(1, _ROUNDS + 1):
        if time_limit.is_spent:
            break
        time_limit.on_step(
            msg("Fitting the limits per period, round {n} of {most}…", n=turn, most=_ROUNDS)
        )
        if (policy := choose(periods.goal(totals))) is None:
            if before is None:
                break
            totals = [(old + new) / 2 for old, new in zip(before, totals, strict=True)]
            continue
        points, period_loads = problem.outcome(policy).points, periods.period_loads(policy)
        if all(one.met for one in period_loads) and (profit := problem.profit(policy)) > most:
            fitted, most = totals, profit
        allowed += [policy] if periods.allows(policy, period_loads) else []
        before, totals = totals, list(totals)
        for at, one in enumerate(period_loads):
            used = measure(points, one.limit.key, problem.payoff).item()
            (kept if one.met else broke)[at] = totals[at] if one.met else used
            totals[at] = _next_total(one, used, totals[at], (kept[at] + broke[at]) / 2)
        if totals == before:
            break
    return fitted or totals, max(allowed, key=problem.merit, default=None)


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
