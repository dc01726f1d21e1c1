"""Whether the rows are several models, or several tasks, one after another."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from metrics_core.base import InputError, cached_property, listing, msg, quoted
from metrics_core.intake.infer.doubt import Candidate, Doubt, UnsureError
from metrics_core.intake.infer.evidence import classes_of
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.stack import disagreements, first_rows, id_codes, one_part_each, parts_of
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import MAX_CLASSES
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.limits import MAX_MODELS
from metrics_core.intake.table.numbers import number
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array

Kind = Literal["models", "tasks", "unsure"]

_HEAD = 5000
_FEWEST = 10
"""Rows in each part, for anything but a name to be believed."""


@dataclass(frozen=True, eq=False)
class _Search:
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
            if np.count_nonzero(np.bincount(id_codes(ids))) < 0.9 * len(ids.data):
                return ids
        if len(self.table) > 20 * _HEAD and not any(map(_is_named, self.columns)):
            return None
        return next((c for c in self.table.columns.values() if self._could_be_key(c)), None)

    def _could_be_key(self, column: Column) -> bool:
        if column.distinct_in_sample < _FEWEST or column.is_numeric or column.vector_length:
            return False
        times = np.bincount(id_codes(column))
        times = times[times > 0]
        return bool(times[0] > 1 and (times == times[0]).all() and len(times) > times[0])

    def kind(self, column: Column) -> Kind | None:
        if self.key and self.key is not column and (kind := self._by_id(column, self.key)):
            return kind
        is_named = _is_named(column)
        if column.name in names.FOLD or not (is_named or self._starts_alike(column)):
            return None
        parts = parts_of(column)
        in_blocks = np.count_nonzero(np.diff(parts.codes)) < 4 * len(parts.labels)
        if (shared := _same_order(parts.codes, self.outcome)) is not None:
            is_chance = len(shared) < _FEWEST or _is_regular(shared)
            if column.name in names.MODEL or not (is_chance or self._has_own_ids):
                return "unsure" if column.name in names.TASK else "models"
            if not is_chance:
                return "unsure"
        is_task = names.is_only(column.name, names.TASK, names.NAME)
        return "unsure" if is_named and (in_blocks or is_task) else None

    @property
    def _has_own_ids(self) -> bool:
        """Each row has an id that is more than its place in the file."""
        return bool(self.roles.id) and not _is_counter(self.table.column(str(self.roles.id)))

    def _by_id(self, column: Column, key: Column) -> Kind | None:
        parts, ids = parts_of(column), id_codes(key)
        first = first_rows(parts.codes, ids)
        # Parts that hold the same cases leave about as many cases as the largest has rows.
        cases, largest = np.count_nonzero(first == np.arange(len(first))), max(parts.rows)
        is_named = _is_named(column)
        if cases - largest > (0.5 if is_named else 0.1) * (len(first) - largest):
            return None
        if not is_named and min(parts.rows) < _FEWEST:
            return None
        if not disagreements(first, self.outcome).any():
            return "unsure" if column.is_date or column.name in names.TASK else "models"
        # An account seen month after month, and a counter that starts again, are both ordinary.
        is_time = column.is_date or column.name in names.PERIOD
        is_ordinary = is_time or column.name in names.FOLD or _is_counter(key)
        return None if is_ordinary and not is_named else "tasks"

    def _starts_alike(self, column: Column) -> bool:
        """Whether the first rows leave room for the parts to have one order of outcomes."""
        if len(self.table) <= _HEAD:
            return True
        codes = parts_of(Column("", column.data[:_HEAD])).codes
        runs = [self.outcome[:_HEAD][codes == code] for code in range(min(codes.max() + 1, 2))]
        shortest = min(map(len, runs), default=0)
        return all(np.array_equal(run[:shortest], runs[0][:shortest]) for run in runs)


def _is_named(column: Column) -> bool:
    return any(names.is_only(column.name, kind, names.NAME) for kind in (names.MODEL, names.TASK))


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


def guess_stack(table: Table, roles: Roles) -> tuple[Roles, list[Doubt]]:
    """Settle `model_column` and its models' scores, and the id if only the stacking reveals it."""
    if roles.model_column == "":
        return roles, []
    search = _Search(table, roles)
    given = table.column(roles.model_column, "model_column") if roles.model_column else None
    kinds = {c: kind for c in search.columns if c is not given and (kind := search.kind(c))}
    chosen = given or next((column for column, kind in kinds.items() if kind == "models"), None)
    scores = _stacked(table, chosen, roles.scores) if chosen else roles.scores
    doubts = [
        _doubt(column, kind, chosen, scores)
        for column, kind in kinds.items()
        if not chosen or not _follows(column, chosen)
    ]
    if chosen and search.key:
        roles = replace(roles, id=search.key.name)
    return replace(roles, model_column=chosen.name if chosen else "", scores=scores), doubts[:1]


def _follows(column: Column, chosen: Column) -> bool:
    """Whether a column has one value for each model, as its settings do."""
    models, own = parts_of(chosen), parts_of(column).codes
    pairs = (models.codes.astype(np.int64) + 1) * (own.max() + 2) + own + 1
    return len(np.unique(pairs)) <= len(models.labels) + 1


def _doubt(column: Column, kind: Kind, models: Column | None, scores: tuple[Score, ...]) -> Doubt:
    blanks = {"column": quoted(column.name), "values": listing(parts_of(column).labels, 6)}
    candidates = one_part_each(column)
    if kind == "tasks":
        reason = msg(
            "The same ids have different outcomes for each {column} ({values}), so these look like "
            "different tasks. They were pooled: keep one with a filter.",
            **blanks,
        )
    else:
        reason = msg(
            "{column} may name different models, runs or tasks ({values}). They were pooled: keep "
            "one with a filter, or name the column of models.",
            **blanks,
        )
    if kind != "tasks" and not models:
        as_models = {"model_column": column.name}
        candidates.insert(0, Candidate(msg("Compare them as models"), as_models, column.name))
    # Models that are named one by one are settled, and so is everything about their rows.
    change = {"model_column": models.name, "scores": scores} if models else {"model_column": ""}
    return Doubt("rows", reason, (*candidates, Candidate(msg("Pool them"), change)), column.name)


def _stacked(table: Table, column: Column, scores: tuple[Score, ...]) -> tuple[Score, ...]:
    """Each score once for each model, in the order of the file."""

    def name(value: str, score: Score) -> str:
        own = value if number(value) is None and not table.find(value) else f"{column.name}={value}"
        return f"{score.column} ({own})" if len(scores) > 1 else own

    return tuple(
        replace(score, column=name(value, score), source=score.column, model=value)
        for value in parts_of(column).labels
        for score in scores
    )


def check_stack(column: Column, models: int) -> None:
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
        doubt = Doubt("rows", reason, tuple(one_part_each(column)), column.name)
        raise UnsureError(doubt, "where")
