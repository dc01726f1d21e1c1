"""What is done with files dropped on the sidebar: predictions, a saved decision, or both."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from cutoff_app.state.desk import Session
from cutoff_app.state.edits import HoldDecision
from cutoff_app.state.project import File, Inputs
from cutoff_app.state.samples import SAMPLES
from cutoff_app.state.starting import Restore, decision_in, from_decision, from_sample
from cutoff_app.words.notices import Notice
from cutoff_app.words.recheck import other_data
from metrics_core.base import InputError, msg, quoted
from metrics_core.decision.decision import Decision
from metrics_core.decision.file import is_decision
from metrics_core.intake import Source


def open_files(session: Session, sources: Sequence[Source]) -> Notice | None:
    decisions = session.take(source for source in sources if is_decision(source.data))
    inputs = Inputs(session.take(source for source in sources if not is_decision(source.data)))
    if not inputs.files:
        return load_decision(session, decisions[0])
    if decisions:
        return _start_from(session, decision_in(decisions[0], session.reader), inputs)
    if waiting := session.project.loaded:
        with suppress(InputError):  # these are not its data, so they open on their own
            return _start_from(session, decision_in(waiting, session.reader), inputs)
    session.open(inputs)
    return None


def load_decision(session: Session, file: File) -> Notice:
    """Onto its own data if that is here or is a sample. Otherwise it is held until that comes."""
    decision, project = decision_in(file, session.reader), session.project
    sample = next(
        (s for s in SAMPLES.values() if s.file == decision.data.file.split(" + ")[0]), None
    )
    if sample and session.study.predictions.table.name != decision.data.file:
        inputs = from_sample(sample, session.workspace, session.reader).inputs
        if sample.later:
            later = session.workspace.local_file(sample.path.with_name(sample.later))
            inputs = replace(inputs, proof=(later,))
        with suppress(InputError):
            return _start_from(session, decision, inputs, sample.key)
    with suppress(InputError):
        _, differences = from_decision(decision, project.inputs, session.reader)
        # A sample's columns can match a decision's by chance.
        if not (differences and project.sample):
            session.apply(Restore(decision))
            return _restored(decision, differences)
    session.apply(HoldDecision(file))
    return Notice(
        "info",
        msg(
            "The decision is loaded: Hand over applies it to new scores, and Over time checks it. "
            "To restore every page, upload {file}, which it was made on.",
            file=quoted(decision.data.file),
        ),
    )


def _start_from(
    session: Session, decision: Decision, inputs: Inputs, sample: str | None = None
) -> Notice:
    project, differences = from_decision(decision, inputs, session.reader)
    session.start(replace(project, sample=sample))
    return _restored(decision, differences)


def _restored(decision: Decision, differences: list[str]) -> Notice:
    if differences:
        return Notice("warning", other_data(decision, differences))
    return Notice("good", msg("The decision is restored, on the data it was made on."))
