"""Has it held period by period, and is it holding now?"""

import streamlit as st

from cutoff_app.projects.edits import set_field
from cutoff_app.projects.later import gathered
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import later
from cutoff_app.ui.forms.stakes import show_period_limits
from cutoff_app.ui.visit import current
from cutoff_app.views import over_time as view
from cutoff_app.views import recheck, timelines
from metrics_core.base import InputError, msg
from metrics_core.monitor import History, Recheck
from metrics_core.wording import sentence

LISTED = 60

visit = current()
decision = visit.session.decision_in_use()
wording = decision.wording
found = gathered(visit.session, decision)


def timeline(history: History) -> None:
    shown, (main, *others) = history.timeline, history.followed
    title, picker = st.columns([4, 1], vertical_alignment="bottom")
    with title:
        show.heading(view.per_unit(wording, main))
    if shown.period:
        names = {period: view.PERIOD_NAMES[period] for period in history.cases.days.offered}
        edit = set_field("plan.view.period")
        with picker:
            fields.choice(
                "period", msg("Period"), names, shown.period, edit, label_visibility="collapsed"
            )
    if len(shown.spans) == 1:
        return
    show.chart(timelines.against_promise(history, main), view.per_unit(wording, main))
    if note := view.far_off(history):
        show.small(note)
    first, *slots = st.columns(1 + len(others))
    with first:
        label = msg("{cases}, grey until the outcome is in", cases=wording.words.cases)
        show.small(sentence(label))
        show.chart(timelines.volume(history), msg("Volume by period"))
    for slot, key in zip(slots, others, strict=True):
        with slot:
            show.small(name := view.per_unit(wording, key))
            show.chart(timelines.against_promise(history, key, small=True), name)


def judged(history: History, verdict: Recheck) -> None:
    when = view.when(verdict)
    promised, moved, steps = recheck.judged_sections(history, verdict)
    figures, story = st.columns([1.2, 1], gap="large")
    with figures:
        show.heading(msg("{title}: {when}", title=recheck.title(verdict), when=when))
        show.section(promised)
    with story:
        show.section(moved)
        show.section(steps)
        later.offer(visit, verdict, history.remedy, when)


def waiting(history: History, outlook: Recheck) -> None:
    show.section(view.estimate_section(history, outlook))
    estimated, expected = recheck.estimated_sections(outlook)
    figures, story = st.columns([1.2, 1], gap="large")
    with figures:
        show.section(estimated)
    with story:
        show.section(expected)
        show.section(view.ahead_section(history, outlook))
        later.offer(visit, outlook, history.remedy_ahead, "")


def details(history: History) -> None:
    if len(history.timeline.spans) > 1 and (box := show.expander("periods", msg("Each period"))):
        with box:
            show.section(view.periods_section(history, last=LISTED))
    if box := show.expander("score mix", msg("The mix of scores")):
        with box:
            show.section(view.mix_section(history))


try:
    history, problem = found.history(visit.project.plan.view.period), ""
except InputError as error:  # the files stay in reach, so that the decision can be replaced
    history, problem = None, error.message
with st.container():
    if problem:
        show.alert("error", problem)
    elif history:
        show.section(view.status_section(history), leads=True)
        show.small(view.subject(wording, history))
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
        if len(history.timeline.spans) > 1 or history.timeline.period:
            timeline(history)
        if history.verdict:
            judged(history, history.verdict)
        if history.outlook:
            waiting(history, history.outlook)
        if history.period_loads:
            show.heading(msg("Limits per period"))
            show_period_limits(wording, history.period_loads)
        details(history)
        for finding in history.cases.findings:
            show.alert(finding.kind.level, finding.message)

with st.container():
    later.files(visit, decision, found)
    if history and found.read:
        later.next_step(visit, is_empty=False)
if not visit.project.loaded:  # Decide would show other data
    show.link("decide", msg("Next: choose again on Decide"))
