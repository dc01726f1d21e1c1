"""How files become a table, and the questions about them: the same for first and later files."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from cutoff_app.projects.edits import (
    Edit,
    Files,
    ReadingField,
    answer_for,
    set_batch_reading,
    set_column,
    set_holdout_reading,
    set_reading,
)
from cutoff_app.projects.project import Batch
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from metrics_core.base import Candidate, Doubt, InputError, UnsureError, msg, quoted, together
from metrics_core.intake import JoinError, Layout, Reading, Table

GUESS = msg("(work it out)")
_ENCODINGS = {
    "": GUESS,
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
_MARKS = {"": GUESS, ".": msg("Point: 1,234.5"), ",": msg("Comma: 1.234,5")}
_DATE_ORDERS = {"": GUESS, "dmy": msg("Day first: 31/01"), "mdy": msg("Month first: 01/31")}


def answers(doubt: Doubt, edit: Callable[[Candidate], Edit], key: str = "") -> None:
    """A button for each answer to a question, beside what speaks for it."""
    with st.container(horizontal=not any(one.support for one in doubt.candidates), gap="xsmall"):
        for one in doubt.candidates:
            with st.container(horizontal=True, vertical_alignment="center", width="content"):
                fields.button(f"pick {key} {one.change}", one.title, edit(one))
                if one.support:
                    show.small(one.support)


def ask(doubt: Doubt, edit: Callable[[Candidate], Edit], key: str = "") -> None:
    """A question, why it is asked, and its answers."""
    show.alert("warning", together([doubt.question, doubt.why]), asks=True)
    answers(doubt, edit, key)


def could_help(error: InputError, table: Table | None) -> bool:
    """Whether reading the files in another way could mend an error."""
    layouts = table.layouts if table else ()
    is_open = any(x.sheets or x.encoding not in (None, "utf_8") for x in layouts)
    return is_open or isinstance(error, JoinError) or error.is_on_reading


def _pickers(
    key: str,
    given: Reading,
    layouts: Sequence[Layout],
    edit: Callable[[ReadingField, str | None, str], Edit],
    *,
    has_dates: bool,
) -> None:
    """For the encoding, decimal mark, order of dates and sheet, where they apply."""
    grid = st.grid(4, min_column_width=150, vertical_alignment="bottom")

    def pick(field: ReadingField, label: str, options: Mapping[str, str], file: str = "") -> None:
        now = next((x.sheet for x in layouts if x.file == file), getattr(given, field)) or ""
        with grid.container():
            fields.choice(
                f"{key}{field} {file}",
                label,
                {now: now, **options} if now not in options else options,
                now,
                lambda value: edit(field, value or None, file),
            )

    if not layouts or any(x.encoding for x in layouts) or given.encoding or given.decimal:
        pick("encoding", msg("Encoding"), _ENCODINGS)
        pick("decimal", msg("Decimal mark"), _MARKS)
    if has_dates or given.date_order:
        pick("date_order", msg("Order of dates"), _DATE_ORDERS)
    books = [layout for layout in layouts if len(layout.sheets) > 1]
    for book in books:
        label = msg("Sheet of {file}", file=quoted(book.file)) if layouts[1:] else msg("Sheet")
        pick("sheet", label, {name: name for name in book.sheets}, book.file)
    if not books and (given.sheet or given.sheets):
        pick("sheet", msg("Sheet"), {"": GUESS, **{name: name for _, name in given.sheets}})


def of_inputs(visit: Visit) -> None:
    """The pickers for the project's own files: how each is read, and how they are joined."""
    (inputs, table, roles), asked = visit.session.in_hand, visit.session.question
    layouts, has_dates = table.layouts if table else (), bool(roles.date or asked)
    if inputs.proof:
        show.small(msg("For {file}:", file=quoted(inputs.files[0].name)))
    _pickers("", inputs.reading, layouts, set_reading, has_dates=has_dates)
    if asked and isinstance(asked.error, JoinError):
        id_picker(asked.error.id_choices, inputs.roles.id)
    if inputs.proof:
        show.small(msg("For {file}:", file=quoted(inputs.proof[0].name)))
        _pickers("holdout ", inputs.proof_reading, (), set_holdout_reading, has_dates=False)


def id_picker(choices: Sequence[str], value: str | None) -> None:
    """Joined files offer the names that they share, since choosing another joins them again."""
    options = {"": msg("(by position)")} | {name: name for name in choices}
    hint = msg("Joins files, and finds repeats.")
    fields.choice("id", msg("Id"), options, value, partial(set_column, "id"), help=hint)


def batch_key(batch: Batch) -> str:
    """What tells one batch's controls from another's."""
    return " ".join(file.digest for file in batch.files)


def of_batch(visit: Visit, batch: Batch, which: Files) -> None:
    """The pickers for new scores, or for a later file."""
    table = visit.session.table_or_error(batch)
    layouts = table.layouts if isinstance(table, Table) else ()
    edit = partial(set_batch_reading, which)
    _pickers(f"{batch_key(batch)} ", batch.reading, layouts, edit, has_dates=which is not None)


def batch_problem(batch: Batch, which: Files, error: InputError) -> None:
    """Why a batch cannot be used yet: its questions with their answers, or else the refusal."""
    if isinstance(error, UnsureError):
        for doubt in error.doubts:
            ask(doubt, partial(answer_for, which), batch_key(batch))
    else:
        show.alert("error", error.message)
