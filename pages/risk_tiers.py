"""Can we trust the probabilities, and what do we charge each level of risk?"""

import streamlit as st

from cutoff_app.ui import show
from cutoff_app.ui.forms import tiers as form
from cutoff_app.ui.forms.data import offer_sample
from cutoff_app.ui.visit import current
from cutoff_app.views import tiers as view
from metrics_core.base import msg, say

NEXT = msg("Next: is another model better?")
visit = current()

if not visit.study.has_scores:
    show.answer(msg("Tiers need scores, and this file holds only predicted classes."))
    show.text(msg("Ask for the model’s probabilities, and upload those."))
    offer_sample(visit)
    show.link("compare_models", NEXT)
    show.stop()

with st.container(key="thinking"), st.spinner(say(msg("Checking the probabilities…"))):
    result = visit.study.tiers()
    verdict, table = view.calibration_section(result), view.tiers_section(result)

show.section(verdict, leads=True)
show.text(table.conclusion)
show.charts(view.rates_section(result))
with st.container():
    for notice in table.alerts:
        show.alert(notice.tone, notice.message)
    show.bullets(table.sentences)
    show.grid(table.grids[0])
    form.recalibration(visit, result)

# It is drawn while closed, so that edges typed just before a reload find their box.
with st.expander(say(msg("Change the tiers")), key="tier edges"):
    form.edges(visit, result.plan)
title = msg("Name and price the tiers") if result.pricing else msg("Name the tiers")
if box := show.expander("tier offers", title):
    with box:
        form.offers(visit, result.plan)
        if pricing := view.pricing_section(result):
            show.section(pricing, titled=False)
        elif visit.study.wording.words.bold == "passed":
            show.link("decide", msg("To price each tier, type the margin and the loss on Decide"))
title = msg("For analysts: Brier score, log loss, slope and intercept")
if result.calibration and (box := show.expander("calibration figures", title)):
    with box:
        show.section(view.figures_section(result))
        show.small(table.method[0])
show.link("compare_models", NEXT)
