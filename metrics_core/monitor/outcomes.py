"""Reading a file of outcomes that came late, or a list of just the cases to which it happened."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.decision import Record
from metrics_core.intake import (
    Column,
    Roles,
    Table,
    classes_of,
    has_classes,
    id_columns,
    ids,
    names,
    outcomes,
    truth,
)
from metrics_core.monitor.later import later_roles
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN

_FEW_VALUES = 4
_LOSS = names.Vocabulary(
    "loss* lost writ* charge* outstanding overdue arrears dpd days *損失* *日数"
)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A file of ids and outcomes, with no scores. Only rows that have both are kept."""

    table: Table
    id: str
    """The name of its id column."""
    date: Column | None
    """Of each case, or of when its outcome came."""
    rows: Array
    """Their places in the table."""
    ids: pd.Index
    known: Array
    """1 or 0 for each."""


def holds_only_outcomes(decision: Record, table: Table, given: Roles) -> bool:
    """Whether a table has outcomes or lists some ids, and has no column that could be the score."""
    if (given.scores and given.scores[0].column) or table.find(decision.score.column_in(table)):
        return False
    roles = later_roles(decision, table, given)
    if not (roles.label or _keys(table, roles)):
        return False
    first, *more = table.columns.values()
    if not (more or roles.label) and first.is_unique and first.name not in names.SCORE:
        return True  # ids alone, under any heading
    known = (roles.label, roles.id, roles.date, roles.amount, roles.weight)
    others = (c for c in table.columns.values() if c.name not in known and not c.is_id)
    numbers = [c for c in others if c.is_numeric and not (c.is_date or _is_a_loss(c))]
    could_be = (c.distinct_in_sample > _FEW_VALUES or c.is_probability for c in numbers)
    return bool(given.scores) or not any(could_be)


def _is_a_loss(column: Column) -> bool:
    """Such as the amount of a default, or the days overdue."""
    is_named = any(column.name in kind for kind in (names.AMOUNT, names.PRICED, _LOSS))
    return column.is_money or (
        is_named and not (column.is_probability or column.name in names.SCORE)
    )


def _keys(table: Table, roles: Roles) -> list[Column]:
    """The columns that could be its id."""
    if roles.id:
        return [table.column(roles.id)]
    columns = [*table.columns.values()] if len(table.columns) == 1 else id_columns(table)
    return [c for c in columns if c.name not in (roles.label, roles.date) and not c.is_probability]


def id_for(decision: Record, table: Table, given: Roles, scored: Sequence[Table]) -> Column | None:
    """The column by which a table's outcomes go to these scores, whatever they call it."""
    roles = later_roles(decision, table, given)
    if roles.id and (given.id or roles.id == decision.roles.id):
        return table.column(roles.id)
    keys = list(dict.fromkeys([*_keys(table, roles), *id_columns(table)]))
    return min(keys, key=lambda c: not any(one.find(c.name) for one in scored), default=None)


def late_outcomes(
    decision: Record, table: Table, given: Roles, scored: Sequence[Table]
) -> Outcomes:
    """Read a table whose outcomes belong to the `scored`. With no outcome, it lists the events."""
    roles = later_roles(decision, table, given)
    if not scored:
        if not roles.label and not given.scores:
            table.column(decision.score.column, "score")  # which is likelier to be what it lacks
        raise InputError(msg("It has outcomes and no scores. Add the scores that they belong to."))
    if (key := id_for(decision, table, given, scored)) is None:
        raise InputError(
            msg(
                "It has outcomes and no scores, so it needs an id to join them by. Its columns "
                "are {columns}.",
                columns=listing(table.columns),
            ),
            asks="id",
        )
    if roles.label:
        read = [c.rows(table.column(roles.label)) for c in decision.roles.outcome_filters]
        values = outcomes(table, roles, ~np.logical_and.reduce(read) if read else None)
    else:
        maybe = [c.name for c in table.columns.values() if c is not key and _may_tell(c, roles)]
        if maybe and given.label is None:
            message = msg(
                "{file} has no column {label}. If {columns} holds the outcome, name it. If the "
                "file lists only the {events}, say that no column does.",
                file=quoted(table.name),
                label=quoted(decision.roles.label),
                columns=listing(maybe, 3),
                events=decision.wording.words.events,
            )
            raise InputError(message, asks="label")
        values = np.full(len(table), decision.wording.event.is_positive, dtype=np.int8)
    text = ids(key).fillna("")
    rows = np.flatnonzero((values != UNKNOWN) & (text != ""))
    if not len(rows):
        raise InputError(msg("No row of {file} has an id and an outcome.", file=quoted(table.name)))
    date = table.column(roles.date) if roles.date else None
    if date and not date.date_order:
        date = table.with_date_order(decision.reading.date_order).column(date.name)
    return Outcomes(table, key.name, date, rows, text[rows], values[rows])


def _may_tell(column: Column, roles: Roles) -> bool:
    """Whether a column may be the outcome by another name, by which not every row is an event."""
    if not has_classes(column) or column.is_date or _is_a_loss(column):
        return False
    classes, is_named = classes_of(column), bool(names.outcome_rank(column.name))
    if len(classes.labels) == 1:
        (value,) = classes.labels
        says_no = truth(value) is False or value in names.NO_EVENT
        return column.name in names.NO_EVENT or (is_named and says_no)
    has_positive = len(classes.labels) == 2 and classes.find(str(roles.positive)) is not None
    return has_positive or (is_named and not column.is_numeric and bool(classes.labels))
