"""What happens at this cutoff?"""

import streamlit as st

from cutoff_app.live.frames import MATRIX, cell_name, cells_of
from cutoff_app.ui import fields, show
from cutoff_app.ui.components import live_panel
from cutoff_app.ui.visit import current
from cutoff_app.views import threshold as view
from metrics_core.base import msg, say
from metrics_core.numeric import Array
from metrics_core.study import Evaluation
from metrics_core.sweep import METRICS

visit = current()
study, result = visit.study, visit.study.evaluate()

with st.container():
    live_panel(visit)
for finding in study.data_findings:
    if finding.code == "no_scores":
        show.small(finding.message)
for message in result.broken_limits:
    show.alert("warning", message)
if scaled := view.scale_note(result):
    show.small(scaled)
show.link("decide", msg("Next: decide which cutoff to take"))


def behind(result: Evaluation, cell: str) -> Array:
    """The positions of the rows in a cell of the matrix."""
    zone, is_positive = MATRIX[cell]
    return result.rows_in(zone, positive=is_positive)


# A table comes first: an open Plotly chart holds the browser up each time the cutoff moves.
sections = {
    "metrics": msg("All metrics"),
    "gains": msg("Gains and lift"),
    "by_cutoff": msg("Metrics by cutoff"),
    "rows": msg("Rows"),
    "table": msg("Threshold table"),
}
offered = {k: name for k, name in sections.items() if study.has_scores or k in ("metrics", "rows")}
section, tab = show.tabs("detail", offered)
with tab:
    note = view.detail_note(result.policy, is_curve=section in ("gains", "by_cutoff"))
    if note := view.thresholds_note(result) if section == "table" else note:
        show.small(note)
    if section == "metrics":
        show.section(view.metrics_section(result))
    elif section == "gains":
        show.section(view.gains_section(result))
    elif section == "by_cutoff":
        names = {
            key: say(metric.name) for key, metric in METRICS.items() if metric.scale != "times"
        }
        keys = st.multiselect(
            say(msg("Metrics")),
            list(names),
            ["precision", "recall", "f1"],
            names.__getitem__,
            key="metrics by cutoff",
            max_selections=6,
            persist_state="session",
        )
        show.section(view.by_cutoff_section(result, keys))
    elif section == "rows":
        cells = cells_of(result.policy)
        names = {cell: show.literal(cell_name(study.wording, cell)) for cell in cells}
        cell = st.radio(
            say(msg("Cell of the matrix")), cells, 2, names.__getitem__, "cell", horizontal=True
        )
        if len(rows := behind(result, cell)):
            show.preview(
                study.predictions.frame(study.plan.column, rows[: show.PREVIEW_ROWS]), len(rows)
            )
            fields.csv_download(
                f"rows {cell}",
                msg("Download these rows"),
                f"rows-{cell}.csv",
                lambda study: study.predictions.frame(
                    study.plan.column, behind(study.evaluate(), cell)
                ),
            )
        else:
            show.small(msg("There are no such rows."))
    else:
        show.text(msg("Exact counts and every metric, at each stop of the slider."))
        fields.csv_download(
            "thresholds",
            msg("Download the threshold table"),
            "thresholds.csv",
            lambda study: view.thresholds_frame(study.evaluate()),
        )
