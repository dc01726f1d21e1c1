"""One tab's hold on a project: its edits, Undo and Redo, and any question that is open."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from cutoff_app.projects.cache import Loaded, Reader
from cutoff_app.projects.edits import Draft, Edit, answered, apply, reread
from cutoff_app.projects.project import Batch, File, Inputs, Project
from cutoff_app.projects.starting import decision_in, from_files
from cutoff_app.projects.store import ConflictError, FullError, Head, new_id, unstored
from cutoff_app.projects.workspace import Browser, Workspace
from cutoff_app.theme.brand import Brand
from metrics_core.base import InputError, UnsureError, check_settled, doubts_in, msg
from metrics_core.decision import Applied, Plan, Rule, score_column
from metrics_core.intake import Roles, Source, Table
from metrics_core.study import Cache, Decision, Study

Step = Literal[-1, 1]


@dataclass(frozen=True)
class Question:
    """Files that could not be read as asked. The project stays as it is meanwhile."""

    inputs: Inputs
    error: InputError
    table: Table | None
    """As far as reading got."""
    amends: bool
    """Whether it would change this project, rather than start another."""
    asked_on: Project | None
    """The project that was on the screen."""


def _stand_in(inputs: Inputs, roles: Roles) -> Project:
    """A project for files that cannot be read yet, so that they can be edited and stored."""
    return Project(inputs, roles, Plan.at("", 0))


class Session:
    """One tab's project. It has none until `show`, `start` or `open` gives it one."""

    head: Head

    def __init__(self, workspace: Workspace, key: str | None = None) -> None:
        self.workspace, self.browser = workspace, Browser(workspace, key)
        self.reader = Reader(workspace.cache, self._fetch)
        self.question: Question | None = None
        self.waiting_id = ""
        """What the question's files are stored under, so that it can be put again."""
        self.edit_id = ""
        """Of the edit being applied, which is stored with it."""
        self._undo: list[Head] = []
        """The other projects that Undo leads to. They stay with the tab, and are not stored."""
        self._redo: list[Head | None] = []
        """The same for Redo. None is a step within a project, to take before the next project."""
        self.cached = Cache(12)
        """Results that rest on this tab's batches, which no other visitor shares."""
        self._uploads: dict[str, bytes] = {}
        self._in_use: list[Loaded] = []
        self._tables: dict[Batch, Table] = {}
        self._unreadable: dict[Batch, InputError] = {}
        self._study: tuple[Project, Study] | None = None
        self._brand = Brand()
        """The last one read, so that the cache keeps its logo and its template."""

    @property
    def project(self) -> Project:
        return self.head.project

    @property
    def study(self) -> Study:
        project, known = self.project, self._study
        if known is None or known[0] is not project:
            loaded = self.reader.opened(project)
            known = self._study = project, loaded.study(project)
            self._in_use = [loaded]
            self._tables = {b: t for b, t in self._tables.items() if project.files >= {*b.files}}
            self._unreadable = {}
        return known[1]

    def take(self, sources: Iterable[Source]) -> tuple[File, ...]:
        """Hold uploaded bytes until a project has them."""
        files = {File.of(source): source.data for source in sources}
        self._uploads |= {file.digest: data for file, data in files.items()}
        return tuple(files)

    def _fetch(self, file: File) -> bytes:
        data = self._uploads.get(file.digest)
        return self.workspace.data(file) if data is None else data

    def drop_uploads(self) -> None:
        """Let go of bytes that have been stored or refused."""
        asked = self.question.inputs if self.question else Inputs(())
        wanted = {file.digest for file in (*asked.files, *asked.proof)}
        self._uploads = {digest: data for digest, data in self._uploads.items() if digest in wanted}

    def release(self) -> None:
        """Let go of everything large. It is read again when it is next needed."""
        for entry in self._in_use:
            self.workspace.cache.linger(entry)
        self._in_use, self._study, self._brand = [], None, Brand()
        if self.waiting_id:
            self.question = None
        self.drop_uploads()
        self._tables, self._unreadable, self.cached = {}, {}, Cache(12)

    def table(self, batch: Batch) -> Table:
        """A batch's rows, which are held while the project has its files."""
        table = self._tables[batch] = self._tables.get(batch) or self.reader.table(batch)
        return table

    def table_or_error(self, batch: Batch) -> Table | InputError:
        """As `table`, for a batch that may still wait to be told how to read it."""
        try:
            return self._unreadable.get(batch) or self.table(batch)
        except InputError as error:
            if error.is_on_reading:  # the same bytes, read the same way, will fail again
                self._unreadable[batch] = error
            return error.with_traceback(None)

    @property
    def in_hand(self) -> tuple[Inputs, Table | None, Roles]:
        """The files being worked on, with their table and roles. An open question has its own."""
        if not (asked := self.question):
            return self.project.inputs, self.study.predictions.table, self.project.roles
        roles, error = asked.inputs.roles, asked.error
        last = error.doubts[-1].subject if isinstance(error, UnsureError) else error.asks
        about = error.column if last == "positive" else None
        return asked.inputs, asked.table, replace(roles, label=roles.label or about)

    def decision(self) -> Decision:
        """The project's own decision, as it stands."""
        return self.study.evaluate().decision

    def decision_in_use(self) -> Decision:
        """The one that is applied and checked: a loaded one, or else the project's own."""
        loaded = self.project.loaded
        return decision_in(loaded, self.reader) if loaded else self.decision()

    def brand(self) -> Brand:
        """The project's own. Raises `InputError` if a stored file is gone."""
        kept = self.project.brand
        logo = self.reader.logo(kept.logo) if kept.logo else None
        template = self.reader.source(kept.template) if kept.template else None
        self._brand = Brand(logo, kept.colour, template)
        return self._brand

    def applied_to_own(self, rule: Rule) -> Applied:
        """What a rule does to the project's own rows."""
        return self.study.cached(Applied.of, rule, self.study.predictions.table)

    def applied_to_new(self, rule: Rule) -> Applied:
        """What a rule does to the new scores. Raises `InputError` if it cannot decide them yet."""
        batch, cached = self.project.new_scores, self.study.cached
        whole = cached(Applied.of, rule, self.table(batch), self.new_score_column(rule))
        doubts = doubts_in(whole.findings)
        check_settled(d for d in doubts if answered(batch, d.guess) != batch)
        return cached(Applied.top, whole, batch.top)

    def lacks_score_column(self, rule: Rule) -> bool:
        """Whether the new scores have no column by the name that a rule knows."""
        table = self.table(self.project.new_scores)
        return not table.find(score_column(table, rule.score, rule.model_column))

    def new_score_column(self, rule: Rule) -> str | None:
        """The column that the user named in its place, if that is needed and is there."""
        batch = self.project.new_scores
        named = (score.column for score in batch.roles.scores if self.lacks_score_column(rule))
        return next(filter(self.table(batch).find, named), None)

    def clear(self) -> None:
        """Hold no project, so that Undo does not lead back to this one."""
        del self.head
        self.question, self.waiting_id = None, ""
        self.release()

    def forget(self, project_id: str) -> None:
        """Keep Undo and Redo from leading to a project that is gone."""
        self._undo = [head for head in self._undo if head.id != project_id]
        self._redo = [head for head in self._redo if not head or head.id != project_id]

    def show(self, head: Head) -> None:
        """Turn to another project. Undo turns back."""
        earlier = getattr(self, "head", None)
        self._turn_to(head)
        if earlier and earlier != head:
            self._undo, self._redo = [*self._undo[-20:], earlier], []

    def _turn_to(self, head: Head) -> None:
        self.browser.check(head)
        loaded = self.reader.opened(head.project)
        self.head, self._in_use = head, [loaded]
        self.drop_question()

    def _with_id(self, head: Head) -> Head:
        """Ready to be stored, if this browser may."""
        self.browser.check(head)
        return head if head.id else replace(head, id=new_id(), owner=self.browser.digest)

    def _store(self, head: Head) -> Head:
        """Store a project that has no id yet, and give it as stored."""
        head = self._with_id(head)
        self.workspace.keep(head, None, self._fetch)
        return self._stored(head.id)

    def start(self, project: Project) -> None:
        """Store a new project, and turn to it."""
        self.show(self._store(unstored(project)))

    def open(self, inputs: Inputs) -> None:
        """Start a project from files, or else put a question about them."""
        self._use(inputs, amends=False)

    def ask_about(self, inputs: Inputs) -> None:
        """Put the question that the server's own files raise. Every visit does, so none is kept."""
        self.question = self._read(inputs, amends=False)

    def _stored(self, project_id: str) -> Head:
        if head := self.workspace.head(project_id):
            return head
        raise InputError(msg("That project has been deleted, or was not opened for too long."))

    def refresh(self) -> bool:
        """Catch up with other tabs, and say whether there was anything to catch up with."""
        if not self.head.id:
            self.browser.check(self.head)
            return False
        try:
            if self.workspace.revision(self.head.id) == self.head.revision:
                return False
        except InputError:  # the store has failed, and this tab has the only sound copy
            self.workspace.keep(self.head, None, self._fetch)
        earlier, self.head = self.project, self._stored(self.head.id)
        return self.project != earlier

    def apply(self, edit: Edit) -> None:
        """Raises `InputError` to refuse, unless the refusal is a question that can be answered."""
        if not edit.rereads:
            self._commit(lambda project: apply(project, edit, self.reader))
            return
        asked = self.question
        project = _stand_in(asked.inputs, asked.inputs.roles) if asked else self.project
        inputs = edit.applied(Draft(project, self.reader)).inputs
        self._use(inputs, amends=not asked or asked.amends)

    def _read(self, inputs: Inputs, *, amends: bool) -> Question | None:
        """Read the files and hold on to them, or else give the question that they raise."""
        table = None
        try:
            table = self.reader.table(inputs)
            self._in_use.append(self.reader.loaded(inputs))
        except InputError as error:
            shown = self.project if hasattr(self, "head") else None
            # Without its traceback, the error does not keep a refused file's contents alive.
            return Question(inputs, error.with_traceback(None), table, amends, shown)
        return None

    def _use(self, inputs: Inputs, *, amends: bool) -> None:
        if question := self._read(inputs, amends=amends):
            is_same = amends and inputs.files == self.project.inputs.files
            is_open = question.error.asks or isinstance(question.error, UnsureError)
            if is_same and not (is_open or self.question or self.waiting_id):
                raise question.error
            self._keep_waiting(inputs, amends)
            self.question = question
            return
        if amends:
            self._commit(lambda project: reread(project, inputs, self.reader))
        else:
            self.start(from_files(inputs, self.reader))
        self.drop_question()

    def _keep_waiting(self, inputs: Inputs, amends: bool) -> None:
        waits, files = self.keep() if amends else "", _stand_in(inputs, Roles())
        known = self.browser.waiting(self.waiting_id)
        if known and (known.project.inputs, known.waits) == (inputs, waits):
            return
        head = self._with_id(replace(unstored(files), waits=waits))
        try:
            self.workspace.keep(head, None, self._fetch)
        except FullError:  # so the tab holds the files
            self._uploads |= {file.digest: self._fetch(file) for file in files.files}
            head = unstored(files)
        self.drop_question()
        self.waiting_id = head.id

    def resume(self, waiting_id: str) -> None:
        """Put a stored question again, after a reload or `release`."""
        head = self.browser.waiting(waiting_id)
        if not head or head.waits not in ("", self.head.id):
            self.waiting_id = ""
            raise InputError(msg("The file that waited for an answer is gone. Upload it again."))
        self.waiting_id = waiting_id
        self._use(head.project.inputs, amends=bool(head.waits))

    def drop_question(self) -> None:
        """Withdraw any open question, and delete the files that waited for it."""
        waiting_id, self.waiting_id, self.question = self.waiting_id, "", None
        if waiting_id:
            with suppress(InputError):  # if the store has failed, the age limit deletes them
                self.workspace.delete(waiting_id)

    def _commit(self, change: Callable[[Project], Project]) -> None:
        """If another tab gets in first, the change is made again on top of that tab's."""
        while (new := change(self.project)) != self.project:
            head = self._with_id(self.head)
            try:
                self.workspace.keep(head, new, self._fetch, self.edit_id)
            except ConflictError:
                self.head = self._stored(head.id)
                continue
            self.head, self._redo = replace(self._stored(head.id), project=new), []
            return

    def keep(self) -> str:
        """The project's id, which it is given now if it has none."""
        if not self.head.id:
            self.head = self._store(self.head)
        return self.head.id

    def share(self) -> str:
        """Make a link to the project as it is now."""
        return self.browser.share(self.keep(), self.project)

    # Undo and Redo

    def _within(self, step: Step) -> Project | None:
        """The step within this project, unless Redo has come to where another was opened."""
        if step < 0:
            return self.head.before
        return None if self._redo and self._redo[-1] else self.head.after

    def beside(self, step: Step) -> Project | None:
        """Where Undo (−1) or Redo (1) leads."""
        others = (head.project for head in reversed(self._undo if step < 0 else self._redo) if head)
        return self._within(step) or next(others, None)

    @property
    def was_just_asked(self) -> bool:
        """Whether a question came after the last edit, so that Undo takes it back first."""
        return self.question is not None and self.question.asked_on == self.project

    def step(self, step: Step) -> None:
        """Undo (−1) or Redo (1), if there is anything to take."""
        head = self.head
        if step < 0 and self.was_just_asked:
            self.drop_question()
        elif self._within(step):
            self._step_within(step)
        elif step < 0 and self._undo:
            self._return_to(self._undo.pop())
            self._redo.append(head)
        elif step > 0 and any(self._redo):
            while not (other := self._redo.pop()):
                pass  # another tab's edit has dropped these steps
            self._return_to(other)
            self._undo.append(head)

    def _return_to(self, head: Head) -> None:
        self._turn_to(self._stored(head.id) if head.id else head)

    def _step_within(self, step: Step) -> None:
        head, store = self.head, self.browser.store_of(self.head.id)
        with self.workspace.reporting(), suppress(ConflictError):
            if store:
                store.step(head.id, head.revision, step, self.edit_id)
            if self._redo:
                self._redo = [*self._redo, None] if step < 0 else self._redo[:-1]
        self.head = self._stored(head.id)
