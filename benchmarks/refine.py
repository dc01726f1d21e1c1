"""The search for a policy on a bare dataset, for simulations and for tests against brute force."""

from dataclasses import replace

from metrics_core.choice import (
    Goal,
    Grouping,
    GroupSweeps,
    PolicyProblem,
    Refinement,
    Searches,
    Step,
    judge,
    time_limited,
)
from metrics_core.money import Payoff, Review
from metrics_core.sweep import Dataset


def refine(
    data: Dataset,
    model: str,
    goal: Goal,
    payoff: Payoff,
    *,
    review: Review | None = None,
    grouping: Grouping | None = None,
    volume: float | None = None,
    holdout: Dataset | None = None,
    step: Step | None = None,
) -> Refinement:
    """The most profitable policy within the goal's limits, whatever the goal's aim.

    A `review` allows bands, and a `grouping` cutoffs by group. With both, `step` says which to
    judge: by default the groups. Everyone else keeps the best rule for everyone, unless they are
    enough to choose their own.
    """
    step = step or ("groups" if grouping else "band")
    problem = posed(data, model, goal, payoff, review, grouping, volume)
    with time_limited() as time_limit:
        found = Searches(problem, time_limit).exactly(problem.goal)
        return judge(problem, found, step, holdout, model)


def posed(
    data: Dataset,
    model: str,
    goal: Goal,
    payoff: Payoff,
    review: Review | None,
    grouping: Grouping | None,
    volume: float | None = None,
) -> PolicyProblem:
    """The problem that `refine` solves and then judges."""
    grouping = grouping if grouping and grouping.names else None
    whole = GroupSweeps.of(data, model).scaled_to(volume).sweeps[0]
    parts = (
        GroupSweeps.of(data, model, grouping.members, grouping.names).scaled_to(whole.total)
        if grouping
        else GroupSweeps((whole,))
    )
    return PolicyProblem(whole, parts, replace(goal, aim="profit"), payoff, review, grouping)
