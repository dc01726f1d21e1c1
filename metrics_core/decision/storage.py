"""How a table holds the columns that a rule reads, and which of its rows the rule decides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted, together
from metrics_core.choice import Members, group_key
from metrics_core.intake import (
    ORDERINGS,
    Column,
    Condition,
    Score,
    Table,
    class_key,
    decimal_mark,
    describe_conditions,
    distinct_text,
    ends_in,
    is_end,
    number,
)
from metrics_core.numeric import Array


def population_rows(conditions: Sequence[Condition], table: Table) -> tuple[Array, list[Finding]]:
    """Which rows meet all the conditions. Raises `InputError` if the table cannot show that."""
    inside = np.ones(len(table), dtype=bool)
    made_on = msg(
        "The decision was made on rows where {conditions}.",
        conditions=describe_conditions(conditions),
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


_ADDED = re.compile(r"(cutoff_)*(flagged|action|tier)")
_TRUTHS = {"true", "false"}


@dataclass(frozen=True)
class Storage:
    """How a table holds the columns that a rule reads, which code written for it must know.

    The defaults describe a clean table: numbers, under the names that the decision uses.
    """

    headers: tuple[tuple[str, str], ...] = ()
    """Pairs of a column's name and its header as written, where the two differ."""
    taken: tuple[str, ...] = ()
    """The table's own columns that are named like those a rule adds, in lower case."""
    booleans: tuple[str, ...] = ()
    """The columns of true and false, which some databases keep as 1 and 0."""
    cells: Literal["numbers", "percent", "text"] = "numbers"
    """Scores such as "17%" are percent. Text has decimal commas, or words such as "n/a"."""
    decimal_comma: bool = False
    answers: tuple[str, ...] = ()
    """How the predicted class that the score is about is spelled."""
    no_answers: tuple[str, ...] = ()
    """The words that stand for no predicted class."""
    model_column: str | None = None
    """Set if the table has several models in rows."""
    filters: tuple[Filter, ...] = ()
    """The population's conditions, as this table's cells meet them."""
    has_ends: bool = False
    """Whether the scores include limits or infinities, such as <0.6."""

    @classmethod
    def of(
        cls,
        table: Table,
        score: Score,
        by: str | None = None,
        model_column: str | None = None,
        population: Sequence[Condition] = (),
    ) -> "Storage":
        """`by` is the column of the policy's groups."""
        model_column = model_column if is_stacked(table, score, model_column) else None
        wanted = filter(None, (*score.columns, by, model_column, *(c.column for c in population)))
        found = {name: column for name in wanted if (column := table.find(name))}
        if own := table.find(score_column(table, score, model_column)):
            found[score.columns[0]] = own
        written = ((name, header_of(table, column) or name) for name, column in found.items())
        predicted = found.get(score.columns[0] if score.form == "class" else score.predicted or "")
        numbers = own if score.form in ("plain", "percent", "confidence") else None
        cells, has_comma = _cells(numbers) if numbers else ("numbers", False)
        cells = "text" if score.form == "grade" else cells
        return cls(
            tuple((name, header) for name, header in written if name != header),
            tuple(sorted({n.lower() for n in table.columns if _ADDED.fullmatch(n.lower())})),
            tuple(name for name, column in found.items() if _is_boolean(column)),
            cells,
            has_comma,
            *_answers(predicted, str(score.about)),
            model_column,
            tuple(Filter.of(one, found.get(one.column)) for one in population),
            bool(numbers and ends_in(score, numbers)),
        )

    def header(self, name: str) -> str:
        """A column's header as the table writes it."""
        return dict(self.headers).get(name, name)


def is_stacked(table: Table, score: Score, model_column: str | None) -> bool:
    """Whether this table has the score's model among others, stacked in rows."""
    return bool(score.source and table.find(score.source) and table.find(model_column or "\0"))


def score_column(table: Table, score: Score, model_column: str | None) -> str:
    """A model that was stacked in rows may still be, or have a column of its own by now."""
    return score.columns[0] if is_stacked(table, score, model_column) else score.column_in(table)


def header_of(table: Table, column: Column) -> str:
    """As the file has it, unless a join had to tell it from another file's."""
    header = (column.header or "").lstrip("\ufeff")
    is_renamed = len(table.layouts) > 1 and " ".join(header.split()) != column.name
    return column.name if is_renamed else header


def has_percent_signs(column: Column) -> bool:
    """Whether a column has cells such as "17%"."""
    return any("%" in cell or "％" in cell for cell in column.examples if not is_end(cell))


def _is_boolean(column: Column) -> bool:
    return bool(column.examples) and {cell.lower() for cell in column.examples} <= _TRUTHS


def _cells(column: Column) -> tuple[Literal["numbers", "percent", "text"], bool]:
    if pa.types.is_floating(column.data.type) or pa.types.is_integer(column.data.type):
        return "numbers", False
    has_comma = (decimal_mark(column.examples) or column.file_mark) == "," and any(
        "," in cell for cell in column.examples
    )
    if has_percent_signs(column):
        return "percent", has_comma
    gaps = column.text.filter(np.isnan(column.numbers.values))
    return "text" if has_comma or pc.any(pc.not_equal(gaps, "")).as_py() else "numbers", has_comma


def _answers(column: Column | None, about: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if column is None or (classes := column.classes) is None:
        return (), ()
    spellings, codes = distinct_text(column.data)

    def on(rows: Array) -> tuple[str, ...]:
        cells = spellings.take(np.unique(codes[rows])).to_pylist()
        return tuple(sorted({cell.strip(" ") for cell in cells} - {""}))

    return on(classes.rows_with(about)), on(classes.codes < 0)
