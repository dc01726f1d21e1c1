"""Edits, the only way that a project changes; and those to its files and how they are read.

Most edits set one field, and are written where their control is: `set_field("plan.currency")`.
The rest are functions that work a field out when they are applied. Those to the plan are in
plan_edits.py. An edit names its target by a stable id and holds no copy of the project, so that it
can be applied after edits that its screen had not yet seen.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, get_args, get_type_hints

from cutoff_app.projects.cache import Reader
from cutoff_app.projects.project import Batch, File, Inputs, Project
from metrics_core.base import Candidate, InputError, cached_property, msg
from metrics_core.decision import check_top
from metrics_core.intake import IN_HOLDOUT_FILE, Condition, Form, Reading, Roles, Score, Table
from metrics_core.numeric import Direction, checked_event_rate
from metrics_core.study import Study, reread_plan, swapped_plan

P = ParamSpec("P")
Given = TypeVar("Given", Inputs, Batch)
MOST_LATER = 120

ColumnRole = Literal["id", "cluster", "amount", "weight", "count", "date", "model_column"]
ReadingField = Literal["encoding", "sheet", "decimal", "date_order"]
LaterRole = Literal["score", "label", "id", "date", "amount", "count", "prevalence"]
Purpose = Literal["where", "prove_on"]
Files = tuple[File, ...] | None
"""Which batch: the later one that holds these files, or with None the new scores."""


@dataclass(frozen=True)
class Draft:
    """What an edit works from: the project as it is now, and the means to read its files."""

    project: Project
    reader: Reader

    @cached_property
    def study(self) -> Study:
        return self.reader.study(self.project)


@dataclass(frozen=True)
class Edit:
    """A new value for one field of a project."""

    field: str
    """A dotted path such as "plan.view.period", or "" for the whole project."""
    value: Callable[[Draft], Any]
    """Gives the new value, or raises `InputError` to refuse."""

    @property
    def rereads(self) -> bool:
        """Whether the files must be read again. Such an edit can also answer an open question."""
        return self.field.partition(".")[0] == "inputs"

    def applied(self, draft: Draft) -> Project:
        """The project with the new value, and nothing read again."""
        project: Project = _replaced(draft.project, self.field, self.value(draft))
        return project


def _replaced(old: Any, path: str, value: Any) -> Any:
    name, _, rest = path.partition(".")
    return replace(old, **{name: _replaced(getattr(old, name), rest, value)}) if name else value


def apply(project: Project, edit: Edit, reader: Reader) -> Project:
    """The project after an edit. Raises `InputError` to refuse."""
    draft = Draft(project, reader)
    new = edit.applied(draft)
    if edit.rereads:
        return reread(project, new.inputs, reader)
    if new.plan.follows and new.plan != project.plan:
        return replace(new, plan=reader.study(new).after(draft.study).plan)
    return new


def set_field(path: str, check: Callable[[Any], Any] | None = None) -> Callable[[Any], Edit]:
    """From a value to the edit that sets it. `check` cleans or refuses any value but None."""
    kind = Project
    for name in path.split("."):  # a wrong path fails as its control is drawn
        kind = get_type_hints(kind)[name]
    return lambda value: Edit(
        path, lambda _: check(value) if check and value is not None else value
    )


def edit_of(path: str) -> Callable[[Callable[Concatenate[Draft, P], Any]], Callable[P, Edit]]:
    """Makes a function of a draft into one that takes its other arguments and gives an edit."""

    def decorate(work: Callable[Concatenate[Draft, P], Any]) -> Callable[P, Edit]:
        return lambda *args, **kwargs: Edit(path, lambda draft: work(draft, *args, **kwargs))

    return decorate


def _renamed(old: Table, new: Table) -> dict[str, str]:
    """A join names a column after its file, when another file has one of the same name."""
    lost = (column for name, column in old.columns.items() if name not in new.columns)
    names = {column.name: f"{column.name} ({PurePath(column.file).stem})" for column in lost}
    return {before: after for before, after in names.items() if after in new.columns}


def reread(project: Project, inputs: Inputs, reader: Reader) -> Project:
    """The project on other inputs, with every choice that can be kept."""
    study, loaded = reader.study(project), reader.loaded(inputs)
    new = loaded.predictions
    plan = reread_plan(study, new, _renamed(study.predictions.table, new.table))
    sample = project.sample if inputs.files == project.inputs.files else None
    changed = replace(project, inputs=inputs, roles=new.roles, plan=plan, sample=sample)
    return replace(changed, plan=loaded.study(changed).after(study).plan)


# The roles. `inputs.roles` holds what the user asked for, and `project.roles` what that came to.


def _unconverted(asked: Roles) -> Roles:
    """A score's conversion and direction depend on the classes, so they are worked out again."""
    scores = (
        Score(s.column, form="percent" if s.form == "percent" else None) for s in asked.scores
    )
    return replace(asked, scores=tuple(scores), negative=None, direction=None)


