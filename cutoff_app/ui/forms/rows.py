"""Which rows are used, and which of them are held out to prove the choice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import streamlit as st

from cutoff_app.state.row_edits import Purpose, SetCondition, SetHoldoutFiles, UseAllRows
from cutoff_app.state.samples import SAMPLES
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms.intake import shown
from cutoff_app.ui.visit import Visit
from metrics_core.base import listing, msg, msg_in, quoted, say
from metrics_core.intake import BLANK, IN_HOLDOUT_FILE, Column, Condition

_COMPARISONS = {
    "=": msg_in("condition", "is"),
    "!=": msg_in("condition", "is not"),
    ">=": msg_in("condition", "is from"),
    ">": msg_in("condition", "is over"),
    "<=": msg_in("condition", "is up to"),
    "<": msg_in("condition", "is under"),
}


def draw(visit: Visit) -> None:
    inputs, table, roles = shown(visit)
    if table is None:
        return
    kept, held_out = st.columns(2, gap="large")
    with kept:
        show.text(msg("Use only the rows where"))
        _conditions(visit, "where", roles.where, table.columns)
        if roles.training or roles.all_rows:
            label = msg("Use the training rows too")
            hint = msg("A model looks better than it is on the rows that it learned from.")
            fields.checkbox("all rows", label, roles.all_rows, UseAllRows, help=hint)
    with held_out:
        if inputs.proof:
            names = listing(file.name for file in inputs.proof)
            show.text(msg("The choice is proved on the rows of {files}.", files=names))
            fields.button("no proof file", msg("Stop proving on that file"), SetHoldoutFiles(()))
            return
        show.text(msg("Prove the choice on the rows where"))
        own = [one for one in roles.prove_on or () if one != IN_HOLDOUT_FILE]
        _conditions(visit, "prove_on", own, table.columns)
        fields.uploader(
            "proof file",
            msg("Or prove it on a later file"),
            lambda sources: SetHoldoutFiles(visit.session.take(sources)),
            help=msg("It needs the same columns. Its rows play no part in any choice."),
        )
        sample_holdout(visit)


def sample_holdout(visit: Visit) -> None:
    sample = SAMPLES.get(visit.project.sample or "")
    if sample and sample.later and not visit.study.predictions.holdout:
        path = sample.path.with_name(sample.later)
        fields.button(
            "prove the sample",
            msg("Prove it on the later file"),
            lambda: SetHoldoutFiles((visit.session.workspace.local_file(path),)),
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

    def with_values(values: tuple[str, ...]) -> SetCondition:
        return SetCondition(purpose, old, Condition(column.name, sign, values) if values else None)

    def with_sign(new: Any) -> SetCondition | None:
        if old is None:
            return None
        values = old.values if new in ("=", "!=") else old.values[:1]
        return SetCondition(purpose, old, replace(old, comparison=new, values=values))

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
