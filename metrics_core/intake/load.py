"""From files or a frame to `Predictions`: guess the open roles, then read the table by them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from metrics_core.base import (
    Candidate,
    Finding,
    InputError,
    UnsureError,
    check_settled,
    doubts_in,
    msg,
    no_guess,
    plural,
    quoted,
    together,
)
from metrics_core.intake.infer.guess import guess_roles
from metrics_core.intake.infer.ranking import guess_directions, pairing_doubts
from metrics_core.intake.infer.repeats import find_clusters, overlap_doubt, seen_again
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.infer.score_values import code_findings, score_values
from metrics_core.intake.infer.sizes import Size, check_sizes
from metrics_core.intake.infer.split import Selection, guess_split, row_findings, training_doubts
from metrics_core.intake.infer.stacked import Stack, other_models_rows
from metrics_core.intake.predictions import (
    FILTERED,
    OTHER_MODEL,
    STRAY,
    TRAINING,
    ModelRows,
    Predictions,
)
from metrics_core.intake.read.bands import as_cases
from metrics_core.intake.read.files import read_table
from metrics_core.intake.read.frames import frame_table, is_frame
from metrics_core.intake.read.join import FROM_FILE, IN_HOLDOUT_FILE, join_tables
from metrics_core.intake.read.twins import meant_by
from metrics_core.intake.table.column import classes_of
from metrics_core.intake.table.conditions import Condition
from metrics_core.intake.table.numbers import Numbers
from metrics_core.intake.table.table import CASE_COUNT, Reading, Source, Table
from metrics_core.numeric import Array, checked_event_rate
from metrics_core.sweep import UNKNOWN, Dataset, Model

Frame = Any
"""A pandas, Polars or Arrow frame. Polars need not be installed, so it cannot be named."""

Input = str | Path | Source | Frame


def read_predictions(
    *files: Input,
    roles: Roles | None = None,
    reading: Reading | None = None,
    outcomes: Input | None = None,
    yes: bool = False,
) -> Predictions:
    """Read one file or frame, or join several, and guess every role that is not given.

    Args:
        *files: Each a path, a `Source`, or a pandas, Polars or Arrow frame. Several are
            joined side by side, by id.
        roles: The columns and rows to use. What it leaves open is guessed.
        reading: The encoding, sheet, decimal mark or date order, where the file does not show it.
        outcomes: A further file, which holds the outcome.
        yes: Accept the guess wherever there would be a question. Each is then a finding.

    Returns:
        `data` holds the rows to choose on, and `holdout` those held out, or None. Training rows are
        in neither. `roles` has every role filled in.

    Raises:
        InputError: If the input cannot be read, or a doubt about it would change the figures.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({
    ...     "default": [1, 0, 1, 0, 0, 1, 0],
    ...     "pd": [0.9, 0.1, 0.7, 0.6, 0.2, 0.4, 0.3],
    ...     "split": ["train", "train", "valid", "valid", "valid", "test", "test"],
    ... })
    >>> predictions = read_predictions(frame)
    >>> predictions.roles.label, predictions.row_counts("pd").left_out
    ('default', {'training row': 2, 'held out for the proof': 2})
    >>> predictions.data.sweep("pd").at(0.5).precision
    0.5
    >>> predictions.holdout.sweep("pd").at(0.5).recall
    0.0
    """
    roles = roles or Roles()
    named = _named(files)
    if outcomes is not None and not (isinstance(outcomes, str) and not outcomes):
        named["outcomes"] = outcomes
    if not named:
        raise InputError(msg("Give a file or a frame of predictions."))
    table = _read_and_join(named, reading, roles.id, keep_rows=False)
    outcome_file = table.layouts[-1].file if "outcomes" in named else None
    predictions = predictions_from(table, roles, outcome_file)
    check_settled(predictions.doubts, yes=yes)
    return predictions


def _named(files: Sequence[Input]) -> dict[str, Input]:
    """By the names that frames among them go by."""
    return {f"data {n}" if len(files) > 1 else "data": f for n, f in enumerate(files, 1)}


def _read_and_join(
    named: dict[str, Input], reading: Reading | None, id_name: str | None, *, keep_rows: bool
) -> Table:
    """Files of the same name, as when each model has a folder, go by their folders too."""
    paths = {Path(file) for file in named.values() if isinstance(file, str | Path)}

    def read(name: str, file: Input) -> Table:
        if is_frame(file):
            return frame_table(file, name, reading)
        source = file if isinstance(file, Source) else Source.from_path(file)
        if isinstance(file, str | Path) and sum(path.name == source.name for path in paths) > 1:
            source = replace(source, name=f"{Path(file).absolute().parent.name}/{source.name}")
        return read_table(source, reading, keep_rows=keep_rows)

    tables = [read(name, file) for name, file in named.items()]
    return as_cases(join_tables(tables, id_name, lists=not keep_rows))


def read_tables(
    files: Sequence[Input], reading: Reading | None, id_name: str | None, *, keep_rows: bool = False
) -> Table:
    """Read each file, and join them into one table by `id_name`, which None leaves to a guess.

    With `keep_rows`, as for applying a rule, a line that could be a case is never set aside.
    """
    return _read_and_join(_named(files), reading, id_name, keep_rows=keep_rows)


def predictions_from(table: Table, asked: Roles, outcome_file: str | None = None) -> Predictions:
    """Read a table by its best guess at the roles that `asked` leaves open. Weak ones are `doubts`.

    Every model must have both outcomes, in the rows to choose on and in the holdout.
    `outcome_file` names the one among several joined files that holds the outcome.
    """
    table, asked = _scores_of_each_file(table, asked)
    roles, notes = guess_split(table, asked)

    def read(given: Roles) -> Predictions:
        rows = Selection.of(table, given)
        if not (rows.kept & ~rows.held_out).any():
            raise _nothing_to_choose_on(rows)
        filled, guessed = guess_roles(rows.part, given, outcome_file)
        return _read_rows(rows, filled, [*notes, *guessed])

    try:
        predictions = read(roles)
        if asked.prove_on is None and roles.prove_on and _missing_outcome_error(predictions):
            predictions = read(replace(roles, prove_on=()))
        if problem := _missing_outcome_error(predictions):
            raise problem
    except InputError as error:
        if asked.training is None and (only := _read_training_rows(table, roles, read)):
            return _with_last_doubts(table, only, asked)
        if isinstance(error, UnsureError):  # every question is put at once
            raise UnsureError.of([*doubts_in((*table.findings, *notes)), *error.doubts]) from None
        raise
    return _with_last_doubts(table, predictions, asked)


def _scores_of_each_file(table: Table, asked: Roles) -> tuple[Table, Roles]:
    """A score that is named as the joined files name it is a model from each of them."""
    named = [name for score in asked.scores for name in score.columns]
    meant = {name: meant_by(table, name, named) for name in named}
    table = table.with_names({each[0]: name for name, each in meant.items() if len(each) == 1})
    scores = (
        replace(score, column=name)
        for score in asked.scores
        for name in meant_by(table, score.column, named) or [score.column]
    )
    return table, replace(asked, scores=tuple(scores))


def _with_last_doubts(table: Table, predictions: Predictions, asked: Roles) -> Predictions:
    """With every score's direction, and the doubts that only the rows as read can raise."""
    predictions = predictions if asked.overlap else _with_overlap_doubt(predictions)
    roles, data = predictions.roles, predictions.data
    are_named = bool(asked.scores) or any(d.subject == "score" for d in predictions.doubts)
    scores, doubts = guess_directions(table, roles, data, are_named=are_named)
    doubts += training_doubts(predictions.findings, asked)
    in_order = (one for one in table.findings if one.code == "joined_by_position")
    if asked.id is None and any(one.column is None for one in in_order):
        doubts += pairing_doubts(table, roles, data)
    lower = (score.column for score in scores if score.direction == "lower")
    turned = {name: replace(data.models[name], direction="lower") for name in lower}
    return replace(
        predictions,
        roles=replace(roles, scores=scores),
        data=data.with_models(turned),
        holdout=predictions.holdout and predictions.holdout.with_models(turned),
        findings=(*predictions.findings, *doubts),
    )


