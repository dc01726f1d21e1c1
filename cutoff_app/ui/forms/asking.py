"""Questions about a file: those that stop it from being read, and doubts about a guess."""

import streamlit as st

from cutoff_app.state.row_edits import Pick
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import intake
from cutoff_app.ui.visit import Visit
from metrics_core.base import listing, msg, quoted, together
from metrics_core.intake import Doubt, UnsureError


def _candidates(doubt: Doubt) -> None:
    for place, one in enumerate(doubt.candidates):
        title, about = st.columns([1, 2.2], vertical_alignment="center")
        with title:
            look = "secondary" if place else "primary"
            fields.button(f"pick {one.change}", one.title, Pick(one), type=look, width="stretch")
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
    if not (asked := visit.session.question):
        return
    with st.container(border=True):
        show.alert("error", asked.error.message)
        if isinstance(asked.error, UnsureError):
            _candidates(asked.error.doubt)
        if with_pickers:
            intake.answers(visit, asked)
        with st.container(horizontal=True, vertical_alignment="center"):
            title = quoted(visit.title)
            show.small(msg("Meanwhile the figures are still those of {title}.", title=title))
            fields.button("cancel", msg("Cancel"), visit.session.drop_question)
