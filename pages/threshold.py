"""What happens at this cutoff?"""

import streamlit as st

from cutoff_app.charts import cutoffs as charts
from cutoff_app.live.frames import MATRIX, cell_name, cells_of
from cutoff_app.tables import cutoffs as tables
from cutoff_app.ui import fields, show
from cutoff_app.ui.components import live_panel
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.visit import current
from cutoff_app.words.limits import broken_limits
from cutoff_app.words.threshold import detail_note, scale_note
from metrics_core.base import msg, say
from metrics_core.numeric import Array
from metrics_core.study.checks import data_findings
from metrics_core.study.sliding import rows_in, slider_table
from metrics_core.study.study import Study
from metrics_core.sweep import METRICS

visit = current()
study, wording = visit.study, visit.wording
findings = data_findings(study)

with st.container():
    show_findings(visit, [finding for finding in findings if finding.stands("above the panel")])
with st.container():
    live_panel(visit)
for finding in findings:
    if finding.stands("under the panel"):
        show.small(finding.message)
for message in broken_limits(study):
    show.alert("warning", message)
if scaled := scale_note(study):
    show.small(scaled)
show.link("decide", msg("Next: decide which cutoff to take"))


def behind(study: Study, cell: str) -> Array:
    zone, is_positive = MATRIX[cell]
    return rows_in(study, zone, positive=is_positive)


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
    if note := detail_note(study.plan.policy, is_curve=section in ("gains", "by_cutoff")):
        show.small(note)
    if section == "metrics":
        show.grid(tables.metrics(wording, study.point))
        if study.has_scores:
            show.grid(tables.ranking(study.sweep.ranking))
    elif section == "gains":
        gains, lift = st.columns(2)
        with gains:
            show.small(
                msg(
                    "Gains: how much is caught for the volume. "
                    "The dotted line is picking at random."
                )
            )
            show.chart(charts.against_volume(study, "recall"), msg("Gains curve"))
        with lift:
            show.small(msg("Lift: how many times better than picking at random."))
            show.chart(charts.against_volume(study, "lift"), msg("Lift curve"))
    elif section == "by_cutoff":
        names = {key: say(metric.name) for key, metric in METRICS.items() if key != "lift"}
        keys = st.multiselect(
            say(msg("Metrics")),
            list(names),
            ["precision", "recall", "f1"],
            names.__getitem__,
            key="metrics by cutoff",
            max_selections=6,
            persist_state="session",
        )
        show.chart(charts.against_threshold(study, keys), msg("Metrics against the cutoff"))
    elif section == "rows":
        cells = cells_of(study.plan.policy)
        names = {cell: show.literal(cell_name(wording, cell)) for cell in cells}
        cell = st.radio(
            say(msg("Cell of the matrix")), cells, 2, names.__getitem__, "cell", horizontal=True
        )
        if len(rows := behind(study, cell)):
            show.preview(
                study.predictions.frame(study.plan.column, rows[: show.PREVIEW_ROWS]), len(rows)
            )
            fields.csv_download(
                f"rows {cell}",
                msg("Download these rows"),
                f"rows-{cell}.csv",
                lambda study: study.predictions.frame(study.plan.column, behind(study, cell)),
            )
        else:
            show.small(msg("There are no such rows."))
    else:
        show.text(msg("Exact counts and every metric, at each stop of the slider."))
        label = msg("Download the threshold table")
        fields.csv_download("thresholds", label, "thresholds.csv", slider_table)
