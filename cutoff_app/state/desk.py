"""One tab's hold on a project: its edits, Undo and Redo, and any question that is open."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Literal

from cutoff_app.report.optional import completed
from cutoff_app.state.browser import Browser
from cutoff_app.state.edits import InputsEdit, ProjectEdit, Reader, apply, reread
from cutoff_app.state.keeper import Workspace
from cutoff_app.state.library import Loaded
from cutoff_app.state.project import Batch, File, Inputs, Project
from cutoff_app.state.starting import decision_in, from_files
from cutoff_app.state.store import ConflictError, FullError, Head, new_id, unstored
from metrics_core.base import InputError, msg
from metrics_core.decision.decision import Decision, decide
from metrics_core.intake import Roles, Source, Table
from metrics_core.study.cache import Cache
from metrics_core.study.plan import Plan
from metrics_core.study.study import Edit, Study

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


class Session:
    head: Head

    def __init__(self, workspace: Workspace, key: str | None = None) -> None:
        self.workspace, self.browser = workspace, Browser(workspace, key)
        self.reader = Reader(workspace.library, self._fetch)
        self.question: Question | None = None
        self.waiting_id = ""
        """What the question's files are stored under, so that it can be put again."""
        self.edit_id = ""
        """Of the edit being applied, which is stored with it."""
        self.left: dict[Step, list[Head | None]] = {-1: [], 1: []}
        """Other projects that Undo and Redo lead to. They stay with the tab, and are not stored.

        None is a step undone within a project, which Redo takes before it goes on to the next.
        """
        self.cached = Cache(12)
        """Results that rest on this tab's batches, which no other visitor shares."""
        self._asked_on: Project | None = None
        self._uploads: dict[str, bytes] = {}
        self._in_use: list[Loaded] = []
        self._tables: dict[Batch, Table] = {}
        self._study: tuple[Project, Study] | None = None

    @property
    def project(self) -> Project:
        return self.head.project

    @property
    def study(self) -> Study:
        project, known = self.project, self._study
        if known is None or known[0] is not project:
            loaded = self.reader.opened(project)
            known = self._study = project, Study(loaded.predictions, project.plan, loaded.cached)
            self._in_use = [loaded]
            self._tables = {b: t for b, t in self._tables.items() if project.files >= {*b.files}}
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
            self.workspace.library.linger(entry)
        self._in_use, self._study = [], None
        if self.waiting_id:
            self.question = None
        self.drop_uploads()
        self._tables, self.cached = {}, Cache(12)

    def table(self, batch: Batch) -> Table:
        table = self._tables[batch] = self._tables.get(batch) or self.reader.table(batch)
        return table

    def decision(self) -> Decision:
        return decide(completed(self.study), self.project.inputs.reading)

    def decision_in_use(self) -> Decision:
        """The one that is applied and checked: a loaded one, or else the project's own."""
        loaded = self.project.loaded
        return decision_in(loaded, self.reader) if loaded else self.decision()

    def clear(self) -> None:
        """Hold no project, so that Undo does not lead back to this one."""
        del self.head
        self.question, self.waiting_id = None, ""
        self.release()

    def forget(self, project_id: str) -> None:
        """Keep Undo and Redo from leading to a project that is gone."""
        for heads in self.left.values():
            heads[:] = [head for head in heads if not head or head.id != project_id]

    def show(self, head: Head) -> None:
        """Turn to another project. Undo turns back."""
        earlier = getattr(self, "head", None)
        self._turn_to(head)
        if earlier and earlier != head:
            self.left = {-1: [*self.left[-1][-20:], earlier], 1: []}

    def _turn_to(self, head: Head) -> None:
        self.browser.check(head)
        loaded = self.reader.opened(head.project)
        self.head, self._in_use = head, [loaded]
        self.drop_question()

    def _with_id(self, head: Head) -> Head:
        """Ready to be stored, if this browser may."""
        self.browser.check(head)
        return head if head.id else replace(head, id=new_id(), owner=self.browser.digest)

    def start(self, project: Project) -> None:
        head = self._with_id(unstored(project))
        self.workspace.keep(head, None, self._fetch)
        self.show(self._stored(head.id))

    def open(self, inputs: Inputs, *, is_served: bool = False) -> None:
        """A question about the server's own files is not stored: every visit begins with it."""
        self._try(inputs, amends=False, is_served=is_served)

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

    def apply(self, edit: Edit | ProjectEdit) -> None:
        """Raises `InputError` to refuse, unless the refusal is a question that can be answered."""
        if not isinstance(edit, InputsEdit):
            self._commit(lambda project: apply(project, edit, self.reader))
        elif asked := self.question:
            self._try(edit.revised(asked.inputs, asked.inputs.roles, self.reader), asked.amends)
        else:
            self._try(edit.revised(self.project.inputs, self.project.roles, self.reader), True)

    def _try(self, inputs: Inputs, amends: bool, *, is_served: bool = False) -> None:
        table = None
        with ExitStack() as drafts, ThreadPoolExecutor(1) as meanwhile:
            try:
                table = self.reader.table(inputs)
                # The disk writes while the columns are read and the scores are sorted.
                draft = self.workspace.drafted(() if amends else inputs.files, self._fetch)
                written = meanwhile.submit(drafts.enter_context, draft)
                self._in_use.append(self.reader.loaded(inputs))
            except InputError as error:
                is_same = amends and inputs.files == self.project.inputs.files
                if is_same and not (error.asks or self.question or self.waiting_id):
                    raise
                if not is_served:
                    meanwhile.shutdown()
                    self._keep_waiting(inputs, amends)
                # Without its traceback, the error does not keep a refused file's contents alive.
                self.question = Question(inputs, error.with_traceback(None), table, amends)
                self._asked_on = self.project if hasattr(self, "head") else None
                return
            if amends:
                self._commit(lambda project: reread(project, inputs, self.reader))
            else:
                project = from_files(inputs, self.reader)
                written.result()
                self.start(project)
        self.drop_question()

    def _keep_waiting(self, inputs: Inputs, amends: bool) -> None:
        waits, files = self.keep() if amends else "", Project(inputs, Roles(), Plan.at("", 0))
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
        self._try(head.project.inputs, bool(head.waits))

    def drop_question(self) -> None:
        waiting_id, self.waiting_id, self.question = self.waiting_id, "", None
        if waiting_id:
            with suppress(InputError):  # its age limit will see to it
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
            self.head, self.left[1] = replace(self._stored(head.id), project=new), []
            return

    def keep(self) -> str:
        """The project's id, which it is given now if it has none."""
        if not self.head.id:
            head = self._with_id(self.head)
            self.workspace.keep(head, None, self._fetch)
            self.head = self._stored(head.id)
        return self.head.id

    def share(self) -> str:
        """Make a link to the project as it is now."""
        return self.browser.share(self.keep(), self.project)

    def _own(self, step: Step) -> Project | None:
        """The step within this project, unless Redo has come to where another was opened."""
        if step < 0:
            return self.head.before
        return None if self.left[1] and self.left[1][-1] else self.head.after

    def beside(self, step: Step) -> Project | None:
        """Where Undo (−1) or Redo (1) leads."""
        others = (head.project for head in reversed(self.left[step]) if head)
        return self._own(step) or next(others, None)

    @property
    def was_just_asked(self) -> bool:
        """Whether a question came after the last edit, so that Undo takes it back first."""
        return bool(self.question) and self._asked_on == self.project

    def step(self, step: Step) -> None:
        head, left = self.head, self.left[step]
        if step < 0 and self.was_just_asked:
            self.drop_question()
        elif self._own(step):
            self._step_within(step)
        elif any(left):
            while not (other := left.pop()):
                pass  # another tab's edit has dropped these steps
            self._turn_to(self._stored(other.id) if other.id else other)
            self.left[1 if step < 0 else -1].append(head)

    def _step_within(self, step: Step) -> None:
        head, store = self.head, self.browser.store_of(self.head.id)
        with self.workspace.reporting(), suppress(ConflictError):
            if store:
                store.step(head.id, head.revision, step, self.edit_id)
            if self.left[1]:
                self.left[1] = [*self.left[1], None] if step < 0 else self.left[1][:-1]
        self.head = self._stored(head.id)
