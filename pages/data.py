"""Which rows and columns are used, and why?"""

import numpy as np
import streamlit as st

from cutoff_app.paths import HOME
from cutoff_app.projects.starting import SAMPLES
from cutoff_app.ui import fields, show
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.forms import data as form
from cutoff_app.ui.forms import reading
from cutoff_app.ui.visit import Download, current
from cutoff_app.views.data import file_section, headline, rows_section
from metrics_core.base import msg, say

visit = current()
study, question = visit.study, visit.session.question
predictions, column = study.predictions, study.plan.column
table = question.table if question else predictions.table

with st.container():
    if not question and not predictions.doubts:
        others = (name for name in predictions.data.models if name != column)
        about_others = [finding for name in others for finding in study.score_findings(name)]
        show.answer(headline(study.row_counts, about_others + study.data_findings))
        show_findings(visit, about_others + study.data_findings)

with st.container():
    if table:
        form.main_roles(visit)
        st.space()  # for the table's toolbar, which a touch screen always shows
        show.preview(table.frame(np.arange(min(len(table), show.PREVIEW_ROWS))), len(table))

# These are drawn while closed, so that text typed just before a reload finds its box.
if table or (question and reading.could_help(question.error, table)):
    with st.expander(say(msg("How the columns are read")), bool(question)):
        form.score_roles(visit)
        form.other_roles(visit)
        reading.of_inputs(visit)
        if table:
            sample = None if question else SAMPLES.get(visit.project.sample or "")
            show.section(file_section(table, sample.credit if sample else ""))
with st.expander(say(msg("Which rows")), bool(question and table)):
    form.which_rows(visit)
    if not question:
        show.section(rows_section(study.row_counts))
    if not question and study.row_counts.left_out:
        fields.csv_download(
            "left out",
            msg("Download the rows left out"),
            "left-out.csv",
            lambda study: study.predictions.left_out(study.plan.column),
        )
with st.expander(say(msg("More data")), bool(question)):
    form.add_file(visit)
    fields.download(
        "template",
        msg("Download a template"),
        lambda _: Download("template.csv", (HOME / "sample_data" / "template.csv").read_bytes()),
    )
    show.small(msg("Limits: 1 GB as sent, unpacked or decoded, 2,000 columns and 20 models."))

show.link("threshold", msg("Next: move the cutoff"))
