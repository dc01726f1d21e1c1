"""Columns that several joined files hold: kept once if they agree, and else named after each."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pyarrow.compute as pc

from metrics_core.base import InputError, msg, plural, quoted, together
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import Classes
from metrics_core.intake.table.column import Column, class_count, has_classes
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array


def has_two_classes(column: Column) -> bool:
    """Whether a column holds exactly two classes, as an outcome does."""
    return has_classes(column) and class_count(column) == 2


def has_scores(table: Table) -> bool:
    """Whether any column holds probabilities or is named like a score."""
    return any(c.is_probability or c.name in names.SCORE for c in table.columns.values())


def named_outcomes(*tables: Table) -> list[Column]:
    """The columns of two classes that are named as an outcome is."""
    columns = (c for table in tables for c in table.columns.values() if names.outcome_rank(c.name))
    return [c for c in columns if c.name not in names.PREDICTED and has_two_classes(c)]


def outcomes_to_agree(tables: list[Table]) -> set[str]:
    """The names of the columns on which files about the same cases cannot differ.

    A name such as "label" may be a model's own answer, unless nothing else could be the outcome.
    """
    every = (name for table in tables for name in table.columns)
    sure = {name for name in every if name in names.TRUTH and name not in names.PREDICTED}
    likely = {column.name for column in named_outcomes(*tables)}
    is_alone = len(set(map(names.plain, likely))) == 1 and all(map(has_scores, tables))
    return sure | likely if is_alone and not sure else sure


def filled_from(column: Column, other: Column) -> Column:
    """With the other's cells on the rows that its own file lacks."""
    if not column.data.null_count:
        return column
    return replace(column, data=pc.if_else(column.data.is_null(), other.text, column.text))


def add_column(
    columns: dict[str, Column], column: Column, outcomes: Collection[str], *, by_position: bool
) -> None:
    """Put a further file's column among those joined so far, whose rows it is in line with."""
    twin = columns.get(column.name)
    if twin is None:
        if _each_files(columns, column.name):
            _add_as_its_files(columns, column)
        else:
            columns[column.name] = column
        return
    both = pc.and_(pc.not_equal(twin.text, ""), pc.not_equal(column.text, "")).to_numpy()
    differ = both & pc.not_equal(twin.text, column.text).to_numpy()
    if differ.any() and column.name in outcomes and twin.classes and column.classes:
        differ = both & _classes_differ(twin.classes, column.classes)
        if differ.any():
            raise _outcomes_disagree(twin, column, int(differ.sum()), by_position)
    if differ.any():
        _add_as_its_files(columns, columns.pop(column.name))
        _add_as_its_files(columns, column)
    else:
        columns[column.name] = filled_from(twin, column)


def _with_file(name: str, file: str) -> str:
    return f"{name} ({file.removesuffix(PurePath(file).suffix)})"


def _add_as_its_files(columns: dict[str, Column], column: Column) -> None:
    name = _with_file(column.name, column.file)
    while name in columns:
        name += "′"
    columns[name] = replace(column, name=name)


def _each_files(columns: dict[str, Column], name: str) -> list[str]:
    """The columns that had this name in their own files."""
    return [own for own, c in columns.items() if own.rstrip("′") == _with_file(name, c.file)]


def meant_by(table: Table, name: str, named: Collection[str]) -> list[str]:
    """The columns that a name stands for: that of each file, less those `named` in full."""
    each = [] if table.find(name) else _each_files(table.columns, name)
    return [own for own in each if own not in named]


def _outcomes_disagree(twin: Column, column: Column, rows: int, by_position: bool) -> InputError:
    blanks = {"left": quoted(twin.file), "right": quoted(column.file), "column": quoted(twin.name)}
    if by_position:
        fact = plural(
            "{left} and {right} disagree about {column} on {n:,} row, so perhaps they are not in "
            "the same order.",
            "{left} and {right} disagree about {column} on {n:,} rows, so perhaps they are not in "
            "the same order.",
            rows,
            **blanks,
        )
    else:
        fact = plural(
            "{left} and {right} disagree about {column} on {n:,} row, so perhaps they are not "
            "about the same cases.",
            "{left} and {right} disagree about {column} on {n:,} rows, so perhaps they are not "
            "about the same cases.",
            rows,
            **blanks,
        )
    cure = msg("Keep the outcome in one file only, and give both an id.")
    return InputError(together([fact, cure]), asks="id")


def _classes_differ(ours: Classes, theirs: Classes) -> Array:
    places = [-2 if (place := ours.find(label)) is None else place for label in theirs.labels]
    known = (ours.codes >= 0) & (theirs.codes >= 0)
    return known & (ours.codes != np.array([*places, -1])[theirs.codes])
