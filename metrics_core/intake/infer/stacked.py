"""Models stacked in rows: pairing the rows of each case, and guessing whether a file is so."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from metrics_core.base import (
    Candidate,
    Clue,
    Doubt,
    Evidence,
    Finding,
    InputError,
    Objection,
    cached_property,
    listing,
    msg,
    no_guess,
    plural,
    quoted,
    together,
    weigh,
)
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import Classes
from metrics_core.intake.table.column import MAX_CLASSES, Column, classes_of
from metrics_core.intake.table.conditions import Condition
from metrics_core.intake.table.limits import MAX_MODELS
from metrics_core.intake.table.numbers import number
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array

Kind = Literal["same", "tasks", "unsure"]
"""Whether a column's parts hold the same cases, the same ids with other outcomes, or may."""

_HEAD = 5000
_FEWEST = 10
"""Rows in each part, for anything but a name to be believed."""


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
        """Pair the rows by id, or else by order, and never across the mask `held_out`."""
        column = table.column(str(roles.model_column), "model_column")
        parts = column.levels
        places = {s.column: _place(parts, str(s.model), column) for s in roles.scores}
        in_use = np.flatnonzero(np.isin(parts.codes, [*places.values()]))
        codes, known = parts.codes[in_use], outcome[in_use]
        side = held_out[in_use].astype(np.int64)
        own = paired = np.arange(len(in_use))
        if roles.id:
            paired = _first_rows(codes, 2 * _id_codes(table.column(roles.id))[in_use] + side)
            if (wrong := _disagreements(paired, known)).any():
                raise _different_outcomes(column, roles, int(table.lines[in_use[wrong][0]]))
        if np.array_equal(paired, own):
            by_place = _first_rows(codes, side)
            is_even = len({parts.rows[place] for place in places.values()}) == 1
            paired = by_place if is_even and not _disagreements(by_place, known).any() else own
        first = np.where(parts.codes < 0, np.arange(len(table)), -1)
        first[in_use] = in_use[paired]
        rows = {name: np.flatnonzero(parts.codes == place) for name, place in places.items()}
        is_apart = len(set(places.values())) > 1 and np.array_equal(paired, own)
        return cls(rows, first, _finding(column, parts, is_apart=is_apart))

    @property
    def folded(self) -> Array:
        """A mask of the rows that do not count, being no case's first row."""
        return self.first != np.arange(len(self.first))

    def moved(self, model: str, values: Array, fill: float) -> Array:
        """A model's values at the first row of each case, with `fill` on all other rows."""
        moved = np.full(len(values), fill, dtype=values.dtype)
        moved[self.first[self.rows[model]]] = values[self.rows[model]]
        return moved

    def outcomes(self, outcome: Array) -> Array:
        """The outcomes, with one that is known on any row of a case copied to its first row."""
        known = np.flatnonzero((outcome >= 0) & (self.first >= 0))
        outcome = outcome.copy()
        outcome[self.first[known]] = outcome[known]
        return outcome


def other_models_rows(column: Column, model: str) -> Array:
    """A mask of the rows where `column` names a model other than this one."""
    parts = column.levels
    return (parts.codes >= 0) & (parts.codes != _place(parts, model, column))


def one_part_each(column: Column) -> list[Candidate]:
    """For each value of a column, an answer that keeps only its rows."""
    return [
        Candidate(
            msg("Only {value}", value=quoted(value)),
            {"where": (Condition(column.name, "=", (value,)),)},
            column=column.name,
        )
        for value in column.levels.labels[:MAX_MODELS]
    ]


def _id_codes(column: Column) -> Array:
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


def _first_rows(parts: Array, keys: Array) -> Array:
    """For each row, the first row of its case. A key's nth row in each part is the same case.

    >>> _first_rows(np.array([0, 0, 1, 1]), np.array([7, 8, 8, 7]))
    array([0, 1, 1, 0])
    """
    in_part = (parts.astype(np.int64) + 1) * (int(keys.max()) + 1) + keys
    if not np.diff(np.sort(in_part)).all():
        turn = pd.Series(in_part).groupby(in_part, sort=False).cumcount().to_numpy()
        keys, _ = pd.factorize(keys * (int(turn.max()) + 1) + turn)
    first = np.full(keys.max() + 1, len(keys))
    np.minimum.at(first, keys, np.arange(len(keys)))
    return first[keys]


