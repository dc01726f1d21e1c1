"""One run of the app: take the edits, then draw the page with its head and the sidebar."""

from contextlib import ExitStack

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from cutoff_app import traffic
from cutoff_app.paths import PACKAGE
from cutoff_app.state.changes import change_between
from cutoff_app.state.desk import Step
from cutoff_app.theme.markup import stylesheet
from cutoff_app.ui import address, fields, outbox, presence, show, sidebar
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.forms import asking
from cutoff_app.ui.visit import Visit
from cutoff_app.words.notices import Notice
from cutoff_app.words.rows import reading_and_rows
from metrics_core.base import InputError, msg, quoted, say, spoken, together
from metrics_core.study.checks import data_findings


def run(page: StreamlitPage) -> None:
    visit = presence.arrive()
    with traffic.running(visit):
        _run(visit, page)


def _run(visit: Visit, page: StreamlitPage) -> None:
    name = page.url_path or "threshold"
    st.set_page_config(page_title=f"{page.title} · Cutoff")
    st.html(f"<style>{stylesheet('theme/app.css')}</style>")
    st.logo(str(PACKAGE / "theme" / "logo.svg"), icon_image=str(PACKAGE / "theme" / "icon.svg"))
    # Each part has a container, so that what follows keeps its place as messages come and go.
    with st.container(key="working"):
        _begin(visit, name)
    if visit.language not in ("", spoken().code):
        st.rerun()
    with st.container(key="unseen"):
        outbox.acknowledge(visit)
    top, unseen_refusals = st.container(), st.container(key="refusals")
    refused = visit.refused
    with ExitStack() as afterwards:
        if name == "threshold":  # the browser is slow to redraw these, so the picture goes first
            afterwards.callback(_address_and_sidebar, visit)
        else:
            _address_and_sidebar(visit)
        with top:
            _head(visit, page.title)
            _messages(visit, name)
        _body(visit, page, name)
    with unseen_refusals:
        _refusals(visit)
    outbox.deliver_late(visit)
    if visit.refused != refused:  # Undo's hint was written before the boxes were drawn
        st.rerun()


def _address_and_sidebar(visit: Visit) -> None:
    address.keep_current(visit)
    with st.sidebar:
        sidebar.draw(visit)


def _body(visit: Visit, page: StreamlitPage, name: str) -> None:
    if asking.doubts(visit, name):
        return
    try:
        page.run()
    except InputError as error:
        show.alert("error", error.message)
    except show.PageEnd:
        pass


def _begin(visit: Visit, page: str) -> None:
    asked = st.query_params.to_dict()
    if not visit.is_open:
        with st.spinner(say(msg("Opening…")), show_time=True), visit.lock:
            if not visit.is_open:
                address.start(visit, asked)
    if visit.page not in ("", page):
        visit.notices = []
        visit.refusals = {t: one for t, one in visit.refusals.items() if not one.was_told}
    visit.page = page
    outbox.deliver(visit)


def _head(visit: Visit, title: str) -> None:
    with st.container(horizontal=True, wrap=False, gap="xsmall", key="head"):
        show.page_head(title, visit.title, reading_and_rows(visit.study))
        _step(visit, -1)
        _step(visit, 1)


def _change(visit: Visit, step: Step) -> str | None:
    """What Undo or Redo would do. Text that was refused is taken back before any edit."""
    if step < 0 and visit.refused:
        return msg("the refused entry {typed}", typed=quoted(visit.refusals[visit.refused].typed))
    if step < 0 and visit.session.was_just_asked:
        return msg("the change that waits for an answer")
    other = visit.session.beside(step)
    return change_between(visit.project, other) if other else None


def _step(visit: Visit, step: Step) -> None:
    hint = msg("Nothing to undo") if step < 0 else msg("Nothing to redo")
    if change := _change(visit, step):
        undo, redo = msg("Undo: {change}", change=change), msg("Redo: {change}", change=change)
        hint = undo if step < 0 else redo

    def take() -> Notice | None:
        if not (change := _change(visit, step)):
            return None
        if step < 0 and visit.refused:
            del visit.refusals[visit.refused]
        else:
            visit.session.step(step)
        undone, redone = (
            msg("Undone: {change}.", change=change),
            msg("Redone: {change}.", change=change),
        )
        return Notice("info", undone if step < 0 else redone)

    # It is never disabled: what was typed a moment ago may be the thing to undo.
    label = msg("Undo") if step < 0 else msg("Redo")
    fields.button(f"step {step}", label, take, repeats=True, type="tertiary", help=hint)


def _messages(visit: Visit, page: str) -> None:
    if visit.notices:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container():
                for notice in visit.notices:
                    show.alert(notice.tone, notice.message)
            fields.button("dismiss", msg("Dismiss"), None)
    asking.question(visit, with_pickers=page != "data")
    if page != "data" and not visit.study.predictions.doubts:
        show_findings(visit, [f for f in data_findings(visit.study) if f.stands("every page")])
    if problem := visit.study.problem:
        show.alert("warning", together([msg("The money is left out for now."), problem.message]))


def _refusals(visit: Visit) -> None:
    """Text that was refused after its own page had been left."""
    for refusal in visit.refusals.values():
        refusal.is_showing, refusal.was_drawn = refusal.was_drawn or not refusal.was_shown, False
        if not refusal.was_shown:
            refused = msg("{typed} was not used.", typed=quoted(refusal.typed))
            show.alert("error", together([refused, refusal.message]))
            refusal.was_told = True
