"""The cases behind a number: a cell's rows on the home page, and those that change on Decide."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from cutoff_app.live.frames import MATRIX, cell_name, cells_of
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Control, Visit
from cutoff_app.views.cases import cases_grid, move_sentence, shown_note
from metrics_core.base import msg
from metrics_core.money import Zone
from metrics_core.study import Cases, Evaluation, Study

_BOX = "cases"
"""The key of the expander that a click on a cell opens. live/in_app.js scrolls to it."""


def cell_control(visit: Visit) -> str:
    """The token through which a click on the matrix shows that cell's rows."""

    def pick(cell: str) -> None:
        visit.cell, st.session_state[_BOX] = cell, True

    return fields.register("p", "clicked cell", Control(pick))


def in_a_cell(visit: Visit, result: Evaluation) -> None:
    """A cell's rows, from the cutoff outwards or from the most confident."""
    if not (box := show.expander(_BOX, msg("The cases behind a number"))):
        return
    wording = result.study.wording
    names = {cell: cell_name(wording, cell) for cell in cells_of(result.policy)}
    cell = visit.cell if visit.cell in names else wording.key("fn")
    zone, is_positive = MATRIX[cell]
    orders = {True: msg("Nearest the line"), False: msg("Most confident")}
    nearest = visit.nearest_first or not result.study.has_scores
    with box:
        fields.radio(
            "cell", msg("Cell of the matrix"), names, cell, partial(setattr, visit, "cell")
        )
        if result.study.has_scores:
            pick = partial(setattr, visit, "nearest_first")
            fields.radio("order of rows", msg("Which come first"), orders, nearest, pick)
        if result.policy.has_band:
            show.small(msg("These rows are as the policy sends them, before any review."))
        _rows(f"rows-{cell}", lambda now: now.cases_in(zone, positive=is_positive), result, nearest)


def that_change(result: Evaluation) -> None:
    """Who would be treated otherwise than today. Nothing, without a rule for today."""
    if not result.versus.is_today or result.versus.is_same:
        return
    label = msg("Which {cases} would change", cases=result.study.wording.words.cases)
    if not (box := show.expander("moves", label)):
        return
    with box:
        if result.versus.is_held_out:
            show.small(msg("These are among the held-out rows."))
        for way, move in result.moves.items():
            show.verdict(move_sentence(move))
            _rows("-to-".join(way), partial(_moved, way), result, nearest=True)


def _moved(way: tuple[Zone, Zone], result: Evaluation) -> Cases | None:
    return result.moves.get(way)


def _rows(
    name: str, find: Callable[[Evaluation], Cases | None], result: Evaluation, nearest: bool
) -> None:
    """A download finds the rows again, since an edit may come before it."""

    def every_row(study: Study) -> pd.DataFrame:
        now = find(study.evaluate())
        return now.frame(nearest=nearest) if now else pd.DataFrame()

    cases = find(result)
    if not (cases and len(cases.places)):
        show.small(msg("There are no such rows."))
        return
    with st.container(key=f"cases-{name}"):
        show.grid(cases_grid(cases, nearest=nearest))
    with st.container(horizontal=True, vertical_alignment="center"):
        fields.csv_download(name, msg("Download these rows"), f"{name}.csv", every_row)
        if note := shown_note(cases):
            show.small(note)
