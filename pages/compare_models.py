"""Is another model better where we operate?"""

from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from cutoff_app.projects.plan_edits import set_basis, set_challenger, use_model
from cutoff_app.ui import fields, show
from cutoff_app.ui.components import grid_with_buttons
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.forms.data import add_file, offer_sample
from cutoff_app.ui.visit import current
from cutoff_app.views import compare as view
from cutoff_app.views.charts import IN_A_PICKER, short_names
from metrics_core.analysis import Basis
from metrics_core.base import msg, say
from metrics_core.study import ComparisonResult, Study, Switch

NEXT = msg("Next: whom does the policy treat differently?")
visit = current()
study, wording, others = visit.study, visit.study.wording, visit.study.challengers


def changing_sides(study: Study, *, acted: bool) -> pd.DataFrame:
    return study.compare().changing_sides(acted=acted)


def pickers(result: ComparisonResult) -> None:
    model, basis = st.columns(2)
    with model:
        short = short_names(study.data.models, IN_A_PICKER)
        offered = {name: short[name] for name in others}
        fields.choice("challenger", msg("Switch to"), offered, result.challenger, set_challenger)
    with basis:
        bases = {one: view.basis_name(wording, one) for one in get_args(Basis)}
        label, chosen = msg("Compare at"), study.plan.view.basis
        about = msg("The same cutoff means different things to different models.")
        fields.choice("basis", label, bases, chosen, set_basis, help=about)


def changes(result: ComparisonResult, switch: Switch) -> None:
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


if not study.can_compare:
    show.answer(view.nothing_to_compare(study))
    show_findings(visit, [f for f in study.predictions.findings if f.code == "score_left_out"])
    if not others:
        show.text(
            msg("Give the file a score column for each model, or add a file with another’s scores.")
        )
    if not visit.session.question:
        add_file(visit)
    offer_sample(visit)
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
    if result.margin:
        show.chart(view.gains(result), msg("Each model against the current one"))
board = view.leaderboard_section(result)
grid_with_buttons("use model", board.grids[0], {name: use_model(name) for name in others})

if box := show.expander("switch", msg("If you switched")):
    with box:
        pickers(result)
        show.section(view.switch_section(result))
        if result.switch:
            changes(result, result.switch)
if box := show.expander("over all cutoffs", msg("For analysts: the method, AUC and curves")):
    with box:
        show.text(board.method[0])
        show.heading(msg("Over all cutoffs"))
        with st.spinner(say(msg("Comparing them over all cutoffs…"))):
            aucs = view.auc_section(result)
        show.section(aucs)
        kind, tab = show.tabs("curves", view.overlays(result))
        with tab:
            about = msg("Every model’s curve, with a dot at its operating point")
            show.chart(view.overlay(result, kind), about)
            if note := view.drawn_note(result):
                show.small(note)
show.link("segments", NEXT)
