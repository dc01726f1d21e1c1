"""The files that a decision is checked against, how each is read, and the cutoff they suggest."""

from functools import partial

import streamlit as st

from cutoff_app.projects.edits import (
    Edit,
    LaterRole,
    add_later,
    ask_again,
    name_in_later,
    remove_later,
    set_field,
    set_reading,
)
from cutoff_app.projects.later import adding, chosen_again
from cutoff_app.projects.project import Batch
from cutoff_app.projects.starting import LOANS, SAMPLES, Sample, decision_in
from cutoff_app.render.csv import write_csv
from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import reading
from cutoff_app.ui.forms.reading import batch_key
from cutoff_app.ui.projects import turn_to
from cutoff_app.ui.visit import Download, Visit
from metrics_core.base import InputError, UnsureError, msg, plural, quoted, say
from metrics_core.decision import is_decision
from metrics_core.intake import Predictions, Source, Table
from metrics_core.monitor import Cases, Gathered, Outcomes, Recheck, Remedy, decided_at, later_roles
from metrics_core.study import Decision
from metrics_core.wording import bracketed

_ORDERS = {"dmy": msg("Day first, as in 31/01"), "mdy": msg("Month first, as in 01/31")}
_ROLES: dict[LaterRole, str] = {
    "score": msg("Which column holds the score?"),
    "label": msg("Which column holds the outcome?"),
    "date": msg("Which column holds the date?"),
    "id": msg("Which column holds the id?"),
    "amount": msg("Which column holds the amount?"),
    "count": msg("Which column counts the cases?"),
}


def _sample_file(visit: Visit, sample: Sample, name: str) -> Edit:
    if visit.project.sample != sample.key:
        turn_to(visit, sample.key)
    if visit.project.loaded:
        visit.session.apply(set_field("loaded")(None))
    return add_later(((visit.session.workspace.local_file(sample.path.with_name(name)),),))


def next_step(visit: Visit, *, is_empty: bool) -> None:
    """A button for the sample's next file, or with nothing to show, for a sample that has one."""
    project = visit.project
    sample = None if project.loaded else SAMPLES.get(project.sample or "")
    held = {file.name for batch in project.later for file in batch.files}
    if sample and sample.later and sample.later not in held:
        label, name = msg("Add this sample’s later file"), sample.later
    elif sample and sample.outcomes and sample.outcomes not in held:
        label, name = msg("Add the outcomes that came late"), sample.outcomes
    elif is_empty:
        sample, label, name = LOANS, msg("Show me with simulated loans"), LOANS.later
    else:
        return
    action = partial(_sample_file, visit, sample, name)
    fields.button(
        f"later sample {name}", label, action, type="primary" if is_empty else "secondary"
    )


def questions(visit: Visit, decision: Decision, found: Gathered) -> None:
    """Whatever keeps a file from being used, with the control that answers it."""
    if problem := found.own_problem:
        show.alert("warning", problem.message)
        if problem.asks == "date_order":
            edit = partial(set_reading, "date_order")
            fields.choice("own date order", msg("Dates"), _ORDERS, None, edit, width=300)
    for batch, read in zip(visit.project.later, found.read, strict=True):
        if isinstance(read, InputError):
            with st.container(border=True):
                show.text(msg("{file} is not counted yet.", file=quoted(batch.name)))
                reading.batch_problem(batch, batch.files, read)
                if not _is_on_matching(read):
                    _controls(visit, decision, batch, read)
                elif box := show.expander(f"later file {batch_key(batch)}", msg("More")):
                    with box:
                        _controls(visit, decision, batch, read)


def _is_on_matching(error: InputError) -> bool:
    """Whether the file was read well, so that the answers' buttons are all that it needs."""
    doubts = error.doubts if isinstance(error, UnsureError) else ()
    return any("assume" in doubt.guess.change for doubt in doubts)


def _controls(
    visit: Visit, decision: Decision, batch: Batch, read: Predictions | Outcomes | InputError
) -> None:
    """How one file is read, which of its columns is which, and the button that removes it."""
    reading.of_batch(visit, batch, batch.files)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if isinstance(table := visit.session.table_or_error(batch), Table):
            _pickers(table, decision, batch, read)
        if batch.answers:
            again = ask_again(batch.files)
            fields.button(f"ask again {batch_key(batch)}", msg("Change my answer"), again)
        label = msg("Remove {file}", file=quoted(batch.name))
        remove = remove_later(batch.files)
        fields.button(f"remove later {batch_key(batch)}", label, remove, type="tertiary")


