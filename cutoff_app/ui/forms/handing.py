"""The notes on a decision, what its hand-over covers, and the files to send."""

import re
import unicodedata
from datetime import date
from functools import partial

import streamlit as st

from cutoff_app.exports.formats import FORMATS, Handover
from cutoff_app.report.optional import completed
from cutoff_app.state.later import handed_history
from cutoff_app.state.samples import SAMPLES
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Download, Visit
from cutoff_app.words.languages import available, language
from metrics_core.base import InputError, msg, quoted, speaking, spoken
from metrics_core.decision.file import decision_bytes
from metrics_core.study.edits.words import Include, SetNote, SetReviewDate
from metrics_core.study.models import challengers
from metrics_core.study.plan import Section
from metrics_core.study.segments import segment_columns
from metrics_core.study.study import Study


def _review_date(text: str) -> SetReviewDate:
    if not text.strip():
        return SetReviewDate(None)
    parts = re.fullmatch(r"\s*(\d{4})\D(\d\d?)\D(\d\d?)\D?\s*", unicodedata.normalize("NFKC", text))
    try:
        return SetReviewDate(date(*map(int, parts.groups() if parts else (0, 0, 0))))
    except ValueError:
        raise InputError(
            msg("{text} is not a date. Type the year first, as in 2027-06-30.", text=quoted(text))
        ) from None


def notes(visit: Visit) -> None:
    written = visit.project.plan.notes
    title, owner, review = st.columns([2, 1, 1])
    with title:
        example = msg("such as Card approvals, first quarter")
        edit = partial(SetNote, "title")
        fields.text("title", msg("Title"), written.title, edit, placeholder=example, max_chars=200)
    with owner:
        fields.text("owner", msg("Owner"), written.owner, partial(SetNote, "owner"), max_chars=200)
    with review:
        day = str(written.review_date or "")
        fields.text("review by", msg("Review by"), day, _review_date, placeholder="YYYY-MM-DD")
    fields.text(
        "reasons",
        msg("Reasons"),
        written.reasons,
        partial(SetNote, "reasons"),
        area=True,
        height=68,
        max_chars=4000,
        placeholder=msg("Why this cutoff, and not the others?"),
    )


def sections(visit: Visit) -> None:
    study = visit.study
    offered: dict[Section, tuple[str, object]] = {
        "tiers": (msg("Include the tiers"), study.has_scores),
        "comparison": (msg("Include the comparison"), challengers(study)),
        "segments": (msg("Include the segments"), segment_columns(study)),
    }
    with st.container(horizontal=True, gap="medium"):
        for section, (label, is_possible) in offered.items():
            if is_possible:
                edit = partial(Include, section)
                fields.checkbox(f"include {section}", label, section in study.plan.sections, edit)


_DOWNLOADS = {
    ".html": (
        msg("Download the memo"),
        msg("To send. It works offline, has the live slider in it, and prints to A4."),
    ),
    ".pptx": (msg("Download the slides"), msg("To show. Its charts and tables can be edited.")),
    ".json": (
        msg("Save the decision"),
        msg("To reopen, apply and check later. It holds your choices, and no row of data."),
    ),
    ".xlsx": (
        msg("Download the workbook"),
        msg("For analysts: the options, thresholds and other tables, as numbers."),
    ),
}


def _file(visit: Visit, suffix: str, study: Study) -> Download:
    decision, sample = visit.session.decision(), SAMPLES.get(visit.project.sample or "")
    words = re.findall(r"\w+", study.plan.notes.title.lower())[:8]
    if not (kind := FORMATS.get(suffix)):
        return Download("-".join([*words, "decision.json"]), decision_bytes(decision))
    with speaking(language(visit.export_language) if visit.export_language else spoken()):
        data = kind.write(
            Handover(
                decision,
                partial(completed, study),
                sample.credit if sample else "",
                open_history=partial(handed_history, visit.session),
            )
        )
    return Download("-".join([*words, kind.file]), data)


def downloads(visit: Visit) -> None:
    others = {
        suffix: (msg("Download: {format}", format=kind.name), "")
        for suffix, kind in FORMATS.items()
        if not kind.is_rule and suffix not in _DOWNLOADS
    }
    grid = st.grid(4, min_column_width=190)
    for place, (suffix, (label, about)) in enumerate((_DOWNLOADS | others).items()):
        with grid.container(border=True):
            look = "secondary" if place else "primary"
            fields.download(
                suffix, label, partial(_file, visit, suffix), type=look, width="stretch"
            )
            show.small(about)
    if len(languages := available()) > 1:
        fields.choice(
            "export language",
            msg("Language of these files"),
            languages,
            visit.export_language or spoken().code,
            partial(setattr, visit, "export_language"),
            width=220,
        )
