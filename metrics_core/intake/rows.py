"""Which rows of a table choose, which prove, and why the rest do neither."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from metrics_core.base.arrays import Array
from metrics_core.base.errors import InputError, Question, listing, quoted
from metrics_core.base.lazy import cached_property
from metrics_core.base.messages import listed, msg, together
from metrics_core.intake.conditions import Condition
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.table.table import Table


@dataclass(frozen=True, eq=False)
class Selection:
    """Masks over a table's rows. No row is in two of them."""

    table: Table
    filtered: Array
    training: Array
    proving: Array

    @classmethod
    def of(cls, table: Table, roles: Roles) -> "Selection":
        """By what the roles say, guessing nothing."""
        kept = meeting(table, roles.where, "where")
        training = proving = np.zeros(len(table), dtype=bool)
        if roles.prove_on:
            proving = kept & meeting(table, roles.prove_on, "prove_on")
        if roles.training and not roles.all_rows:
            training = kept & training_rows(table, roles)
        return cls(table, ~kept, training, proving & ~training)

    @cached_property
    def kept(self) -> Array:
        return ~(self.filtered | self.training)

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
            raise InputError(together([problem, held]), asks=asks, column=column.name)
    return rows


def described(conditions: Iterable[Condition]) -> str:
    return listed(quoted(condition, 120) for condition in conditions)


@dataclass(frozen=True)
class RowUse:
    """What the rows are used for, for a page to put in words."""

    choosing: int
    proving: int
    """Both count the rows that have a score and an outcome."""
    training: int
    filtered: int
    where: tuple[Condition, ...]
    prove_on: tuple[Condition, ...]
    split: str
    by_date: bool
    """The proof rows are those from a date onwards."""
    by_file: bool
    """The proof rows came in a file of their own."""
