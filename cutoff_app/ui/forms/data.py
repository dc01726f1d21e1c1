"""The forms about the data: how a file is read, what each column is, and which rows are used."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import streamlit as st

from cutoff_app.projects.edits import (
    ColumnRole,
    Edit,
    Purpose,
    ReadingField,
    add_files,
    answer_doubt,
    read_score,
    set_column,
    set_condition,
    set_field,
    set_holdout_files,
    set_outcome,
    set_positive,
    set_reading,
    set_scores,
    use_all_rows,
)
from cutoff_app.projects.project import Inputs
from cutoff_app.projects.session import Question
from cutoff_app.projects.starting import SAMPLES
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from metrics_core.base import listing, msg, msg_in, quoted, say, together
from metrics_core.intake import (
    BLANK,
    IN_HOLDOUT_FILE,
    Column,
    Condition,
    Doubt,
    Form,
    JoinError,
    Roles,
    Table,
    UnsureError,
)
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
_DATE_ORDERS = {"": _GUESS, "dmy": msg("Day first: 31/01"), "mdy": msg("Month first: 01/31")}
_DIRECTIONS: dict[Direction, str] = {
    "higher": msg("A higher score means positive"),
    "lower": msg("A lower score means positive"),
}
_SCALES: dict[Form, str] = {
    "plain": msg("Read as it stands"),
    "percent": msg("Percentages, from 0 to 100"),
}
_ROLES: dict[ColumnRole, tuple[str, str]] = {
    "id": (msg("Id"), msg("Joins files, and finds repeats.")),
    "amount": (msg("Amount"), msg("Such as the size of a loan. It touches money only.")),
    "date": (msg("Date"), msg("When each case was decided. Over time goes by it.")),
    "weight": (msg("Weight"), msg("Corrects for sampling. Never guessed.")),
    "count": (msg("Count"), msg("How many cases a row stands for. Never guessed.")),
    "model_column": (msg("Model name"), msg("For a file that has each model in rows of its own.")),
}


def _shown(visit: Visit) -> tuple[Inputs, Table | None, Roles]:
    """The files being worked on, with their table and roles. An open question has its own."""
    if asked := visit.session.question:
        roles = asked.inputs.roles
        about = asked.error.column if asked.error.asks == "positive" else None
        return asked.inputs, asked.table, replace(roles, label=roles.label or about)
    return visit.project.inputs, visit.study.predictions.table, visit.project.roles


def main_roles(visit: Visit) -> None:
    """Pickers for the outcome, its positive value and the scores."""
    _, table, roles = _shown(visit)
    if table is None:
        return
    columns, label = list(table.columns), table.find(roles.label or "")
    classes = list(label.classes.labels) if label and label.classes else []
    outcome, positive, scores = st.columns([1, 1, 2])
    with outcome:
        hint = msg("What really happened.")
        fields.choice("outcome", msg("Outcome"), columns, roles.label, set_outcome, help=hint)
    with positive:
        hint = msg("With three or more classes, this one is set against the rest.")
        name = msg("Positive value")
        fields.choice("positive", name, classes, roles.positive, set_positive, help=hint)
    with scores:
        fields.choices(
            "scores",
            msg("Scores"),
            columns,
            [score.column for score in roles.scores],
            set_scores,
            placeholder=_GUESS,
            help=msg("One column for each model."),
        )


def score_roles(visit: Visit) -> None:
    """Pickers for each score's direction and scale."""
    for place, score in enumerate((s for s in _shown(visit)[2].scores if s.form != "class"), 1):
        name, direction, scale = st.columns([1, 1.5, 1.5], vertical_alignment="center")
        with name:
            show.text(score.column)
        with direction:
            fields.choice(
                f"direction {score.column}",
                msg("Direction of score {place}", place=place),
                _DIRECTIONS,
                score.direction,
                partial(read_score, score.column),
                label_visibility="collapsed",
            )
        if score.form in _SCALES:
            with scale:
                fields.choice(
                    f"scale {score.column}",
                    msg("Scale of score {place}", place=place),
                    _SCALES,
                    score.form,
                    partial(read_score, score.column, None),
                    label_visibility="collapsed",
                )


def _id_picker(choices: Sequence[str], value: str | None) -> None:
    """Joined files offer the names that they share, since choosing another joins them again."""
    options = {"": msg("(by position)")} | {name: name for name in choices}
    label, hint = _ROLES["id"]
    fields.choice("id", label, options, value, partial(set_column, "id"), help=hint)


