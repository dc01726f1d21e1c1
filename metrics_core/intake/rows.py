"""Which rows of a table choose, which prove, and why the rest do neither."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from metrics_core.base import (
    Finding,
    InputError,
    Question,
    cached_property,
    listed,
    listing,
    msg,
    msg_in,
    plural,
    quoted,
    together,
)
from metrics_core.intake.conditions import Condition
from metrics_core.intake.infer.evidence import classes_of
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array

BLANK = msg_in("a cell", "blank")


@dataclass(frozen=True, eq=False)
class Selection:
    """Masks over a table's rows. No row is in two of them."""

    table: Table
    filtered: Array
    training: Array
    strays: Array
    """In no known part of the split."""
    held_out: Array

    @classmethod
    def of(cls, table: Table, roles: Roles) -> "Selection":
        """By what the roles say, guessing nothing."""
        kept = meeting(table, roles.where, "where")
        training = held_out = np.zeros(len(table), dtype=bool)
        if roles.prove_on:
            held_out = kept & meeting(table, roles.prove_on, "prove_on")
        if roles.training and not roles.all_rows:
            training = kept & training_rows(table, roles)
        strays = _stray_rows(table, roles, kept & ~training, held_out & ~training)
        return cls(table, ~kept, training, strays, held_out & ~training & ~strays)

    @cached_property
    def kept(self) -> Array:
        return ~(self.filtered | self.training | self.strays)

    @cached_property
    def part(self) -> Table:
        """The kept rows alone. Only they are read, so no other row's cells can be at fault."""
        if self.kept.all():
            return self.table
        mask = pa.array(self.kept)
        columns = {n: replace(c, data=c.data.filter(mask)) for n, c in self.table.columns.items()}
        return replace(self.table, columns=columns, lines=self.table.lines[self.kept])

    def spread(self, values: Array, fill: float) -> Array:
        """Values of the kept rows, at those rows' places in the table."""
        if self.part is self.table:
            return values
        whole = np.full(len(self.table), fill, dtype=values.dtype)
        whole[self.kept] = values
        return whole


def training_rows(table: Table, roles: Roles) -> Array:
    if not (roles.split and roles.training):
        return np.zeros(len(table), dtype=bool)
    return Condition(roles.split, "=", roles.training).rows(table.column(roles.split))


def _stray_rows(table: Table, roles: Roles, kept: Array, held_out: Array) -> Array:
    """If every part is pooled, it does not matter which of them a row is in."""
    if not (roles.split and roles.strays) or (roles.all_rows and not roles.prove_on):
        return np.zeros(len(table), dtype=bool)
    column = table.column(roles.split)
    strays = kept & Condition(roles.split, "=", roles.strays).rows(column)
    for rows in (kept, held_out):  # such as later cases, which the split never reached
        if strays[rows].all():
            strays &= ~rows
    for condition in (*roles.where, *(roles.prove_on or ())):
        if condition.column == roles.split and condition.comparison == "=":
            strays &= ~condition.rows(column)
    return strays


def meeting(table: Table, conditions: Sequence[Condition], asks: Question) -> Array:
    """The rows that meet every condition, of which there must be some."""
    rows = np.ones(len(table), dtype=bool)
    for condition in conditions:
        column = table.column(condition.column, asks)
        rows &= (own := condition.rows(column))
        if not rows.any():
            problem = msg(
                "No row of {file} meets {conditions}.",
                file=quoted(table.name),
                conditions=described(conditions if own.any() else [condition]),
            )
            held = msg(
                "{column} holds such values as {values}.",
                column=quoted(column.name),
                values=listing(column.examples[:8]),
            )
            if not column.examples:
                held = msg(
                    "{column} is blank on all or nearly all rows.", column=quoted(column.name)
                )
            raise InputError(together([problem, held]), asks=asks, column=column.name)
    return rows


def described(conditions: Iterable[Condition]) -> str:
    return listed(quoted(condition, 120) for condition in conditions)


def row_findings(rows: Selection, roles: Roles, cases: Array | None = None) -> list[Finding]:
    """What the filters and the split left out. `cases` says how many times each row counts."""

    def number(mask: Array) -> int:
        return int(mask.sum() if cases is None else cases[mask].sum())

    found, column = [], quoted(roles.split)
    if roles.where:
        message = plural(
            "Kept the rows where {conditions}, which leaves out {n:,} row.",
            "Kept the rows where {conditions}, which leaves out {n:,} rows.",
            number(rows.filtered),
            conditions=described(roles.where),
        )
        found.append(Finding("rows_filtered", message))
    if n := number(rows.training):
        message = plural(
            "Left out {n:,} training row, where {column} is {values}. A model looks better on "
            "the rows that it learned from.",
            "Left out {n:,} training rows, where {column} is {values}. A model looks better on "
            "the rows that it learned from.",
            n,
            column=column,
            values=listing(roles.training or ()),
        )
        found.append(Finding("training_rows_left_out", message, roles.split))
    elif roles.all_rows and training_rows(rows.part, roles).any():
        message = msg(
            "Training rows are counted, where {column} is {values}. Unless their scores are "
            "out of fold, the model will do worse on new cases than it does here.",
            column=column,
            values=listing(roles.training or ()),
        )
        found.append(Finding("training_rows_used", message, roles.split))
    if n := number(rows.strays):
        classes = classes_of(rows.table.column(str(roles.split)))
        codes = np.unique(classes.codes[rows.strays])
        words = [classes.labels[code] for code in codes if code >= 0]
        message = plural(
            "Left out {n:,} row of no known part, where {column} is {values}. It could be a "
            "training row. To use it, give it a part, or name it in a filter.",
            "Left out {n:,} rows of no known part, where {column} is {values}. They could be "
            "training rows. To use them, give them a part, or name them in a filter.",
            n,
            column=column,
            values=listed([BLANK if codes[0] < 0 else "", listing(words, 6) if words else ""]),
        )
        found.append(Finding("part_unknown", message, roles.split))
    return found


@dataclass(frozen=True)
class RowUse:
    """What the rows are used for, for a page to put in words."""

    choosing: int
    held_out: int
    """Both count the rows that have a score and an outcome."""
    training: int
    strays: int
    filtered: int
    where: tuple[Condition, ...]
    prove_on: tuple[Condition, ...]
    split: str
    by_date: bool
    """The proof rows are those from a date onwards."""
    by_file: bool
    """The proof rows came in a file of their own."""
