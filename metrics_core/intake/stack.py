"""Models stacked in rows: which rows are about the same case."""

from contextlib import suppress
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted, together
from metrics_core.intake.conditions import Condition
from metrics_core.intake.infer.doubt import Candidate, Doubt, UnsureError
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.table.classes import Classes, distinct_text
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.limits import MAX_MODELS
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array

_PARTS: WeakKeyDictionary[Column, Classes] = WeakKeyDictionary()


def parts_of(column: Column) -> Classes:
    """The column's values in the order of the file. A setting such as "None" is one of them."""
    if column not in _PARTS:
        spellings, codes = distinct_text(column.data)
        cells = [cell.strip() for cell in spellings.to_pylist()]
        places = {cell: place for place, cell in enumerate(dict.fromkeys(filter(None, cells)))}
        codes = np.array([places.get(cell, -1) for cell in cells], dtype=np.int32)[codes]
        _PARTS[column] = Classes(tuple(places), codes, tuple(np.bincount(codes + 1)[1:].tolist()))
    return _PARTS[column]


def id_codes(column: Column) -> Array:
    """A small number for each id, with a number of its own for each blank."""
    with suppress(ValueError, NotImplementedError):  # whole numbers need no hashing
        numbers = column.data.cast("int64")
        if not numbers.null_count:
            values = numbers.to_numpy()
            if int(values.max()) - int(values.min()) < 4 * len(values):
                return values - values.min()
    ids = column.text.dictionary_encode().combine_chunks()
    codes = ids.indices.to_numpy().astype(np.int64)
    blank = np.flatnonzero(codes == ids.dictionary.index("").as_py())
    codes[blank] = len(ids.dictionary) + np.arange(len(blank))
    return codes


def first_rows(parts: Array, keys: Array) -> Array:
    """For each row, the first row of its case. A key's nth row in each part is the same case.

    >>> first_rows(np.array([0, 0, 1, 1]), np.array([7, 8, 8, 7]))
    array([0, 1, 1, 0])
    """
    in_part = (parts.astype(np.int64) + 1) * (int(keys.max()) + 1) + keys
    if not np.diff(np.sort(in_part)).all():
        turn = pd.Series(in_part).groupby(in_part, sort=False).cumcount().to_numpy()
        keys, _ = pd.factorize(keys * (int(turn.max()) + 1) + turn)
    first = np.full(keys.max() + 1, len(keys))
    np.minimum.at(first, keys, np.arange(len(keys)))
    return first[keys]


def disagreements(first: Array, outcome: Array) -> Array:
    """The rows whose known outcome is not that of the first row of their case."""
    return (outcome != outcome[first]) & (outcome >= 0) & (outcome[first] >= 0)


def one_part_each(column: Column) -> list[Candidate]:
    """A filter for each value of a column."""
    return [
        Candidate(
            msg("Only {value}", value=quoted(value)),
            {"where": (Condition(column.name, "=", (value,)),)},
            column.name,
        )
        for value in parts_of(column).labels[:MAX_MODELS]
    ]


@dataclass(frozen=True, eq=False)
class Stack:
    """Every model's score for a case is moved to the case's first row, which alone counts."""

    rows: dict[str, Array]
    """Each model's own rows."""
    first: Array
    """For each row, the first row of its case, or −1 for a row of a model that is not in use."""
    finding: Finding

    @classmethod
    def of(cls, table: Table, roles: Roles, outcome: Array, held_out: Array) -> "Stack":
        column = table.column(str(roles.model_column), "model_column")
        parts = parts_of(column)
        places = {s.column: _place(parts, str(s.model), column) for s in roles.scores}
        in_use = np.flatnonzero(np.isin(parts.codes, [*places.values()]))
        codes, known = parts.codes[in_use], outcome[in_use]
        side = held_out[in_use].astype(np.int64)
        own = paired = np.arange(len(in_use))
        if roles.id:
            paired = first_rows(codes, 2 * id_codes(table.column(roles.id))[in_use] + side)
            if (wrong := disagreements(paired, known)).any():
                raise _different_outcomes(column, roles, int(table.lines[in_use[wrong][0]]))
        if np.array_equal(paired, own):
            by_place = first_rows(codes, side)
            is_even = len({parts.rows[place] for place in places.values()}) == 1
            paired = by_place if is_even and not disagreements(by_place, known).any() else own
        first = np.where(parts.codes < 0, np.arange(len(table)), -1)
        first[in_use] = in_use[paired]
        rows = {name: np.flatnonzero(parts.codes == place) for name, place in places.items()}
        is_apart = len(set(places.values())) > 1 and np.array_equal(paired, own)
        return cls(rows, first, _finding(column, parts, is_apart=is_apart))

    @property
    def folded(self) -> Array:
        """The rows that do not count."""
        return self.first != np.arange(len(self.first))

    def moved(self, model: str, values: Array, fill: float) -> Array:
        moved = np.full(len(values), fill, dtype=values.dtype)
        moved[self.first[self.rows[model]]] = values[self.rows[model]]
        return moved

    def outcomes(self, outcome: Array) -> Array:
        """An outcome that stands on any row of a case is known."""
        known = np.flatnonzero((outcome >= 0) & (self.first >= 0))
        outcome = outcome.copy()
        outcome[self.first[known]] = outcome[known]
        return outcome


def model_column(source: Column, name: str, rows: Array) -> Column:
    """A model's cells beside its cases. `rows` holds the row that each comes from, or −1."""
    return replace(source, name=name, data=source.data.take(pa.array(rows, mask=rows < 0)))


def other_models_rows(column: Column, model: str) -> Array:
    parts = parts_of(column)
    return (parts.codes >= 0) & (parts.codes != _place(parts, model, column))


def _place(parts: Classes, model: str, column: Column) -> int:
    place = parts.labels.index(model) if model in parts.labels else parts.find(model)
    if place is None:
        raise InputError(
            msg(
                "No row in use has the model {model} in {column}, which holds {values}.",
                model=quoted(model),
                column=quoted(column.name),
                values=listing(parts.labels),
            ),
            asks="score",
        )
    return place


def _different_outcomes(column: Column, roles: Roles, line: int) -> UnsureError:
    reason = msg(
        "The parts of {column} give one {id} different outcomes, as on line {line:,}, so they are "
        "different tasks and not models of one. Keep one of them with a filter.",
        column=quoted(column.name),
        id=quoted(roles.id),
        line=line,
    )
    return UnsureError(Doubt("rows", reason, tuple(one_part_each(column)), column.name), "where")


def _finding(column: Column, parts: Classes, *, is_apart: bool) -> Finding:
    found = plural(
        "The rows hold {n:,} model, named in {column}: {models}.",
        "The rows hold {n:,} models, named in {column}: {models}. Each is judged on its own rows.",
        len(parts.labels),
        column=quoted(column.name),
        models=listing(parts.labels, 6),
    )
    apart = msg("They share no id or order of outcomes, so they cannot be compared case by case.")
    return Finding("models_in_rows", together([found, apart if is_apart else ""]), column.name)
