"""The cases that a decision was made for. Any other row is left undecided."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted, together
from metrics_core.choice import Members, group_key
from metrics_core.intake import (
    ORDERINGS,
    Column,
    Condition,
    Table,
    class_key,
    decimal_mark,
    described,
    number,
)
from metrics_core.numeric import Array


def population_rows(conditions: Sequence[Condition], table: Table) -> tuple[Array, list[Finding]]:
    """Which rows meet all the conditions. Raises `InputError` if the table cannot show that."""
    inside = np.ones(len(table), dtype=bool)
    made_on = msg(
        "The decision was made on rows where {conditions}.", conditions=described(conditions)
    )
    for condition in conditions:
        try:
            inside &= condition.rows(_column(table, condition.column))
        except InputError as error:
            advice = msg("If the rule suits every row, decide them all.")
            raise InputError(together([made_on, error.message, advice]), asks="all_rows") from None
    if inside.all():
        return inside, []
    others = plural(
        "{n:,} other row is left undecided.",
        "{n:,} other rows are left undecided.",
        int((~inside).sum()),
    )
    return inside, [Finding("outside_population", together([made_on, others]))]


def _column(table: Table, name: str) -> Column:
    if column := table.find(name):
        return column
    raise InputError(
        msg(
            "Add {column} to {file}, whose columns are {columns}.",
            column=quoted(name),
            file=quoted(table.name),
            columns=listing(table.columns, 30),
        )
    )


@dataclass(frozen=True)
class Filter:
    """A condition in the terms that SQL and a spreadsheet have: on numbers, or on spellings."""

    condition: Condition
    numbers: tuple[float, ...] = ()
    """Its values, if the column is compared as numbers."""
    spellings: tuple[str, ...] = ()
    """Otherwise every way that the table writes them, each as a `group_key`."""
    replacements: tuple[tuple[str, str], ...] | None = None
    """What turns a cell such as "$1,200" into a plain number. None if the cells are numbers."""

    @classmethod
    def of(cls, condition: Condition, column: Column | None = None) -> "Filter":
        """Without the column, it goes by the values as they were typed."""
        mark = (decimal_mark(column.examples) or column.file_mark) if column else None
        read = [number(value, mark or ".") for value in condition.values]
        numbers = tuple(value for value in read if value is not None)
        replacements = _replacements(column, mark) if column and column.is_numeric else None
        if condition.is_ordering:
            return cls(condition, numbers, replacements=replacements)
        is_plain = column and column.is_numeric and not column.is_id and replacements is None
        if is_plain and len(numbers) == len(read):
            return cls(condition, numbers)
        cells = [*condition.values, *(class_key(str(value)) for value in numbers)]
        if column:
            members = Members.of(column.data)
            named = Condition(condition.column, "=", condition.values).rows(column)
            cells += members.cells.take(np.unique(members.codes[named])).to_pylist()
        return cls(condition, spellings=tuple(dict.fromkeys(map(group_key, cells))))

    def admits(self, cell: float | str | None) -> bool:
        """Whether a plain number, some text or a blank meets it."""
        comparison = self.condition.comparison
        value = number(cell) if isinstance(cell, str) else cell
        if comparison in ORDERINGS:
            return value is not None and bool(ORDERINGS[comparison](value, self.numbers[0]))
        key = group_key("" if cell is None else str(cell))
        return (value in self.numbers or key in self.spellings) == (comparison == "=")


def _replacements(column: Column, mark: str | None) -> tuple[tuple[str, str], ...] | None:
    has_thousands = mark == "," and any("." in cell for cell in column.examples)
    if _is_plain(column.text) and not has_thousands:
        return None
    cells = [cell for cell in column.examples if number(cell) is not None]
    signs = {sign for cell in cells for sign in re.findall(r"[^\d\s.,%()+-]+", cell)} - {"e", "E"}
    marks = ((".", ""), (",", ".")) if mark == "," else ((",", ""),)
    used = (pair for pair in (*marks, ("%", "e-2")) if any(pair[0] in cell for cell in cells))
    return (*((sign, "") for sign in sorted(signs, key=lambda s: (-len(s), s))), *used)


def _is_plain(text: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, r"^(-?[\d.]+([eE][-+]?\d+)?|nan)?$")).as_py())
