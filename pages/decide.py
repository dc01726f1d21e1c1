"""Where do we draw the line, and what does it gain us?"""

from contextlib import nullcontext

import streamlit as st

from cutoff_app.ui import show
from cutoff_app.ui.forms import cases, policy, stakes
from cutoff_app.ui.forms import decide as form
from cutoff_app.ui.forms.data import sample_holdout
from cutoff_app.ui.forms.later import parent_line
from cutoff_app.ui.visit import current
from cutoff_app.views.decide import answer_section
from cutoff_app.views.screening import no_curve_note, predictive_section
from metrics_core.base import msg

visit = current()
study, result = visit.study, visit.study.evaluate()

parent_line(visit)
stakes.form(visit)

with st.container(gap="xsmall"):
    # What to expect of a band or of groups rests on a search.
    with nullcontext() if result.policy.is_one_cutoff else policy.searching():
        answer = answer_section(result)
    show.lead(answer)
    offers = st.container(gap="xsmall")

with st.container(key="beside"):
    picture, figures = st.columns([1, 1], gap="medium")
with picture:
    show.charts(answer)
    if note := no_curve_note(result):
        show.small(note)
with figures:
    show.grid(*answer.grids)
    if predictive := predictive_section(result):
        show.grid(*predictive.grids)
    form.lists(result)
with offers:  # last, since it may have to judge every other model
    form.offers(result)

with st.container():
    stakes.show_period_limits(study.wording, study.period_loads())
with st.container(gap="xsmall"):
    cases.that_change(result)
    if result.offers_stress:
        form.stress(result)
    if study.has_scores:
        form.options(visit, result)
        policy.review(visit, result)
        policy.by_group(visit, result)

sample_holdout(visit)
show.small(study.wording.words.caveat)
with st.container(horizontal=True):
    show.link("risk_tiers", msg("Next: can the scores be trusted?"))
    show.link("hand_over", msg("Or hand the decision over now"))