@edit_of("inputs.roles")
def set_outcome(draft: Draft, column: str) -> Roles:
    """Name the outcome column. For another column, the positive class is guessed again."""
    asked = draft.project.inputs.roles
    if column == draft.project.roles.label:
        return replace(asked, label=column)
    return replace(_unconverted(asked), label=column, positive=None)


@edit_of("inputs.roles")
def set_positive(draft: Draft, value: str) -> Roles:
    """Name the positive class. A score that then ranks backwards is asked about."""
    return replace(_unconverted(draft.project.inputs.roles), positive=value)


@edit_of("inputs.roles.scores")
def set_scores(draft: Draft, columns: tuple[str, ...]) -> tuple[Score, ...]:
    """Name the score columns. Those already in use stay read as they were."""
    kept = {score.column: score for score in draft.project.roles.scores}
    return tuple(kept.get(name, Score(name)) for name in columns)


@edit_of("inputs.roles")
def read_score(
    draft: Draft, column: str, direction: Direction | None = None, form: Form | None = None
) -> Roles:
    """Set a score's direction or form. Either stays as it is if None."""

    def read(old: Score) -> Score:
        return replace(old, direction=direction or old.direction, form=form or old.form)

    scores = (read(one) if one.column == column else one for one in draft.project.roles.scores)
    return replace(draft.project.inputs.roles, scores=tuple(scores), percent=False)


def set_column(role: ColumnRole, column: str) -> Edit:
    """Name the column that has a role. An empty name says that none has."""
    return set_field(f"inputs.roles.{role}")(column)


def answered(given: Given, *answers: Candidate) -> Given:
    """Files, to be read as the answers to some questions say."""
    for one in answers:
        roles, reading = given.roles.with_answer(one), given.reading.with_answer(one)
        given = replace(given, roles=roles, reading=reading)
    return given


@edit_of("inputs")
def answer(draft: Draft, *answers: Candidate) -> Inputs:
    """Answer questions about the project's own files."""
    return answered(draft.project.inputs, *answers)


@edit_of("")
def make_positive(draft: Draft, value: str) -> Project:
    """Swap the classes, and turn every direction, so that the same cases stay on the same side."""
    project = draft.project
    if value != project.roles.negative:
        return project
    inputs = replace(project.inputs, roles=project.roles.swapped())
    roles = draft.reader.loaded(inputs).predictions.roles
    return replace(project, inputs=inputs, roles=roles, plan=swapped_plan(draft.study))


# Which rows choose, and which are held out


def set_condition(purpose: Purpose, old: Condition | None, new: Condition | None) -> Edit:
    """Put `new` in the place of `old`. Without one of them, a condition is added or taken away."""

    def is_old(one: Condition) -> bool:
        return old is not None and (one.column, one.comparison) == (old.column, old.comparison)

    def conditions(draft: Draft) -> tuple[Condition, ...]:
        before = getattr(draft.project.roles, purpose) or ()
        after = [new if is_old(one) else one for one in before]
        after += [] if any(map(is_old, before)) else [new]
        return tuple(dict.fromkeys(filter(None, after)))

    return Edit(f"inputs.roles.{purpose}", conditions)


@edit_of("inputs.roles")
def use_all_rows(draft: Draft, wanted: bool) -> Roles:
    """Use the training rows too, or leave them out."""
    asked = draft.project.inputs.roles
    return replace(asked, all_rows=wanted, training=None, split=asked.split or None)


@edit_of("inputs")
def set_holdout_files(draft: Draft, files: tuple[File, ...]) -> Inputs:
    """A later file whose rows are held out. With none, the earlier one is taken away."""
    old, prove_on = draft.project.inputs, (IN_HOLDOUT_FILE,) if files else None
    roles = replace(old.roles, prove_on=prove_on)
    return replace(old, proof=files, proof_reading=Reading(), roles=roles)


@edit_of("inputs.proof_reading")
def set_holdout_reading(draft: Draft, field: ReadingField, value: str | None, file: str) -> Reading:
    """Set one choice of how to read the held-out file."""
    return _chosen(draft.project.inputs.proof_reading, field, value, file)


# The files


def _chosen(old: Reading, field: ReadingField, value: str | None, file: str) -> Reading:
    if field == "sheet" and file and value:
        return old.with_sheet(file, value)
    change: dict[str, Any] = {field: value} | ({"sheets": ()} if field == "sheet" else {})
    return replace(old, **change)