def _with_overlap_doubt(predictions: Predictions) -> Predictions:
    """Read by the guess, if a patient or customer is among both parts."""
    data, roles = predictions.data, predictions.roles
    if not (again := seen_again(data, predictions.holdout)).any():
        return predictions
    apart, use = predictions.without_overlap(), predictions.row_use(roles.scores[0].column)
    can_drop = _missing_outcome_error(apart) is None
    people = int(data.people(again))
    doubt = overlap_doubt(str(roles.cluster), people, can_drop=can_drop, is_later=use.by_date)
    roles = roles.with_answer(doubt.guess)
    read = apart if roles.overlap == "drop" else predictions
    return replace(read, roles=roles, findings=(*read.findings, doubt))


def _read_training_rows(
    table: Table, roles: Roles, read: Callable[[Roles], Predictions]
) -> Predictions | None:
    """The file read whole, if only its training rows have outcomes, as in a competition."""
    if not roles.training or roles.all_rows:
        return None
    try:
        predictions = read(replace(roles, all_rows=True, prove_on=()))
        others = Selection.of(table, replace(roles, prove_on=())).kept
    except InputError:  # the caller's own error, about the rows it asked for, is the one to show
        return None
    data = predictions.data
    has_others = any((data.used(model) & others).any() for model in data.models)
    return None if has_others or _missing_outcome_error(predictions) else predictions


