"""A project's later files, read and put beside its own dated rows. The work is remembered."""

from dataclasses import replace

from cutoff_app.projects.edits import Edit, add_later
from cutoff_app.projects.project import Batch, File
from cutoff_app.projects.session import Session
from metrics_core.decision import Notes, View
from metrics_core.intake import Roles, Table, id_columns
from metrics_core.monitor import Gathered, History, holds_only_outcomes
from metrics_core.study import Decision


def adding(session: Session, files: tuple[File, ...]) -> Edit:
    """The edit that adds files. Outcomes that come with their scores and no id go by position."""
    if len(files) == 2:
        decision = session.decision_in_use()
        tables = [session.table_or_error(Batch((one,))) for one in files]
        bare = [
            t for t in tables if isinstance(t, Table) and holds_only_outcomes(decision, t, Roles())
        ]
        if len(bare) == 1 and not id_columns(bare[0]):
            return add_later((files,))
    return add_later(tuple((file,) for file in files))


def gathered(session: Session, decision: Decision) -> Gathered:
    """The project's later files, and its own dated rows unless it checks a saved decision."""
    project = session.project
    # What a page has selected, or the memo says, changes no figure here.
    plan = replace(decision.plan, view=View(), notes=Notes(), pinned=(), today=None)
    own = None if project.loaded else session.study.predictions
    tables = [(session.table_or_error(batch), batch.roles) for batch in project.later]
    later = tuple((table, roles) for table, roles in tables if isinstance(table, Table))
    found = session.cached(Decision.over_time, replace(decision, plan=plan), own, later)
    read = iter(found.read)
    each = (next(read) if isinstance(table, Table) else table for table, _ in tables)
    return found if len(later) == len(tables) else replace(found, read=tuple(each))


def handed_history(session: Session) -> History | None:
    """For the hand-over, which is always of the project's own decision."""
    if session.project.loaded:
        return None
    return gathered(session, session.decision()).history(session.project.plan.view.period)
