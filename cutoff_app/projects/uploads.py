"""What is done with files dropped on the sidebar: predictions, a saved decision, or both."""

from collections.abc import Sequence
from dataclasses import replace

from cutoff_app.projects.edits import set_field
from cutoff_app.projects.project import File, Inputs, Project
from cutoff_app.projects.session import Session
from cutoff_app.projects.starting import SAMPLES, decision_in, from_decision, restore
from cutoff_app.views.recheck import other_data
from cutoff_app.views.section import Notice
from metrics_core.base import InputError, msg, quoted
from metrics_core.decision import is_decision
from metrics_core.intake import Source
from metrics_core.study import Decision


def open_files(session: Session, sources: Sequence[Source]) -> Notice | None:
    """Start a project from these files, under any decision that is among them or waits for them."""
    decisions = session.take(source for source in sources if is_decision(source.data))
    inputs = Inputs(session.take(source for source in sources if not is_decision(source.data)))
    if not inputs.files:
        return load_decision(session, decisions[0])
    if decisions:
        decision = decision_in(decisions[0], session.reader)
        return _start(session, decision, *from_decision(decision, inputs, session.reader))
    if waiting := session.project.loaded:
        decision = decision_in(waiting, session.reader)
        if fitted := _fitted(session, decision, inputs):
            return _start(session, decision, *fitted)
    session.open(inputs)
    return None


def has_a_file_for_each_model(session: Session) -> bool:
    """Whether the open project's models came from several files."""
    read = session.study.predictions
    files = {read.table.column(score.columns[0]).file for score in read.roles.scores}
    return len(files) > 1 and not session.question


def load_decision(session: Session, file: File) -> Notice:
    """Restore it on its own data, if that is open or is a sample. Otherwise it waits for that."""
    decision, project = decision_in(file, session.reader), session.project
    made_on = decision.data.file.split(" + ")[0]
    sample = next((one for one in SAMPLES.values() if one.file == made_on), None)
    if sample and session.study.predictions.table.name != decision.data.file:
        local = session.workspace.local_file
        later = (local(sample.path.with_name(sample.later)),) if sample.later else ()
        inputs = Inputs((local(sample.path),), proof=later)
        if fitted := _fitted(session, decision, inputs):
            return _start(session, decision, replace(fitted[0], sample=sample.key), fitted[1])
    if fitted := _fitted(session, decision, project.inputs):
        _, differences = fitted
        # A sample's columns can match a decision's by chance.
        if not (differences and project.sample):
            session.apply(restore(decision))
            return _restored(decision, differences)
    session.apply(set_field("loaded")(file))
    return Notice(
        "info",
        msg(
            "The decision is loaded: Hand over applies it to new scores, and Over time checks it. "
            "To restore every page, upload {file}, which it was made on.",
            file=quoted(decision.data.file),
        ),
    )


def _fitted(
    session: Session, decision: Decision, inputs: Inputs
) -> tuple[Project, list[str]] | None:
    """As `from_decision`, but None if these files cannot be its data."""
    try:
        return from_decision(decision, inputs, session.reader)
    except InputError:
        return None


def _start(
    session: Session, decision: Decision, project: Project, differences: list[str]
) -> Notice:
    session.start(replace(project, brand=session.project.brand))
    return _restored(decision, differences)


def _restored(decision: Decision, differences: list[str]) -> Notice:
    if differences:
        return Notice("warning", other_data(decision, differences))
    return Notice("good", msg("The decision is restored, on the data it was made on."))
