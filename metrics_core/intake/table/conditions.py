"""Conditions on a column, such as `split=valid,test`. They are parsed, and never run as code."""

import csv
import operator
import re
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.intake.table.column import Column, distinct_text
from metrics_core.intake.table.names import MISSING, plain
from metrics_core.intake.table.numbers import number
from metrics_core.numeric import Array, in_precision

Comparison = Literal["=", "!=", ">=", "<=", ">", "<"]

ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SHAPE = re.compile(
    r'\s*(?:"(?P<quoted>(?:[^"]|"")+)"\s*|(?P<bare>(?:\([^()]*\)|!(?!=)|[^=!<>])++))'
    r"(?P<comparison>==|!=|>=|<=|=|>|<)(?P<values>.*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Condition:
    """A test of one column's cells, with its values as they were typed.

    `=` holds for a cell that is any of the values, and `!=` for every other cell. An empty value
    stands for a blank cell. The orderings take one number or date, and no blank cell meets them.

    >>> Condition.parse("split = valid, test")
    Condition(column='split', comparison='=', values=('valid', 'test'))
    >>> print(Condition("city", "!=", ("Paris, TX",)))
    city!="Paris, TX"
    """

    column: str
    comparison: Comparison
    values: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.is_ordering and (len(self.values) != 1 or not self.values[0]):
            raise InputError(
                msg(
                    "{condition} needs one number or date to compare with.",
                    condition=quoted(self),
                )
            )

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """Read text such as `day>=2026-04-01`.

        Double quotes protect a name that holds a comparison, or a value that holds a comma.
        """
        match = _SHAPE.fullmatch(text)
        column = match and (match["quoted"] or match["bare"]).strip().replace('""', '"')
        if not match or not column:
            raise InputError(
                msg(
                    "{text} is not a condition. Write a column, then =, !=, >=, <=, > or <, then a "
                    "value, as in split=valid,test or day>=2026-04-01.",
                    text=quoted(text),
                )
            )
        comparison = cast(Comparison, match["comparison"].replace("==", "="))
        typed = " ".join(match["values"].splitlines()).strip()[: csv.field_size_limit()]
        if comparison in ORDERINGS:
            return cls(column, comparison, (typed.strip('"'),))
        values = next(csv.reader([typed], skipinitialspace=True)) or [""]
        return cls(column, comparison, tuple(value.strip() for value in values))

    def __str__(self) -> str:
        """The text that `parse` reads back."""
        special = "^$" if self.is_ordering else '[,"]|^[=<>]'
        values = ",".join(_protected(value, special) for value in self.values)
        return _protected(self.column, '[=!<>"()]') + self.comparison + values

    @property
    def is_ordering(self) -> bool:
        """Whether it compares with <, <=, > or >=."""
        return self.comparison in ORDERINGS

    def rows(self, column: Column) -> Array:
        """Which of the column's rows meet the condition."""
        if self.is_ordering:
            return self._ordered(column)
        found = np.logical_or.reduce([_equal(column, value) for value in self.values])
        return found if self.comparison == "=" else ~found

    def absent_values(self, column: Column) -> list[str]:
        """The values that no cell holds, which are likely to be mistyped."""
        values = () if self.is_ordering else self.values
        return [value for value in values if value and not _equal(column, value).any()]

    def _ordered(self, column: Column) -> Array:
        compare, typed = ORDERINGS[self.comparison], self.values[0]
        if _is_about_dates(column, typed):
            first, last = column.date_span(typed)
            return compare(column.dates, first if self.comparison in (">=", "<") else last)
        if not column.is_numeric:
            raise InputError(
                msg(
                    "{column} holds neither numbers nor dates, but such values as {values}. "
                    "Compare it with = or !=.",
                    column=quoted(column.name),
                    values=listing(column.examples[:4]),
                )
            )
        if (value := _number(column, typed)) is None:
            raise InputError(
                msg(
                    "{column} holds numbers, and {value} is not one.",
                    column=quoted(column.name),
                    value=quoted(typed),
                )
            )
        return compare(column.numbers.values, value)


def _protected(text: str, special: str) -> str:
    return '"' + text.replace('"', '""') + '"' if text and re.search(special, text) else text


def _is_about_dates(column: Column, typed: str) -> bool:
    """An amount or a count of days can pass for dates, so like is compared with like."""
    if not column.is_date:
        return False
    is_period = re.fullmatch(r"(19|20)\d\d(\d\d){0,2}", typed)
    return bool(not column.is_numeric or number(typed) is None or is_period)


def _number(column: Column, typed: str) -> Array | None:
    """The typed number, by the column's decimal mark and in its precision."""
    value = number(typed, column.mark or ".")
    return None if value is None else in_precision(value, column.numbers.values.dtype)


def _equal(column: Column, typed: str) -> Array:
    if plain(typed) not in MISSING and _is_about_dates(column, typed):
        try:
            first, last = column.date_span(typed)
            return (column.dates >= first) & (column.dates <= last)
        except InputError:
            # A cell's own text finds it, even where its day and month cannot be told apart.
            if not (same := _spelled(column, typed)).any():
                raise
            return same
    if column.is_id and (same := _spelled(column, typed)).any():
        return same
    if column.is_numeric and number(typed) is not None:
        return column.numbers.values == _number(column, typed)
    if column.classes and column.classes.find(typed) is not None:
        return column.classes.rows_of(typed)
    return _spelled(column, typed)


def _spelled(column: Column, typed: str) -> Array:
    """The cells with this text. "NA" is then only itself, while a blank is any word for missing."""
    spellings, codes = distinct_text(column.data)
    wanted = {plain(typed)} if typed else MISSING
    return np.array([plain(cell) in wanted for cell in spellings.to_pylist()], dtype=bool)[codes]
