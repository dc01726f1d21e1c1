"""Guess every column's role that the user left open, on the rows in use."""

from dataclasses import replace

import numpy as np

from metrics_core.base import Doubt, Finding, InputError, listing, msg, quoted
from metrics_core.intake.infer.outcome import guess_outcome
from metrics_core.intake.infer.positive import choose_positive
from metrics_core.intake.infer.predicted import predicted_classes
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.infer.score_forms import ScoreReader
from metrics_core.intake.infer.score_values import with_codes
from metrics_core.intake.infer.scores import guess_scores, likeliest, score_candidates
from metrics_core.intake.infer.sizes import guess_amount, guess_count, guess_weight, is_size
from metrics_core.intake.infer.stacked import check_stack, guess_stack
from metrics_core.intake.read.join import LISTED, id_columns, is_index
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.dates import DATE_NAMES
from metrics_core.intake.table.limits import check_models
from metrics_core.intake.table.table import CASE_COUNT, Table

_MOST_GROUPS = 30


def guess_roles(
    table: Table, asked: Roles, outcome_file: str | None = None
) -> tuple[Roles, list[Finding]]:
    """The roles with all that `asked` left open filled in, and notes on the guesses.

    `outcome_file` names the one among several joined files that holds the outcome. A score that was
    asked for may be a column, or one of the models stacked in a column.
    """
    check_models(len(asked.scores))
    # A name that is no column's may be a stacked model's. The columns are then guessed.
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
        for score in by_name:  # a mistyped name is the likelier fault, and is reported first
            table.column(score.column, "score")
        raise
    if sources and not own and asked.model_column and all(s.form for s in asked.scores):
        # The stacked models are given in full, so only their codes and ends are read again.
        name = table.column(asked.model_column, "model_column").name
        read = dict(zip(sources, roles.scores, strict=True))
        pairs = ((s, read[s.columns[0]]) for s in asked.scores)
        scores = tuple(replace(s, codes=one.codes, ends=one.ends) for s, one in pairs)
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
    return [
        replace(s, direction=wanted.direction or s.direction, form=wanted.form or s.form)
        for s in found
    ]


def _is_on_scores(note: Finding) -> bool:
    return note.subject == "score" if isinstance(note, Doubt) else note.code == "score_left_out"


def _guess_columns(
    table: Table, asked: Roles, outcome_file: str | None
) -> tuple[Roles, list[Finding]]:
    """The roles of the columns, as if every row were one model's. Each guess narrows the next."""

    def named(name: str | None) -> Column | None:
        return table.column(name) if name else None

    weight, amount, id_column = named(asked.weight), named(asked.amount), named(asked.id)
    count = named(asked.count) if asked.count is not None else table.columns.get(CASE_COUNT)
    label = table.column(asked.label, "label") if asked.label else None
    date = _given_date(table, asked.date) if asked.date else None
    given = [table.column(score.column, "score") for score in asked.scores]
    _check_distinct([label, *given, weight, count])

    parting = (c.column for c in asked.prove_on or () if not c.is_ordering)
    marks = (asked.split, asked.model_column, *parting)
    taken = [weight, count, amount, id_column, date, *(table.find(n) for n in marks if n)]
    columns = [c for c in table.columns.values() if c not in taken or c is label or c in given]
    free = [column for column in columns if column is not label]
    candidates = given or score_candidates([c for c in free if not is_size(c)])
    likely = given or likeliest(candidates)
    probabilities = [column for column in likely if column.is_probability]
    predicted = predicted_classes([c for c in columns if not is_size(c)], probabilities, label)
    notes: dict[str, list[Finding]] = {}
    if label is None:
        own = [column for column in free if column.file == outcome_file]
        label, notes["label"] = guess_outcome(own or free, predicted, likely, is_own_file=bool(own))
    predicted = [column for column in predicted if column is not label]
    # The other columns of a list of events are filled only where it happened.
    listed = [c for c in free if label.name == LISTED and c.file == label.file]
    listed = [column for column in listed if column.name != table.joined_on]
    candidates = given or [column for column in candidates if column not in (label, *listed)]

    outputs = [label, *likely, *predicted]
    spare = [c for c in free if c not in (*outputs, *listed) and c.name != LISTED]
    if asked.id is None:
        ids = (c for c in id_columns(table) if c in spare and not is_size(c))
        id_column = next((c for c in ids if c.is_id or c.name == table.joined_on), None)
    spare = [column for column in spare if column is not id_column]
    if asked.weight is None:
        weight, notes["weight"] = guess_weight(spare)
    if asked.count is None and count is None:
        has_ids = bool(id_column and not is_index(id_column))
        count, notes["count"] = guess_count(spare, outputs, has_ids=has_ids)

    positive, negative, notes["positive"] = choose_positive(label, asked, likely, count)
    reader = ScoreReader([*table.columns.values()], label, positive, predicted)
    scores, notes["scores"] = _scores(reader, asked, candidates)

    used = {name for score in scores for name in score.columns}
    spare = [c for c in spare if c.name not in used and c not in (weight, count)]
    if asked.amount is None and count is None:
        amount, notes["amount"] = guess_amount(spare, table.lines)
    if asked.date is None:
        date = guess_date(table, asked, [id_column, amount, label, *likely, *listed])
    segments = asked.segments
    if segments is None:
        segments = tuple(c.name for c in spare if c is not amount and _is_segment(c))
    roles = replace(
        asked,
        label=label.name,
        positive=positive,
        negative=negative,
        scores=tuple(scores),
        direction=None,
        percent=False,
        id=id_column.name if id_column else "",
        amount=amount.name if amount else "",
        segments=tuple(name for name in segments if name in table.columns),
        weight=weight.name if weight else "",
        count=count.name if count else "",
        date=date.name if date else "",
    )
    return roles, [finding for own in notes.values() for finding in own]


def _scores(
    reader: ScoreReader, asked: Roles, columns: list[Column]
) -> tuple[list[Score], list[Finding]]:
    notes: list[Finding] = []
    if asked.scores:
        scores = [reader.completed(*pair) for pair in zip(asked.scores, columns, strict=True)]
    else:
        scores, notes = guess_scores(reader, columns)
        check_models(len(scores))
    if asked.percent:
        named = {column.name: column for column in columns}
        scores = [
            with_codes(replace(s, form="percent"), named[s.column]) if s.form == "plain" else s
            for s in scores
        ]
    return [replace(s, direction=s.direction or asked.direction) for s in scores], notes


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


def _is_segment(column: Column) -> bool:
    few = 1 < column.distinct_in_sample <= _MOST_GROUPS
    return few and not column.is_id and not column.vector_length and not column.is_probability
