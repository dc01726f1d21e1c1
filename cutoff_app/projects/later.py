"""A project's later files, read and put beside its own dated rows. The work is remembered."""

from dataclasses import replace

from cutoff_app.projects.edits import Edit, add_later
from cutoff_app.projects.project import Batch, File, Inputs, Parent, Project
from cutoff_app.projects.session import Session
from metrics_core.choice import Policy
from metrics_core.decision import Notes, View
from metrics_core.intake import Roles, Table
from metrics_core.monitor import (
    Cases,
    Excerpt,
    Gathered,
    History,
    LaterFile,
    holds_only_outcomes,
    id_for,
)
from metrics_core.study import Decision, Study


def adding(session: Session, files: tuple[File, ...]) -> Edit:
    """The edit that adds files. Outcomes follow their scores, or with no id go by position."""
    decision = session.decision_in_use()
    tables = {file: session.table_or_error(Batch((file,))) for file in files}
    bare = {
        file: table
        for file, table in tables.items()
        if isinstance(table, Table) and holds_only_outcomes(decision, table, Roles())
    }
    keys = [id_for(decision, table, Roles(), []) for table in bare.values()]
    if len(files) == 2 and keys == [None]:
        return add_later((files,))
    return add_later(tuple((file,) for file in sorted(files, key=bare.__contains__)))


def gathered(session: Session, decision: Decision) -> Gathered:
    """The project's later files, and its own dated rows unless it checks a saved decision."""
    project = session.project
    # What a page has selected, or the memo says, changes no figure here.
    plan = replace(decision.plan, view=View(), notes=Notes(), pinned=(), today=None)
    own = None if project.loaded else session.study.predictions
    tables = [(session.table_or_error(batch), batch) for batch in project.later]
    later = tuple(LaterFile(t, b.roles, b.answers) for t, b in tables if isinstance(t, Table))
    found = session.cached(Decision.over_time, replace(decision, plan=plan), own, later)
    read = iter(found.read)
    each = (next(read) if isinstance(table, Table) else table for table, _ in tables)
    return found if len(later) == len(tables) else replace(found, read=tuple(each))


def handed_history(session: Session) -> History | None:
    """For the hand-over, which is always of the project's own decision."""
    if session.project.loaded:
        return None
    return gathered(session, session.decision()).history(session.project.plan.view.period)


def chosen_again(session: Session, cases: Cases, cutoff: float, name: str, when: str) -> Project:
    """A project on just these cases, with their decision as today's rule and `cutoff` proposed.

    Its figures are for as many cases as the promise's, as those of Over time are.
    """
    decision, excerpt = cases.decision, Excerpt.of(cases, name)
    inputs = Inputs(session.take([excerpt.source]), excerpt.reading, excerpt.roles)
    loaded = session.reader.loaded(inputs)
    read, then = loaded.predictions, decision.plan
    plan = replace(
        then.narrowed_to(read.data.models, read.table.columns),
        today=then.proposed,
        volume=decision.promise.cases,
        view=View(),
    )
    study = Study(read, plan, loaded.cached).with_policy(Policy.at(cutoff))
    if study.following().plan.threshold == cutoff:
        study = study.following()
    parent = Parent(session.keep(), when)
    return Project(inputs, read.roles, study.plan, parent=parent, brand=session.project.brand)
