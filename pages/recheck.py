"""Has it held period by period, and is it holding now?"""

import streamlit as st

from cutoff_app.charts import periods as charts
from cutoff_app.charts.tiers import score_mix
from cutoff_app.state.later import gathered, history_on
from cutoff_app.state.later_edits import OfferCutoff
from cutoff_app.tables import periods as tables
from cutoff_app.tables import recheck as recheck_tables
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import later, pace
from cutoff_app.ui.visit import current
from cutoff_app.words import periods as words
from cutoff_app.words import recheck as recheck_words
from cutoff_app.words.grammar import sentence
from cutoff_app.words.notices import Tone
from metrics_core.base import InputError, msg, say, together
from metrics_core.choice import Policy
from metrics_core.decision.history import History
from metrics_core.decision.recheck import Recheck, Status
from metrics_core.decision.remedy import Remedy
from metrics_core.study.edits.view import SetPeriod

LISTED = 60
TONES: dict[Status, Tone] = {
    "holds": "good",
    "watch": "warning",
    "broken": "error",
    "unknown": "info",
}

visit = current()
decision = visit.session.decision_in_use()
wording = recheck_words.decision_wording(decision)
found = gathered(visit.session, decision)


def timeline(history: History) -> None:
    main, *others = tables.figure_keys(wording, history)
    title, picker = st.columns([4, 1], vertical_alignment="bottom")
    with title:
        show.heading(words.per_unit(wording, main))
    if history.period:
        names = {period: words.PERIOD_NAMES[period] for period in history.cases.days.offered}
        with picker:
            hidden = {"label_visibility": "collapsed"}
            fields.choice("period", msg("Period"), names, history.period, SetPeriod, **hidden)
    if len(history.spans) == 1:
        return
    show.chart(
        charts.over_time(wording, history, main, history.actual(main)),
        words.per_unit(wording, main),
    )
    first, *slots = st.columns(1 + len(others))
    with first:
        label = msg("{cases}, grey until the outcome is in", cases=wording.words.cases)
        show.small(sentence(label))
        show.chart(charts.volume(history), msg("Volume by period"))
    for slot, key in zip(slots, others, strict=True):
        with slot:
            show.small(name := words.per_unit(wording, key))
            show.chart(
                charts.over_time(wording, history, key, history.actual(key), small=True), name
            )


def offer(remedy: Remedy | None, name: str) -> None:
    model, plan = decision.plan.model, visit.project.plan
    if remedy is None or not remedy.helps or visit.project.loaded:
        return
    if any((p.model, p.policy) == (model, Policy.at(remedy.threshold)) for p in plan.pinned):
        show.link("decide", msg("It is among the options on Decide"))
    else:
        label = msg("Offer {cutoff} on Decide", cutoff=wording.cutoff(remedy.threshold))
        key = f"offer {model} {remedy.threshold} {remedy.key}"
        fields.button(key, label, OfferCutoff(model, remedy.threshold, say(name)))


def judged(history: History, result: Recheck) -> None:
    when = words.stretch(history, history.focus, as_title=True)
    figures, story = st.columns([1.2, 1], gap="large")
    with figures:
        show.heading(msg("Promised against actual: {when}", when=when))
        show.grid(grid := recheck_tables.promised_and_actual(wording, result))
        show.small(grid.volume)
    with story:
        show.heading(msg("What moved"))
        show.bullets(recheck_words.what_moved(wording, result))
        show.heading(msg("What to do"))
        show.bullets(recheck_words.next_steps(wording, result, history.remedy))
        offer(history.remedy, msg("Best for {when}", when=when))


def waiting(history: History, result: Recheck) -> None:
    show.heading(msg("Before outcomes arrive"))
    estimate = recheck_words.estimate_note(wording, result)
    show.text(together([words.waiting_note(wording, history), estimate]))
    caveats = recheck_words.blind_spot(decision), words.past_errors(wording, history)
    show.alert("info", together(caveats))
    figures, story = st.columns([1.2, 1], gap="large")
    with figures:
        show.grid(grid := recheck_tables.promised_and_estimated(wording, result))
        show.small(grid.volume)
    with story:
        show.grid(recheck_tables.estimated_matrix(wording, result))
        remedy = history.remedy_ahead
        notes = [recheck_words.remedy_note(wording, result, remedy)] if remedy else []
        show.bullets([*recheck_words.what_moved(wording, result), *notes])
        offer(remedy, msg("The promised volume"))


def details(history: History) -> None:
    if len(history.spans) > 1 and (box := show.expander("periods", msg("Each period"))):
        with box:
            show.grid(tables.by_period(wording, history, last=LISTED))
            if len(history.spans) > LISTED:
                show.small(msg("These are the last {n}. The workbook has them all.", n=LISTED))
            show.small(words.METHOD)
    latest = history.outlook or history.verdict
    if latest and (box := show.expander("score mix", msg("The mix of scores"))):
        with box:
            when = words.stretch(history, history.waiting if history.outlook else history.focus)
            show.small(msg("“Now” is {when}.", when=when))
            mix = score_mix(decision.promise.drift, latest.drift)
            show.chart(mix, msg("Share of cases by score, then and now"))
            if latest.tier_shares and "tiers" in decision.plan.sections:
                show.grid(recheck_tables.tier_mix(latest))


try:
    history, problem = history_on(visit.session, found.cases) if found.cases else None, ""
except InputError as error:  # the files stay in reach, so that the decision can be replaced
    history, problem = None, error.message
with st.container():
    if problem:
        show.alert("error", problem)
    elif history:
        show.status(TONES[history.status], words.headline(wording, history))
        if history.verdict and (why := recheck_words.cause(history.verdict)):
            show.text(why)
        show.small(words.subject(wording, history))
    elif not (found.read or found.own_problem):
        show.answer(msg("Add a later file to see whether the decision has kept its promise."))
        show.text(
            msg(
                "It needs the same score. Outcomes can be missing, or come later. If this data has "
                "a column of dates, name it on the Data page to see it period by period."
            )
        )
    later.questions(visit, decision, found)
    if not (history and found.read):
        later.next_step(visit, is_empty=not history)

with st.container():
    if history:
        if len(history.spans) > 1 or history.period:
            timeline(history)
        if history.verdict:
            judged(history, history.verdict)
        if history.outlook:
            waiting(history, history.outlook)
        if history.period_loads:
            show.heading(msg("Limits per period"))
            pace.show_period_limits(wording, history.period_loads)
        details(history)
        for finding in history.cases.findings:
            show.alert(finding.kind.level, finding.message)

with st.container():
    later.files(visit, decision, found)
    if history and found.read:
        later.next_step(visit, is_empty=False)
show.link("decide", msg("Next: choose again on Decide"))
