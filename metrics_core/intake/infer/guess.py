"""Guess every column's role that the user left open, on the rows in use."""

from dataclasses import replace

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg, quoted
from metrics_core.intake.infer.outcome import choose_positive, guess_outcome, predicted_classes
from metrics_core.intake.infer.roles import Note, Roles, Score
from metrics_core.intake.infer.score_forms import ScoreReader
from metrics_core.intake.infer.score_values import with_codes
from metrics_core.intake.infer.scores import (
    direction_doubts,
    guess_scores,
    likeliest,
    score_candidates,
)
from metrics_core.intake.infer.stacked import check_stack, guess_stack
from metrics_core.intake.read.join import id_columns
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.dates import DATE_NAMES
from metrics_core.intake.table.limits import check_models
from metrics_core.intake.table.table import CASE_COUNT, Table

_MOST_GROUPS = 30


def guess_roles(
    table: Table, asked: Roles, outcome_file: str | None = None
) -> tuple[Roles, list[Note]]:
    """The roles with all that `asked` left open filled in, and notes on the guesses.

    `outcome_file` names the one among several joined files that holds the outcome. A score that was
    asked for may be a column, or one of the models stacked in a column.
    """
    check_models(len(asked.scores))
    by_name = [s for s in asked.scores if not s.source and not table.find(s.column)]
    sources = {
        s.source: replace(s, column=s.source, source=None, model=None)
        for s in asked.scores
        if s.source
    }
    own = [score for score in asked.scores if not score.source]
    try:
        columns = replace(asked, scores=() if by_name else (*own, *sources.values()))
        roles, notes = _guess_columns(table, columns, outcome_file)
    except InputError:
        for score in by_name:
            table.column(score.column, "score")
        raise
    if sources and not own and asked.model_column and all(s.form for s in asked.scores):
        name = table.column(asked.model_column, "model_column").name
        codes = {source: one.codes for source, one in zip(sources, roles.scores, strict=True)}
        scores = tuple(replace(s, codes=codes[s.columns[0]]) for s in asked.scores)
        return replace(roles, scores=scores, model_column=name), notes
    roles, doubts = guess_stack(table, roles)
    if by_name or sources:
        scores = tuple(one for score in asked.scores for one in _meant(table, score, roles))
        roles, notes = replace(roles, scores=scores), [n for n in notes if not _is_on_scores(n)]
    if roles.model_column:
        check_stack(table.column(roles.model_column), len(roles.scores))
        segments = tuple(name for name in roles.segments or () if name != roles.model_column)
        roles = replace(roles, segments=segments)
    return roles, [*doubts, *notes]


def _meant(table: Table, wanted: Score, roles: Roles) -> list[Score]:
    """The scores in `roles` that go by a model's name, or that come from a column of that name."""
    name = names.plain(wanted.column)
    found = [s for s in roles.scores if name in map(names.plain, (s.column, s.model or s.column))]
    column = wanted.source or wanted.column
    if not found and not (wanted.source and roles.model_column):
        found = [s for s in roles.scores if names.plain(s.columns[0]) == names.plain(column)]
    if not found and roles.model_column:
        message = msg(
            "There is no model {name} in the rows in use. The models are {models}.",
            name=quoted(wanted.column),
            models=listing(score.column for score in roles.scores),
        )
        raise InputError(message, asks="score")
    table.column(found[0].columns[0] if found else column, "score")
    return [replace(s, direction=wanted.direction, form=wanted.form or s.form) for s in found]


def _is_on_scores(note: Note) -> bool:
    return note.code == "score_left_out" if isinstance(note, Finding) else note.role == "score"


def _guess_columns(
    table: Table, asked: Roles, outcome_file: str | None
) -> tuple[Roles, list[Note]]:
    def named(name: str | None) -> Column | None:
        return table.column(name) if name else None

    weight, amount, id_column = named(asked.weight), named(asked.amount), named(asked.id)
    count = named(asked.count) if asked.count is not None else table.columns.get(CASE_COUNT)
    label = table.column(asked.label, "label") if asked.label else None
    date = _given_date(table, asked.date) if asked.date else None
    given = [table.column(score.column, "score") for score in asked.scores]
    _check_distinct([label, *given, weight, count])

    marks = (
        asked.split,
        asked.model_column,
        *(c.column for c in asked.prove_on or () if not c.is_ordering),
    )
    taken = [weight, count, amount, id_column, date, *(table.find(n) for n in marks if n)]
    columns = [c for c in table.columns.values() if c not in taken or c is label or c in given]
    free = [column for column in columns if column is not label]
    candidates = given or score_candidates(free)
    likely = given or likeliest(candidates)
    predicted = predicted_classes(columns, [c for c in likely if c.is_probability])
    notes: list[Note] = []
    if label is None:
        own = [column for column in free if column.file == outcome_file]
        label, notes = guess_outcome(own or free, predicted, likely, is_own_file=bool(own))
    predicted = [column for column in predicted if column is not label]

    positive, negative, doubts = choose_positive(
        label, asked.positive, [c.name for c in likely], count
    )
    reader = ScoreReader([*table.columns.values()], label, positive, predicted)
    scores, said = _scores(reader, asked, [c for c in candidates if c is not label])

    used = {name for score in scores for name in score.columns}
    spare = [c for c in free if c not in (label, *likely, *predicted) and c.name not in used]
    if asked.id is None:
        ids = (c for c in id_columns(table) if c in spare)
        id_column = next((c for c in ids if c.is_id or c.name == table.joined_on), None)
    if asked.amount is None and count is None:
        amount = next((c for c in spare if _is_amount(c)), None)
    if asked.date is None:
        date = guess_date(table, asked, [id_column, amount, label, *likely])
    spare = [column for column in spare if column not in (id_column, amount)]
    segments = asked.segments
    if segments is None:
        segments = tuple(c.name for c in spare if _is_segment(c))
    roles = replace(
        asked,
        label=label.name,
        positive=positive,
        negative=negative,
        scores=tuple(scores),
        direction="higher",
        percent=False,
        id=id_column.name if id_column else "",
        amount=amount.name if amount else "",
        segments=tuple(name for name in segments if name in table.columns),
        weight=weight.name if weight else "",
        count=count.name if count else "",
        date=date.name if date else "",
    )
    return roles, [*notes, *doubts, *said, *_hints(spare, roles)]


