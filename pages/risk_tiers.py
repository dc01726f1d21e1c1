"""Can we trust the probabilities, and what do we charge each level of risk?"""

from functools import partial

import streamlit as st

from cutoff_app.charts import tiers as charts
from cutoff_app.state.samples import CREDIT
from cutoff_app.tables import tiers as tables
from cutoff_app.theme.palette import model_colour
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import recalibration
from cutoff_app.ui.forms import tiers as form
from cutoff_app.ui.projects import turn_to
from cutoff_app.ui.visit import current
from cutoff_app.words import tiers as words
from metrics_core.analysis import unclear_neighbours
from metrics_core.base import msg, say, together
from metrics_core.study.probabilities import calibration_of
from metrics_core.study.tiers import pricing_of, tier_plan, tiers_of, treatment_of

visit = current()
study, wording = visit.study, visit.wording

if not study.has_scores:
    show.answer(msg("Tiers need scores, and this file holds only predicted classes."))
    show.text(msg("Ask for the model’s probabilities, and upload those."))
    sample = partial(turn_to, visit, CREDIT.key)
    fields.button("credit sample", msg("Try it on the credit sample"), sample, type="primary")
    show.link("segments", msg("Next: whom does the rule treat differently?"))
    show.stop()

with st.container(key="thinking"), st.spinner(say(msg("Checking the probabilities…"))):
    plan = tier_plan(study)
    tiers = tiers_of(study, plan)
    calibration = calibration_of(study) if study.has_probabilities else None

with st.container():
    if calibration:
        show.answer(words.trust_verdict(wording, calibration))
        show.text(together(words.zone_notes(wording, calibration) + words.ranking_note(study)))
    else:
        show.answer(words.not_probabilities(study.sweep))

columns = st.columns(2 if calibration else 1)
if calibration:
    with columns[0]:
        show.heading(msg("Predicted against observed"))
        show.chart(charts.reliability(calibration, model_colour(study)), msg("Reliability diagram"))
with columns[-1]:
    show.heading(msg("By tier"))
    show.chart(charts.tier_rates(wording, plan, tiers), msg("Event rate by tier"))

with st.container():
    recalibration.draw(visit, calibration)
    if calibration:
        title = msg("For analysts: Brier score, log loss, slope and intercept")
        with st.expander(say(title), key="calibration figures"):
            show.grid(tables.calibration({msg("Value"): calibration}))

show.heading(msg("Tiers"))
form.edges(visit, plan)
with st.container():
    show.grid(
        tables.tiers(
            wording, plan, tiers, judged=bool(calibration), treated=treatment_of(study, plan)
        )
    )
    if calibration:
        show.small(words.JEFFREYS)
    for note in words.neighbour_notes(plan, unclear_neighbours(study.event_sweep, tiers)):
        show.alert("warning", note)
form.offers(visit, plan)

if pricing := pricing_of(study, plan):
    show.heading(msg("A price for each tier"))
    show.text(words.pricing_verdict(wording, pricing))
    show.grid(tables.pricing(wording, plan, pricing))
    show.small(words.TAKE_UP)
elif wording.trade != "campaign":
    show.link("decide", msg("To price each tier, set the money to Loans on Decide"))

show.link("compare_models", msg("Next: is another model better?"))
