"""Which policy should we take?"""

from contextlib import nullcontext

import streamlit as st

from cutoff_app.charts import cutoffs as charts
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import goal, money, options, pace, policy, rows, what_if
from cutoff_app.ui.visit import current
from cutoff_app.words import decide as words
from cutoff_app.words import limits
from cutoff_app.words.headline import headline
from cutoff_app.words.proof import holdout_verdict
from metrics_core.base import msg, together
from metrics_core.choice import Policy
from metrics_core.money import payoff_findings
from metrics_core.study.choosing import advice_of, has_stakes, is_at_best
from metrics_core.study.edits.rules import AdoptSuggestion

visit = current()
study, wording = visit.study, visit.wording
plan, advice = study.plan, advice_of(study)
can_advise = study.has_scores and plan.policy.is_one_cutoff
shown = (
    Policy.at(advice.choice.point.threshold) if can_advise and has_stakes(study) else plan.policy
)

sentence, button = st.columns([6, 1], vertical_alignment="center")
with sentence:
    if can_advise and not advice.choice.feasible:
        show.answer(limits.infeasible(wording, advice.choice))
    elif study.has_scores and not has_stakes(study):
        show.answer(words.starting_point(study))
    else:
        # What to expect of a band or of groups rests on a search.
        with nullcontext() if shown.is_one_cutoff else policy.searching():
            said = headline(study, shown)
        show.answer(said)
with button:
    if can_advise and advice.choice.feasible and has_stakes(study):
        in_use = is_at_best(study)
        label, look = (msg("Adopted"), "secondary") if in_use else (msg("Adopt this"), "primary")
        fields.button("adopt", label, AdoptSuggestion("best"), type=look, width="stretch")

with st.container(gap="xsmall"):
    if verdict := holdout_verdict(study, shown):
        show.alert(verdict.tone, verdict.message)
    if not study.has_scores:
        show.small(msg("These are predicted classes, so there is no other cutoff to choose."))
    if not can_advise:
        show.bullets(limits.broken_limits(study))
    elif advice.choice.feasible:
        show.bullets(limits.limit_notes(wording, advice) + limits.reach_notes(study))
        if doubts := words.doubts(study):
            show.alert("warning", together(doubts))
    if study.payoff:
        for finding in study.cached(payoff_findings, study.sweep, study.payoff, wording.flagging):
            show.alert("warning", finding.message)
    rows.sample_holdout(visit)

with st.container(border=True, gap="xsmall"):
    money.draw(visit)
    if study.has_scores:
        goal.draw(visit)
    if plan.assumptions.money and plan.assumptions.money_is_assumed:
        show.small(msg("These money figures are assumptions. Replace them with your own."))

options.draw(visit)
with st.container():
    pace.outcome(visit)

with st.container():
    if study.has_scores:
        policy.review(visit)
        policy.by_group(visit)

if study.has_scores:
    columns = st.columns(2 if study.payoff else 1)
    if study.payoff:
        with columns[0]:
            show.heading(msg("Profit at each cutoff, with the best stretch shaded"))
            show.chart(charts.profit_curve(study), msg("Profit curve"))
    with columns[-1]:
        show.heading(msg("The trade-off"))
        show.chart(charts.trade_off(study), msg("Trade-off curve"))
    what_if.draw(visit)

show.small(wording.words.caveat)
show.link("hand_over", msg("Next: hand the decision over"))
