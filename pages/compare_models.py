"""Is the challenger better where we operate?"""

from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from cutoff_app.charts import models as charts
from cutoff_app.state.samples import CREDIT
from cutoff_app.tables import models as tables
from cutoff_app.tables.cutoffs import matrix
from cutoff_app.ui import fields, projects, show
from cutoff_app.ui.components import grid_with_buttons
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.forms import intake as intake_form
from cutoff_app.ui.visit import current
from cutoff_app.words import models as words
from cutoff_app.words.voice import Wording
from metrics_core.analysis import Basis, Matchup
from metrics_core.base import msg, say
from metrics_core.study import models
from metrics_core.study.checks import findings_about
from metrics_core.study.edits.rules import UseModel
from metrics_core.study.edits.view import SetBasis, SetChallenger
from metrics_core.study.study import Study

NEXT = msg("Next: whom does the policy treat differently?")
# Past this many, the AUCs would double the wait, so they are worked out when asked for.
MANY_SCORES = 1_500_000
visit = current()
study, wording = visit.study, visit.wording
champion, others, basis = study.plan.model, models.challengers(study), study.plan.view.basis


def offer_another_model() -> None:
    if not visit.session.question:
        intake_form.add_file(visit)
    label = msg("Try it on the credit sample")
    fields.button("credit sample", label, lambda: projects.turn_to(visit, CREDIT.key))


if not others:
    show.answer(msg("There is one model here, and comparing takes two."))
    show_findings(visit, [f for f in study.predictions.findings if f.code == "score_left_out"])
    show.text(
        msg("Give the file a score column for each model, or add a file with another’s scores.")
    )
    offer_another_model()
    show.link("segments", NEXT)
    show.stop()

with st.container(key="thinking"), st.spinner(say(msg("Comparing the models…"))):
    standings, challenger = models.standings_of(study), str(models.challenger_of(study))
    notes = words.headline_notes(study)
    if cross := models.crossing_of(study, challenger):
        notes.append(words.crossing_note(study, cross, challenger))

with st.container():
    show.answer(words.headline(study))
    show.bullets(notes)
    for name in others:
        show_findings(visit, findings_about(study, name), key="challenger")
    if not standings.pairs:
        offer_another_model()
    elif not any(0 < pair.flagged < pair.cases for pair in standings.pairs.values()):
        show.link("threshold", msg("Move the cutoff"))
grid_with_buttons("use model", tables.leaderboard(study), {name: UseModel(name) for name in others})
if standings.pairs:
    show.small(words.volume_note(study))


def changing_sides(study: Study, *, acted: bool) -> pd.DataFrame:
    found = models.matchup_of(study)
    if found is None:
        return pd.DataFrame()
    sides = study.event.first(found.newly_flagged, found.newly_passed)
    return study.predictions.frame(study.plan.column, sides[not acted])


def switching(matchup: Matchup) -> None:
    show.text(words.like_for_like(study, matchup, challenger))
    sides = (champion, matchup.champion), (challenger, matchup.challenger)
    for column, (model, point) in zip(st.columns(2, gap="large"), sides, strict=True):
        own, is_class = Wording.of(study, model), study.data.models[model].is_class
        rule = msg("predicted classes") if is_class else own.rule(point.threshold)
        with column:
            show.text(msg("{model}: {rule}", model=short[model], rule=rule))
            show.grid(matrix(own, point, msg("Confusion matrix of {model}", model=model)))
    show.grid(tables.swap_sets(wording, matchup))
    with st.container(horizontal=True):
        for acted, verb in ((True, wording.words.acted), (False, wording.words.left)):
            fields.csv_download(
                f"changing sides {acted}",
                msg("Download the newly {verb}", verb=verb),
                msg("newly-{verb}.csv", verb=verb),
                partial(changing_sides, acted=acted),
            )


def over_all_cutoffs() -> None:
    with st.spinner(say(msg("Comparing them over all cutoffs…"))):
        comparison, table = models.comparison_of(study), tables.rankings(study)
    show.text(words.verdict(study, comparison.pair(challenger)))
    show.grid(table)
    show.small(words.test_note(comparison, comparison.pair(challenger)))
    kinds = charts.overlays(study)
    kind, tab = show.tabs("curves", {key: charts.OVERLAYS[key] for key in kinds})
    with tab:
        overlay = charts.overlay(study, next(key for key in kinds if key == kind))
        show.chart(overlay, msg("Every model’s curve, with a dot at its operating point"))


show.heading(msg("If you switched"))
pickers, short = st.columns([1, 1, 1.3]), words.short_names(study.data.models)
with pickers[0]:
    about = msg("The model in use, which is the current one on every page.")
    fields.choice("champion", msg("Champion"), short, champion, UseModel, help=about)
with pickers[1]:
    offered = {name: short[name] for name in others}
    fields.choice("challenger", msg("Challenger"), offered, challenger, SetChallenger)
with pickers[2]:
    bases = {one: words.basis_name(wording, one) for one in get_args(Basis)}
    about = msg("The same cutoff means different things to different models.")
    fields.choice("basis", msg("Compare at"), bases, basis, SetBasis, help=about)
with st.container():
    if matchup := models.matchup_of(study):
        switching(matchup)
    else:
        show.text(msg("These two models share no rows of both outcomes."))

if len(study.data.outcome) * len(study.data.models) <= MANY_SCORES:
    show.heading(msg("Over all cutoffs"))
    over_all_cutoffs()
elif box := show.expander("over all cutoffs", msg("Over all cutoffs: AUC and curves")):
    with box:
        over_all_cutoffs()
show.link("segments", NEXT)
