"""Edits to a project's files and how they are read, and the function that applies any edit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, Literal

from cutoff_app.state.library import FileCache, Loaded
from cutoff_app.state.project import Batch, File, Inputs, Project
from cutoff_app.state.store import Fetch
from metrics_core.base import InputError
from metrics_core.intake import Form, Reading, Roles, Score, Table
from metrics_core.numeric import Direction
from metrics_core.study.rereading import reread_plan, swapped_plan
from metrics_core.study.study import Edit, Study

ColumnRole = Literal["id", "amount", "weight", "count", "date", "model_column"]
ReadingField = Literal["encoding", "sheet", "decimal", "date_order"]


@dataclass(frozen=True)
class Reader:
    """Turns a project's files into tables and studies. The same files always give the same."""

    library: FileCache
    fetch: Fetch

    def table(self, given: Inputs | Batch) -> Table:
        """A batch keeps every row, even a last one that looks like a note."""
        if isinstance(given, Inputs):
            return self.library.whole(given, self.fetch)
        files, reading, id_name = given.files, given.reading, given.roles.id
        return self.library.table(files, reading, id_name, self.fetch, keep_rows=True)

    def loaded(self, inputs: Inputs) -> Loaded:
        return self.library.loaded(inputs, self.fetch)

    def opened(self, project: Project) -> Loaded:
        """By what the user asked for, which keeps the doubts, if that still settles as it did."""
        try:
            loaded = self.loaded(project.inputs)
            if loaded.predictions.roles == project.roles:
                return loaded
        except InputError:
            pass
        return self.loaded(replace(project.inputs, roles=project.roles))

    def study(self, project: Project) -> Study:
        loaded = self.opened(project)
        return Study(loaded.predictions, project.plan, loaded.cached)


class ProjectEdit(ABC):
    @abstractmethod
    def applied(self, project: Project, reader: Reader) -> Project: ...


def apply(project: Project, edit: Edit | ProjectEdit, reader: Reader) -> Project:
    """Raises `InputError` to refuse."""
    if isinstance(edit, Edit):
        return replace(project, plan=edit.applied(reader.study(project)))
    return edit.applied(project, reader)


def _renamed(old: Table, new: Table) -> dict[str, str]:
    """A join names a column after its file, when another file has one of the same name."""
    lost = (column for name, column in old.columns.items() if name not in new.columns)
    names = {column.name: f"{column.name} ({PurePath(column.file).stem})" for column in lost}
    return {before: after for before, after in names.items() if after in new.columns}


def reread(project: Project, inputs: Inputs, reader: Reader) -> Project:
    study, new = reader.study(project), reader.loaded(inputs).predictions
    plan = reread_plan(study, new, _renamed(study.predictions.table, new.table))
    sample = project.sample if inputs.files == project.inputs.files else None
    return replace(project, inputs=inputs, roles=new.roles, plan=plan, sample=sample)


class InputsEdit(ProjectEdit):
    """It can also answer a question about files that no project has been made from yet."""

    @abstractmethod
    def revised(self, old: Inputs, settled: Roles, reader: Reader) -> Inputs: ...

    def applied(self, project: Project, reader: Reader) -> Project:
        return reread(project, self.revised(project.inputs, project.roles, reader), reader)


class RolesEdit(InputsEdit):
    @abstractmethod
    def roles(self, asked: Roles, settled: Roles) -> Roles: ...

    def revised(self, old: Inputs, settled: Roles, reader: Reader) -> Inputs:
        return replace(old, roles=self.roles(old.roles, settled))


def _unconverted(asked: Roles) -> Roles:
    """How a score is converted depends on the classes, so that is worked out again."""
    scores = (s if s.form == "percent" else Score(s.column, s.direction) for s in asked.scores)
    return replace(asked, scores=tuple(scores), negative=None)


@dataclass(frozen=True)
class SetOutcome(RolesEdit):
    column: str

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        if self.column == settled.label:
            return replace(asked, label=self.column)
        return replace(_unconverted(asked), label=self.column, positive=None)


@dataclass(frozen=True)
class SetPositive(RolesEdit):
    value: str

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        return replace(_unconverted(asked), positive=self.value)


@dataclass(frozen=True)
class SetScores(RolesEdit):
    columns: tuple[str, ...]

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        kept = {score.column: score for score in settled.scores}
        return replace(asked, scores=tuple(kept.get(name, Score(name)) for name in self.columns))


