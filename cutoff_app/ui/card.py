"""The one card that settles how a file is read, before any figure is shown."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from cutoff_app.projects.edits import answer
from cutoff_app.projects.session import Question
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import data as form
from cutoff_app.ui.forms import reading
from cutoff_app.ui.visit import Visit
from cutoff_app.views.data import Line, card_lines, card_rows, card_title
from metrics_core.base import Doubt, UnsureError, msg, msg_in, quoted


def _score_pickers(visit: Visit) -> None:
    form.scores(visit)
    form.score_roles(visit)


def _outcome_pickers(visit: Visit) -> None:
    form.outcome(visit)
    form.add_file(visit)


_PICKERS: dict[str, Callable[[Visit], object]] = {
    "file": reading.of_inputs,
    "outcome": _outcome_pickers,
    "score": _score_pickers,
    "rows": form.which_rows,
    "sizes": partial(form.column_roles, roles=("weight", "count")),
}


def is_asking(visit: Visit) -> bool:
    """Whether a question takes the page's place. A file that is refused leaves it as it was."""
    asked = visit.session.question
    is_new = asked and isinstance(asked.error, UnsureError) and not asked.amends
    return bool(is_new or visit.study.predictions.doubts)


def name(visit: Visit) -> str:
    """Of the files that the card is about."""
    asked = visit.session.question
    return " + ".join(file.name for file in asked.inputs.files) if asked else visit.title


def draw(visit: Visit, *, with_pickers: bool) -> None:
    """The card, if anything is open. The Data page has pickers of its own."""
    if asked := visit.session.question:
        with st.container(border=True, key="card"):
            _unread(visit, asked, with_pickers=with_pickers)
    elif doubts := visit.study.predictions.doubts:
        with st.container(border=True, key="card"):
            _guessed(visit, doubts, with_pickers=with_pickers)


def _guessed(visit: Visit, doubts: Sequence[Doubt], *, with_pickers: bool) -> None:
    """A file that was read by its best guesses, of which some are weak."""
    show.question(card_title(visit.study))
    for line in card_lines(visit.study):
        _line(visit, line, with_pickers=with_pickers)
    with st.container(horizontal=True, vertical_alignment="bottom", key="card-foot"):
        if not visit.study.predictions.table.edges:  # whose rows are not the file's own
            show.grid(card_rows(visit.study))
        guesses = answer(*(doubt.guess for doubt in doubts))
        fields.button(
            f"yes {[d.message for d in doubts]}", msg("Yes, go on"), guesses, type="primary"
        )


def _line(visit: Visit, line: Line, *, with_pickers: bool) -> None:
    def toggle() -> None:
        visit.changing = "" if visit.changing == line.key else line.key

    is_open = visit.changing == line.key
    with st.container(horizontal=True, wrap=False, key=f"card-{line.key}"):
        show.card_line(line.name, line.says, [doubt.why for doubt in line.doubts])
        if with_pickers:
            label = msg("Close") if is_open else msg_in("button", "Change")
            fields.button(f"change {line.key}", label, toggle, type="tertiary")
    with st.container():
        for doubt in line.doubts if is_open or not with_pickers else ():
            reading.answers(doubt, answer)
        if is_open and with_pickers:
            _PICKERS[line.key](visit)


def _unread(visit: Visit, asked: Question, *, with_pickers: bool) -> None:
    """Files that no guess can read, with only the controls that could help."""
    error = asked.error
    if isinstance(error, UnsureError):
        show.question(msg("{file} needs an answer.", file=name(visit)))
        for doubt in error.doubts:
            reading.ask(doubt, answer)
    else:
        show.alert("error", error.message)
    if with_pickers:
        if asked.table:
            form.main_roles(visit)
        if error.asks in ("weight", "count", "amount"):
            form.column_roles(visit, roles=("weight", "count", "amount"))
        if error.asks == "cluster":
            form.column_roles(visit, roles=("cluster",))
        if reading.could_help(error, asked.table):
            reading.of_inputs(visit)
        if asked.table and error.asks in ("label", "score"):
            form.add_file(visit)
    with st.container(horizontal=True, vertical_alignment="center"):
        if not is_asking(visit):
            title = quoted(visit.title)
            show.small(msg("Meanwhile the figures are still those of {title}.", title=title))
        fields.button("cancel", msg("Cancel"), visit.session.drop_question)
