"""The ways that a project begins: from files, from a sample, or from a saved decision."""

from dataclasses import dataclass, replace

from cutoff_app.state.edits import ProjectEdit, Reader
from cutoff_app.state.keeper import Workspace
from cutoff_app.state.project import File, Inputs, Project
from cutoff_app.state.samples import Sample
from metrics_core.decision.decision import Decision, reopen
from metrics_core.decision.file import read_decision
from metrics_core.intake import IN_HOLDOUT_FILE
from metrics_core.study.study import Study, likely_speech


def from_files(inputs: Inputs, reader: Reader) -> Project:
    predictions = reader.loaded(inputs).predictions
    plan = Study.open(predictions, likely_speech(predictions)).plan
    return Project(inputs, predictions.roles, plan)


def from_sample(sample: Sample, workspace: Workspace, reader: Reader) -> Project:
    inputs = Inputs((workspace.local_file(sample.path),))
    return Project(inputs, reader.loaded(inputs).predictions.roles, sample.plan, sample.key)


def decision_in(file: File, reader: Reader) -> Decision:
    return read_decision(reader.fetch(file), file.name)


def from_decision(decision: Decision, inputs: Inputs, reader: Reader) -> tuple[Project, list[str]]:
    """Also how these files differ from the ones that it was made on."""
    if IN_HOLDOUT_FILE in (decision.roles.prove_on or ()) and len(inputs.files) > 1:
        later = tuple(f for f in inputs.files if f.name == decision.data.file.split(" + ")[-1])
        first = tuple(file for file in inputs.files if file not in later)
        inputs = replace(inputs, files=first, proof=later) if first and later else inputs
    elif IN_HOLDOUT_FILE not in (decision.roles.prove_on or ()):
        inputs = replace(inputs, proof=())
    reading = decision.reading_for(inputs.files[0].name, inputs.reading)
    inputs = replace(inputs, reading=reading, roles=decision.roles)
    study, differences = reopen(decision, reader.table(inputs))
    roles = study.predictions.roles
    return Project(replace(inputs, roles=roles), roles, study.plan), differences


@dataclass(frozen=True)
class Restore(ProjectEdit):
    """Put a saved decision's choices in place of the project's own."""

    decision: Decision

    def applied(self, project: Project, reader: Reader) -> Project:
        new, _ = from_decision(self.decision, project.inputs, reader)
        return replace(project, inputs=new.inputs, roles=new.roles, plan=new.plan, loaded=None)
