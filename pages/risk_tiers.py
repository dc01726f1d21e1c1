"""Can we trust the probabilities, and what do we charge each level of risk?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from cutoff_app.projects.starting import CREDIT
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import tiers as form
from cutoff_app.ui.projects import turn_to
from cutoff_app.ui.visit import current
from cutoff_app.views import tiers as view
from metrics_core.base import msg, say

visit = current()

if not visit.study.has_scores:
    show.answer(msg("Tiers need scores, and this file holds only predicted classes."))
    show.text(msg("Ask for the model’s probabilities, and upload those."))
    sample = partial(turn_to, visit, CREDIT.key)
    fields.button("credit sample", msg("Try it on the credit sample"), sample, type="primary")
    show.link("segments", msg("Next: whom does the rule treat differently?"))
    show.stop()

with st.container(key="thinking"), st.spinner(say(msg("Checking the probabilities…"))):
    result = visit.study.tiers()
    verdict, table = view.calibration_section(result), view.tiers_section(result)

show.section(verdict, leads=True)
columns = st.columns(2 if result.calibration else 1)
if result.calibration:
    with columns[0]:
        show.section(view.reliability_section(result))
with columns[-1]:
    show.section(view.rates_section(result))

with st.container():
    form.recalibration(visit, result)
    if result.calibration:
        title = msg("For analysts: Brier score, log loss, slope and intercept")
        with st.expander(say(title), key="calibration figures"):
            show.section(view.figures_section(result))

show.heading(table.heading)
form.edges(visit, result.plan)
show.section(replace(table, heading=""))
form.offers(visit, result.plan)

if pricing := view.pricing_section(result):
    show.section(pricing)
elif visit.study.wording.trade != "campaign":
    show.link("decide", msg("To price each tier, set the money to Loans on Decide"))

show.link("compare_models", msg("Next: is another model better?"))
