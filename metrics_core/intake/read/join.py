"""Several files side by side: by id where each has one, else by position."""

from dataclasses import replace
from functools import reduce
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted, together
from metrics_core.intake.read.keys import (
    Keys,
    agree,
    are_counters,
    guessed_keys,
    id_choices,
    ids,
    named_keys,
)
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import Classes
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.limits import check_columns
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array


class JoinError(InputError):
    """The files were read but not joined. `id_choices` are the columns to offer as their id."""

    def __init__(self, cause: InputError, choices: tuple[str, ...] = ()) -> None:
        super().__init__(cause.message, asks=cause.asks, column=cause.column)
        self.id_choices = choices


def join_tables(tables: list[Table], id_name: str | None) -> Table:
    """Every row of every file is kept, so that those left unmatched are accounted for.

    An empty `id_name` asks for a join by position.
    """
    if len(tables) == 1:
        return tables[0]
    choices = id_choices(tables)
    try:
        joined = reduce(lambda left, right: _join(left, right, id_name), tables)
    except InputError as error:
        raise JoinError(error, choices) from None
    return replace(joined, id_choices=choices)


def _join(left: Table, right: Table, id_name: str | None) -> Table:
    check_columns(len(left.columns) + len(right.columns) - 1, right.name)
    if id_name is None:
        keys = guessed_keys(left, right)
    else:
        keys = named_keys(left, right, id_name) if id_name else None
    left_rows, right_rows, findings = _match_ids(*keys) if keys else _in_order(left, right)
    columns = {name: _take(column, left_rows) for name, column in left.columns.items()}
    added = {name: _take(column, right_rows) for name, column in right.columns.items()}
    if id_name is None and (not keys or are_counters(*keys)):
        _check_ids_agree(columns, added)
        if keys and (left_rows != right_rows).any():
            findings += _counter_in_doubt(left, right, keys)
    key = None
    if keys:
        key = _filled_from(columns[keys[0].name], added.pop(keys[1].name))
        columns[key.name] = key
        if id_name and not left.find(id_name):  # the name that was asked for must stay in use
            key = replace(columns.pop(key.name), name=keys[1].name, header=keys[1].header)
            columns = {key.name: key} | columns
    for name, column in added.items():
        # Two row numbers are neither two models nor two ids, so the first stands for both.
        if name not in left.columns or not are_counters(left.columns[name], right.columns[name]):
            _add(columns, column, by_position=not keys)
    return Table(
        columns,
        np.where(left_rows >= 0, left.lines[left_rows], right.lines[right_rows]),
        left.layouts + right.layouts,
        left.set_aside + right.set_aside,
        (*left.findings, *right.findings, *findings),
        joined_on=key.name if key else left.joined_on,
    )


def _in_order(left: Table, right: Table) -> tuple[Array, Array, list[Finding]]:
    files = {"left": quoted(left.name), "right": quoted(right.name)}
    if len(left) != len(right):
        message = plural(
            "{left} has {n:,} row and {right} has {other:,}, and they share no id column, so their "
            "rows cannot be paired. Add an id to both, or name the column that holds it.",
            "{left} has {n:,} rows and {right} has {other:,}, and they share no id column, so "
            "their rows cannot be paired. Add an id to both, or name the column that holds it.",
            len(left),
            other=len(right),
            **files,
        )
        raise InputError(message, asks="id")
    message = msg(
        "{left} and {right} share no id, so their rows were paired in order. That is right only "
        "if neither file was sorted.",
        **files,
    )
    return np.arange(len(left)), np.arange(len(left)), [Finding("joined_by_position", message)]


def _check_ids_agree(ours: dict[str, Column], theirs: dict[str, Column]) -> None:
    """An id that repeats cannot pair the rows, but it can show that they were paired wrongly."""
    for name, column in ours.items():
        twin = theirs.get(name)
        if twin is None or name not in names.ID or not column.is_id or are_counters(column, twin):
            continue
        if not agree(column, twin):
            message = msg(
                "Paired by their row numbers, {left} and {right} disagree about {column}. "
                "Name the id that they share, with one row for each id.",
                left=quoted(column.file),
                right=quoted(twin.file),
                column=quoted(name),
            )
            raise InputError(message, asks="id")


