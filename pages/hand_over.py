"""What did we decide, and what exactly does operations code?"""

import streamlit as st

from cutoff_app.state.edits import HoldDecision
from cutoff_app.state.uploads import load_decision
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import handing, rule
from cutoff_app.ui.visit import current
from cutoff_app.words import decide as words
from cutoff_app.words.headline import headline
from cutoff_app.words.limits import broken_limits
from cutoff_app.words.proof import holdout_verdict
from metrics_core.base import msg, quoted
from metrics_core.study.edits.rules import AdoptSuggestion

visit = current()
study, loaded = visit.study, visit.project.loaded

with st.container():
    if loaded:
        show.answer(
            msg(
                "This is the rule of the saved decision {name}, which was made on {file}.",
                name=quoted(loaded.name),
                file=quoted(visit.session.decision_in_use().data.file),
            )
        )
        show.small(msg("Upload that file in the sidebar to restore every page and write the memo."))
        fields.button(
            "put away", msg("Hand over this project’s own rule instead"), HoldDecision(None)
        )
    else:
        show.answer(headline(study))
        if verdict := holdout_verdict(study):
            show.alert(verdict.tone, verdict.message)
        for message in broken_limits(study):
            show.alert("warning", message)
        if different := words.better_on_offer(study):
            with st.container(horizontal=True, vertical_alignment="center"):
                show.alert("info", different)
                fields.button("adopt", msg("Adopt it"), AdoptSuggestion("best"))

with st.container():
    if not loaded:
        handing.notes(visit)
        handing.sections(visit)
        handing.downloads(visit)

names = {
    "rule": msg("The rule"),
    "apply": msg("Apply to new scores"),
    "load": msg("Load a decision"),
}
section, tab = show.tabs("hand over", names)
with tab:
    if section == "rule":
        rule.rule(visit)
    elif section == "apply":
        rule.applying(visit)
    else:
        show.text(
            msg("A saved decision applies to new scores. With its data, it restores every page.")
        )
        fields.uploader(
            "decision",
            msg("Saved decision"),
            lambda files: load_decision(visit.session, visit.session.take(files)[0]),
        )

show.link("recheck", msg("Next period: check that it held"))