def _nothing_to_choose_on(rows: Selection) -> InputError:
    if not rows.training.any():
        message = msg("Every row is held out for the proof, so none is left to choose on.")
        return InputError(message, asks="prove_on")
    reason = msg(
        "Only training rows are left to choose on, and they flatter a model. Hold out fewer rows, "
        "or use the training rows too."
    )
    use_them = Candidate(msg("Use the training rows too"), {"all_rows": True})
    return no_guess("split", reason, [use_them])


def _missing_outcome_error(predictions: Predictions) -> InputError | None:
    """The error to raise if the rows to choose on, or the held-out rows, lack an outcome."""
    for data in filter(None, (predictions.data, predictions.holdout)):
        for model in data.models:
            outcomes = data.outcome[data.used(model)]
            if outcomes.any() and not outcomes.all():
                continue
            blanks = {"score": quoted(model), "label": quoted(predictions.roles.label)}
            if data is predictions.holdout:
                message = msg(
                    "The rows to prove on need a score in {score} and both outcomes in {label}. "
                    "Hold out more rows, or others.",
                    **blanks,
                )
                return InputError(message, asks="prove_on")
            if len(outcomes):
                found = msg(
                    "The rows that have a score in {score} have only one outcome in {label}.",
                    **blanks,
                )
            else:
                found = msg(
                    "The rows that have a score in {score} have no outcome in {label}.", **blanks
                )
            message = together([found, msg("Judging a model needs both outcomes.")])
            return InputError(message, asks="prove_on" if predictions.holdout else "score")
    return None


def read_by_roles(table: Table, roles: Roles, findings: Sequence[Finding] = ()) -> Predictions:
    """Read a later table by another's complete roles. Without a label every outcome is unknown.

    Every score in it counts. So a filter on the outcome makes that unknown and keeps the row, and
    a filter or a model column that the table lacks is dropped.
    """
    notes, unread = list(findings), roles.outcome_filters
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
    return _read_rows(Selection.of(table, roles), roles, notes, unread, later=True)