def _disagreements(first: Array, outcome: Array) -> Array:
    """The rows whose known outcome is not the first that is known of their case."""
    known = np.flatnonzero(outcome >= 0)
    earliest = np.full(len(outcome), len(outcome) - 1)
    np.minimum.at(earliest, first[known], known)
    return (outcome >= 0) & (outcome != outcome[earliest[first]])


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


def _different_outcomes(column: Column, roles: Roles, line: int) -> InputError:
    reason = msg(
        "The parts of {column} give one {id} different outcomes, as on line {line:,}, so they are "
        "different tasks and not models of one. Keep one of them with a filter.",
        column=quoted(column.name),
        id=quoted(roles.id),
        line=line,
    )
    return no_guess("models", reason, one_part_each(column))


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


@dataclass(frozen=True, eq=False)
class _Search:
    """The search of a table for a column whose values part its rows into models."""

    table: Table
    roles: Roles

    @cached_property
    def outcome(self) -> Array:
        return classes_of(self.table.column(str(self.roles.label))).codes

    @cached_property
    def columns(self) -> list[Column]:
        """Those that could name the parts, likeliest first. Only a sample of each is looked at."""
        roles = self.roles
        taken = {roles.label, roles.id, roles.split, roles.weight, roles.count, roles.amount}
        taken |= {name for score in roles.scores for name in score.columns}
        taken |= {condition.column for condition in roles.prove_on or ()}
        found = [
            column
            for column in self.table.columns.values()
            if column.name not in taken
            and 1 < column.distinct_in_sample <= min(MAX_CLASSES, len(self.table) / 2)
            and (_is_named(column) or _is_even(column))
        ]
        return sorted(found, key=lambda c: (c.name not in names.MODEL, c.is_numeric))

    @cached_property
    def key(self) -> Column | None:
        """The id, if it repeats. Stacking hides an id that is known only by being unique."""
        if self.roles.id:
            ids = self.table.column(self.roles.id)
            some = ids.data.take([0, len(ids.data) // 3, len(ids.data) // 2]).unique()
            if len(ids.data) > _HEAD and pc.sum(pc.is_in(ids.data, some)).as_py() <= len(some):
                return None
            if np.count_nonzero(np.bincount(_id_codes(ids))) < 0.9 * len(ids.data):
                return ids
        if len(self.table) > 20 * _HEAD and not any(map(_is_named, self.columns)):
            return None
        return next((c for c in self.table.columns.values() if self._could_be_key(c)), None)

    def _could_be_key(self, column: Column) -> bool:
        if column.distinct_in_sample < _FEWEST or column.is_numeric or column.vector_length:
            return False
        times = np.bincount(_id_codes(column))
        times = times[times > 0]
        return bool(times[0] > 1 and (times == times[0]).all() and len(times) > times[0])

    def kind(self, column: Column) -> Kind | None:
        """What the parts of a column hold, or None if it is an ordinary column."""
        if self.key and self.key is not column and (kind := self._by_id(column, self.key)):
            return kind
        is_named = _is_named(column)
        if column.name in names.FOLD or not (is_named or self._starts_alike(column)):
            return None
        parts = column.levels
        in_blocks = np.count_nonzero(np.diff(parts.codes)) < 4 * len(parts.labels)
        if (shared := _same_order(parts.codes, self.outcome)) is not None:
            is_chance = len(shared) < _FEWEST or _is_regular(shared)
            if column.name in names.MODEL or not (is_chance or self._has_own_ids):
                return "unsure" if column.name in names.TASK else "same"
            if not is_chance:
                return "unsure"
        is_task = names.is_only(column.name, names.TASK, names.NAME)
        return "unsure" if is_named and (in_blocks or is_task) else None

    @property
    def _has_own_ids(self) -> bool:
        """Each row has an id that is more than its place in the file."""
        return bool(self.roles.id) and not _is_counter(self.table.column(str(self.roles.id)))

    def _by_id(self, column: Column, key: Column) -> Kind | None:
        parts, ids = column.levels, _id_codes(key)
        first = _first_rows(parts.codes, ids)
        # Parts that hold the same cases leave about as many cases as the largest has rows.
        cases, largest = np.count_nonzero(first == np.arange(len(first))), max(parts.rows)
        is_named = _is_named(column)
        if cases - largest > (0.5 if is_named else 0.1) * (len(first) - largest):
            return None
        if not is_named and min(parts.rows) < _FEWEST:
            return None
        if not _disagreements(first, self.outcome).any():
            return "unsure" if column.name in names.TASK else "same"
        # An account seen month after month, a counter that starts again and a branch are ordinary.
        is_ordinary = _is_occasion(column) or _is_counter(key) or key.name in names.GROUPING
        return None if is_ordinary and not is_named else "tasks"

    def _starts_alike(self, column: Column) -> bool:
        """Whether the first rows leave room for the parts to have one order of outcomes."""
        if len(self.table) <= _HEAD:
            return True
        codes = Column("", column.data[:_HEAD]).levels.codes
        runs = [self.outcome[:_HEAD][codes == code] for code in range(min(codes.max() + 1, 2))]
        shortest = min(map(len, runs), default=0)
        return all(np.array_equal(run[:shortest], runs[0][:shortest]) for run in runs)


def _is_named(column: Column) -> bool:
    return any(names.is_only(column.name, kind, names.NAME) for kind in (names.MODEL, names.TASK))


def _is_occasion(column: Column) -> bool:
    """A month, a visit or a repeat, by its name or its values."""
    kinds = (names.PERIOD, names.OCCASION, names.FOLD)
    values = column.examples
    is_spelled_out = all(any(value in kind for kind in (*kinds, names.MONTH)) for value in values)
    return column.is_date or is_spelled_out or any(column.name in kind for kind in kinds)


def _is_counter(column: Column) -> bool:
    return column.unnamed or column.name in names.COUNTER


def _is_even(column: Column) -> bool:
    """Whether each value is about as common as the others, give or take the sample's noise."""
    counts = column.sample.text.value_counts().field("counts").to_numpy()
    mean = counts.mean()
    noise = 0 if column.sample is column else 4 * np.sqrt(mean)
    return bool(np.abs(counts - mean).max() <= 0.1 * mean + noise)


def _same_order(parts: Array, outcome: Array) -> Array | None:
    """The outcomes that every part holds in the same order, if they all do."""
    sizes = np.bincount(parts + 1)
    if sizes[0] or np.ptp(sizes[1:]):
        return None
    each = outcome[np.argsort(parts, kind="stable")].reshape(len(sizes) - 1, -1)
    return each[0] if (each == each[0]).all() else None


def _is_regular(outcomes: Array) -> bool:
    """Sorted or repeating outcomes match by design, as in balanced groups."""
    periods = range(1, min(50, len(outcomes) // 2) + 1)
    repeats = any(np.array_equal(outcomes[n:], outcomes[:-n]) for n in periods)
    return repeats or int(np.count_nonzero(np.diff(outcomes))) < 4


def guess_stack(table: Table, roles: Roles) -> tuple[Roles, list[Finding]]:
    """The roles with `model_column`, a score for each model and any id that stacking reveals.

    With them comes at most one doubt, about a column whose parts may or may not be models.
    """
    if roles.model_column == "":
        return roles, []
    search = _Search(table, roles)
    given = table.column(roles.model_column, "model_column") if roles.model_column else None
    kinds = {c: kind for c in search.columns if c is not given and (kind := search.kind(c))}
    weighed = {column: _models_or_one(column, kind) for column, kind in kinds.items()}
    models = [column for column, (best, _) in weighed.items() if best.change["model_column"]]
    chosen = given or next(iter(models), None)
    scores = _scores_by_model(table, chosen, roles.scores) if chosen else roles.scores
    doubts: list[Finding] = []
    for column, (_, own) in weighed.items():
        if chosen is None or column is chosen:
            doubts += own
        elif (own or column in models) and not _follows(column, chosen):
            doubts.append(_runs_in_doubt(column, chosen, scores))
    if chosen and search.key:
        roles = replace(roles, id=search.key.name)
    return replace(roles, model_column=chosen.name if chosen else "", scores=scores), doubts[:1]


def _models_or_one(column: Column, kind: Kind) -> tuple[Candidate, list[Finding]]:
    """Parts that hold the same cases are models, or else one model's months, visits or frames."""
    name, values = column.name, column.levels.labels
    blanks = {"column": quoted(name), "values": listing(values, 6)}
    is_named = any(name in kind for kind in (names.MODEL, names.SETTING))
    is_series = len({re.sub(r"\d+", "", value) for value in values}) == 1
    same = kind == "same"
    clues = [
        Clue(same, 1),
        Clue(same and (is_named or any(value in names.SCORE for value in values)), 5),
        Clue(same and not is_series, 1.5),
        Clue(same and column.is_numeric and not column.is_whole, 0.5),
    ]
    why = msg("{column} may name different models, runs or tasks ({values}).", **blanks)
    if same:
        why = msg(
            "Each {column} ({values}) holds the same cases. These may be models, or one model’s "
            "repeated scores.",
            **blanks,
        )
    elif kind == "tasks":
        why = msg(
            "The same ids have different outcomes for each {column} ({values}), so these look like "
            "different tasks.",
            **blanks,
        )
    models = Candidate(
        msg("A model for each {column}", column=quoted(name)), {"model_column": name}, clues, name
    )
    pooled: Evidence = [Clue(True, 1), Clue(_is_occasion(column), 3), Objection(not same, why)]
    one = Candidate(msg("One model on every row"), {"model_column": ""}, pooled, name)
    others = [*[models] * (kind == "unsure"), *one_part_each(column)]
    return weigh("models", [one, *[models] * same], why=why, others=others)


def _runs_in_doubt(column: Column, models: Column, scores: tuple[Score, ...]) -> Doubt:
    """The doubt about a second column that parts the rows of each model."""
    why = msg(
        "{column} may name different models, runs or tasks ({values}).",
        column=quoted(column.name),
        values=listing(column.levels.labels, 6),
    )
    # Models that are named one by one leave nothing about their rows to be guessed again.
    change = {"model_column": models.name, "scores": scores}
    title = msg("Every {column} together", column=quoted(column.name))
    pooled = Candidate(title, change, column=column.name, options={"yes": True})
    return Doubt.of("models", why, [pooled, *one_part_each(column)])


def _follows(column: Column, chosen: Column) -> bool:
    """Whether a column has one value for each model, as its settings do."""
    models, own = chosen.levels, column.levels.codes
    pairs = (models.codes.astype(np.int64) + 1) * (own.max() + 2) + own + 1
    return len(np.unique(pairs)) <= len(models.labels) + 1


def _scores_by_model(table: Table, column: Column, scores: tuple[Score, ...]) -> tuple[Score, ...]:
    """Each score once for each model, in the order of the file."""

    def name(value: str, score: Score) -> str:
        own = value if number(value) is None and not table.find(value) else f"{column.name}={value}"
        return f"{score.column} ({own})" if len(scores) > 1 else own

    return tuple(
        replace(score, column=name(value, score), source=score.column, model=value)
        for value in column.levels.labels
        for score in scores
    )


def check_stack(column: Column, models: int) -> None:
    """Raise `InputError` if a column of model names makes no models, or too many."""
    if not models:
        message = msg("{column} is blank, so it names no models.", column=quoted(column.name))
        raise InputError(message, asks="model_column")
    if models > MAX_MODELS:
        reason = msg(
            "{column} makes {n:,} models, and the limit is {most}. Keep some with a filter.",
            column=quoted(column.name),
            n=models,
            most=MAX_MODELS,
        )
        raise no_guess("models", reason, one_part_each(column))
