"""Which rows and columns are used, and why?"""

import numpy as np
import streamlit as st

from cutoff_app.paths import HOME
from cutoff_app.state.samples import SAMPLES
from cutoff_app.tables.intake import file_notes, row_counts_table
from cutoff_app.ui import fields, show
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.forms import intake, rows
from cutoff_app.ui.visit import Download, current
from cutoff_app.words.rows import reading_and_rows
from metrics_core.base import msg
from metrics_core.intake import Predictions
from metrics_core.study.checks import data_findings, findings_about

visit = current()
study, question = visit.study, visit.session.question
predictions, column = study.predictions, study.plan.column
table = question.table if question else predictions.table

with st.container():
    if not question and not predictions.doubts:
        show.answer(reading_and_rows(study))
        others = (name for name in predictions.data.models if name != column)
        about_others = [finding for name in others for finding in findings_about(study, name)]
        show_findings(visit, about_others + data_findings(study))

with st.container(border=True):
    if question:
        intake.join_choice(question)
    intake.main_roles(visit)
    intake.score_roles(visit)
    intake.other_roles(visit)
    intake.reading(visit)

if table:
    show.heading(msg("Which rows"))
    with st.container(border=True):
        rows.draw(visit)
    show.heading(msg("The file"))
    show.bullets(file_notes(table))
    if (sample := SAMPLES.get(visit.project.sample or "")) and not question:
        show.small(sample.credit)
    show.preview(table.frame(np.arange(min(len(table), show.PREVIEW_ROWS))), len(table))

row_counts, more = st.columns(2, gap="large")
if not question:
    with row_counts:
        show.heading(msg("Where every row went"))
        tally = study.cached(Predictions.row_counts, predictions, column)
        show.grid(row_counts_table(tally))
        if tally.left_out:
            fields.csv_download(
                "left out",
                msg("Download the rows left out"),
                "left-out.csv",
                lambda study: study.predictions.left_out(study.plan.column),
            )
with more:
    show.heading(msg("More data"))
    intake.add_file(visit)
    fields.download(
        "template",
        msg("Download a template"),
        lambda _: Download("template.csv", (HOME / "sample_data" / "template.csv").read_bytes()),
    )
    show.small(msg("Limits: 1 GB as sent, unpacked or decoded, 2,000 columns and 20 models."))

show.link("threshold", msg("Next: move the cutoff"))
