"""The files to send, and the notes and topics that go into them."""

import re
import unicodedata
from datetime import date
from functools import partial

import streamlit as st

from cutoff_app.projects.edits import set_field
from cutoff_app.projects.later import handed_history
from cutoff_app.projects.plan_edits import include_topic
from cutoff_app.projects.starting import SAMPLES
from cutoff_app.render.formats import FORMATS
from cutoff_app.text.languages import available, language
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Download, Visit
from cutoff_app.views.hand_over import Handover
from metrics_core.base import InputError, msg, quoted, speaking, spoken
from metrics_core.decision import Topic
from metrics_core.study import Study

_NAMES = {"title": msg("Title"), "client": msg("Prepared for"), "owner": msg("Owner")}


def _review_date(text: str) -> date | None:
    if not text.strip():
        return None
    parts = re.fullmatch(r"\s*(\d{4})\D(\d\d?)\D(\d\d?)\D?\s*", unicodedata.normalize("NFKC", text))
    try:
        return date(*map(int, parts.groups() if parts else (0, 0, 0)))
    except ValueError:
        raise InputError(
            msg("{text} is not a date. Type the year first, as in 2027-06-30.", text=quoted(text))
        ) from None


def notes(visit: Visit) -> None:
    """The title, client, owner, day of review and reasons."""
    written = visit.project.plan.notes
    *columns, review = st.columns([2, 1.3, 1.3, 1])
    for column, (name, label) in zip(columns, _NAMES.items(), strict=True):
        example = msg("such as Card approvals, first quarter") if name == "title" else None
        value, edit = getattr(written, name), set_field(f"plan.notes.{name}")
        with column:
            fields.text(name, label, value, edit, placeholder=example, max_chars=200)
    with review:
        day = str(written.review_date or "")
        edit = set_field("plan.notes.review_date", _review_date)
        fields.text("review by", msg("Review by"), day, edit, placeholder="YYYY-MM-DD")
    fields.text(
        "reasons",
        msg("Reasons"),
        written.reasons,
        set_field("plan.notes.reasons"),
        area=True,
        height=68,
        max_chars=4000,
        placeholder=msg("Why this cutoff, and not the others?"),
    )


def topics(visit: Visit) -> None:
    """A tick box for each topic that the files could cover, and the language to write them in."""
    study = visit.study
    offered: dict[Topic, tuple[str, object]] = {
        "tiers": (msg("Include the tiers"), study.has_scores),
        "comparison": (msg("Include the comparison"), study.challengers),
        "segments": (msg("Include the segments"), study.segment_columns),
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for topic, (label, is_possible) in offered.items():
            if is_possible:
                edit = partial(include_topic, topic)
                fields.checkbox(f"include {topic}", label, topic in study.plan.sections, edit)
        if len(languages := available()) > 1:
            fields.choice(
                "export language",
                msg("Language of these files"),
                languages,
                visit.export_language or spoken().code,
                partial(setattr, visit, "export_language"),
                width=220,
            )


_LEADING: dict[str, tuple[str, str]] = {
    ".html": (
        msg("Download the memo"),
        msg(
            "A calculator to send. The reader types their own costs, or plays Present. It works "
            "offline, and holds no rows."
        ),
    ),
    ".pptx": (
        msg("Download the slides"),
        msg("A deck to show, with the recommendation first. Its charts and text can be edited."),
    ),
}
_FURTHER: dict[str, tuple[str, str]] = {
    ".json": (msg("Save the decision"), msg("To reopen, apply and check later.")),
    ".xlsx": (msg("Download the workbook"), msg("Every table, as numbers.")),
}


def _file(visit: Visit, suffix: str, study: Study) -> Download:
    session, sample = visit.session, SAMPLES.get(visit.project.sample or "")
    decision, words = session.decision(), re.findall(r"\w+", study.plan.notes.title.lower())[:8]
    if not (kind := FORMATS.get(suffix)):
        return Download("-".join([*words, "decision.json"]), decision.to_bytes())
    with speaking(language(visit.export_language) if visit.export_language else spoken()):
        credit, later = sample.credit if sample else "", handed_history(session)
        data = kind.write(Handover(study.completed(), decision, credit, later, session.brand()))
    return Download("-".join([*words, kind.file]), data)


def downloads(visit: Visit) -> None:
    """The memo and the slides, and under them a quieter button for each other file."""
    with st.container(horizontal=True, key="leading"):
        for suffix, (label, about) in _LEADING.items():
            with st.container(border=True, gap="xsmall", height="stretch"):
                show.heading(FORMATS[suffix].name)
                show.text(about)
                fields.download(suffix, label, partial(_file, visit, suffix), type="primary")
    others = {
        suffix: (msg("Download: {format}", format=kind.name), "")
        for suffix, kind in FORMATS.items()
        if not kind.is_rule and suffix not in _LEADING | _FURTHER
    }
    with st.container(horizontal=True, key="further"):
        for suffix, (label, about) in (_FURTHER | others).items():
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                fields.download(suffix, label, partial(_file, visit, suffix))
                show.small(about)
