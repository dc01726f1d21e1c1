"""How sure the best cutoff is, and what going further or other figures would change."""

import streamlit as st

from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from cutoff_app.words import decide, what_if
from cutoff_app.words.figures import count
from cutoff_app.words.limits import broken_limits
from metrics_core.base import msg, together
from metrics_core.choice import Policy, extend
from metrics_core.study.choosing import advice_of, has_stakes, sensitivity_of
from metrics_core.study.edits.view import SetStep


def draw(visit: Visit) -> None:
    study, wording = visit.study, visit.wording
    best, terms = advice_of(study).choice, study.plan.assumptions.money
    if not (best.feasible and has_stakes(study)):
        return
    if not (box := show.expander("what if", msg("How sure is this, and what if things change?"))):
        return
    with box:
        show.bullets(decide.profit_notes(study) or decide.optimism_notes(study, best.point))
        further, finance = st.columns(2, gap="large")
    with further:
        step = study.plan.view.step or what_if.usual_step(study.planned().total)
        show.heading(msg("What would the next {cases} bring?", cases=count(step)))
        side, start = wording.key(wording.words.bold), best.point.threshold
        more = study.cached(extend, study.planned(), start, side, step, study.payoff)
        broken = broken_limits(study, Policy.at(more.threshold))
        show.text(together([what_if.extension(wording, more), *broken]))
        fields.number("step", msg("How many more"), step, SetStep, width=160)
    if not (terms and study.payoff):
        return
    with finance:
        show.heading(msg("What if finance is wrong?"))
        if ranges := sensitivity_of(study):
            show.text(msg("The cutoff stays near-best while any one of these stays within:"))
            show.bullets(what_if.sensitivity_notes(wording, terms, ranges))
        else:
            show.text(
                msg("This cutoff was chosen for another aim, and is not near-best for profit.")
            )
