"""Which policy should we take?"""

from contextlib import nullcontext

import streamlit as st

from cutoff_app.projects.plan_edits import adopt_suggestion
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import decide as form
from cutoff_app.ui.forms import policy
from cutoff_app.ui.forms.data import sample_holdout
from cutoff_app.ui.visit import current
from cutoff_app.views import decide as view
from cutoff_app.views.options import curve_sections
from metrics_core.base import msg

visit = current()
study, result = visit.study, visit.study.evaluate()

sentence, button = st.columns([6, 1], vertical_alignment="center")
with sentence:
    # What to expect of a band or of groups rests on a search.
    with nullcontext() if result.policy.is_one_cutoff else policy.searching():
        answer = view.proposal_section(result)
    show.answer(answer.conclusion)
with button:
    if result.can_advise and study.has_stakes and result.advice.choice.feasible:
        in_use = result.is_at_best
        label, look = (msg("Adopted"), "secondary") if in_use else (msg("Adopt this"), "primary")
        fields.button("adopt", label, adopt_suggestion("best"), type=look, width="stretch")

with st.container(gap="xsmall"):
    for verdict in answer.alerts:
        show.alert(verdict.tone, verdict.message)
    for section in (view.limits_section(result), view.doubts_section(result)):
        if section.lines or section.method:
            show.section(section)
    sample_holdout(visit)

with st.container(border=True, gap="xsmall"):
    form.money(visit)
    if study.has_scores:
        form.goal(visit)
    if study.plan.money and study.plan.money_is_assumed:
        show.small(msg("These money figures are assumptions. Replace them with your own."))

form.options(visit, result)
with st.container():
    form.show_period_limits(study.wording, study.period_loads())

if study.has_scores:
    with st.container():
        policy.review(visit, result)
        policy.by_group(visit, result)
    curves = curve_sections(result)
    for column, section in zip(st.columns(len(curves)), curves, strict=True):
        with column:
            show.section(section)
    form.what_ifs(result)

show.small(study.wording.words.caveat)
show.link("hand_over", msg("Next: hand the decision over"))
