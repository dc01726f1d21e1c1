"""Reading a later file of scores as a decision's data was read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metrics_core.base import Finding, InputError, Question, listing, msg, quoted, together
from metrics_core.choice import Members, Policy
from metrics_core.decision import Record, Rule, has_percent_signs, recalibrated
from metrics_core.intake import (
    CASE_COUNT,
    Column,
    Predictions,
    Roles,
    Table,
    classes_of,
    ends_in,
    guess_count,
    guess_date,
    has_classes,
    id_columns,
    names,
    raw_scores,
    read_by_roles,
)
from metrics_core.numeric import Array, in_precision
from metrics_core.sweep import Dataset


def later_predictions(decision: Record, table: Table, given: Roles | None = None) -> Predictions:
    """Read a later table by the decision's roles. `given` names columns that have been renamed.

    The filters that say who the cases are still hold. Those on the split or the dates do not.
    """
    given, roles, score = given or Roles(), decision.roles, decision.score
    column = table.column(
        (given.scores and given.scores[0].column) or score.column_in(table), "score"
    )
    decision.check_bands(table)
    is_stacked = roles.model_column and table.find(roles.model_column)
    name = score.columns[0] if is_stacked else score.column
    table = replace(table, columns=table.columns | {name: replace(column, name=name)})
    table = table.with_date_order(column.date_order or decision.reading.date_order)
    if (by := decision.plan.policy.by) and decision.plan.policy.groups and not table.find(by):
        raise InputError(
            msg(
                "The cutoffs differ by {column}, which {file} does not have. Add that column.",
                column=quoted(by),
                file=quoted(table.name),
            )
        )
    later = later_roles(decision, table, given)
    notes = ([] if later.label else [_no_outcomes(roles, table)]) + _missing(roles, later)
    if given.count is None and not later.count:
        later, doubts = _with_count(table, later, table.column(name))
        notes += doubts
    rule, ends = Rule.of(decision), ends_in(score, column)
    scale = rule.scale
    codes = (*score.codes, *scale.codes_in(raw_scores(score, column)))
    stand_ins = rule.stand_ins(column.numbers.without(codes).values) if ends else score.ends
    later = later.with_score(replace(score, codes=codes, ends=stand_ins))
    predictions = read_by_roles(table, later, notes)
    if not predictions.data.scored(score.column).any():
        raise InputError(msg("No row of {file} has a score and a weight.", file=quoted(table.name)))
    scores = predictions.data.models[score.column].scores
    scores = scores[~ends.either] if ends else scores
    is_told = has_percent_signs(column) or bool(given.percent)
    found = scale.check(scores * (scale.most or 1), column.name, is_told=is_told)
    is_confirmed = given.scores and given.scores[0].form
    return replace(predictions, findings=(*predictions.findings, *([] if is_confirmed else found)))


def later_roles(decision: Record, table: Table, given: Roles) -> Roles:
    """The decision's roles, as far as this table has their columns, with those `given` on top."""
    roles = decision.roles

    def named(own: str | None, then: str | None, asks: Question | None = None) -> str:
        if own is not None:
            return own and table.column(own, asks).name
        found = table.find(then) if then else None
        return found.name if found else ""

    later = Roles(
        named(given.label, roles.label, "label"),
        given.positive or roles.positive,
        None if given.positive else roles.negative,
        (decision.score,),
        id=named(given.id, roles.id, "id"),
        amount=named(given.amount, roles.amount),
        weight=named(given.weight, roles.weight),
        count=named(given.count, roles.count) or named(None, CASE_COUNT),
        prevalence=given.prevalence,
        where=(*roles.population_filters, *roles.outcome_filters, *given.where),
        model_column=roles.model_column,
        date=named(given.date, roles.date, "date"),
        cluster=named(given.cluster, roles.cluster, "cluster")
        or ("" if "" in (given.cluster, roles.cluster) else None),
    )
    used = (later.label, later.id, later.amount, later.count, later.date, decision.score.column)
    taken = [table.find(name) for name in used if name]
    if not later.date and given.date is None and (date := guess_date(table, later, taken)):
        later, taken = replace(later, date=date.name), [*taken, date]
    if not later.id and given.id is None:
        keys = (c.name for c in id_columns(table) if c.is_id and c not in taken)
        later = replace(later, id=next((key for key in keys if key not in names.GROUPING), ""))
    return later


def _with_count(table: Table, roles: Roles, score: Column) -> tuple[Roles, list[Finding]]:
    """Later cases may come as counts. A column is asked about only if it looks more so than not."""
    outputs = [score, *([table.column(roles.label)] if roles.label else [])]
    taken = (roles.label, roles.id, roles.amount, *roles.scores[0].columns)
    others = [c for c in table.columns.values() if c.name not in taken and c.data is not score.data]
    count, doubts = guess_count(others, outputs, has_ids=bool(roles.id))
    return (replace(roles, count=count.name), doubts) if count else (roles, [])


def _no_outcomes(roles: Roles, table: Table) -> Finding:
    classed = (column for column in table.columns.values() if has_classes(column))
    maybe = [c.name for c in classed if classes_of(c).find(str(roles.positive)) is not None]
    lack = msg(
        "There is no column {label}, so outcomes count as unknown.", label=quoted(roles.label)
    )
    hint = msg("If {columns} holds them, name it as the outcome.", columns=listing(maybe, 3))
    return Finding("no_outcomes", together([lack, hint if maybe else ""]))


def _missing(then: Roles, now: Roles) -> list[Finding]:
    """What the decision's figures rested on, and these do not."""
    without = {
        "weight": msg(
            "The decision had {column} as the weight. Without it, each row counts once.",
            column=quoted(then.weight),
        ),
        "count": msg(
            "The decision had {column} as the count. Without it, each row counts once.",
            column=quoted(then.count),
        ),
        "amount": msg(
            "The decision had {column} as the amount. Without it, money by amount is not checked.",
            column=quoted(then.amount),
        ),
        "prevalence": msg(
            "The decision’s data was restated to a real event rate of {percent:.4g}%. This file is "
            "taken as it stands. If it was rebalanced too, give its real event rate.",
            percent=100 * (then.prevalence or 0),
        ),
    }
    return [
        Finding("role_missing", message)
        for role, message in without.items()
        if getattr(then, role) and not getattr(now, role)
    ]


def dates_of(predictions: Predictions) -> Array | None:
    """Each row's date, if any has one. Raises `InputError` if day or month could be first."""
    name = predictions.roles.date
    dates = predictions.table.column(name, "date").dates if name else None
    return None if dates is None or np.isnat(dates).all() else dates


def as_decided(decision: Record, data: Dataset) -> Dataset:
    """The scores in the decision's precision, and recalibrated if its were."""
    column, own = decision.plan.column, decision.plan.recalibration
    model = data.models[column]
    if decision.data.precision == "float32" and model.scores.dtype != np.float32:
        narrowed = replace(model, scores=in_precision(model.scores, np.float32))
        data = data.with_models({column: narrowed})
    return recalibrated(data, decision.roles.positive, (own,) if own else ())


def members_of(policy: Policy, files: Sequence[Predictions]) -> Members | None:
    """Each row's place among the policy's groups, if it has any."""
    if not policy.groups:
        return None
    places = [
        Members.of(one.table.column(str(policy.by)).data).places(policy.names) for one in files
    ]
    return replace(Members.of([*policy.names, ""]), codes=np.concatenate(places))
