"""The cases that a policy sends one way, best first, and never more than its limits allow."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics_core.choice import Action, Limit
from metrics_core.decision import Cut
from metrics_core.money import Payoff
from metrics_core.numeric import Array, period_numbers
from metrics_core.study.scenario import Scenario

_ZONES = {Action.FLAGGED: "flagged", Action.REVIEWED: "reviewed", Action.PASSED: "passed"}


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The rows to act on, and how the list was cut."""

    rows: Array
    """Positions in the table, best first."""
    cut: Cut
    limit: Limit | None
    """The last one that shortened the list."""
    is_as_counted: bool
    """Whether, before any limit, it is as long as the policy's own count of that action."""


def shortlist(study: Scenario, action: Action) -> Shortlist:
    """Of the rows in play that have a score, whether or not their outcome is known.

    A policy meets its limits on the rows with outcomes, at the planned volume. A file can hold many
    more than that, so the list is held to them itself. A list of reviews is whole, since a case cut
    from it would be decided by nobody.
    """
    data, name = study.data, study.plan.model
    model, scored = data.models[name], data.scored(name)
    actions = np.where(scored, study.actions, Action.NO_SCORE)
    rows = np.flatnonzero(actions == action)
    sign = -1 if (action != Action.PASSED) == (model.direction == "higher") else 1
    rows = rows[np.argsort(sign * model.scores[rows], kind="stable")]
    cases = np.ones(len(scored)) if data.count is None else data.count
    kept, tightest = rows, None
    limits = () if action == Action.REVIEWED else study.goal.limits
    for limit in sorted(limits, key=lambda one: not one.per):
        if each := _taken_by_a_case(limit, action, cases[scored].sum(), study.payoff):
            within = limit.met(each * _running_cases(study, limit, kept, cases))
            kept, tightest = kept[within], tightest if within.all() else limit
    has_one_edge = np.array_equal(kept, rows[: len(kept)])
    cut = Cut.of(model.scores[rows], len(kept)) if has_one_edge else Cut(len(rows), len(kept))
    counted = getattr(study.point, _ZONES[action])
    return Shortlist(kept, cut, tightest, cut.rows == counted and study.plan.volume is None)


def exceeded(
    limits: tuple[Limit, ...], totals: dict[Action, int], payoff: Payoff | None
) -> list[tuple[Limit, Action]]:
    """The limits that these numbers of cases break, each with the action that has too many."""
    scored = sum(totals[action] for action in _ZONES)
    return [
        (limit, action)
        for limit in limits
        for action in _ZONES
        if not limit.per
        and scored
        and (each := _taken_by_a_case(limit, action, scored, payoff))
        and not limit.met(each * totals[action])
    ]


def _taken_by_a_case(limit: Limit, action: Action, scored: float, payoff: Payoff | None) -> float:
    """How much of a ceiling a case uses up: none, if the limit is about something else."""
    zone = _ZONES[action]
    if limit.is_floor:
        return 0
    if limit.key == "budget" and payoff:
        cost = payoff.outlay
        return {"flagged": max(cost.tp, cost.fp), "passed": max(cost.fn, cost.tn)}.get(zone, 0)
    return {zone: 1, f"{zone}_share": 1 / scored}.get(limit.key, 0)


def _running_cases(study: Scenario, limit: Limit, rows: Array, cases: Array) -> Array:
    """The cases down to each row of a list, counted afresh for each of the limit's periods."""
    predictions = study.predictions
    if not (limit.per and predictions.roles.date):
        return cases[rows].cumsum()
    periods = period_numbers(
        predictions.table.column(predictions.roles.date).dates[rows], limit.per
    )
    return pd.Series(cases[rows]).groupby(periods).cumsum().to_numpy()
