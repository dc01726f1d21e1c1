"""How a table holds the columns that a rule reads. Code written for that table must know it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.decision.population import Filter
from metrics_core.intake import Column, Condition, Score, Table, decimal_mark, distinct_text
from metrics_core.numeric import Array

_ADDED = re.compile(r"(cutoff_)*(flagged|action|tier)")
_TRUTHS = {"true", "false"}


@dataclass(frozen=True)
class Storage:
    """The defaults describe a clean table: numbers, under the names that the decision uses."""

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
        return cls(
            tuple((name, header) for name, header in written if name != header),
            tuple(sorted({n.lower() for n in table.columns if _ADDED.fullmatch(n.lower())})),
            tuple(name for name, column in found.items() if _is_boolean(column)),
            cells,
            has_comma,
            *_answers(predicted, str(score.about)),
            model_column,
            tuple(Filter.of(one, found.get(one.column)) for one in population),
        )

    def header(self, name: str) -> str:
        return dict(self.headers).get(name, name)


def is_stacked(table: Table, score: Score, model_column: str | None) -> bool:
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
    return any("%" in cell or "％" in cell for cell in column.examples)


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

    return on(classes.rows_of(about)), on(classes.codes < 0)
