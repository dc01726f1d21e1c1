"""Pickers for how a file is read, and for what each column is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from cutoff_app.state import edits
from cutoff_app.state.desk import Question
from cutoff_app.state.project import Inputs
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from metrics_core.base import msg, quoted
from metrics_core.intake import Form, JoinError, Roles, Table
from metrics_core.numeric import Direction

_GUESS, _NONE = msg("(work it out)"), msg("(none)")
_ENCODINGS = {
    "": _GUESS,
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": msg("Western European (Windows)"),
    "cp932": msg("Japanese (cp932)"),
    "cp1250": msg("Central European (Windows)"),
    "cp1251": msg("Cyrillic (Windows)"),
    "cp1254": msg("Turkish (Windows)"),
    "gb18030": msg("Chinese, simplified"),
    "big5": msg("Chinese, traditional"),
    "cp949": msg("Korean"),
    "mac_roman": msg("Western European (Mac)"),
    "utf_16_le": msg("UTF-16 without a byte order mark"),
}
_MARKS = {"": _GUESS, ".": msg("Point: 1,234.5"), ",": msg("Comma: 1.234,5")}
DATE_ORDERS = {"": _GUESS, "dmy": msg("Day first: 31/01"), "mdy": msg("Month first: 01/31")}
_DIRECTIONS: dict[Direction, str] = {
    "higher": msg("A higher score means positive"),
    "lower": msg("A lower score means positive"),
}
_SCALES: dict[Form, str] = {
    "plain": msg("Read as it stands"),
    "percent": msg("Percentages, from 0 to 100"),
}
_ROLES: dict[edits.ColumnRole, tuple[str, str]] = {
    "id": (msg("Id"), msg("Joins files, and finds repeats.")),
    "amount": (msg("Amount"), msg("Such as the size of a loan. It touches money only.")),
    "date": (msg("Date"), msg("When each case was decided. Over time goes by it.")),
    "weight": (msg("Weight"), msg("Corrects for sampling. Never guessed.")),
    "count": (msg("Count"), msg("How many cases a row stands for. Never guessed.")),
    "model_column": (msg("Model name"), msg("For a file that has each model in rows of its own.")),
}


def shown(visit: Visit) -> tuple[Inputs, Table | None, Roles]:
    """The files being worked on, with their table and their settled roles, or those asked for."""
    if asked := visit.session.question:
        roles = asked.inputs.roles
        about = asked.error.column if asked.error.asks == "positive" else None
        return asked.inputs, asked.table, replace(roles, label=roles.label or about)
    return visit.project.inputs, visit.study.predictions.table, visit.project.roles


def main_roles(visit: Visit) -> None:
    _, table, roles = shown(visit)
    if table is None:
        return
    columns, label = list(table.columns), table.find(roles.label or "")
    classes = list(label.classes.labels) if label and label.classes else []
    outcome, positive, scores = st.columns([1, 1, 2])
    with outcome:
        hint = msg("What really happened.")
        fields.choice("outcome", msg("Outcome"), columns, roles.label, edits.SetOutcome, help=hint)
    with positive:
        hint = msg("With three or more classes, this one is set against the rest.")
        name = msg("Positive value")
        fields.choice("positive", name, classes, roles.positive, edits.SetPositive, help=hint)
    with scores:
        fields.choices(
            "scores",
            msg("Scores"),
            columns,
            [score.column for score in roles.scores],
            edits.SetScores,
            placeholder=_GUESS,
            help=msg("One column for each model."),
        )


def score_roles(visit: Visit) -> None:
    for place, score in enumerate((s for s in shown(visit)[2].scores if s.form != "class"), 1):
        name, direction, scale = st.columns([1, 1.5, 1.5], vertical_alignment="center")
        with name:
            show.text(score.column)
        with direction:
            fields.choice(
                f"direction {score.column}",
                msg("Direction of score {place}", place=place),
                _DIRECTIONS,
                score.direction,
                partial(edits.ReadScore, score.column),
                label_visibility="collapsed",
            )
        if score.form in _SCALES:
            with scale:
                fields.choice(
                    f"scale {score.column}",
                    msg("Scale of score {place}", place=place),
                    _SCALES,
                    score.form,
                    partial(edits.ReadScore, score.column, None),
                    label_visibility="collapsed",
                )


def _id_picker(choices: Sequence[str], value: str | None) -> None:
    """Joined files offer the names that they share, since choosing another joins them again."""
    options = {"": msg("(by position)")} | {name: name for name in choices}
    label, hint = _ROLES["id"]
    fields.choice("id", label, options, value, partial(edits.SetColumn, "id"), help=hint)


def other_roles(visit: Visit) -> None:
    inputs, table, roles = shown(visit)
    if table is None:
        return
    columns = {"": _NONE} | {name: name for name in table.columns}
    grid = st.grid(4, min_column_width=150, vertical_alignment="bottom")
    for role, (label, hint) in _ROLES.items():
        with grid.container():
            if role == "id" and len(inputs.files) > 1:
                _id_picker(table.id_choices, table.joined_on or "")
            else:
                edit = partial(edits.SetColumn, role)
                fields.choice(role, label, columns, getattr(roles, role) or "", edit, help=hint)
    with grid.container():
        fields.number(
            "prevalence",
            msg("Real event rate"),
            roles.prevalence,
            edits.SetPrevalence,
            percent=True,
            blank=msg("as in the file"),
            help=msg("The real share of the positive class, if the file was rebalanced."),
        )
    hint = msg("Offered first on the Segments page.")
    segments = roles.segments or ()
    fields.choices(
        "segments", msg("Segments"), list(table.columns), segments, edits.SetSegments, help=hint
    )


def reading(visit: Visit) -> None:
    inputs, table, roles = shown(visit)
    given, layouts = inputs.reading, table.layouts if table else ()
    grid = st.grid(4, min_column_width=150, vertical_alignment="bottom")

    def pick(
        field: edits.ReadingField, label: str, options: Mapping[str, str], file: str = ""
    ) -> None:
        now = next((x.sheet for x in layouts if x.file == file), getattr(given, field)) or ""
        with grid.container():
            fields.choice(
                f"{field} {file}",
                label,
                {now: now, **options} if now not in options else options,
                now,
                lambda value: edits.SetReading(field, value or None, file),
            )

    if table is None or any(x.encoding for x in layouts) or given.encoding or given.decimal:
        pick("encoding", msg("Encoding"), _ENCODINGS)
        pick("decimal", msg("Decimal mark"), _MARKS)
    if roles.date or given.date_order or visit.session.question:
        pick("date_order", msg("Order of dates"), DATE_ORDERS)
    books = [layout for layout in layouts if len(layout.sheets) > 1]
    for book in books:
        label = msg("Sheet of {file}", file=quoted(book.file)) if layouts[1:] else msg("Sheet")
        pick("sheet", label, {name: name for name in book.sheets}, book.file)
    if not books and (given.sheet or given.sheets):
        pick("sheet", msg("Sheet"), {"": _GUESS, **{name: name for _, name in given.sheets}})


def add_file(visit: Visit) -> None:
    fields.uploader(
        "more files",
        msg("Add a file of outcomes, or of more scores"),
        lambda sources: edits.AddFiles(visit.session.take(sources)),
        help=msg("It is joined by id, or by position if there is none and the lengths match."),
    )


def join_choice(asked: Question) -> None:
    if isinstance(asked.error, JoinError):
        _id_picker(asked.error.id_choices, asked.inputs.roles.id)


def answers(visit: Visit, asked: Question) -> None:
    """Only the pickers that could settle this question."""
    main_roles(visit)
    layouts = asked.table.layouts if asked.table else ()
    in_doubt = any(x.sheets or x.encoding not in (None, "utf_8") for x in layouts)
    if in_doubt or asked.error.asks in ("encoding", "decimal", "sheet", "date_order"):
        reading(visit)
    join_choice(asked)
    if asked.table and asked.error.asks in ("label", "score"):
        add_file(visit)
