"""Whom does the policy treat differently?"""

from functools import partial

import streamlit as st

from cutoff_app.charts.segments import segment_dots
from cutoff_app.state.edits import SetReading
from cutoff_app.state.samples import CREDIT
from cutoff_app.tables import segments as tables
from cutoff_app.ui import fields, projects, show
from cutoff_app.ui.visit import current
from cutoff_app.words import segments as words
from cutoff_app.words.figures import typed_numbers
from cutoff_app.words.voice import Wording
from metrics_core.analysis import Segments
from metrics_core.base import InputError, msg, say, together
from metrics_core.intake import Groups
from metrics_core.study.edits.view import GroupBy, SetGrouping, SetSegmentFigure
from metrics_core.study.plan import Binning
from metrics_core.study.segments import grouping_of, segment_column, segment_columns, segments_of

NEXT = msg("Next: has it held over time?")
visit = current()
study, wording = visit.study, visit.wording
with st.container(key="thinking"), st.spinner(say(msg("Looking for groups that differ…"))):
    offered, column = segment_columns(study), segment_column(study) or ""
    result: Segments | InputError | None
    try:
        result = segments_of(study, column) if column else None
    except InputError as error:
        result = error


def as_code(column: str, is_code: bool) -> SetGrouping:
    return SetGrouping(Binning(column, is_code, grouping_of(visit.study, column).edges))


def in_bands(column: str, typed: str) -> SetGrouping:
    return SetGrouping(Binning(column, False, tuple(sorted(set(typed_numbers(typed))))))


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
                fields.button(f"date order {order}", label, SetReading("date_order", order))
        label = msg("Make each value a group")
        fields.button(f"values {column}", label, partial(as_code, column, True))


if result is None:
    show.answer(msg("There is no column to group by."))
    show.text(msg("Add one to the file, such as region, product or month, and upload it again."))
    label = msg("Try it on the credit sample")
    fields.button("credit sample", label, lambda: projects.turn_to(visit, CREDIT.key))
    show.link("recheck", NEXT)
    show.stop()

with st.container():
    if isinstance(result, InputError):
        show.alert("error", result.message)
        remedies(result)
    else:
        show.answer(words.segments_verdict(wording, column, result))
        show.bullets(words.further_notes(wording, result))
        if len(offered) > 1 and offered[0] != column and not (result.gaps or result.tested):
            label = msg("Group by {column} instead", column=offered[0])
            fields.button(f"group by {offered[0]}", label, GroupBy(offered[0]))

by, figure, against = st.columns(3)
with by:
    about = msg("Columns that show a gap come first.")
    columns = list(dict.fromkeys([*offered, column]))
    fields.choice("group by", msg("Group by"), columns, column, GroupBy, help=about)
if isinstance(result, InputError):
    show.link("recheck", NEXT)
    show.stop()

key = result.figure(study.plan.view.segment_figure)
reference = result.reference(study.plan.view.reference)
with figure:
    names = {one: words.figure_name(wording, one) for one in result.figures}
    fields.choice("segment figure", msg("Figure"), names, key, SetSegmentFigure)
with against:
    groups = {str(name): name for name in result.references(reference)}
    label = msg("Reference group")
    fields.choice(f"reference {column}", label, groups, str(reference), partial(GroupBy, column))
with st.container():
    if study.predictions.table.column(column).is_numeric:
        grouping(result.groups.grouped.groups)

dots = segment_dots(wording, result, key, reference=reference)
show.chart(dots, msg("Each group’s figure, with its interval"))
show.grid(tables.segments(wording, result, reference))
show.small(words.ratio_note(wording, reference))
show.small(together([words.method_note(wording, result), msg("A hollow dot marks a small group.")]))
fields.csv_download(
    f"groups {column}",
    msg("Download every group"),
    "segments.csv",
    lambda study: tables.every_group(Wording.of(study), segments_of(study, column)),
)
show.link("recheck", NEXT)