@edit_of("inputs")
def set_reading(draft: Draft, field: ReadingField, value: str | None, file: str = "") -> Inputs:
    """Set one choice of how to read the files. `file` is the workbook that a sheet is for."""
    old = draft.project.inputs
    new = replace(old, reading=_chosen(old.reading, field, value, file))
    roles = old.roles
    named = [getattr(roles, role) for role in ("label", *get_args(ColumnRole))]
    named += [score.column for score in roles.scores]
    try:
        table = draft.reader.table(new)
    except InputError:  # which is put as a question once the edit is applied
        return new
    # Another sheet or encoding can have other columns, and then their roles are guessed afresh.
    return new if all(map(table.find, filter(None, named))) else replace(new, roles=Roles())


@edit_of("inputs")
def add_files(draft: Draft, files: tuple[File, ...]) -> Inputs:
    """Join outcomes or further scores. The scores in use stay, read as they were."""
    old, in_use, reader = draft.project.inputs, draft.project.roles.scores, draft.reader
    new = replace(old, files=tuple(dict.fromkeys((*old.files, *files))))
    guessed = reader.readable(replace(new, roles=replace(old.roles, scores=()))) if in_use else None
    if guessed is None:
        return new
    before = reader.table(old)
    names = _renamed(before, guessed.table)
    kept = [replace(s, column=names.get(s.column, s.column)) for s in in_use]
    known = {*before.columns, *names.values(), *(s.column for s in kept)}
    added = [s for s in guessed.predictions.roles.scores if s.column not in known]
    return replace(new, roles=replace(old.roles, scores=(*kept, *added)))


# New scores, to which the decision is applied

set_top = set_field("new_scores.top", check_top)


def _batch(draft: Draft, files: tuple[File, ...]) -> Batch:
    """Raises `InputError` if the files cannot be read, unless a choice of reading could help."""
    try:
        draft.reader.table(Batch(files))
    except InputError as error:
        if not error.is_on_reading:
            raise
    return Batch(files)


@edit_of("new_scores")
def set_new_scores(draft: Draft, files: tuple[File, ...]) -> Batch:
    """With no files, the new scores are taken away."""
    return _batch(draft, files) if files else Batch()


def name_new_score(column: str) -> Edit:
    """Say which column holds the score that the decision knows by another name."""
    return set_field("new_scores.roles.scores")((Score(column),))


# Later files, each of which is named by the files that it holds


@edit_of("later")
def add_later(draft: Draft, each: tuple[tuple[File, ...], ...]) -> tuple[Batch, ...]:
    """Each entry is the files of one period, or of some late outcomes. None is added twice."""
    batches = list(draft.project.later)
    for files in each:
        held = {file.digest for batch in batches for file in batch.files}
        if not all(file.digest in held for file in files):
            batches.append(_batch(draft, files))
    if len(batches) > MOST_LATER:
        raise InputError(
            msg(
                "A project keeps at most {n} later files. Remove some, or put several in one.",
                n=MOST_LATER,
            )
        )
    return tuple(batches)


@edit_of("later")
def remove_later(draft: Draft, files: tuple[File, ...]) -> tuple[Batch, ...]:
    """Take a later file away."""
    return tuple(batch for batch in draft.project.later if batch.files != files)


def name_in_later(files: tuple[File, ...], role: LaterRole, value: str | float | None) -> Edit:
    """Say which column holds what the decision knows by another name, or the real event rate.

    An empty name says that there is no such column.
    """

    def named(batch: Batch) -> Batch:
        if role == "prevalence" and value is not None:
            checked_event_rate(float(value))
        change: dict[str, Any] = (
            {"scores": (Score(str(value)),)} if role == "score" else {role: value}
        )
        return replace(batch, roles=replace(batch.roles, **change))

    return _in_batch(files, named)


def ask_again(files: tuple[File, ...]) -> Edit:
    """Withdraw the answers on how a later file goes with the others."""
    return _in_batch(files, lambda batch: replace(batch, answers=()))


# Either kind of batch


def set_batch_reading(which: Files, field: ReadingField, value: str | None, file: str = "") -> Edit:
    """Set one choice of how to read a batch."""
    return _in_batch(which, lambda b: replace(b, reading=_chosen(b.reading, field, value, file)))


def answer_for(which: Files, candidate: Candidate) -> Edit:
    """Answer a question about a batch: how it is read, or how it goes with the others."""
    if said := candidate.change.get("assume"):
        return _in_batch(which, lambda b: replace(b, answers=(*dict.fromkeys((*b.answers, said)),)))
    return _in_batch(which, lambda batch: answered(batch, candidate))


def _in_batch(which: Files, change: Callable[[Batch], Batch]) -> Edit:
    if which is None:
        return Edit("new_scores", lambda draft: change(draft.project.new_scores))
    return Edit(
        "later",
        lambda draft: tuple(change(b) if b.files == which else b for b in draft.project.later),
    )
