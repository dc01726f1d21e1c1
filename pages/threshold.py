"""What happens at this cutoff?"""

import streamlit as st

from cutoff_app.ui import fields, show
from cutoff_app.ui.components import live_panel
from cutoff_app.ui.forms import cases
from cutoff_app.ui.visit import current
from cutoff_app.views import threshold as view
from metrics_core.base import msg, say
from metrics_core.sweep import METRICS

visit = current()
study, result = visit.study, visit.study.evaluate()

with st.container():
    live_panel(visit, cases.cell_control(visit))
for finding in study.data_findings:
    if finding.code == "no_scores":
        show.small(finding.message)
for message in result.broken_limits:
    show.alert("warning", message)
if scaled := view.scale_note(result):
    show.small(scaled)
show.link("decide", msg("Next: decide which cutoff to take"))


def curves() -> None:
    if not result.policy.is_one_cutoff:
        show.small(msg("The curves are for one cutoff for everyone, with no review."))
    show.section(view.gains_section(result))
    names = {key: say(metric.name) for key, metric in METRICS.items() if metric.scale != "times"}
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


def metrics() -> None:
    if result.policy.has_band:
        show.small(msg("Metrics are as expected after review."))
    show.section(view.metrics_section(result))
    if study.has_scores:
        fields.csv_download(
            "thresholds",
            msg("Download the threshold table"),
            "thresholds.csv",
            lambda study: view.thresholds_frame(study.evaluate()),
        )
        show.small(msg("Exact counts and every metric, at each stop of the slider."))
        show.small(view.thresholds_note(result))


with st.container(gap="xsmall"):
    cases.in_a_cell(visit, result)
    if study.has_scores and (box := show.expander("curves", msg("Gains, lift and other curves"))):
        with box:
            curves()
    if box := show.expander("metrics", msg("All metrics")):
        with box:
            metrics()