def _scores(
    reader: ScoreReader, asked: Roles, columns: list[Column]
) -> tuple[list[Score], list[Note]]:
    notes: list[Note] = []
    if asked.scores:
        scores = [reader.completed(*pair) for pair in zip(asked.scores, columns, strict=True)]
    else:
        scores, notes = guess_scores(reader, columns)
        scores = [replace(score, direction=asked.direction) for score in scores]
        check_models(len(scores))
    if asked.percent:
        named = {column.name: column for column in columns}
        scores = [
            with_codes(replace(s, form="percent"), named[s.column]) if s.form == "plain" else s
            for s in scores
        ]
    if not (asked.scores and asked.scores[0].form):
        notes += direction_doubts(reader, scores)
    return scores, notes


def _check_distinct(columns: list[Column | None]) -> None:
    seen = [column.name for column in columns if column]
    for name in seen:
        if seen.count(name) > 1:
            message = msg(
                "{column} was given two roles. The outcome, each score, the weight and the count "
                "must be different columns.",
                column=quoted(name),
            )
            raise InputError(message, asks="score")


def _given_date(table: Table, name: str) -> Column:
    column = table.column(name, "date")
    if column.is_date or not np.isnat(column.dates).all():
        return column
    message = msg(
        "{column} should hold dates, but it holds such values as {values}. Choose another column.",
        column=quoted(column.name),
        values=listing(column.examples[:4] or [""]),
    )
    raise InputError(message, asks="date")


def guess_date(table: Table, asked: Roles, taken: list[Column | None]) -> Column | None:
    """The column of each case's date, if there is one besides those `taken`.

    One that marks off the holdout comes first, and a date of birth never counts. Only a sample is
    looked at, so a column whose day and month are ambiguous raises nothing here.
    """
    parting = {condition.column for condition in asked.prove_on or ()}
    dates = [
        column
        for column in table.columns.values()
        if column not in taken and column.name not in names.BIRTH and column.is_date
    ]
    return min(
        (column for column in dates if column.distinct_in_sample > 1),
        key=lambda column: (
            column.name not in parting,
            "" in column.sample.text.unique().to_pylist(),  # such as the date of a default
            column.name not in DATE_NAMES,
        ),
        default=None,
    )


def _is_amount(column: Column) -> bool:
    if not (column.is_money or (column.name in names.AMOUNT and column.is_numeric)):
        return False
    try:
        numbers = column.numbers
    except InputError:
        return False
    fits = np.nanmin(numbers.values) >= 0 and 1 < np.nanmax(numbers.values) <= 1e15
    return bool(fits) and not numbers.unreadable.any()


def _is_segment(column: Column) -> bool:
    few = 1 < column.distinct_in_sample <= _MOST_GROUPS
    return few and not column.is_id and not column.vector_length and not column.is_probability


def _hints(spare: list[Column], roles: Roles) -> list[Finding]:
    """Columns that look like a weight or a count, which are used only when named."""
    hints = []
    for column in spare:
        if not column.is_numeric or column.known_values.min() < 0:
            continue
        if column.name in names.WEIGHT and not roles.weight:
            message = msg(
                "{column} is not used. If it corrects for sampling, name it as the weight.",
                column=quoted(column.name),
            )
            hints.append(Finding("looks_like_weight", message, column.name))
        elif (
            column.is_whole
            and not roles.count
            and names.is_only(column.name, names.COUNT, names.CASE)
        ):
            message = msg(
                "{column} is not used. If it says how many cases each row stands for, name it as "
                "the count.",
                column=quoted(column.name),
            )
            hints.append(Finding("looks_like_count", message, column.name))
    return hints
