"""What a study's policy does, or any other policy in its place."""

from typing import TYPE_CHECKING

from metrics_core.choice import Members, Outcome, Parts, Policy
from metrics_core.intake import Column
from metrics_core.money import Review
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset

if TYPE_CHECKING:
    from metrics_core.study.study import Study


def _members(column: Column) -> Members:
    return Members.of(column.data)


def members_of(study: "Study", by: str | None) -> Members | None:
    return None if by is None else study.cached(_members, study.predictions.table.column(by))


def parts_of(
    study: "Study",
    policy: Policy | None = None,
    *,
    model: str | None = None,
    data: Dataset | None = None,
    rows: Array | None = None,
) -> Parts:
    """By default of the current policy and model, on the rows that choose.

    They are remembered unless `rows` is given.
    """
    model = model or study.plan.model
    policy = policy or study.plan.of(model).policy
    data, members = data or study.data, members_of(study, policy.by)
    if rows is not None:
        return Parts.of(data, model, members, policy.names, rows)
    return study.cached(Parts.of, data, model, members, policy.names)


def outcome_of(
    study: "Study",
    policy: Policy | None = None,
    *,
    model: str | None = None,
    data: Dataset | None = None,
    rows: Array | None = None,
    volume: float | None = None,
) -> Outcome:
    """With the defaults of `parts_of`, and scaled to `volume` if there is one."""
    policy = policy or study.plan.of(model or study.plan.model).policy
    parts = parts_of(study, policy, model=model, data=data, rows=rows)
    return parts.scaled_to(volume).outcome(policy, study.plan.assumptions.review)


def rule_outcomes(
    study: "Study", policy: Policy, review: Review | None, volume: float | None = None
) -> list[Outcome]:
    """The outcome within each of a policy's `rules`, on the rows that choose."""
    return parts_of(study, policy).scaled_to(volume).each(policy, review)


def actions_of(study: "Study", policy: Policy | None = None, *, model: str | None = None) -> Array:
    """The `Action` for every row of the table, whether or not it is in play."""
    model = model or study.plan.model
    policy, scored = policy or study.plan.of(model).policy, study.data.models[model]
    return policy.actions(scored.scores, scored.direction, members_of(study, policy.by))
