"""One run of the app: take the edits, then draw the page with its head and the sidebar."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from cutoff_app.paths import HOME, PACKAGE
from cutoff_app.projects.edits import make_positive
from cutoff_app.projects.plan_edits import (
    Noun,
    set_cutoff,
    set_event,
    set_noun,
    set_wording,
    use_model,
)
from cutoff_app.projects.project import File, change_between
from cutoff_app.projects.session import Step
from cutoff_app.projects.starting import SAMPLES
from cutoff_app.projects.uploads import has_a_file_for_each_model, open_files
from cutoff_app.theme.markup import stylesheet
from cutoff_app.ui import address, card, fields, languages, outbox, presence, projects, show
from cutoff_app.ui.findings import closed_line
from cutoff_app.ui.visit import Visit, title_of
from cutoff_app.views.charts import IN_A_PICKER, short_names
from cutoff_app.views.data import event_class, reading_and_rows
from cutoff_app.views.policy import group_name
from cutoff_app.views.section import Notice
from cutoff_app.views.threshold import typed_cutoff
from metrics_core.base import InputError, msg, quoted, say, spoken, together
from metrics_core.intake import Source
from metrics_core.wording import TRADE_TITLES, sentence

_OF_A_DECISION = ("hand_over", "recheck")
"""The pages that show a loaded decision. The rest show the project's own data."""


def run(page: StreamlitPage) -> None:
    """Apply what the browser sent, and draw the page inside the frame."""
    visit, name = presence.arrive(), page.url_path or "threshold"
    st.set_page_config(page_title=f"{page.title} · Cutoff")
    st.html(f"<style>{stylesheet('theme/app.css')}</style>")
    st.logo(str(PACKAGE / "theme" / "logo.svg"), icon_image=str(PACKAGE / "theme" / "icon.svg"))
    # Each part has a container, so that what follows keeps its place as messages come and go.
    with st.container(key="working"):
        _begin(visit, name)
    if visit.language not in ("", spoken().code):
        st.rerun()
    if next_page := visit.next_page:
        visit.next_page = ""
        st.switch_page(HOME / "pages" / f"{next_page}.py")
    with st.container(key="unseen"):
        outbox.acknowledge(visit)
    top, unseen_refusals = st.container(), st.container(key="refusals")
    refused = visit.refused
    with ExitStack() as afterwards:
        if name == "threshold":  # the browser is slow to redraw these, so the picture goes first
            afterwards.callback(_address_and_sidebar, visit)
        else:
            _address_and_sidebar(visit)
        with top:
            _head(visit, page.title)
            _messages(visit, name)
        _body(visit, page, name)
    with unseen_refusals:
        _refusals(visit)
    outbox.deliver_late(visit)
    if visit.refused != refused:  # Undo's hint was written before the boxes were drawn
        st.rerun()


def _address_and_sidebar(visit: Visit) -> None:
    address.keep_current(visit)
    with st.sidebar:
        _sidebar(visit)


def _body(visit: Visit, page: StreamlitPage, name: str) -> None:
    if card.is_asking(visit) and name != "data":
        return
    try:
        page.run()
    except InputError as error:
        show.alert("error", error.message)
    except show.PageEnd:
        pass


def _begin(visit: Visit, page: str) -> None:
    asked = st.query_params.to_dict()
    if not visit.is_open:
        with st.spinner(say(msg("Opening…")), show_time=True), visit.lock:
            if not visit.is_open:
                address.start(visit, asked)
    if visit.page not in ("", page):
        visit.notices = []
        visit.refusals = {t: one for t, one in visit.refusals.items() if one.told == "not yet"}
    visit.page = page
    outbox.deliver(visit)


def _loaded_on_show(visit: Visit) -> File | None:
    """The saved decision that this page shows in place of the project's own."""
    is_shown = visit.page in _OF_A_DECISION and not card.is_asking(visit)
    return visit.project.loaded if is_shown else None


def _subject(visit: Visit) -> list[str]:
    """What the page is about."""
    if card.is_asking(visit):
        return [card.name(visit)]
    if loaded := _loaded_on_show(visit):
        return [msg("The saved decision {name}, without its data", name=quoted(loaded.name))]
    return [visit.title, reading_and_rows(visit.study)]


def _head(visit: Visit, title: str) -> None:
    with st.container(horizontal=True, wrap=False, gap="xsmall", key="head"):
        show.page_head(title, _subject(visit))
        _step(visit, -1)
        _step(visit, 1)


def _change(visit: Visit, step: Step) -> str | None:
    """What Undo or Redo would do. Text that was refused is taken back before any edit."""
    if step < 0 and visit.refused:
        return msg("the refused entry {typed}", typed=quoted(visit.refusals[visit.refused].typed))
    if step < 0 and visit.session.was_just_asked:
        return msg("the change that waits for an answer")
    other = visit.session.beside(step)
    return change_between(visit.project, other) if other else None


def _step(visit: Visit, step: Step) -> None:
    hint = msg("Nothing to undo") if step < 0 else msg("Nothing to redo")
    if change := _change(visit, step):
        undo, redo = msg("Undo: {change}", change=change), msg("Redo: {change}", change=change)
        hint = undo if step < 0 else redo

    def take() -> Notice | None:
        if not (change := _change(visit, step)):
            return None
        if step < 0 and visit.refused:
            del visit.refusals[visit.refused]
        else:
            visit.session.step(step)
        undone = msg("Undone: {change}.", change=change)
        return Notice("info", undone if step < 0 else msg("Redone: {change}.", change=change))

    # It is never disabled: what was typed a moment ago may be the thing to undo.
    label = msg("Undo") if step < 0 else msg("Redo")
    fields.button(f"step {step}", label, take, repeats=True, type="tertiary", help=hint)


