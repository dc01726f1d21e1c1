"""The forms about the data: what each column is, and which rows are used."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cutoff_app.projects.edits import (
    ColumnRole,
    Edit,
    Purpose,
    add_files,
    read_score,
    set_column,
    set_condition,
    set_field,
    set_holdout_files,
    set_outcome,
    set_positive,
    set_scores,
    use_all_rows,
)
from cutoff_app.projects.starting import CREDIT, SAMPLES
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms.reading import GUESS, id_picker
from cutoff_app.ui.projects import turn_to
from cutoff_app.ui.visit import Visit
from metrics_core.base import listing, msg, msg_in, quoted, say
from metrics_core.intake import BLANK, IN_HOLDOUT_FILE, Column, Condition, Form
from metrics_core.numeric import Direction

_NONE = msg("(none)")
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
    "cluster": (msg("Same case"), msg("Rows with one value are one patient or customer.")),
    "amount": (msg("Amount"), msg("Such as the size of a loan. It touches money only.")),
    "date": (msg("Date"), msg("When each case was decided. Over time goes by it.")),
    "weight": (msg("Weight"), msg("Corrects for sampling.")),
    "count": (msg("Count"), msg("How many cases a row stands for.")),
    "model_column": (msg("Model name"), msg("For a file that has each model in rows of its own.")),
}


def main_roles(visit: Visit) -> None:
    """Pickers for the outcome, its positive value and the scores."""
    left, right = st.columns(2)
    with left:
        outcome(visit)
    with right:
        scores(visit)


def outcome(visit: Visit) -> None:
    """Pickers for the outcome and its positive value."""
    _, table, roles = visit.session.in_hand
    if table is None:
        return
    label = table.find(roles.label or "")
    classes = label.classes.choices if label and label.classes else ()
    column, positive = st.columns(2)
    with column:
        hint = msg("What really happened.")
        fields.choice(
            "outcome", msg("Outcome"), list(table.columns), roles.label, set_outcome, help=hint
        )
    with positive:
        hint = msg("With three or more classes, this one is set against the rest.")
        name = msg("Positive value")
        fields.choice("positive", name, classes, roles.positive, set_positive, help=hint)


def scores(visit: Visit) -> None:
    """A picker for the score columns."""
    _, table, roles = visit.session.in_hand
    if table is not None:
        fields.choices(
            "scores",
            msg("Scores"),
            list(table.columns),
            [score.column for score in roles.scores],
            set_scores,
            placeholder=GUESS,
            help=msg("One column for each model."),
        )


def score_roles(visit: Visit) -> None:
    """Pickers for each score's direction and scale."""
    _, _, roles = visit.session.in_hand
    for place, score in enumerate((s for s in roles.scores if s.form != "class"), 1):
        name, direction, scale = st.columns([1, 1.5, 1.5], vertical_alignment="center")
        with name:
            show.text(score.column)
        with direction:
            fields.choice(
                f"direction {score.column}",
                msg("Direction of score {place}", place=place),
                _DIRECTIONS,
                score.effective_direction,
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


def column_roles(visit: Visit, roles: Iterable[ColumnRole]) -> DeltaGenerator:
    """Pickers for some of the optional columns, in a grid that has room for more."""
    inputs, table, now = visit.session.in_hand
    grid = st.grid(4, min_column_width=150, vertical_alignment="bottom")
    if table is None:
        return grid
    for role in roles:
        label, hint = _ROLES[role]
        with grid.container():
            if role == "id" and len(inputs.files) > 1:
                id_picker(table.id_choices, table.joined_on or "")
            else:
                columns = {"": _NONE} | {name: name for name in table.columns}
                edit = partial(set_column, role)
                fields.choice(role, label, columns, getattr(now, role) or "", edit, help=hint)
    return grid


def other_roles(visit: Visit) -> None:
    """Pickers for the optional columns, the real event rate and the segments."""
    _, table, roles = visit.session.in_hand
    if table is None:
        return
    grid = column_roles(visit, _ROLES)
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
    columns, edit = list(table.columns), set_field("inputs.roles.segments")
    fields.choices("segments", msg("Segments"), columns, roles.segments or (), edit, help=hint)


def add_file(visit: Visit) -> None:
    """An uploader for a further file to join."""
    fields.uploader(
        "more files",
        msg("Add a file of outcomes, or of more scores"),
        lambda sources: add_files(visit.session.take(sources)),
        help=msg("It is joined by id, or by position if there is none and the lengths match."),
    )


def offer_sample(visit: Visit) -> None:
    """A button for a page that this data leaves empty."""
    label = msg("Try it on the credit sample")
    fields.button("credit sample", label, partial(turn_to, visit, CREDIT.key))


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
    inputs, table, roles = visit.session.in_hand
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
        if roles.overlap and roles.cluster and roles.prove_on:
            label = msg("Hold out only cases that have no row among those that choose")
            edit = set_field("inputs.roles.overlap")
            is_dropped = roles.overlap == "drop"
            fields.checkbox("overlap", label, is_dropped, lambda on: edit("drop" if on else "keep"))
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
            help=msg("Cases from a later time, which play no part in the choice."),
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
