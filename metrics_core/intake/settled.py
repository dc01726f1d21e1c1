"""A table read by settled roles, guessing nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metrics_core.base import Finding, msg, quoted
from metrics_core.intake.account import FILTERED, OTHER_MODEL, STRAY, TRAINING, OwnRows, Predictions
from metrics_core.intake.conditions import Condition
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.infer.score_forms import code_findings, score_values
from metrics_core.intake.rows import Selection, row_findings
from metrics_core.intake.stack import Stack, model_column, other_models_rows
from metrics_core.intake.table.numbers import Numbers
from metrics_core.intake.table.table import CASE_COUNT, Table
from metrics_core.intake.values import outcomes, sizes
from metrics_core.numeric import Array, checked_event_rate
from metrics_core.sweep import UNKNOWN, Dataset, Model


def with_roles(
    table: Table, roles: Roles, findings: Sequence[Finding] = (), *, later: bool = False
) -> Predictions:
    """Read a table by settled roles. Without a label every outcome is unknown.

    With `later`, the table is not the one that the roles were settled on, and every score in it
    counts. A filter on the outcome then makes it unknown and keeps the row, and a filter or a
    model column that the table lacks is dropped.
    """
    notes, unread = list(findings), roles.outcome_filters if later else ()
    if later:
        for condition in roles.where:
            if not table.find(condition.column) and condition not in unread:
                message = msg(
                    "There is no column {column}, so the filter {condition} was not applied.",
                    column=quoted(condition.column),
                    condition=quoted(condition),
                )
                notes.append(Finding("filter_unmatched", message, condition.column))
        where = tuple(c for c in roles.where if table.find(c.column) and c not in unread)
        is_stacked = roles.model_column and table.find(roles.model_column)
        roles = replace(roles, where=where, model_column=roles.model_column if is_stacked else "")
    return read_selection(Selection.of(table, roles), roles, notes, unread, later=later)


def read_selection(
    rows: Selection,
    roles: Roles,
    notes: list[Finding],
    readable: Sequence[Condition] = (),
    *,
    later: bool = False,
) -> Predictions:
    """An outcome is unknown unless it meets the conditions in `readable`."""
    if roles.prevalence is not None:
        checked_event_rate(roles.prevalence)
    part = rows.part
    known = [c.rows(part.column(c.column)) for c in readable if part.find(c.column)]
    outcome = outcomes(part, roles, ~np.logical_and.reduce(known) if known else None)
    stack = None
    if roles.model_column and all(score.model is not None for score in roles.scores):
        stack = Stack.of(part, roles, outcome, rows.held_out[rows.kept])
        outcome = stack.outcomes(outcome)
        notes.append(stack.finding)
    numbers = {score.column: _scores(part, score, stack) for score in roles.scores}
    sources = {s.columns[0] if stack else s.column_in(part): s for s in roles.scores}
    for name, score in sources.items():
        notes += code_findings(score, part.column(name), later=later)
    scored = np.logical_or.reduce([~np.isnan(read.values) for read in numbers.values()])
    count, weight, amount = (
        None if (one := sizes(part, name, what, scored, notes)) is None else rows.spread(one, 0)
        for name, what in (
            (roles.count, "count"),
            (roles.weight, "weight"),
            (roles.amount, "amount"),
        )
    )
    if roles.count == CASE_COUNT:
        message = msg(
            "This file holds counts by rounded-down score. Counts are exact at cutoffs on that "
            "grid. AUC, average precision and calibration are close but not exact, and there are "
            "no single cases to list."
        )
        notes.append(Finding("aggregated", message))
    models = {
        s.column: Model(
            rows.spread(numbers[s.column].values, np.nan), s.direction, s.form == "class"
        )
        for s in roles.scores
    }
    data = Dataset(rows.spread(outcome, UNKNOWN), models, count, weight, amount, roles.prevalence)
    excluded = [(FILTERED, rows.filtered), (TRAINING, rows.training), (STRAY, rows.strays)]
    excluded = [(reason, mask) for reason, mask in excluded if mask.any()]
    if stack:
        excluded.append((OTHER_MODEL, rows.spread(stack.folded, False)))
    if any(mask.any() for _, mask in excluded):
        data = data.within(~np.logical_or.reduce([mask for _, mask in excluded]))
    return Predictions(
        _with_models(rows, roles, stack) if stack else rows.table,
        roles,
        data.within(~rows.held_out) if roles.prove_on else data,
        (*notes, *row_findings(rows, roles)),
        {name: rows.spread(read.unreadable, False) for name, read in numbers.items()},
        data.within(rows.held_out) if roles.prove_on else None,
        excluded=tuple(excluded),
        stacked={s.column: _own_rows(rows, roles, stack, s) for s in roles.scores} if stack else {},
    )


def _scores(table: Table, score: Score, stack: Stack | None) -> Numbers:
    own = score.columns[0] if stack else score.column_in(table)
    columns = {name: table.column(name, "score") for name in (own, *score.columns[1:])}
    read = score_values(replace(score, column=own), columns)
    if stack is None:
        return read
    return Numbers(
        stack.moved(score.column, read.values, np.nan),
        stack.moved(score.column, read.unreadable, False),
    )


def _with_models(rows: Selection, roles: Roles, stack: Stack) -> Table:
    """The table with a column for each model, so that a case's row shows all its scores."""
    table, places = rows.table, np.flatnonzero(rows.kept)

    def source_rows(score: Score) -> Array:
        return rows.spread(stack.moved(score.column, places, -1), -1)

    added = {
        s.column: model_column(table.column(s.columns[0]), s.column, source_rows(s))
        for s in roles.scores
    }
    return replace(table, columns=table.columns | added)


def _own_rows(rows: Selection, roles: Roles, stack: Stack, score: Score) -> OwnRows:
    kept, own = np.flatnonzero(rows.kept), stack.rows[score.column]
    places = np.arange(len(rows.table), dtype=np.int32)
    places[kept[own]], places[kept[stack.first[own]]] = kept[stack.first[own]], kept[own]
    others = other_models_rows(rows.table.column(str(roles.model_column)), str(score.model))
    return OwnRows(places, others, tuple(row_findings(rows, roles, ~others)))