def _counter_in_doubt(left: Table, right: Table, keys: Keys) -> list[Finding]:
    files = {"left": quoted(left.name), "right": quoted(right.name)}
    if keys[0].unnamed:
        message = msg(
            "{left} and {right} were joined on their unnamed first columns. If their rows were "
            "already in the same order, remove that column.",
            **files,
        )
    else:
        message = msg(
            "{left} and {right} were joined on {column}, which looks like a row number. That is "
            "right only if a case has the same number in both.",
            column=quoted(keys[0].name),
            **files,
        )
    return [Finding("join_guessed", message)]


def _match_ids(left: Column, right: Column) -> tuple[Array, Array, list[Finding]]:
    """For each joined row, its place in each file, or −1."""
    ours, theirs = ids(left), ids(right)
    _check_no_repeats(left, ours)
    _check_no_repeats(right, theirs)
    findings = []
    place = _places(ours, theirs)
    if (place < 0).any():
        loose = [found.str.replace(r"^0+(.)", r"\1", regex=True) for found in (ours, theirs)]
        if all(found[found != ""].is_unique for found in loose) and (
            ((relaxed := _places(*loose)) >= 0).sum() > (place >= 0).sum()
        ):
            place = relaxed
            message = msg(
                "One file has lost its ids’ leading zeros, so they were matched without them."
            )
            findings.append(Finding("ids_matched_loosely", message))
    if (place < 0).all():
        message = msg(
            "No id in {left} (such as {ours}) is also in {right} (such as {theirs}). "
            "Check the id column.",
            left=quoted(left.file),
            ours=listing(ours[:3]),
            right=quoted(right.file),
            theirs=listing(theirs[:3]),
        )
        raise InputError(message, asks="id")
    extra = np.setdiff1d(np.arange(len(theirs)), place)
    for column, other, lost in ((left, right, ours[place < 0]), (right, left, theirs[extra])):
        if len(lost):
            message = msg(
                "{n:,} of the ids in {file} had no match in {other}: {ids}.",
                n=len(lost),
                file=quoted(column.file),
                other=quoted(other.file),
                ids=listing(lost, 5),
            )
            findings.append(Finding("unmatched_ids", message))
    left_rows = np.append(np.arange(len(ours)), np.full(len(extra), -1))
    return left_rows, np.append(place, extra), findings


def _check_no_repeats(column: Column, found: pd.Index) -> None:
    if len(repeats := found[found.duplicated() & (found != "")].unique()):
        message = msg(
            "In {file}, {column} repeats {ids}, so it is unclear which rows belong together. "
            "Keep one row for each id.",
            file=quoted(column.file),
            column=quoted(column.name),
            ids=listing(repeats, 5),
        )
        raise InputError(message, asks="id")


def _places(ours: pd.Index, theirs: pd.Index) -> Array:
    """Where each of our ids stands among theirs, or −1. A blank id matches nothing."""
    filled = np.flatnonzero(theirs != "")
    return np.append(filled, -1)[theirs[filled].get_indexer(ours)]


def _take(column: Column, rows: Array) -> Column:
    return replace(column, data=column.data.take(pa.array(rows, mask=rows < 0)))


def _filled_from(column: Column, other: Column) -> Column:
    if not column.data.null_count:
        return column
    return replace(column, data=pc.if_else(column.data.is_null(), other.text, column.text))


def _add(columns: dict[str, Column], column: Column, *, by_position: bool) -> None:
    """A column that both files hold is kept once if they agree, and told apart if not."""
    twin = columns.get(column.name)
    if twin is None:
        columns[column.name] = column
        return
    both = pc.and_(pc.not_equal(twin.text, ""), pc.not_equal(column.text, "")).to_numpy()
    differ = both & pc.not_equal(twin.text, column.text).to_numpy()
    is_outcome = column.name in names.TRUTH and column.name not in names.PREDICTED
    if differ.any() and is_outcome and twin.classes and column.classes:
        differ = both & _classes_differ(twin.classes, column.classes)
        if differ.any():
            raise _outcomes_disagree(twin, column, int(differ.sum()), by_position)
    if not differ.any():
        columns[column.name] = _filled_from(twin, column)
        return
    del columns[column.name]
    for one in (twin, column):
        name = f"{one.name} ({PurePath(one.file).stem})"
        while name in columns:
            name += "′"
        columns[name] = replace(one, name=name)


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
