"""Is the challenger better where we operate?"""

from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from cutoff_app.projects.plan_edits import set_basis, set_challenger, use_model
from cutoff_app.projects.starting import CREDIT
from cutoff_app.ui import fields, projects, show
from cutoff_app.ui.components import grid_with_buttons
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.forms.data import add_file
from cutoff_app.ui.visit import current
from cutoff_app.views import compare as view
from cutoff_app.views.charts import IN_A_PICKER, short_names
from metrics_core.analysis import Basis
from metrics_core.base import msg, say
from metrics_core.study import ComparisonResult, Study

NEXT = msg("Next: whom does the policy treat differently?")
# Past this many, the AUCs would double the wait, so they are worked out when asked for.
MANY_SCORES = 1_500_000
visit = current()
study, wording, others = visit.study, visit.study.wording, visit.study.challengers


def offer_another_model() -> None:
    show.answer(view.nothing_to_compare(study))
    show_findings(visit, [f for f in study.predictions.findings if f.code == "score_left_out"])
    if not others:
        show.text(
            msg("Give the file a score column for each model, or add a file with another’s scores.")
        )
    if not visit.session.question:
        add_file(visit)
    label = msg("Try it on the credit sample")
    fields.button("credit sample", label, lambda: projects.turn_to(visit, CREDIT.key))


def changing_sides(study: Study, *, acted: bool) -> pd.DataFrame:
    return study.compare().changing_sides(acted=acted)


def over_all_cutoffs(result: ComparisonResult) -> None:
    with st.spinner(say(msg("Comparing them over all cutoffs…"))):
        aucs = view.auc_section(result)
    show.section(aucs)
    kind, tab = show.tabs("curves", view.overlays(result))
    with tab:
        about = msg("Every model’s curve, with a dot at its operating point")
        show.chart(view.overlay(result, kind), about)
        if note := view.drawn_note(result):
            show.small(note)


if not study.can_compare:
    offer_another_model()
    show.link("segments", NEXT)
    show.stop()

with st.container(key="thinking"), st.spinner(say(msg("Comparing the models…"))):
    result = study.compare()
    winner = view.winner_section(result)

with st.container():
    show.section(winner, leads=True)
    for name in others:
        show_findings(visit, study.score_findings(name), key="challenger")
    if result.treats_all_alike:
        show.link("threshold", msg("Move the cutoff"))
board = view.leaderboard_section(result)
grid_with_buttons("use model", board.grids[0], {name: use_model(name) for name in others})
show.small(board.method[0])

show.heading(msg("If you switched"))
pickers, short = st.columns([1, 1, 1.3]), short_names(study.data.models, IN_A_PICKER)
with pickers[0]:
    about = msg("The model in use, which is the current one on every page.")
    fields.choice("champion", msg("Champion"), short, result.champion, use_model, help=about)
with pickers[1]:
    offered = {name: short[name] for name in others}
    fields.choice("challenger", msg("Challenger"), offered, result.challenger, set_challenger)
with pickers[2]:
    bases = {one: view.basis_name(wording, one) for one in get_args(Basis)}
    about = msg("The same cutoff means different things to different models.")
    fields.choice("basis", msg("Compare at"), bases, study.plan.view.basis, set_basis, help=about)
with st.container():
    show.section(view.switch_section(result))
    if switch := result.switch:
        matrices = view.matrix_sections(result, switch)
        for column, matrix in zip(st.columns(2, gap="large"), matrices, strict=True):
            with column:
                show.section(matrix)
        show.section(view.swaps_section(wording, switch))
        with st.container(horizontal=True):
            for acted, verb in ((True, wording.words.acted), (False, wording.words.left)):
                fields.csv_download(
                    f"changing sides {acted}",
                    msg("Download the newly {verb}", verb=verb),
                    msg("newly-{verb}.csv", verb=verb),
                    partial(changing_sides, acted=acted),
                )

if len(study.data.outcome) * len(study.data.models) <= MANY_SCORES:
    show.heading(msg("Over all cutoffs"))
    over_all_cutoffs(result)
elif box := show.expander("over all cutoffs", msg("Over all cutoffs: AUC and curves")):
    with box:
        over_all_cutoffs(result)
show.link("segments", NEXT)
