"""Whom does the policy treat differently?"""

from functools import partial

import pandas as pd
import streamlit as st

from cutoff_app.projects.edits import Edit, set_field, set_reading
from cutoff_app.projects.plan_edits import group_by, set_binning
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms.data import offer_sample
from cutoff_app.ui.visit import current
from cutoff_app.views import segments as view
from metrics_core.base import InputError, msg, say
from metrics_core.decision import Binning
from metrics_core.intake import Groups
from metrics_core.study import Study
from metrics_core.wording import typed_numbers

NEXT = msg("Next: has it held over time?")
visit = current()
study, wording = visit.study, visit.study.wording


def as_code(column: str, is_code: bool) -> Edit:
    latest = visit.study.segments(column)
    return set_binning(Binning(column, is_code, latest.binning.edges if latest else ()))


def in_bands(column: str, typed: str) -> Edit:
    return set_binning(Binning(column, False, tuple(sorted(set(typed_numbers(typed))))))


def grouping(groups: Groups) -> None:
    """How a column of numbers is divided."""
    code, bands = st.columns([1, 2], vertical_alignment="bottom")
    with code:
        label, about = msg("Each number is a code"), msg("Such as a branch or a postcode.")
        is_code = groups.kind == "values"
        fields.checkbox(f"code {column}", label, is_code, partial(as_code, column), help=about)
    if groups.kind == "bands":
        edges = ", ".join(f"{edge:.15g}" for edge in groups.edges)
        about = msg("Each number starts a band. Leave it empty for about five of similar size.")
        with bands:
            label = msg("Bands start at")
            fields.text(f"bands {column}", label, edges, partial(in_bands, column), help=about)


def remedies(error: InputError) -> None:
    with st.container(horizontal=True):
        if error.asks == "date_order":
            orders = {"dmy": msg("The day comes first"), "mdy": msg("The month comes first")}
            for order, label in orders.items():
                fields.button(f"date order {order}", label, set_reading("date_order", order))
        label = msg("Make each value a group")
        fields.button(f"values {column}", label, partial(as_code, column, True))


def every_group(study: Study) -> pd.DataFrame:
    latest = study.segments(column)
    return view.every_group(latest) if latest else pd.DataFrame()


with st.container(key="thinking"), st.spinner(say(msg("Looking for groups that differ…"))):
    offered, result = study.segment_columns, study.segments()
    problem = result and result.problem

if result is None:
    show.answer(msg("There is no column to group by."))
    show.text(msg("Add one to the file, such as region, product or month, and upload it again."))
    offer_sample(visit)
    show.link("recheck", NEXT)
    show.stop()

column = result.column
with st.container():
    if problem:
        show.alert("error", problem.message)
        remedies(problem)
    else:
        show.answer(view.gaps_section(result).conclusion)
        is_untested = not (result.segments.gaps or result.segments.tested)
        if len(offered) > 1 and offered[0] != column and is_untested:
            label = msg("Group by {column} instead", column=offered[0])
            fields.button(f"group by {offered[0]}", label, group_by(offered[0]))

by, figure = st.columns(2)
with by:
    about = msg("Columns that show a gap come first.")
    columns = list(dict.fromkeys([*offered, column]))
    fields.choice("group by", msg("Group by"), columns, column, group_by, help=about)
if problem:
    show.link("recheck", NEXT)
    show.stop()

with figure:
    names = {one: view.figure_name(wording, one) for one in result.segments.figures}
    edit = set_field("plan.view.segment_figure")
    fields.choice("segment figure", msg("Figure"), names, result.figure, edit)
with st.container():
    if study.predictions.table.column(column).is_numeric:
        grouping(result.segments.groups.grouped.groups)

show.chart(view.dots(result), view.CHART)
if result.segments.drawn(result.reference).is_small.any():
    show.small(msg("A hollow dot marks a small group."))
show.bullets(view.gaps_section(result).sentences)
if box := show.expander("groups", msg("Every figure for each group")):
    with box:
        groups = {str(name): name for name in result.segments.references(result.reference)}
        label, chosen = msg("Reference group"), str(result.reference)
        edit_reference = partial(group_by, column)
        fields.choice(f"reference {column}", label, groups, chosen, edit_reference, width=300)
        show.section(view.tables_section(result))
        label = msg("Download every group")
        fields.csv_download(f"groups {column}", label, "segments.csv", every_group)
show.link("recheck", NEXT)