def _pickers(
    table: Table, decision: Decision, batch: Batch, read: Predictions | Outcomes | InputError
) -> None:
    """For the roles whose columns this file lacks, or that the user has named."""
    given = batch.roles
    found = later_roles(decision, table, given)
    named: dict[LaterRole, str | None] = {role: getattr(given, role, None) for role in _ROLES}
    named["score"] = given.scores[0].column if given.scores else None
    lacking = {
        "score": not table.find(decision.score.column_in(table)),
        "label": not found.label,
        "date": not isinstance(read, Outcomes) and (not found.date or not decision.roles.date),
        "id": isinstance(read, InputError) and read.asks == "id",
        "amount": isinstance(read, Predictions)
        and bool(decision.roles.amount)
        and not found.amount,
        "count": isinstance(read, Predictions) and bool(decision.roles.count) and not found.count,
    }
    options = {"": msg("None of them")} | {name: name for name in table.columns}
    for role, question in _ROLES.items():
        if lacking[role] or named[role] is not None:
            value = named[role] or getattr(found, role, None) or None
            edit = partial(name_in_later, batch.files, role)
            fields.choice(
                f"later {role} {batch_key(batch)}", question, options, value, edit, width=240
            )
    if given.prevalence or (decision.roles.prevalence and isinstance(read, Predictions)):
        fields.number(
            f"later prevalence {batch_key(batch)}",
            msg("Real event rate"),
            given.prevalence,
            partial(name_in_later, batch.files, "prevalence"),
            percent=True,
            blank=msg("as in the file"),
            width=200,
        )


def _take(visit: Visit, sources: tuple[Source, ...]) -> Edit | None:
    """A saved decision among the files is the one to check."""
    session = visit.session
    rest = session.take(source for source in sources if not is_decision(source.data))
    for file in session.take(source for source in sources if is_decision(source.data))[:1]:
        decision_in(file, session.reader)
        session.apply(set_field("loaded")(file))
    return adding(session, rest) if rest else None


def files(visit: Visit, decision: Decision, found: Gathered) -> None:
    """The uploader, and each file in use with the roles of its columns."""
    fields.uploader(
        "later",
        msg("Later files"),
        partial(_take, visit),
        help=msg(
            "Each file of scores adds to the others, and its outcomes can be missing. A file of "
            "ids and outcomes fills them in later. Add a saved decision to check that one instead."
        ),
    )
    if loaded := visit.project.loaded:
        show.small(msg("Checking the decision in {file}.", file=quoted(loaded.name)))
        fields.button(
            "own decision", msg("Check the current choices instead"), set_field("loaded")(None)
        )
    for batch, read in zip(visit.project.later, found.read, strict=True):
        if isinstance(read, InputError):
            continue
        table = visit.session.table(batch)
        about = plural("{file}: {n:,} row", "{file}: {n:,} rows", len(table), file=table.name)
        if isinstance(read, Outcomes):
            about = plural(
                "{file}: {n:,} outcome", "{file}: {n:,} outcomes", len(read.known), file=table.name
            )
        if box := show.expander(f"later file {batch_key(batch)}", about):
            with box:
                _controls(visit, decision, batch, read)


# The cutoff that recent cases suggest


def offer(visit: Visit, result: Recheck, remedy: Remedy | None, when: str) -> None:
    """Take a cutoff to Decide, with the rows that it was chosen on. `when` names their periods."""
    if remedy is None or not remedy.helps:
        return
    cases, threshold = result.cases, remedy.threshold
    wording, key = cases.decision.wording, f"offer {say(when)} {threshold} {remedy.key}"
    cutoff = wording.cutoff(threshold)
    if result.sweep:
        label = msg("Offer {cutoff} on Decide", cutoff=cutoff)
        fields.button(key, label, partial(_decide_again, visit, threshold, when, cases))
        return
    show.small(msg("Decide cannot weigh this cutoff until outcomes on both sides of it are in."))
    verb = wording.verb_of(wording.aims_at)
    label = msg("Download whom to {act} at {cutoff}", act=verb, cutoff=cutoff)
    fields.download(key, label, lambda _: Download(say(f"{verb}.csv"), _listed(cases, threshold)))


def _listed(cases: Cases, threshold: float) -> bytes:
    table, actions = decided_at(cases, threshold)
    table = table.part(actions == cases.decision.wording.aims_at)
    return write_csv([*table.columns], [column.data for column in table.columns.values()])


def _decide_again(visit: Visit, threshold: float, when: str, cases: Cases) -> None:
    title = cases.decision.data.file if visit.project.loaded else visit.title
    session, name = visit.session, say(bracketed(title, when))
    project = chosen_again(session, cases, threshold, name, say(when))
    visit.shelve()
    if same := [place for place, head in visit.shelf.items() if head.project == project]:
        turn_to(visit, same[0])
    else:
        session.start(project)
    visit.next_page = "decide"


def parent_line(visit: Visit) -> None:
    """Which rows these are, in a project that Over time started, and the way back."""
    if not (parent := visit.project.parent):
        return
    says = msg(
        "These are only the {cases} of {when}, on which the cutoff was chosen again.",
        cases=visit.study.wording.words.cases,
        when=parent.when,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        show.small(says)
        # A shared copy must not lead to the rest of its owner's rows.
        if any(entry.id == parent.id for entry in visit.session.browser.entries()):
            back = partial(_back, visit, parent.id)
            fields.button("parent", msg("Back to all the periods"), back, type="tertiary")


def _back(visit: Visit, project_id: str) -> None:
    turn_to(visit, project_id)
    visit.next_page = "recheck"
