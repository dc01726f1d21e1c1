"""What do we send the client, and what exactly does operations code?"""

import streamlit as st

from cutoff_app.projects.edits import set_field
from cutoff_app.projects.uploads import load_decision
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import brand, operations
from cutoff_app.ui.forms import hand_over as form
from cutoff_app.ui.forms.decide import offer_recommendation
from cutoff_app.ui.visit import current
from cutoff_app.views.decide import headline
from cutoff_app.views.policy import rule
from metrics_core.base import msg, quoted, say

visit = current()
study, loaded = visit.study, visit.project.loaded

with st.container():
    if loaded:
        decision = visit.session.decision_in_use()
        show.answer(
            msg(
                "This is the rule of the saved decision {name}, which was made on {file}.",
                name=quoted(loaded.name),
                file=quoted(decision.data.file),
            )
        )
        show.text(
            msg("The policy is to {rule}.", rule=rule(decision.wording, decision.plan.policy))
        )
        show.small(msg("Upload that file in the sidebar to restore every page and write the memo."))
        fields.button(
            "put away", msg("Hand over this project’s own rule instead"), set_field("loaded")(None)
        )
    else:
        result = study.evaluate()
        show.answer(headline(result))
        for message in result.broken_limits:
            show.alert("warning", message)
        if not result.is_near_best:
            offer_recommendation(result)

with st.container():
    if not loaded:
        form.downloads(visit)
        form.topics(visit)
        # These are drawn while closed, so that text typed just before a reload finds its box.
        with st.expander(say(msg("Add a title, names and reasons")), key="written notes"):
            form.notes(visit)
        with st.expander(say(msg("Your logo, colour and slide template")), key="brand"):
            brand.draw(visit)

if box := show.expander("code", msg("The rule as code, for operations")):
    with box:
        operations.rule(visit)
if box := show.expander("apply", msg("Apply to new scores")):
    with box:
        operations.new_scores(visit)
if box := show.expander("load", msg("Load a decision")):
    with box:
        show.text(
            msg("A saved decision applies to new scores. With its data, it restores every page.")
        )
        fields.uploader(
            "decision",
            msg("Saved decision"),
            lambda files: load_decision(visit.session, visit.session.take(files)[0]),
        )

show.link("recheck", msg("Next period: check that it held"))
