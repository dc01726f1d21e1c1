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
from metrics_core.base import InputError, msg, say
from metrics_core.monitor import History, Recheck
from metrics_core.wording import sentence

LISTED = 60

visit = current()
decision = visit.session.decision_in_use()
wording = decision.wording
found = gathered(visit.session, decision)


def picture(history: History) -> None:
    shown, main = history.timeline, history.followed[0]
    title, picker = st.columns([4, 1], vertical_alignment="bottom")
    if shown.period:
        names = {period: view.PERIOD_NAMES[period] for period in history.cases.days.offered}
        edit = set_field("plan.view.period")
        with picker:
            fields.choice(
                "period", msg("Period"), names, shown.period, edit, label_visibility="collapsed"
            )
    if len(shown.spans) == 1:
        side_by_side(history, first=0)
        return
    with title:
        show.heading(view.per_unit(wording, main))
    show.chart(timelines.against_promise(history, main), view.per_unit(wording, main))
    if note := view.far_off(history):
        show.small(note)


def side_by_side(history: History, *, first: int) -> None:
    keys = history.followed[first:]
    for slot, key in zip(st.columns(len(keys)) if keys else [], keys, strict=True):
        with slot:
            show.small(name := view.per_unit(wording, key))
            show.chart(timelines.against_promise(history, key, small=True), name)


def judged(history: History, verdict: Recheck) -> None:
    when = view.when(verdict)
    promised, _, steps = recheck.judged_sections(history, verdict)
    for note in recheck.partly_known(wording, verdict):
        show.small(note)
    show.section(steps)
    later.offer(visit, verdict, history.remedy, when)
    title = msg("{title}: {when}", title=recheck.title(verdict), when=when)
    if box := show.expander("promised", title):
        with box:
            show.section(promised)


def waiting(history: History, outlook: Recheck) -> None:
    """Open only while there is no verdict."""
    if box := show.expander("waiting", view.WAITING) if history.verdict else st.container():
        with box:
            show.section(view.estimate_section(history, outlook), titled=not history.verdict)
            if remedy := history.remedy_ahead:
                show.text(recheck.remedy_note(wording, outlook, remedy))
            later.offer(visit, outlook, remedy, "")
            for section in recheck.estimated_sections(outlook):
                show.section(section)


def details(history: History) -> None:
    if loads := history.period_loads:
        with st.expander(say(msg("Limits per period")), any(one.broken.any() for one in loads)):
            show_period_limits(wording, loads)
    if len(history.timeline.spans) > 1 and (box := show.expander("periods", msg("Each period"))):
        with box:
            label = msg("{cases}, grey until the outcome is in", cases=wording.words.cases)
            show.small(sentence(label))
            show.chart(timelines.volume(history), msg("Volume by period"))
            side_by_side(history, first=1)
            show.section(view.periods_section(history, last=LISTED))
    if box := show.expander("score mix", msg("For analysts: what moved, and the mix of scores")):
        with box:
            for part in filter(None, (history.verdict, history.outlook)):
                show.heading(view.when(part))
                show.bullets(recheck.what_moved(wording, part))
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
        picture(history)
        for finding in history.cases.findings:
            show.alert(finding.kind.level, finding.message)
        if history.verdict and not history.is_no_news:
            judged(history, history.verdict)
        if history.outlook:
            waiting(history, history.outlook)
        details(history)

with st.container():
    later.files(visit, decision, found)
    if history and found.read:
        later.next_step(visit, is_empty=False)
show.link("hand_over", msg("Next: hand the decision over"))