def other_roles(visit: Visit) -> None:
    """Pickers for the optional columns, the real event rate and the segments."""
    inputs, table, roles = _shown(visit)
    if table is None:
        return
    columns = {"": _NONE} | {name: name for name in table.columns}
    grid = st.grid(4, min_column_width=150, vertical_alignment="bottom")
    for role, (label, hint) in _ROLES.items():
        with grid.container():
            if role == "id" and len(inputs.files) > 1:
                _id_picker(table.id_choices, table.joined_on or "")
            else:
                edit = partial(set_column, role)
                fields.choice(role, label, columns, getattr(roles, role) or "", edit, help=hint)
    with grid.container():
        fields.number(
            "prevalence",
            msg("Real event rate"),
            roles.prevalence,
            set_field("inputs.roles.prevalence"),
            percent=True,
            blank=msg("as in the file"),
            help=msg("The real share of the positive class, if the file was rebalanced."),
        )
    hint = msg("Offered first on the Segments page.")
    segments = roles.segments or ()
    fields.choices(
        "segments",
        msg("Segments"),
        list(table.columns),
        segments,
        set_field("inputs.roles.segments"),
        help=hint,
    )


def reading(visit: Visit) -> None:
    """Pickers for the encoding, decimal mark, order of dates and sheet, where they apply."""
    inputs, table, roles = _shown(visit)
    given, layouts = inputs.reading, table.layouts if table else ()
    grid = st.grid(4, min_column_width=150, vertical_alignment="bottom")

    def pick(field: ReadingField, label: str, options: Mapping[str, str], file: str = "") -> None:
        now = next((x.sheet for x in layouts if x.file == file), getattr(given, field)) or ""
        with grid.container():
            fields.choice(
                f"{field} {file}",
                label,
                {now: now, **options} if now not in options else options,
                now,
                lambda value: set_reading(field, value or None, file),
            )

    if table is None or any(x.encoding for x in layouts) or given.encoding or given.decimal:
        pick("encoding", msg("Encoding"), _ENCODINGS)
        pick("decimal", msg("Decimal mark"), _MARKS)
    if roles.date or given.date_order or visit.session.question:
        pick("date_order", msg("Order of dates"), _DATE_ORDERS)
    books = [layout for layout in layouts if len(layout.sheets) > 1]
    for book in books:
        label = msg("Sheet of {file}", file=quoted(book.file)) if layouts[1:] else msg("Sheet")
        pick("sheet", label, {name: name for name in book.sheets}, book.file)
    if not books and (given.sheet or given.sheets):
        pick("sheet", msg("Sheet"), {"": _GUESS, **{name: name for _, name in given.sheets}})


def add_file(visit: Visit) -> None:
    """An uploader for a further file to join."""
    fields.uploader(
        "more files",
        msg("Add a file of outcomes, or of more scores"),
        lambda sources: add_files(visit.session.take(sources)),
        help=msg("It is joined by id, or by position if there is none and the lengths match."),
    )


def join_choice(asked: Question) -> None:
    """A picker for the id, if the question is how to join the files."""
    if isinstance(asked.error, JoinError):
        _id_picker(asked.error.id_choices, asked.inputs.roles.id)


def _answers(visit: Visit, asked: Question) -> None:
    """Only the pickers that could settle this question."""
    main_roles(visit)
    layouts = asked.table.layouts if asked.table else ()
    in_doubt = any(x.sheets or x.encoding not in (None, "utf_8") for x in layouts)
    if in_doubt or asked.error.asks in ("encoding", "decimal", "sheet", "date_order"):
        reading(visit)
    join_choice(asked)
    if asked.table and asked.error.asks in ("label", "score"):
        add_file(visit)


# Questions about a file, and doubts about a guess


def _candidates(doubt: Doubt) -> None:
    for place, one in enumerate(doubt.candidates):
        title, about = st.columns([1, 2.2], vertical_alignment="center")
        with title:
            look = "secondary" if place else "primary"
            fields.button(
                f"pick {one.change}", one.title, answer_doubt(one), type=look, width="stretch"
            )
        values = msg("Its values: {values}.", values=listing(one.examples)) if one.examples else ""
        with about:
            show.small(together([values, one.evidence]))


def doubts(visit: Visit, page: str) -> bool:
    """Whether a doubt takes the page's place. No figure is shown on a guess that may be wrong."""
    doubt = next(iter(visit.study.predictions.doubts), None)
    if doubt is None or visit.session.question:
        return False
    with st.container(border=True):
        show.answer(doubt.reason)
        _candidates(doubt)
        if page != "data":
            show.link("data", msg("None of these: choose on the Data page"))
    return page != "data"


def question(visit: Visit, *, with_pickers: bool) -> None:
    """The question that stops new files from being read, if there is one."""
    if not (asked := visit.session.question):
        return
    with st.container(border=True):
        show.alert("error", asked.error.message)
        if isinstance(asked.error, UnsureError):
            _candidates(asked.error.doubt)
        if with_pickers:
            _answers(visit, asked)
        with st.container(horizontal=True, vertical_alignment="center"):
            title = quoted(visit.title)
            show.small(msg("Meanwhile the figures are still those of {title}.", title=title))
            fields.button("cancel", msg("Cancel"), visit.session.drop_question)


