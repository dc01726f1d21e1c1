"""Edits to a project's later files, each of which is named by the files that it holds."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from cutoff_app.state.edits import ProjectEdit, Reader, with_reading
from cutoff_app.state.project import Batch, File, Project
from metrics_core.base import InputError, msg
from metrics_core.choice import Policy
from metrics_core.intake import Score
from metrics_core.numeric import checked_event_rate
from metrics_core.study.edits.rules import Adopt, PinPolicy
from metrics_core.study.plan import Plan
from metrics_core.study.study import Edit, Study

MOST_LATER = 120
LaterRole = Literal["score", "label", "id", "date", "amount", "prevalence"]


@dataclass(frozen=True)
class AddLater(ProjectEdit):
    """Each entry is the files of one period, or of some late outcomes. None is added twice."""

    each: tuple[tuple[File, ...], ...]

    def applied(self, project: Project, reader: Reader) -> Project:
        batches = list(project.later)
        for files in self.each:
            held = {file.digest for batch in batches for file in batch.files}
            if not all(file.digest in held for file in files):
                reader.table(Batch(files))
                batches.append(Batch(files))
        if len(batches) > MOST_LATER:
            raise InputError(
                msg(
                    "A project keeps at most {n} later files. Remove some, or put several in one.",
                    n=MOST_LATER,
                )
            )
        return replace(project, later=tuple(batches))


@dataclass(frozen=True)
class RemoveLater(ProjectEdit):
    files: tuple[File, ...]

    def applied(self, project: Project, reader: Reader) -> Project:
        return replace(project, later=tuple(b for b in project.later if b.files != self.files))


@dataclass(frozen=True)
class NameInLater(ProjectEdit):
    """Say which column holds what the decision knows by another name, or the real event rate.

    An empty name says that there is no such column.
    """

    files: tuple[File, ...]
    role: LaterRole
    value: str | float | None

    def applied(self, project: Project, reader: Reader) -> Project:
        named: dict[str, Any] = {self.role: self.value}
        if self.role == "score":
            named = {"scores": (Score(str(self.value)),)}
        elif self.role == "prevalence" and self.value is not None:
            checked_event_rate(float(self.value))
        later = (
            replace(b, roles=replace(b.roles, **named)) if b.files == self.files else b
            for b in project.later
        )
        return replace(project, later=tuple(later))


@dataclass(frozen=True)
class OrderLaterDates(ProjectEdit):
    files: tuple[File, ...]
    order: str

    def applied(self, project: Project, reader: Reader) -> Project:
        later = (
            replace(b, reading=with_reading(b.reading, "date_order", self.order))
            if b.files == self.files
            else b
            for b in project.later
        )
        return replace(project, later=tuple(later))


@dataclass(frozen=True)
class OfferCutoff(Edit):
    """Put a cutoff among the options on Decide, and leave the current policy as it is."""

    model: str
    threshold: float
    name: str

    def applied(self, study: Study) -> Plan:
        trial = study.edited(
            Adopt(self.model, Policy.at(self.threshold)), PinPolicy(self.model, self.name)
        )
        return replace(study.plan, pinned=trial.plan.pinned)
