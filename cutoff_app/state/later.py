"""A project's later files, read and put beside its own dated rows. The work is remembered."""

from dataclasses import dataclass, replace

from cutoff_app.state.desk import Session
from cutoff_app.state.later_edits import AddLater
from cutoff_app.state.project import Batch, File
from metrics_core.base import InputError
from metrics_core.decision.cases import Cases, dates_of, gather
from metrics_core.decision.decision import Decision
from metrics_core.decision.history import History, history
from metrics_core.decision.later import holds_only_outcomes, later_predictions
from metrics_core.decision.matching import Outcomes, late_outcomes
from metrics_core.intake import Predictions, Roles, Table, id_columns
from metrics_core.study.plan import Notes, View


@dataclass(frozen=True, eq=False)
class Gathered:
    cases: Cases | None
    read: tuple[Predictions | Outcomes | InputError, ...]
    """What came of each later file. One that cannot be used holds up none of the others."""
    own_problem: InputError | None
    """Why the project's own dates cannot be read."""


def adding(session: Session, files: tuple[File, ...]) -> AddLater:
    """Each file stands alone, but outcomes that come with their scores and no id go by position."""
    if len(files) == 2:
        decision, tables = (
            session.decision_in_use(),
            [session.table(Batch((one,))) for one in files],
        )
        bare = [t for t in tables if holds_only_outcomes(decision, t, Roles())]
        if len(bare) == 1 and not id_columns(bare[0]):
            return AddLater((files,))
    return AddLater(tuple((file,) for file in files))


def gathered(session: Session, decision: Decision) -> Gathered:
    project = session.project
    # What a page has selected, or the memo says, changes no figure here.
    plan = replace(decision.plan, view=View(), notes=Notes(), pinned=(), today=None)
    own = None if project.loaded else session.study.predictions
    later = tuple((session.table(batch), batch.roles) for batch in project.later)
    return session.cached(gather_files, replace(decision, plan=plan), own, later)


def gather_files(
    decision: Decision, own: Predictions | None, later: tuple[tuple[Table, Roles], ...]
) -> Gathered:
    problem = None
    try:
        own = own if own and dates_of(own) is not None else None
    except InputError as error:
        own, problem = None, error.with_traceback(None)
    read = [_read(decision, *pair) for pair in later]
    scored = [one for one in read if isinstance(one, Predictions)]
    known = [*scored, *([own] if own else [])]
    for place, (table, given) in enumerate(later):
        if read[place] is None:
            try:
                read[place] = late_outcomes(decision, table, given, known)
            except InputError as error:
                read[place] = error.with_traceback(None)
    outcomes = [one for one in read if isinstance(one, Outcomes)]
    cases = gather(decision, scored, own=own, outcomes=outcomes) if known else None
    return Gathered(cases, tuple(filter(None, read)), problem)


def _read(
    decision: Decision, table: Table, given: Roles
) -> Predictions | Outcomes | InputError | None:
    """None for outcomes, which wait for the scores that they belong to."""
    try:
        if holds_only_outcomes(decision, table, given):
            return None
        predictions = later_predictions(decision, table, given)
        dates_of(predictions)
        if given.prevalence:
            predictions.data.sweep(decision.plan.column)  # restating needs both outcomes
    except InputError as error:
        return error.with_traceback(None)
    return predictions


def history_on(session: Session, cases: Cases) -> History:
    return session.cached(
        history, cases, cases.days.likely_period(session.project.plan.view.period)
    )


def handed_history(session: Session) -> History | None:
    """For the hand-over, which is always of the project's own decision."""
    cases = None if session.project.loaded else gathered(session, session.decision()).cases
    return history_on(session, cases) if cases else None
