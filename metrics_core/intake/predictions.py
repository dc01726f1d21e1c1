"""The way in: files or a frame, read into validated predictions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from metrics_core.base import InputError, msg, quoted, together
from metrics_core.intake.account import Predictions
from metrics_core.intake.infer.doubt import Candidate, Doubt, Note, UnsureError
from metrics_core.intake.infer.guess import guess_roles
from metrics_core.intake.infer.guess_split import guess_split
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.read.files import read_table
from metrics_core.intake.read.frames import frame_table, is_frame
from metrics_core.intake.read.join import join_tables
from metrics_core.intake.rows import Selection
from metrics_core.intake.settled import read_selection
from metrics_core.intake.table.table import Reading, Source, Table

Frame = Any
"""A pandas, Polars or Arrow frame. Polars need not be installed, so it cannot be named."""


def read_predictions(
    *files: str | Path | Source | Frame,
    roles: Roles | None = None,
    reading: Reading | None = None,
    outcomes: str | Path | Source | Frame | None = None,
) -> Predictions:
    """Read one file or frame, or join several, and guess every role that is not given.

    Parameters
    ----------
    *files : path, Source, or a pandas, Polars or Arrow frame
        Several are joined side by side, by id.
    roles : Roles, optional
        The columns and rows to use. What it leaves open is guessed.
    reading : Reading, optional
        The encoding, sheet, decimal mark or date order, where the file does not show it.
    outcomes : path, Source or frame, optional
        A further file, which holds the outcome.

    Returns
    -------
    Predictions
        `data` holds the rows to choose on, and `proof` those held out, or None. Training rows are
        in neither. `roles` is what was settled, and `doubts` the guesses that were weak.

    Raises
    ------
    InputError
        If the input cannot be read, or a role has no reasonable guess.

    Examples
    --------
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
    >>> predictions.proof.sweep("pd").at(0.5).recall
    0.0
    """
    roles = roles or Roles()
    named = {f"data {n}" if len(files) > 1 else "data": f for n, f in enumerate(files, 1)}
    if outcomes is not None and not (isinstance(outcomes, str) and not outcomes):
        named["outcomes"] = outcomes
    if not named:
        raise InputError(msg("Give a file or a frame of predictions."))
    tables = [_table(file, name, reading) for name, file in named.items()]
    outcome_file = tables[-1].name if "outcomes" in named else None
    table = join_tables(tables, roles.id)
    del tables  # a join copies them
    return predictions_from(table, roles, outcome_file)


def _table(file: str | Path | Source | Frame, name: str, reading: Reading | None) -> Table:
    if is_frame(file):
        return frame_table(file, name, reading)
    return read_table(file if isinstance(file, Source) else Source.from_path(file), reading)


def read_tables(
    sources: Sequence[Source],
    reading: Reading | None,
    id_name: str | None,
    *,
    keep_rows: bool = False,
) -> Table:
    """With `keep_rows`, as for applying a rule, a line that could be a case is never set aside."""
    return join_tables([read_table(one, reading, keep_rows=keep_rows) for one in sources], id_name)


def predictions_from(table: Table, asked: Roles, outcome_file: str | None = None) -> Predictions:
    """Guess the open roles, and insist on both outcomes for every model in every part."""
    roles, notes = guess_split(table, asked)
    try:
        predictions = _read(table, roles, notes, outcome_file)
        if asked.prove_on is None and roles.prove_on and _lacking(predictions):
            predictions = _read(table, replace(roles, prove_on=()), notes, outcome_file)
        if problem := _lacking(predictions):
            raise problem
    except InputError:
        if asked.training is None and (
            only := _on_training_rows(table, roles, notes, outcome_file)
        ):
            return only
        raise
    return predictions


def _read(table: Table, asked: Roles, notes: list[Note], outcome_file: str | None) -> Predictions:
    rows = Selection.of(table, asked)
    if not (rows.kept & ~rows.held_out).any():
        raise _nothing_to_choose_on(rows)
    roles, guessed = guess_roles(rows.part, asked, outcome_file)
    notes = [*notes, *guessed]
    findings = [note.finding if isinstance(note, Doubt) else note for note in notes]
    doubts = tuple(note for note in notes if isinstance(note, Doubt))
    return replace(read_selection(rows, roles, findings), doubts=doubts)


def _on_training_rows(
    table: Table, roles: Roles, notes: list[Note], outcome_file: str | None
) -> Predictions | None:
    """The file read whole, if only its training rows have outcomes, as in a competition."""
    if not roles.training or roles.all_rows:
        return None
    whole = replace(roles, all_rows=True, prove_on=())
    with suppress(InputError):
        predictions = _read(table, whole, notes, outcome_file)
        others = Selection.of(table, replace(roles, prove_on=())).kept
        data = predictions.data
        if not _lacking(predictions) and not any(
            (data.used(m) & others).any() for m in data.models
        ):
            return predictions
    return None


def _nothing_to_choose_on(rows: Selection) -> InputError:
    if not rows.training.any():
        message = msg("Every row is held out for the proof, so none is left to choose on.")
        return InputError(message, asks="prove_on")
    reason = msg(
        "Only training rows are left to choose on, and they flatter a model. Hold out fewer rows, "
        "or use the training rows too."
    )
    use_them = Candidate(msg("Use the training rows too"), {"all_rows": True})
    return UnsureError(Doubt("rows", reason, (use_them,)), "all_rows")


def _lacking(predictions: Predictions) -> InputError | None:
    """The complaint, if the rows that choose or those that prove lack an outcome."""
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