@dataclass(frozen=True)
class ReadScore(RolesEdit):
    """What is None stays as it is."""

    column: str
    direction: Direction | None = None
    form: Form | None = None

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        def read(old: Score) -> Score:
            return replace(
                old, direction=self.direction or old.direction, form=self.form or old.form
            )

        scores = (read(one) if one.column == self.column else one for one in settled.scores)
        return replace(asked, scores=tuple(scores), percent=False)


@dataclass(frozen=True)
class SetColumn(RolesEdit):
    role: ColumnRole
    column: str
    """Empty for none."""

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        change: dict[str, Any] = {self.role: self.column}
        return replace(asked, **change)


@dataclass(frozen=True)
class SetSegments(RolesEdit):
    columns: tuple[str, ...]

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        return replace(asked, segments=self.columns)


@dataclass(frozen=True)
class SetPrevalence(RolesEdit):
    rate: float | None

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        return replace(asked, prevalence=self.rate)


def with_reading(old: Reading, field: ReadingField, value: str | None, file: str = "") -> Reading:
    if field == "sheet" and file and value:
        return old.with_sheet(file, value)
    change: dict[str, Any] = {field: value} | ({"sheets": ()} if field == "sheet" else {})
    return replace(old, **change)


@dataclass(frozen=True)
class SetReading(InputsEdit):
    field: ReadingField
    value: str | None
    file: str = ""
    """The workbook that a sheet is chosen for."""

    def revised(self, old: Inputs, settled: Roles, reader: Reader) -> Inputs:
        new = replace(old, reading=with_reading(old.reading, self.field, self.value, self.file))
        roles = old.roles
        named = [roles.label, roles.amount, roles.weight, *(s.column for s in roles.scores)]
        try:
            table = reader.table(new)
        except InputError:
            return new
        # Another sheet or encoding can have other columns, and then their roles are guessed afresh.
        return new if all(map(table.find, filter(None, named))) else replace(new, roles=Roles())


@dataclass(frozen=True)
class AddFiles(InputsEdit):
    """Join outcomes or further scores. The scores in use stay, read as they were."""

    files: tuple[File, ...]

    def revised(self, old: Inputs, settled: Roles, reader: Reader) -> Inputs:
        new = replace(old, files=tuple(dict.fromkeys((*old.files, *self.files))))
        try:
            before, after = reader.table(old), reader.table(new)
            guessed = reader.loaded(replace(new, roles=replace(old.roles, scores=())))
        except InputError:
            return new
        if not settled.scores:
            return new
        names = _renamed(before, after)
        kept = [replace(s, column=names.get(s.column, s.column)) for s in settled.scores]
        known = {*before.columns, *names.values(), *(s.column for s in kept)}
        added = [s for s in guessed.predictions.roles.scores if s.column not in known]
        return replace(new, roles=replace(old.roles, scores=(*kept, *added)))


@dataclass(frozen=True)
class MakePositive(ProjectEdit):
    """Swap the classes, and turn every direction, so that the same cases stay on the same side."""

    value: str

    def applied(self, project: Project, reader: Reader) -> Project:
        if self.value != project.roles.negative:
            return project
        inputs = replace(project.inputs, roles=project.roles.swapped())
        roles = reader.loaded(inputs).predictions.roles
        return replace(
            project, inputs=inputs, roles=roles, plan=swapped_plan(reader.study(project))
        )


@dataclass(frozen=True)
class HoldDecision(ProjectEdit):
    file: File | None

    def applied(self, project: Project, reader: Reader) -> Project:
        return replace(project, loaded=self.file)


@dataclass(frozen=True)
class SetNewScores(ProjectEdit):
    files: tuple[File, ...]

    def applied(self, project: Project, reader: Reader) -> Project:
        if self.files:
            reader.table(Batch(self.files))
        return replace(project, new_scores=Batch(self.files))


@dataclass(frozen=True)
class NameInBatch(ProjectEdit):
    """Say which of a batch's columns holds what the decision knows by another name."""

    batch: Literal["new_scores"]
    role: Literal["score", "label", "amount"]
    column: str

    def applied(self, project: Project, reader: Reader) -> Project:
        batch: Batch = getattr(project, self.batch)
        named: dict[str, Any] = {self.role: self.column}
        if self.role == "score":
            named = {"scores": (Score(self.column),)}
        change: dict[str, Any] = {self.batch: replace(batch, roles=replace(batch.roles, **named))}
        return replace(project, **change)