# Which rows are used, and which are held out


_COMPARISONS = {
    "=": msg_in("condition", "is"),
    "!=": msg_in("condition", "is not"),
    ">=": msg_in("condition", "is from"),
    ">": msg_in("condition", "is over"),
    "<=": msg_in("condition", "is up to"),
    "<": msg_in("condition", "is under"),
}


def which_rows(visit: Visit) -> None:
    """The filters on the rows, and the choice of rows to hold out."""
    inputs, table, roles = _shown(visit)
    if table is None:
        return
    kept, held_out = st.columns(2, gap="large")
    with kept:
        show.text(msg("Use only the rows where"))
        _conditions(visit, "where", roles.where, table.columns)
        if roles.training or roles.all_rows:
            label = msg("Use the training rows too")
            hint = msg("A model looks better than it is on the rows that it learned from.")
            fields.checkbox("all rows", label, roles.all_rows, use_all_rows, help=hint)
    with held_out:
        if inputs.proof:
            names = listing(file.name for file in inputs.proof)
            show.text(msg("The choice is proved on the rows of {files}.", files=names))
            fields.button(
                "no holdout file", msg("Stop proving on that file"), set_holdout_files(())
            )
            return
        show.text(msg("Prove the choice on the rows where"))
        own = [one for one in roles.prove_on or () if one != IN_HOLDOUT_FILE]
        _conditions(visit, "prove_on", own, table.columns)
        fields.uploader(
            "holdout file",
            msg("Or prove it on a later file"),
            lambda sources: set_holdout_files(visit.session.take(sources)),
            help=msg("It needs the same columns. Its rows play no part in any choice."),
        )
        sample_holdout(visit)


def sample_holdout(visit: Visit) -> None:
    """A button that holds out the sample's later file, if it has one."""
    sample = SAMPLES.get(visit.project.sample or "")
    if sample and sample.later and not visit.study.predictions.holdout:
        path = sample.path.with_name(sample.later)
        fields.button(
            "sample holdout",
            msg("Prove it on the later file"),
            lambda: set_holdout_files((visit.session.workspace.local_file(path),)),
            help=msg("The last fifth of the campaign, which plays no part in the choice."),
        )


def _conditions(
    visit: Visit, purpose: Purpose, conditions: Sequence[Condition], columns: Mapping[str, Column]
) -> None:
    for condition in conditions:
        if column := columns.get(condition.column):
            _condition(purpose, column, condition.comparison, condition)
    name, before = visit.adding.get(purpose, ("", 0))
    if adding := columns.get(name) if before == len(conditions) else None:
        _condition(purpose, adding, "=" if _values(adding) else ">=", None)
    else:
        visit.adding.pop(purpose, None)

    def begin(name: str) -> None:
        visit.adding[purpose] = name, len(conditions)

    label = msg("Add a filter on") if purpose == "where" else msg("Hold rows out by")
    fields.choice(
        f"add {purpose}",
        label,
        list(columns),
        name if adding else None,
        begin,
        placeholder=msg("Choose a column"),
    )


def _values(column: Column) -> list[str]:
    """To pick from, if the column has few."""
    if not column.classes or column.is_date:
        return []
    return [*column.classes.labels, *[""] * bool((column.classes.codes < 0).any())]


def _condition(purpose: Purpose, column: Column, comparison: str, old: Condition | None) -> None:
    key, name = f"{purpose} {column.name} {comparison} {old is None}", quoted(column.name)
    sign = cast(Any, comparison)

    def with_values(values: tuple[str, ...]) -> Edit:
        return set_condition(purpose, old, Condition(column.name, sign, values) if values else None)

    def with_sign(new: Any) -> Edit | None:
        if old is None:
            return None
        values = old.values if new in ("=", "!=") else old.values[:1]
        return set_condition(purpose, old, replace(old, comparison=new, values=values))

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
        fields.choice(
            f"{key} sign",
            name,
            _COMPARISONS,
            comparison,
            with_sign,
            width=130,
            disabled=old is None,
        )
        label, values = msg("Value of {column}", column=name), old.values if old else ()
        if comparison in ("=", "!=") and (known := _values(column)):
            options = list(dict.fromkeys((*known, *values)))
            blank = say(msg("({text})", text=BLANK))
            fields.choices(
                key,
                label,
                options,
                values,
                with_values,
                format_func=lambda value: value or blank,
                label_visibility="collapsed",
            )
        else:
            fields.text(
                key,
                label,
                ",".join(values),
                lambda text: with_values(
                    Condition.parse(f"x{comparison}{text}").values if text.strip() else ()
                ),
                placeholder=next(iter(column.examples), ""),
                label_visibility="collapsed",
            )
        if old:
            hint = msg("Remove this condition")
            fields.button(f"{key} remove", "×", partial(with_values, ()), help=hint)