def _messages(visit: Visit, page: str) -> None:
    if visit.notices:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container():
                for notice in visit.notices:
                    show.alert(notice.tone, notice.message)
            fields.button("dismiss", msg("Dismiss"), None)
    card.draw(visit, with_pickers=page != "data")
    if card.is_asking(visit) or _loaded_on_show(visit):
        return
    if visit.loaded_elsewhere:
        show.alert("info", visit.loaded_elsewhere)
    if page not in ("data", "present"):
        closed_line(visit)
    if problem := visit.study.problem:
        show.alert("warning", together([msg("The money is left out for now."), problem.message]))


def _refusals(visit: Visit) -> None:
    """Text that was refused after its own page had been left."""
    for refusal in visit.refusals.values():
        refusal.end_run()
        if refusal.told == "at the top":
            show.alert("error", refusal.in_full)


# The sidebar: the data, the model, the cutoff, the wording and the projects


_NOUNS: dict[Noun, tuple[str, str]] = {
    "cases": (msg("What is scored"), msg("such as comments")),
    "events": (msg("What you look for"), msg("such as violations")),
    "others": (msg("All the others"), msg("such as harmless comments")),
    "act": (msg("What you do to a high risk"), msg("such as remove")),
    "leave": (msg("What you do to the rest"), msg("such as publish")),
    "review": (msg("What you do when unsure"), msg("such as check")),
}


def _sidebar(visit: Visit) -> None:
    _data(visit)
    with st.container():  # the browser rebuilds whatever changes its place
        if _loaded_on_show(visit):
            show.small(msg("This page shows a saved decision, and does not use the data above."))
        elif not visit.study.predictions.doubts:
            _model(visit)
    with st.container():
        if not _loaded_on_show(visit):
            with st.expander(say(msg("Wording and classes")), key="wording"):
                _trade(visit)
                _classes(visit)
    projects.draw(visit)
    languages.picker(visit)


def _data(visit: Visit) -> None:
    names: dict[str, str] = {k: msg("Sample: {title}", title=s.title) for k, s in SAMPLES.items()}
    for place, head in visit.shelf.items():
        if place not in SAMPLES:
            title = title_of(head)
            # A select box goes by its names, and the same file can be opened twice.
            twins = sum(
                name.startswith(msg("File: {title}", title=title)) for name in names.values()
            )
            names[place] = msg("File: {title}", title=f"{title} ({twins + 1})" if twins else title)
    fields.choice("data", msg("Data"), names, visit.place, partial(projects.turn_to, visit))
    fields.uploader(
        "predictions",
        msg("Upload predictions"),
        partial(_upload, visit),
        help=msg(
            "CSV, Excel, Parquet or JSON Lines, with an outcome and a score. Several files at "
            "once are joined. A saved decision can be dropped here too. The Data page has a "
            "template."
        ),
    )


def _upload(visit: Visit, sources: Sequence[Source]) -> Notice | None:
    before = visit.project.inputs.files
    notice = open_files(visit.session, sources)
    is_new = not notice and visit.project.inputs.files != before
    if is_new and has_a_file_for_each_model(visit.session):
        visit.next_page = "compare_models"
    return notice


def _model(visit: Visit) -> None:
    study, wording = visit.study, visit.study.wording
    model, models = study.plan.model, list(study.data.models)
    if len(models) > 1:
        hint = msg(
            "Each model keeps its own cutoff. Until you move it, that is the recommended one."
        )
        fields.choice(
            "model", msg("Model"), short_names(models, IN_A_PICKER), model, use_model, help=hint
        )
    if study.has_scores:
        policy, group = study.plan.policy, study.plan.view.group
        group = group if group in policy.names else None
        hint = msg("The proposed rule’s. Every page and export uses it.")
        fields.text(
            f"cutoff {model} {group}",
            msg("Current cutoff"),
            wording.cutoff(policy.of(group).threshold),
            lambda text: set_cutoff(model, typed_cutoff(wording, text), group),
            help=None if visit.project.loaded else hint,
        )
        if not policy.is_one_cutoff:
            whose = msg("It is that of: {group}.", group=group_name(policy, group))
            rest = msg("The rest of the policy is on Decide.")
            show.small(together([whose if policy.groups else "", rest]))


def _trade(visit: Visit) -> None:
    plan = visit.study.plan
    fields.choice("wording", msg("Wording"), TRADE_TITLES, plan.trade, set_wording)
    for noun, (label, example) in _NOUNS.items():
        if noun != "review" or plan.review:
            word = getattr(plan.nouns, noun)
            edit = partial(set_noun, noun)
            fields.text(f"noun {noun}", label, word, edit, placeholder=example, max_chars=30)


def _classes(visit: Visit) -> None:
    study = visit.study
    roles, trade = study.predictions.roles, study.plan.trade
    if roles.negative is None:
        return
    classes = sorted([str(roles.positive), roles.negative])
    hint = msg("Swapping turns the direction too, so the same cases stay on the same side.")
    label = msg("Positive class")
    fields.choice("positive class", label, classes, roles.positive, make_positive, help=hint)
    if trade != "general":
        label = sentence(msg("{event} is", event=study.wording.record.event))
        fields.choice("event", label, classes, event_class(study), set_event)
