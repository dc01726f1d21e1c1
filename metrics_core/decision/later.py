"""A later file, read as a decision's data was."""

from dataclasses import replace

from metrics_core.base import Finding, InputError, Question, listing, msg, quoted, together
from metrics_core.decision.decision import Decision
from metrics_core.decision.rule import Rule
from metrics_core.decision.storage import has_percent_signs
from metrics_core.intake import (
    CASE_COUNT,
    Predictions,
    Roles,
    Table,
    classes_of,
    guess_date,
    has_classes,
    own_numbers,
    with_roles,
)

_FEW_VALUES = 4


def holds_only_outcomes(decision: Decision, table: Table, given: Roles) -> bool:
    """It has outcomes and no score, nor any column that could be the score under another name."""
    if (given.scores and given.scores[0].column) or table.find(decision.score.column_in(table)):
        return False
    roles = later_roles(decision, table, given)
    known = (roles.label, roles.id, roles.date, roles.amount, roles.weight)
    others = (c for c in table.columns.values() if c.name not in known and not c.is_id)
    could_be = any(c.is_numeric and c.distinct_in_sample > _FEW_VALUES for c in others)
    return bool(roles.label) and (bool(given.scores) or not could_be)


def later_predictions(decision: Decision, table: Table, given: Roles | None = None) -> Predictions:
    """Read a later table by the decision's roles. `given` names columns that have been renamed.

    The filters that say who the cases are still hold. Those on the split or the dates do not.
    """
    given, roles, score = given or Roles(), decision.roles, decision.score
    column = table.column(
        (given.scores and given.scores[0].column) or score.column_in(table), "score"
    )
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
    scale = Rule.of(decision).scale
    codes = (*score.codes, *scale.codes_in(own_numbers(score, column)))
    later = later.with_score(replace(score, codes=codes))
    predictions = with_roles(table, later, notes, later=True)
    if not predictions.data.scored(score.column).any():
        raise InputError(msg("No row of {file} has a score and a weight.", file=quoted(table.name)))
    scores = predictions.data.models[score.column].scores
    is_told = has_percent_signs(column) or bool(given.percent)
    found = scale.check(scores * (scale.most or 1), column.name, is_told=is_told)
    return replace(predictions, findings=(*predictions.findings, *found))


def later_roles(decision: Decision, table: Table, given: Roles) -> Roles:
    """The decision's, as far as this table has their columns."""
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
    )
    if later.date or given.date is not None:
        return later
    taken = (later.label, later.id, later.amount, decision.score.column)
    date = guess_date(table, later, [table.find(name) for name in taken if name])
    return replace(later, date=date.name if date else "")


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