def _read_rows(
    rows: Selection,
    roles: Roles,
    notes: list[Finding],
    readable: Sequence[Condition] = (),
    *,
    later: bool = False,
) -> Predictions:
    """Read the kept rows. An outcome is unknown unless it meets the conditions in `readable`."""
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
    numbers = {score.column: _read_scores(part, score, stack) for score in roles.scores}
    sources = {s.columns[0] if stack else s.column_in(part): s for s in roles.scores}
    for name, score in sources.items():
        notes += code_findings(score, part.column(name), later=later)
    scored = np.logical_or.reduce([~np.isnan(read.values) for read in numbers.values()])

    def sizes(name: str | None, what: Size) -> Array | None:
        return rows.spread(_read_sizes(part, name, what, scored, notes), 0) if name else None

    count, weight = sizes(roles.count, "count"), sizes(roles.weight, "weight")
    amount = sizes(roles.amount, "amount")
    if roles.count == CASE_COUNT and not rows.table.edges:
        message = msg(
            "This file holds counts by rounded-down score. Counts are exact at cutoffs on that "
            "grid. AUC, average precision and calibration are close but not exact, and there are "
            "no single cases to list."
        )
        notes.append(Finding("aggregated", message))
    models = {
        s.column: Model(
            rows.spread(numbers[s.column].values, np.nan),
            s.effective_direction,
            s.form == "class",
            rows.table.edges_as(s.form),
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
    found, cluster = find_clusters(rows.table, roles, data)
    roles, data = replace(roles, cluster=found), replace(data, cluster=cluster)
    predictions = Predictions(
        rows.table,
        roles,
        data.within(~rows.held_out) if roles.prove_on else data,
        (*notes, *row_findings(rows, roles)),
        {name: rows.spread(read.unreadable, False) for name, read in numbers.items()},
        data.within(rows.held_out) if roles.prove_on else None,
        excluded=tuple(excluded),
    )
    if stack:
        predictions = _with_stack(predictions, rows, stack)
    return predictions.without_overlap() if roles.overlap == "drop" else predictions


def _read_scores(table: Table, score: Score, stack: Stack | None) -> Numbers:
    own = score.columns[0] if stack else score.column_in(table)
    columns = {name: table.column(name, "score") for name in (own, *score.columns[1:])}
    read = score_values(replace(score, column=own), columns)
    if stack is None:
        return read
    return Numbers(
        stack.moved(score.column, read.values, np.nan),
        stack.moved(score.column, read.unreadable, False),
    )


def _with_stack(predictions: Predictions, rows: Selection, stack: Stack) -> Predictions:
    """With each model's own rows, and a column for each, so that a case shows all its scores."""
    table, roles, kept = rows.table, predictions.roles, np.flatnonzero(rows.kept)
    columns, stacked = dict(table.columns), {}
    for score in roles.scores:
        name = score.column
        own, first = kept[stack.rows[name]], kept[stack.first[stack.rows[name]]]
        sources = np.full(len(table), -1)
        sources[first] = own
        columns[name] = replace(
            table.column(score.columns[0]).take(sources), name=name, header=name
        )
        places = np.arange(len(table), dtype=np.int32)
        places[own], places[first] = first, own
        others = other_models_rows(table.column(str(roles.model_column)), str(score.model))
        stacked[name] = ModelRows(places, others, tuple(row_findings(rows, roles, ~others)))
    return replace(predictions, table=replace(table, columns=columns), stacked=stacked)


def outcomes(table: Table, roles: Roles, unknown: Array | None = None) -> Array:
    """Each row's outcome as 1, 0 or `UNKNOWN`. The mask `unknown` marks rows not to be read."""
    if not roles.label:
        return np.full(len(table), UNKNOWN, dtype=np.int8)
    classes = classes_of(table.column(roles.label, "label"))
    positive = classes.rows_with(str(roles.positive))
    unknown = classes.codes < 0 if unknown is None else unknown | (classes.codes < 0)
    if (
        roles.negative is not None
        and not (positive | classes.rows_of(roles.negative) | unknown).all()
    ):
        raise InputError(
            msg(
                "{column} should hold {positive} or {negative}, or be blank, but it holds {found}.",
                column=quoted(roles.label),
                positive=quoted(roles.positive),
                negative=quoted(roles.negative),
                found=classes.listed_by_size(),
            )
        )
    return np.where(unknown, np.int8(UNKNOWN), positive)


def _read_sizes(table: Table, name: str, what: Size, needed: Array, notes: list[Finding]) -> Array:
    """A column of counts, weights or amounts, checked on the rows that have a score."""
    column = table.column(name)
    values = np.where(needed, column.numbers.values.astype(np.float64, copy=False), 0)
    gaps = np.isnan(values) & ~column.numbers.unreadable
    if what == "amount" and gaps.any() and (known := values[needed & ~np.isnan(values)]).size:
        values[gaps] = known.mean()
        message = plural(
            "{column} is blank on {n:,} of the rows. For money, it counts as the average amount, "
            "{average:,.0f}.",
            "{column} is blank on {n:,} of the rows. For money, they count as the average amount, "
            "{average:,.0f}.",
            int(gaps.sum()),
            column=quoted(name),
            average=known.mean(),
        )
        notes.append(Finding("amounts_missing", message, name))
    if FROM_FILE in table.columns and what != "amount":
        held_out = IN_HOLDOUT_FILE.rows(table.columns[FROM_FILE]) & needed
        if held_out.any() and gaps[held_out].all():
            message = msg(
                "{file} has nothing in {column}. To prove on it, give it that column too.",
                file=quoted(table.layouts[-1].file),
                column=quoted(name),
            )
            raise InputError(message)
    check_sizes(column, values, what, table.lines)
    return values
